// What the text of a direct eval can see and declare.
function show(name, run) {
  const seen = new Set();
  for (let turn = 0; turn < 20; turn++) {
    try { seen.add(JSON.stringify(run())); } catch (error) { seen.add(error.name); }
  }
  console.log(name, ...seen);
}
let inCell = 1;
const fixed = 2;
show("cells", () => [eval("inCell = 1; inCell += fixed"), inCell]);
show("constant", () => eval("fixed = 3"));
show("written once", () => { var a = 1; const read = () => a; read(); eval("a = 2"); return read(); });
show("parameter", () => ((a) => { eval("var a = a + 1"); return a; })(1));
show("mapped", () => (function (a) { eval("a = 5"); return arguments[0]; })(1));
show("function", () => { eval("function made() { return 1; }"); return made(); });
show("replaces", () => { function old() { return 1; } eval("function old() { return 2; }"); return old(); });
show("keeps", () => { eval("var kept = 1"); eval("var kept"); return [kept, delete kept, typeof kept]; });
show("nested", () => { let a = 1; eval("let b = 2; eval('var c = a + b; b++'); a = b"); return [a, c]; });
show("nested clash", () => eval("let b; eval('var b')"));
show("block function", () => { eval("{ function inner() {} }"); return typeof inner; });
show("blocked function", () => { let inner = 1; eval("{ function inner() {} }"); return inner; });
show("catch", () => { try { throw 1; } catch (e) { eval("var e = 2"); var inside = e; } return [inside, e]; });
show("own name", () => (function self() { eval("self = 1"); const before = typeof self; eval("var self = 1"); return [before, self]; })());
show("no receiver", () => { eval("function who() { 'use strict'; return this; }"); return who() === undefined; });
show("patterns", () => { eval("var { a, b: [c] } = { a: 1, b: [2] }; for (var k in { z: 0 }); for (var v of [3]);"); return [a, c, k, v]; });
show("undefined", () => { eval("var undefined = 1, NaN = 2"); return [undefined, NaN]; });
show("strict text", () => { eval("'use strict'; var hidden = 1"); return typeof hidden; });
show("strict caller", function () { "use strict"; return eval("with ({});"); });
show("strict value", function () { "use strict"; return [eval(""), eval("'a'"), eval("(function () { return this; })()")]; });
show("not text", () => [eval(), eval(4), eval(...["fixed", "x"]), eval(...[])]);
show("shadowed", () => { const eval = (text) => text; return eval("fixed"); });

show("in parameters", () => ((a = eval("var p = 1"), b = () => p) => { var p = 2; return [b(), p]; })());
show("repeats a parameter", () => ((a = eval("var a")) => a)());
show("later parameter", () => ((a = eval("b"), b) => a)());
show("body after defaults", () => ((a = 1, read = () => a) => { eval("var a = 2"); return [a, read()]; })());

function Target() { this.seen = [eval("new.target") === Target, (() => eval("eval('new.target')"))() === Target]; }
show("new.target", () => new Target());
show("new.target outside", () => (0, eval)("eval('new.target')"));
class Base { constructor(n) { this.n = n; } get kind() { return "base"; } }
class Derived extends Base {
  #secret = 1;
  field = eval("[this.#secret, super.kind, new.target]");
  static #count() { return 7; }
  get #both() { return this.#secret; }
  set #both(value) { this.#secret = value; }
  constructor(text) { eval(text); }
  run(text) { return eval(text); }
}
show("super()", () => new Derived("super(3)"));
show("super() twice", () => new Derived("super(3); super(4)"));
show("this too early", () => new Derived("this.n"));
const derived = new Derived("(() => super(1))()");
for (const text of [
  "this.#both = 5, this.#both", "Derived.#count()", "#secret in this", "this.#missing", "super()",
  "(function () { return super.kind; })", "new (class { #own = 1; sum(o) { return this.#own + o.#secret; } })().sum(this)",
]) show(text, () => derived.run(text));
show("arguments in a field", () => new (class { a = eval("() => arguments"); })());
show("function in a field", () => new (class { a = eval("(function () { return arguments.length; })(1)"); })());
show("strict extends", () => class extends (eval("undeclared = 1"), Object) {});
show("literal's home", () => ({ __proto__: { up: 1 }, read() { return eval("super.up"); } }).read());

function* counter() { let n = 0; eval("var step = 2"); while (true) yield eval("n += step"); }
show("generator", () => { const it = counter(); return [it.next().value, it.next().value]; });
show("fresh closures", () => [1, 2].map((n) => eval("let own = n; () => own++")).map((next) => next() + next()));
const tag = (strings) => strings;
show("fresh templates", () => new Set([1, 2].map(() => eval("tag`a`"))).size);
show("global var", () => [(0, eval)("{ let a = 1; eval('var fromEval = a'); } fromEval"), delete globalThis.fromEval]);
