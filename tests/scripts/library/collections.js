// Iterators keep their place while a table grows, shrinks and is cleared.
const map = new Map(Array.from({ length: 200 }, (_, key) => [key, `v${key}`]));
const entries = map.entries();
for (let count = 0; count < 50; count++) entries.next();
for (let key = 0; key < 190; key++) if (key !== 70) map.delete(key);
console.log(entries.next().value.join(), entries.next().value.join());
map.clear();
map.set("after", 1);
console.log(entries.next().value.join(), entries.next().done);
map.set("too late", 2);
console.log(entries.next().done);

const work = new Set([1]);
work.forEach((value) => value < 300 && work.delete(value) && work.add(value + 1));
console.log([...work].join());

const half = 0.5;
const keys = new Map([[half + half, "one"], [-0, "zero"], [NaN, "nan"], ["ab".repeat(20), "text"]]);
console.log(keys.get(1), keys.get(0), keys.get(0 / 0), keys.get("ab".repeat(13) + "ab".repeat(7)), keys.get("1"));
console.log(Object.is([...keys.keys()][1], 0));

// A cache that evicts its least recently used key.
const cache = new Map();
let hits = 0;
for (let step = 0; step < 5000; step++) {
  const key = (step * step) % 401;
  if (cache.delete(key)) hits++;
  cache.set(key, step);
  if (cache.size > 100) cache.delete(cache.keys().next().value);
}
console.log(hits, cache.size, [...cache.keys()].slice(0, 5).join());

const small = new Set([3, 1, 9]), odd = { size: 4, has: (value) => value < 8, keys: () => [1, 3, 5, 7].values() };
for (const name of ["union", "intersection", "difference", "symmetricDifference"]) {
  console.log(name, [...small[name](odd)].join(), [...small[name](new Set([9, 2]))].join());
}
console.log(small.isSubsetOf(odd), small.isSupersetOf(new Set([9])), small.isDisjointFrom(new Set([2])));

console.log([...Map.groupBy([1, 2, 3, 4, 5], (value) => value % 2)].join(" "));
console.log(Object.entries(Object.groupBy("hello", (letter, index) => (index < 2 ? "head" : letter))).join(" "));

const weak = new WeakMap(), held = Array.from({ length: 50 }, () => ({}));
for (let round = 0; round < 2000; round++) weak.set(round % 40 ? {} : held[round / 40], [round]);
console.log(held.reduce((sum, key) => sum + weak.get(key)[0], 0), weak.delete(held[0]), weak.has(held[0]));
