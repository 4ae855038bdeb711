// A store that has seen Smi and Double arrays is a transition, one map check and one store.
// TransitionElementsKind: 1, or 0 without transition-insertion
// CheckMaps: 1
// HasMap: 0, or 1 without transition-insertion
// StoreElement: 1, or 2 without transition-insertion
function f(list, value) { list[1] = value; }
function run() {
  f(JSON.parse("[1, 2, 3]"), 4);
  f(JSON.parse("[1.5, 2.5, 3.5]"), 0.5);
}
