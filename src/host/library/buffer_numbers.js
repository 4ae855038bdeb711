// The methods of `Buffer` that read and write numbers.
//
// Those of a fixed width are written out. Closures from one factory would share their feedback and
// their code, and could not be inlined as a few loads and shifts.
const { codedError, invalidType, outOfRange } = require("internal/errors");

const scratch = new DataView(new ArrayBuffer(8));

/** @param {Uint8Array} bytes @param {unknown} at @param {number} size @returns {Error} */
function badOffset(bytes, at, size) {
  if (typeof at !== "number") return invalidType("offset", "of type number", at);
  if (Math.floor(at) !== at) return outOfRange("offset", "an integer", at);
  if (bytes.length >= size) return outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, at);
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
}

/** @param {Uint8Array} bytes @param {unknown} at @param {number} size @returns {void} */
function check(bytes, at, size) {
  if (typeof at !== "number" || (at | 0) !== at || at < 0 || at > bytes.length - size) throw badOffset(bytes, at, size);
}

/** @param {number | bigint} value @param {number | bigint} min @param {number | bigint} max @returns {Error} */
function badValue(value, min, max) {
  if (max < 2 ** 32) return outOfRange("value", `>= ${min} and <= ${max}`, value);
  const n = typeof max === "bigint" ? "n" : "";
  const limit = `2${n} ** ${Math.round(Math.log2(Number(max)))}${n}`;
  return outOfRange("value", `>= ${min < 0 ? `-(${limit})` : `0${n}`} and < ${limit}`, value);
}

/** @param {number} value @param {number} min @param {number} max @returns {number} */
function inRange(value, min, max) {
  if (value < min || value > max) throw badValue(value, min, max);
  return value;
}

/** @param {Uint8Array} bytes @param {number} at @returns {number} */
function get8(bytes, at) {
  check(bytes, at, 1);
  return bytes[at];
}

/** @param {Uint8Array} bytes @param {number} at @param {boolean} little @returns {number} */
function get16(bytes, at, little) {
  check(bytes, at, 2);
  return little ? bytes[at] | (bytes[at + 1] << 8) : (bytes[at] << 8) | bytes[at + 1];
}

/** @param {Uint8Array} bytes @param {number} at @param {boolean} little @returns {number} Signed. */
function get32(bytes, at, little) {
  check(bytes, at, 4);
  const a = bytes[at],
    b = bytes[at + 1],
    c = bytes[at + 2],
    d = bytes[at + 3];
  return little ? a | (b << 8) | (c << 16) | (d << 24) : (a << 24) | (b << 16) | (c << 8) | d;
}

/** @param {Uint8Array} bytes @param {number} at @param {number} value @returns {number} The next offset. */
function put8(bytes, at, value) {
  check(bytes, at, 1);
  bytes[at] = value;
  return at + 1;
}

/** @param {Uint8Array} bytes @param {number} at @param {number} value @param {boolean} little @returns {number} */
function put16(bytes, at, value, little) {
  check(bytes, at, 2);
  bytes[at] = little ? value : value >> 8;
  bytes[at + 1] = little ? value >> 8 : value;
  return at + 2;
}

/** @param {Uint8Array} bytes @param {number} at @param {number} value @param {boolean} little @returns {number} */
function put32(bytes, at, value, little) {
  check(bytes, at, 4);
  bytes[at] = little ? value : value >> 24;
  bytes[at + 1] = value >> (little ? 8 : 16);
  bytes[at + 2] = value >> (little ? 16 : 8);
  bytes[at + 3] = little ? value >> 24 : value;
  return at + 4;
}

/** @param {Uint8Array} bytes @param {number} at @param {number} size @returns {DataView} A copy of 4 or 8 bytes. */
function load(bytes, at, size) {
  check(bytes, at, size);
  scratch.setInt32(0, get32(bytes, at, true), true);
  if (size === 8) scratch.setInt32(4, get32(bytes, at + 4, true), true);
  return scratch;
}

/** @param {Uint8Array} bytes @param {number} at @param {number} value @param {boolean} little @returns {number} */
function putFloat(bytes, at, value, little) {
  scratch.setFloat32(0, value, true);
  return put32(bytes, at, scratch.getInt32(0, true), little);
}

/** @param {Uint8Array} bytes @param {number} at @param {number} value @param {boolean} little @returns {number} */
function putDouble(bytes, at, value, little) {
  scratch.setFloat64(0, value, little);
  return store64(bytes, at);
}

/** Copies all of `scratch`. @param {Uint8Array} bytes @param {number} at @returns {number} */
function store64(bytes, at) {
  check(bytes, at, 8);
  put32(bytes, at, scratch.getInt32(0, true), true);
  return put32(bytes, at + 4, scratch.getInt32(4, true), true);
}

