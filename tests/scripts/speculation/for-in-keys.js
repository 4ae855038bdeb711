// Compiled `for…in` takes its keys from the map, which must stop vouching for them in each of these cases.
function keys(object, during) {
  let text = "";
  for (const key in object) {
    text += key + object[key];
    during?.(object);
  }
  return text;
}
const base = {};
const make = () => Object.assign(Object.create(base), { a: 1, b: 2, c: 3 });
function report(object, during) {
  for (let i = 0; i < 30; i++) keys(make(), () => {}), keys({});
  console.log(keys(object, during));
}
report(make());
report(make(), (object) => delete object.c);
report(make(), (object) => (object.d = 4));
report(Object.assign(make(), { 1: "x" }));
report(Object.defineProperty(make(), "b", { enumerable: false }));
base.z = 9;
report(make());
report(make(), () => delete base.z);
report([]);
report([7]);
report("hi");
report(new Uint8Array(2));
base[5] = 6;
report(make());
