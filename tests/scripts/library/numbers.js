// Number formatting and parsing, Math, and URI coding.
const show = (...values) => console.log(values.map(value => Object.is(value, -0) ? "-0" : String(value)).join(" "));
const attempt = run => { try { show(run()); } catch (error) { show(error); } };

for (const n of [0, -0, 0.5, 1.5, 2.5, -2.5, 1.005, 1.125, 9.995, 99.5, 1e-7, -1e-7, 0.000001234, 123456.789, 1e21, 5e-324, NaN]) {
  show(n.toFixed(), n.toFixed(2), n.toPrecision(1), n.toPrecision(3), n.toExponential(), n.toExponential(2), n.toLocaleString());
}
show((0.1).toFixed(30), (2 ** 69).toFixed(1), (1 / 3).toPrecision(40), (999999.9996).toLocaleString(), (-Infinity).toLocaleString());
show((255).toString(16), (-255.5).toString(2), (0.1).toString(3), (1 / 3).toString(36), (2 ** 70).toString(7), (1e21).toString(36));
attempt(() => (1).toFixed(101));
attempt(() => (1).toPrecision(0));
attempt(() => (1).toExponential(-1));
attempt(() => (1).toString(37));
attempt(() => Number.prototype.valueOf.call("1"));

show(parseInt("  -0x1fz"), parseInt("12", 2), parseInt("z", 36), parseInt(""), parseInt("-0"), parseInt(1e21), parseInt(5e-7));
show(parseInt("123456789012345678901234567890"), parseInt("f".repeat(30), 16), parseInt("1", 37), parseInt(7.9));
show(...[".5e", "-.e1", "1e+3x", "-Infinityx", "infinity", "\u00a01.", "1_0", "-0"].map(parseFloat));
show(Number.parseInt === parseInt, isNaN("x"), isFinite("1"), Number.isInteger(2 ** 60), Number.isSafeInteger(2 ** 53));

show(Math.max(), Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN), Math.round(-0.5), Math.round(0.49999999999999994));
show(Math.hypot(3, 4, 12), Math.hypot(NaN, Infinity), Math.hypot(1e200, 1e200), Math.imul(2 ** 31 - 1, 3), Math.clz32(0));
show(Math.sign(-0), Math.fround(0.1), Math.cbrt(27), Math.exp(1), Math.log10(1000), Math.log2(8), Math.sin(1e22), Math.pow(1, NaN));
const samples = Array.from({ length: 1000 }, Math.random);
show(samples.every(x => x >= 0 && x < 1), new Set(samples).size);

show(encodeURI("/a b?é=😀#"), encodeURIComponent("/a b?é=😀#"), decodeURI("%2F%41%C3%A9"), decodeURIComponent("%2F%F0%9F%98%80"));
show(escape("a é€+"), unescape("%u20AC%E9%zz%u12"));
for (const bad of ["%", "%C3", "%C0%80", "%ED%A0%80", "%80"]) attempt(() => decodeURIComponent(bad));
attempt(() => encodeURI("\ud800"));
