// What `fs` can do, synchronously. Each operation that writes ends in a primitive that checks the permission.
const files = require("internal/files");
const { encodingName, encode, decode } = require("internal/bytes");
const { Stats, Dirent } = require("internal/fs_stats");
const { codedError, invalidType, invalidValue, outsideSubset, requireInteger } = require("internal/errors");

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_SYNC } = files.constants;
const COPYFILE_EXCL = 1;
const DATA = "of type string or an instance of Buffer, TypedArray, or DataView";
const STANDARD_STREAMS = { __proto__: null, "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2 };

/** @param {unknown} path @param {string} [name] @returns {string} */
function pathOf(path, name = "path") {
  if (path instanceof Uint8Array) path = decode(path);
  else if (typeof path?.href === "string") path = require("url").fileURLToPath(path);
  if (typeof path !== "string") throw invalidType(name, "of type string or an instance of Buffer or URL", path);
  if (path.includes("\0")) throw invalidValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return path;
}

/** @param {unknown} fd @returns {number} */
function descriptorOf(fd) {
  requireInteger(fd, "fd", 0, 2 ** 31 - 1);
  return fd;
}

/** @param {unknown} options An object, or the name of an encoding. @returns {object} */
function optionsOf(options) {
  if (typeof options === "string") options = { encoding: options };
  if (typeof (options ??= {}) !== "object") throw invalidType("options", "one of type string or object", options);
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !encodingName(encoding)) {
    throw invalidValue("encoding", encoding, "is invalid encoding");
  }
  return options;
}

/** @param {string | number} flags @returns {number} */
function flagsOf(flags) {
  if (typeof flags === "number") return flags;
  if (!/^(rs?|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags)) throw invalidValue("flags", flags);
  const letters = {
    r: O_RDONLY,
    w: O_WRONLY | O_CREAT | O_TRUNC,
    a: O_WRONLY | O_CREAT | O_APPEND,
    x: O_EXCL,
    s: O_SYNC,
  };
  let bits = 0;
  for (const letter of flags) bits = letter === "+" ? (bits & ~O_WRONLY) | O_RDWR : bits | letters[letter];
  return bits;
}

/** @param {string | number} mode @returns {number} */
function modeOf(mode) {
  if (typeof mode === "string" && /^[0-7]+$/.test(mode)) return parseInt(mode, 8);
  requireInteger(mode, "mode", 0, 2 ** 32 - 1);
  return mode;
}

/** @param {number | bigint | null | undefined} position @returns {number} -1 for the file's own. */
function positionOf(position) {
  position = typeof position === "bigint" ? Number(position) : (position ?? -1);
  requireInteger(position, "position", -1);
  return position;
}

/** A file's name as the options want it. @param {string} name @param {object} options @returns {string | Buffer} */
function nameIn(name, { encoding }) {
  if (!encoding || encodingName(encoding) === "utf8") return name;
  const bytes = require("buffer").Buffer.from(name);
  return encoding === "buffer" ? bytes : bytes.toString(encoding);
}

/**
 * @template T @param {unknown} file A path, or a descriptor, which stays open. @param {string | number} flags
 * @param {number | undefined} mode @param {(fd: number) => T} use @returns {T}
 */
function withFile(file, flags, mode, use) {
  if (typeof file === "number") return use(descriptorOf(file));
  const path = pathOf(file);
  if (path in STANDARD_STREAMS) return use(STANDARD_STREAMS[path]);
  const fd = open(path, flags, mode);
  try {
    return use(fd);
  } finally {
    files.close(fd);
  }
}

/** @param {unknown} path @param {string | number} [flags] @param {string | number} [mode] @returns {number} */
function open(path, flags, mode) {
  return files.open(pathOf(path), flagsOf(flags ?? "r"), modeOf(mode ?? 0o666));
}

/** @param {ArrayBufferView} buffer @param {any[]} rest An offset, length and position, or an object of them. @returns {number[]} */
function rangeOf(buffer, rest) {
  const [offset, length, position] =
    Object(rest[0]) === rest[0] ? [rest[0].offset, rest[0].length, rest[0].position] : rest;
  const start = offset ?? 0;
  requireInteger(start, "offset", 0, buffer.byteLength);
  requireInteger(length ?? 0, "length", 0, buffer.byteLength - start);
  return [start, length ?? buffer.byteLength - start, positionOf(position)];
}

/** @param {number} fd @param {ArrayBufferView} buffer @param {...any} rest @returns {number} */
function read(fd, buffer, ...rest) {
  if (!ArrayBuffer.isView(buffer))
    throw invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  return files.read(descriptorOf(fd), buffer, ...rangeOf(buffer, rest));
}

/** @param {number} fd @param {string | ArrayBufferView} data @param {...any} rest @returns {number} */
function write(fd, data, ...rest) {
  if (typeof data === "string")
    return write(fd, new Uint8Array(encode(data, rest[1] ?? undefined)), 0, undefined, rest[0]);
  if (!ArrayBuffer.isView(data)) throw invalidType("buffer", DATA, data);
  return files.write(descriptorOf(fd), data, ...rangeOf(data, rest));
}

/** @param {unknown} file @param {unknown} [options] @returns {string | Buffer} */
function readFile(file, options) {
  const { encoding, flag } = optionsOf(options);
  const contents = withFile(file, flag ?? "r", undefined, (fd) => files.readAll(fd, encoding || undefined));
  return encoding ? contents : require("buffer").Buffer.from(contents);
}

