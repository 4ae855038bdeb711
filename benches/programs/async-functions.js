// Awaits in a loop, short async calls, an async generator, and promises made by hand.
const double = async (n) => n * 2;
async function add(a, b) {
  return (await a) + (await double(b));
}
async function* numbers(count) {
  for (let i = 0; i < count; i++) yield i;
}
async function run() {
  let sum = 0;
  for (let i = 0; i < 200_000; i++) sum = (await add(sum, i & 15)) % 1_000_003;
  for await (const number of numbers(100_000)) sum = (sum + number) % 1_000_003;
  for (let i = 0; i < 20_000; i++) {
    const [a, b] = await Promise.all([new Promise((resolve) => resolve(i)), double(i).then((n) => n + 1)]);
    sum = (sum + a + b) % 1_000_003;
  }
  return sum;
}
const EXPECTED = 923194;
