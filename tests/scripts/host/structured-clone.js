class Point { x = 1; get y() { return 2; } }
const buffer = new ArrayBuffer(4), shared = { n: 1 };
const original = {
  list: Object.assign([1, , shared], { extra: 1 }), shared, point: new Point(), date: new Date(0), pattern: /a/gi, boxed: Object("s"),
  map: new Map([[shared, new Set([shared])]]), bytes: new Uint8Array(buffer, 1, 2), view: new DataView(buffer), get computed() { return 3; },
  ["__proto__"]: 4, [Symbol()]: 5,
};
original.self = original;
const copy = structuredClone(original);
console.log(copy);
console.log(copy.self === copy, copy.list[2] === copy.shared, copy.shared === shared, copy.bytes.buffer === copy.view.buffer, copy.view.buffer === buffer);
const error = structuredClone(new RangeError("far", { cause: [1] }));
console.log(error instanceof RangeError, error.message, error.cause, structuredClone(-0), structuredClone(null));
for (const value of [() => 1, Symbol("s"), { inner: new WeakMap() }]) {
  try { structuredClone(value); } catch (error) { console.log(error.name, error.message); }
}
