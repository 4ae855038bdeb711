// `structuredClone`. It reads internal slots through the built-in getters, which a subclass cannot override.
const { classOf, tracksLength } = require("internal/values");
const { DOMException } = require("internal/dom_exception");
const { codedError, missingArguments } = require("internal/errors");

const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = { BigInt, Boolean, Number, String };
const HIDDEN = { writable: true, configurable: true };
const TypedArray = Object.getPrototypeOf(Int8Array);
// Fake timers and the like replace these.
const { ArrayBuffer, DataView, Date, Map, RegExp, Set } = globalThis;
const { get: mapGet, set: mapSet, forEach: eachEntry } = Map.prototype;
const { add: setAdd, forEach: eachMember } = Set.prototype;

/** @param {string} message @returns {DOMException} */
function refusal(message) {
  return new DOMException(message, "DataCloneError");
}

/** @param {Function} Class @param {string | symbol} getter @param {object} value @returns {any} */
function slot(Class, getter, value) {
  return Reflect.get(Class.prototype, getter, value);
}

/** @param {any} value @returns {string} What a refusal calls it. */
function described(value) {
  if (typeof value === "function") return Function.prototype.toString.call(value);
  if (classOf(value) === "Proxy") {
    try {
      return Array.isArray(value) ? "[object Array]" : "#<Object>";
    } catch {
      // It has been revoked.
      return "null";
    }
  }
  const name = value.toString === Object.prototype.toString && !(value instanceof Iterator) && value.constructor?.name;
  return name ? `#<${name}>` : Object.prototype.toString.call(value);
}

/** @param {ArrayBuffer} buffer @returns {ArrayBuffer} */
function copyBuffer(buffer) {
  if (slot(ArrayBuffer, "detached", buffer)) throw refusal("An ArrayBuffer is detached and could not be cloned.");
  const maxByteLength = slot(ArrayBuffer, "resizable", buffer) ? slot(ArrayBuffer, "maxByteLength", buffer) : undefined;
  const copy = new ArrayBuffer(slot(ArrayBuffer, "byteLength", buffer), { maxByteLength });
  new Uint8Array(copy).set(new Uint8Array(buffer));
  return copy;
}

/** @param {object} view @param {Function} Class @param {Map<object, object>} copies @returns {object} */
function copyView(view, Class, copies) {
  const buffer = clone(slot(Class, "buffer", view), copies);
  const isTyped = Class === TypedArray;
  try {
    // Each throws if the buffer has shrunk from under the view.
    if (isTyped) TypedArray.prototype.at.call(view, 0);
    else slot(DataView, "byteLength", view);
  } catch {
    throw refusal(`${isTyped ? "[object Object]" : "#<DataView>"} could not be cloned.`);
  }
  const length = tracksLength(view) ? undefined : slot(Class, isTyped ? "length" : "byteLength", view);
  const Copy = isTyped ? globalThis[slot(Class, Symbol.toStringTag, view)] : DataView;
  return new Copy(buffer, slot(Class, "byteOffset", view), length);
}

/** @param {object} object @param {string} key @returns {PropertyDescriptor | undefined} */
function ownData(object, key) {
  const own = Object.getOwnPropertyDescriptor(object, key);
  return own && Object.hasOwn(own, "value") ? own : undefined;
}

/** @param {Error} error @returns {Error} */
function copyError(error) {
  const message = ownData(error, "message");
  const copy =
    error instanceof DOMException
      ? new DOMException(error.$message, error.$name)
      : new (ERRORS[error.name] ?? Error)(message && `${message.value}`);
  const stack = error.stack;
  copy.stack = typeof stack === "string" ? stack : undefined;
  return copy;
}

/**
 * The copy without anything that could lead back to the original.
 * @param {any} value @param {string} kind @param {Map<object, object>} copies @returns {any}
 */
function shell(value, kind, copies) {
  switch (kind) {
    case "Object":
      if (value.$parts || value.$pairs) throw refusal("Cannot clone object of unsupported type.");
      if (hasHiddenState(value)) break;
      return {};
    case "Array":
      return Object.assign([], { length: value.length });
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(value);
    case "RegExp":
      return new RegExp(value);
    case "BigInt":
    case "Boolean":
    case "Number":
    case "String":
      return Object(BOXES[kind].prototype.valueOf.call(value));
    case "ArrayBuffer":
      return copyBuffer(value);
    case "DataView":
      return copyView(value, DataView, copies);
    case "TypedArray":
      return copyView(value, TypedArray, copies);
    case "Error":
      return copyError(value);
  }
  throw refusal(`${described(value)} could not be cloned.`);
}

