// Hot async code whose guesses fail between two awaits, with every live value carried across.
async function step(point, i) { return point.x + (await i); }
async function total(points, turns, bonus) {
  let sum = 0, half = 0.5;
  for (let i = 0; i < turns; i++) {
    try { sum += (await step(points[i % points.length], i)) + half; } catch (error) { sum -= await 1; }
    half *= 1.0001;
    if (i === turns - 2) sum += await bonus;
  }
  return sum;
}
async function* numbers(count, last) { for (let i = 0; i < count; i++) yield i; yield last; }
async function joined(source) { let all = 0; for await (const item of source) all += item; return all; }

(async () => {
  for (let round = 0; round < 40; round++) await total([{ x: 1 }], 100, 1);
  console.log(await total([{ x: 1 }], 100, 2 ** 40));
  console.log(await total([{ x: 1 }, { y: 0, x: 1.5 }, null], 100, Promise.resolve("!")));
  console.log(await total([{ x: 1 }], 100, { then: (resolve) => resolve(7) }));
  for (let round = 0; round < 40; round++) await joined(numbers(100, 0));
  console.log(await joined(numbers(100, "end")), await joined([1, Promise.resolve(2.5)]));
})();
