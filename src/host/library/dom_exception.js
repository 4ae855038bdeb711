// `DOMException`, which the functions that come from the web throw.
const CODES = {
  __proto__: null,
  InvalidCharacterError: 5,
  TypeMismatchError: 17,
  QuotaExceededError: 22,
  AbortError: 20,
  DataCloneError: 25,
};

class DOMException extends Error {
  /** @param {string} [message] @param {string} [name] */
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperties(this, { name: { value: `${name}` }, code: { value: CODES[name] ?? 0 } });
  }
}

module.exports = { DOMException };
