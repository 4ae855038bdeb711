// Cheapest paths over a weighted grid, with a queue of buckets.
const SIDE = 300, STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]];
function cheapest(cells, start, goal) {
  for (const cell of cells) cell.distance = Infinity;
  start.distance = 0;
  const buckets = [[start]];
  for (let distance = 0; distance < goal.distance; distance++) {
    for (const cell of buckets[distance] ?? []) {
      if (cell.distance < distance) continue;
      for (const [dx, dy] of STEPS) {
        const x = cell.x + dx, y = cell.y + dy;
        if (x < 0 || y < 0 || x >= SIDE || y >= SIDE) continue;
        const next = cells[y * SIDE + x], total = distance + next.cost;
        if (total >= next.distance) continue;
        next.distance = total;
        (buckets[total] ??= []).push(next);
      }
    }
  }
  return goal.distance;
}
function run() {
  const cells = [];
  for (let i = 0, seed = 1; i < SIDE * SIDE; i++) {
    seed = (seed * 75 + 74) % 65537;
    cells.push({ x: i % SIDE, y: Math.floor(i / SIDE), cost: 1 + (seed % 9), distance: Infinity });
  }
  return cheapest(cells, cells[0], cells.at(-1)) + cheapest(cells, cells[SIDE - 1], cells.at(-SIDE));
}
const EXPECTED = 3407;
