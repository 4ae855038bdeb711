// Variables are used in place as operands, so each case assigns one while its old value is needed.
function order() {
  let a = 1;
  console.log(a + (a = 10), a);
  console.log(a++ + a++, a, a - --a);
  a += a *= 2;
  console.log(a);
  a = { old: a, twice: [a, a] };
  console.log(a.old, a.twice.join());
  a = a.missing || a.old;
  a = `${a}:${a}`;
  console.log(a);
  let list = [1, 2], first = list, i = 0;
  list[i] = ((list = [3]), (i = 1), 9);
  console.log(first.join(), list.join());
  let f = (x) => "old " + x;
  console.log(f((f = (x) => "new " + x, 1)), f(2));
  let n = 5;
  n = n++;
  switch (n) {
    case (n = 7): console.log("changed"); break;
    case 5: console.log("kept", n);
  }
  let o = { p: 1, o: 2 }, p;
  ({ o, p } = o);
  console.log(o, p);
}
order();

function interrupted() {
  var x = "before";
  try {
    x = { a: 1, b: null.c };
  } catch {}
  try {
    x = 0 || undefined.d;
  } catch {}
  return x;
}
console.log(interrupted());

function constants(x) {
  const TWO = 2;
  const log = [];
  const noisy = { valueOf: () => (log.push("valueOf"), 3) };
  return [1 + x, TWO * x, 1 - x, 10 > x, 1 / -0, -TWO * 0, 4 & noisy, 1 < noisy, log.length].map((v) => Object.is(v, -0) ? "-0" : v).join();
}
console.log(constants("5"), constants(5));

function dense(x) {
  switch (x) {
    case -1: return "minus";
    case 0: return "zero";
    case 1:
    default: return "other";
    case 2: return "two";
    case 2: return "never";
    case 4: return "four";
  }
}
console.log([-1, -0, 1, 2, 2.5, "2", 3, 4, 8 / 2, NaN].map(dense).join());

const deep = { a: { b() { return this === deep.a; } }, none: null };
console.log(deep.a?.b(), (deep?.a.b)(), deep.none?.x.y.z, deep.a.c?.(), delete deep.none?.x, deep.none ?? "fallback");
