// A frame is named by where its function was put, in every tier.
const seen = new Set();
function note() { seen.add(new Error().stack.split("\n")[2].replace(/\S*\.js:/, "").trim()); }
class Stack {
  field = () => note();
  constructor() { this.late = function () { note(); }; note(); }
  push() { note(); }
  static of() { note(); }
  get size() { note(); }
  #grow() { note(); }
  grow() { this.#grow(); }
  [Symbol.iterator]() { note(); }
}
const literal = { method() { note(); }, arrow: () => note(), alias: function own() { note(); } };
literal.added = () => note();
function Point() {}
Point.prototype.norm = function () { note(); };
Point.origin = function () { note(); };
for (let i = 0; i < 30; i++) {
  const stack = new Stack();
  stack.field(), stack.late(), stack.push(), Stack.of(), stack.size, stack.grow(), stack[Symbol.iterator]();
  literal.method(), literal.arrow(), literal.alias(), literal.added(), new Point().norm(), Point.origin();
  note();
}
console.log([...seen].join("\n"));

// The host's own frames take no place in a trace.
Error.stackTraceLimit = 1;
try { require("assert").equal(1, 2); } catch (error) { console.log(error.stack.replace(/\S*\.js:/, "")); }
