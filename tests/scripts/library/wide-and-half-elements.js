// Arrays of BigInts and of 16-bit floats, and bytes as text.
const attempt = (f) => {
  try {
    return String(f());
  } catch (error) {
    return error.name;
  }
};

const signed = BigInt64Array.of(5n, -1n, 2n ** 63n, "7", true, 2n ** 64n + 3n);
const unsigned = new BigUint64Array(signed);
console.log(`${signed.toSorted()} ${unsigned.toSorted()} ${signed.map((item) => item * 2n)} ${unsigned.with(0, -2n)}`);
console.log(signed.indexOf(-1n), unsigned.indexOf(-1n), signed.includes(5), signed.includes(2n ** 64n + 5n));
const mixes = [() => (signed[0] = 1), () => (signed[99] = 1), () => signed.set(new Int8Array(0)), () => Int8Array.of(1n)];
console.log(mixes.map(attempt).join());

const view = new DataView(new ArrayBuffer(9));
view.setBigInt64(1, -2n);
console.log(view.getBigUint64(1), view.getBigInt64(1, true), view.getFloat16(7), attempt(() => view.getBigInt64(2)));
view.setFloat16(0, 1.5, true);
console.log(view.getUint16(0, true).toString(16));

// Just above a tie, which rounding through 32 bits would break the wrong way.
const halves = [1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -40, 65519.99, 65520, 2 ** -25, 2 ** -25 + 2 ** -70, -0, NaN, 1e-320, -0.1];
console.log(halves.map(Math.f16round), Array.from(new Float16Array(halves).sort()), new Float16Array([-0]).indexOf(0));

const bytes = Uint8Array.from({ length: 7 }, (_, index) => 251 + index * 2);
console.log(bytes.toHex(), bytes.toBase64(), bytes.toBase64({ alphabet: "base64url", omitPadding: true }));
for (const text of ["", "Zm9v\nYg==", "Zm9vYg", "Zm9vYh==", "Zm9vY", "Zm9vYg=", "Zm9vYmE=", "Zm9v-_8=", "Zg==Zg=="]) {
  const handlings = ["loose", "strict", "stop-before-partial"];
  console.log(handlings.map((lastChunkHandling) => attempt(() => Uint8Array.fromBase64(text, { lastChunkHandling }))));
}
const short = new Uint8Array(4);
console.log(short.setFromBase64("Zm9vYmFy"), `${short}`, short.setFromHex("0a0B0c0d0e"), `${short}`);
console.log(attempt(() => short.setFromHex("ffzz")), `${short}`, attempt(() => Uint8Array.fromHex("abc")));
