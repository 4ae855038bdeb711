// The array methods that take a callback. Each is small enough to be inlined, so none shares a helper.

/** @param {Function} callback @param {unknown} receiver @returns {void} */
function forEach(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.forEach called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (index in array) $Call(callback, receiver, array[index], index, array);
  }
}

// A plain result grows by appending, so that it is packed unless the source has holes.
/** @param {Function} callback @param {unknown} receiver @returns {object} */
function map(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.map called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  const isPlain = $IsPlainArray(array);
  const result = isPlain ? [] : $ArraySpeciesCreate(array, length);
  if (isPlain) $ReserveElements(result, length);
  for (let index = 0; index < length; index++) {
    if (index in array) $DefineKeyed(result, index, $Call(callback, receiver, array[index], index, array));
  }
  if (isPlain && result.length !== length) result.length = length;
  return result;
}

/** @param {Function} callback @param {unknown} receiver @returns {object} */
function filter(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.filter called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  const result = $IsPlainArray(array) ? [] : $ArraySpeciesCreate(array, 0);
  for (let index = 0, count = 0; index < length; index++) {
    if (!(index in array)) continue;
    const item = array[index];
    if ($Call(callback, receiver, item, index, array)) $DefineKeyed(result, count++, item);
  }
  return result;
}

/** @param {Function} callback @param {unknown} receiver @returns {object} */
function flatMap(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.flatMap called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  const result = $IsPlainArray(array) ? [] : $ArraySpeciesCreate(array, 0);
  for (let index = 0, count = 0; index < length; index++) {
    if (!(index in array)) continue;
    const mapped = $Call(callback, receiver, array[index], index, array);
    if (!$IsArrayOrProxy(mapped)) $DefineKeyed(result, count++, mapped);
    else
      for (let inner = 0, end = $ToLength(mapped.length); inner < end; inner++) {
        if (inner in mapped) $DefineKeyed(result, count++, mapped[inner]);
      }
  }
  return result;
}

/** @param {Function} callback @param {unknown} receiver @returns {boolean} */
function every(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.every called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (index in array && !$Call(callback, receiver, array[index], index, array)) return false;
  }
  return true;
}

/** @param {Function} callback @param {unknown} receiver @returns {boolean} */
function some(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.some called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (index in array && $Call(callback, receiver, array[index], index, array)) return true;
  }
  return false;
}

/** @param {Function} callback @param {unknown} receiver @returns {unknown} */
function find(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.find called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = array[index];
    if ($Call(callback, receiver, item, index, array)) return item;
  }
  return undefined;
}

/** @param {Function} callback @param {unknown} receiver @returns {number} */
function findIndex(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.findIndex called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const item = array[index];
    if ($Call(callback, receiver, item, index, array)) return index;
  }
  return -1;
}

/** @param {Function} callback @param {unknown} receiver @returns {unknown} */
function findLast(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.findLast called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const item = array[index];
    if ($Call(callback, receiver, item, index, array)) return item;
  }
  return undefined;
}

/** @param {Function} callback @param {unknown} receiver @returns {number} */
function findLastIndex(callback, receiver) {
  if (this == null) $ThrowTypeError("Array.prototype.findLastIndex called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const item = array[index];
    if ($Call(callback, receiver, item, index, array)) return index;
  }
  return -1;
}

/** @param {Function} callback @param {unknown} total @returns {unknown} */
function reduce(callback, total) {
  if (this == null) $ThrowTypeError("Array.prototype.reduce called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  let index = 0;
  if (total === undefined && arguments.length < 2) {
    while (index < length && !(index in array)) index++;
    if (!(index < length)) $ThrowTypeError("Reduce of empty array with no initial value");
    total = array[index++];
  }
  for (; index < length; index++) {
    if (index in array) total = callback(total, array[index], index, array);
  }
  return total;
}

/** @param {Function} callback @param {unknown} total @returns {unknown} */
function reduceRight(callback, total) {
  if (this == null) $ThrowTypeError("Array.prototype.reduceRight called on null or undefined");
  const array = $ToObject(this),
    length = $ToLength(array.length);
  $RequireCallable(callback);
  let index = length - 1;
  if (total === undefined && arguments.length < 2) {
    while (index >= 0 && !(index in array)) index--;
    if (!(index >= 0)) $ThrowTypeError("Reduce of empty array with no initial value");
    total = array[index--];
  }
  for (; index >= 0; index--) {
    if (index in array) total = callback(total, array[index], index, array);
  }
  return total;
}

/** @param {unknown} items @param {Function | undefined} mapper @param {unknown} receiver @returns {object} */
function from(items, mapper, receiver) {
  if (mapper !== undefined) $RequireCallable(mapper);
  if (items == null) $IterableToArray(items);
  const isPlain = this === $Intrinsic("Array") || !$IsConstructor(this);
  const method = items[$Symbol("iterator")];
  let result,
    index = 0;
  if (method == null) {
    const source = $ToObject(items),
      length = $ToLength(source.length);
    result = isPlain ? [] : new this(length);
    if (isPlain) $ReserveElements(result, length);
    for (; index < length; index++) {
      const item = source[index];
      $DefineKeyed(result, index, mapper === undefined ? item : $Call(mapper, receiver, item, index));
    }
  } else {
    $RequireCallable(method);
    if (isPlain && mapper === undefined) return $IterableToArray(items, method);
    result = isPlain ? [] : new this();
    const iterator = $Call(method, items);
    if (!$IsObject(iterator)) $ThrowTypeError("Result of the Symbol.iterator method is not an object");
    for (const next = iterator.next; ; index++) {
      const step = $Call(next, iterator);
      if (!$IsObject(step)) $ThrowTypeError("Iterator result ", step, " is not an object");
      if (step.done) break;
      const item = step.value;
      try {
        $DefineKeyed(result, index, mapper === undefined ? item : $Call(mapper, receiver, item, index));
      } catch (error) {
        $CloseIteratorAndThrow(iterator, error);
      }
    }
  }
  if (!isPlain) result.length = index;
  return result;
}
