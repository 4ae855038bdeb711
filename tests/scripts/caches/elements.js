// One load site and one store site meet every kind, and every way of being out of the ordinary.
const load = (a, i) => a[i], store = (a, i, value) => { a[i] = value; return a; };
for (let i = 0; i < 4; i++) load(store([1, 2], 0, i), 1), load(store([1, , 2], 1, i), 3);

console.log(store([1, 2], 2, 3), store([1, 2], 4, 3), store([1, 2], 0, 0.5), store([0.5], 0, "s"), store([1], 0, -0));
console.log(store([1], -1, 2), store([1], 0.5, 2), store([1], -0, 2), store([1], "0", 2), store({}, 0, 1));
console.log(load([1, 2], 4 / 4), load([0.5, , 1], 1), load("abc", 1), load("abc", 3), load([1], -1), load(5, 0));
console.log(store(Object.freeze([1]), 0, 2), store(Object.preventExtensions([1, , 3]), 1, 2), store(Object.seal([1]), 1, 2));
console.log(store(new Uint8Array(1), 0, 257), store(new Uint8ClampedArray(1), 0, 2.5), store(new Int16Array(1), 1, 1));
console.log(store(new Float32Array(1), 0, "0.5"), load(new Uint32Array([-1]), 0), load(new Int8Array(1), -1));

const buffer = new ArrayBuffer(8), view = new Int32Array(buffer), read = (a) => a[1], write = (a) => { a[1] = 5; };
for (let i = 0; i < 4; i++) write(view), read(view);
const moved = new Int32Array(buffer.transfer());
moved[1] = 6;
write(view);
console.log(read(view), read(moved));

function aliased(a) { store(arguments, 0, "changed"); return a; }
console.log(aliased("original"));

// The spread and `apply` may read a list in place, but the callee must not see it change.
const list = [3, 1, 2];
function scribble(first) { list.fill(0); return [first, ...arguments].join(); }
console.log(scribble.apply(null, list), scribble.apply(null, [1, , 0.5]));

const seen = [];
Object.defineProperty(Array.prototype, 1, { get: () => "inherited", set(value) { seen[0] = value; }, configurable: true });
const results = [load([1, , 2], 1), store([1], 1, "caught").length, seen[0]];
delete Array.prototype[1];
console.log(results);
