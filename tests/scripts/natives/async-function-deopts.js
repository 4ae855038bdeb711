// An async function is optimized, is resumed in optimized code, and leaves it when a guess fails after an await.
async function add(a, b) {
  const first = await a;
  return first + (await b);
}
async function* twice(value) {
  yield value + value;
}
const firstOf = async (value) => (await twice(value).next()).value;

(async () => {
  for (const [hot, call] of [[add, (x) => add(1, x)], [twice, firstOf]]) {
    %PrepareFunctionForOptimization(hot);
    await call(1);
    await call(2);
    %OptimizeFunctionOnNextCall(hot);
    console.log(await call(3), %ActiveTierIsTurbofan(hot));
    console.log(await call("x"), %ActiveTierIsTurbofan(hot));
  }
})();
