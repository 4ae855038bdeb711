// The global `crypto`.
const { fillRandom } = require("internal/system");
const { decode } = require("internal/bytes");
const { DOMException } = require("internal/dom_exception");

const MOST_RANDOM_BYTES = 65536;

class Crypto {
  /** @template {ArrayBufferView} T @param {T} array @returns {T} */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/int/i.test(array[Symbol.toStringTag])) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > MOST_RANDOM_BYTES) {
      throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    }
    return fillRandom(array);
  }

  /** @returns {string} */
  randomUUID() {
    const bytes = fillRandom(new Uint8Array(16));
    // Version 4, variant 1.
    bytes[6] = 0x40 | (bytes[6] & 0x0f);
    bytes[8] = 0x80 | (bytes[8] & 0x3f);
    return decode(bytes, "hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

module.exports = { crypto: new Crypto() };
