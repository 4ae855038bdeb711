// Code from `eval`, and code inside `with`, keeps its own realm when it is inlined into another's.
const other = require("node:vm").runInNewContext(`({
  TypeError, Array, eval,
  make(object) {
    eval("var calls = 0");
    with (object) return eval("(value) => { const read = () => [value.length + extra + calls++]; return read(); }");
  },
})`);
const measure = other.make({ extra: 1 });
const seen = new Set();
function probe(value) {
  const local = "local";
  try {
    const result = eval("measure(value)");
    seen.add(`${result instanceof other.Array} ${eval("[local]") instanceof Array}`);
    return result[0];
  } catch (error) {
    seen.add(`${error instanceof other.TypeError} ${error instanceof TypeError}`);
    return 0;
  }
}
let sum = 0;
for (let turn = 0; turn < 1000; turn++) sum += probe(turn % 400 == 399 ? null : "ab");
console.log(sum, ...seen);
// Another realm's `eval` is never direct.
console.log((function (eval) { const hidden = 1; return eval("typeof hidden"); })(other.eval));
