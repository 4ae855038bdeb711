function attempt(f) {
  try {
    console.log(String(f()));
  } catch (error) {
    console.log(error.name);
  }
}
const log = [];
const key = (name) => (log.push("key " + name), name);
class Base {
  static count = 0;
  [key("a")] = log.push("field a");
  #secret = 1;
  static #made = 0;
  static { log.push("static block " + this.name); }
  constructor(label = log.push("parameter")) { Base.#made++; this.kind = new.target.name; }
  get #double() { return this.#secret * 2; }
  set #double(value) { this.#secret = value / 2; }
  #bump() { return ++this.#double; }
  reveal() { return [this.#bump(), this.#secret]; }
  static has(object) { return #secret in object; }
  static made() { return this.#made; }
  describe() { return "base"; }
}
class Derived extends Base {
  arrow = () => super.describe();
  constructor() { const start = () => super(); start(); }
  describe() { return "derived of " + super["describe"](); }
}
const item = new Derived();
console.log(log.join());
console.log(item.kind, item.describe(), item.arrow(), item.reveal().join(), Base.has(item), Base.has({}), Base.made());
attempt(() => Derived.made());
attempt(() => Base.prototype.reveal.call({}));
attempt(() => Base());
attempt(() => new (class extends Base { constructor() { this.x = 1; } })());
attempt(() => new (class extends Base { constructor() { super(); super(); } })());
attempt(() => new (class extends Base { constructor() { try { return 1; } catch { return {}; } } })());
attempt(() => new (class extends Base { constructor() { try { return; } finally { super(); } } })().describe());
attempt(() => new (class extends Array {})(1, 2, 3).map((x) => x * 2));

// Each evaluation of a class has its own private names.
const [One, Two] = [0, 1].map(() => class { #x; static owns(o) { return #x in o; } });
console.log(One.owns(new One()), One.owns(new Two()));

const symbol = Symbol("s");
const named = { plain: () => {}, [symbol]() {}, 1: class {}, get g() {}, __proto__: { up: () => "up" }, down() { return super.up(); } };
console.log(named.plain.name, named[symbol].name, named[1].name, Object.getOwnPropertyDescriptor(named, "g").get.name, named.down());
console.log(String(Base.has), Base.length);

const tag = (strings) => strings;
const site = () => tag`a${0}\n`;
console.log(site() === site(), site().raw.join("|"), Object.isFrozen(site()), tag`\u`[0]);
