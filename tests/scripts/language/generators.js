const show = (result) => result.value + (result.done ? "." : ",");
function* guarded(start) {
  try {
    for (let i = start; ; i++) {
      const sent = yield (() => i)();
      if (sent) i += sent;
    }
  } catch (error) {
    yield "caught " + error;
  } finally {
    yield "cleanup";
  }
  return "end";
}
let g = guarded(1);
console.log([g.next(), g.next(), g.next(10), g.throw("x"), g.next(), g.next(), g.next()].map(show).join(" "));
g = guarded(1);
console.log([g.next(), g.return("early"), g.next(), g.return("again")].map(show).join(" "));
console.log(show(guarded(1).return("unstarted")));

function* outer() { return "outer got " + (yield* guarded(5)); }
g = outer();
console.log([g.next(), g.next(2), g.throw("y"), g.next(), g.next()].map(show).join(" "));
const same = { value: 1, done: false };
console.log((function* () { yield* { [Symbol.iterator]: () => ({ next: () => same }) }; })().next() === same);

// Temporaries, `this` and `arguments` survive a suspension.
const holder = { base: 100, *sum() { return this.base + arguments[0] + Math.max(yield, 2, yield) + `${new.target}`; } };
g = holder.sum(20);
console.log([g.next(), g.next(3), g.next(1)].map(show).join(" "));

function* reentrant() { g.next(); }
g = reentrant();
try { g.next(); } catch (error) { console.log(error.message, show(g.next())); }
try { (function* ([early]) {})(); } catch (error) { console.log(error.name, "at the call"); }
try { g.next.call(Object.create(guarded(1))); } catch (error) { console.log(error.name); }

const GeneratorFunction = Object.getPrototypeOf(guarded).constructor;
console.log([...GeneratorFunction("a", "yield a; yield a * 2")(4)].join(), String(g));
