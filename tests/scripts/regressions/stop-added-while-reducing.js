// Typing proves a node of the loop impossible, and only later that the path to it is dead.
function f(a, b) {
  let turns = 0;
  for (let i = 255; i == a && turns < 3; i += -2147483648, turns++) {
    b = (((a % b != b / 255 ? 2147483647 : 255) != -1 ? a & b : 7) != 1
      ? ((a >> b != (b != b ? b : 1) ? b >> 7 : 255) >= b ? 7 : 7)
      : 7) + i;
  }
  return b;
}
for (let a = 1; a <= 5; a++) console.log(f(a & 3, -2147483648));
const values = [255, 0, -1, 1, 7, 1, -2147483648, 2147483647];
console.log(values.flatMap((a) => values.map((b) => f(a, b))).join());
