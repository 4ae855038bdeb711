// A store that has seen arrays of small integers and of doubles compiles to one case: a transition,
// one map check and one store. With --disable-pass transition-insertion it has two cases.
//
//   fanjet --jit-eager --emit graph --filter put examples/transitions.js
//   fanjet --jit-eager --trace-elements-transitions examples/transitions.js

function put(list, value) {
  list[0] = value;
}

// Made from JSON, so that no allocation site learns to start them as doubles.
for (let turn = 0; turn < 4; turn++) {
  const integers = JSON.parse("[1, 2, 3]"), doubles = JSON.parse("[1.5, 2.5]");
  put(integers, turn + 0.25);
  put(doubles, turn + 0.75);
  console.log(integers, doubles);
}

// An array only moves up the lattice.
const list = [1, 2, 3];
list[0] = 0.5; // Smi to Double rewrites the elements.
list[5] = 6; // Packed to Holey changes only the map.
list[1] = "two"; // Double to Object rewrites them again.
console.log(list);
