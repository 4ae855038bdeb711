// 64-bit and 16-bit float elements, in typed arrays and through a DataView.
const signed = new BigInt64Array(4), unsigned = new BigUint64Array(signed.buffer), halves = new Float16Array(4);
const view = new DataView(new ArrayBuffer(24));
function copy(index, value) {
  signed[index] = value;
  unsigned[3] = unsigned[index & 1] * 3n + 1n;
  return [signed[index], unsigned[index], signed[3], signed[0] < signed[1]];
}
function through(offset, value, little) {
  view.setBigInt64(offset, value, little);
  return [view.getBigUint64(offset, !little), view.getBigInt64(offset, little), view.getFloat16(offset)];
}
function round(index, value) {
  halves[index] = value;
  return halves[index];
}
function attempt(f, ...args) {
  try {
    return f(...args);
  } catch (error) {
    return error.name;
  }
}
for (let i = 0; i < 20000; i++) copy(i & 1, BigInt(i)), through(i & 7, BigInt(-i), i % 3 === 0), round(i & 3, i / 7);
for (const value of [0n, -1n, 2n ** 63n, -(2n ** 63n) - 1n, 2n ** 200n + 5n, -(2n ** 64n) - 9n, "12", true, 1]) {
  console.log(attempt(copy, 1, value), attempt(through, 3, value, true));
}
console.log(attempt(copy, 9, 5n), attempt(through, 17, 5n, false));
console.log([0.1, -0, 65519.99, 65520, 2 ** -25, 1 + 2 ** -11 + 2 ** -40, NaN, "3"].map((value) => round(1, value)));
