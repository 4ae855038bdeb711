function attempt(f) {
  try {
    console.log(String(f()));
  } catch (error) {
    console.log(error.name + ": " + error.message);
  }
}

// The temporal dead zone.
function readLate() { return late; }
attempt(readLate);
const late = 1;
attempt(readLate);
attempt(() => { const early = () => x; early(); let x; });
attempt(() => { for (let i = 0; i < 2; i++) { if (i) return y; let y = 1; } });
attempt(() => { switch (1) { case 0: let z = 1; case 1: return z; } });
attempt(() => { for (const k of [k]); });
attempt(() => ((a = b, b) => a)());
attempt(() => { class A extends A {} });
attempt(() => { const c = 1; c++; });

// Each turn of a loop has its own variables.
attempt(() => { const fs = []; for (let i = 0; i < 3; i++) fs.push(() => i); return fs.map((f) => f()); });
attempt(() => { const fs = []; for (let i = 0; i < 6; i++) { fs.push(() => i); i++; } return fs.map((f) => f()); });
attempt(() => { const fs = []; for (let i = 0, f = () => i; i < 2; fs.push(() => i), i++) fs.push(f); return fs.map((f) => f()); });
attempt(() => { const fs = []; for (let i = 0; i < 3; i++) { var v = i; fs.push(() => v); } return fs.map((f) => f()); });
attempt(() => { let seen = ""; for (let i = 0; i < 2; i++) { let u; seen += u; u = i; } return seen; });

// Parameters have their own scope when they hold expressions.
var y = "outer";
attempt(() => (function (x = () => y) { var y = "inner"; return x(); })());
attempt(() => (function (a, get = () => a) { var a; const first = a; a = 2; return [first, a, get()]; })(1));
attempt(() => (function (a, a) { return a; })(1, 2));

// Sloppy `arguments` aliases the parameters.
attempt(() => (function (a, b) { arguments[0] = "x"; b = "y"; return [a, arguments[1]]; })(1, 2));
attempt(() => (function (a, b) { b = "y"; return arguments[1]; })(1));
attempt(() => (function (a) { [].fill.call(arguments, 7); return a; })(1));
attempt(() => (function (a) { "use strict"; a = 2; return arguments[0]; })(1));

// Functions in blocks, and a function's own name.
attempt(() => { const before = typeof g; { function g() {} } return [before, typeof g]; });
attempt(() => { let g = 1; { function g() {} } return g; });
attempt(() => (function own() { own = 1; return typeof own; })());
attempt(() => (function own() { "use strict"; own = 1; })());

// Leaving scopes by every route restores the right context.
attempt(() => {
  let outer = "outer";
  const log = [() => outer];
  found: for (let i = 0; i < 3; i++) {
    let turn = i;
    try {
      let inner = turn;
      log.push(() => inner + turn);
      if (i == 0) continue;
      if (i == 1) throw 0;
      break found;
    } catch (caught) {
      log.push(() => outer + caught);
    } finally {
      log.push(() => outer + turn);
    }
  }
  return log.map((f) => f());
});

// Completion values.
const run = eval;
console.log(["1; var q = 2", "1; if (0) 2", "do { 3; break } while (0)", "try { 4 } finally { 5 }", "'a'"].map((s) => run(s) + "").join());
