// Only the peeled turns check. The first loop's test implies its check, and the second starts at the end.
// CheckBounds: 2, or 4 without range-analysis
function f(list) {
  let sum = 0.5;
  for (let i = 0; i < list.length - 1; i++) sum += list[i + 1];
  for (let i = list.length - 1; i >= 0; i--) sum *= list[i];
  return sum;
}
function run() {
  f([1.5, 2.5, 3.5, 4.5]);
}
