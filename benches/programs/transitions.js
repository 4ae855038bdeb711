// One store site sees fresh arrays of small integers, and arrays that already hold doubles.
// Also timed without: transition-insertion
const integers = Array.from({ length: 64 }, (_, n) => n), halves = integers.map((n) => n + 0.5);
function smooth(row, weight) {
  for (let i = 1; i < row.length; i++) row[i] = row[i] * weight + row[i - 1] * (1 - weight);
  return row[row.length - 1];
}
function run() {
  let total = 0;
  for (let i = 0; i < 100000; i++) total += smooth((i % 2 ? integers : halves).slice(), 0.75);
  return Math.round(total);
}
const EXPECTED = 6291667;
