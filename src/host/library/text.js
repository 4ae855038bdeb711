// `TextEncoder` and `TextDecoder`.
const { encode, encodeInto, decode, newDecoder } = require("internal/bytes");
const { classOf, inspect } = require("internal/values");
const { codedError, invalidType, requireString } = require("internal/errors");

const NO_BYTES = new Uint8Array(0);
const CUSTOM = Symbol.for("nodejs.util.inspect.custom");

class TextEncoder {
  /** @returns {string} */
  get encoding() {
    return "utf-8";
  }

  /** @param {unknown} [text] @returns {Uint8Array} */
  encode(text = "") {
    return new Uint8Array(encode(`${text}`));
  }

  /** @param {string} text @param {Uint8Array} target @returns {{read: number, written: number}} */
  encodeInto(text, target) {
    requireString(text, "src");
    if (!(target instanceof Uint8Array)) throw invalidType("dest", "an instance of Uint8Array", target);
    const written = encodeInto(text, undefined, target, 0, target.length);
    return { read: written < text.length * 3 ? decode(target, undefined, 0, written).length : text.length, written };
  }

  /** @param {number} depth @param {object} options @returns {string | this} */
  [CUSTOM](depth, options) {
    return depth < 0 ? this : inspect({ encoding: this.encoding }, options);
  }
}

class TextDecoder {
  #decode;
  #fatal;
  #ignoreBOM;

  /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
  constructor(label = "utf-8", options) {
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    this.#decode = newDecoder(`${label}`, this.#fatal, this.#ignoreBOM);
    if (!this.#decode) {
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    }
  }

  /** @returns {string} */
  get encoding() {
    return this.#decode.name;
  }

  /** @returns {boolean} */
  get fatal() {
    return this.#fatal;
  }

  /** @returns {boolean} */
  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /** @param {ArrayBuffer | ArrayBufferView} [input] @param {{stream?: boolean}} [options] @returns {string} */
  decode(input = NO_BYTES, options) {
    if (!ArrayBuffer.isView(input) && classOf(input) !== "ArrayBuffer") {
      throw invalidType("input", "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView", input);
    }
    const text = this.#decode(input, !options?.stream);
    if (text !== undefined) return text;
    const message = `The encoded data was not valid for encoding ${this.encoding}`;
    throw codedError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
  }

  /** @param {number} depth @param {object} options @returns {string | this} */
  [CUSTOM](depth, options) {
    const { encoding, fatal, ignoreBOM } = this;
    return depth < 0 ? this : `${this.constructor.name} ${inspect({ encoding, fatal, ignoreBOM }, options)}`;
  }
}

for (const { name, prototype } of [TextEncoder, TextDecoder]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

module.exports = { TextEncoder, TextDecoder };
