// Once the call lets go of the inner context, only frame states hold it.
// Allocate: 0, or 1 without context-relaxation
function unknown(x) { return x; }
%NeverOptimizeFunction(unknown);
function f(weight) {
  const weigh = (x) => unknown(x) & weight;
  return weigh(6);
}
const run = () => f(3);
