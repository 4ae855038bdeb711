// The parameters and the result are unboxed, so nothing checks them.
// UnboxedCall[f]: 1, or 0 without unboxed-calls
// CheckNumber: 0, or 3 without unboxed-calls
function f(depth, x) {
  return depth === 0 ? x * 0.5 : f(depth - 1, x + 0.25) + 1;
}
function run() {
  f(4, 1.5);
}
