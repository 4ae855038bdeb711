// What `fs` tells about a file.
const { constants } = require("internal/files");

/** In the order in which the primitives give them. */
const FIELDS = "dev mode nlink uid gid rdev blksize ino size blocks atimeMs mtimeMs ctimeMs birthtimeMs".split(" ");
const TYPES = {
  isFile: constants.S_IFREG,
  isDirectory: constants.S_IFDIR,
  isSymbolicLink: constants.S_IFLNK,
  isBlockDevice: constants.S_IFBLK,
  isCharacterDevice: constants.S_IFCHR,
  isFIFO: constants.S_IFIFO,
  isSocket: constants.S_IFSOCK,
};

class Stats {
  /** @param {number[]} numbers */
  constructor(numbers) {
    for (const [index, name] of FIELDS.entries()) this[name] = numbers[index];
    for (const name of ["atime", "mtime", "ctime", "birthtime"]) this[name] = new Date(Math.round(this[`${name}Ms`]));
    this.$mode = this.mode;
  }
}

class Dirent {
  /** @param {string | Buffer} name @param {string} parentPath @param {number} mode */
  constructor(name, parentPath, mode) {
    Object.assign(this, { name, parentPath });
    this.$mode = mode;
  }
}

for (const [name, type] of Object.entries(TYPES)) {
  Stats.prototype[name] = Dirent.prototype[name] = function () {
    return (this.$mode & constants.S_IFMT) === type;
  };
}

module.exports = { Stats, Dirent };
