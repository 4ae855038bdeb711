// `at`, `indexOf` and `includes` are compiled for the common operands, and must notice the others.
const marker = {};
function after(body, usual, ...unusual) {
  for (const [array, value] of unusual) {
    const f = new Function("array", "value", "marker", body);
    for (let i = 0; i < 30; i++) f(usual, i % 3, marker);
    console.log(f(array, value, marker));
  }
}
const ints = [4, 0, 2, 2], holey = [4, , 2];
after("return array.at(value)", ints, [ints, -1], [ints, -4], [ints, -5], [ints, 4], [ints, 1.5], [ints, -0], [ints, -(2 ** 31)]);
after("return array.at(value)", holey, [holey, 1], [[0.5, , 1], -2]);
after(
  "return [array.indexOf(value), array.includes(value)]",
  ints,
  ...[2, 9, -0, 4 * Math.fround(0.5), "2", NaN, undefined].map((value) => [ints, value]),
  [[], 0], [holey, undefined], [[0.5, 2], 2], [[null, 2], 2],
);
const objects = [null, marker, "a"];
after("return Array.isArray(marker) || typeof marker === 'object' && marker && array.indexOf(array)", objects, [objects], [[]]);
function finds(array) {
  return [array.indexOf(marker), array.includes(marker), array.includes({})];
}
for (let i = 0; i < 30; i++) finds(objects);
console.log(finds(objects), finds([1, "a"]));
Array.prototype[1] = 7;
after("return [array.at(1), array.indexOf(7)]", holey, [holey]);
