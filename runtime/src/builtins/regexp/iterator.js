// The iterator that `matchAll` gives.

/** @returns {IteratorResult<unknown>} */
function next() {
  const matcher = this?.$matcher;
  if (matcher === undefined) $ThrowIncompatible("%RegExpStringIterator%.prototype.next", this);
  const match = matcher && $MatchAllStep(matcher, this.$subject, this.$global, this.$unicode);
  if (match === null || !this.$global) this.$matcher = null;
  return { value: match ?? undefined, done: match === null };
}
