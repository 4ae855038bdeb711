// A frozen array keeps its store. Everything must read it, and nothing may write it.
const attempt = (what) => {
  try {
    return JSON.stringify(what());
  } catch (error) {
    return error.name;
  }
};
const shifted = Array.from({ length: 70 }, (_, index) => index);
shifted.shift();
const named = Object.assign([3, 1, 2], { extra: 1 });
const makers = [[3, 1, 2], [3.5, -0, NaN], ["b", {}, null], [], new Array(3).fill(7), named, "a-b".match(/(a)-(b)/), shifted];
const readers = [
  (a) => [a[0], a[2], a[-1], a[99], a.length, 0 in a, 99 in a, a.at(-1)],
  (a) => [a.slice(1, 3), [...a].length, [0].concat(a).length, a.indexOf(1), a.includes(NaN), a.includes("b")],
  (a) => [Math.max(...a.slice(0, 3)), Math.min.apply(null, a), a.map((it) => it).length, a.toReversed()[0]],
  (a) => [Object.keys(a).slice(-3), Object.getOwnPropertyDescriptor(a, 0), Object.getOwnPropertyDescriptor(a, "length")],
  (a) => [Object.isFrozen(a), Object.isSealed(a), Object.isExtensible(a), Object.isFrozen(a.slice()), Object.create(a)[1]],
];
const writers = [
  (a) => { "use strict"; a[0] = 9; },
  (a) => { a[0] = 9; a[a.length] = 9; a.length = 0; a.extra = 2; return delete a[0]; },
  (a) => a.push(1), (a) => a.pop(), (a) => a.shift(), (a) => a.unshift(1), (a) => a.splice(0, 1), (a) => a.fill(0).length,
  (a) => a.reverse().length, (a) => a.sort().length, (a) => a.copyWithin(0, 1).length,
  (a) => Object.defineProperty(a, 0, { value: 9 }), (a) => Object.defineProperty(a, 0, { value: a[0] }).length,
  (a) => Object.assign(a, [9]), (a) => Object.setPrototypeOf(a, null), (a) => Object.seal(Object.freeze(a)).length,
];
for (const array of makers) {
  for (const warm of [...readers, ...writers]) for (let i = 0; i < 6; i++) attempt(() => warm([1, 2, 3]));
  const before = JSON.stringify(Object.entries(Object.freeze(array)));
  console.log(writers.map((write) => attempt(() => write(array))).join());
  for (let i = 0; i < 2; i++) console.log(readers.map((read) => attempt(() => read(array))).join());
  console.log(before === JSON.stringify(Object.entries(array)));
}
