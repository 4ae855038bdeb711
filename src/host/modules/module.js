// The `module` module.
const { requireFrom, builtinNames, isBuiltin } = require("internal/modules");
const { invalidValue, lacking } = require("internal/errors");

const builtinModules = builtinNames().sort();

/** @param {string | URL} filename @returns {Function} */
function createRequire(filename) {
  const isUrl = typeof filename === "string" ? filename.startsWith("file:") : filename?.protocol === "file:";
  const path = isUrl ? require("url").fileURLToPath(filename) : filename;
  if (typeof path !== "string" || !path.startsWith("/")) {
    throw invalidValue("filename", filename, "must be a file URL object, file URL string, or absolute path string");
  }
  return requireFrom(path.endsWith("/") ? `${path}[folder]` : path);
}

module.exports = lacking({ builtinModules, createRequire, isBuiltin }, "module", "Module register registerHooks");
