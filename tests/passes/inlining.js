// A constructor, a getter and a method leave no call, and their frames nest in the frame states.
// Call[: 0, or 3 without inlining
class Box {
  constructor(value) { this.value = value; }
  get doubled() { return this.value * 2; }
  plus(other) { return this.value + other; }
}
function f(n) { const box = new Box(n); return box.plus(box.doubled); }
const run = () => f(3);
