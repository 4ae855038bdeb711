// All of a class is strict, even the parts that a sloppy function evaluates.
const frozen = Object.freeze({ a: 1, 0: 1 });
const cases = [
  function () { class A extends (leaked = Object) {} },
  function () { class A { [frozen.a = 2]() {} } },
  function () { class A { [frozen[0]++] = 1; } },
  function () { class A { [delete frozen.a]() {} } },
  function own() { class A { [own = 1]() {} } },
  function () { class A { [class { [frozen.b = 2]() {} }]() {} } },
  function () { frozen.a = 2; class A {} frozen.a = 3; frozen[0] = 3; delete frozen.a; },
  // As in V8, a value that the global object only inherits is no declaration.
  function () { "use strict"; valueOf = 1; },
];
for (const run of cases) {
  const outcomes = new Set();
  for (let i = 0; i < 20; i++) {
    try { run(); outcomes.add("no error"); } catch (error) { outcomes.add(String(error)); }
  }
  console.log(...outcomes);
}
