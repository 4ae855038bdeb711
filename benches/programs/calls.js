// Recursion, and calls that are too many to inline them all.
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
function takeuchi(x, y, z) {
  return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}
const run = () => fibonacci(31) + takeuchi(24, 16, 8);
const EXPECTED = 1346278;