/** Built-in iterators, for one, keep their state in ordinary objects. @param {object} value @returns {boolean} */
function hasHiddenState(value) {
  if (!(value instanceof Iterator)) return JSON.isRawJSON(value);
  return /^Generator$| Iterator$|^Iterator Helper$/.test(String(value[Symbol.toStringTag]));
}

/** @param {any} value @param {Map<object, object>} copies @returns {any} */
function clone(value, copies) {
  if (typeof value === "symbol") throw refusal(`${String(value)} could not be cloned.`);
  if (Object(value) !== value) return value;
  const known = mapGet.call(copies, value);
  if (known) return known;
  const kind = classOf(value),
    copy = shell(value, kind, copies);
  mapSet.call(copies, value, copy);
  if (kind === "Map" || kind === "Set") {
    cloneMembers(value, kind === "Map", copy, copies);
  } else if (kind === "Error") {
    const cause = ownData(value, "cause");
    if (cause) Object.defineProperty(copy, "cause", { ...HIDDEN, value: clone(cause.value, copies) });
  } else if (kind === "Object" || kind === "Array") {
    const keys = Object.keys(value);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if (!Object.hasOwn(value, key)) continue;
      const item = clone(value[key], copies);
      // Assignment would run an inherited setter, such as that of `__proto__`.
      if (key in copy) Object.defineProperty(copy, key, { ...HIDDEN, enumerable: true, value: item });
      else copy[key] = item;
    }
  }
  return copy;
}

/**
 * It lists the members first, because a getter in one may change the collection.
 * @param {object} collection @param {boolean} isMap @param {object} copy @param {Map<object, object>} copies
 * @returns {void}
 */
function cloneMembers(collection, isMap, copy, copies) {
  const flat = [];
  (isMap ? eachEntry : eachMember).call(collection, (item, key) => flat.push(key, item));
  for (let index = 0; index < flat.length; index += 2) {
    const key = clone(flat[index], copies);
    if (isMap) mapSet.call(copy, key, clone(flat[index + 1], copies));
    else setAdd.call(copy, key);
  }
}

/** @param {any} options @returns {ArrayBuffer[]} */
function buffersToMove(options) {
  const invalid = (problem) =>
    codedError(TypeError, "ERR_INVALID_ARG_TYPE", `Failed to execute 'structuredClone': ${problem}`);
  if (Object(options) !== options) throw invalid("Options cannot be converted to a dictionary");
  const { transfer = [] } = options;
  if (Object(transfer) !== transfer || typeof transfer[Symbol.iterator] !== "function") {
    throw invalid("transfer in Options cannot be converted to sequence.");
  }
  const moved = [...transfer];
  for (const [index, item] of moved.entries()) {
    if (Object(item) !== item) throw invalid(`transfer in Options[${index}] is not an object.`);
    if (classOf(item) !== "ArrayBuffer") throw refusal("Found invalid value in transferList.");
    if (slot(ArrayBuffer, "detached", item)) throw refusal("Cannot transfer object of unsupported type.");
  }
  if (new Set(moved).size < moved.length) throw refusal("Transfer list contains duplicate ArrayBuffer");
  return moved;
}

/** @template T @param {T} value @param {{transfer?: Iterable<ArrayBuffer>}} [options] @returns {T} */
function structuredClone(value, options) {
  if (arguments.length === 0) throw missingArguments("value");
  const copies = new Map();
  if (options === undefined || options === null) return clone(value, copies);
  const moved = buffersToMove(options);
  const copy = clone(value, copies);
  for (const buffer of moved) {
    // A getter may have written to it since it was copied.
    const twin = mapGet.call(copies, buffer);
    if (twin) new Uint8Array(twin).set(new Uint8Array(buffer).subarray(0, twin.byteLength));
    ArrayBuffer.prototype.transfer.call(buffer, 0);
  }
  return copy;
}

module.exports = { structuredClone };
