// The peeled turn makes the checks, and the loop proper has none.
// LoadElement: 2, or 1 without loop-peeling
// CheckMaps: 1, or 4 without load-elimination
// CheckBounds: 1, or 2 without range-analysis
// Poll: 0, or 1 without poll-elimination
function f(list) {
  let bits = 0;
  for (let i = 0; i < list.length; i++) bits ^= list[i];
  return bits;
}
const run = () => f([1, 2, 3]);
