// The sum wraps. The product could pass 2 ** 53, so it keeps its check.
// CheckedAdd: 0, or 2 without truncation
// CheckedMul: 1
function f(a, b, c) { return ((a + b + c) | 0) ^ ((a * b) | 0); }
const run = () => f(1, 2, 3);
