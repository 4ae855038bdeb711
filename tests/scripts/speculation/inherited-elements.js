// Elements on some prototype leave plain arrays fast, and are still seen by all that inherit them.
const read = (object, index) => object[index];
const fill = (object) => { object[1] = "own"; return Object.hasOwn(object, 1); };
const keys = (object) => { const all = []; for (const key in object) all.push(key); return all.join(); };
class List extends Array {}
function show(label) {
  let seen;
  for (let i = 0; i < 30; i++) {
    seen = [read([0, , 2], 1), read(new List(3), 1), read({ 0: 0 }, 1), read("a", 1), [0, ,].pop(), new List(2).pop()];
    seen.push(fill([0, , 2]), fill(new List(3)), keys({ a: 1 }), [0, , 2].slice(1)[0], [0, , 2].includes("array"));
  }
  console.log(label, seen.map(String).join(" "));
}
show("none");
const scope = Object.create({ 1: "scope" });
console.log(read(scope, 1), keys(scope));
show("unrelated");
Object.defineProperty(List.prototype, 1, { get: () => "list", set() {}, configurable: true });
String.prototype[1] = "string";
show("subclass");
Object.setPrototypeOf(Array.prototype, { 1: "between", __proto__: Object.prototype });
show("between");
Object.prototype[1] = "object";
show("object");
