// flags: --allow-natives-syntax
// The object is tracked through two merges, and escapes. No phi that was made for it may stay in the graph.
const kept = [];
function f(a, b) {
  const o = { x: 0 };
  if (a) {
    o.x = a * b;
    o.y = 1;
  } else {
    o.x = b * b;
  }
  if (b & 1) o.x = 7;
  kept[0] = o;
}
%NeverOptimizeFunction(run);
function run() {
  for (let i = 0; i < 100; i++) f(i & 2, i);
}
run();
console.log(kept);
