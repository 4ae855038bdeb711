function traced(count, log) {
  let i = 0;
  return {
    [Symbol.iterator]() { return this; },
    next() { log.push("next"); return { done: i >= count, get value() { log.push("value"); return i++; } }; },
    return() { log.push("return"); return {}; },
  };
}
function trace(f, count = 3) {
  const log = [];
  try {
    log.push("=" + f(traced(count, log), log));
  } catch (error) {
    log.push(error.message ?? error);
  }
  console.log(log.join(" "));
}
trace((it) => { const [a, , b] = it; return [a, b]; });
trace((it) => { const [a, b] = it; return [a, b]; }, 1);
trace((it) => { const [] = it; });
trace((it) => { const [a = 5, ...rest] = it; return [a, rest]; });
trace((it, log) => { const o = {}; [o[(log.push("key"), "k")]] = it; return o.k; });
trace((it) => { const [[inner]] = it; });
trace((it) => { for (const x of it) if (x) return x; });
trace((it) => { outer: for (const x of [1, 2]) for (const y of it) continue outer; });
trace((it) => { for (const x of it) throw "thrown"; });
trace((it) => Math.max(...it));
trace((it) => [-1, ...it, , 9].length);
trace(() => { const missing = undefined; const { name } = missing; });
trace(() => { const number = 1; for (const x of number); });

const grows = [1];
for (const x of grows) if (grows.length < 4) grows.push(x * 2);
console.log(grows.join());

const { a, ["b"]: renamed, c = "default", ...others } = { a: 1, b: 2, d: 4, 0: "zero" };
console.log(a, renamed, c, JSON.stringify({ first: 0, ...others, ...null, ..."hi" }));

function swap(pair) {
  let [x, y] = pair;
  [x, y] = [y, x];
  [pair[0], pair[1]] = [pair[1], pair[0]];
  return [x, y, pair].join();
}
console.log(swap([1, 2]), swap([1]));

// The short cuts for arrays give way when array iteration is replaced.
Array.prototype[Symbol.iterator] = function* () { yield "p"; yield "q"; };
const patched = [swap([1, 2]), [...[1]].join(), ((...all) => all.join())(...[])];
delete Array.prototype[Symbol.iterator];
console.log(patched.join(" "));
