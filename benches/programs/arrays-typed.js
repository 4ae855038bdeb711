// A radix sort between typed arrays.
function run() {
  let from = new Uint32Array(1 << 20), to = new Uint32Array(from.length);
  for (let i = 0; i < from.length; i++) from[i] = Math.imul(i + 1, 0x9e3779b1);
  for (let shift = 0; shift < 32; shift += 8) {
    const starts = new Int32Array(257);
    for (let i = 0; i < from.length; i++) starts[((from[i] >>> shift) & 255) + 1]++;
    for (let digit = 1; digit < 256; digit++) starts[digit] += starts[digit - 1];
    for (let i = 0; i < from.length; i++) to[starts[(from[i] >>> shift) & 255]++] = from[i];
    [from, to] = [to, from];
  }
  return from[1000] + from[500000];
}
const EXPECTED = 2052103006;
