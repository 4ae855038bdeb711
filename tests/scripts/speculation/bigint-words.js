// Each operator is warmed on one size of BigInt, and then meets the edges of every other.
const MASK = 0xffffffffffffffffn;
const sources = [
  "a + b", "a - b", "a * b", "a / b", "a % b", "a & b", "a | b", "a ^ b", "a << (b & 127n)", "a >> (b % 70n)",
  "-a", "~a", "++a", "a--", "a < b", "a >= b", "a === b", "a == b", "a ? 1 : 0", "typeof (a & b)", "Number(a & MASK)",
  "BigInt.asUintN(64, a * b + a)", "BigInt.asIntN(64, a * b - b)", "BigInt.asIntN(13, a + b)", "BigInt.asUintN(40, a)",
  "(a * b + 1n) & MASK", "(a * a + b) % (1n << 64n)", "(a * b) % 1000000007n", "((a << 13n) | (a >> 51n)) & MASK",
  "BigInt(Number(a & 0xffn) - 9) * b",
];
const edges = [0n, 1n, -1n, 77n, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), -(2n ** 63n) - 1n, MASK, MASK + 1n, -MASK];
const warmUps = [[5n, 3n], [-5n, 3n], [MASK - 4n, 2n ** 62n + 3n]];
function attempt(f, a, b) {
  try {
    return f(a, b);
  } catch (error) {
    return error.name;
  }
}
sources.forEach((source, index) => {
  const f = new Function("MASK", `return (a, b) => ${source}`)(MASK);
  const [x, y] = warmUps[index % 3];
  for (let i = 0; i < 20; i++) f(x, y);
  let digest = 0;
  for (const a of edges) {
    for (const b of edges) {
      for (const unit of String(attempt(f, a, b))) digest = (Math.imul(digest, 31) + unit.charCodeAt(0)) | 0;
    }
  }
  console.log(source, digest, attempt(f, 3, 2n), attempt(f, 6, 4));
});

// A check fails while the loop's word and a product beyond 64 bits are only in registers.
function generate(seed, steps, log) {
  let state = seed, negative = -1n;
  for (let i = 0; i < steps.length; i++) {
    const wide = state * 6364136223846793005n;
    negative -= 3n;
    log.last = i;
    if (steps[i] === null) return `${wide} ${state} ${negative}`;
    state = (wide + BigInt(steps[i])) & MASK;
  }
  return state;
}
const steps = Array.from({ length: 3000 }, (_, i) => i);
for (let i = 0; i < 10; i++) generate(MASK - 5n, steps, { last: 0 });
console.log(generate(MASK - 5n, steps, { last: 0 }));
console.log(generate(MASK - 5n, [...steps, null], { last: 0 }));
console.log(generate(MASK - 5n, [...steps, 2 ** 40], { last: 0 }), generate(1n << 70n, steps, { last: 0 }));

// A sum outgrows int64 in the middle of its loop.
function sum(step, count) {
  let total = 0n;
  for (let i = 0n; i < count; i++) total += step;
  return total;
}
console.log(sum(3n, 30000n), sum(2n ** 49n, 30000n), sum(-(2n ** 49n), 30000n));
