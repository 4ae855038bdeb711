// RegExp. The fast paths must agree with the standard's steps, which a subclass takes.
const show = (...values) => console.log(JSON.stringify(values));
const attempt = run => { try { show(run()); } catch (error) { console.log(String(error)); } };
class Slow extends RegExp {}

const uses = [
  (text, re) => text.match(re),
  (text, re) => text.replace(re, "<$1|$&|$<n>>"),
  (text, re) => text.replace(re, (...args) => args.length),
  (text, re) => text.split(re),
  (text, re) => text.split(re, 2),
  (text, re) => text.search(re),
  (text, re) => [re.test(text), re.lastIndex, re.exec(text), re.lastIndex],
];
for (const re of [/a/g, /\./, /(?<n>b)|(c)/g, /(?:)/gu, /x*/g, /^a|^b/g, /^a|b/g, /a|b/gy, /(a)\2/y, /(?<=a)./gi, /$/g, /É/i]) {
  for (const text of ["", "ab.Aca", "bé😀a"]) {
    const [fast, slow] = [RegExp, Slow].map(Kind => JSON.stringify(uses.map(use => use(text, new Kind(re)))));
    console.log(String(re), fast, fast === slow);
  }
}

const match = /(?<year>\d+)-(?<rest>x)?/d.exec("in 2024-");
show(match, match.index, match.input, match.groups, match.indices, match.indices.groups);
show(RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.leftContext);
show([..."a1b22".matchAll(/\d+/g)].map(found => [found[0], found.index]), /(?<a>x)|(?<a>y)/.exec("y").groups);
show(String(new RegExp("/[/]\n", "yg")), new RegExp("").source, RegExp.escape("a.b-c d\n"), /[\p{L}--[a-z]]/v.test("a"));

// Neither way of writing a tokenizer may rescan or reconvert the input for each token.
const source = "word 123 ".repeat(30000);
let tokens = 0;
for (const miss = /#\w/y, token = /\w+| /y; (miss.lastIndex = token.lastIndex), miss.test(source) || token.test(source); ) tokens++;
for (let rest = source, found; (found = /^#\w/.exec(rest) ?? /^(\w+| )/.exec(rest)); rest = rest.slice(found[0].length)) tokens++;
show(tokens);

show(new RegExp(Array.from({ length: 10000 }, (_, n) => `w${n}x`).join("|")).test("w9999x"));
show(new RegExp("(".repeat(250) + "a" + ")".repeat(250), "y").exec("a").length);
for (const bad of ["(", "a)", "[a", "*", "a{2,1}", "\\", "[z-a]", "(?<1>a)"]) attempt(() => new RegExp(bad));
attempt(() => new RegExp("a", "gg"));
attempt(() => RegExp.prototype.exec.call({}, ""));
attempt(() => Object.freeze(/a/g).test("a"));

const exec = RegExp.prototype.exec;
RegExp.prototype.exec = function (text) { return exec.call(this, text.toLowerCase()); };
show(/a/.test("A"), "bAb".replace(/a/g, "-"));
