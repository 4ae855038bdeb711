function show(work) {
  try { console.log(work()); } catch (error) { console.log(error.name, error.code, error.message); }
}
const bare = (value) => Object.setPrototypeOf(value, null);
const told = (error) => [error.name, Object.getOwnPropertyNames(error), error.message, typeof error.stack, error.cause];

// Internal slots count, and not what getters say.
class Short extends Uint8Array { get length() { return 1; } get buffer() { return null; } }
class Odd extends RegExp { get source() { return "b"; } get flags() { return "y"; } }
for (const value of [new Short(3), new Odd("a", "g"), bare(/a/i), bare(Int16Array.of(1)), bare(new ArrayBuffer(1)), bare(new DataView(new ArrayBuffer(1))),
  bare(new Map([[1, 2]])), bare(new Set([1])), bare(new Date(0)), new (class extends Iterator { n = 1; get [Symbol.toStringTag]() { return "Mine"; } })(),
  new TextEncoder(), new TextDecoder()]) show(() => structuredClone(value));

const [RealDate, realSet] = [Date, Map.prototype.set];
globalThis.Date = Map.prototype.set = () => { throw new Error("replaced"); };
let copy;
try { copy = structuredClone([new RealDate(0), { a: [1] }]); } finally { globalThis.Date = RealDate; Map.prototype.set = realSet; }
console.log(copy);

process.env.CLONED = 1;
console.log(structuredClone(process.env).CLONED);

const revocable = Proxy.revocable([], {});
revocable.revoke();
for (const value of [revocable.proxy, new Proxy([], {}), new Proxy({}, {}), new FinalizationRegistry(() => {}), new DisposableStack(), new (class Later extends Promise {})(() => {}),
  new WeakRef({}), JSON.rawJSON("1"), [].values(), (function* () {})(), (async function* () {})(), new Map().keys(), "".matchAll(/a/g), [].values().map(String),
  Object(Symbol("s")), (function () { return arguments; })(), new URLSearchParams()]) show(() => structuredClone(value));

show(() => told(structuredClone(Object.assign(new TypeError(), { message: 5, stack: 5 }))));
show(() => told(structuredClone(Object.assign(new Error("m"), { message: undefined }))));
show(() => told(structuredClone(Object.defineProperties(new Error(), { message: { get: () => "m" }, cause: { get: () => 1 } }))));
show(() => told(structuredClone(new DOMException("m", "TimeoutError"))));

for (const View of [Uint8Array, DataView]) {
  const buffer = new ArrayBuffer(4, { maxByteLength: 8 }), view = new View(buffer, 2, 2);
  buffer.resize(1);
  show(() => structuredClone(view));
  buffer.transfer();
  show(() => structuredClone(view));
  show(() => structuredClone(1, { transfer: [buffer] }));
}
const bytes = new Uint8Array(1);
show(() => structuredClone({ bytes, get later() { return bytes[0] = 7; } }, { transfer: [bytes.buffer] }));
for (const options of [null, 1, { transfer: 1 }, { transfer: null }, { transfer: "a" }, { transfer: [1] }, { transfer: [{}] }]) show(() => structuredClone(1, options));
console.log(structuredClone.length);
