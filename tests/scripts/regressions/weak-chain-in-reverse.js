// flags: --expose-gc
// Each entry's key is reached only through a later entry, in the other table.
const tables = [new WeakMap(), new WeakMap()];
let last = { count: 0 };
for (let count = 1; count <= 3000; count++) {
  const next = { count };
  tables[count % 2].set(next, last);
  last = next;
}
gc();
let sum = 0;
for (let link = last; link; link = tables[link.count % 2].get(link)) sum += link.count;
console.log(sum);
