// Surplus arguments survive in an adaptor frame, and a receiver in a constructor frame.
// ArgumentsAdaptor(: 1
// Allocate: 0
function Count(first) { this.total = first + arguments.length; }
function f(n) { return new Count(n, 2, 3).total; }
const run = () => f(1);
