// The `buffer` module: making, converting, comparing and searching a `Buffer`.
const { encodingName, encode, encodeInto, encodedLength, decode, copyBytes, compareBytes } = require("internal/bytes");
const { inspect, shownKeys, classOf } = require("internal/values");
const { codedError, invalidType, invalidValue, outOfRange, requireInteger, lacking } = require("internal/errors");

const MAX_LENGTH = 2 ** 31 - 1;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const MOST_BYTES_PER_UNIT = 3;
const INSPECT_MAX_BYTES = 50;
const BYTES = "an instance of Buffer or Uint8Array";

// `Buffer` can be called without `new`, so this class makes its instances.
class Bytes extends Uint8Array {
  /** @param {any} source @param {number} [offset] @param {number} [length] */
  constructor(source, offset, length) {
    super(source, offset, length);
  }
}

/** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] @returns {Buffer} */
function Buffer(value, encodingOrOffset, length) {
  return typeof value === "number" ? Buffer.alloc(value) : Buffer.from(value, encodingOrOffset, length);
}
Buffer.prototype = Bytes.prototype;
Buffer.prototype.constructor = Buffer;
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

// Small buffers are cut from one `ArrayBuffer`, since each of those costs an allocation outside the heap.
const POOL_SIZE = 65536;
const pool = { bytes: new Uint8Array(0), buffer: null, used: 0 };

/** @param {number} size @returns {void} */
function makeRoomInPool(size) {
  if (pool.used + size < pool.bytes.length) return;
  pool.bytes = new Uint8Array(POOL_SIZE);
  pool.buffer = pool.bytes.buffer;
  pool.used = 0;
}

/** @param {number} size @returns {Buffer} */
function takeFromPool(size) {
  const buffer = new Bytes(pool.buffer, pool.used, size);
  pool.used += (size + 7) & ~7;
  return buffer;
}

/** @param {number} size @returns {Buffer} */
function allocate(size) {
  if (size >= POOL_SIZE / 2) return new Bytes(size);
  makeRoomInPool(size);
  return takeFromPool(size);
}

/** @param {unknown} size @returns {number} */
function checkedSize(size) {
  if (typeof size !== "number") throw invalidType("size", "of type number", size);
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return Math.trunc(size);
}

/** @param {unknown} value @param {string} name @returns {void} */
function requireBytes(value, name) {
  if (!(value instanceof Uint8Array)) throw invalidType(name, BYTES, value);
}

/** @param {string} name @returns {Error} */
function outOfBounds(name) {
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
}

/** @param {string} text @param {unknown} encoding @returns {Buffer} */
function fromString(text, encoding) {
  if (typeof encoding !== "string" || encoding === "") encoding = undefined;
  const most = text.length * MOST_BYTES_PER_UNIT;
  if (most >= POOL_SIZE / 2) return new Bytes(encode(text, encoding));
  makeRoomInPool(most);
  return takeFromPool(encodeInto(text, encoding, pool.bytes, pool.used, most));
}

/** @param {ArrayBuffer} source @param {unknown} offset @param {unknown} length @returns {Buffer} */
function fromArrayBuffer(source, offset, length) {
  offset = +offset || 0;
  if (offset > source.byteLength) throw outOfBounds("offset");
  if (length === undefined) return new Bytes(source, offset);
  length = Math.max(+length || 0, 0);
  if (length > source.byteLength - offset) throw outOfBounds("length");
  return new Bytes(source, offset, length);
}

/** @param {ArrayLike<number>} list @returns {Buffer} */
function fromList(list) {
  if (!(typeof list.length === "number" && list.length > 0)) return new Bytes(0);
  const buffer = allocate(Math.trunc(list.length));
  buffer.set(list);
  return buffer;
}

/** An index as `slice` reads it. @param {unknown} index @param {number} length @returns {number} */
function relativeIndex(index, length) {
  index = Math.trunc(index) || 0;
  return index < 0 ? Math.max(length + index, 0) : Math.min(index, length);
}

/**
 * @param {Buffer} haystack @param {unknown} needle @param {unknown} from @param {unknown} encoding
 * @param {1 | -1} direction @returns {number}
 */
function search(haystack, needle, from, encoding, direction) {
  if (typeof from === "string") [from, encoding] = [undefined, from];
  from = Math.trunc(from);
  if (Number.isNaN(from)) from = direction > 0 ? 0 : haystack.length;
  const findByte = direction > 0 ? Uint8Array.prototype.indexOf : Uint8Array.prototype.lastIndexOf;
  if (typeof needle === "number") return findByte.call(haystack, needle & 255, from);
  if (typeof needle === "string") needle = fromString(needle, encoding);
  if (!(needle instanceof Uint8Array)) throw invalidType("value", `one of type number or string or ${BYTES}`, needle);
  const size = needle.length;
  if (size === 0) return relativeIndex(from, haystack.length);
  const alignment = encodingName(encoding) === "utf16le" ? 2 : 1;
  let at = findByte.call(haystack, needle[0], from);
  while (at >= 0) {
    let matched = 1;
    while (matched < size && haystack[at + matched] === needle[matched]) matched++;
    if (matched === size && at % alignment === 0) return at;
    if (at + direction < 0) break;
    at = findByte.call(haystack, needle[0], at + direction);
  }
  return -1;
}

