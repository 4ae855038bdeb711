// The methods of generators; `runtime_functions::language::generator` explains the `$` slots.
// They are JavaScript so that the optimizer can inline them and drop their result objects.

/** @param {unknown} value @returns {IteratorResult<unknown>} */
function next(value) {
  const before = this?.$point;
  if (!(before >= 0)) {
    if (before !== -2) $ThrowNotResumable(this, "next");
    return { value: undefined, done: true };
  }
  this.$sent = value;
  const result = $CallGenerator(this.$function, this, this.$store);
  const after = this.$point;
  return after & 1 ? result : { value: result, done: after < 0 };
}

/** @param {unknown} value @returns {IteratorResult<unknown>} */
function resumeWithReturn(value) {
  const before = this?.$point;
  if (!(before >= 0)) {
    if (before !== -2) $ThrowNotResumable(this, "return");
    return { value, done: true };
  }
  this.$sent = value;
  this.$mode = 1;
  const result = $CallGenerator(this.$function, this, this.$store);
  const after = this.$point;
  return after & 1 ? result : { value: result, done: after < 0 };
}

/** @param {unknown} value @returns {IteratorResult<unknown>} */
function resumeWithThrow(value) {
  const before = this?.$point;
  if (!(before >= 0)) {
    if (before !== -2) $ThrowNotResumable(this, "throw");
    throw value;
  }
  this.$sent = value;
  this.$mode = 2;
  const result = $CallGenerator(this.$function, this, this.$store);
  const after = this.$point;
  return after & 1 ? result : { value: result, done: after < 0 };
}
