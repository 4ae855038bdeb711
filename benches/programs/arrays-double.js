// Heat spreading along a rod, in arrays of unboxed doubles.
function run() {
  let now = [], next = [];
  for (let i = 0; i < 2000; i++) {
    now.push((i % 17) + 0.5);
    next.push(0.5);
  }
  for (let step = 0; step < 5000; step++) {
    for (let i = 1; i < now.length - 1; i++) next[i] = now[i] + 0.25 * (now[i - 1] - 2 * now[i] + now[i + 1]);
    const spare = now;
    now = next;
    next = spare;
  }
  return Math.round(now[40] * 1e6);
}
const EXPECTED = 5112352;
