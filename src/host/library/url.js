// The `url` module: `URL`, and the URLs of files.
const { parseUrl, changeUrl } = require("internal/urls");
const { URLSearchParams } = require("internal/search_params");
const { inspect } = require("internal/values");
const { codedError, invalidType, missingArguments, requireString, lacking } = require("internal/errors");

/** In the order in which `parseUrl` and `changeUrl` give them. */
const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];

/** @param {unknown} input @param {unknown} base @returns {string[] | undefined} */
function partsOf(input, base) {
  return parseUrl(`${input}`, base === undefined ? base : `${base}`);
}

/** @param {unknown} input @param {unknown} [base] @returns {Error} */
function invalidUrl(input, base) {
  const error = Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: `${input}` });
  if (base !== undefined) error.base = `${base}`;
  return error;
}

class URL {
  #params;

  /** @param {unknown} input @param {unknown} [base] */
  constructor(input, base = undefined) {
    if (arguments.length === 0) throw missingArguments("url");
    this.$parts = partsOf(input, base);
    if (!this.$parts) throw invalidUrl(input, base);
  }

  static canParse(input, base) {
    return partsOf(input, base) !== undefined;
  }
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }
  toString() {
    return this.href;
  }
  toJSON() {
    return this.href;
  }
  get [Symbol.toStringTag]() {
    return "URL";
  }

  /** @returns {URLSearchParams} */
  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.search);
      this.#params.$onChange = (query) => (this.$parts = changeUrl(this.href, "search", query));
    }
    return this.#params;
  }

  /** @param {number} depth @param {object} options @returns {string} */
  [Symbol.for("nodejs.util.inspect.custom")](depth, options) {
    if (depth < 0) return this;
    const names = PARTS.toSpliced(-1, 0, "searchParams");
    return `${this.constructor.name} ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])), options)}`;
  }

  static {
    for (const [index, name] of PARTS.entries()) {
      const part = {
        get() {
          return this.$parts[index];
        },
        set(value) {
          const parts = changeUrl(this.href, name, `${value}`);
          if (!parts) throw invalidUrl(value);
          this.$parts = parts;
          if (this.#params && (name === "href" || name === "search")) {
            this.#params.$pairs = new URLSearchParams(this.search).$pairs;
          }
        },
      };
      if (name === "origin") delete part.set;
      Object.defineProperty(this.prototype, name, { ...part, enumerable: true, configurable: true });
    }
  }
}

/** @param {string | URL} url @returns {string} */
function fileURLToPath(url) {
  if (typeof url === "string") url = new URL(url);
  if (typeof url?.href !== "string") throw invalidType("path", "of type string or an instance of URL", url);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "") {
    const message = `File URL host must be "localhost" or empty on ${process.platform}`;
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", message);
  }
  if (/%2f/i.test(url.pathname)) {
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  }
  return decodeURIComponent(url.pathname);
}

/** @param {string} path @returns {URL} */
function pathToFileURL(path) {
  requireString(path, "path");
  let whole = require("path").resolve(path).toWellFormed();
  if (path.endsWith("/") && whole !== "/") whole += "/";
  return new URL(`file://${encodeURI(whole).replace(/[#?]/g, encodeURIComponent).replaceAll("~", "%7E")}`);
}

module.exports = { URL, URLSearchParams, fileURLToPath, pathToFileURL };
lacking(module.exports, "url", "domainToASCII domainToUnicode format parse resolve resolveObject urlToHttpOptions");
