// The hashes of the `crypto` module.
const { newDigest, digestNames } = require("internal/digests");
const { classOf } = require("internal/values");
const { Buffer } = require("buffer");
const { codedError, invalidType, requireString } = require("internal/errors");

/** @typedef {{update: (bytes: ArrayBufferView) => void, result: () => ArrayBuffer, copy: () => Digest}} Digest */

/** @param {string} algorithm Also as in "SHA-256" or "RSA-SHA256". @param {ArrayBufferView} [key] @returns {Digest} */
function start(algorithm, key) {
  return newDigest(algorithm.toLowerCase().replace(/^(rsa-)?sha-?/, "sha"), key);
}

/** @param {unknown} data @param {string} name @param {string} [encoding] @returns {ArrayBufferView} */
function bytesOf(data, name, encoding) {
  if (typeof data === "string") return Buffer.from(data, Buffer.isEncoding(encoding) ? encoding : "utf8");
  if (ArrayBuffer.isView(data)) return data;
  throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

/** @param {Digest | undefined} digest @returns {Digest} */
function unfinished(digest) {
  if (digest === undefined) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return digest;
}

/** @param {ArrayBuffer} result @param {string} [encoding] @returns {Buffer | string} */
function encoded(result, encoding) {
  const bytes = Buffer.from(result);
  return Buffer.isEncoding(encoding) ? bytes.toString(encoding) : bytes;
}

class Hash {
  #digest;

  /** @param {Digest} digest */
  constructor(digest) {
    this.#digest = digest;
  }

  /** @param {string | ArrayBufferView} data @param {string} [encoding] @returns {this} */
  update(data, encoding) {
    unfinished(this.#digest).update(bytesOf(data, "data", encoding));
    return this;
  }

  /** @returns {Hash} */
  copy() {
    return new Hash(unfinished(this.#digest).copy());
  }

  /** @param {string} [encoding] @returns {Buffer | string} */
  digest(encoding) {
    const result = unfinished(this.#digest).result();
    this.#digest = undefined;
    return encoded(result, encoding);
  }
}

/** @param {string} algorithm @returns {Hash} */
function createHash(algorithm) {
  requireString(algorithm, "algorithm");
  return new Hash(start(algorithm));
}

/** @param {string} algorithm @param {unknown} key @param {{encoding?: string}} [options] @returns {Hash} */
function createHmac(algorithm, key, options) {
  requireString(algorithm, "hmac");
  const secret = classOf(key) === "ArrayBuffer" ? new Uint8Array(key) : bytesOf(key, "key", options?.encoding);
  return new Hash(start(algorithm, secret));
}

/** @param {string} algorithm @param {unknown} data @param {string | object} [options] @returns {Buffer | string} */
function hash(algorithm, data, options) {
  const encoding = typeof options === "string" ? options : (options?.outputEncoding ?? "hex");
  return createHash(algorithm).update(data).digest(encoding);
}

module.exports = { createHash, createHmac, hash, getHashes: digestNames };
