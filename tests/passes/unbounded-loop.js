// Nothing bounds this loop, so it keeps its poll.
// Poll: 1
function f(n) {
  while (n !== 1) n = n & 1 ? n + 1 : n >> 1;
  return n;
}
const run = () => f(27);
