// How each kind of value is named.
class Animal { legs = 4; #secret = 1; get name() { return "x"; } }
class Dog extends Animal { static count = 1; }
class Stack extends Array {}
class Registry extends Map {}
class Tagged { get [Symbol.toStringTag]() { return "Label"; } }
function Old() { this.x = 1; }
const bare = Object.create(null);
const show = (...values) => values.forEach((value) => console.log(value));
show(undefined, null, -0, [-0, NaN, 1e21, true], Symbol("s"), [Symbol(), Symbol.iterator]);
show(Animal, Dog, class {}, new Dog(), new Old(), Old, () => {}, function* walk() {}, Math.max, Old.bind(null));
show(Object.assign(() => {}, { a: 1 }), Animal.prototype, Dog.prototype, new (class {})(), Object.setPrototypeOf(function f() {}, null));
show(bare, Object.assign(Object.create(null), { a: 1 }), Object.create(bare), Object.create({ a: 1 }), [[[bare, Object.assign(Object.create(null), { a: 1 })]]]);
show(Stack.of(1, 2), new Registry([[1, 2]]), new Tagged(), { [Symbol.toStringTag]: "Own" }, Math, JSON, [[[new Dog(), Stack.of(1), [1], new Tagged()]]]);
show(new Map(), new Map([["a", { b: 1 }], [{ c: 2 }, new Set([1, "2"])]]), new Set(), new WeakMap(), new WeakSet());
show(Object.assign(new Set([1]), { extra: 1 }), new Set(Array.from({ length: 102 }, (_, n) => n)).size);
show({ get a() { return 1; }, set b(value) {}, get c() { return 1; }, set c(value) {} });
show(Object(1), Object(-0), Object("ab"), Object(false), Object(Symbol("s")), Object.assign(Object("ab"), { c: 1 }));
show(/a\/b/gi, Object.assign(/a/, { b: 1 }), "abc".match(/(?<mid>b)/), new Date(0), new Date(NaN), [new Date(1e12)], new (class Day extends Date {})(0));
show(new Uint8Array(0), Int16Array.of(1, -2), Float64Array.of(0.5, -0), new Uint8Array(120), new ArrayBuffer(3), new DataView(new ArrayBuffer(4), 1));
show((function () { return arguments; })(1, "b"), (function* () {})(), [1].values(), "a"[Symbol.iterator](), [1].values().map((x) => x));
const map = new Map([["a", 1], ["b", 2], ["c", 3]]), started = map.entries();
started.next();
show(map.keys(), map.values(), started, new Set([1, 2]).values(), new Set([1]).entries(), new Map().keys());
show({ [Symbol.for("nodejs.util.inspect.custom")]: () => "mine\nlines" }, [{ [Symbol.for("nodejs.util.inspect.custom")]: (depth) => ({ depth }) }]);

// Stacks name files, so these errors have their own.
const withStack = (error, frames = "") => Object.assign(error, { stack: error.stack.split("\n    at")[0] + frames });
class Refusal extends Error {}
class ParseError extends SyntaxError {}
class NamedError extends Error { constructor(message) { super(message); this.name = "NamedError"; this.code = 7; } }
show(withStack(new Error("plain")), withStack(new Refusal("no")), withStack(new ParseError("bad")), withStack(new NamedError("why")));
show(withStack(new TypeError("outer", { cause: withStack(new Error("inner"), "\n    at f (a.js:1:1)") }), "\n    at g (b.js:2:2)"));
show({ error: withStack(new RangeError("two\nlines"), "\n    at f (a.js:1:1)") }, withStack(new AggregateError([1, 2], "all")), withStack(new Error()));
