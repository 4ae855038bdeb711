// Only a frozen array without holes or accessors keeps its store.
const arrays = [
  Object.freeze([1, 2.5, "c"]),
  Object.seal([1, 2, 3]),
  Object.freeze([, 2, 3]),
  Object.freeze([]),
  Object.freeze(Object.defineProperty([1, 2, 3], 1, { get: () => "got" })),
  Object.freeze(Object.assign([], { 2: "c", 4000000000: "far" })),
  Object.preventExtensions([1, 2, 3]),
];
delete arrays[6][0];
for (const array of arrays) {
  const read = new Function("array", "return [array[0], array[1], array[2], array.length]");
  for (let i = 0; i < 30; i++) read(arrays[0]);
  let seen;
  for (let i = 0; i < 30; i++) seen = read(array);
  console.log(seen);
}

const steps = Object.freeze([[0, 1], [1, 0], [2, 5]].map(Object.freeze));
let sum = 0;
for (let i = 0; i < 40; i++) {
  for (const [x, y] of steps) sum += x * y + arrays[1][1];
  arrays[1][1] = i;
}
console.log(sum);
