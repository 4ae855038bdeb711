// The `assert` module.
const { inspect, format, received } = require("internal/values");
const { isObject, looselyEqual, deeply } = require("internal/deep_equal");
const { describe, falsy } = require("internal/assert_messages");
const { codedError, invalidType, invalidValue, missingArguments, lacking } = require("internal/errors");

const isNothing = (value) => value === undefined || value === null;

class AssertionError extends Error {
  constructor({ message, actual, expected, operator }) {
    super(describe(operator, actual, expected, isNothing(message) ? undefined : String(message)));
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
    this.stack = this.stack?.replace(/^\w*Error/, "AssertionError [ERR_ASSERTION]");
    Object.assign(this, {
      generatedMessage: !message,
      code: "ERR_ASSERTION",
      actual,
      expected,
      operator,
      diff: "simple",
    });
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  // The message already shows the values in full.
  [Symbol.for("nodejs.util.inspect.custom")]() {
    return inspect(this, { customInspect: false, depth: 0 });
  }
}

/** The script's message is an error to throw, a function of the values, or a format with its arguments. @type {(message: unknown[], actual: unknown, expected: unknown, operator: string, fallback?: () => string) => never} */
function raise([message, ...rest], actual, expected, operator, fallback) {
  if (message instanceof Error) throw message;
  if (typeof message === "function") message = message(actual, expected);
  else if (typeof message === "string") message = format(message, ...rest);
  else if (!isNothing(message)) throw invalidType("message", "one of type string or function", message);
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

/** @param {unknown} text @param {unknown} pattern @param {unknown[]} message @param {string} operator @returns {void} */
function checkMatch(text, pattern, message, operator) {
  if (!(pattern instanceof RegExp)) throw invalidType("regexp", "an instance of RegExp", pattern);
  if (typeof text !== "string")
    raise(message, text, pattern, operator, () => invalidType("string", "of type string", text).message);
  if (pattern.test(text) !== (operator === "match")) raise(message, text, pattern, operator);
}

/** @typedef {{error: unknown} | undefined} Failure What was thrown, in a box, since that may be `undefined`. */

/** @param {unknown} action @returns {Failure} */
function outcome(action) {
  if (typeof action !== "function") throw invalidType("fn", "of type function", action);
  try {
    action();
  } catch (error) {
    return { error };
  }
}

// The part of an error that an expectation speaks of.
class Comparison {}

/** @param {any} error @param {any} expected @returns {string | undefined} */
function propertyMismatch(error, expected) {
  if (!isObject(expected))
    throw invalidType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) throw invalidValue("error", expected, "may not be an empty object");
  if (!isObject(error)) return describe("deepStrictEqual", error, expected);
  const has = new Comparison(),
    wanted = new Comparison();
  for (const key of keys) {
    const matches = expected[key] instanceof RegExp && typeof error[key] === "string" && expected[key].test(error[key]);
    if (key in error) has[key] = error[key];
    wanted[key] = matches ? error[key] : expected[key];
  }
  if (!deeply(true)(has, wanted)) return describe("deepStrictEqual", has, wanted);
}

/** Why `error` is not the one that was expected, if it is not. @param {any} error @param {any} expected @returns {string | undefined} */
function mismatch(error, expected) {
  if (isNothing(expected)) return;
  if (expected instanceof RegExp)
    return expected.test(String(error)) ? undefined : describe("match", String(error), expected);
  if (typeof expected !== "function") return propertyMismatch(error, expected);
  if (expected.prototype !== undefined && error instanceof expected) return;
  const isError = error instanceof Error;
  if (expected === Error || expected.prototype instanceof Error) {
    const detail = isError && error.message ? `\n\nError message:\n\n${error.message}` : "";
    return `The error is expected to be an instance of "${expected.name}". Received "${isError ? error.constructor.name : inspect(error)}"${detail}`;
  }
  const verdict = expected.call({}, error);
  if (verdict === true) return;
  const name = expected.name ? `"${expected.name}" ` : "",
    detail = isError ? `\n\nCaught error:\n\n${error}` : "";
  return `The ${name}validation function is expected to return "true". Received ${inspect(verdict)}${detail}`;
}

/** As `outcome`, for a promise or a function that gives one. @param {unknown} action @returns {Promise<Failure>} */
function settled(action) {
  const promise = typeof action === "function" ? action() : action;
  if (typeof promise?.then === "function")
    return promise.then(
      () => undefined,
      (error) => ({ error }),
    );
  if (promise === action) throw invalidType("promiseFn", "of type function or an instance of Promise", action);
  const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${received(promise)}.`;
  throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

/** @type {(failure: Failure, expected: any, message: unknown, operator: string, noun: string) => void} */
function requireFailure(failure, expected, message, operator, noun) {
  if (typeof expected === "string") {
    if (failure && (failure.error?.message ?? failure.error) === expected) {
      const what = isObject(failure.error) ? "error message" : "error";
      throw codedError(
        TypeError,
        "ERR_AMBIGUOUS_ARGUMENT",
        `The "error/message" argument is ambiguous. The ${what} "${expected}" is identical to the message.`,
      );
    }
    [expected, message] = [undefined, expected];
  }
  const missing = `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
  if (!failure) raise([missing], undefined, expected, operator);
  const reason = mismatch(failure.error, expected);
  if (reason) raise([message], failure.error, expected, operator, () => reason);
}

/** @type {typeof requireFailure} */
function requireSuccess(failure, expected, message, operator, noun) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (!failure) return;
  if (mismatch(failure.error, expected)) throw failure.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${failure.error?.message}"`;
  raise([text], failure.error, expected, operator);
}

const checksTruth = () =>
  function ok(value, ...message) {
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
    if (!isNothing(value))
      raise([`ifError got unwanted exception: ${value.message ?? inspect(value)}`], value, null, "ifError");
  },
  match: (text, pattern, ...message) => checkMatch(text, pattern, message, "match"),
  doesNotMatch: (text, pattern, ...message) => checkMatch(text, pattern, message, "doesNotMatch"),
  throws: (action, expected, message) => requireFailure(outcome(action), expected, message, "throws", "exception"),
  doesNotThrow: (action, expected, message) =>
    requireSuccess(outcome(action), expected, message, "doesNotThrow", "exception"),
  rejects: async (action, expected, message) =>
    requireFailure(await settled(action), expected, message, "rejects", "rejection"),
  doesNotReject: async (action, expected, message) =>
    requireSuccess(await settled(action), expected, message, "doesNotReject", "rejection"),
};
for (const [name, [test, operator = name]] of Object.entries(COMPARISONS)) {
  methods[name] = {
    [name](actual, expected, ...message) {
      if (arguments.length < 2) throw missingArguments("actual", "expected");
      if (!test(actual, expected)) raise(message, actual, expected, operator);
    },
  }[name];
}

lacking(methods, "assert", "partialDeepStrictEqual");

const strict = checksTruth();
Object.assign(strict, methods, { strict, equal: methods.strictEqual, notEqual: methods.notStrictEqual });
Object.assign(strict, { deepEqual: methods.deepStrictEqual, notDeepEqual: methods.notDeepStrictEqual });
module.exports = Object.assign(methods.ok, methods, { strict });
