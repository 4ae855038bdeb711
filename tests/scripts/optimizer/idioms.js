// Common idioms that have a short cut, each with the inputs that the short cut must notice.
function hot(name, f, ...lateInputs) {
  const results = new Set();
  for (const input of [...Array(30).fill(lateInputs[0]), ...lateInputs, ...lateInputs]) {
    try {
      results.add(require("util").inspect(f(input), { breakLength: Infinity }));
    } catch (error) {
      results.add(error.name);
    }
  }
  console.log(`${name}:`, [...results].join(" | "));
}

const withKey = (key, value) => Object.assign([1, 2], { [key]: value });
class List extends Array {}
hot("an array with properties", (a) => { const [x, y] = a; return [x, y, [...a], a.slice(1), a.map((n) => n)]; },
  /(a)/.exec("a"), withKey("pos", 1), withKey("constructor", List), withKey(Symbol.iterator, function* () { yield 9; }));

const list = (...items) => items, forward = (first, ...rest) => list(0, ...rest, ...[first]);
hot("a rest array that is spread", (v) => [forward(v), forward(1, v, 2), [0.5, ...list(v)]], 1, 1.5, "x", undefined, -0);
hot("a literal with holes that is spread", (v) => [v, ...[1, , v]], 1, null);
hot("a rest array that is changed first", (v) => ((...rest) => (rest[0] = v, list(0, ...rest)))(1), 1, "x");

hot("spread of arguments", (v) => (function () { v(arguments); return [list(...arguments), (function () { return list(0, ...arguments); })(1, v.length)]; })(1, 2),
  () => {}, (args) => delete args[1], (args) => (args.length = 1), (args) => (args[Symbol.iterator] = function* () { yield 9; }));
hot("arguments beside a changed parameter", (v) => [
  (function (a) { a = v; return arguments.length; })(1),
  (function (a) { a = v; return arguments.length + arguments[0]; })(1),
  (function (a) { a = v; return arguments.length + eval("arguments[0]"); })(1),
  (function (a) { a = v; return arguments.length + (() => arguments[0])(); })(1),
], 5);
hot("destructuring an iterator", (v) => { const rest = v.values(), [, second] = rest; return [second, ...rest]; }, new Set("abc"), new Set("a"), new Map([[1, 2], [3, 4]]));

hot("includes of a literal", (v) => ["ab", "c"].includes(v), "c", "a" + "bcd".slice(0, 1), "x", 1, undefined, new String("c"));
hot("entries", (a) => { let text = ""; for (const [i, x] of a.entries()) text += `${i}=${x};`; return text; },
  [1, 2], [, 0.5], new Uint8Array(1), new Set(["k"]));

const base = { inherited: 1 };
hot("Object.create", (v) => { const o = Object.create(base), bare = Object.create(null); o.own = bare.own = v; return [o.inherited, o, bare]; }, 1, "x");
const date = new Date(5);
hot("getTime", (v) => [date.getTime(), date.setTime(v), date.getTime(), date.valueOf()], 5, 2 ** 40, NaN);
hot("getTime of others", (v) => v.getTime(), date, Object.create(Date.prototype));

class A { a = 1; }
class B extends A { b = 2; }
function Returns() { return ["other"]; }
let turn = 0;
hot("new of several classes", (C) => [A, B, C].map((Class) => new Class(turn++ & 0)), Returns, Array, Map, () => 1, 1);
hot("instanceof of many", (C) => [A, B, Map, Set, Date, C].map((Class) => +(new B() instanceof Class)).join(""),
  Object, A.bind(), { [Symbol.hasInstance]: () => 0 }, { __proto__: Function.prototype }, () => 1);

hot("a sum of words", (v) => { const words = [v, 0xb5c0fbcf, 7]; let sum = 0; for (const word of words) sum = (sum + word + (sum >>> 3)) | 0; return sum; },
  2 ** 32 - 1, -(2 ** 40), 2 ** 40 + 1, 0.75, -0, NaN, Infinity, 2 ** 53, -(2 ** 51), 1e300, "1");

function* counted(n) { yield n; return n + 1; }
hot("a new generator", (v) => { const it = counted(1); if (v) counted.prototype = v; return [it.next?.(), it.next?.(), it instanceof counted, it.tag]; },
  null, { __proto__: counted.prototype, tag: "replaced" }, null, { tag: "bare" }, null);

const weak = new WeakMap([[base, 1]]), weakSet = new WeakSet([base]);
hot("has of weak collections", (v) => [weak.has(v), weakSet.has(v), weak.has.call(v ?? weakSet, v)], weak, base, 1, null);

hot("case", (v) => v.toLowerCase() + v.toUpperCase(), "aB", "", "a", "1", "ß", "İ", "é", 1);
hot("Object.is", (v) => [Object.is(v, 0), Object.is(v, NaN), Object.is(v)], 0, -0, NaN, undefined);
hot("hasOwnProperty", (v) => ["length", 0, "x"].map((key) => +Object.prototype.hasOwnProperty.call(v, key)).join(""),
  { x: 1 }, { 0: 1 }, [], "s", () => 1, new Proxy({ length: 1 }, {}), null);
hot("slice of arguments", (v) => (function (a) { v(arguments); a = "mapped"; return [].slice.call(arguments, 0); })(1, 2),
  () => {}, (args) => delete args[1], (args) => (args.length = 3), (args) => (args.length = 1));
hot("apply and push", (v) => { const a = [1]; return [a.push.apply(a, v), a]; }, [2, 3, 4], [0.5, "x", null], [, 1, 2], { length: 3 }, null, 1);
hot("numerals", (v) => [String(v), `${v}`, Number(` ${v}.5 `)], 10, 255, 256, -1, -0, "é");
