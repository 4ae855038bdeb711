// Every BigInt operator on values around the edges of its digits, then conversions, keys and errors.
const attempt = (f) => {
  try {
    return String(f());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const digest = (text, hash = 0) => {
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
};

const values = [0n];
for (const bits of [1n, 63n, 64n, 128n, 192n]) {
  for (const near of [(1n << bits) - 1n, 1n << bits]) values.push(near, -near);
}
values.push(3n ** 100n, -(7n ** 150n), (1n << 255n) - 19n, (1n << 191n) + 1n);
const counts = [0n, 1n, 63n, 64n, 65n, 128n, 500n, -1n, -64n, -130n];
const operators = [
  [values, (a, b) => a + b],
  [values, (a, b) => a - b],
  [values, (a, b) => a * b],
  [values.slice(1), (a, b) => a / b],
  [values.slice(1), (a, b) => a % b],
  [values, (a, b) => a & b],
  [values, (a, b) => a | b],
  [values, (a, b) => a ^ b],
  [counts, (a, b) => a << b],
  [counts, (a, b) => a >> b],
  [[0n, 1n, 2n, 5n], (a, b) => a ** b],
  [values, (a, b) => [a < b, a <= b, a == b, a === b, a < Number(b), a == Number(b), a >= String(b)]],
  [[0, 1, 63, 64, 65, 128, 200], (a, b) => [BigInt.asIntN(b, a), BigInt.asUintN(b, a)]],
  [[2, 10, 16, 36], (a, b) => a.toString(b)],
  [[0], (a) => [-a, ~a, !a, a++, a--, --a, ++a, Number(a), BigInt(Number(a)), BigInt(` ${a} `), typeof a]],
];
for (const [operands, operator] of operators) {
  let hash = 0;
  for (const a of values) for (const b of operands) hash = digest(String(operator(a, b)), hash);
  console.log(String(operator), hash);
}

// Long enough that the work is split into pieces.
const huge = 3n ** 700000n + 1n;
const large = (1n << 700000n) - 7n ** 1000n;
const square = huge * (huge + 2n);
console.log(square % 1000000007n, square / huge === huge + 2n, (square - 1n) % huge === huge - 1n, (huge / large) % 999983n);
console.log(digest(String(huge)), BigInt("7".repeat(9000)) % 1000003n);

// Digits that make long division correct its estimates.
const edges = [0n, 1n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 2n, 2n ** 64n - 1n];
let seed = 1;
const random = (count) => (count ? (random(count - 1) << 64n) | edges[(seed = (seed * 48271) % 2147483647) % 6] : 0n);
let wrong = 0;
for (let turn = 0; turn < 1500; turn++) {
  const [a, b] = [random(2 + (turn % 5)), random(1 + (turn % 4)) || 3n];
  if ((a / b) * b + (a % b) !== a || a % b >= b) wrong++;
}
console.log(wrong);

const keys = new Map(values.map((value, index) => [value, index]));
console.log(keys.get(2n ** 64n), keys.get(-(4n ** 96n)), keys.has(0), keys.delete(1n - 1n), keys.size);
console.log(values.indexOf(2n ** 63n), values.includes(3n ** 100n), values.lastIndexOf(-1n), Object.is(0n, -0n));
switch (2n ** 64n) {
  case 18446744073709551616:
    console.log("number");
    break;
  case 0x1_0000_0000_0000_0000n:
    console.log("bigint");
}
console.log({ 10n: "key" }[10], [5, 6][1n], `${-12n}`, 1n + "x", Object(3n) + 1n, Object(3n) instanceof BigInt);
console.log(1n < NaN, 1n > -Infinity, 10n ** 400n < Infinity, 1n < 1.5, -1n > -1.5, 1n == true, 0n == "", 1n == "1.0");

for (const failure of [
  () => 1n + 1,
  () => +1n,
  () => 1n >>> 0n,
  () => 1n / 0n,
  () => 2n ** -1n,
  () => 1n << (2n ** 30n),
  () => 3n ** (2n ** 30n),
  () => BigInt.asUintN(2 ** 40, -1n),
  () => BigInt(0.5),
  () => BigInt("1n"),
  () => BigInt(null),
  () => new BigInt(1),
  () => Math.abs(1n),
  () => 1n.toString(37),
]) {
  console.log(attempt(failure));
}
