// Optimized code reads and writes a property of the global object as the variable that it is, until it is redefined.
globalThis.counter = 0;
globalThis.step = 1;
function run() {
  for (let turn = 0; turn < 5000; turn++) globalThis.counter = globalThis.counter + globalThis.step;
  return globalThis.counter;
}
console.log(run(), run());
globalThis.step = 0.5;
console.log(run());
Object.defineProperty(globalThis, "counter", { writable: false });
console.log(run());
delete globalThis.counter;
console.log(run());
Object.defineProperty(globalThis, "step", { get: () => 2 });
globalThis.counter = 0;
console.log(run());
