// `using`, `await using` and the disposable stacks.
const seen = [];
const flush = (label) => console.log(label, seen.splice(0).join(", "));
const describe = (e) => (e instanceof SuppressedError ? `(${describe(e.error)} over ${describe(e.suppressed)})` : (e.message ?? e));
const resource = (name, fails) => ({ [Symbol.dispose]() { seen.push(name); if (fails) throw name; } });
const slow = (name, fails) => ({ async [Symbol.asyncDispose]() { await 0; seen.push(name); if (fails) throw name; } });

function leave(how) {
  for (using each of [resource("first"), resource("second")]) {
    using a = resource("a"), nothing = null, b = resource("b");
    if (how === "return") return (() => a)() && "returned";
    if (how === "break") break;
  }
  return "ended";
}
for (const how of ["return", "break", "end"]) flush(leave(how));
for (using head = resource("head"), n = null; seen.length < 2; ) seen.push("turn");
flush("for");
try { using a = resource("a", true), b = resource("b", true); throw "body"; } catch (error) { flush(describe(error)); }
try { using a = resource("a"), b = 1; } catch (error) { flush(describe(error)); }
try { using a = {}; } catch (error) { flush(describe(error)); }
function* held() { using a = resource("held"); yield 1; }
{ using iterator = held(); iterator.next(); }
flush("generator");

const stack = new DisposableStack();
stack.use(resource("used"));
stack.adopt("adopted", (value) => seen.push(value));
stack.defer(() => seen.push("deferred"));
{ using moved = stack.move(); stack.dispose(); seen.push(stack.disposed, moved.disposed); }
try { stack.use(null); } catch (error) { flush(error.name); }
console.log(Object.getOwnPropertyNames(new SuppressedError(1, 2, "m")).sort());

(async () => {
  try {
    await using a = slow("a", true), b = resource("b", true);
    using c = resource("c");
    await using d = slow("d");
  } catch (error) { flush(describe(error)); }
  Promise.resolve().then(() => seen.push("job 1")).then(() => seen.push("job 2"));
  { await using a = null, b = undefined; }
  seen.push("after");
  await 0;
  flush("awaits once");
  const stack = new AsyncDisposableStack();
  stack.use(slow("slow", true));
  stack.defer(async () => { throw "deferred"; });
  await stack.disposeAsync().catch((error) => flush(describe(error)));
  { await using generator = (async function* () { try { yield; } finally { seen.push("closed"); } })(); await generator.next(); }
  flush("async generator");
})();
