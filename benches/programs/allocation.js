// Trees that die young beside one that lives, and temporaries that need not exist at all.
const grow = (depth) => (depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) });
const size = (tree) => (tree === null ? 0 : 1 + size(tree.left) + size(tree.right));
const plus = (a, b) => ({ x: a.x + b.x, y: a.y + b.y });
function run() {
  const lasting = grow(17);
  let total = 0, point = { x: 0, y: 0 };
  for (let i = 0; i < 1500; i++) total += size(grow(10));
  for (let i = 0; i < 2e6; i++) point = plus(point, { x: i & 3, y: 1 });
  return total + size(lasting) + point.x + point.y;
}
const EXPECTED = 6665571;
