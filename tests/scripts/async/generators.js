// Async generators, `yield*` and `for await`.
const log = console.log;
const outcome = (promise) => promise.then(JSON.stringify, (error) => `threw ${error?.message ?? error}`);
const requests = async (label, ...promises) => log(label, (await Promise.all(promises.map(outcome))).join(" "));

async function* echo() {
  try {
    for (let sent = 0; ; ) {
      try { sent = yield Promise.resolve(sent); } catch (error) { sent = `caught ${error}`; }
    }
  } finally { yield await "cleaning"; }
}
async function* outer(inner) { return `inner gave ${yield* inner}`; }
function source(key, wrap, methods = {}) {
  let i = 0;
  return { [key]: () => ({ next: () => wrap({ value: i++, done: i > 3 }), ...methods }) };
}
const closing = (label) => ({ return(value) { log(label, "closed"); return { value, done: true }; } });

(async () => {
  let g = echo();
  await requests("queued", g.next(), g.next(1), g.throw(2), g.return(3), g.next(), g.next(), g.throw(4), g.return(Promise.resolve(5)));
  g = echo();
  await requests("unstarted", g.return(Promise.reject(1)), g.next());
  g = echo();
  await requests("rejected return", g.next(), g.return(Promise.reject(1)));
  await requests("wrong receiver", g.next.call({}));
  g = outer(echo());
  await requests("delegated", g.next(), g.next(1), g.throw(2), g.return(3), g.next(), g.next());
  g = outer([Promise.resolve(1), 2]);
  await requests("to an array", g.next(), g.next(), g.next());
  g = outer(source(Symbol.asyncIterator, (r) => r, closing("no throw")));
  await requests("no throw", g.next(), g.throw(1));
  g = (async function* () { yield g.next().then((r) => log("reentered", r)) && 1; yield 2; })();
  await requests("from inside", g.next().then(() => "first"));

  for await (const x of source(Symbol.asyncIterator, (r) => Promise.resolve(r), closing("never"))) log("async", x);
  for await (const x of source(Symbol.iterator, (r) => r, closing("break"))) if (x === 1) break;
  const failures = [
    source(Symbol.asyncIterator, (r) => r, { return: () => Promise.reject("lost") }),
    source(Symbol.iterator, () => ({ value: Promise.reject("rejected value") }), closing("rejection")),
    source(Symbol.asyncIterator, () => 1),
    {},
  ];
  for (const iterable of failures) {
    try { for await (const x of iterable) throw `body ${x}`; } catch (error) { log(error.message ?? error); }
  }
  const AsyncGeneratorFunction = echo.constructor;
  log(await Array.fromAsync(AsyncGeneratorFunction("n", "while (n) yield n--")(3)), String(echo()));
})();