/** Reverses each group of bytes. @param {Buffer} buffer @param {number} size @returns {Buffer} */
function swap(buffer, size) {
  if (buffer.length % size !== 0) {
    throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${8 * size}-bits`);
  }
  for (let start = 0; start < buffer.length; start += size) {
    for (let low = start, high = start + size - 1; low < high; low++, high--) {
      [buffer[low], buffer[high]] = [buffer[high], buffer[low]];
    }
  }
  return buffer;
}

Object.assign(Buffer, {
  poolSize: POOL_SIZE,

  /** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] @returns {Buffer} */
  from(value, encodingOrOffset, length) {
    if (typeof value === "string") return fromString(value, encodingOrOffset);
    if (typeof value === "object" && value !== null) {
      if (classOf(value) === "ArrayBuffer") return fromArrayBuffer(value, encodingOrOffset, length);
      const inner = value.valueOf?.();
      if (inner !== value && (typeof inner === "string" || Object(inner) === inner)) {
        return Buffer.from(inner, encodingOrOffset, length);
      }
      if (value.length !== undefined || ArrayBuffer.isView(value)) return fromList(value);
      if (value.type === "Buffer" && Array.isArray(value.data)) return fromList(value.data);
      const text = value[Symbol.toPrimitive]?.("string");
      if (typeof text === "string") return fromString(text, encodingOrOffset);
    }
    const wanted = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    const { message } = invalidType("", wanted, value);
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message.replace('""', "first"));
  },

  /** @param {...number} bytes @returns {Buffer} */
  of(...bytes) {
    return fromList(bytes);
  },

  /** @param {number} size @param {unknown} [filler] @param {string} [encoding] @returns {Buffer} */
  alloc(size, filler, encoding) {
    const buffer = new Bytes(checkedSize(size));
    return filler === undefined || size === 0 ? buffer : buffer.fill(filler, 0, buffer.length, encoding);
  },

  allocUnsafe: (size) => allocate(checkedSize(size)),
  allocUnsafeSlow: (size) => new Bytes(checkedSize(size)),
  isBuffer: (value) => value instanceof Buffer,
  isEncoding: (name) => typeof name === "string" && encodingName(name) !== undefined,

  /** @param {Uint8Array} a @param {Uint8Array} b @returns {number} */
  compare(a, b) {
    requireBytes(a, "buf1");
    requireBytes(b, "buf2");
    return compareBytes(a, b);
  },

  /** @param {Uint8Array[]} list @param {number} [length] @returns {Buffer} */
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType("list", "an instance of Array", list);
    if (list.length === 0) return new Bytes(0);
    let total = 0;
    for (let index = 0; index < list.length; index++) {
      if (!(list[index] instanceof Uint8Array)) throw invalidType(`list[${index}]`, BYTES, list[index]);
      total += list[index].length;
    }
    if (length !== undefined) requireInteger(length, "length", 0);
    const result = allocate(length ?? total);
    let at = 0;
    for (const part of list) at += copyBytes(part, 0, part.length, result, at);
    if (at < result.length) result.fill(0, at);
    return result;
  },

  /** @param {string | ArrayBuffer | ArrayBufferView} value @param {string} [encoding] @returns {number} */
  byteLength(value, encoding) {
    if (typeof value === "string") return encodedLength(value, encodingName(encoding));
    if (ArrayBuffer.isView(value) || classOf(value) === "ArrayBuffer") return value.byteLength;
    throw invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  },
});

Object.assign(Buffer.prototype, require("internal/buffer_numbers"), {
  /** @param {string} [encoding] @param {number} [start] @param {number} [end] @returns {string} */
  toString(encoding, start = 0, end = this.length) {
    return decode(this, encoding, +start, +end);
  },

  /** @param {string} text @param {any} [offset] @param {any} [length] @param {string} [encoding] @returns {number} */
  write(text, offset = 0, length, encoding) {
    if (typeof text !== "string") throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [0, offset];
    if (typeof length === "string") [length, encoding] = [undefined, length];
    requireInteger(offset, "offset", 0, this.length);
    if (length !== undefined) requireInteger(length, "length", 0, this.length);
    return encodeInto(text, encoding || undefined, this, offset, length ?? this.length);
  },

  /** @param {unknown} value @param {any} [start] @param {any} [end] @param {string} [encoding] @returns {Buffer} */
  fill(value, start = 0, end = this.length, encoding) {
    if (typeof value === "string" && typeof start === "string") [start, encoding] = [0, start];
    if (typeof value === "string" && typeof end === "string") [end, encoding] = [this.length, end];
    requireInteger(start, "offset", 0);
    requireInteger(end, "end", 0, this.length);
    const isPattern = typeof value === "string" ? value !== "" : ArrayBuffer.isView(value);
    if (!isPattern) return Uint8Array.prototype.fill.call(this, value, start, end);
    if (start >= end) return this;
    const pattern = typeof value === "string" ? fromString(value, encoding) : value;
    let filled = copyBytes(pattern, 0, end - start, this, start);
    if (filled === 0) throw invalidValue("value", value);
    while (filled < end - start)
      filled += copyBytes(this, start, Math.min(start + filled, end - filled), this, start + filled);
    return this;
  },

  /** @param {Uint8Array} target @param {number} [at] @param {number} [start] @param {number} [end] @returns {number} */
  copy(target, at = 0, start = 0, end = this.length) {
    if (!ArrayBuffer.isView(target)) throw invalidType("target", BYTES, target);
    if (at < 0) throw outOfRange("targetStart", ">= 0", at);
    if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    return copyBytes(this, +start, +end, target, +at);
  },

  /** @param {number} [start] @param {number} [end] @returns {Buffer} */
  subarray(start, end = this.length) {
    start = relativeIndex(start, this.length);
    end = relativeIndex(end, this.length);
    return new Bytes(this.buffer, this.byteOffset + start, Math.max(end - start, 0));
  },

  /** @param {Uint8Array} other @returns {boolean} */
  equals(other) {
    requireBytes(other, "otherBuffer");
    return this.length === other.length && compareBytes(this, other) === 0;
  },

  /** @param {Uint8Array} target @param {...number} bounds Those of the target, then its own. @returns {number} */
  compare(target, ...bounds) {
    requireBytes(target, "target");
    if (bounds.length === 0) return compareBytes(this, target);
    const [targetStart = 0, targetEnd = target.length, start = 0, end = this.length] = bounds;
    requireInteger(targetStart, "targetStart", 0);
    requireInteger(targetEnd, "targetEnd", 0, target.length);
    requireInteger(start, "sourceStart", 0);
    requireInteger(end, "sourceEnd", 0, this.length);
    return compareBytes(this.subarray(start, end), target.subarray(targetStart, targetEnd));
  },

  /** @param {unknown} value @param {number} [from] @param {string} [encoding] @returns {number} */
  indexOf(value, from, encoding) {
    return search(this, value, from, encoding, 1);
  },

  /** @param {unknown} value @param {number} [from] @param {string} [encoding] @returns {number} */
  lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, -1);
  },

  /** @param {unknown} value @param {number} [from] @param {string} [encoding] @returns {boolean} */
  includes(value, from, encoding) {
    return search(this, value, from, encoding, 1) >= 0;
  },

  /** @returns {object} */
  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  },

  /** @param {number} [depth] @param {object} [options] @returns {string} */
  inspect(depth, options) {
    const more = this.length - INSPECT_MAX_BYTES;
    let text = decode(this, "hex", 0, INSPECT_MAX_BYTES).replace(/..(?!$)/g, "$& ");
    if (more > 0) text += ` ... ${more} more byte${more > 1 ? "s" : ""}`;
    const extras = shownKeys(this).map((key) => `${String(key)}: ${inspect(this[key], options)}`);
    return `<${this.constructor.name} ${[text, ...extras].filter(Boolean).join(", ")}>`;
  },
});

const { prototype } = Buffer;
prototype.slice = prototype.subarray;
prototype.toLocaleString = prototype.toString;
prototype[Symbol.for("nodejs.util.inspect.custom")] = prototype.inspect;
for (const bits of [16, 32, 64]) {
  prototype[`swap${bits}`] = function () {
    return swap(this, bits / 8);
  };
}

/** @param {string} message @returns {Error} */
function invalidCharacter(message) {
  return new (require("internal/dom_exception").DOMException)(message, "InvalidCharacterError");
}

/** @param {unknown} data @returns {string} */
function btoa(data) {
  const text = `${data}`;
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter("Invalid character");
  return fromString(text, "latin1").toString("base64");
}

/** @param {unknown} data @returns {string} */
function atob(data) {
  let text = `${data}`.replace(/[\t\n\f\r ]/g, "");
  if (text.length % 4 === 0 && text.endsWith("=")) text = text.slice(0, text.endsWith("==") ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter("Invalid character");
  if (text.length % 4 === 1) throw invalidCharacter("The string to be decoded is not correctly encoded.");
  return fromString(text, "base64").toString("latin1");
}

const constants = { MAX_LENGTH, MAX_STRING_LENGTH };
module.exports = { Buffer, atob, btoa, constants, kMaxLength: MAX_LENGTH, kStringMaxLength: MAX_STRING_LENGTH };
lacking(module.exports, "buffer", "isAscii isUtf8 transcode");
