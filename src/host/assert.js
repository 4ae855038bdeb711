// The `assert` module.
(function ({ inspect, format, received, isObject, looselyEqual, deeply, describe, falsy }) {
  const isNothing = (value) => value === undefined || value === null;

  class AssertionError extends Error {
    constructor({ message, actual, expected, operator }) {
      super(describe(operator, actual, expected, isNothing(message) ? undefined : String(message)));
      Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
      this.stack = this.stack?.replace(/^\w*Error/, "AssertionError [ERR_ASSERTION]");
      Object.assign(this, { generatedMessage: !message, code: "ERR_ASSERTION", actual, expected, operator, diff: "simple" });
    }

    toString() {
      return `${this.name} [${this.code}]: ${this.message}`;
    }

    // The message already shows the values in full.
    [Symbol.for("nodejs.util.inspect.custom")]() {
      return inspect(this, { customInspect: false, depth: 0 });
    }
  }

  const misuse = (code, message) => Object.assign(new TypeError(message), { code });
  const typeComplaint = (name, wanted, value) => `The "${name}" argument must be ${wanted}. Received ${received(value)}`;
  const mistyped = (name, wanted, value) => misuse("ERR_INVALID_ARG_TYPE", typeComplaint(name, wanted, value));

  // The script's message is an error to throw, a function of the values, or a format with its arguments.
  function raise([message, ...rest], actual, expected, operator, fallback) {
    if (message instanceof Error) throw message;
    if (typeof message === "function") message = message(actual, expected);
    else if (typeof message === "string") message = format(message, ...rest);
    else if (!isNothing(message)) throw mistyped("message", "one of type string or function", message);
    const error = new AssertionError({ message: message ?? fallback?.(), actual, expected, operator });
    error.generatedMessage = isNothing(message);
    throw error;
  }

  const not = (test) => (a, b) => !test(a, b);
  // For each name: the test, and the operator in the error if that is not the name.
  const COMPARISONS = {
    equal: [looselyEqual, "=="],
    notEqual: [not(looselyEqual), "!="],
    strictEqual: [Object.is],
    notStrictEqual: [not(Object.is)],
    deepEqual: [deeply(false)],
    notDeepEqual: [not(deeply(false))],
    deepStrictEqual: [deeply(true)],
    notDeepStrictEqual: [not(deeply(true))],
  };

  function checkMatch(text, pattern, message, operator) {
    if (!(pattern instanceof RegExp)) throw mistyped("regexp", "an instance of RegExp", pattern);
    if (typeof text !== "string") raise(message, text, pattern, operator, () => typeComplaint("string", "of type string", text));
    if (pattern.test(text) !== (operator === "match")) raise(message, text, pattern, operator);
  }

  // What `action` throws, in a box, since it may throw `undefined`.
  function outcome(action) {
    if (typeof action !== "function") throw mistyped("fn", "of type function", action);
    try {
      action();
    } catch (error) {
      return { error };
    }
  }

  // The part of an error that an expectation speaks of.
  class Comparison {}

  function propertyMismatch(error, expected) {
    if (!isObject(expected)) throw mistyped("error", "of type function or an instance of Error, RegExp, or Object", expected);
    const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
    if (keys.length === 0) throw misuse("ERR_INVALID_ARG_VALUE", `The argument 'error' may not be an empty object. Received ${inspect(expected)}`);
    if (!isObject(error)) return describe("deepStrictEqual", error, expected);
    const has = new Comparison(), wanted = new Comparison();
    for (const key of keys) {
      const matches = expected[key] instanceof RegExp && typeof error[key] === "string" && expected[key].test(error[key]);
      if (key in error) has[key] = error[key];
      wanted[key] = matches ? error[key] : expected[key];
    }
    if (!deeply(true)(has, wanted)) return describe("deepStrictEqual", has, wanted);
  }

  // Why `error` is not the one that was expected, if it is not.
  function mismatch(error, expected) {
    if (isNothing(expected)) return;
    if (expected instanceof RegExp) return expected.test(String(error)) ? undefined : describe("match", String(error), expected);
    if (typeof expected !== "function") return propertyMismatch(error, expected);
    if (expected.prototype !== undefined && error instanceof expected) return;
    const isError = error instanceof Error;
    if (expected === Error || Error.isPrototypeOf(expected)) {
      const detail = isError && error.message ? `\n\nError message:\n\n${error.message}` : "";
      return `The error is expected to be an instance of "${expected.name}". Received "${isError ? error.constructor.name : inspect(error)}"${detail}`;
    }
    const verdict = expected.call({}, error);
    if (verdict === true) return;
    const name = expected.name ? `"${expected.name}" ` : "", detail = isError ? `\n\nCaught error:\n\n${error}` : "";
    return `The ${name}validation function is expected to return "true". Received ${inspect(verdict)}${detail}`;
  }

  const checksTruth = () => function ok(value, ...message) {
    const fallback = arguments.length === 0 ? () => "No value argument passed to `assert.ok()`" : falsy;
    if (!value) raise(message, value, true, "==", fallback);
  };

  const methods = {
    AssertionError,
    ok: checksTruth(),
    fail(message) {
      raise([message], undefined, undefined, "fail", () => "Failed");
    },
    ifError(value) {
      if (!isNothing(value)) raise([`ifError got unwanted exception: ${value.message ?? inspect(value)}`], value, null, "ifError");
    },
    match: (text, pattern, ...message) => checkMatch(text, pattern, message, "match"),
    doesNotMatch: (text, pattern, ...message) => checkMatch(text, pattern, message, "doesNotMatch"),
    throws(action, expected, message) {
      const thrown = outcome(action);
      if (typeof expected === "string") {
        if (thrown && (thrown.error?.message ?? thrown.error) === expected) {
          const what = isObject(thrown.error) ? "error message" : "error";
          throw misuse("ERR_AMBIGUOUS_ARGUMENT", `The "error/message" argument is ambiguous. The ${what} "${expected}" is identical to the message.`);
        }
        [expected, message] = [undefined, expected];
      }
      const missing = `Missing expected exception${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
      if (!thrown) raise([missing], undefined, expected, "throws");
      const reason = mismatch(thrown.error, expected);
      if (reason) raise([message], thrown.error, expected, "throws", () => reason);
    },
    doesNotThrow(action, expected, message) {
      if (typeof expected === "string") [expected, message] = [undefined, expected];
      const thrown = outcome(action);
      if (!thrown) return;
      if (mismatch(thrown.error, expected)) throw thrown.error;
      const text = `Got unwanted exception${message ? `: ${message}` : "."}\nActual message: "${thrown.error?.message}"`;
      raise([text], thrown.error, expected, "doesNotThrow");
    },
  };
  for (const [name, [test, operator = name]] of Object.entries(COMPARISONS)) {
    methods[name] = {
      [name](actual, expected, ...message) {
        if (arguments.length < 2) throw misuse("ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
        if (!test(actual, expected)) raise(message, actual, expected, operator);
      },
    }[name];
  }

  const strict = checksTruth();
  Object.assign(strict, methods, { strict, equal: methods.strictEqual, notEqual: methods.notStrictEqual });
  Object.assign(strict, { deepEqual: methods.deepStrictEqual, notDeepEqual: methods.notDeepStrictEqual });
  return Object.assign(methods.ok, methods, { strict });
})
