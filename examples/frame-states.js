// An addition overflows two inlined calls deep. From its frame state the deoptimizer rebuilds three
// interpreter frames, and an object that the machine code never allocated.
//
//   fanjet --jit-eager --trace-deopt --emit graph --filter label examples/frame-states.js

function Box(content, extra) {
  this.content = content;
  this.next = add(content, 1);
}

function add(a, b) {
  return a + b;
}

function label(content) {
  // `new` adds a constructor frame, and the missing argument an adaptor frame.
  return new Box(content).next;
}

let last;
for (let i = 0; i < 2_000_000; i++) last = label(i);
console.log("In range:", last);
console.log("Overflowing:", label(2147483647));
