// `Object.keys` and `for…in` share a map's cache, which neither may spoil for the other.
const base = {};
const make = () => Object.assign(Object.create(base), { a: 1, b: 2 });
function visited(object) {
  let keys = "";
  for (const key in object) keys += key;
  return keys;
}
function show(object) {
  let line;
  for (let turn = 0; turn < 300; turn++) line = `${Object.keys(object).reverse()} ${visited(object)} ${Object.keys(object)}`;
  console.log(line, visited(object));
}
show(make());
base.c = 3;
show(make());
show(Object.defineProperty(make(), "c", { enumerable: false }));
show(Object.assign(make(), { 1: 0, c: 0 }));
delete base.c;
show(make());
const { a, ...rest } = { get a() { console.log("read once"); }, [Symbol.iterator]: 1, b: 2, 0: 3 };
console.log(Reflect.ownKeys(rest).map(String).join());
