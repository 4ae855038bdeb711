// The first capture comes when the closures are hot, and must still cut at the one that it names.
const names = (o) => o.stack.match(/\bfn[A-Z]\w*/g)?.join("<") ?? "nothing";
let below = null, capture;
function fnLeaf() {
  const o = {};
  capture(o, below);
  return below && names(o);
}
function fnBetween(next) {
  return next(fnLeaf);
}
function fnTop(first, second) {
  return first(fnBetween, second);
}
const kinds = {
  small: () => function fnTwin(next, argument) { return next(argument); },
  looping: () => function fnTwin(next, argument) {
    let sum = 0;
    for (let i = 0; i < (below === null ? 2 : 30000); i++) sum += i;
    return next(argument) + (sum < 0 ? "!" : "");
  },
};
for (const [kind, make] of Object.entries(kinds)) {
  const [first, second, absent] = [make(), make(), make()];
  const results = [second, first, absent].map((named) => {
    below = null, capture = () => {};
    for (let i = 0; i < 3000; i++) fnTop(first, second);
    below = named, capture = Error.captureStackTrace;
    return fnTop(first, second);
  });
  console.log(kind, results);
}
