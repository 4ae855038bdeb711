// The one closure of a site knows its context, so an initialized constant folds and a variable does not.
// LoadField[slot: 1, or 2 without context-specialization
function make(scale) {
  let offset = 0;
  return [function f(n) { return n * scale + offset; }, () => offset++];
}
const [f, bump] = make(7);
const run = () => f(bump());
