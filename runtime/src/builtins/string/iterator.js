// The iterator over the code points of a string.

/** @returns {IteratorResult<unknown>} */
function next() {
  const string = this?.$iteratedString;
  if (string === undefined) $ThrowIncompatible("String Iterator.prototype.next", this);
  const position = this.$position,
    done = position >= string.length;
  let value;
  if (!done) {
    value = $CharacterAt(string, position);
    this.$position = position + value.length;
  }
  return { value, done };
}
