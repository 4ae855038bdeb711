// The `timers` module, whose functions are also globals.
const { Task, startTimer, stopTimer, queueImmediate } = require("internal/event_loop");
const { requireFunction } = require("internal/errors");

const LONGEST_DELAY = 2 ** 31 - 1;

/** The timers that a script has turned into numbers. @type {Map<string, Timeout>} */
const numbered = new Map();
let lastNumber = 1;
/** @type {(handle: Handle) => Task} */
let taskOf;

class Handle {
  #task;

  static {
    taskOf = (handle) => handle.#task;
  }

  /** @param {Task} task */
  constructor(task) {
    this.#task = task;
  }

  /** @returns {this} */
  ref() {
    this.#task.update(this.#task.isPending, true);
    return this;
  }

  /** @returns {this} */
  unref() {
    this.#task.update(this.#task.isPending, false);
    return this;
  }

  /** @returns {boolean} */
  hasRef() {
    return this.#task.keepsAlive;
  }
}

class Timeout extends Handle {
  #delay;
  #number;
  #isClosed = false;

  /** @param {Function} callback @param {unknown} delay @param {unknown[]} args @param {boolean} repeats */
  constructor(callback, delay, args, repeats) {
    requireFunction(callback, "callback");
    super(
      new Task(() => {
        if (repeats) this.refresh();
        else if (this.#number) numbered.delete(`${this.#number}`);
        Reflect.apply(callback, this, args);
      }),
    );
    delay *= 1;
    this.#delay = delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1;
    this.refresh();
  }

  /** @returns {this} */
  refresh() {
    if (!this.#isClosed) startTimer(taskOf(this), this.#delay);
    return this;
  }

  /** @returns {this} */
  close() {
    this.#isClosed = true;
    if (this.#number) numbered.delete(`${this.#number}`);
    stopTimer(taskOf(this));
    return this;
  }

  /** @returns {number} */
  [Symbol.toPrimitive]() {
    this.#number ??= ++lastNumber;
    if (taskOf(this).isPending) numbered.set(`${this.#number}`, this);
    return this.#number;
  }

  /** @returns {void} */
  [Symbol.dispose]() {
    this.close();
  }
}

class Immediate extends Handle {
  /** @param {Function} callback @param {unknown[]} args */
  constructor(callback, args) {
    requireFunction(callback, "callback");
    super(new Task(() => Reflect.apply(callback, this, args)));
    queueImmediate(taskOf(this));
  }

  /** @returns {void} */
  [Symbol.dispose]() {
    clearImmediate(this);
  }
}

/** @param {Function} callback @param {number} [delay] @param {...unknown} args @returns {Timeout} */
function setTimeout(callback, delay, ...args) {
  return new Timeout(callback, delay, args, false);
}

/** @param {Function} callback @param {number} [delay] @param {...unknown} args @returns {Timeout} */
function setInterval(callback, delay, ...args) {
  return new Timeout(callback, delay, args, true);
}

/** @param {Function} callback @param {...unknown} args @returns {Immediate} */
function setImmediate(callback, ...args) {
  return new Immediate(callback, args);
}

/** @param {Timeout | number | string} [timer] @returns {void} */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") numbered.get(`${timer}`)?.close();
}

/** @param {Timeout | number | string} [timer] @returns {void} */
function clearInterval(timer) {
  clearTimeout(timer);
}

/** @param {Immediate} [immediate] @returns {void} */
function clearImmediate(immediate) {
  if (immediate instanceof Immediate) taskOf(immediate).update(false, false);
}

for (const start of [setTimeout, setImmediate]) {
  const get = () => require("timers/promises")[start.name];
  Object.defineProperty(start, Symbol.for("nodejs.util.promisify.custom"), { get, enumerable: true });
}

module.exports = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,
  get promises() {
    return require("timers/promises");
  },
};
