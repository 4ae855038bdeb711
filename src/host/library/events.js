// The `events` module.
//
// `_events` maps a type to its listener, or to an array of several. It has node's name and shape, because
// packages reach into it. An array is replaced when it changes, so that an `emit` in progress is unaffected.
const { inspect } = require("internal/values");
const { codedError, invalidType, outOfRange, outsideSubset, requireFunction, lacking } = require("internal/errors");

// `console.log` shows these under node.
const SHAPE_MODE = Symbol("shapeMode");
const CAPTURES = Symbol("kCapture");

/** It is no class, because packages call it on objects of their own. @param {object} [options] @returns {void} */
function EventEmitter(options) {
  if (options?.captureRejections) throw outsideSubset("The option captureRejections");
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = Object.create(null);
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  this[SHAPE_MODE] = false;
  this[CAPTURES] = false;
}

/** @param {EventEmitter} emitter @param {string | symbol} type @returns {Function[]} */
function listenersOf(emitter, type) {
  const found = emitter._events?.[type];
  return typeof found === "function" ? [found] : (found ?? []);
}

/** @param {EventEmitter} emitter @param {string | symbol} type @param {Function[]} listeners @returns {void} */
function setListeners(emitter, type, listeners) {
  const events = (emitter._events ??= Object.create(null));
  emitter._eventsCount = (emitter._eventsCount ?? 0) + Number(listeners.length > 0) - Number(type in events);
  if (listeners.length === 0) delete events[type];
  else events[type] = listeners.length === 1 ? listeners[0] : listeners;
}

/**
 * @param {EventEmitter} emitter @param {string | symbol} type @param {Function} listener @param {boolean} first
 * @returns {EventEmitter}
 */
function add(emitter, type, listener, first) {
  requireFunction(listener, "listener");
  if (emitter._events?.newListener) emitter.emit("newListener", type, listener.listener ?? listener);
  const others = listenersOf(emitter, type);
  setListeners(emitter, type, first ? [listener].concat(others) : others.concat(listener));
  return emitter;
}

