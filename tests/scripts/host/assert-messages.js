const assert = require("assert");
const range = (length) => [...Array(length).keys()];
const point = { x: 1 }, fails = () => { throw new Error("a"); };
for (const check of [
  () => assert(point.x === ")".length + 1), () => assert.ok(), () => assert.ok(false, "%d left", 5), () => assert.ok(false, 5),
  () => assert.equal(1, 2, (a, b) => `${a} for ${b}`), () => assert.strictEqual(1, 2, "mine"), () => assert.deepStrictEqual([1], [2], "mine"),
  () => assert.strictEqual(0, -0), () => assert.strictEqual("hello world", "hello there"), () => assert.strictEqual([], 1),
  () => assert.strictEqual(point, { x: 1 }), () => assert.strictEqual(point, { x: 2 }), () => assert.notStrictEqual(point, point),
  () => assert.deepEqual(point, { x: 2 }), () => assert.notDeepEqual(point, { x: "1" }), () => assert.notDeepStrictEqual(point, { x: 1 }),
  () => assert.deepStrictEqual([1, 2], [1, 2, 3]), () => assert.deepStrictEqual({ b: 1, a: 2, c: 3 }, { a: 1, b: 1, c: 4 }),
  () => assert.deepStrictEqual([...range(6), 1], [...range(6), 2]), () => assert.deepStrictEqual([...range(20), -1, ...range(20)], [...range(20), ...range(20)]),
  () => assert.deepStrictEqual(new Set([3, 1]), new Set([1, 2])), () => assert.deepStrictEqual(new Error("a"), new Error("b")),
  () => assert.match("abc", /x/), () => assert.match("abc", "x"), () => assert.doesNotMatch("abc", /b/), () => assert.ifError(0),
  () => assert.throws(fails, TypeError), () => assert.throws(fails, { message: /b/, name: "Error" }), () => assert.throws(fails, {}),
  () => assert.throws(fails, "a"), () => assert.throws(fails, function check() {}), () => assert.throws(5),
]) {
  try { check(); } catch (error) { console.log(error.code, error.generatedMessage, JSON.stringify(error.message)); }
}

Error.stackTraceLimit = 0;
console.log(new assert.AssertionError({ actual: [1], expected: [2], operator: "deepStrictEqual" }));
