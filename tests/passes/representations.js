// The counter is an int32 and the total a float64, boxed only to be returned.
// Convert: 2
function f() {
  let total = 0.5;
  for (let i = 0; i < 9; i++) total += i;
  return total;
}
const run = () => f();
