// The helpers of `Iterator`. A lazy one is an object whose `$step` closure gives the next value, or itself at the end.

/** @param {Function} callback @returns {unknown} */
function reduce(callback) {
  const source = this;
  const next = openWithCallback(source, "reduce", callback);
  let total = arguments[1],
    started = arguments.length > 1;
  for (let index = 0; ; index++) {
    const result = advance(source, next);
    if (result.done) break;
    const value = result.value;
    try {
      total = started ? callback(total, value, index) : value;
    } catch (error) {
      $CloseIteratorAndThrow(source, error);
    }
    started = true;
  }
  if (!started) $ThrowTypeError("Reduce of a done iterator with no initial value");
  return total;
}

/** @returns {object} */
function toArray() {
  const source = this;
  if (!$IsObject(source)) $ThrowTypeError("Iterator.prototype.toArray called on non-object");
  const next = source.next;
  const items = [];
  for (let index = 0; ; index++) {
    const result = advance(source, next);
    if (result.done) return items;
    $DefineKeyed(items, index, result.value);
  }
}

/** @param {Function} callback @returns {void} */
function forEach(callback) {
  search(this, "forEach", callback, undefined);
}

/** @param {Function} callback @returns {boolean} */
function some(callback) {
  return search(this, "some", callback, true) !== search;
}

/** @param {Function} callback @returns {boolean} */
function every(callback) {
  return search(this, "every", callback, false) === search;
}

/** @param {Function} callback @returns {unknown} */
function find(callback) {
  const found = search(this, "find", callback, true);
  return found === search ? undefined : found;
}

/** @param {Function} callback @returns {object} */
function map(callback) {
  const source = this;
  const next = openWithCallback(source, "map", callback);
  let index = 0;
  return $NewIteratorHelper(source, function step() {
    const result = advance(source, next);
    if (result.done) return step;
    const value = result.value;
    try {
      return callback(value, index++);
    } catch (error) {
      $CloseIteratorAndThrow(source, error);
    }
  });
}

/** @param {Function} callback @returns {object} */
function filter(callback) {
  const source = this;
  const next = openWithCallback(source, "filter", callback);
  let index = 0;
  return $NewIteratorHelper(source, function step() {
    for (;;) {
      const result = advance(source, next);
      if (result.done) return step;
      const value = result.value;
      try {
        if (callback(value, index++)) return value;
      } catch (error) {
        $CloseIteratorAndThrow(source, error);
      }
    }
  });
}

/** @param {unknown} count @returns {object} */
function take(count) {
  const source = this;
  let left = toCount(source, "take", count);
  const next = source.next;
  return $NewIteratorHelper(source, function step() {
    if (left-- === 0) {
      $CloseIterator(source);
      return step;
    }
    const result = advance(source, next);
    return result.done ? step : result.value;
  });
}

/** @param {unknown} count @returns {object} */
function drop(count) {
  const source = this;
  let left = toCount(source, "drop", count);
  const next = source.next;
  return $NewIteratorHelper(source, function step() {
    for (; ; left--) {
      const result = advance(source, next);
      if (result.done) return step;
      if (left === 0) return result.value;
    }
  });
}

/** @param {Function} callback @returns {object} */
function flatMap(callback) {
  const source = this;
  const next = openWithCallback(source, "flatMap", callback);
  let index = 0,
    innerNext;
  return $NewIteratorHelper(source, function step(helper) {
    for (;;) {
      if (helper.$inner === undefined) {
        const result = advance(source, next);
        if (result.done) return step;
        const value = result.value;
        try {
          helper.$inner = $FlattenedIterator(callback(value, index++));
          innerNext = helper.$inner.next;
        } catch (error) {
          $CloseIteratorAndThrow(source, error);
        }
      }
      try {
        const result = advance(helper.$inner, innerNext);
        if (!result.done) return result.value;
      } catch (error) {
        $CloseIteratorAndThrow(source, error);
      }
      helper.$inner = undefined;
    }
  });
}

