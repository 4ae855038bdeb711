// One reduction leads to the next. The typer finds that `index` is never negative, so the comparison folds,
// then its branch; dead code elimination takes the other arm, the merge and the phi.
//
//   fanjet --jit-eager --emit graph --filter total examples/reducer.js
//   fanjet --jit-eager --emit graph --filter total --disable-pass range-analysis examples/reducer.js

function weight(index) {
  return index < 0 ? -3 * index : index;
}

function total(seed) {
  let sum = seed;
  for (let index = 0; index < 8; index++) sum ^= weight(index) << index;
  return sum;
}

// Both arms have run, so feedback alone cannot remove either.
console.log("weights:", weight(1), weight(-1), weight(2), weight(-2));

let result = 0;
for (let turn = 0; turn < 100_001; turn++) result = total(result);
console.log("total:", result);
