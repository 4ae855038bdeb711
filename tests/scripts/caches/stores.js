// Each store is warm, at a site of its own and at a megamorphic one, when what it relied on changes.
function check(title, make, change) {
  const own = new Function("o", "v", "'use strict'; o.x = v"), shared = new Function("o", "v", "'use strict'; o.x = v");
  for (const key of ["a", "b", "c", "d", "e"]) shared({ [key]: 1 }, 1);
  const prototype = {};
  for (let i = 0; i < 4; i++) own(make(prototype), i), shared(make(prototype), i);
  const results = [own, shared].map((store) => {
    const object = make(prototype), value = change(object, prototype);
    try {
      store(object, value);
      return `${Object.hasOwn(object, "x")}:${String(object.x)}`;
    } catch (error) {
      return error.name;
    }
  });
  console.log(title, ...results);
}
const empty = (prototype) => Object.create(Object.create(prototype));
const lacking = (prototype) => Object.create(prototype);
const having = (prototype) => Object.assign(Object.create(prototype), { x: 0 });
const define = (object, descriptor) => Object.defineProperty(object, "x", { configurable: true, ...descriptor });

check("wider value added", lacking, () => 0.5);
check("wider value stored", having, () => "text");
check("minus zero", having, () => -0);
check("setter appears", lacking, (_, p) => (define(p, { set(v) { this.y = v; }, get() { return this.y + 1; } }), 5));
check("setter appears far up", empty, (_, p) => (define(p, { set() {} }), 5));
check("read-only appears", lacking, (_, p) => (define(p, { value: 9, writable: false }), 5));
check("getter only", lacking, (_, p) => (define(p, { get: () => 9 }), 5));
check("frozen", having, (o) => (Object.freeze(o), 5));
check("not extensible", lacking, (o) => (Object.preventExtensions(o), 5));

// Defining ignores what assigning must obey, even where both have the same map and key.
const literal = () => ({ z: 1 }), assign = () => { const o = {}; o.z = 1; return o; };
for (let i = 0; i < 4; i++) literal(), assign();
Object.defineProperty(Object.prototype, "z", { set() {}, configurable: true });
console.log(literal(), assign());
delete Object.prototype.z;

class Stamp extends function (object) { return object; } {
  #mark = 1;
  static bump(object) { return ++object.#mark; }
}
const attempt = (work) => { try { return work(); } catch (error) { return error.name; } };
for (const key of ["a", "a", "b", "c", "d", "e", "f", "f"]) {
  const object = { [key]: 0 };
  const steps = [() => Stamp.bump(object), () => new Stamp(object) === object, () => Stamp.bump(object), () => new Stamp(object)];
  console.log(key, ...steps.map(attempt));
}
