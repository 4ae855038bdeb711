// After a call, a store has a case for each map that it has seen, even one that a removed allocation cannot have.
let seen = 0;
function Point(a, b) {
  this.a = a;
  this.b = b;
}
function store(count) {
  const point = new Point(count, null);
  JSON.stringify(count);
  point.b = count;
  return point.a;
}
function run(calls) {
  let total = 0;
  for (let i = 0; i < calls; i++) total += store(i);
  console.log(total, seen);
}
run(5);
Object.defineProperty(Point.prototype, "b", { set(value) { seen += value; } });
run(40);
