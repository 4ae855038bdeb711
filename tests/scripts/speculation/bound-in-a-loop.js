// Functions that optimized code binds, which get their `length` and `name` only when asked.
function add(a, b, c = 0) {
  return (this?.base ?? 0) + a + b + c;
}
let last;
function step(turn) {
  const bound = add.bind({ base: 1 }, turn);
  const twice = bound.bind(null, turn === 4500 ? 0.5 : 2);
  if (turn % 1000 === 999) last = twice;
  return bound(1) + twice(3);
}
function run() {
  let sum = 0;
  for (let turn = 0; turn < 5000; turn++) sum += step(turn);
  return `${sum} ${last.name} ${last.length}`;
}
console.log(run());
const early = add.bind(null);
Object.defineProperty(add, "name", { value: "renamed" });
Object.defineProperty(add, "length", { value: 7 });
console.log(run(), early.name, early.length, new (add.bind(null, 1))(2) instanceof add);
Object.setPrototypeOf(add, Object.create(Function.prototype));
console.log(run(), Object.getPrototypeOf(last) === Object.getPrototypeOf(add));
