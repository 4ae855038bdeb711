// String methods, on Latin-1, UTF-16, ropes and slices.
const show = (...values) => console.log(JSON.stringify(values));
const attempt = run => { try { show(run()); } catch (error) { console.log(String(error)); } };

for (const filler of ["-", "é", "€"]) {
  const text = "ab" + filler.repeat(70) + "abc" + filler + "ab";
  show(text.indexOf("abc"), text.indexOf("ab", 1), text.lastIndexOf("ab", 75), text.indexOf("€"), text.indexOf("", 999));
  show(text.includes(filler + "a"), text.startsWith("b", 1), text.endsWith("abc", 75), text.split(filler).length);
  show(text.slice(-6).toUpperCase(), text.substr(-6, 2), text.substring(75, 72), text.at(-3), text.replaceAll(filler, ""));
}
show("a,b,,c".split(",", 3), "abc".split(""), "".split(""), "".split(","), "a undefined b".split(), "abc".split("", 0));
show("abc".replace("b", "[$`|$&|$'|$$|$1|$<x>|$]"), "abc".replaceAll("", "-"), "aaa".replaceAll("aa", (m, at, all) => at + all));
const long = "x".repeat(2000) + "needle" + "y".repeat(2000);
show(long.replace("needle", "pin").slice(1998, 2005), long.replaceAll("y", "").length, long.replace(/x/g, "zz").length);
show("5".padStart(4, "ab"), "5".padEnd(3), "5".padEnd(3, ""), " \n a \ufeff".trim(), " a ".trimStart(), "abc".repeat(100).length);
show([..."a😀\ud800b"], "😀".codePointAt(0), "😀".codePointAt(1), String.fromCodePoint(0x1f600, 65), String.fromCharCode(65 + 65536));
show("ßŉ".toUpperCase(), "ΑΣ ΑΣΑ İ".toLowerCase(), "e\u0301".normalize().length, "ﬁ".normalize("NFKD"), "a\ud800".toWellFormed());
show(String.raw`a\n${1}b`, String(Symbol("s")), "abc".charAt(-1), "abc".charCodeAt(2 ** 32), "a".concat(1, null));
show(["b", "A", "a", "B", "é", "e", "E", "f", "ß", "st", "ss", "_", "10", "9", "a b", "ab", "ø", "Z"].sort((a, b) => a.localeCompare(b)));

attempt(() => "a".repeat(-1));
attempt(() => "a".repeat(2 ** 30));
attempt(() => "a".padEnd(2 ** 40));
attempt(() => "a".startsWith(/a/));
attempt(() => "a".replaceAll(/a/, ""));
attempt(() => "a".matchAll(/a/));
attempt(() => "a".normalize("x"));
attempt(() => String.fromCodePoint(1.5));
attempt(() => String.prototype.trim.call(null));
attempt(() => String.prototype.valueOf.call(1));
