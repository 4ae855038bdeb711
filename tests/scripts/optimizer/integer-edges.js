// Each operation is warmed up on small integers, and then meets every edge of int32.
const edges = [0, 1, -1, 2, -2, 3, 7, -8, 31, 32, 65536, -65536, 46341, 2147483646, 2147483647, -2147483647, -2147483648];
const show = value => (Object.is(value, -0) ? "-0" : String(value));
const sources = ["a + b", "a - b", "a * b", "a / b", "a % b", "(a / b) | 0", "(a % b) | 0", "a << b", "a >> b", "a >>> b",
  "(a >>> 0) % ((b >>> 0) + 1)", "(a >>> 0) * 5 % 1000003", "Math.imul(a, b)", "Math.min(a, b)", "Math.max(a, b)", "-a",
  "Math.abs(a)", "Math.clz32(a)", "a + 1", "a - 1", "a + -2147483648", "a - -2147483648", "2147483647 + a", "a * a", "a * 0",
  "a * -3", "a % 8", "a % -8", "a % 7", "a % -1", "a / 4", "a / -1", "(a / 7) | 0", "(a / -1) | 0", "(a & 255) % 10"];
for (const source of sources) {
  let hash = 0;
  for (const b of edges) {
    const operation = new Function("a", "b", `return ${source};`);
    for (let i = 1; i < 8; i++) operation(28 * i, 2);
    for (const a of edges) for (const c of show(operation(a, b))) hash = (Math.imul(hash, 31) + c.charCodeAt(0)) | 0;
    if (!source.includes("b")) break;
  }
  console.log(source, hash);
}
