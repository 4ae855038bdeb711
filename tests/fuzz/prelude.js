// What every generated program starts with, after `CALLS`. The driver stays interpreted, so that only generated code is compiled.
const { isArray } = Array, { keys, is } = Object, { isView } = ArrayBuffer;
let transcript = "", armed = null, countdown = 0, calls = 0, optimizedCalls = 0, realm, resizable;

// It runs no getter or conversion of the program's, beyond those of properties that it lists.
function show(value, depth) {
  if (typeof value === "string") return `"${value.length > 40 ? value.length : value}"`;
  if (typeof value === "bigint") return `${BigInt.asIntN(200, value)}n`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return is(value, -0) ? "-0" : String(value);
  if (depth === 0) return "…";
  let text = "";
  if (isArray(value) || isView(value)) {
    for (let i = 0; i < value.length && i < 12; i++) text += (i in value ? show(value[i], depth - 1) : "") + ",";
    return `[${text}#${value.length}]`;
  }
  const names = keys(value);
  for (let i = 0; i < names.length && i < 12; i++) text += `${names[i]}:${show(value[names[i]], depth - 1)},`;
  return `{${text}}`;
}
function log(value) {
  transcript += show(value, 2) + " ";
}
// Generated code calls this, often through a getter or `valueOf`. Once it is hot, the armed change happens under it.
function hook() {
  if (armed !== null && --countdown <= 0) {
    const change = armed;
    armed = null;
    change();
  }
  return 1;
}
function arm(after, change) {
  countdown = after;
  armed = change;
}
function foreign(source) {
  return (realm ??= require("vm").runInNewContext("(source) => (0, eval)(source)"))(source);
}

// Each input of the function under test is made anew for each call, or kept between calls.
const inputs = {};
function fresh(name, make) {
  %NeverOptimizeFunction(make);
  inputs[name] = make;
}
function kept(name, value) {
  fresh(name, () => value);
}
function run(f) {
  for (let call = 0; call < CALLS; call++) {
    calls++;
    try {
      a = inputs.a(), b = inputs.b(), v = inputs.v(), s = inputs.s(), g = inputs.g();
      o = inputs.o(), p = inputs.p(), x = inputs.x(), y = inputs.y(), t = inputs.t();
      optimizedCalls += %ActiveTierIsTurbofan(f);
      // The call comes first, or `+=` would drop what it logs.
      const result = show(f(a, b, v, o, x), 3);
      transcript += result;
    } catch (error) {
      transcript += `threw ${error?.stack === undefined ? show(error, 1) : error.name}`;
    }
    if (call < 5 || call === CALLS - 1) {
      try {
        log(o), log(p), log(x), log(y), log(t), log(a), log(b), log(v), log(s), log(globalThis.shared);
      } catch {
        transcript += "unreadable";
      }
    }
    transcript += "\n";
  }
}
// Calls with every pair of some values. Once the code has stopped deoptimizing, this tests it many times for one compile.
function sweep(f, values) {
  for (let first = 0; first < values.length; first++) {
    for (let second = 0; second < values.length; second++) {
      calls++;
      try {
        a = v = values[first], b = w = values[second];
        const record = inputs.o(), list = inputs.x();
        optimizedCalls += %ActiveTierIsTurbofan(f);
        const result = show(f(a, b, v, record, list), 2);
        transcript += `${result}\n`;
      } catch (error) {
        transcript += "threw\n";
      }
    }
  }
}
// For a function that takes only numbers.
function numbers(first, second) {
  for (let at = 0; at < 8; at++) kept("vsgopxyt"[at], 0);
  kept("a", first), kept("b", second);
}
// Calls a loop over two arrays, with many lengths. They start each call as they were, or they would soon settle.
// Once the loop is compiled, one lane meets the needle.
function walk(kernel, first, second, needle) {
  const saved = [first.slice(), second.slice()];
  const f = (k) => {
    for (let at = 0; at < first.length; at++) first[at] = saved[0][at];
    for (let at = 0; at < second.length; at++) second[at] = saved[1][at];
    if (needle !== undefined) second[(calls * 7) % 23 + 2] = needle;
    optimizedCalls += %ActiveTierIsTurbofan(kernel);
    log(kernel(first, second, (calls * 11) % 50, k));
    transcript += `${first.join()} ${second.join()}`;
  };
  %NeverOptimizeFunction(f);
  run(f);
}
// The outcome of each call of an async function is logged when it comes.
function watched(task) {
  process.on("unhandledRejection", leaf);
  return (a, b, v, o, x) => void report(task(a, b, v, o, x));
}
async function report(outcome) {
  try {
    log(await outcome);
  } catch (error) {
    log(typeof error);
  }
}
// More turns of the job queue than any generated chain takes.
async function settle() {
  for (let turn = 0; turn < 400; turn++) await turn;
}
function growable() {
  return (resizable ??= new ArrayBuffer(16, { maxByteLength: 64 }));
}
function finish() {
  console.log(`${transcript}optimized calls: ${optimizedCalls}`);
}
// A loop here would itself be compiled.
%NeverOptimizeFunction(show), %NeverOptimizeFunction(log), %NeverOptimizeFunction(hook), %NeverOptimizeFunction(arm);
%NeverOptimizeFunction(foreign), %NeverOptimizeFunction(fresh), %NeverOptimizeFunction(kept);
%NeverOptimizeFunction(report), %NeverOptimizeFunction(settle), %NeverOptimizeFunction(numbers);
%NeverOptimizeFunction(run), %NeverOptimizeFunction(sweep), %NeverOptimizeFunction(finish);

// Every name that the grammar uses exists here, so any rule fits anywhere. Functions and blocks shadow some of them.
let a = 1, b = 2, c = 3, d = 0.5, i = 0, v, w = null, s = "abc", o = {}, p = {}, x = [], y = [], t = [], g;
globalThis.shared = 1;
const symbol = Symbol("symbol"), base = { c: 3, m(n) { return n; } };
const table = new Map([[0, 1], ["a", 2.5], [2, null]]), members = new Set([1, "a", 0.5]);
const leaf = (m, n) => m;
const sneaky = { valueOf() { return hook(); } };
// NaNs whose bits could pose as a pointer or a hole. Nothing stores into them, as a stored NaN may have any bits.
const nans = new Float64Array(new Uint32Array([~0, ~0, 0xfff7ffff, 0xfff7ffff, 8, 0xfffe0000, 1, 0x7ff00000]).buffer);
const buffer = new ArrayBuffer(32), view = new DataView(buffer, 1, 9);
const words = new BigInt64Array(2), unsigned = new BigUint64Array(words.buffer), traps = { __proto__: null };

function Point(a, b) {
  this.a = a;
  this.b = b;
}
Point.prototype.c = 7;
Point.prototype.m = function (n) { return this.a + n; };

class Shape {
  #hidden = 1;
  static count = 0;
  constructor(a, b) { this.a = a; this.b = b; }
  get c() { return this.#hidden; }
  set c(value) { this.#hidden = value; }
  m(n) { return this.b - n; }
  static owns(object) { return #hidden in object; }
}
class Square extends Shape {
  d = 1.5;
  constructor(a, b) { super(b, a); }
  m(n) { return super.m(n) * 2; }
}
class Plain extends Shape {}
class List extends Array {}

