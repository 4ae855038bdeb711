// Suspending inside every construct that keeps state in registers or contexts, cold and hot.
const cases = {
  async nestedLoops(n) {
    const closures = [];
    outer: for (let i = 0; i < 3; i++) {
      for (const key in { a: 1, b: 2 }) {
        for await (const x of [i, n]) {
          let local = key + x;
          closures.push(() => local);
          try { if (await (x === 1)) continue outer; if (key === "b") break; } finally { local += await "!"; }
        }
      }
    }
    return closures.map((f) => f());
  },
  async dynamicScopes(n) {
    const object = { x: n };
    with (object) { try { x += await Promise.reject(1); } catch (error) { x += await error; } }
    eval("var added = n");
    await 0;
    return [object.x, eval("added + 1"), await eval("(async () => this.tag + (await arguments[0]))()")];
  },
  async expressions(n) {
    const { a = await n, [await "b"]: b, ...rest } = { b: await 2, c: 3 };
    const [first = await 4, ...others] = new Set([undefined, await 5]);
    class Keyed extends (await Object) { [await "m"]() { return n; } }
    let m = n;
    m += await (m = 100);
    switch (await n) { case await 1: m++; case await 2: m *= 2; }
    return [a, b, rest, first, others, new Keyed().m(), m, Math.max(...[await 1], await 7), (await null)?.[await 0], (await 0) || (await 9)];
  },
  async generatorInFinally(n) {
    const seen = [];
    async function* inner() { for (const x of [n, n + 0.5]) { using r = { [Symbol.dispose]: () => seen.push("r") }; yield () => x; } }
    async function* outer() { try { yield* inner(); } finally { for (let i = 0; i < 2; i++) seen.push(await i); } }
    try { for await (const f of outer()) throw f(); } catch (error) { seen.push(error); }
    return seen;
  },
  async parameters(n, { late = () => n } = {}) {
    var n = (await n) + 1;
    return [n, late()];
  },
  async mappedArguments(n) {
    await 0;
    arguments[0] = "changed";
    await 0;
    return n;
  },
};
cases.tag = "tag";
(async () => {
  for (const name of Object.keys(cases).slice(0, -1)) {
    const results = new Set();
    for (let round = 0; round < 60; round++) results.add(JSON.stringify(await cases[name](round < 50 ? 1 : 2.5)));
    console.log(name, ...results);
  }
})();
