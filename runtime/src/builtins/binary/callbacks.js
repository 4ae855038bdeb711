// The methods of typed arrays that take a callback.

/** @param {Function} callback @param {unknown} receiver @returns {void} */
function forEach(callback, receiver) {
  const length = $TypedArrayLength(this, "forEach");
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) $Call(callback, receiver, this[index], index, this);
}

/** @param {Function} callback @param {unknown} receiver @returns {object} */
function map(callback, receiver) {
  const length = $TypedArrayLength(this, "map");
  $RequireCallable(callback);
  const result = $TypedArraySpeciesCreate(this, length);
  for (let index = 0; index < length; index++) result[index] = $Call(callback, receiver, this[index], index, this);
  return result;
}

/** @param {Function} callback @param {unknown} receiver @returns {object} */
function filter(callback, receiver) {
  const length = $TypedArrayLength(this, "filter");
  $RequireCallable(callback);
  const kept = [];
  for (let index = 0; index < length; index++) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) $DefineKeyed(kept, kept.length, item);
  }
  const result = $TypedArraySpeciesCreate(this, kept.length);
  for (let index = 0; index < kept.length; index++) result[index] = kept[index];
  return result;
}

/** @param {Function} callback @param {unknown} receiver @returns {boolean} */
function every(callback, receiver) {
  const length = $TypedArrayLength(this, "every");
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = this[index];
    if (!$Call(callback, receiver, item, index, this)) return false;
  }
  return true;
}

/** @param {Function} callback @param {unknown} receiver @returns {boolean} */
function some(callback, receiver) {
  const length = $TypedArrayLength(this, "some");
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) return true;
  }
  return false;
}

/** @param {Function} callback @param {unknown} receiver @returns {unknown} */
function find(callback, receiver) {
  const length = $TypedArrayLength(this, "find");
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) return item;
  }
  return undefined;
}

/** @param {Function} callback @param {unknown} receiver @returns {number} */
function findIndex(callback, receiver) {
  const length = $TypedArrayLength(this, "findIndex");
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) return index;
  }
  return -1;
}

/** @param {Function} callback @param {unknown} receiver @returns {unknown} */
function findLast(callback, receiver) {
  const length = $TypedArrayLength(this, "findLast");
  $RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) return item;
  }
  return undefined;
}

/** @param {Function} callback @param {unknown} receiver @returns {number} */
function findLastIndex(callback, receiver) {
  const length = $TypedArrayLength(this, "findLastIndex");
  $RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const item = this[index];
    if ($Call(callback, receiver, item, index, this)) return index;
  }
  return -1;
}

/** @param {Function} callback @param {unknown} total @returns {unknown} */
function reduce(callback, total) {
  const length = $TypedArrayLength(this, "reduce");
  $RequireCallable(callback);
  let index = 0;
  if (total === undefined && arguments.length < 2) {
    if (length === 0) $ThrowTypeError("Reduce of empty array with no initial value");
    total = this[index++];
  }
  for (; index < length; index++) total = callback(total, this[index], index, this);
  return total;
}

/** @param {Function} callback @param {unknown} total @returns {unknown} */
function reduceRight(callback, total) {
  const length = $TypedArrayLength(this, "reduceRight");
  $RequireCallable(callback);
  let index = length - 1;
  if (total === undefined && arguments.length < 2) {
    if (length === 0) $ThrowTypeError("Reduce of empty array with no initial value");
    total = this[index--];
  }
  for (; index >= 0; index--) total = callback(total, this[index], index, this);
  return total;
}

/** @param {unknown} items @param {Function | undefined} mapper @param {unknown} receiver @returns {object} */
function from(items, mapper, receiver) {
  if (!$IsConstructor(this)) $ThrowTypeError(this, " is not a constructor");
  if (mapper !== undefined) $RequireCallable(mapper);
  if (items == null) $IterableToArray(items);
  const method = items[$Symbol("iterator")];
  if (method != null) $RequireCallable(method);
  const source = method == null ? $ToObject(items) : $IterableToArray(items, method);
  const length = $ToLength(source.length),
    result = $TypedArrayCreate(this, length);
  for (let index = 0; index < length; index++) {
    result[index] = mapper === undefined ? source[index] : $Call(mapper, receiver, source[index], index);
  }
  return result;
}
