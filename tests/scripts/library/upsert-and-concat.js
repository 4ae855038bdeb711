// `getOrInsert`, `getOrInsertComputed` and `Iterator.concat`.
const failure = (f) => { try { f(); } catch (error) { return error.name; } };
const map = new Map([[1, "one"]]), weak = new WeakMap();
console.log(map.getOrInsert(1, "other"), map.getOrInsert(2, "two"), map.getOrInsertComputed(-0, (key) => key));
console.log(map.getOrInsertComputed(3, (key) => { map.set(key, "inner"); return "outer"; }), map);
console.log(weak.getOrInsert(map, 1), weak.getOrInsertComputed(map, () => 2), failure(() => weak.getOrInsert(1, 1)));
console.log(failure(() => map.getOrInsertComputed(1, "no function")));

function* noisy(name) { try { yield name; yield name; } finally { console.log("closed", name); } }
console.log([...Iterator.concat([1], new Set([2, 3]), [])], failure(() => Iterator.concat("text")));
for (const item of Iterator.concat(noisy("first"), noisy("second"), noisy("third"))) if (item === "second") break;
