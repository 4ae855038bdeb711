// Each operation is warmed up on fractions, and then meets the awkward doubles.
const edges = [0, -0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 3, -7, 254.5, 255.5, 2 ** 31, -(2 ** 31) - 1, 2 ** 32 + 5,
  2 ** 53, 2 ** 63, -(2 ** 63), 2 ** 63 + 2048, -(2 ** 63) - 2048, 2 ** 84 + 2 ** 32, 1e300, 5e-324, Infinity, -Infinity, NaN];
const show = value => (Object.is(value, -0) ? "-0" : String(value));
const sources = ["a % b", "a % 4294967296", "a % 10", "a / 8", "a | 0", "a >>> 0", "Math.round(a)", "Math.floor(a)", "Math.ceil(a)",
  "Math.trunc(a)", "Math.fround(a)", "Math.min(a, b)", "Math.max(a, b)", "a < b", "!(a >= b)", "a === b", "a ? 1 : 2",
  "(clamped[0] = a, clamped[0])", "(bytes[0] = a, bytes[0])", "(words[0] = a, words[0])"];
const arrays = [new Uint8ClampedArray(1), new Int8Array(1), new Uint32Array(1)];
for (const source of sources) {
  const operation = new Function("clamped", "bytes", "words", `return (a, b) => ${source};`)(...arrays);
  for (let i = 1; i < 8; i++) operation(i + 0.25, 1.5);
  let hash = 0;
  for (const a of edges) for (const b of edges) {
    for (const c of show(operation(a, b))) hash = (Math.imul(hash, 31) + c.charCodeAt(0)) | 0;
  }
  console.log(source, hash);
}
