// The `timers/promises` module.
const timers = require("timers");
const { abortError, requireObject } = require("internal/errors");

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @param {(callback: () => void) => any} start @param {unknown} value @param {Options} options @returns {Promise<unknown>} */
function after(start, value, options) {
  return new Promise((resolve, reject) => {
    requireObject(options, "options");
    const { signal, ref = true } = options;
    if (signal?.aborted) throw abortError(signal);
    const abort = () => {
      handle[Symbol.dispose]();
      reject(abortError(signal));
    };
    const handle = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    if (!ref) handle.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] @returns {Promise<unknown>} */
function setTimeout(delay, value, options = {}) {
  return after((callback) => timers.setTimeout(callback, delay), value, options);
}

/** @param {unknown} [value] @param {Options} [options] @returns {Promise<unknown>} */
function setImmediate(value, options = {}) {
  return after(timers.setImmediate, value, options);
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] @returns {AsyncGenerator<unknown>} */
async function* setInterval(delay, value, options = {}) {
  requireObject(options, "options");
  const { signal, ref = true } = options;
  let unseen = 0;
  let wake;
  const notify = () => wake?.();
  const timer = timers.setInterval(() => {
    unseen++;
    notify();
  }, delay);
  if (!ref) timer.unref();
  signal?.addEventListener("abort", notify);
  try {
    while (!signal?.aborted) {
      if (unseen === 0) await new Promise((resolve) => (wake = resolve));
      for (; unseen > 0; unseen--) yield value;
    }
    throw abortError(signal);
  } finally {
    timer.close();
    signal?.removeEventListener("abort", notify);
  }
}

const scheduler = { wait: (delay, options) => setTimeout(delay, undefined, options), yield: () => setImmediate() };

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
