// The `fs/promises` module.
const fs = require("fs");
const { promisify } = require("util");
const { LACKING } = require("internal/fs_operations");
const { lacking } = require("internal/errors");

const ON_PATHS = `access appendFile copyFile lstat mkdir mkdtemp readFile readdir readlink realpath rename rm rmdir
  stat unlink writeFile`;

/** @param {string} name @param {unknown} file @param {...unknown} rest @returns {Promise<any>} */
function perform(name, file, ...rest) {
  const isHandle = file instanceof FileHandle;
  if (!isHandle || file.fd >= 0) return promisify(fs[name])(isHandle ? file.fd : file, ...rest);
  return Promise.reject(Object.assign(new Error("file closed"), { code: "EBADF", syscall: name }));
}

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  /** @param {object} [options] @returns {import("./source.js").Source} */
  createReadStream(options) {
    const stream = fs.createReadStream(undefined, { ...options, fd: this.fd, autoClose: false });
    return options?.autoClose === false ? stream : stream.on("close", () => this.close());
  }

  /** @param {object} [options] @returns {AsyncIterable<string>} */
  readLines(options) {
    return require("readline").createInterface({ input: this.createReadStream(options) });
  }

  /** @returns {Promise<void>} */
  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) await perform("close", fd);
  }
}
FileHandle.prototype[Symbol.asyncDispose] = FileHandle.prototype.close;
for (const name of ["read", "write", "readFile", "writeFile", "appendFile", "stat"]) {
  FileHandle.prototype[name] = function (...args) {
    return perform(name === "stat" ? "fstat" : name, this, ...args);
  };
}

const promises = { constants: fs.constants, open: async (...args) => new FileHandle(await perform("open", ...args)) };
for (const name of ON_PATHS.split(/\s+/)) promises[name] = (...args) => perform(name, ...args);
module.exports = lacking(promises, "fs.promises", `${LACKING} watch`);