/** @param {EventEmitter} emitter @param {string | symbol} type @param {Function} listener @returns {Function} */
function removingItself(emitter, type, listener) {
  requireFunction(listener, "listener");
  let hasFired = false;
  const wrapper = (...args) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(type, wrapper);
    return listener.apply(emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

/** @param {unknown} error @returns {Error} */
function unhandled(error) {
  if (error instanceof Error) return error;
  const wrapped = codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(error)})`);
  return Object.assign(wrapped, { context: error });
}

const { prototype } = EventEmitter;
Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  addListener(type, listener) {
    return add(this, type, listener, false);
  },
  prependListener(type, listener) {
    return add(this, type, listener, true);
  },
  once(type, listener) {
    return this.on(type, removingItself(this, type, listener));
  },
  prependOnceListener(type, listener) {
    return this.prependListener(type, removingItself(this, type, listener));
  },
  listeners(type) {
    return listenersOf(this, type).map((listener) => listener.listener ?? listener);
  },
  rawListeners(type) {
    return [...listenersOf(this, type)];
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },

  /** @param {number} count @returns {EventEmitter} */
  setMaxListeners(count) {
    if (typeof count !== "number") throw invalidType("setMaxListeners", "of type number", count);
    if (!(count >= 0)) throw outOfRange("setMaxListeners", ">= 0", count);
    this._maxListeners = count;
    return this;
  },

  /** @param {string | symbol} type @param {Function} [only] @returns {number} */
  listenerCount(type, only) {
    const listeners = listenersOf(this, type);
    return only ? listeners.filter((it) => it === only || it.listener === only).length : listeners.length;
  },

  /** @param {string | symbol} type @param {...unknown} args @returns {boolean} */
  emit(type, ...args) {
    const found = this._events?.[type];
    if (found === undefined && type === "error") throw unhandled(args[0]);
    if (found === undefined) return false;
    if (typeof found === "function") found.apply(this, args);
    else for (const listener of found) listener.apply(this, args);
    return true;
  },

  /** @param {string | symbol} type @param {Function} listener @returns {EventEmitter} */
  removeListener(type, listener) {
    requireFunction(listener, "listener");
    const listeners = listenersOf(this, type);
    const index = listeners.findLastIndex((it) => it === listener || it.listener === listener);
    if (index < 0) return this;
    setListeners(this, type, listeners.toSpliced(index, 1));
    if (this._events.removeListener) this.emit("removeListener", type, listener.listener ?? listener);
    return this;
  },

  /** @param {...(string | symbol)} types One, or none for all. @returns {EventEmitter} */
  removeAllListeners(...types) {
    if (types.length === 0)
      types = [...this.eventNames().filter((type) => type !== "removeListener"), "removeListener"];
    for (const type of types) {
      for (const listener of listenersOf(this, type).toReversed()) this.removeListener(type, listener);
    }
    return this;
  },
});
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;

/**
 * Adds listeners, and gives the function that removes them.
 * @param {EventEmitter} emitter @param {[string | symbol, Function][]} pairs
 * @param {AbortSignal | undefined} signal @param {(error: Error) => void} fail @returns {() => void}
 */
function subscribe(emitter, pairs, signal, fail) {
  if (typeof emitter?.on !== "function") throw invalidType("emitter", "an instance of EventEmitter", emitter);
  if (signal) throw outsideSubset("The option signal");
  if (pairs[0][0] !== "error") pairs.push(["error", fail]);
  for (const [type, listener] of pairs) emitter.on(type, listener);
  return () => {
    for (const [type, listener] of pairs) emitter.removeListener(type, listener);
  };
}

/** @param {EventEmitter} emitter @param {string | symbol} type @param {object} [options] @returns {Promise<unknown[]>} */
function once(emitter, type, options) {
  return new Promise((resolve, reject) => {
    const settle = (how, value) => {
      unsubscribe();
      how(value);
    };
    const listener = (...args) => settle(resolve, args);
    const unsubscribe = subscribe(emitter, [[type, listener]], options?.signal, (error) => settle(reject, error));
  });
}

/**
 * An iterator over events, which pauses the emitter while too many wait.
 * @param {EventEmitter} emitter @param {string | symbol} type
 * @param {{close?: string[], highWaterMark?: number, signal?: AbortSignal}} options
 * @param {(...args: unknown[]) => unknown} toValue @returns {AsyncIterableIterator<unknown>}
 */
function iterate(emitter, type, { close = [], highWaterMark = Infinity, signal }, toValue) {
  const waiting = [];
  // Values are pushed on `arrived`, and popped from `ready`, which is the same reversed.
  let arrived = [],
    ready = [],
    failure,
    isDone = false,
    isPaused = false;
  const receive = (...args) => {
    if (waiting.length > 0) waiting.shift().resolve({ value: toValue(...args), done: false });
    else arrived.push(toValue(...args));
    if (isPaused || arrived.length <= highWaterMark) return;
    isPaused = true;
    emitter.pause();
  };
  const finish = () => {
    isDone = true;
    unsubscribe();
    for (const { resolve } of waiting.splice(0)) resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  };
  const fail = (error) => {
    if (waiting.length > 0) waiting.shift().reject(error);
    else failure = { error };
    finish();
  };
  const next = () => {
    if (ready.length === 0 && arrived.length > 0) [ready, arrived] = [arrived.reverse(), ready];
    if (ready.length > 0) return Promise.resolve({ value: ready.pop(), done: false });
    const failed = failure;
    failure = undefined;
    if (isDone) return failed ? Promise.reject(failed.error) : finish();
    if (isPaused) emitter.resume();
    isPaused = false;
    return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  };
  const unsubscribe = subscribe(emitter, [[type, receive], ...close.map((name) => [name, finish])], signal, fail);
  const iterator = { next, return: finish, throw: fail, [Symbol.asyncIterator]: () => iterator };
  return iterator;
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  once,
  on: (emitter, type, options = {}) => iterate(emitter, type, options, (...args) => args),
  defaultMaxListeners: 10,
});
EventEmitter.$iterate = iterate;
lacking(EventEmitter, "events", "addAbortListener getEventListeners getMaxListeners listenerCount setMaxListeners");
