// The array methods that read one element, where the kind of the receiver differs from site to site.

/** @param {unknown} index @returns {unknown} */
function at(index) {
  const array = $ToObject(this),
    length = $ToLength(array.length);
  index = +index;
  if (index !== (index | 0)) index = index !== index ? 0 : index - (index % 1);
  if (index < 0) index += length;
  if (index >= 0 && index < length) return array[index];
}

// `$index` is -1 after the end.
/** @returns {IteratorResult<unknown>} */
function next() {
  const kind = this?.$arrayKind;
  if (kind === undefined) $ThrowIncompatible("Array Iterator.prototype.next", this);
  const array = this.$array,
    index = this.$index;
  let value,
    done = true;
  if (index >= 0) {
    const length = this.$isTyped ? $IteratedLength(array) : $ToLength(array.length);
    done = index >= length;
    this.$index = done ? -1 : index + 1;
    if (!done) value = kind === 1 ? array[index] : kind === 0 ? index : [index, array[index]];
  }
  return { value, done };
}
