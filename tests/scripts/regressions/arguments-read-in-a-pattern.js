// Strict code may read `arguments` and `eval` inside an assignment's target. It only may not assign to them.
"use strict";
function read() {
  let a, b, c;
  [a = arguments] = [];
  ({ b = typeof eval, [String(arguments).length]: c = (function () { return Array.from(arguments); })(7) } = {});
  return [a.length, b, c];
}
console.log(read(1, 2));
for (const source of [
  "[arguments] = []", "({ eval } = {})", "({ a: arguments = 1 } = {})", "[a = arguments++] = []", "[a = eval, eval] = []",
  "class A { x = [a = arguments] = [] }", "class A { static { [a = () => arguments] = [] } }",
  "class A { x = function () { [a = arguments] = [] } }", "class A { [[a = arguments] = []] = 1 }",
]) {
  try {
    new Function(`"use strict"; ${source}`);
    console.log(source, "is valid");
  } catch (error) {
    console.log(source, error.name);
  }
}
