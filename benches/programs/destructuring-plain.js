// The work of destructuring-modern, with indices.
const edges = Array.from({ length: 1000 }, (_, n) => ({ ends: [n % 31, n % 17], weight: n % 7 }));
function span(ends, scale) {
  const from = ends[0], to = ends[1];
  return (from > to ? from - to : to - from) * scale;
}
function run() {
  let total = 0;
  for (let i = 0; i < 4000; i++) for (let j = 0; j < edges.length; j++) total += span(edges[j].ends, 2) + edges[j].weight;
  return total;
}
const EXPECTED = 92572000;
