// `structuredClone`.
(function ({ classOf }) {
  const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
  const HIDDEN = { writable: true, configurable: true };
  const viewName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag).get;

  function refuse(what) {
    const error = new Error(`${what} could not be cloned.`);
    Object.defineProperty(error, "name", { ...HIDDEN, value: "DataCloneError" });
    Object.defineProperty(error, "code", { ...HIDDEN, value: 25 });
    throw error;
  }

  // The copy without anything that could lead back to the original.
  function shell(value, kind, copies) {
    switch (kind) {
      case "Object":
        if (value instanceof Iterator && value[Symbol.toStringTag] !== "Iterator") refuse(String(value));
        return {};
      case "Array": return Object.assign([], { length: value.length });
      case "Map": return new Map();
      case "Set": return new Set();
      case "Date": return new Date(value);
      case "RegExp": return new RegExp(value.source, value.flags);
      case "Boolean": case "Number": case "String": return Object(globalThis[kind].prototype.valueOf.call(value));
      case "ArrayBuffer": return value.slice(0);
      case "DataView": return new DataView(clone(value.buffer, copies), value.byteOffset, value.byteLength);
      case "TypedArray": return new globalThis[viewName.call(value)](clone(value.buffer, copies), value.byteOffset, value.length);
      case "Error": {
        const error = new (ERRORS[value.name] ?? Error)(Object.hasOwn(value, "message") ? value.message : undefined);
        error.stack = value.stack;
        return error;
      }
      default: refuse(kind === "Function" ? String(value) : `#<${kind}>`);
    }
  }

  function clone(value, copies) {
    if (typeof value === "symbol") refuse(String(value));
    if (Object(value) !== value) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = classOf(value), copy = shell(value, kind, copies);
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

  return function (value, options) {
    if (arguments.length === 0) throw new TypeError('The "value" argument must be specified');
    if (options?.transfer?.length) throw new TypeError("The transfer option of structuredClone is outside the subset that fanjet supports");
    return clone(value, new Map());
  };
})
