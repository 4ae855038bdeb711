// The `util` module.
const { inspect, format, formatWithOptions, defaultOptions } = require("internal/values");
const { invalidType, requireFunction, lacking } = require("internal/errors");

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/** @param {Function} original @returns {Function} */
function promisify(original) {
  requireFunction(original, "original");
  if (original[PROMISIFIED] !== undefined) {
    requireFunction(original[PROMISIFIED], "util.promisify.custom");
    return original[PROMISIFIED];
  }
  const promisified = function (...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
    });
  };
  Object.defineProperty(promisified, PROMISIFIED, { value: promisified, configurable: true });
  return Object.defineProperties(promisified, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = PROMISIFIED;

/** @param {Function} child @param {Function} parent @returns {void} */
function inherits(child, parent) {
  requireFunction(child, "ctor");
  requireFunction(parent, "superCtor");
  if (parent.prototype === undefined) throw invalidType("superCtor.prototype", "of type object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @param {Function} original @param {string} message @param {string} [code] @returns {Function} */
function deprecate(original, message, code) {
  let hasWarned = false;
  const deprecated = function (...args) {
    if (!hasWarned && !process.noDeprecation) process.emitWarning(message, "DeprecationWarning", code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  };
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @param {string} section @returns {Function} */
function debuglog(section) {
  const name = section.toUpperCase();
  const matches = (it) => it === name || (it.endsWith("*") && name.startsWith(it.slice(0, -1)));
  const enabled = (process.env.NODE_DEBUG ?? "").toUpperCase().split(",").some(matches);
  const log = (...args) => {
    if (enabled) process.stderr.write(`${name} ${process.pid}: ${format(...args)}\n`);
  };
  return Object.assign(log, { enabled });
}

inspect.custom = Symbol.for("nodejs.util.inspect.custom");
Object.defineProperty(inspect, "defaultOptions", {
  get: () => new Proxy(defaultOptions(), { set: (_, name, value) => Boolean(defaultOptions({ [name]: value })) }),
  set: defaultOptions,
});

module.exports = {
  inspect,
  format,
  formatWithOptions,
  promisify,
  inherits,
  deprecate,
  debuglog,
  debug: debuglog,
  isDeepStrictEqual: (a, b) => require("internal/deep_equal").deeply(true)(a, b),
  parseArgs: (config) => require("internal/parse_args")(config),
  // eslint-disable-next-line no-control-regex
  stripVTControlCharacters: (text) => text.replace(/(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)/g, ""),
  types: require("util/types"),
  ...require("internal/text"),
};
lacking(module.exports, "util", "aborted callbackify getCallSites getSystemErrorName parseEnv styleText toUSVString");
