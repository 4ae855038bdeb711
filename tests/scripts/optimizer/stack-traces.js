// A trace is the same whether its frames are interpreted, optimized or inlined.
function trace() { return new Error().stack; }
function leaf() { return trace(); }
function Maker() { this.stack = leaf(); }
class Box { constructor() { this.stack = new Maker().stack; } }
function recurse(depth) { return depth === 0 ? new Box().stack : recurse(depth - 1); }
function outer() { return recurse(2); }
const seen = new Set();
for (let i = 0; i < 100; i++) {
  const lines = outer().split("\n").slice(1, 9);
  seen.add(lines.map(line => line.replace(/\(.*\.js/, "(").trim()).join("\n"));
}
console.log([...seen].join("\n---\n"));
