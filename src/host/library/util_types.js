// The `util/types` module: what an object really is, whatever its prototype.
const { classOf, kindOf } = require("internal/values");

const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Int8Array.prototype),
  Symbol.toStringTag,
).get;
const BOXES = ["Boolean", "Number", "String", "Symbol", "BigInt"];

/** By the name of a test, the classes that pass it. */
const CLASSES = {
  AnyArrayBuffer: ["ArrayBuffer"],
  ArgumentsObject: ["Arguments"],
  ArrayBufferView: ["TypedArray", "DataView"],
  BoxedPrimitive: BOXES,
  NativeError: ["Error"],
  ModuleNamespaceObject: ["Namespace"],
  SharedArrayBuffer: [],
  External: [],
  KeyObject: [],
  CryptoKey: [],
};
for (const name of "ArrayBuffer DataView Date Map Promise Proxy RegExp Set TypedArray WeakMap WeakSet".split(" ")) {
  CLASSES[name] = [name];
}
for (const name of BOXES) CLASSES[`${name}Object`] = [name];

const types = {
  isAsyncFunction: (value) => ["Async", "AsyncGenerator"].includes(kindOf(value)),
  isGeneratorFunction: (value) => ["Generator", "AsyncGenerator"].includes(kindOf(value)),
  isGeneratorObject: (value) => value?.$point !== undefined || classOf(value) === "AsyncGenerator",
  isMapIterator: (value) => kindOf(value) === "Map",
  isSetIterator: (value) => kindOf(value) === "Set",
};
for (const [name, classes] of Object.entries(CLASSES)) types[`is${name}`] = (value) => classes.includes(classOf(value));
for (const name of "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64".split(
  " ",
)) {
  types[`is${name}Array`] = (value) => typedArrayName.call(value) === `${name}Array`;
}
module.exports = types;
