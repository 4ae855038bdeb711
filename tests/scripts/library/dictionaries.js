// Listing and copying the properties of an object that has become a dictionary.
const make = (prototype = Object.prototype) => {
  const object = Object.create(prototype);
  for (let i = 0; i < 40; i++) object["k" + i] = i;
  delete object.k1;
  return object;
};
const listed = (object, visit = () => {}) => {
  const keys = [];
  for (const key in object) keys.push(key), visit(object);
  return keys;
};
const brief = (list) => `${list.length}: ${list.slice(0, 2)} ${list.slice(-2)}`;
const objects = [
  make(),
  make(null),
  make({ inherited: 1, k0: 2 }),
  Object.assign(make(), { 5: "index", [Symbol.iterator]: "symbol" }),
  Object.defineProperty(make(), "k39", { enumerable: false }),
  Object.defineProperty(make(), "k0", { get() { delete this.k38; this.k39 = "late"; return "got"; } }),
  Object.freeze(make()),
];
for (const object of objects) {
  const copy = { ...object };
  console.log(brief(Object.keys(object)), brief(listed(object)), brief(Object.values(object)), brief(Object.entries(copy)));
  copy.k2 = "mine";
  copy.added = true;
  console.log(object.k2, copy.k2, object.added, Object.getOwnPropertySymbols(copy).length, Object.getPrototypeOf(copy) === Object.prototype);
}
console.log(brief(listed(make(), (object) => delete object.k39)), brief(Object.keys({ 7: 0, ...make(), last: 0 })));
Object.prototype.everywhere = 1;
console.log(brief(listed(make())), brief(Object.keys(make())));
