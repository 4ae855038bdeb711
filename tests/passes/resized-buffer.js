// After any resize a length is read from the buffer, but still only once between calls.
// LengthInBuffer: 1, or 2 without load-elimination
// StoreTyped(BigInt64): 1
// BoxBigInt: 0
const buffer = new ArrayBuffer(16, { maxByteLength: 64 });
buffer.resize(32);
function f(words) {
  words[1] = words[0] * 0x123456789abcdefn;
}
function run() {
  f(new BigInt64Array(buffer).fill(-1000n));
}
