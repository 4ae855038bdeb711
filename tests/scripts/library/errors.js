// Built-ins word their errors as node does, and a stack names the frames that led to it.
for (const work of [
  () => [].map(3),
  () => [].map.call(null),
  () => [].reduce(() => {}),
  () => [].sort(1),
  () => [].with(3),
  () => new Array(-1),
  () => Array.from(null),
  () => new Set({}),
  () => Map(),
  () => Map.prototype.get.call({}),
  () => new WeakMap().set(Symbol.for("registered")),
  () => new Set().union({}),
  () => Object.create(1),
  () => Object.defineProperty({}, "key", { get: 1 }),
  () => Object.freeze([1]).push(2),
  () => Reflect.ownKeys(1),
  () => Symbol.keyFor("text"),
  () => Function.prototype.apply.call(1),
  () => new Iterator(),
]) {
  try {
    work();
    console.log("nothing was thrown");
  } catch (error) {
    console.log(String(error));
  }
}

const aggregate = new AggregateError(new Set([1, 2]), "both", { cause: "why" });
console.log(Reflect.ownKeys(aggregate).join(), aggregate.errors.join(), aggregate.cause);
console.log(Error.isError(aggregate), Error.isError(Object.create(Error.prototype)));

// The directory differs from machine to machine.
const lines = (error) => error.stack.split("\n").map((line) => line.trim().replace(/\(.*errors\.js/, "(")).join(" | ");
class Refusal extends Error {
  constructor(message) {
    super(message);
    this.name = "Refusal";
  }
}
function inner(make) { return make(); }
function outer(make) { return inner(make); }
Error.stackTraceLimit = 2;
console.log(lines(outer(function refuse() { return new Refusal("no"); })));
console.log(lines(outer(function capture() {
  const target = { message: "plain" };
  Error.captureStackTrace(target, capture);
  return target;
})));
Error.stackTraceLimit = 0;
console.log(new RangeError("bare").stack);
aggregate.stack = "replaced";
console.log(aggregate.stack);
