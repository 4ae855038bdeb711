// A function makes its `length`, `name` and `prototype` on first use, which must not show.
const names = (f) => Reflect.ownKeys(f).filter((key) => key !== "arguments" && key !== "caller").map(String).join();
const tag = Symbol("tag");

function decorated(index) {
  const f = function (a, b) {};
  f.index = index;
  f[tag] = index / 2;
  Object.defineProperty(f, "twice", { get: () => 2 * f.index, configurable: true });
  return f;
}

const uses = {
  nothing: (f) => f.index,
  name: (f) => f.name,
  length: (f) => f.length,
  construct: (f) => new f() instanceof f,
  prototype: (f) => (f.prototype = null),
  "delete the last": (f) => delete f.twice,
  "delete the first": (f) => delete f.index,
  freeze: (f) => Object.isFrozen(Object.freeze(f)),
  inherit: (f) => Object.create(f).index,
  reparent: (f) => Object.setPrototypeOf(f, null).index,
  bind: (f) => f.bind(null, 1).length,
  "far element": (f) => (f[1e9] = 1) + f.name,
  assign: (f) => JSON.stringify(Object.assign({}, f)),
  "many more": (f) => {
    for (let i = 0; i < 40; i++) f["key" + i] = i;
    for (let i = 0; i < 40; i++) delete f["key" + i];
  },
};
for (const [name, use] of Object.entries(uses)) {
  let f, result;
  for (let i = 0; i < 60; i++) result = use((f = decorated(i)));
  console.log(name, result, names(f), f.index, f[tag], f.twice);
}

// Code that took the property for a constant sees it change after the function has made the rest.
function counter() {}
counter.step = 1;
const read = () => counter.step;
let sum = 0;
for (let i = 0; i < 60000; i++) {
  if (i === 50000) counter.step = counter.name.length;
  sum += read();
}
console.log(sum);
