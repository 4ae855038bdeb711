// Promises: their outcomes, the order of their jobs, and what a subclass or a patch gets to see.
const show = (value) => (value instanceof Error ? `${value.name}: ${value.message}` : JSON.stringify(value));
const report = (label, promise) =>
  promise.then((value) => console.log(label, "fulfilled", show(value)), (reason) => console.log(label, "rejected", show(reason)));
const thrown = (f) => { try { f(); } catch (error) { return show(error); } };

/** How many jobs pass before the promise settles. */
function ticks(make) {
  let count = 0, settled = false;
  const done = make().then(() => { settled = true; return count; }, () => { settled = true; return -count; });
  const tick = () => { if (!settled) { count++; Promise.resolve().then(tick); } };
  tick();
  return done;
}

async function main() {
  console.log(thrown(() => Promise(() => {})));
  console.log(thrown(() => new Promise(1)));
  console.log(thrown(() => Promise.prototype.then.call({})));
  await report("first call wins", new Promise((resolve, reject) => { resolve(1); reject(2); throw 3; }));
  await report("executor throws", new Promise(() => { throw 3; }));
  const cycle = Promise.resolve().then(() => cycle);
  await report("cycle", cycle);
  await report("thenable", Promise.resolve({ then(resolve) { resolve({ then(again) { again(4); } }); throw 5; } }));
  await report("poisoned", Promise.resolve({ get then() { throw 6; } }));
  await report("passes through", Promise.reject(7).then(1).then(() => 0).finally(() => 8));
  await report("finally throws", Promise.resolve(1).finally(() => Promise.reject(9)));
  await report("all", Promise.all([1, Promise.resolve(2), { then(resolve) { resolve(3); resolve(4); } }]));
  await report("all of nothing", Promise.all(undefined));
  await report("allSettled", Promise.allSettled(new Set([1, Promise.reject(2)])));
  await report("any", Promise.any([Promise.reject(1), 2]));
  await report("none", Promise.any([Promise.reject(1), Promise.reject(2)]).catch((error) => [error.message, error.errors]));
  await report("race", Promise.race([new Promise(() => {}), Promise.reject(1), 2]));
  await report("try", Promise.try((a, b) => { throw a + b; }, 1, 2));
  const { promise, resolve, reject } = Promise.withResolvers();
  console.log(resolve.name, resolve.length, reject.length, resolve("later"), await promise);

  console.log("ticks", await ticks(() => Promise.resolve()), await ticks(() => new Promise((r) => r(Promise.resolve()))),
    await ticks(() => Promise.reject().finally(() => {})), await ticks(() => Promise.all([1, 2])),
    await ticks(async () => Promise.resolve()), await ticks(async () => { await Promise.resolve(); await 1; }));

  let chain = Promise.resolve("end of a long chain");
  for (let i = 0; i < 3000; i++) { const inner = chain; chain = new Promise((r) => r(inner)); }
  console.log(await chain);

  let made = 0;
  class Counted extends Promise { constructor(executor) { super(executor); made++; } }
  const counted = Counted.resolve(1).then((x) => x + 1).finally(() => {});
  console.log(counted instanceof Counted, await counted, made);

  // A patch that comes between a resolution and its job, after all of the above has run unpatched.
  const then = Promise.prototype.then;
  let calls = 0;
  const before = new Promise((r) => r(Promise.resolve("before")));
  Promise.prototype.then = function (a, b) { calls++; return then.call(this, a, b); };
  const after = new Promise((r) => r(Promise.resolve("after")));
  console.log(await before, await after, calls);
  Promise.prototype.constructor = Object;
  console.log(await Promise.resolve("foreign"), calls);
}
main();
