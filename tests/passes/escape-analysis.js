// Two objects in a cycle live on only in the frame state.
// Allocate: 0, or 2 without escape-analysis
// ObjectState: 2, or 0 without escape-analysis
function f(n, step) {
  const a = { id: n, peer: null }, b = { id: 1, peer: a };
  a.peer = b;
  return a.peer.peer.id + step.size + b.id;
}
const run = () => f(1, { size: 2 });
