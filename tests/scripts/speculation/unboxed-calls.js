// What goes wrong in the middle of a recursion whose arguments and result are unboxed.
const warm = (call) => {
  for (let i = 0; i < 3000; i++) call(i);
};
const frames = (error) => error.stack.split("\n").slice(1).map((line) => line.trim().split(" ")[1]).join();

// The result outgrows int32, then becomes a string.
let bottom = 1;
function double(n) {
  return n === 0 ? bottom : double(n - 1) + double(n - 1);
}
warm(() => double(5));
for (bottom of [2 ** 28, 0.25, -0, "ab", undefined, 3n]) console.log(double(4));

// An argument stops being a number, at the ordinary entry and in an inner call.
function halve(n, x, swap) {
  if (n === 0) return x;
  return halve(n - 1, n === 3 && swap ? swap : x / 2, swap);
}
warm(() => halve(6, 0.75));
console.log(halve(6, 64), halve(6, "64"), halve(6, 1, "8"), halve(0, null), halve(0), halve(5, 1, {}), halve(2, -0));

// More parameters than there are registers for, with some missing.
function spread(n, a, b, c, d, e, f, g) {
  return n < 1 ? a + b + c + d + e + f + g : spread(n - 1, b, c + 1, d, e * 1.5, f, g, a) - n;
}
warm((i) => spread(5, i & 7, 1.5, 2, 3, 4, 5, 6));
console.log(spread(9, 1, 2, 3, 4, 5, 6, 7), spread(9, 1, 2), spread(3, 1, 2, 3, 4, 5, 6, 7, 8, 9));

// An exception passes through, is caught halfway, and has every frame in its stack.
function dive(n, fails) {
  if (n === 0 && fails > 0) throw new Error("deep");
  return n === 0 ? 0.5 : dive(n - 1, fails) * 1.5;
}
function guarded(n, fails) {
  try {
    return n === 0 ? dive(2, fails) : guarded(n - 1, fails) + 1;
  } catch (error) {
    if (n < 3) throw error;
    return -n;
  }
}
warm((i) => guarded(5, i % 100 === 0 ? 1 : 0));
console.log(guarded(6, 0), guarded(6, 1));
Error.stackTraceLimit = 9;
try {
  (function outer() { (function inner() { (function innermost() { guarded(2, 1); })(); })(); })();
} catch (error) {
  console.log(frames(error));
}
try {
  (function outer() { dive(7, 1); })();
} catch (error) {
  console.log(frames(error));
}

// The stack overflows, and the function still works.
function sink(n, x) {
  return n === 0 ? x : sink(n - 1, x + 0.5) + 1;
}
warm(() => sink(20, 1));
try {
  sink(-1, 1);
} catch (error) {
  console.log(error.name, frames(error), sink(100, 1));
}

// Two functions call each other, and one of them loses its code.
let step = 1;
const ping = (n, x) => (n <= 0 ? x : pong(n - 1, x * 1.5) + step);
const pong = (n, x) => (n <= 0 ? -x : ping(n - 1, x - 0.5) - 1);
warm(() => ping(12, 1));
for (step of [1, 0.5, "!"]) console.log(ping(13, 2), pong(12, 2));

// A NaN with odd bits does not become a pointer.
const odd = new Float64Array(new BigUint64Array([0xfffe000000000008n]).buffer);
const kept = [null];
function carry(n, x) {
  if (n > 0) return carry(n - 1, n === 2 ? odd[0] : x + 1);
  kept[0] = x;
  return x * 1;
}
warm(() => carry(4, 0.5));
console.log(carry(2, 0.5), kept[0]);
