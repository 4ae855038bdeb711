// The work of callbacks-modern, in loops.
const orders = Array.from({ length: 1000 }, (_, n) => ({ price: n % 97, count: n % 5, paid: n % 3 > 0 }));
function revenue(least) {
  const chosen = [], amounts = [];
  for (let i = 0; i < orders.length; i++) if (orders[i].paid && orders[i].price >= least) chosen.push(orders[i]);
  for (let i = 0; i < chosen.length; i++) amounts.push(chosen[i].price * chosen[i].count);
  let sum = 0;
  for (let i = 0; i < amounts.length; i++) sum += amounts[i];
  return sum;
}
function run() {
  let total = 0;
  for (let i = 0; i < 4000; i++) total += revenue(i % 50);
  return total;
}
const EXPECTED = 226945440;
