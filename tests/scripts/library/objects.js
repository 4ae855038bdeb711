// Listing properties sees the changes that getters make on the way.
const changing = {
  get first() {
    delete this.second;
    Object.defineProperty(this, "hidden", { enumerable: true });
    this.added = 4;
    return 1;
  },
  second: 2,
  third: 3,
};
Object.defineProperty(changing, "hidden", { value: "shown", configurable: true });
console.log(Object.entries(changing).join(" "));

const symbol = Symbol("key"), order = [];
const target = { set b(value) { order.push("b"); }, set [symbol](value) { order.push("symbol"); } };
Object.assign(target, { [symbol]: 0, b: 0, a: 1 }, null, "hi");
console.log(order.join(), Reflect.ownKeys(target).map(String).join());

const sealed = Object.seal({ count: 1 });
console.log(Object.isSealed(sealed), Object.isFrozen(sealed), Reflect.set(sealed, "count", 2), Reflect.set(sealed, "other", 2));
console.log(Reflect.setPrototypeOf(sealed, null), Reflect.deleteProperty(sealed, "count"), sealed.count);
console.log([null, [], new Map(), new Error(), Object(1), [].keys()].map((value) => ({}).toString.call(value)).join(""));

function Point(x, y, z) { this.text = `${x},${y},${z}`; }
const bound = Point.bind(null, 1).bind(null, 2);
console.log(bound.name, bound.length, new bound(3).text, new bound() instanceof Point, new Point() instanceof bound);

const add = new Function("a", "b = 2", "return a + b");
console.log(add(1), add.name, String(add));
try {
  new Function("/*", "*/) {");
} catch (error) {
  console.log(error.name);
}
console.log((0, eval)("var fromEval = 5; fromEval * 2"), globalThis.fromEval);
console.log(Symbol.for("a") === Symbol.for("a"), Symbol.keyFor(Symbol.for("a")), Symbol.keyFor(symbol), Symbol().description);

// A spread copy may share its source's map, but nothing else.
const grown = { first: 1 };
for (const name of "abcdefgh") grown[name] = name;
const copy = { ...grown, first: 0.5 };
copy.h = "changed";
copy.last = true;
console.log(Object.values(grown).join(), Object.values(copy).join());
class Secret extends Object { #hidden = 1; shown = 2; static has = (object) => #hidden in object; }
const secret = Object.setPrototypeOf(new Secret(), Object.prototype);
console.log(Secret.has({ ...secret }), Object.isFrozen({ ...Object.freeze({ key: 1 }) }), Object.keys({ ...{ 0: 1, key: 2 } }).join());
