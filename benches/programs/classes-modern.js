// Private fields and methods, and a getter.
class Account {
  #balance;
  #payments = 0;
  constructor(balance) { this.#balance = balance; }
  get summary() { return this.#balance + this.#payments; }
  #covers(amount) { return this.#balance >= amount; }
  pay(other, amount) {
    if (!this.#covers(amount)) return;
    this.#balance -= amount;
    other.#balance += amount;
    this.#payments++;
  }
}
function run() {
  const accounts = [];
  for (let n = 0; n < 100; n++) accounts.push(new Account(n * 10));
  for (let i = 0; i < 5e6; i++) accounts[i % 100].pay(accounts[(i * 7 + 1) % 100], i & 15);
  return accounts[42].summary;
}
const EXPECTED = 51031;
