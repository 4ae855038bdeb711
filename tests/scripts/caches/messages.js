// Errors name their culprit as the source does.
const user = { friends: () => ({}) }, x = 5, arrow = () => {};
const failures = [
  () => user.save(),
  () => user.friends(1, ")").first(),
  () => user
    .profile(),
  () => x(),
  () => new x(),
  () => new arrow(),
  () => missing,
  () => user.address.street,
  () => { user.address.street = 1; },
  () => user.address[0],
  () => "a" in x,
  () => { early; let early; },
  () => new (class extends Object { constructor() { this.a; } })(),
  () => new (class extends null { constructor() { super(); } })(),
  function endless() { endless(); },
  () => ({ get loop() { return this.loop; } }).loop,
];
for (const fail of failures) {
  try {
    fail();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
console.log(depth(9000));
