// Smi and Object elements share a representation, so a load of both transitions nothing.
// TransitionElementsKind: 0
// LoadElement: 1
function f(list) { return list[0]; }
const run = () => f([1]) + f(["one"]);