/** @param {unknown} file @param {unknown} data @param {unknown} [options] @returns {void} */
function writeFile(file, data, options) {
  const { encoding, flag, mode } = optionsOf(options);
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw invalidType("data", DATA, data);
  const bytes = typeof data === "string" ? new Uint8Array(encode(data, encoding || undefined)) : data;
  withFile(file, flag ?? "w", mode, (fd) => write(fd, bytes));
}

/** @param {unknown} from @param {unknown} to @param {number} [mode] @returns {void} */
function copyFile(from, to, mode) {
  const contents = readFile(pathOf(from, "src")),
    flag = mode & COPYFILE_EXCL ? "wx" : "w";
  writeFile(pathOf(to, "dest"), contents, { flag, mode: stat(from).mode & 0o777 });
}

/** @param {string} call @param {string | number} file @param {object} [options] @returns {Stats | undefined} */
function statsOf(call, file, options) {
  if (options?.bigint) throw outsideSubset(`The option bigint of fs.${call}`);
  const numbers = files[call](file, options?.throwIfNoEntry === false);
  return numbers && new Stats(numbers);
}

/** @param {unknown} path @param {object} [options] @returns {Stats | undefined} */
function stat(path, options) {
  return statsOf("stat", pathOf(path), options);
}

/** @param {unknown} path @param {number} [mode] @returns {void} */
function access(path, mode = 0) {
  requireInteger(mode, "mode", 0, 7);
  files.access(pathOf(path), mode);
}

/** @param {unknown} path @param {unknown} [options] @returns {(string | Buffer | Dirent)[]} */
function readdir(path, options) {
  options = optionsOf(options);
  const root = pathOf(path),
    folders = [""],
    found = [];
  for (const folder of folders) {
    const parent = folder === "" ? root : require("path").join(root, folder);
    for (const [name, mode] of files.readdir(parent)) {
      const entry = new Dirent(nameIn(name, options), parent, mode),
        inner = folder === "" ? name : `${folder}/${name}`;
      found.push(options.withFileTypes ? entry : nameIn(inner, options));
      if (options.recursive && entry.isDirectory()) folders.push(inner);
    }
  }
  return found;
}

/** @param {string} path @param {number} mode @returns {string | undefined} The first folder that it made. */
function makeWithParents(path, mode) {
  const missing = [];
  let first;
  for (let folder = path; !statsOf("stat", folder, { throwIfNoEntry: false });) {
    // Nothing is made unless all of it may be.
    files.requireWritable(folder);
    if (missing.at(-1) === folder) break;
    missing.push(folder);
    folder = require("path").dirname(folder);
  }
  if (missing.length === 0 && !stat(path).isDirectory()) files.mkdir(path, mode);
  for (const folder of missing.reverse()) {
    // With `..` in the path, it may exist by now.
    if (statsOf("stat", folder, { throwIfNoEntry: false })) continue;
    files.mkdir(folder, mode);
    first ??= folder;
  }
  return first;
}

/** @param {unknown} path @param {object | number} [options] @returns {string | undefined} */
function mkdir(path, options) {
  const mode = modeOf((typeof options === "object" ? options?.mode : options) ?? 0o777);
  return options?.recursive ? makeWithParents(pathOf(path), mode) : files.mkdir(pathOf(path), mode);
}

/** @param {unknown} path @param {{force?: boolean, recursive?: boolean}} [options] @returns {void} */
function rm(path, options) {
  files.requireWritable((path = pathOf(path)));
  const stats = statsOf("lstat", path, { throwIfNoEntry: !options?.force });
  if (!stats) return;
  if (!stats.isDirectory()) files.unlink(path);
  else if (options?.recursive) files.removeTree(path);
  else {
    const error = codedError(
      Error,
      "ERR_FS_EISDIR",
      `Path is a directory: rm returned EISDIR (is a directory) ${path}`,
    );
    throw Object.assign(error, { errno: 21, syscall: "rm", path });
  }
}

const operations = {
  open,
  read,
  write,
  readFile,
  writeFile,
  copyFile,
  stat,
  access,
  readdir,
  mkdir,
  rm,
  close: (fd) => files.close(descriptorOf(fd)),
  fstat: (fd, options) => statsOf("fstat", descriptorOf(fd), options),
  lstat: (path, options) => statsOf("lstat", pathOf(path), options),
  appendFile: (file, data, options) => writeFile(file, data, { flag: "a", ...optionsOf(options) }),
  realpath: (path, options) => nameIn(files.realpath(pathOf(path) || "."), optionsOf(options)),
  readlink: (path, options) => nameIn(files.readlink(pathOf(path)), optionsOf(options)),
  mkdtemp: (prefix, options) => nameIn(files.mkdtemp(pathOf(prefix, "prefix")), optionsOf(options)),
  rename: (from, to) => files.rename(pathOf(from, "oldPath"), pathOf(to, "newPath")),
  unlink: (path) => files.unlink(pathOf(path)),
  rmdir: (path) => files.rmdir(pathOf(path)),
};
const constants = { F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1, COPYFILE_EXCL, ...files.constants };
/** The operations that node has beside those. */
const LACKING = "chmod chown cp glob lchown link lutimes opendir statfs symlink truncate utimes";

module.exports = { operations, constants, LACKING, pathOf, optionsOf };
