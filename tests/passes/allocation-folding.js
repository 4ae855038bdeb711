// Each array shares a size class with its store and with the other, so one test for room serves all four.
// folded: 3, or 0 without allocation-folding
function f(x) {
  return [[x, x], null];
}
const run = () => f(1);
