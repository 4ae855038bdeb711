// `URLSearchParams`. A `URL` that owns one replaces its `$pairs`, and sets its `$onChange`.
const { parseQuery, encodeQueryText } = require("internal/urls");
const { inspect } = require("internal/values");
const { codedError, missingArguments, requireFunction } = require("internal/errors");

const CUSTOM = Symbol.for("nodejs.util.inspect.custom");

/** @param {unknown} value @returns {string} */
function textOf(value) {
  return `${value}`.toWellFormed();
}

/** @param {unknown} init @returns {[string, string][]} */
function pairsOf(init) {
  if (Object(init) !== init) return parseQuery(`${init}`.replace(/^\?/, ""));
  return Array.from(init[Symbol.iterator] ? init : Object.entries(init), (item) => {
    const pair = Object(item) === item && item[Symbol.iterator] ? Array.from(item, textOf) : [];
    if (pair.length === 2) return pair;
    throw codedError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
  });
}

/** @param {unknown} name @param {unknown} [value] @returns {(pair: [string, string]) => boolean} */
function matching(name, value) {
  name = textOf(name);
  if (value !== undefined) value = textOf(value);
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

/** It sees changes that are made while it runs. */
class Walk extends Iterator {
  #params;
  #pick;
  #index = 0;

  /** @param {URLSearchParams} params @param {(pair: [string, string]) => unknown} pick */
  constructor(params, pick) {
    super();
    this.#params = params;
    this.#pick = pick;
  }

  /** @returns {IteratorResult<unknown>} */
  next() {
    const done = this.#index >= this.#params.$pairs.length;
    return { done, value: done ? undefined : this.#pick(this.#params.$pairs[this.#index++]) };
  }

  /** @returns {string} */
  get [Symbol.toStringTag]() {
    return "URLSearchParams Iterator";
  }

  /** @param {number} depth @returns {string} */
  [CUSTOM](depth) {
    if (depth < 0) return "[Object]";
    const items = this.#params.$pairs.slice(this.#index).map((pair) => inspect(this.#pick(pair)));
    return `URLSearchParams Iterator {${listed(items)} }`;
  }
}

/** @param {string[]} items @returns {string} */
function listed(items) {
  return items.join(", ").length > 80 ? `\n  ${items.join(",\n  ")}` : ` ${items.join(", ")}`;
}

class URLSearchParams {
  /** @param {unknown} [init] */
  constructor(init = "") {
    this.$pairs = pairsOf(init);
  }

  get size() {
    return this.$pairs.length;
  }
  get(name) {
    if (arguments.length === 0) throw missingArguments("name");
    return this.$pairs.find(matching(name))?.[1] ?? null;
  }
  getAll(name) {
    if (arguments.length === 0) throw missingArguments("name");
    return this.$pairs.filter(matching(name)).map((pair) => pair[1]);
  }
  has(name, value) {
    if (arguments.length === 0) throw missingArguments("name");
    return this.$pairs.some(matching(name, value));
  }
  keys() {
    return new Walk(this, (pair) => pair[0]);
  }
  values() {
    return new Walk(this, (pair) => pair[1]);
  }
  entries() {
    return new Walk(this, (pair) => [...pair]);
  }
  toString() {
    return this.$pairs.map((pair) => pair.map(encodeQueryText).join("=")).join("&");
  }

  /** @param {unknown} name @param {unknown} value @returns {void} */
  append(name, value) {
    if (arguments.length < 2) throw missingArguments("name", "value");
    this.$pairs.push([textOf(name), textOf(value)]);
    this.#changed();
  }

  /** @param {unknown} name @param {unknown} value @returns {void} */
  set(name, value) {
    if (arguments.length < 2) throw missingArguments("name", "value");
    const pair = [textOf(name), textOf(value)],
      first = this.$pairs.findIndex(matching(pair[0]));
    this.$pairs = this.$pairs.filter((other) => other[0] !== pair[0]);
    this.$pairs.splice(first < 0 ? this.size : first, 0, pair);
    this.#changed();
  }

  /** @param {unknown} name @param {unknown} [value] @returns {void} */
  delete(name, value) {
    if (arguments.length === 0) throw missingArguments("name");
    const matches = matching(name, value);
    this.$pairs = this.$pairs.filter((pair) => !matches(pair));
    this.#changed();
  }

  /** @returns {void} */
  sort() {
    this.$pairs.sort(([a], [b]) => Number(a > b) - Number(a < b));
    this.#changed();
  }

  /** @param {Function} callback @param {unknown} [receiver] @returns {void} */
  forEach(callback, receiver) {
    requireFunction(callback, "callback");
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }

  /** @param {number} depth @returns {string} */
  [CUSTOM](depth) {
    if (depth < 0) return "[Object]";
    const items = this.$pairs.map(([name, value]) => `${inspect(name)} => ${inspect(value)}`);
    return `${this.constructor.name} {${items.length > 0 ? `${listed(items)} ` : ""}}`;
  }

  /** @returns {void} */
  #changed() {
    const notify = this.$onChange;
    notify?.(this.toString());
  }
}
URLSearchParams.prototype[Symbol.iterator] = URLSearchParams.prototype.entries;
Object.defineProperty(URLSearchParams.prototype, Symbol.toStringTag, { value: "URLSearchParams" });

module.exports = { URLSearchParams };
