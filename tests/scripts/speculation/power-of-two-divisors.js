// Dividing a double by a power of two needs no division, and its remainder no call.
const values = [7.5, -7.5, -8, 0, -0, 5e-324, -5e-324, 2 ** 53 + 2, 1e308, 4294967297.25, Infinity, -Infinity, NaN];
for (const divisor of [1, 2, 8, 2 ** 31, 2 ** 32, 2 ** 63, 2 ** 64, -4, 0.5, 6]) {
  const f = new Function("x", `return [x % ${divisor}, x / ${divisor}]`);
  let results;
  for (let round = 0; round < 3; round++) results = values.flatMap((x) => f(x));
  console.log(results.map((x) => (Object.is(x, -0) ? "-0" : x)).join(" "));
}
