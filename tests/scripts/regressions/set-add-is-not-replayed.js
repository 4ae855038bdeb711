// A check that fails after a direct call must not go back before it.
function visit(seen, key, weight) {
  const next = key + 1;
  const isNew = !seen.has(next);
  seen.add(next);
  return isNew ? weight + 1 : -1;
}
const seen = new Set();
for (let i = 0; i < 30000; i++) visit(seen, i >> 1, 1);
console.log(visit(seen, -7, 0.5));
