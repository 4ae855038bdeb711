// The `crypto` module: random values and digests.
const { fillRandom } = require("internal/system");
const { Buffer } = require("buffer");
const webcrypto = require("internal/web_crypto").crypto;
const hashes = require("internal/hashes");
const { requireInteger, lacking } = require("internal/errors");

/** @param {number} size @param {Function} [callback] @returns {Buffer | undefined} */
function randomBytes(size, callback) {
  const bytes = fillRandom(Buffer.alloc(size));
  if (callback === undefined) return bytes;
  require("internal/event_loop").queueIo(() => callback(null, bytes));
  return undefined;
}

/** @template T @param {T} target @param {number} [offset] @param {number} [size] @returns {T} */
function randomFillSync(target, offset = 0, size) {
  const unit = target.BYTES_PER_ELEMENT ?? 1,
    length = target.byteLength / unit;
  requireInteger(offset, "offset", 0, length);
  requireInteger((size ??= length - offset), "size", 0, length - offset);
  fillRandom(new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + offset * unit, size * unit));
  return target;
}

const { getRandomValues, randomUUID } = webcrypto;
module.exports = { webcrypto, randomBytes, randomFillSync, getRandomValues, randomUUID, ...hashes };
lacking(module.exports, "crypto", "createCipheriv createDecipheriv createSign createVerify");
lacking(module.exports, "crypto", "pbkdf2 pbkdf2Sync randomFill randomInt scrypt scryptSync timingSafeEqual");
