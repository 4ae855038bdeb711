// Arguments in and beyond registers, new.target, and errors from call sites.
function six(a, b, c, d, e, f) { return `${a}${b}${c}${d}${e}${f}`; }
function rest(a, ...others) { return others.length + arguments.length; }
function Target(a, b, c, d) { if (!new.target) return d; this.d = d; }
const callees = [six, rest, Target, Math.max, (a, b) => b, String];
function callAll(f) { return [f(), f(1), f(1, 2, 3), f(1, 2, 3, 4), f(1, 2, 3, 4, 5, 6, 7), f(...[9, 8, 7, 6, 5])].join(); }
function attempt(holder) { try { return holder.method(1); } catch (error) { return error.message; } }
let lines;
for (let i = 0; i < 30; i++) {
  lines = callees.map(callAll);
  lines.push(new Target(1, 2, 3, i).d, new Target(1).d, attempt({ method: six }), attempt({ method: i }));
}
console.log(lines.join("\n"));

function down(n) { return down(n + 1) + 1; }
try { down(0); } catch (error) { console.log(error.name); }
