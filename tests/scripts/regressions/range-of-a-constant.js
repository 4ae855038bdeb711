// A value that turns out to be a constant outside a branch's range must not narrow the type of the same sum elsewhere.
function sums(start, y) {
  const box = { value: 5 };
  const value = box.value;
  y &= 7;
  if (value < (start & 3)) return value + y;
  return [value + y];
}
for (let i = 0; i < 20; i++) sums(i, i);
console.log(sums(3, 6));
