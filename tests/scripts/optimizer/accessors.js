// Accessors that optimized code knows, and each way of changing one under it.
function hot(name, f) {
  const results = new Set();
  for (let i = 0; i < 40; i++) {
    try {
      results.add(f(i));
    } catch (error) {
      results.add(error.name);
    }
  }
  console.log(name, ...results);
}

class Pair {
  _x = 1;
  get x() { return this._x; }
  set x(value) { this._x = value; }
  static get shared() { return this.name; }
  static set shared(value) { this.last = value; }
}
class Child extends Pair {
  get x() { return super.x + 100; }
}
const pair = new Pair(), child = new Child();
const usePair = (i) => (pair.x = i & 1, pair.x), useChild = () => child.x;
const useStatic = (i) => (Pair.shared = i & 1, Pair.shared + Pair.last + Child.shared);
function all(name) {
  hot(`${name}: pair`, usePair);
  hot(`${name}: super`, useChild);
  hot(`${name}: static`, useStatic);
}
all("at first");
for (const step of [2, 3]) {
  Object.defineProperty(Pair.prototype, "x", { get() { return this._x * step; } });
  Object.defineProperty(Pair, "shared", { set(value) { this.last = value * step; } });
  all(`one half times ${step}`);
}
Object.defineProperty(Pair.prototype, "x", { value: 7, writable: true });
Object.defineProperty(Pair, "shared", { get: undefined });
all("no getter");

const exported = {};
Object.defineProperty(exported, "f", { get: () => (n) => n & 1, configurable: true });
const useExport = (i) => (0, exported.f)(i);
hot("export", useExport);
Object.defineProperty(exported, "f", { get: () => () => "new" });
hot("export redefined", useExport);
delete exported.f;
hot("export deleted", useExport);

// These have one map, and a pair each.
const define = (get, set) => Object.defineProperty({ n: 0 }, "v", { get, set, configurable: true });
const owners = [define(() => "a", function (v) { this.n = v & 1; }), define(function () { return this.n; }, () => {})];
const useOwn = (i) => {
  "use strict";
  const owner = owners[i % owners.length];
  owner.v = i;
  return `${owner.v}${owner.n}`;
};
hot("own", useOwn);
owners.push(define(undefined, () => {}), define(() => "only a getter", undefined));
hot("own, with a half missing", useOwn);

const changing = define(() => Object.defineProperty(changing, "v", { get: () => 2 }) && 1);
hot("changed by its getter", (i) => {
  if (i === 30) Object.defineProperty(changing, "v", { get: () => Object.defineProperty(changing, "v", { get: () => 4 }) && 3 });
  return `${changing.v}${changing.v}`;
});
