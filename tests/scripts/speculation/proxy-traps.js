// Traps that optimized code has inlined, and then what it assumed ends, also in the middle of a trap.
function attempt(operation) {
  try {
    return operation();
  } catch (error) {
    return error.name;
  }
}
function repeat(operation) {
  let sum = 0;
  for (let turn = 0; turn < 3000; turn++) sum += operation(turn);
  return sum;
}

let during = () => {};
const target = { x: 1, y: 0 };
const handler = {
  get(object, key, receiver) {
    const value = Reflect.get(object, key, receiver) + object.y;
    during();
    return value + 1;
  },
  set(object, key, value) {
    object[key] = value;
    return value >= 0;
  },
};
const { proxy, revoke } = Proxy.revocable(target, handler);
const read = () => proxy.x;
function write(value) {
  "use strict";
  proxy.x = value;
  return 1;
}
console.log(repeat(read), repeat(write), repeat(read), attempt(() => write(-1)));
target.x = 0.5;
console.log(repeat(read));
// The invariant is checked after the trap, even if the trap deoptimizes its caller.
during = () => Object.freeze(target);
console.log(attempt(read), attempt(() => write(7)));
handler.get = () => 0.5;
console.log(repeat(read));
delete handler.get;
console.log(repeat(read));
revoke();
console.log(attempt(read), attempt(() => write(1)));

class Shape {}
const classify = (value) => (value instanceof Shape ? 1 : 0) + (Array.isArray(value) ? 2 : 0);
const plain = [new Shape(), [], {}, 1];
console.log(repeat((turn) => classify(plain[turn & 3])));
console.log(classify(new Proxy(new Shape(), {})), classify(new Proxy([], {})), classify(Object.create(null)));
console.log(repeat((turn) => classify(plain[turn & 3])));
console.log(classify(Object.create(new Proxy(new Shape(), {}))));
