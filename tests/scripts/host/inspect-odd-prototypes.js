const { inspect } = require("util");
const under = (prototype, value) => Object.setPrototypeOf(value, prototype);
function Legacy() {}
for (const prototype of [null, Object.prototype, Legacy.prototype]) {
  for (const value of [[1], Uint8Array.of(1, 2), new Map([[1, 2]]), new Set([1]), Object(1), new WeakSet()]) console.log(under(prototype, value));
}
console.log(under(null, /a/g), under(Object.prototype, /a/g), under(Object.prototype, new Date(0)));
console.log(String.prototype, Number.prototype, Boolean.prototype, Array.prototype, Map.prototype, Error.prototype);
console.log({ [Symbol("a\nb'")]: 1 }, Object.defineProperty(function () {}, "name", { value: 5 }), class { static name() {} });
console.log(inspect([Object.assign(/a/, { b: 1 }), under(null, new Int8Array(1))], { depth: 0 }));
