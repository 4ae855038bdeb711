// Async functions: what survives an await, and where exceptions go.
const log = console.log;
async function order(name) { log(name, 1); await null; log(name, 2); await Promise.resolve(); log(name, 3); }
order("a"); order("b"); log("caller");

async function state(a, b = 2, ...rest) {
  const captured = [];
  for (let i = 0; i < 3; i++) { captured.push(() => i); await i; }
  const sum = a + (await b) * (a = await 10) + arguments.length;
  return [sum, a, rest, captured.map((f) => f()), this.tag, new.target, `${await "x"}${await "y"}`, { [await "k"]: await 1 }];
}
async function badParameter({ missing }) {}
async function cleanup(how) {
  const seen = [];
  outer: for (const x of [1, 2]) {
    try {
      try {
        if (how === "throw") await Promise.reject(x);
        if (how === "break") break outer;
        if (how === "return") return await seen;
      } finally { seen.push(await `finally ${x}`); }
    } catch (error) { seen.push(await `caught ${error}`); }
  }
  return seen;
}
class Base { async name() { return "base"; } }
class Derived extends Base {
  #secret = 5;
  field = async () => this.#secret + (await 1);
  async name() { await 0; return `${await super.name()} ${await (async () => this.#secret)()}`; }
  static async *[Symbol.asyncIterator]() { yield this.name; }
}

(async () => {
  log(await state.call({ tag: "this" }, 1, undefined, 3, 4));
  await badParameter().catch((error) => log(error.name));
  for (const how of ["throw", "break", "return", "none"]) log(how, await cleanup(how));
  log(await new Derived().name(), await new Derived().field());
  for await (const name of Derived) log(name);
  const poisoned = Object.defineProperty(Promise.resolve(), "constructor", { get() { throw "at the await"; } });
  try { await poisoned; } catch (error) { log(error); }

  const AsyncFunction = order.constructor;
  log(AsyncFunction.name, "prototype" in order, Object.prototype.toString.call(async () => {}), await AsyncFunction("x", "return await x * 2")(4));
  try { new order(); } catch (error) { log(error.message); }
  const depth = async (n) => (n === 0 ? 0 : 1 + (await depth(n - 1)));
  log(await depth(1000));
  log(await Array.fromAsync([Promise.resolve(1), 2], async (x, i) => x + i), await Array.fromAsync({ length: 1, 0: Promise.resolve("a") }));
})();
