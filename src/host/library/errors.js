// Errors with node's codes and wording, and the checks of arguments that throw them.
const { inspect, received, addCode, outsideSubset } = require("internal/values");

/** @param {ErrorConstructor} Class @param {string} code @param {string} message @returns {Error} */
function codedError(Class, code, message) {
  return addCode(new Class(message), code);
}

/** A name with a dot is that of an option. @param {string} name @returns {string} */
function roleOf(name) {
  return name.includes(".") ? "property" : "argument";
}

/** @param {string} name @param {string} wanted Such as "of type string". @param {unknown} value @returns {Error} */
function invalidType(name, wanted, value) {
  const message = `The "${name}" ${roleOf(name)} must be ${wanted}. Received ${received(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

/** @param {string} name @param {unknown} value @param {string} [reason] @returns {Error} */
function invalidValue(name, value, reason = "is invalid") {
  const message = `The ${roleOf(name)} '${name}' ${reason}. Received ${inspect(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/** @param {string} name @param {string} range @param {unknown} value @returns {Error} */
function outOfRange(name, range, value) {
  const isLong = (Number.isInteger(value) || typeof value === "bigint") && Math.abs(Number(value)) > 2 ** 32;
  const shown = isLong ? inspect(value).replace(/\B(?=(\d{3})+n?$)/g, "_") : inspect(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @param {...string} names @returns {Error} */
function missingArguments(...names) {
  const list = `"${names.join('" and "')}" argument${names.length > 1 ? "s" : ""}`;
  return codedError(TypeError, "ERR_MISSING_ARGS", `The ${list} must be specified`);
}

/** @param {AbortSignal} signal @returns {Error} */
function abortError(signal) {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/** @param {unknown} value @param {string} name @returns {void} */
function requireString(value, name) {
  if (typeof value !== "string") throw invalidType(name, "of type string", value);
}

/** @param {unknown} value @param {string} name @returns {void} */
function requireFunction(value, name) {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

/** @param {unknown} value @param {string} name @returns {void} */
function requireObject(value, name) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw invalidType(name, "of type object", value);
  }
}

/** @param {unknown} value @param {string} name @param {number} [min] @param {number} [max] @returns {void} */
function requireInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

/**
 * Adds the functions that node has and fanjet does not. A package can import them, and only a call fails.
 * @template T @param {T} object @param {string} owner @param {string} names Separated by spaces. @returns {T}
 */
function lacking(object, owner, names) {
  for (const name of names.split(/\s+/)) {
    object[name] = function () {
      throw outsideSubset(`${owner}.${name}`);
    };
  }
  return object;
}

module.exports = {
  codedError,
  invalidType,
  invalidValue,
  outOfRange,
  missingArguments,
  abortError,
  outsideSubset,
  requireString,
  requireFunction,
  requireObject,
  requireInteger,
  lacking,
};
