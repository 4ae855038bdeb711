// The `path` module, for POSIX.
const { requireString, requireObject, lacking } = require("internal/errors");

/** The names in a path, with `.` and `..` applied. @param {string} path @returns {string[]} */
function segments(path) {
  const names = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") names.push(name);
    else if (names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (path[0] !== "/") names.push(name);
  }
  return names;
}

/** Where the last name starts and ends. @param {string} path @returns {{start: number, end: number}} */
function lastName(path) {
  requireString(path, "path");
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return { start: end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end };
}

/** @param {string} path @returns {string} */
function normalize(path) {
  const names = (isAbsolute(path) ? "/" : "") + segments(path).join("/") || ".";
  return path.endsWith("/") && names !== "/" ? `${names}/` : names;
}

/** @param {string} path @returns {boolean} */
function isAbsolute(path) {
  requireString(path, "path");
  return path[0] === "/";
}

/** @param {...string} paths @returns {string} */
function join(...paths) {
  for (const path of paths) requireString(path, "path");
  return normalize(paths.filter((path) => path !== "").join("/"));
}

/** @param {...string} paths @returns {string} */
function resolve(...paths) {
  let whole = "";
  for (let index = paths.length - 1; index >= 0 && whole[0] !== "/"; index--) {
    requireString(paths[index], `paths[${index}]`);
    if (paths[index] !== "") whole = `${paths[index]}/${whole}`;
  }
  return `/${segments(whole[0] === "/" ? whole : `${process.cwd()}/${whole}`).join("/")}`;
}

/** @param {string} from @param {string} to @returns {string} */
function relative(from, to) {
  requireString(from, "from");
  requireString(to, "to");
  const up = segments(resolve(from)),
    down = segments(resolve(to));
  let common = 0;
  while (common < up.length && up[common] === down[common]) common++;
  return [...up.slice(common).fill(".."), ...down.slice(common)].join("/");
}

/** @param {string} path @returns {string} */
function dirname(path) {
  const { start } = lastName(path);
  if (path[0] === "/" && start <= 2) return start === 2 ? "//" : "/";
  return start === 0 ? "." : path.slice(0, start - 1);
}

/** @param {string} path @param {string} [suffix] @returns {string} */
function basename(path, suffix = "") {
  requireString(suffix, "suffix");
  const { start, end } = lastName(path),
    name = path.slice(start, end);
  if (suffix === path) return "";
  return name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}

/** @param {string} path @returns {string} */
function extname(path) {
  const name = basename(path),
    dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

/** @param {string} path @returns {{root: string, dir: string, base: string, ext: string, name: string}} */
function parse(path) {
  const { start, end } = lastName(path),
    base = path.slice(start, end),
    ext = extname(base);
  const root = path[0] === "/" ? "/" : "",
    dir = start > 1 ? path.slice(0, start - 1) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @param {Partial<ReturnType<typeof parse>>} parts @returns {string} */
function format(parts) {
  requireObject(parts, "pathObject");
  const { root, ext } = parts,
    dir = parts.dir || root;
  const base = parts.base || `${parts.name || ""}${ext && ext[0] !== "." ? "." : ""}${ext || ""}`;
  if (!dir) return base;
  return dir === root ? dir + base : `${dir}/${base}`;
}

const functions = { resolve, normalize, isAbsolute, join, relative, dirname, basename, extname, format, parse };
module.exports = { ...functions, toNamespacedPath: (path) => path, sep: "/", delimiter: ":" };
module.exports.posix = lacking(module.exports, "path", "matchesGlob");
module.exports.win32 = lacking({ sep: "\\", delimiter: ";" }, "path.win32", Object.keys(functions).join(" "));