/** The helper's source is the iterator that it is in. @param {...object} iterables @returns {object} */
function concat(...iterables) {
  const methods = [];
  for (let index = 0; index < iterables.length; index++) {
    if (!$IsObject(iterables[index])) $ThrowTypeError("Iterator.concat called on non-object");
    $DefineKeyed(methods, index, $RequireCallable(iterables[index][$Symbol("iterator")]));
  }
  let index = 0,
    next;
  return $NewIteratorHelper(undefined, function step(helper) {
    for (; index < methods.length; index++) {
      if (helper.$source === undefined) {
        const source = $Call(methods[index], iterables[index]);
        if (!$IsObject(source)) $ThrowTypeError("Result of the Symbol.iterator method is not an object");
        next = source.next;
        helper.$source = source;
      }
      const result = advance(helper.$source, next);
      if (!result.done) return result.value;
      helper.$source = undefined;
    }
    return step;
  });
}

/** Unlike a function in Rust, it lets an iterator stay unallocated. @returns {object} */
function itself() {
  return this;
}

/** @returns {void} */
function dispose() {
  const method = this.return;
  if (method !== undefined && method !== null) $Call(method, this);
}

/** @returns {IteratorResult<unknown>} */
function nextOfHelper() {
  const step = this?.$step;
  if (step === undefined) $ThrowIncompatible("Iterator Helper.prototype.next", this);
  if (this.$running) $ThrowTypeError("Generator is already running");
  let value = step;
  if (!this.$finished) {
    this.$running = true;
    try {
      value = step(this);
    } finally {
      this.$running = false;
      this.$finished = value === step;
    }
  }
  const done = value === step;
  return { value: done ? undefined : value, done };
}

/** @returns {IteratorResult<unknown>} */
function closeHelper() {
  const source = this?.$source;
  if (this?.$step === undefined) $ThrowIncompatible("Iterator Helper.prototype.return", this);
  if (this.$running) $ThrowTypeError("Generator is already running");
  if (!this.$finished) {
    // Only a helper that has started counts as running while it closes.
    this.$running = this.$finished === false;
    this.$finished = true;
    try {
      try {
        if (this.$inner !== undefined) $CloseIterator(this.$inner);
      } catch (error) {
        $CloseIteratorAndThrow(source, error);
      }
      if (source !== undefined) $CloseIterator(source);
    } finally {
      this.$running = false;
    }
  }
  return { value: undefined, done: true };
}

/** @returns {IteratorResult<unknown>} */
function nextOfWrapper() {
  const wrapped = this?.$wrapped;
  if (wrapped === undefined) $ThrowIncompatible("%WrapForValidIteratorPrototype%.next", this);
  return $Call(this.$next, wrapped);
}

/** @returns {IteratorResult<unknown>} */
function closeWrapper() {
  const wrapped = this?.$wrapped;
  if (wrapped === undefined) $ThrowIncompatible("%WrapForValidIteratorPrototype%.return", this);
  const method = wrapped.return;
  return method == null ? { value: undefined, done: true } : $Call(method, wrapped);
}

/** @param {object} source @param {Function} next @returns {IteratorResult<unknown>} */
function advance(source, next) {
  const result = $Call(next, source);
  if (!$IsObject(result)) $ThrowBadIteratorResult(result);
  return result;
}

/**
 * The first value for which the callback gives the `wanted` truth, or else this function.
 * @param {object} source @param {string} method @param {Function} callback @param {boolean} [wanted] @returns {unknown}
 */
function search(source, method, callback, wanted) {
  const next = openWithCallback(source, method, callback);
  for (let index = 0; ; index++) {
    const result = advance(source, next);
    if (result.done) return search;
    const value = result.value;
    try {
      if (!!callback(value, index) !== wanted) continue;
    } catch (error) {
      $CloseIteratorAndThrow(source, error);
    }
    $CloseIterator(source);
    return value;
  }
}

/** @param {object} source @param {string} method @param {unknown} callback @returns {Function} its `next` */
function openWithCallback(source, method, callback) {
  if (!$IsObject(source)) $ThrowTypeError("Iterator.prototype.", method, " called on non-object");
  try {
    $RequireCallable(callback);
  } catch (error) {
    $CloseIteratorAndThrow(source, error);
  }
  return source.next;
}

/** @param {object} source @param {string} method @param {unknown} count @returns {number} */
function toCount(source, method, count) {
  if (!$IsObject(source)) $ThrowTypeError("Iterator.prototype.", method, " called on non-object");
  try {
    return $ToCount(count);
  } catch (error) {
    $CloseIteratorAndThrow(source, error);
  }
}
