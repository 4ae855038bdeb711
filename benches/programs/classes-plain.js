// The work of classes-modern, with public properties on a prototype.
function Account(balance) {
  this.balance = balance;
  this.payments = 0;
}
Account.prototype.covers = function (amount) { return this.balance >= amount; };
Account.prototype.pay = function (other, amount) {
  if (!this.covers(amount)) return;
  this.balance -= amount;
  other.balance += amount;
  this.payments++;
};
function run() {
  const accounts = [];
  for (let n = 0; n < 100; n++) accounts.push(new Account(n * 10));
  for (let i = 0; i < 5e6; i++) accounts[i % 100].pay(accounts[(i * 7 + 1) % 100], i & 15);
  return accounts[42].balance + accounts[42].payments;
}
const EXPECTED = 51031;
