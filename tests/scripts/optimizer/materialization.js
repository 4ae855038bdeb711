// Objects that optimized code never made come back whole when a check fails.
class Point { constructor(x, y) { this.x = x; this.y = y; this.partner = null; } }
function knot(n, odd) {
  const a = new Point(n + 0.5, n), b = new Point(a.x * 2, 1);
  a.partner = b;
  b.partner = a;
  const list = [a.x, 2, b.x], same = [a, a];
  let count = n;
  const next = () => ++count;
  next();
  const late = odd.value;
  if (late !== 1) return [a.partner.partner === a, same[0] === same[1], b.x, list, next(), late].join();
  return a.partner.x + list[1] + next();
}
let sum = 0;
for (let i = 0; i < 3000; i++) sum += knot(i, { value: 1 });
console.log(sum, knot(7, { other: 0, value: "late" }));

// A call that invalidates its caller resumes after the call, with its result or its exception.
const settings = { scale: 2 };
let hook = () => 1;
const sneaky = { valueOf: () => hook() };
function Built() { this.made = hook(); }
function resume(x) {
  const flipped = !(sneaky < x), built = new Built();
  try { hook(); } catch (error) { return `${error} ${settings.scale}`; }
  return `${flipped} ${built.made} ${x * settings.scale}`;
}
for (const [at, throws] of [[1, false], [2, false], [3, true]]) {
  hook = () => 1;
  for (let i = 0; i < 1000; i++) resume(5);
  let calls = 0;
  hook = () => {
    if (++calls !== at) return 1;
    Object.defineProperty(settings, "scale", { value: 10 * at, enumerable: at === 2 });
    if (throws) throw "thrown";
    return 9;
  };
  console.log(resume(5));
}
