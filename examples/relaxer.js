// Context relaxation lets escape analysis remove a context. Compare `bytes_allocated` in:
//
//   fanjet --stats examples/relaxer.js
//   fanjet --stats --disable-pass context-relaxation examples/relaxer.js

// Too many targets to inline, so the call of one stays a call, with a context input.
const filters = [
  (x) => x & 15, (x) => x & 31, (x) => x & 63, (x) => x & 127,
  (x) => x % 3, (x) => x % 5, (x) => x % 7, (x) => x % 11,
];

function total(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    // `weigh` captures `weight`, so each turn has a context of its own.
    const weight = i & 7;
    const weigh = (x) => filters[x & 7](x) * weight;
    sum += weigh(i);
  }
  return sum;
}

const start = performance.now();
console.log(`total is ${total(5_000_000)}, in ${(performance.now() - start).toFixed(0)} ms`);
