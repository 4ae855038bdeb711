// Which traps each operation calls, and in which order.
function watched(target) {
  const log = [];
  const handler = {};
  for (const trap of Object.getOwnPropertyNames(Reflect).filter((name) => typeof Reflect[name] === "function")) {
    handler[trap] = (...args) => {
      log.push(typeof args[1] === "string" || typeof args[1] === "symbol" ? `${trap}:${String(args[1])}` : trap);
      return Reflect[trap](...args);
    };
  }
  return [new Proxy(target, handler), log];
}
function show(name, target, operation) {
  const [proxy, log] = watched(target);
  let result;
  try {
    result = operation(proxy);
  } catch (error) {
    result = error.name;
  }
  const calls = log.join(" ");
  console.log(name, result === proxy ? "itself" : JSON.stringify(result), calls);
}
const point = () => ({ x: 1, y: 2 });
show("read", point(), (p) => p.x + p["y"]);
show("write", point(), (p) => (p.z = 3));
show("in", point(), (p) => ["x" in p, 0 in p]);
show("delete", point(), (p) => delete p.x);
show("keys", point(), Object.keys);
show("entries", point(), Object.entries);
show("spread", point(), (p) => ({ ...p }));
show("rest", point(), ({ x, ...rest }) => rest);
show("assign from", point(), (p) => Object.assign({}, p));
show("assign to", {}, (p) => Object.assign(p, point()));
show("freeze", point(), Object.freeze);
show("isFrozen", Object.freeze(point()), Object.isFrozen);
show("descriptors", { x: 1 }, Object.getOwnPropertyDescriptors);
show("hasOwn", point(), (p) => Object.hasOwn(p, "x"));
show("for in", Object.create(point(), { z: { value: 3, enumerable: true }, w: {} }), (p) => {
  const keys = [];
  for (const key in p) keys.push(key);
  return keys;
});
show("instanceof", [], (p) => p instanceof Array);
show("as constructor", class {}, (p) => ({}) instanceof p);
show("isPrototypeOf", [], (p) => Object.prototype.isPrototypeOf(p));
show("toString", [], (p) => Object.prototype.toString.call(p));
show("isArray", [], Array.isArray);
show("stringify", [1, { a: 2 }], JSON.stringify);
show("allowed keys", ["x"], (p) => JSON.stringify(point(), p));
show("concat", [1, , 3], (p) => [0].concat(p));
show("flat", [1, [2]], (p) => [p].flat(2));
show("flatMap", [1], (p) => [0].flatMap(() => p));
show("map", [1, 2], (p) => p.map((item) => item * 2));
show("includes", [1, , 3], (p) => p.includes(3));
show("iterate", [1, 2], (p) => [...p]);
show("push", [], (p) => p.push(1));
show("call", (a, b) => a + b, (p) => [typeof p, p(1, 2), p.call(null, 3, 4)]);
show("construct", class { x = 1; }, (p) => new p());
show("not a constructor", () => {}, (p) => new p());
show("extend", class { x = 1; }, (p) => new (class extends p {})());
show("bind", function sum(a, b) {}, (p) => p.bind(null, 1).name);
show("inherited read", point(), (p) => Object.create(p).x);
show("inherited hole", [5], (p) => Object.setPrototypeOf([, 1], p)[0]);
show("inherited write", point(), (p) => Object.keys(Object.assign(Object.create(p), { x: 5 })));
show("lookupGetter", {}, (p) => Object.prototype.__lookupGetter__.call(p, "x"));
show("private", {}, (p) => {
  class Stamp extends function () { return p; } {
    #mark = 7;
    static read = (object) => object.#mark;
  }
  return Stamp.read(new Stamp());
});

// A proxy needs no `has` trap to be enumerated.
const virtual = new Proxy({}, {
  ownKeys: () => ["a", "b"],
  getOwnPropertyDescriptor: (_, key) => ({ value: 1, enumerable: key === "b", configurable: true }),
});
for (const key in virtual) console.log(key);
