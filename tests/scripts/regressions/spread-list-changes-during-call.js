// A call has its own copy of a spread array, whatever then happens to the array.
let list;
const fresh = () => (list = JSON.parse("[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"));
// This rewrites the store in place, to raw doubles that would read as pointers.
const spoil = () => void list.fill(1e-310);

const pushed = { length: 0, set 0(value) { spoil(); } };
const newTarget = Object.defineProperty(function () {}.bind(), "prototype", { get: () => (spoil(), {}) });
function Base(a, b, c, d, e) { this.e = e; }
class Derived extends Base { constructor() { super(...fresh()); } }
class Fields { field = spoil(); constructor(...rest) { this.rest = rest; } }

const callees = {
  late(a, b, c, d, e) { for (let i = 0; i < 2; i++) spoil(); return e; },
  rest({ x = spoil() }, ...rest) { return rest; },
  all({ x = spoil() }) { return [...arguments]; },
  bound: function (...rest) { spoil(); return rest; }.bind(null, 0),
};
const cases = {
  push() { pushed.length = 0; Array.prototype.push.call(pushed, ...fresh()); return pushed[9]; },
  method() { pushed.length = 0; pushed.push = Array.prototype.push; pushed.push(...fresh()); return pushed[9]; },
  max() { list = [{ valueOf: () => (list.fill(7), 1) }, 2, 3, 4, 5]; return Math.max(...list); },
  emptied() { list = [{ toString: () => ((list.length = 0), "a") }, "b", "c", "d"]; return "".concat(...list); },
  forwarded() { list = [null, 1, 2, 3, 4]; return callees.rest.call(...list); },
  getter: () => Reflect.construct(Derived, [], newTarget).e,
  fields: () => new Fields(...fresh()).rest,
};
for (const [name, callee] of Object.entries(callees)) {
  cases[name] = () => callee(...fresh());
  cases[name + " applied"] = () => callee.apply(null, fresh());
}
for (const [name, test] of Object.entries(cases)) {
  const results = new Set();
  for (let i = 0; i < 20; i++) results.add(JSON.stringify(test()));
  console.log(name, ...results);
}
