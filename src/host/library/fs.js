// The `fs` module. An operation with a callback is done at once, and only its outcome waits for the event loop.
const { operations, constants, LACKING, pathOf, optionsOf } = require("internal/fs_operations");
const { Stats, Dirent } = require("internal/fs_stats");
const { exists } = require("internal/files");
const { requireFunction, requireInteger, lacking } = require("internal/errors");

const CHUNK_SIZE = 65536;

/** @param {Function} callback @param {() => unknown[]} work Gives the results. @returns {void} */
function report(callback, work) {
  requireFunction(callback, "cb");
  let outcome;
  try {
    outcome = [null, ...work()];
  } catch (error) {
    // A wrong argument is the caller's fault, and is thrown.
    if (error?.syscall === undefined && error?.code !== "ERR_ACCESS_DENIED") throw error;
    outcome = [error];
  }
  require("internal/event_loop").queueIo(() => callback(...outcome));
}

/** @param {unknown} path @returns {boolean} */
function existsSync(path) {
  try {
    return exists(pathOf(path));
  } catch {
    return false;
  }
}

/** @param {unknown} path @param {unknown} [options] @returns {import("./source.js").Source} */
function createReadStream(path, options) {
  options = optionsOf(options);
  const { start, end = Infinity, highWaterMark = CHUNK_SIZE, encoding, autoClose = true } = options;
  let fd = options.fd?.fd ?? options.fd;
  if (fd === undefined) path = pathOf(path);
  if (start !== undefined) requireInteger(start, "start", 0, end);
  requireInteger(highWaterMark, "options.highWaterMark", 1);
  const readChunk = () => {
    const position = (start ?? 0) + stream.bytesRead,
      chunk = new Uint8Array(Math.min(highWaterMark, end + 1 - position));
    const count = operations.read(fd, chunk, 0, chunk.length, start === undefined ? null : position);
    stream.bytesRead += count;
    return [count > 0 ? chunk.subarray(0, count) : null];
  };
  const stream = new (require("internal/source").Source)({
    // If there is no file, the failure to open it ends the stream.
    read: (done) => fd !== undefined && report(done, readChunk),
    close: () => fd !== undefined && autoClose && operations.close(fd),
  });
  Object.assign(stream, { path, bytesRead: 0, close: stream.destroy });
  const announce = (error) => {
    if (error) stream.destroy(error);
    else for (const type of ["open", "ready"]) stream.emit(type, fd);
  };
  if (fd === undefined) report(announce, () => [(fd = operations.open(path, options.flags))]);
  return encoding ? stream.setEncoding(encoding) : stream;
}

const fs = {
  constants,
  Stats,
  Dirent,
  existsSync,
  createReadStream,
  get promises() {
    return require("fs/promises");
  },
};
for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = operation;
  fs[name] = (...args) => {
    const callback = args.length > 1 ? args.pop() : undefined;
    report(callback, () => [operation(...args)].filter((result) => result !== undefined));
  };
}

Object.assign(fs, {
  exists: (path, callback) => require("internal/event_loop").queueIo(callback.bind(undefined, existsSync(path))),
  close: (fd, callback = () => {}) => report(callback, () => operations.close(fd) ?? []),
  write: (fd, data, ...rest) => report(rest.pop(), () => [operations.write(fd, data, ...rest), data]),

  /** @param {number} fd @param {...any} rest A buffer and its range or options, if any, then the callback. @returns {void} */
  read(fd, ...rest) {
    const callback = rest.pop();
    if (!ArrayBuffer.isView(rest[0])) rest.unshift(rest[0]?.buffer ?? require("buffer").Buffer.alloc(16384));
    report(callback, () => [operations.read(fd, ...rest), rest[0]]);
  },
});
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const [name, count] of Object.entries({ read: "bytesRead", write: "bytesWritten" })) {
  fs[name][PROMISIFIED] = (...args) =>
    new Promise((resolve, reject) => {
      fs[name](...args, (error, done, buffer) => (error ? reject(error) : resolve({ [count]: done, buffer })));
    });
}

const lacked = `${LACKING} fchmod fchown fdatasync fsync ftruncate futimes readv writev`;
lacking(fs, "fs", `${lacked} ${lacked.replace(/\w+/g, "$&Sync")} createWriteStream watch watchFile unwatchFile`);
module.exports = fs;
