// Doubles that stay in registers: a Julia set, and the length of a curve.
function escapeTime(x, y) {
  let turns = 0;
  for (; turns < 200 && x * x + y * y < 4; turns++) {
    const next = x * x - y * y - 0.8;
    y = 2 * x * y + 0.156;
    x = next;
  }
  return turns;
}
function run() {
  let total = 0;
  for (let y = -1; y < 1; y += 1 / 128) for (let x = -1.5; x < 1.5; x += 1 / 128) total += escapeTime(x, y);
  for (let x = 0; x < 2; x += 1e-6) total += Math.sqrt(1 + 4 * x * x) * 1e-3;
  return Math.round(total);
}
const EXPECTED = 3227643;
