// A compile, an elements transition and a deoptimization. To watch the engine do them:
//
//   fanjet --jit-eager --trace-opt --trace-deopt --trace-elements-transitions examples/tour.js
//   fanjet --explain report.html examples/tour.js

function sum(list) {
  let total = 0;
  for (let i = 0; i < list.length; i++) total += list[i];
  return total;
}

function step(title, list) {
  const start = performance.now();
  let total;
  for (let turn = 0; turn < 20000; turn++) total = sum(list);
  console.log(`${title}\n   sum is ${total}; 20,000 calls took ${(performance.now() - start).toFixed(1)} ms`);
}

const list = Array.from({ length: 1000 }, (_, index) => index);
step("1. Compile: sum gets hot, and becomes machine code for arrays of small integers.", list);

list[0] = 0.5;
console.log("2. Transition: storing 0.5 turns the array's elements into unboxed doubles.");

step("3. Deopt: the code's map check fails, the interpreter takes over, and sum is compiled again.", list);
