// The `string_decoder` module: text from bytes that come in pieces.
const { Buffer } = require("buffer");
const { encodingName } = require("internal/bytes");
const { codedError, invalidType } = require("internal/errors");

/** How many bytes at the end may be part of something longer. @param {Buffer} bytes @param {string} encoding @returns {number} */
function unfinished(bytes, encoding) {
  if (encoding.startsWith("base64")) return bytes.length % 3;
  if (encoding === "utf16le") {
    const odd = bytes.length % 2,
      isLeadSurrogate = bytes[bytes.length - odd - 1] >> 2 === 0xd8 >> 2;
    return isLeadSurrogate ? odd + 2 : odd;
  }
  if (encoding !== "utf8") return 0;
  for (let count = 1; count <= 3 && count <= bytes.length; count++) {
    const leadingOnes = Math.clz32(~(bytes[bytes.length - count] << 24));
    if (leadingOnes !== 1) return leadingOnes > count && leadingOnes <= 4 ? count : 0;
  }
  return 0;
}

const PENDING = Symbol("pending");

/** It is no class, because packages call it on objects of their own. @param {string} [encoding] @returns {void} */
function StringDecoder(encoding) {
  this.encoding = encodingName(encoding ?? "utf8");
  if (!this.encoding) throw codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
  this[PENDING] = Buffer.alloc(0);
}

Object.assign(StringDecoder.prototype, {
  /** @param {string | ArrayBufferView} chunk @returns {string} */
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    let bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    if (this[PENDING].length > 0) bytes = Buffer.concat([this[PENDING], bytes]);
    const end = bytes.length - unfinished(bytes, this.encoding);
    this[PENDING] = Buffer.from(bytes.subarray(end));
    return bytes.toString(this.encoding, 0, end);
  },

  /** @param {string | ArrayBufferView} [chunk] @returns {string} */
  end(chunk = "") {
    const text = this.write(chunk) + this[PENDING].toString(this.encoding);
    this[PENDING] = Buffer.alloc(0);
    return text;
  },
});

module.exports = { StringDecoder };
