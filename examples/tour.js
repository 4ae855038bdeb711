// A compile, an elements transition, a deoptimization and a relaxed context. To watch the engine do them:
//
//   fanjet --trace-opt --trace-deopt --trace-elements-transitions examples/tour.js
//   fanjet --explain report.html examples/tour.js

function sum(list) {
  let total = 0;
  for (let i = 0; i < list.length; i++) total += list[i];
  return total;
}

// Calls sum many times, and compares its first call with its fastest.
function race(list) {
  let first, best = Infinity, total;
  for (let call = 0; call < 20000; call++) {
    const start = performance.now();
    total = sum(list);
    const micros = (performance.now() - start) * 1000;
    first ??= micros;
    best = Math.min(best, micros);
  }
  console.log(`   The sum is ${total}; the first call took ${first.toFixed(1)} µs, the fastest ${best.toFixed(1)} µs.\n`);
}

const list = Array.from({ length: 1000 }, (_, index) => index);

console.log("1. Compile: sum starts in the interpreter, gets hot, and becomes machine code for small integers.");
race(list);

console.log("2. Transition: storing 0.5 rewrites the array as unboxed doubles, and gives it another map.\n");
list[0] = 0.5;

console.log("3. Deopt: the code's map check fails, the interpreter takes over, and sum is compiled again.");
race(list);

// Each turn makes a closure and a context for `base`. The call of toString is the last thing that holds on to them.
function countDigits(count) {
  let digits = 0;
  for (let i = 0; i < count; i++) {
    const base = 2 + (i & 7);
    const spell = (number) => number.toString(base);
    digits += spell(i).length;
  }
  return digits;
}

console.log("4. Relaxation: a call is given an outer context, so the compiled loop allocates no context and no closure.");
console.log(`   It counted ${countDigits(500000)} digits.\n`);

console.log("To see each event, add --trace-opt --trace-deopt --trace-elements-transitions. To compare, add --no-jit.");
