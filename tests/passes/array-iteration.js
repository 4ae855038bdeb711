// Neither `for…of` nor destructuring of an array allocates an iterator.
// Allocate: 0
// Call: 0
function f(pairs) {
  let bits = 0;
  for (const [a, b] of pairs) bits ^= a & b;
  return bits;
}
const run = () => f([[1, 2], [3, 4]]);
