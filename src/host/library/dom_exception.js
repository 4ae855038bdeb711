// `DOMException`, which the functions that come from the web throw.

/** In the order of their legacy codes, from 1. */
const NAMES = `IndexSize DomstringSize HierarchyRequest WrongDocument InvalidCharacter NoDataAllowed
  NoModificationAllowed NotFound NotSupported InUseAttribute InvalidState Syntax InvalidModification Namespace
  InvalidAccess Validation TypeMismatch Security Network Abort URLMismatch QuotaExceeded Timeout InvalidNodeType
  DataClone`.split(/\s+/);
/** These have a constant, but no error gets their code. */
const RETIRED = ["DomstringSize", "NoDataAllowed", "Validation"];

class DOMException extends Error {
  /** @param {string} [message] @param {string | {name?: string, cause?: unknown}} [options] */
  constructor(message = "", options = "Error") {
    const isBag = typeof options === "object" && options !== null;
    super(undefined, isBag ? options : undefined);
    this.$message = `${message}`;
    this.$name = `${isBag ? (options.name ?? "Error") : options}`;
  }

  /** @returns {string} */
  get name() {
    return this.$name;
  }

  /** @returns {string} */
  get message() {
    return this.$message;
  }

  /** @returns {number} */
  get code() {
    return NAMES.findIndex((name) => `${name}Error` === this.$name && !RETIRED.includes(name)) + 1;
  }
}

Object.defineProperties(DOMException.prototype, {
  name: { enumerable: true },
  message: { enumerable: true },
  code: { enumerable: true },
  [Symbol.toStringTag]: { value: "DOMException", configurable: true },
});
for (const [index, name] of NAMES.entries()) {
  const words = name.replace("InUse", "Inuse").replace(/\B[A-Z](?=[a-z])/g, "_$&");
  for (const owner of [DOMException, DOMException.prototype]) {
    Object.defineProperty(owner, `${words.toUpperCase()}_ERR`, { value: index + 1, enumerable: true });
  }
}

module.exports = { DOMException };
