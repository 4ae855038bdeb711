// What `process.stdin` and `fs.createReadStream` are: the reading half of a stream, with one chunk read ahead.
const EventEmitter = require("events");
const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");

/**
 * @typedef {object} Device
 * @property {(done: (error: Error | null, chunk?: Uint8Array | null) => void) => void} read
 *   Calls `done` later, with `null` at the end. It is not called again before that.
 * @property {() => void} [pause] A pending read should no longer keep the process alive.
 * @property {() => void} [resume]
 * @property {() => void} [close]
 */

class Source extends EventEmitter {
  #device;
  #decoder;
  /** What has been read from the device and not yet by the script. */
  #unread = null;
  #isReading = false;
  #isExhausted = false;
  readableFlowing = null;
  readableEnded = false;
  destroyed = false;

  /** @param {Device} device */
  constructor(device) {
    super();
    this.#device = device;
  }

  get readable() {
    return !this.destroyed && !this.readableEnded;
  }
  get readableEncoding() {
    return this.#decoder?.encoding ?? null;
  }
  isPaused() {
    return this.readableFlowing === false;
  }

  /** @param {string} encoding @returns {this} */
  setEncoding(encoding) {
    this.#decoder = new (require("string_decoder").StringDecoder)(encoding);
    if (this.#unread !== null) this.#unread = this.#decoder.write(this.#unread) || null;
    return this;
  }

  /** @param {string | symbol} type @param {Function} listener @returns {this} */
  on(type, listener) {
    super.on(type, listener);
    if (type === "data" && this.readableFlowing !== false) this.resume();
    if (type === "readable") {
      this.readableFlowing = false;
      this.#device.resume?.();
      process.nextTick(() => (this.#unread === null ? this.#request() : this.emit("readable")));
    }
    return this;
  }

  /** @returns {this} */
  resume() {
    if (this.readableFlowing || this.listenerCount("readable") > 0) return this;
    this.readableFlowing = true;
    this.#device.resume?.();
    process.nextTick(() => {
      this.emit("resume");
      this.#flow();
    });
    return this;
  }

  /** @returns {this} */
  pause() {
    if (this.readableFlowing === false) return this;
    this.readableFlowing = false;
    this.#device.pause?.();
    this.emit("pause");
    return this;
  }

  /** @param {number} [size] @returns {Buffer | string | null} */
  read(size) {
    const unread = this.#unread;
    if (unread === null || size === 0 || (size > unread.length && !this.#isExhausted)) {
      this.#request();
      return null;
    }
    const chunk = unread.slice(0, size);
    this.#unread = size < unread.length ? unread.slice(size) : null;
    this.emit("data", chunk);
    if (this.#unread === null && this.#isExhausted) this.#request();
    return chunk;
  }

  /** @template T @param {T} target Anything with `write`. @param {{end?: boolean}} [options] @returns {T} */
  pipe(target, options) {
    this.on("data", (chunk) => target.write(chunk));
    if (options?.end !== false && target !== process.stdout && target !== process.stderr) {
      this.once("end", () => target.end());
    }
    return target;
  }

  /** @param {Error} [error] @returns {this} */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.#device.pause?.();
    this.#device.close?.();
    process.nextTick(() => {
      if (error) this.emit("error", error);
      this.emit("close");
    });
    return this;
  }

  /** @returns {AsyncGenerator<Buffer | string>} */
  async *[Symbol.asyncIterator]() {
    let wake, failure;
    for (const type of ["readable", "close"]) this.on(type, () => wake?.());
    this.on("error", (error) => (failure = error));
    try {
      while (!this.destroyed) {
        const chunk = this.read();
        if (chunk !== null) yield chunk;
        else await new Promise((resolve) => (wake = resolve));
      }
      if (!this.readableEnded) throw failure ?? codedError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close");
    } finally {
      this.destroy();
    }
  }

  /** @returns {void} */
  #flow() {
    while (this.readableFlowing && !this.destroyed && this.read() !== null);
  }

  /** Asks the device for a chunk, or ends if it has no more. @returns {void} */
  #request() {
    if (this.#isReading || this.destroyed) return;
    if (this.#isExhausted && this.#unread !== null) return;
    this.#isReading = true;
    if (!this.#isExhausted) {
      this.#device.read((error, bytes) => (error ? this.destroy(error) : this.#receive(bytes)));
      return;
    }
    process.nextTick(() => {
      this.readableEnded = true;
      this.emit("end");
      this.destroy();
    });
  }

  /** @param {Uint8Array | null} bytes @returns {void} */
  #receive(bytes) {
    if (this.destroyed) return;
    this.#isReading = false;
    this.#isExhausted = bytes === null;
    let chunk = bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (this.#decoder) chunk = bytes ? this.#decoder.write(chunk) : this.#decoder.end();
    if (chunk?.length > 0 && this.#unread === null) this.#unread = chunk;
    else if (chunk?.length > 0)
      this.#unread = this.#decoder ? this.#unread + chunk : Buffer.concat([this.#unread, chunk]);
    if (this.readableFlowing) this.#flow();
    else this.emit("readable");
  }
}
Source.prototype.addListener = Source.prototype.on;

module.exports = { Source };
