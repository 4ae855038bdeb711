// for…of, array and object patterns, and a default parameter.
const edges = Array.from({ length: 1000 }, (_, n) => ({ ends: [n % 31, n % 17], weight: n % 7 }));
function span([from, to], scale = 2) {
  if (from > to) [from, to] = [to, from];
  return (to - from) * scale;
}
function run() {
  let total = 0;
  for (let i = 0; i < 4000; i++) for (const { ends, weight } of edges) total += span(ends) + weight;
  return total;
}
const EXPECTED = 92572000;
