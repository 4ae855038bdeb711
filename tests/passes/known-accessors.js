// A getter with a setter, and a getter of a constant object, are both inlined.
// GenericGetNamed: 0
// GenericSetNamed: 0
// Call: 0
class Box {
  _size = 1;
  get size() { return this._size; }
  set size(value) { this._size = value; }
  static get step() { return 2; }
}
function f(box) { box.size = box.size + Box.step; }
const run = () => f(new Box());
