// Calls inside `with`, and an inlined direct `eval`, need only their realm. So only the context that `eval` sees is made.
// Allocate[Context(Function, 1)]: 0, or 1 without context-relaxation
// Allocate[Context: 1
function opaque(value) {
  return value;
}
%NeverOptimizeFunction(opaque);
function evaluate(text) {
  return eval(text);
}
function f(scope, step) {
  const add = (value) => value + step;
  with (scope) return opaque(add(size)) + evaluate("1");
}
function run() {
  f({ size: 2 }, 1);
}
