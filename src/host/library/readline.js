// The `readline` module: lines and questions. On a terminal, the terminal's own line editing serves.
const EventEmitter = require("events");
const { StringDecoder } = require("string_decoder");
const { codedError, invalidValue, lacking } = require("internal/errors");

const LINE_END = /\r\n?|[\n\u2028\u2029]/;
/** An iterator pauses the input while more lines than this wait. */
const MOST_WAITING_LINES = 1024;

/** @returns {Error} */
function useAfterClose() {
  return codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
}

class Interface extends EventEmitter {
  #decoder = new StringDecoder("utf8");
  #partialLine = "";
  #endedInReturn = false;
  #prompt;
  /** Takes the next line, in place of the `line` event. */
  #answer;
  #lines;
  #detach;

  /** @param {object} options Or the input. @param {object} [output] */
  constructor(options, output) {
    super();
    if (!options?.input) options = { input: options, output };
    const { input } = options;
    if (typeof input?.on !== "function") throw invalidValue("input", input);
    Object.assign(this, { input, output: options.output, terminal: false, line: "", paused: false, closed: false });
    this.#prompt = options.prompt ?? "> ";
    const listeners = Object.entries({
      data: (chunk) => this.#split(chunk),
      end: () => this.#finish(),
      error: (error) => this.emit("error", error),
    });
    for (const [type, listener] of listeners) input.on(type, listener);
    this.#detach = () => {
      for (const [type, listener] of listeners) input.removeListener(type, listener);
    };
    input.resume();
  }

  getPrompt() {
    return this.#prompt;
  }
  setPrompt(prompt) {
    this.#prompt = prompt;
  }
  prompt() {
    this.#show(this.#prompt);
  }
  [Symbol.dispose]() {
    this.close();
  }

  /** @param {string} query @param {...any} rest Options, if any, and the callback. @returns {void} */
  question(query, ...rest) {
    this.#show(query);
    this.#answer ??= rest.find((it) => typeof it === "function");
  }

  /** @param {string | Buffer} chunk As if it had come from the input. @returns {void} */
  write(chunk) {
    this.resume();
    this.#split(chunk);
  }

  /** @returns {this} */
  pause() {
    if (this.paused) return this;
    this.paused = true;
    this.input.pause();
    this.emit("pause");
    return this;
  }

  /** @returns {this} */
  resume() {
    if (this.closed) throw useAfterClose();
    if (!this.paused) return this;
    this.paused = false;
    this.input.resume();
    this.emit("resume");
    return this;
  }

  /** @returns {void} */
  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.#detach();
    this.emit("close");
  }

  /** @returns {AsyncIterableIterator<string>} */
  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: MOST_WAITING_LINES };
    return (this.#lines ??= EventEmitter.$iterate(this, "line", options, (line) => line));
  }

  /** @param {string} prompt @returns {void} */
  #show(prompt) {
    this.resume();
    this.output?.write(prompt);
  }

  /** @param {string | Buffer} chunk @returns {void} */
  #split(chunk) {
    let text = this.#decoder.write(chunk);
    if (text === "") return;
    if (this.#endedInReturn && text[0] === "\n") text = text.slice(1);
    this.#endedInReturn = text.endsWith("\r");
    const lines = text.split(LINE_END);
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop();
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit("line", line);
    }
  }

  /** @returns {void} */
  #finish() {
    if (this.#partialLine !== "") this.emit("line", this.#partialLine);
    this.close();
  }
}
Interface.prototype.question[Symbol.for("nodejs.util.promisify.custom")] = ask;

/** @this {Interface} @param {string} query @returns {Promise<string>} */
function ask(query) {
  return new Promise((resolve) => Interface.prototype.question.call(this, query, resolve));
}

const promises = { Interface: class extends Interface {} };
promises.Interface.prototype.question = ask;
promises.createInterface = (options, output) => new promises.Interface(options, output);

module.exports = { Interface, createInterface: (options, output) => new Interface(options, output), promises };
lacking(module.exports, "readline", "clearLine clearScreenDown cursorTo emitKeypressEvents moveCursor");
