// The store to `b.x` may write `a.x`, which is read again. It cannot write `a.y`.
// LoadField[.x]: 2
// LoadField[.y]: 1, or 2 without load-elimination
function f(a, b) {
  const before = a.x ^ a.y;
  b.x = 5;
  return before ^ a.x ^ a.y;
}
function run() {
  const point = { x: 1, y: 2 };
  point.y = 3;
  f(point, point);
}
