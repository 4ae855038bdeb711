import assert from "node:assert";
import util from "node:util";

console.log(-5n, Object(7n), util.format("%d %i %s %f", 1n, 2n, 3n, 4n), BigInt64Array.from({ length: 30 }, (_, i) => BigInt(i * i)), new Float16Array([0.1]));
const rejected = Object.assign(Promise.reject(new Map([[1, 2]])), { note: 1 });
rejected.catch(() => {});
class Later extends Promise {}
console.log(Promise.resolve({ a: { b: { c: 1 } } }), new Promise(() => {}), rejected, Later.resolve(1), { a: { b: { c: rejected } } });
console.log(async function f() {}, async () => {}, async function* g() {}, (async function* () {})(), new WeakRef(util), new FinalizationRegistry(() => {}));

const fail = () => assert.fail("a trap ran");
const loud = new Proxy({ a: [1] }, { get: fail, ownKeys: fail, getPrototypeOf: fail, getOwnPropertyDescriptor: fail });
const { proxy: revoked, revoke } = Proxy.revocable({}, {});
revoke();
console.log(loud, revoked, new Proxy(new Proxy(new Map([[1, 2]]), {}), {}), new Proxy(class A {}, {}), { a: { b: { loud } } });
console.log("%s %o", new Proxy({ a: 1 }, {}), new Proxy([1], {}), util.inspect(new Proxy({}, { has() {} }), { showProxy: true }));
console.log(new Proxy({ [util.inspect.custom]() { return `through a proxy: ${util.types.isProxy(this)}`; } }, {}));
console.table(new Proxy([new Proxy({ a: 1n }, {})], {}));

console.log(util.inspect({ [util.inspect.custom]: (depth, options, inspect) => inspect([depth, options.breakLength, [[[1]]]], options) }, { depth: 5 }));
function Decimal() { this.constructor = Decimal; }
Decimal.prototype[util.inspect.custom] = () => "1.5";
console.log(new Decimal(), Object.keys(Decimal.prototype), util.inspect(Decimal.prototype) === "1.5");
util.inspect.defaultOptions.depth = 0;
console.log({ a: {} , b: { c: 1 } }, util.inspect.defaultOptions.depth);
util.inspect.defaultOptions = { depth: 2 };

const growing = new ArrayBuffer(2, { maxByteLength: 4 }), moved = new ArrayBuffer(1);
const copy = structuredClone([3n, Object(3n), BigUint64Array.of(1n), growing, moved, new DOMException("m", "AbortError")], { transfer: [moved] });
console.log(copy.slice(0, 3), copy[3].maxByteLength, copy[4].byteLength, moved.detached, copy[5].name, copy[5].code);
const views = structuredClone([new Uint8Array(growing), new Uint8Array(growing, 0, 2), new DataView(growing, 1)]);
views[0].buffer.resize(3);
console.log(views);
for (const value of [loud, rejected, new WeakRef(util), new URL("a:b"), moved, [].values(), Object(Symbol())]) {
  assert.throws(() => structuredClone(value), (error) => (console.log(error.name, error.message), error instanceof DOMException));
}
const pairs = [[1n, 1n], [1n, 1], [Object(1n), Object(2n)], [new Proxy([1], {}), [1]], [new Proxy({ a: 1 }, {}), { a: 2 }], [Promise.resolve(), Promise.resolve()],
  [new URL("a:b"), new URL("a:b")], [new URL("a:b"), new URL("a:c")], [Buffer.of(1), Buffer.of(1)], [Buffer.of(1), Uint8Array.of(1)], [BigInt64Array.of(1n), BigInt64Array.of(2n)]];
console.log(pairs.map(([a, b]) => util.isDeepStrictEqual(a, b)).join());
console.log([async () => {}, async function* () {}, rejected, loud, Object(1n)].map((it) => Object.keys(util.types).filter((name) => util.types[name](it)).sort().join()));

const bytes = Buffer.alloc(9);
console.log(bytes.writeBigInt64BE(-2n, 1), bytes.readBigUInt64BE(1), bytes.readBigInt64LE(1));
assert.throws(() => bytes.writeBigUInt64LE(-1n), (error) => (console.log(`${error}`), true));
