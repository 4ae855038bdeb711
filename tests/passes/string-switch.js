// Six comparisons with constant strings become a switch on the hash, with a bucket's few comparisons in each case.
// StringHash: 1
// Switch: 1
function f(kind) {
  switch (kind) {
    case "add": case "sub": case "mul": return 1;
    case "load": case "store": case "call": return 2;
  }
  return 0;
}
function run() {
  f("add"), f("call"), f("other");
}
