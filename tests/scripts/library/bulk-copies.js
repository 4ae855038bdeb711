// Spreading, assigning, freezing, joining and `at`, where their short cuts apply and where they must not.
'use strict';
const log = (...values) => console.log(JSON.stringify(values));
const attempt = action => { try { return action(); } catch (error) { return error.name; } };

const set = new Set([1, 2.5, 'a', 4]), map = new Map([[1, 'one'], ['two', 2]]);
set.delete('a');
log([...set], [0, ...set, ...map], [, ...map.values()], Array.from(set.entries()), new Float32Array(set).join(' | '));
const started = set.values();
started.next();
log([...started], [...started], started.next(), set.add(5).size, started.next());
const grown = new Set([0, 1]), early = grown.values();
early.next();
for (let item = 2; item < 20; item++) grown.add(item).delete(item - 3);
log([...early]);
const keys = map.keys();
keys.next = () => ({ done: true });
log([...keys], [...Object.assign(map.keys(), { extra: 1 })], [...new Set(Array(40).keys())].length);
log([...'aé€😀\ud83d'], [1, ...''], Array.from('ab'), Math.max(...'372'));
const characters = Object.getPrototypeOf(''[Symbol.iterator]()), next = characters.next;
characters.next = function () { const step = next.call(this); return { ...step, value: step.value + '!' }; };
log([...'ab']);
characters.next = next;

class Point { x = 1; #hidden = 2; y = 2.5; static hides = it => #hidden in it; }
const wide = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8 };
const sources = [wide, { a: 1 }, new Point(), null, 'ab', [7], 3, { get a() { return 9; } }, Object.freeze({ a: 1 })];
for (let turn = 0; turn < 3; turn++) {
  const copies = sources.map(source => ({ ...source, a: turn / 2, z: turn }));
  log(copies, copies.some(Point.hides), copies.some(Object.isFrozen), wide.a);
}
let state = { count: 0 };
state = { ...state, count: state.count + 1, before: state };
log(state, { ...wide, ...state, __proto__: null }.count, { ...state, own() { return super.toString === {}.toString; } }.own());

const original = { p: 1, q: 2 }, assigned = Object.assign({}, original, { r: 3 });
assigned.p = 'changed';
log(original, assigned);
Object.defineProperty(Object.prototype, 'q', { set(value) { log('setter', value); }, configurable: true });
log(Object.assign({}, original), { ...original });
delete Object.prototype.q;
log(attempt(() => Object.assign(Object.freeze({}), original)));

const write = (object, value) => attempt(() => (object.a = value));
for (const value of [1, 1.5, 'text']) {
  const [open, sealed, frozen] = [it => it, Object.seal, Object.freeze].map(close => close({ a: 0, get b() { return 1; } }));
  log([open, sealed, frozen].map(it => [write(it, value), it.a, Object.isSealed(it), Object.isFrozen(it), attempt(() => delete it.b)]));
  log(write(Object.freeze(Object.freeze(sealed)), 2), sealed.a, write(Object.create(frozen), 2), Object.getOwnPropertyDescriptor(frozen, 'a'));
}
class Counter { #count = 0; name = 'c'; constructor() { Object.freeze(this); } step() { return ++this.#count; } }
log(new Counter().step(), attempt(() => Object.freeze(/a/g).exec('a')));

const indices = [0, -0, -1, 2, 3, -3, -4, 1.9, -0.5, -1.5, NaN, '1', undefined, null, Infinity, -Infinity, 2 ** 32];
log(indices.map(index => [1, 2, 3].at(index)), [, 1].at(0), [].at.call('xyz', -1), attempt(() => [].at.call(null)));
log([].at.call({ length: 2 ** 40, [2 ** 40 - 1]: 'last' }, -1), attempt(() => [1].at(Symbol())));
log([-2147483648, 0, 1.5, null, '€', [2, 3]].join('é'), [1, 2].join('€'), [1, 2].join(''), [1000, 2].toLocaleString());
log([1, 'a', true, Symbol(), [], null].map(it => Object.prototype.toString.call(it)));
