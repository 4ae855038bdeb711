// 64-bit arithmetic on BigInts: a generator that wraps, a hash with a mask, and sums that stay small.
// Also timed without: truncation
const MASK = (1n << 64n) - 1n;
function splitMix(seed, count) {
  let state = seed, digest = 0n;
  for (let n = 0; n < count; n++) {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    let mixed = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    digest ^= mixed ^ (mixed >> 31n);
  }
  return digest;
}
function fnv(text, rounds) {
  let hash = 0xcbf29ce484222325n;
  for (let round = 0; round < rounds; round++) {
    for (let n = 0; n < text.length; n++) hash = ((hash ^ BigInt(text.charCodeAt(n))) * 0x100000001b3n) & MASK;
  }
  return hash;
}
function sumOfSquares(limit) {
  let sum = 0n;
  for (let n = 0n; n < limit; n++) sum = (sum + n * n) % 1000000007n;
  return sum;
}
function run() {
  return String(splitMix(1n, 2e6) ^ fnv("the quick brown fox jumps over the lazy dog", 2e4) ^ sumOfSquares(2000000n));
}
const EXPECTED = "7113381996425845776";
