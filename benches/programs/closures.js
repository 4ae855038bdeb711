// Closures that are made, composed and called, with variables that they share.
const compose = (f, g) => (x) => g(f(x));
const adding = (amount) => (x) => x + amount;
const masking = (mask) => (x) => x & mask;
function counter() {
  let count = 0;
  return { add: (amount) => { count = (count + amount) % 1000003; }, read: () => count };
}
function run() {
  const total = counter();
  for (let i = 0; i < 100000; i++) {
    const step = compose(compose(adding(i), masking(1023)), adding(1));
    for (let j = 0; j < 20; j++) total.add(step(j));
  }
  return total.read();
}
const EXPECTED = 759174;
