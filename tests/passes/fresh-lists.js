// A rest array that is spread into a call, and a literal that is searched, are never made.
// Allocate: 0
// Generic: 0
const pick = (a, b) => b;
const forward = (...rest) => pick(0, ...rest);
function f(name) { return ["a", "b"].includes(forward(name)); }
const run = () => f("b");
