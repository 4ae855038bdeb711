// Methods at polymorphic sites, through an inheritance chain.
class Constant {
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
}
class Variable {
  evaluate(scope) { return scope.x; }
}
class Binary {
  constructor(left, right) { this.left = left; this.right = right; }
  evaluate(scope) { return this.combine(this.left.evaluate(scope), this.right.evaluate(scope)) & 0xffff; }
}
class Sum extends Binary {
  combine(a, b) { return a + b; }
}
class Mix extends Binary {
  combine(a, b) { return a ^ (b >> 1); }
}
function build(depth, seed) {
  if (depth === 0) return seed % 3 ? new Constant(seed) : new Variable();
  return new (seed % 5 < 3 ? Sum : Mix)(build(depth - 1, seed * 2), build(depth - 1, seed * 2 + 1));
}
function run() {
  const tree = build(8, 1), scope = { x: 0 };
  let total = 0;
  for (; scope.x < 6000; scope.x++) total += tree.evaluate(scope);
  return total;
}
const EXPECTED = 199466137;
