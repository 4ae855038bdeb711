// The deep comparisons of `assert`.
const { classOf } = require("internal/values");
const { compareBytes } = require("internal/bytes");

const isObject = (value) => typeof value === "object" && value !== null;
// eslint-disable-next-line eqeqeq
const looselyEqual = (a, b) => a == b || (a !== a && b !== b);
// A proxy is compared by what it shows.
const kindOf = (object) => (Array.isArray(object) ? "Array" : classOf(object).replace("Proxy", "Object"));
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

/** `open` maps each object that is being compared to its partners, which a cycle may assume equal. @param {any} a @param {any} b @param {boolean} strict @param {Map<object, object[]>} open @returns {boolean} */
function deeplyEqual(a, b, strict, open) {
  if (!isObject(a) || !isObject(b))
    return strict ? Object.is(a, b) : !isObject(a) && !isObject(b) && looselyEqual(a, b);
  if (a === b || open.get(a)?.includes(b)) return true;
  const kind = kindOf(a),
    tag = Object.prototype.toString;
  if (kind !== kindOf(b) || tag.call(a) !== tag.call(b)) return false;
  if (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  const partners = open.get(a) ?? [];
  open.set(a, [...partners, b]);
  const same = (x, y) => deeplyEqual(x, y, strict, open);
  const result = sameInside(a, b, kind, same) && sameProperties(a, b, strict, same);
  open.set(a, partners);
  return result;
}

/** @param {any} a @param {any} b @param {string} kind @param {Function} same @returns {boolean} */
function sameInside(a, b, kind, same) {
  switch (kind) {
    case "Array":
    case "TypedArray":
      return a.length === b.length;
    case "Date":
    case "Boolean":
    case "Number":
    case "String":
    case "Symbol":
    case "BigInt":
      return Object.is(a.valueOf(), b.valueOf());
    case "RegExp":
      return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
    case "Error":
      return ["name", "message", "cause", "errors"].every((key) => key in a === key in b && same(a[key], b[key]));
    case "ArrayBuffer":
    case "DataView":
      return compareBytes(a, b) === 0;
    case "WeakMap":
    case "WeakSet":
    case "Promise":
      return false;
    case "Map":
    case "Set":
      return a.size === b.size && sameEntries(a, b, kind === "Map", same);
    // A `URL` keeps its text there.
    default:
      return a.$parts?.[0] === b.$parts?.[0];
  }
}

/** @param {any} a @param {any} b @param {boolean} isMap @param {Function} same @returns {boolean} */
function sameEntries(a, b, isMap, same) {
  const unmatched = new Map(b.entries()),
    rest = [];
  for (const [key, value] of a.entries()) {
    if (unmatched.has(key) && same(value, unmatched.get(key))) unmatched.delete(key);
    else rest.push([key, value]);
  }
  return rest.every(([key, value]) => {
    for (const [otherKey, other] of unmatched) {
      if (same(key, otherKey) && (!isMap || same(value, other))) return unmatched.delete(otherKey);
    }
    return false;
  });
}

/** @param {object} a @param {object} b @param {boolean} strict @param {Function} same @returns {boolean} */
function sameProperties(a, b, strict, same) {
  const keysOf = (object) =>
    strict ? Reflect.ownKeys(object).filter((key) => isEnumerable(object, key)) : Object.keys(object);
  const keys = keysOf(a);
  if (keys.length !== keysOf(b).length) return false;
  for (const key of keys) if (!isEnumerable(b, key) || !same(a[key], b[key])) return false;
  return true;
}

module.exports = { isObject, looselyEqual, deeply: (strict) => (a, b) => deeplyEqual(a, b, strict, new Map()) };
