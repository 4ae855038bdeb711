// Counting with a Map, a Set, a plain object, and a table with open addressing.
function run() {
  const names = Array.from({ length: 5000 }, (_, n) => `name${n}`);
  const byName = new Map(), recent = new Set(), plain = {};
  const keys = new Int32Array(1 << 16), counts = new Int32Array(keys.length);
  for (let i = 0, seed = 1; i < 400000; i++) {
    seed = (seed * 75 + 74) % 65537;
    const name = names[seed % 5000], key = 1 + (seed % 40000);
    byName.set(name, (byName.get(name) ?? 0) + 1);
    plain[name] = (plain[name] ?? 0) + 2;
    if (!recent.delete(seed & 4095)) recent.add(seed & 4095);
    let slot = Math.imul(key, 0x9e3779b1) >>> 16;
    while (keys[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) & 0xffff;
    keys[slot] = key;
    counts[slot]++;
  }
  return byName.get("name7") + plain.name8 + recent.size + counts[keys.indexOf(9)];
}
const EXPECTED = 2294;
