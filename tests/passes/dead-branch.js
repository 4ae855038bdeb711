// The inlined test repeats an earlier one, so the store never runs and `point` keeps its map.
// CheckMaps: 1, or 3 without load-elimination
function mark(point, level) {
  if (level === 1) point.marked = true;
}
function f(point, level) {
  if (level === 1) return 0;
  const x = point.x;
  mark(point, level);
  return x + point.y;
}
function run() {
  mark({ x: 1, y: 2 }, 1);
  f({ x: 1, y: 2 }, 1);
  f({ x: 1, y: 2 }, 0);
}
