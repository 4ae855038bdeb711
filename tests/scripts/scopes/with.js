// Names inside `with`: every way of using one, cold and hot.
function show(name, run) {
  const seen = new Set();
  for (let turn = 0; turn < 30; turn++) {
    try { seen.add(JSON.stringify(run(turn))); } catch (error) { seen.add(error.name); }
  }
  console.log(name, ...seen);
}
show("comes and goes", (turn) => { let a = "local"; with (turn % 3 ? {} : { a: "object" }) return a; });
show("writes", (turn) => { let a = 1; const o = turn % 2 ? { a: 10 } : {}; with (o) { a++; a *= 2; a ||= 0; [a] = [a + 1]; } return [a, o]; });
show("nested", () => { with ({ a: 1, b: 1 }) { let c = 3; with ({ b: 2 }) return [a, b, c]; } });
show("inner let", () => { with ({ a: 1 }) { let a = 2; return a; } });
show("var", () => { const o = { a: 1 }; with (o) { var a = 2, b = 3; for (var a of [4]); } return [o, a, b]; });
show("typeof and delete", () => { const o = { a: 1 }; with (o) return [typeof a, delete a, typeof a, delete o]; });
show("receiver", () => { with ({ n: 1, get() { return this.n; } }) return [get(), get?.(), get``, (get)()]; });
show("no receiver", () => { function who() { "use strict"; return this; } with ({}) return who() === undefined; });
show("constants", () => { const K = 1; with ({ K: 2, undefined: 3, NaN: 4, Infinity: 5 }) return [K + 1, undefined, NaN, -Infinity]; });
show("const", () => { const K = 1; with ({}) K = 2; });
show("too early", () => { with ({}) late; let late; });
show("primitive", () => { with ("text") return length; });
show("nothing", () => { with (null); });
show("arguments", function () { with ({}) return arguments.length; });
show("closures", () => { const reads = []; for (const o of [{ a: 1 }, { a: 2 }]) with (o) reads.push(() => a); return reads.map((f) => f()); });
show("unscopables", (turn) => { let a = 0; with ({ a: 1, [Symbol.unscopables]: { a: turn % 2 } }) return a; });
show("jumps", () => {
  const out = [];
  outer: for (let i = 0; i < 3; i++) {
    try { with ({ n: i }) { out.push(() => n + i); if (i == 0) continue outer; if (i == 1) throw 0; break; } } catch { out.push(() => i); }
  }
  return out.map((f) => f());
});
show("generator", () => [...(function* () { with ({ a: 1 }) { yield a++; yield a; } })()]);
show("completion", () => [eval("1; with ({}) {}"), eval("with ({ a: 2 }) a")]);
show("eval's var", () => { const o = { a: 1 }; with (o) eval("var a = 2, b = 3"); return [o, a, b]; });
show("eval's function", () => { const o = { f: 1 }; with (o) eval("function f() {}"); return [o, typeof f]; });
show("prototype changes", (turn) => { const up = {}, a = 0; if (turn > 20) up.a = 1; with (Object.create(up)) return a; });
