// The source's map says what to copy, so the copy is one allocation.
// Allocate: 1
// Generic: 0
function f(point, x) {
  return { ...point, x };
}
const run = () => f({ x: 1, y: 2 }, 3);
