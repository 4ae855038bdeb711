// A large source is checked on one thread while another finds its scopes. Its size must not change the outcome.
const filler = "void function (a) { return a + 1; };\n".repeat(4000);
const faults = [
  "let twice; let twice;",
  "break nowhere;",
  "class A { m() { return this.#missing; } }",
  "class A { #x; #x; }",
  "function f() { super.x; }",
  "'use strict'; with ({}) {}",
  "/(/;",
  "@sealed class A {}",
  "import 'fs';",
  "const;",
  "var fine = 1;",
];
function outcome(text) {
  try {
    new Function(text);
    return "accepted";
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}
for (const fault of faults) {
  const small = outcome(fault);
  console.log(fault, small.split(":")[0], outcome(`${fault}\n${filler}`) === small);
}
