// Each load is warm, at a site of its own and at a megamorphic one, when what it relied on changes.
function check(title, object, change) {
  const own = new Function("o", "return o.x"), shared = new Function("o", "return o.x");
  const keyed = new Function("o", "k", "return o[k]"), has = new Function("o", "return 'x' in Object(o)");
  for (const key of ["a", "b", "c", "d", "e"]) shared({ [key]: 1 });
  const read = () => [own(object), shared(object), keyed(object, "x"), has(object)].map(String).join();
  read(), read();
  const before = read();
  change(object);
  console.log(title, before, "->", read(), read());
}
const chain = (top) => Object.create(Object.create(top));
const parent = Object.getPrototypeOf, top = (o) => parent(parent(o));
const getter = (o, value) => Object.defineProperty(o, "x", { get: () => value, configurable: true });

check("own overwritten", { x: 1 }, (o) => (o.x = "s"));
check("own deleted", { x: 1, y: 2 }, (o) => delete o.x);
check("last deleted", { y: 2, x: 1 }, (o) => delete o.x);
check("own becomes getter", { x: 1 }, (o) => getter(o, 2));
check("own getter replaced", getter({}, 1), (o) => getter(o, 2));
check("inherited overwritten", chain({ x: 1 }), (o) => (top(o).x = 2));
check("inherited deleted", chain({ x: 1 }), (o) => delete top(o).x);
check("shadowed midway", chain({ x: 1 }), (o) => (parent(o).x = 2));
check("holder grows", chain({ a: 0, b: 0, c: 0, x: 1 }), (o) => {
  for (let i = 0; i < 40; i++) top(o)["p" + i] = i;
  top(o).x = 2;
});
check("holder becomes a dictionary", chain({ x: 1 }), (o) => {
  for (let i = 0; i < 1100; i++) top(o)["p" + i] = i;
  top(o).x = 2;
});
check("chain rewired", chain({ x: 1 }), (o) => Object.setPrototypeOf(parent(o), { x: 2 }));
check("chain cut", chain({ x: 1 }), (o) => Object.setPrototypeOf(parent(o), null));
check("missing appears", chain({}), (o) => (top(o).x = 2));
check("inherited getter replaced", chain(getter({}, 1)), (o) => getter(top(o), 2));
check("getter becomes data", chain(getter({}, 1)), (o) => Object.defineProperty(top(o), "x", { value: 2 }));
check("function", function () {}, () => (Function.prototype.x = 2));
check("string", "text", () => (String.prototype.x = 2));
check("number", 1.5, () => Object.defineProperty(Number.prototype, "x", { get() { "use strict"; return this; } }));
check("array", [], () => (Object.prototype.x = 3));
delete Object.prototype.x;

// A dictionary that a site keeps loading from gets its fields back, in order.
const namespace = { gone: 0, first: 1, second: 2 };
delete namespace.gone;
let sum = 0;
for (let i = 0; i < 100; i++) sum += namespace.second + (namespace.first = i);
console.log(sum, namespace);

function A() {}
function B() {}
const make = (F) => new F(), is = (value, F) => value instanceof F;
const early = [make(A), make(A), make(A)][2];
console.log(is(early, A), is(early, A), is(early, B));
A.prototype = B.prototype;
console.log(is(early, A), is(make(A), B), is(early, A.bind()));
A.prototype = 1;
console.log(parent(make(A)) === Object.prototype);
Object.defineProperty(B, Symbol.hasInstance, { value: (value) => value === 1 });
console.log(is(1, B), is(make(B), B));
