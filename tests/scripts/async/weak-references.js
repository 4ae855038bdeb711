// flags: --expose-gc
// A weak reference holds its target to the end of the turn, and a registry hears of the dead.
const turn = () => new Promise((resolve) => setTimeout(resolve));
const COUNT = 200, kept = {}, token = {}, cleaned = [];
const registry = new FinalizationRegistry((held) => cleaned.push(held));
function make(i) {
  const target = { i };
  registry.register(target, i % 2 ? "cancelled" : "dead", i % 2 ? token : undefined);
  return new WeakRef(target);
}
for (const bad of [1, Symbol.for("registered")]) {
  try { new WeakRef(bad); } catch (error) { console.log(error.name); }
}
(async () => {
  const references = Array.from({ length: COUNT }, (_, i) => make(i)), strong = new WeakRef(kept);
  registry.register(kept, "kept");
  console.log(registry.unregister(token), registry.unregister(token));
  gc();
  console.log("same turn", references.every((reference, i) => reference.deref().i === i));
  await turn();
  gc();
  await turn();
  await turn();
  // A stale word on the stack may keep a few.
  console.log("mostly cleared", references.filter((reference) => reference.deref()).length < COUNT / 4, strong.deref() === kept);
  const waiting = [], never = new Promise(() => {});
  async function wait() {
    waiting.push(new WeakRef([0, 0, 0, 0, 0, 0, 0, 0, {}].at(-1)));
    await never;
  }
  for (let i = 0; i < 20; i++) wait();
  await turn();
  gc();
  console.log("temporaries of suspended frames", waiting.filter((reference) => reference.deref()).length < 5, typeof never);
  console.log([...new Set(cleaned)], cleaned.length > COUNT / 4);
})();
