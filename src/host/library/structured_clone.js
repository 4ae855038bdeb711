// `structuredClone`.
const { classOf, tracksLength } = require("internal/values");
const { DOMException } = require("internal/dom_exception");
const { missingArguments } = require("internal/errors");

const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const HIDDEN = { writable: true, configurable: true };
const viewName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag).get;

/** @param {string} message @returns {DOMException} */
function refusal(message) {
  return new DOMException(message, "DataCloneError");
}

/** @param {ArrayBuffer} buffer @returns {ArrayBuffer} */
function copyBuffer(buffer) {
  if (buffer.detached) throw refusal("An ArrayBuffer is detached and could not be cloned.");
  const copy = new ArrayBuffer(
    buffer.byteLength,
    buffer.resizable ? { maxByteLength: buffer.maxByteLength } : undefined,
  );
  new Uint8Array(copy).set(new Uint8Array(buffer));
  return copy;
}

/** @param {any} view @param {Function} Class @param {number} length @param {Map<object, object>} copies @returns {any} */
function copyView(view, Class, length, copies) {
  const buffer = clone(view.buffer, copies);
  return new Class(buffer, view.byteOffset, tracksLength(view) ? undefined : length);
}

/**
 * The copy without anything that could lead back to the original.
 * @param {any} value @param {string} kind @param {Map<object, object>} copies @returns {any}
 */
function shell(value, kind, copies) {
  switch (kind) {
    case "Object":
      if (value.$parts || value.$pairs) throw refusal("Cannot clone object of unsupported type.");
      if (value instanceof Iterator && value[Symbol.toStringTag] !== "Iterator") break;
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
      return new RegExp(value.source, value.flags);
    case "BigInt":
    case "Boolean":
    case "Number":
    case "String":
      return Object(globalThis[kind].prototype.valueOf.call(value));
    case "ArrayBuffer":
      return copyBuffer(value);
    case "DataView":
      return copyView(value, DataView, value.byteLength, copies);
    case "TypedArray":
      return copyView(value, globalThis[viewName.call(value)], value.length, copies);
    case "Error": {
      const message = Object.hasOwn(value, "message") ? value.message : undefined;
      const error =
        value instanceof DOMException
          ? new DOMException(value.message, value.name)
          : new (ERRORS[value.name] ?? Error)(message);
      error.stack = value.stack;
      return error;
    }
    case "Function":
      throw refusal(`${Function.prototype.toString.call(value)} could not be cloned.`);
    case "Arguments":
    case "Global":
    case "Proxy":
      throw refusal("#<Object> could not be cloned.");
    case "Promise":
    case "WeakMap":
    case "WeakSet":
    case "WeakRef":
      throw refusal(`#<${kind}> could not be cloned.`);
  }
  throw refusal(`${Object.prototype.toString.call(value)} could not be cloned.`);
}

/** @param {any} value @param {Map<object, object>} copies @returns {any} */
function clone(value, copies) {
  if (typeof value === "symbol") throw refusal(`${String(value)} could not be cloned.`);
  if (Object(value) !== value) return value;
  if (copies.has(value)) return copies.get(value);
  const kind = classOf(value),
    copy = shell(value, kind, copies);
  copies.set(value, copy);
  if (kind === "Map") {
    for (const [key, item] of [...Map.prototype.entries.call(value)]) copy.set(clone(key, copies), clone(item, copies));
  } else if (kind === "Set") {
    for (const item of [...Set.prototype.values.call(value)]) copy.add(clone(item, copies));
  } else if (kind === "Error" && Object.hasOwn(value, "cause")) {
    Object.defineProperty(copy, "cause", { ...HIDDEN, value: clone(value.cause, copies) });
  } else if (kind === "Object" || kind === "Array") {
    for (const key of Object.keys(value)) {
      if (!Object.hasOwn(value, key)) continue;
      const item = clone(value[key], copies);
      // Assignment would run an inherited setter, such as that of `__proto__`.
      if (key in copy) Object.defineProperty(copy, key, { ...HIDDEN, enumerable: true, value: item });
      else copy[key] = item;
    }
  }
  return copy;
}

/** @template T @param {T} value @param {{transfer?: Iterable<ArrayBuffer>}} [options] @returns {T} */
function structuredClone(value, options = undefined) {
  if (arguments.length === 0) throw missingArguments("value");
  const moved = [...(options?.transfer ?? [])];
  if (moved.some((it) => classOf(it) !== "ArrayBuffer")) throw refusal("Found invalid value in transferList.");
  if (new Set(moved).size < moved.length) throw refusal("Transfer list contains duplicate ArrayBuffer");
  const copy = clone(value, new Map());
  for (const buffer of moved) buffer.transfer(0);
  return copy;
}

module.exports = { structuredClone };
