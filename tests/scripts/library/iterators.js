// Helpers are lazy, and close their source exactly once when they stop early or a callback throws.
let log = [];
const counter = (name, limit = Infinity) => {
  let count = 0;
  return Iterator.from({
    next: () => (log.push(name + count), { value: count, done: count++ >= limit }),
    return: () => (log.push(`close ${name}`), {}),
  });
};
const run = (work) => {
  log = [];
  try {
    console.log(String(work()), "|", log.join());
  } catch (error) {
    console.log(error.message, "|", log.join());
  }
};
const fail = () => { throw new Error("failed"); };

run(() => counter("a").drop(1).filter((value) => value % 2).map((value, index) => value * 10 + index).take(2).toArray());
run(() => counter("a").flatMap((value) => counter("b", value)).take(2).toArray());
run(() => counter("a", 3).reduce((total, value) => total + value));
run(() => counter("a").find((value) => value > 1));
run(() => counter("a").every((value) => value < 1));
run(() => counter("a").forEach(fail));
run(() => counter("a").map(fail).next());
run(() => counter("a").take(-1));
run(() => counter("a").map(fail).return().done);
run(() => { const helper = counter("a").map(() => helper.next()); helper.next(); });
run(() => Array.from(counter("a"), fail));
run(() => new Map(counter("a")));
run(() => Object.fromEntries(counter("a")));
