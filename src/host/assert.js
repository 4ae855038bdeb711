(function ({ classOf, inspect }) {
  class AssertionError extends Error {
    constructor({ message, actual, expected, operator, generatedMessage = false }) {
      super(message);
      Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
      this.stack = this.stack.replace(/^\w*Error/, "AssertionError [ERR_ASSERTION]");
      Object.assign(this, { generatedMessage, code: "ERR_ASSERTION", actual, expected, operator });
    }

    toString() {
      return `${this.name} [${this.code}]: ${this.message}`;
    }
  }

  function raise(message, describe, actual, expected, operator) {
    if (message instanceof Error) throw message;
    const generatedMessage = message === undefined || message === null;
    throw new AssertionError({ message: message ?? describe(), actual, expected, operator, generatedMessage });
  }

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

  // The lines of both values, marked where they part, between what they share at each end.
  function difference(heading, actual, expected) {
    const a = inspect(actual).split("\n"), b = inspect(expected).split("\n");
    if (a.join() === b.join()) return `Values have same structure but are not reference-equal:\n\n${a.join("\n")}\n`;
    const isShort = a.length + b.length === 2 && (a[0] + b[0]).replaceAll("'", "").length <= 12;
    if (isShort && !isObject(actual) && !isObject(expected)) return `${heading}\n\n${a[0]} !== ${b[0]}\n`;
    let start = 0, end = 0;
    while (start < a.length && a[start] === b[start]) start++;
    while (start + end < Math.min(a.length, b.length) && a.at(-1 - end) === b.at(-1 - end)) end++;
    const marked = (mark, lines, from, to) => lines.slice(from, to).map((line) => `${mark} ${line}\n`).join("");
    const changes = marked("+", a, start, a.length - end) + marked("-", b, start, b.length - end);
    return `${heading}\n+ actual - expected\n\n${marked(" ", a, 0, start)}${changes}${marked(" ", a, a.length - end)}`;
  }

  const deeply = (strict) => (a, b) => deeplyEqual(a, b, strict, new Map());
  const not = (test) => (a, b) => !test(a, b);
  const infix = (operator) => (a, b) => `${inspect(a)} ${operator} ${inspect(b)}`;
  const alone = (heading) => (a) => `${heading}${inspect(a).length > 5 ? "\n\n" : " "}${inspect(a)}`;
  const differing = (how) => (a, b) => difference(`Expected values to be ${how}:`, a, b);
  const matches = (text, pattern) => typeof text === "string" && pattern.test(text);

  // For each name: the operator in the error, the test, and the default message.
  const COMPARISONS = {
    equal: ["==", looselyEqual, infix("==")],
    notEqual: ["!=", not(looselyEqual), infix("!=")],
    strictEqual: ["strictEqual", Object.is, differing("strictly equal")],
    notStrictEqual: ["notStrictEqual", not(Object.is), alone('Expected "actual" to be strictly unequal to:')],
    deepEqual: ["deepEqual", deeply(false), differing("loosely deep-equal")],
    notDeepEqual: ["notDeepEqual", not(deeply(false)), alone('Expected "actual" not to be loosely deep-equal to:')],
    deepStrictEqual: ["deepStrictEqual", deeply(true), differing("strictly deep-equal")],
    notDeepStrictEqual: ["notDeepStrictEqual", not(deeply(true)), alone('Expected "actual" not to be strictly deep-equal to:')],
    match: ["match", matches, infix("does not match")],
    doesNotMatch: ["doesNotMatch", (text, pattern) => typeof text === "string" && !pattern.test(text), infix("matches")],
  };

  function mistyped(message, code = "ERR_INVALID_ARG_TYPE") {
    return Object.assign(new TypeError(message), { code });
  }

  // What `action` throws, in a box, since it may throw `undefined`.
  function outcome(action) {
    if (typeof action !== "function") throw mistyped('The "fn" argument must be of type function');
    try {
      action();
    } catch (error) {
      return { error };
    }
  }

  // Why `error` is not the one that was expected, if it is not.
  function mismatch(error, expected) {
    if (expected === undefined) return;
    if (expected instanceof RegExp) {
      return expected.test(String(error)) ? undefined : `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(error))}\n`;
    }
    if (typeof expected === "function") {
      if (expected.prototype !== undefined && error instanceof expected) return;
      if (expected === Error || Error.isPrototypeOf(expected)) {
        return `The error is expected to be an instance of "${expected.name}". Received "${error?.name ?? inspect(error)}"`;
      }
      const verdict = expected.call({}, error);
      return verdict === true ? undefined : `The validation function is expected to return "true". Received ${inspect(verdict)}`;
    }
    if (!isObject(expected)) throw mistyped('The "error" argument must be a function, an object or a RegExp');
    if (!isObject(error)) return differing("strictly deep-equal")(error, expected);
    for (const key of [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])]) {
      if (expected[key] instanceof RegExp && matches(error[key], expected[key])) continue;
      if (key in error && deeply(true)(error[key], expected[key])) continue;
      return differing("strictly deep-equal")({ [key]: error[key] }, { [key]: expected[key] });
    }
  }

  const methods = {
    AssertionError,
    ok(value, message) {
      if (!value) raise(message, () => "The expression evaluated to a falsy value", value, true, "==");
    },
    fail(message) {
      raise(message, () => "Failed", undefined, undefined, "fail");
    },
    ifError(value) {
      const describe = () => `ifError got unwanted exception: ${value.message ?? inspect(value)}`;
      if (value !== undefined && value !== null) raise(undefined, describe, value, null, "ifError");
    },
    throws(action, expected, message) {
      if (typeof expected === "string") [expected, message] = [undefined, expected];
      const thrown = outcome(action);
      const missing = `Missing expected exception${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
      if (!thrown) raise(missing, undefined, undefined, expected, "throws");
      const reason = mismatch(thrown.error, expected);
      if (reason) raise(message, () => reason, thrown.error, expected, "throws");
    },
    doesNotThrow(action, expected, message) {
      if (typeof expected === "string") [expected, message] = [undefined, expected];
      const thrown = outcome(action);
      if (!thrown) return;
      if (mismatch(thrown.error, expected)) throw thrown.error;
      const text = `Got unwanted exception${message ? `: ${message}` : "."}\nActual message: "${thrown.error?.message}"`;
      raise(text, undefined, thrown.error, expected, "doesNotThrow");
    },
  };
  for (const [name, [operator, test, describe]] of Object.entries(COMPARISONS)) {
    methods[name] = {
      [name](actual, expected, message) {
        if (arguments.length < 2) throw mistyped('The "actual" and "expected" arguments must be specified', "ERR_MISSING_ARGS");
        if (!test(actual, expected)) raise(message, () => describe(actual, expected), actual, expected, operator);
      },
    }[name];
  }

  const assert = (value, message) => methods.ok(value, message);
  const strict = (value, message) => methods.ok(value, message);
  Object.assign(strict, methods, { strict, equal: methods.strictEqual, notEqual: methods.notStrictEqual });
  Object.assign(strict, { deepEqual: methods.deepStrictEqual, notDeepEqual: methods.notDeepStrictEqual });
  return Object.assign(assert, methods, { strict });
})
