// The deep comparisons of `assert`.
(function ({ classOf }) {
  const isObject = (value) => typeof value === "object" && value !== null;
  const looselyEqual = (a, b) => a == b || (a !== a && b !== b);
  const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);
  const bytes = (view) => new Uint8Array(view.buffer ?? view, view.byteOffset ?? 0, view.byteLength);

  // `open` maps each object that is being compared to its partners, which a cycle may assume equal.
  function deeplyEqual(a, b, strict, open) {
    if (!isObject(a) || !isObject(b)) return strict ? Object.is(a, b) : !isObject(a) && !isObject(b) && looselyEqual(a, b);
    if (a === b || open.get(a)?.includes(b)) return true;
    const kind = classOf(a), tag = Object.prototype.toString;
    if (kind !== classOf(b) || tag.call(a) !== tag.call(b)) return false;
    if (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    const partners = open.get(a) ?? [];
    open.set(a, [...partners, b]);
    const same = (x, y) => deeplyEqual(x, y, strict, open);
    const result = sameInside(a, b, kind, strict, same) && sameProperties(a, b, strict, same);
    open.set(a, partners);
    return result;
  }

  function sameInside(a, b, kind, strict, same) {
    switch (kind) {
      case "Array": case "TypedArray": return a.length === b.length;
      case "Date": case "Boolean": case "Number": case "String": case "Symbol": return Object.is(a.valueOf(), b.valueOf());
      case "RegExp": return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case "Error": return ["name", "message", "cause", "errors"].every((key) => key in a === key in b && same(a[key], b[key]));
      case "ArrayBuffer": case "DataView": return bytes(a).join() === bytes(b).join();
      case "WeakMap": case "WeakSet": return false;
      case "Map": case "Set": return a.size === b.size && sameEntries(a, b, kind === "Map", same);
      default: return true;
    }
  }

  function sameEntries(a, b, isMap, same) {
    const unmatched = new Map(b.entries()), rest = [];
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

  function sameProperties(a, b, strict, same) {
    const keysOf = (object) => (strict ? Reflect.ownKeys(object).filter((key) => isEnumerable(object, key)) : Object.keys(object));
    const keys = keysOf(a);
    if (keys.length !== keysOf(b).length) return false;
    for (const key of keys) if (!isEnumerable(b, key) || !same(a[key], b[key])) return false;
    return true;
  }

  return { isObject, looselyEqual, deeply: (strict) => (a, b) => deeplyEqual(a, b, strict, new Map()) };
})
