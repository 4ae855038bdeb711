const values = [3, -0, 2.5, 2 ** 60, 1e308, 5e-324, Infinity, -Infinity, NaN, "3", null, undefined, true, {}];
const any = (x) => [Number.isInteger(x), Number.isFinite(x), Boolean(x)].map(Number).join("");
const typed = (x) => [Number.isInteger(+x), Number.isFinite(x * 2), Number(!x), Number(-x), Number(x > 2 ? null : undefined)].join();
let seen;
for (let round = 0; round < 4; round++) seen = [values.map(any), values.map(typed)];
console.log(seen);

// A cached load of a name says whether that is an own property.
const objects = [{ a: 1 }, Object.create({ a: 1 }), { get a() {} }, {}, [], Object.assign([], { a: 1 }), "text"];
for (let round = 0; round < 4; round++) {
  seen = objects.map((object) => ["a", "length"].map((key) => (object[key], +Object.hasOwn(object, key))).join(""));
}
console.log(seen);
