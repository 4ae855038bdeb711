// The result escapes, and what it holds escapes with it. The young object needs no barrier.
// Allocate: 2
// barrier: 1, or 3 without barrier-elimination
function f(holder, name) {
  const outer = { name, inner: null };
  outer.inner = {};
  return outer;
}
const run = () => f({}, "a");
