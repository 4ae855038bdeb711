// Each loop is warmed on mild values, and then meets every length, overlapping views and special values.
const TURNS = 16;
const loops = [
  ["Float64Array", "a[i] = b[i] * k + c[i + 1] / 3"],
  ["Float32Array", "if (b[i] > c[i]) a[i] = Math.sqrt(Math.abs(b[i])) - a[i]"],
  ["Float64Array", "a[i] = Math.max(Math.round(b[i] * k), Math.floor(c[i]))"],
  ["Uint8ClampedArray", "a[i] = b[i] * 0.7 + c[i] * k"],
  ["Uint8ClampedArray", "a[i] += m; c[i] = a[i] >> 1"],
  ["Int8Array", "a[i] = b[i] * m + i; s ^= a[i]"],
  ["Uint8Array", "a[i] = b[i] > 9 && c[i] < 20 ? b[i] : 255 - c[i]"],
  ["Int16Array", "a[i] = (b[i] + c[i]) / 3; if (b[i] < s) s = b[i]"],
  ["Uint16Array", "a[i] = b[i] * k; s += c[i]"],
  ["Int32Array", "a[i] = b[i] + c[i] - m"],
  ["Int32Array", "a[i] = b[i] * c[i]; if (b[i] > m) s++"],
  ["Int32Array", "s = (s + Math.imul(b[i], c[2])) | 0; a[i] = b[i + 1] << m"],
  ["Uint32Array", "a[i] = (b[i] >>> 3) + c[i] / 2; s = Math.max(s, b[i] | 0)"],
  ["Int32Array", "if (b[i] === 2147483647) break; s -= b[i] & 1023"],
  ["Array", "a[i] = b[i] + c[i] * m"],
  ["Array", "if (b[i] > 3) a[i] = b[i] * k + 0.5"],
];
const special = [0, -0, NaN, Infinity, 2147483647, -2147483648, 4294967295, 0.5, 1.5, 2.5, -0.5, 255.5, 1e17, -70000, 2 ** 30];
let seed = 1;
const random = (limit) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0, (seed >>> 12) % limit);
function arrays(type, body, wild) {
  const fraction = type === "Array" ? body.includes("0.5") : type.startsWith("Float");
  const value = () => (wild && random(40) === 0 ? special[random(special.length)] : 1 + random(30) + (fraction ? 0.25 : 0));
  const make = (length) => globalThis[type].from({ length }, value);
  if (type === "Array") {
    const lists = [make(50), make(50), make(50)];
    return [wild && random(3) === 0 ? [lists[0], lists[0], lists[1]] : lists, lists];
  }
  const all = make(wild && random(2) ? 72 : 170), gap = (all.length - 50) >> 1;
  return [[0, 1, 2].map((index) => (gap > 50 ? index * gap : random(2 * gap))).map((start) => all.subarray(start, start + 50)), [all]];
}
for (const [type, body] of loops) {
  const f = new Function("a", "b", "c", "n", "k", "m", `let s = 7; for (let i = 0; i < n; i++) { ${body}; } return s;`);
  for (let turn = 0; turn < 4; turn++) f(...arrays(type, body, false)[0], 48, 1.5, 3);
  let digest = 0;
  for (let turn = 0; turn < TURNS; turn++) {
    const [views, all] = arrays(type, body, type !== "Array" || turn > TURNS / 2);
    const result = f(...views, turn % 2 ? 49 : random(50), [1.5, -2.25, 0.1][turn % 3], 1 + random(5));
    const text = [result, ...all.flatMap((list) => Array.from(list, (x) => (Object.is(x, -0) ? "-0" : x)))].join();
    for (let at = 0; at < text.length; at++) digest = (Math.imul(digest, 31) + text.charCodeAt(at)) | 0;
  }
  console.log(type, body, digest);
}
