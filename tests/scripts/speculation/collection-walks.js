// Hot walks over a Map or Set that is changed on the way, left early, or looked at afterwards.
function walk(map, change) {
  let seen = 0;
  for (const [key, value] of map) {
    seen = (seen * 31 + key + value) % 1000003;
    change(map, key);
  }
  return seen;
}
const changes = {
  none() {},
  overwrite(map, key) { if (map.has(key + 1)) map.set(key + 1, key); },
  removeAhead(map, key) { map.delete(key + 1); },
  shrink(map, key) { if (key === 5) for (let i = 0; i < 60; i++) map.delete(i); },
  grow(map, key) { if (key < 100) map.set(key + 64, 0.5); },
  clear(map, key) { if (key === 9) { map.clear(); map.set(70, 1); } },
};
const filled = () => new Map(Array.from({ length: 64 }, (_, i) => [i, i]));
for (const [name, change] of Object.entries(changes)) {
  const results = new Set();
  for (let round = 0; round < 30; round++) results.add(walk(filled(), change));
  console.log(name, ...results);
}

// The second walk must read the entry again.
function firstTwice(map, value) {
  const before = map.values().next().value;
  map.set("key", value);
  return before + map.values().next().value;
}
// A failed guess has to rebuild the iterator at its place. One that has ended stays so.
function sumAndRest(set, count) {
  const iterator = set.values();
  let sum = 0;
  for (let i = 0; i < count; i++) sum += iterator.next().value;
  set.add(count);
  const after = iterator.next();
  set.delete(count);
  return `${sum} ${after.value} ${after.done}`;
}
function total(collection) {
  let sum = 0;
  collection.forEach((value, key) => { sum += value + key; });
  for (const key of collection.keys()) { sum += key; break; }
  return sum;
}
const one = new Map([["key", 0]]), small = new Set([10, 20, 30]);
let sum = 0;
for (let i = 0; i < 2000; i++) sum += firstTwice(one, i) + sumAndRest(small, 2).length + total(small);
console.log(sum, sumAndRest(new Set([10, "x", 30, 40]), 3), sumAndRest(small, 3), sumAndRest(small, 4), total(filled()));
