// Checked, truncated and divided integers.
function collatzSteps(n) {
  let steps = 0;
  for (; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return steps;
}
function run() {
  let state = 2463534242 | 0, sum = 0;
  for (let i = 0; i < 5e6; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    sum = (sum + (state & 0xffff)) % 1000003;
  }
  for (let n = 1; n < 30000; n++) sum += collatzSteps(n);
  return sum;
}
const EXPECTED = 3007694;
