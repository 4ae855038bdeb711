// Each array method gives the same on every elements kind as on an object that only looks like an array.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const makers = [() => random(9), () => random(9) + 0.5, () => "s" + random(9), () => [undefined, NaN, -0, null][random(4)]];
const item = (kinds) => makers[random(kinds)]();
const show = (value) => {
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  let text = "";
  for (let index = 0; index < value.length; index++) text += (index in value ? show(value[index]) : "_") + " ";
  return `[${text}]`;
};
const at = (length) => random(2 * length + 3) - length - 1;
const calls = {
  push: () => [item(4), item(2)],
  pop: () => [],
  shift: () => [],
  unshift: () => [item(3)],
  splice: (length) => [random(2) * at(length), random(4), ...[item(2), item(4)].slice(random(3))],
  slice: (length) => [at(length), at(length)],
  fill: (length) => [item(4), at(length), at(length)],
  copyWithin: (length) => [at(length), at(length), at(length)],
  reverse: () => [],
  indexOf: (length) => [item(4), at(length)],
  lastIndexOf: (length) => [item(4), at(length)],
  includes: () => [item(4)],
  join: () => ["-"],
  at: (length) => [at(length)],
  sort: () => [],
  toSorted: () => [(a, b) => String(a).length - String(b).length],
  toReversed: () => [],
  toSpliced: (length) => [at(length), random(3), item(4)],
  map: () => [(value, index) => (index % 5 ? value : index / 2)],
  filter: () => [(value) => value > 3],
  flatMap: () => [(value, index) => (index % 2 ? [value, , value] : value)],
  reduceRight: () => [(total, value) => total + value, ""],
};
const names = Object.keys(calls);
let checksum = 0;
for (let round = 0; round < 60; round++) {
  const array = [], like = { length: round % 6 ? random(12) : 200 }, kinds = 1 + random(4), holey = random(3) === 0;
  for (let index = 0; index < like.length; index++) if (!holey || random(4)) array[index] = like[index] = item(kinds);
  if (holey) array.length = like.length;
  for (let step = 0; step < 12; step++) {
    const name = names[random(names.length)], args = calls[name](array.length);
    const [fast, slow] = [array, like].map((target) => show(Array.prototype[name].apply(target, args)) + show(target));
    if (fast !== slow) console.log("differs:", name, fast, slow);
    for (let index = 0; index < fast.length; index++) checksum = (checksum * 31 + fast.charCodeAt(index)) | 0;
  }
}
console.log(checksum);

console.log(show([1, 2].concat([0.5, , 1.5], "a", [[3]], { length: 1, 0: "b", [Symbol.isConcatSpreadable]: true })));
console.log(show([1, [2, [3, [4]]], , 5].flat(2)), show(Array.from({ length: 3 }, (_, index) => index / 2)));

const cyclic = [1, 2];
cyclic.push([cyclic, 3]);
console.log(cyclic.join("+"));

class Stack extends Array {}
const stack = Stack.from([3, 1, 2]);
console.log([stack.map(String), stack.slice(), stack.concat(), stack.toSorted()].map((made) => made instanceof Stack).join());

// An argument may shrink the array while it is being converted.
const shrinking = [1, 2, 3, 4, 5];
console.log(show(shrinking.slice({ valueOf: () => (shrinking.length = 2) - 1 })));

// Sorting is stable, and a comparator that lies or meddles loses no element.
const records = Array.from({ length: 500 }, (_, order) => ({ key: random(10), order })).sort((a, b) => a.key - b.key);
console.log(records.every((b, index, all, a = all[index - 1]) => !a || a.key < b.key || (a.key === b.key && a.order < b.order)));
const shuffled = Array.from({ length: 300 }, (_, index) => index);
shuffled.sort(() => ((shuffled.length = 0), random(3) - 1));
console.log(new Set(shuffled).size);

const queue = Array.from({ length: 1000 }, (_, index) => ({ index }));
for (let index = 1000; index < 5000; index++) queue.push({ index: queue.shift().index + 1000 });
console.log(queue.length, queue[0].index, queue.at(-1).index);
