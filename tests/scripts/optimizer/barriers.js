// Young objects that only old ones hold survive, through fields, small stores and the cards of large ones.
const small = new Array(8).fill(null), large = new Array(3000).fill(null), queue = [], holder = { item: null };
let captured = null;
const capture = value => { captured = value; };
function churn(i) {
  small[i & 7] = { i };
  large[(i * 67) % large.length] = { i };
  holder.item = i % 3 === 0 ? i : { i };
  capture([i]);
  queue.push({ i });
  if (queue.length > 100) queue.shift();
}
for (let i = 0; i < 20000; i++) churn(i);
const total = list => list.reduce((sum, item) => sum + item.i, 0);
console.log(total(small), total(large), total(queue), holder.item, captured);