// prettier-ignore
const methods = {
  readUInt8(at = 0) { return get8(this, at); },
  readInt8(at = 0) { return (get8(this, at) << 24) >> 24; },
  readUInt16LE(at = 0) { return get16(this, at, true); },
  readUInt16BE(at = 0) { return get16(this, at, false); },
  readInt16LE(at = 0) { return (get16(this, at, true) << 16) >> 16; },
  readInt16BE(at = 0) { return (get16(this, at, false) << 16) >> 16; },
  readUInt32LE(at = 0) { return get32(this, at, true) >>> 0; },
  readUInt32BE(at = 0) { return get32(this, at, false) >>> 0; },
  readInt32LE(at = 0) { return get32(this, at, true); },
  readInt32BE(at = 0) { return get32(this, at, false); },
  readFloatLE(at = 0) { return load(this, at, 4).getFloat32(0, true); },
  readFloatBE(at = 0) { return load(this, at, 4).getFloat32(0, false); },
  readDoubleLE(at = 0) { return load(this, at, 8).getFloat64(0, true); },
  readDoubleBE(at = 0) { return load(this, at, 8).getFloat64(0, false); },
  readBigUInt64LE(at = 0) { return load(this, at, 8).getBigUint64(0, true); },
  readBigUInt64BE(at = 0) { return load(this, at, 8).getBigUint64(0, false); },
  readBigInt64LE(at = 0) { return load(this, at, 8).getBigInt64(0, true); },
  readBigInt64BE(at = 0) { return load(this, at, 8).getBigInt64(0, false); },
  writeUInt8(value, at = 0) { return put8(this, at, inRange(+value, 0, 0xff)); },
  writeInt8(value, at = 0) { return put8(this, at, inRange(+value, -0x80, 0x7f)); },
  writeUInt16LE(value, at = 0) { return put16(this, at, inRange(+value, 0, 0xffff), true); },
  writeUInt16BE(value, at = 0) { return put16(this, at, inRange(+value, 0, 0xffff), false); },
  writeInt16LE(value, at = 0) { return put16(this, at, inRange(+value, -0x8000, 0x7fff), true); },
  writeInt16BE(value, at = 0) { return put16(this, at, inRange(+value, -0x8000, 0x7fff), false); },
  writeUInt32LE(value, at = 0) { return put32(this, at, inRange(+value, 0, 0xffffffff) | 0, true); },
  writeUInt32BE(value, at = 0) { return put32(this, at, inRange(+value, 0, 0xffffffff) | 0, false); },
  writeInt32LE(value, at = 0) { return put32(this, at, inRange(+value, -0x80000000, 0x7fffffff) | 0, true); },
  writeInt32BE(value, at = 0) { return put32(this, at, inRange(+value, -0x80000000, 0x7fffffff) | 0, false); },
  writeFloatLE(value, at = 0) { return putFloat(this, at, +value, true); },
  writeFloatBE(value, at = 0) { return putFloat(this, at, +value, false); },
  writeDoubleLE(value, at = 0) { return putDouble(this, at, +value, true); },
  writeDoubleBE(value, at = 0) { return putDouble(this, at, +value, false); },
};

/** @param {Uint8Array} bytes @param {unknown} at @param {unknown} size @returns {void} */
function checkWidth(bytes, at, size) {
  if (typeof size !== "number") throw invalidType("byteLength", "of type number", size);
  if (!(Number.isInteger(size) && size >= 1 && size <= 6)) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  check(bytes, at, size);
}

for (const [order, little] of [
  ["LE", true],
  ["BE", false],
]) {
  for (const [type, signed] of [
    ["UInt", false],
    ["Int", true],
  ]) {
    methods[`read${type}${order}`] = function (at, size) {
      checkWidth(this, at, size);
      let value = 0;
      for (let index = 0; index < size; index++) value = value * 256 + this[at + (little ? size - 1 - index : index)];
      return signed && value >= 256 ** size / 2 ? value - 256 ** size : value;
    };
    methods[`write${type}${order}`] = function (value, at, size) {
      checkWidth(this, at, size);
      const min = signed ? -(256 ** size) / 2 : 0;
      let rest = Math.trunc(inRange(+value, min, min + 256 ** size - 1));
      for (let index = 0; index < size; index++) {
        this[at + (little ? index : size - 1 - index)] = rest;
        rest = Math.floor(rest / 256);
      }
      return at + size;
    };
    methods[`writeBig${type}64${order}`] = function (value, at = 0) {
      const min = signed ? -(2n ** 63n) : 0n,
        max = min + 2n ** 64n - 1n;
      if (value < min || value > max) throw badValue(value, min, max);
      scratch.setBigInt64(0, value, little);
      return store64(this, at);
    };
  }
}
for (const name of Object.keys(methods)) methods[name.replace("UInt", "Uint")] = methods[name];

module.exports = methods;
