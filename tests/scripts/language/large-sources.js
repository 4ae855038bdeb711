// Deep nesting and long chains either work or are refused with an error that can be caught.
const run = eval;
const nest = (open, middle, close, count) => open.repeat(count) + middle + close.repeat(count);
globalThis.one = 1;
globalThis.self = { get next() { return this; }, call() { return this; }, value: 7 };

console.log(run(nest("[", "1", "]", 1000)).flat(Infinity)[0]);
console.log(run(nest("(function () { return ", "2", "})()", 1000)));
console.log(run(nest("!", "one", "", 1000)));
console.log(run(nest("one + ", "0", "", 10000)));
console.log(run(nest("one && ", "3", "", 10000)));
console.log(run(nest("if (!one) 0; else ", "4", "", 10000)));
console.log(run(nest("", "self", ".next.call()", 5000) + ".value"));
console.log(run("[" + "one,".repeat(70000) + "]").length);
console.log(run("((...all) => all.length)(" + "one,".repeat(1000) + ")"));
console.log(Function(Array.from({ length: 66000 }, (_, i) => `var v${i} = ${i};`).join("") + "return v1 + v65999")());

// A slash after a brace may open a pattern, whose brackets and quotes do not count, or divide.
console.log(run("{} /[`'(]/.source"), run("({ valueOf: () => 8 } / 2 / 2)"));

for (const source of [nest("[", "", "]", 1e6), nest("function f() {", "", "}", 1e5), nest("- ", "1", "", 1e6), "{} /`/;" + "(".repeat(1e6)]) {
  try {
    run(source);
  } catch (error) {
    console.log(error instanceof SyntaxError || error instanceof RangeError);
  }
}
