// The callbacks that wait for the event loop, and their order: timers, then input and output, then immediates.
const { attach, now, wait } = require("internal/loop");

/** First in, first out. */
class Queue {
  #first = null;
  #last = null;
  length = 0;

  /** @param {unknown} item @returns {void} */
  push(item) {
    const link = { item, next: null };
    if (this.length++ === 0) this.#first = link;
    else this.#last.next = link;
    this.#last = link;
  }

  /** @returns {any} */
  shift() {
    const link = this.#first;
    this.#first = link.next;
    link.next = null;
    if (--this.length === 0) this.#last = null;
    return link.item;
  }
}

/** A timer or an immediate. */
class Task {
  isPending = false;
  keepsAlive = true;
  /** Of a timer: when it is due, its rank among those due then, and its place in `timers`. */
  due = 0;
  rank = 0;
  index = 0;

  /** @param {() => void} run */
  constructor(run) {
    this.run = run;
  }

  /** @param {boolean} isPending @param {boolean} keepsAlive @returns {void} */
  update(isPending, keepsAlive) {
    awaitedTasks += Number(isPending && keepsAlive) - Number(this.isPending && this.keepsAlive);
    this.isPending = isPending;
    this.keepsAlive = keepsAlive;
  }
}

let ticks = new Queue();
let completions = new Queue();
let immediates = new Queue();
/** A binary heap, with the earliest first. @type {Task[]} */
const timers = [];
/** What to call when stdin can be read, and whether that is waited for. */
const stdin = { onReadable: null, isAwaited: true };
let awaitedTasks = 0;
let timersStarted = 0;

/** @param {Task} a @param {Task} b @returns {boolean} */
function precedes(a, b) {
  return a.due < b.due || (a.due === b.due && a.rank < b.rank);
}

/** Fills the hole at `index` of the heap, moving it up or down to where `timer` belongs.
 * @param {Task} timer @param {number} index @returns {void} */
function place(timer, index) {
  for (;;) {
    let other = (index - 1) >> 1;
    if (index === 0 || !precedes(timer, timers[other])) {
      other = 2 * index + 1;
      if (other + 1 < timers.length && precedes(timers[other + 1], timers[other])) other++;
      if (other >= timers.length || !precedes(timers[other], timer)) break;
    }
    timers[index] = timers[other];
    timers[index].index = index;
    index = other;
  }
  timers[index] = timer;
  timer.index = index;
}

/** @param {Task} timer @returns {void} */
function stopTimer(timer) {
  if (!timer.isPending) return;
  timer.update(false, timer.keepsAlive);
  const last = timers.pop();
  if (last !== timer) place(last, timer.index);
}

/** @param {Task} timer @param {number} delay @returns {void} */
function startTimer(timer, delay) {
  stopTimer(timer);
  timer.update(true, timer.keepsAlive);
  timer.due = now() + delay;
  timer.rank = timersStarted++;
  place(timer, timers.length);
}

/** @param {Task} immediate @returns {void} */
function queueImmediate(immediate) {
  immediate.update(true, true);
  immediates.push(immediate);
}

/** @returns {boolean} Whether there were any. */
function runTicks() {
  if (ticks.length === 0) return false;
  while (ticks.length > 0) ticks.shift()();
  return true;
}

// A phase runs only what was due when it began. It gives whether the loop goes on, or nothing if it has moved on.
let phase = beginLoop;
let phaseTime = 0;
let phaseLeft = 0;

/** node takes a millisecond to get here, so a timer without a delay is due. @returns {boolean | void} */
function beginLoop() {
  if (!isAlive()) return false;
  phaseTime = now() + 1;
  phase = runTimer;
}

/** @returns {boolean | void} */
function runTimer() {
  if (timers.length === 0 || timers[0].due > phaseTime) {
    phase = poll;
    return;
  }
  const timer = timers[0];
  stopTimer(timer);
  timer.run();
  return true;
}

/** @returns {boolean} */
function isAlive() {
  return awaitedTasks > 0 || completions.length > 0 || (stdin.onReadable !== null && stdin.isAwaited);
}

/** @returns {boolean} */
function poll() {
  if (!isAlive()) return false;
  const isIdle = completions.length === 0 && immediates.length === 0;
  const watchesStdin = stdin.onReadable !== null && stdin.isAwaited;
  const untilTimer = timers.length > 0 ? timers[0].due - now() : Infinity;
  if ((isIdle || watchesStdin) && wait(isIdle ? untilTimer : 0, watchesStdin)) {
    completions.push(stdin.onReadable);
    stdin.onReadable = null;
  }
  phaseLeft = completions.length;
  phase = runCompletion;
  return true;
}

/** @returns {boolean | void} */
function runCompletion() {
  if (phaseLeft-- === 0) {
    phaseLeft = immediates.length;
    phase = runImmediate;
    return;
  }
  completions.shift()();
  return true;
}

/** @returns {boolean | void} */
function runImmediate() {
  if (phaseLeft-- === 0) {
    phaseTime = timers.length > 0 ? now() : 0;
    phase = runTimer;
    return;
  }
  const immediate = immediates.shift();
  if (!immediate.isPending) return;
  immediate.update(false, false);
  immediate.run();
  return true;
}

/** Runs one callback, or waits a moment. @returns {boolean} Whether the loop goes on. */
function step() {
  for (;;) {
    const goesOn = phase();
    if (goesOn !== undefined) return goesOn;
  }
}

/** @param {() => void} callback @returns {void} */
function queueTick(callback) {
  ticks.push(callback);
}

/** Calls back as for a read or a write that has finished. @param {() => void} callback @returns {void} */
function queueIo(callback) {
  completions.push(callback);
}

/** Starts afresh after a script was stopped, which may have been in the middle of a function here. @returns {void} */
function clear() {
  const dropped = timers.splice(0);
  while (immediates.length > 0) dropped.push(immediates.shift());
  for (const task of dropped) task.isPending = false;
  [ticks, completions, immediates] = [new Queue(), new Queue(), new Queue()];
  awaitedTasks = 0;
  phase = beginLoop;
}

attach(runTicks, step, clear);

module.exports = { Task, stdin, startTimer, stopTimer, queueImmediate, queueTick, queueIo };
