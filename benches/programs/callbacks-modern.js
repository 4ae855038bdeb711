// filter, map and reduce.
const orders = Array.from({ length: 1000 }, (_, n) => ({ price: n % 97, count: n % 5, paid: n % 3 > 0 }));
function revenue(least) {
  return orders.filter((order) => order.paid && order.price >= least).map((order) => order.price * order.count).reduce((sum, n) => sum + n, 0);
}
function run() {
  let total = 0;
  for (let i = 0; i < 4000; i++) total += revenue(i % 50);
  return total;
}
const EXPECTED = 226945440;
