// Timers, their promises, and the events that end a run.
const { setTimeout: sleep, setImmediate: turn, setInterval: every } = require("timers/promises");

process.once("beforeExit", () => setImmediate(() => console.log("revived")));
process.on("exit", (code) => {
  console.log("exit", code);
  setTimeout(() => console.log("too late"));
});

async function main() {
  // Timers of one length fire in the order that they were started, whichever are taken out between them.
  const fired = [];
  const timers = Array.from({ length: 60 }, (_, i) => setTimeout(() => fired.push(i), i % 2 ? 1 : 1e6 - i));
  timers.forEach((timer, i) => (i % 2 === 0 || i % 3 === 0) && clearTimeout(i % 4 ? timer : `${+timer}`));
  timers[1].refresh();
  await sleep(1);
  console.log(fired.join());

  let count = 0;
  await new Promise((done) => {
    const timer = setTimeout(() => (++count < 3 ? timer.refresh() : done()));
  });
  const idle = setInterval(() => {}, 1e6);
  console.log(count, idle.hasRef(), idle.unref().hasRef(), await turn("value"), await require("util").promisify(setTimeout)(1, "promisified"));
  for await (const beat of every(1, "beat")) if (++count === 5) { console.log(beat); break; }

  process.on("uncaughtException", (error, origin) => console.log(origin, error.message));
  const fail = (why) => { throw new Error(why); };
  process.nextTick(fail, "tick");
  process.nextTick(console.log, "next tick");
  await turn();
  queueMicrotask(() => fail("job"));
  setImmediate(fail, "immediate");
  await turn();
  const repeating = setInterval(() => (++count === 7 && clearInterval(repeating), fail("interval")), 1);
  while (count < 7) await sleep(1);

  for (const start of [setTimeout, setImmediate, queueMicrotask, process.nextTick]) {
    try { start("code"); } catch (error) { console.log(error.code); }
  }
}
main();
