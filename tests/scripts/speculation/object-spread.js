// Compiled spread copies an object together with its map, which is right only for plain data properties.
const fresh = (source) => new Function("source", "n", source);
const wide = (n) => {
  const object = {};
  object.a = n, object.b = 0.5, object.c = "c", object.d = null, object.e = 5, object.f = 6.5, object.g = n, object.h = {};
  return object;
};
const odd = [
  { a: 1.5, b: 2 },
  { a: 1, b: 2, 0: "element" },
  { a: 1, get b() { return "got"; } },
  Object.freeze({ a: 1, b: 2 }),
  Object.defineProperty({ a: 1, b: 2 }, "b", { enumerable: false }),
  { a: 1, [Symbol("s")]: 2 },
  Object.create({ inherited: 1 }),
  new (class { a = 1; #secret = 2; })(),
  Math, [1, 2], "ab", 7, null, undefined,
];
for (const source of odd) {
  const copy = fresh("return { ...source, a: n }");
  for (let n = 0; n < 30; n++) copy({ a: n, b: 2 }, n);
  const result = copy(source, 3);
  result.b += "!";
  console.log(result, Object.getPrototypeOf(result) === Object.prototype, result.PI);
}

// Fields outside the object are copied too, and the copy shares nothing with its source.
const change = fresh("const copy = { ...source }; copy.g += n; return n < 39 ? copy.f + copy.g + copy.e : copy");
const source = wide(1);
let last;
for (let n = 0; n < 40; n++) last = change(source, n);
console.log(last, source);

// An object that never escapes, and outgrows its outside store.
function grown(n) {
  const o = {};
  o.a = o.b = o.c = o.d = o.e = n;
  o.f = n + 0.5, o.g = n, o.h = n, o.i = n, o.j = n;
  return o.f * o.g + (o.h | 0);
}
for (let n = 0; n < 40; n++) last = grown(n);
console.log(last);
