// Only the low 64 bits of the product are wanted, so the loop holds words and allocates nothing. The frame state
// after the store has the wide product, which the deoptimizer computes.
// BigUint64Mul: 2, or 0 without truncation
// BoxBigInt: 1
// = BigIntMul: 0
function f(seed, steps, log) {
  let state = seed;
  for (let i = 0; i < steps.length; i++) {
    const wide = state * 6364136223846793005n;
    log.last = i;
    state = (wide + BigInt(steps[i])) & 0xffffffffffffffffn;
  }
  return state;
}
function run() {
  f(0xfedcba9876543210n, [1, 2, 3], { last: 0 });
}
