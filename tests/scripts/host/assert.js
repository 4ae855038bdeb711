const assert = require("node:assert");
const verdict = (check) => { try { check(); return "y"; } catch (error) { return error instanceof assert.AssertionError ? "n" : error.name; } };
const ring = (name) => { const self = { name }; self.self = self; return self; };
class Point { x = 1; }
const symbol = Symbol();
const pairs = [
  [1, "1"], [NaN, NaN], [0, -0], [null, undefined], [[1, [2]], [1, [2]]], [[1], ["1"]], [[, 1], [undefined, 1]], [{ a: undefined }, {}],
  [new Point(), { x: 1 }], [[], {}], [ring(1), ring(1)], [ring(1), ring(2)], [new Date(1), new Date(2)], [/a/g, /a/g], [/a/g, /a/],
  [new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])], [new Set([[1], [1]]), new Set([[1], [2]])], [new Map([[{}, 1]]), new Map([[{}, 2]])],
  [new Map([["a", [1]]]), new Map([["a", [1]]])], [Uint8Array.of(1), Uint8Array.of(1)], [Uint8Array.of(1), Int8Array.of(1)],
  [new Error("a"), new Error("a")], [new Error("a"), new Error("b")], [Object(1), Object(2)], [{ [symbol]: 1 }, { [symbol]: 2 }],
];
for (const name of ["equal", "strictEqual", "deepEqual", "deepStrictEqual", "notEqual", "notStrictEqual", "notDeepStrictEqual"]) {
  console.log(pairs.map(([a, b]) => verdict(() => assert[name](a, b))).join(""), name);
}

const fails = () => { throw Object.assign(new RangeError("too far"), { code: 7 }); };
const expectations = [undefined, RangeError, TypeError, /far/, /near/, { code: 7, message: /^too/ }, { code: 8 }, (error) => error.code === 7, () => 1];
console.log(expectations.map((expected) => verdict(() => assert.throws(fails, expected))).join(""));
console.log([() => assert(1), () => assert.ok(0), () => assert.doesNotThrow(fails), () => assert.equal(1), () => assert.strict.equal(1, "1"),
  () => assert.match("abc", /b/), () => assert.ok(false, new SyntaxError()), () => assert.ifError(null)].map(verdict).join());

for (const check of [
  () => assert.strictEqual(1, 2), () => assert.equal("a", "b"), () => assert.ok(false, "mine"), () => assert.throws(() => {}, TypeError),
  () => assert.deepStrictEqual({ a: 1, b: [2, 3] }, { a: 1, b: [2, 4] }), () => assert.notStrictEqual(1, 1), () => assert.fail(),
]) {
  try { check(); } catch (error) { console.log(JSON.stringify([String(error), error.operator, error.actual])); }
}
console.log(require("assert") === assert, require("assert/strict") === assert.strict);
