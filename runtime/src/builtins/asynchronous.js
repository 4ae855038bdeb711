// Built-ins that await.

/**
 * `next` of a synchronous iterator's wrapper. A value that is rejected closes the iterator.
 * @param {unknown} [sent] @returns {Promise<IteratorResult<unknown>>}
 */
async function nextFromSync(sent) {
  const iterator = this.$wrapped;
  const result = arguments.length > 0 ? $Call(this.$next, iterator, sent) : $Call(this.$next, iterator);
  if (!$IsObject(result)) $ThrowBadIteratorResult(result);
  const done = !!result.done;
  const value = result.value;
  try {
    return { value: await value, done };
  } catch (error) {
    if (done) throw error;
    $CloseIteratorAndThrow(iterator, error);
  }
}

/** @param {unknown} [sent] @returns {Promise<IteratorResult<unknown>>} */
async function returnFromSync(sent) {
  const iterator = this.$wrapped;
  const method = iterator.return;
  if (method === undefined || method === null) return { value: sent, done: true };
  const result = arguments.length > 0 ? $Call(method, iterator, sent) : $Call(method, iterator);
  if (!$IsObject(result)) $ThrowBadIteratorResult(result);
  const done = !!result.done;
  return { value: await result.value, done };
}

/** @param {unknown} sent @returns {Promise<IteratorResult<unknown>>} */
async function throwFromSync(sent) {
  const iterator = this.$wrapped;
  const method = iterator.throw;
  if (method === undefined || method === null) {
    $CloseIterator(iterator);
    $ThrowTypeError("The iterator does not provide a 'throw' method.");
  }
  const result = $Call(method, iterator, sent);
  if (!$IsObject(result)) $ThrowBadIteratorResult(result);
  const done = !!result.done;
  const value = result.value;
  try {
    return { value: await value, done };
  } catch (error) {
    if (done) throw error;
    $CloseIteratorAndThrow(iterator, error);
  }
}

/** `Symbol.asyncDispose` of async iterators. @returns {Promise<void>} */
async function disposeIterator() {
  const method = this.return;
  if (method !== undefined && method !== null) await $Call(method, this);
}

/** @returns {Promise<void>} */
async function disposeAsync() {
  const resources = $TakeAsyncResources(this);
  for (let pending = $Dispose(resources); pending !== undefined; pending = $Dispose(resources)) {
    try {
      await pending;
    } catch (error) {
      $AddDisposalError(resources, error);
    }
  }
}

/**
 * @param {AsyncIterable<unknown> | Iterable<unknown> | ArrayLike<unknown>} items
 * @param {Function} [mapper] @param {unknown} [receiver] @returns {Promise<unknown[]>}
 */
async function fromAsync(items, mapper, receiver) {
  if (mapper !== undefined) $RequireCallable(mapper);
  const asyncMethod = items[$Symbol("asyncIterator")] ?? undefined;
  const method = asyncMethod ?? items[$Symbol("iterator")] ?? undefined;
  let index = 0;
  if (method === undefined) {
    const source = $ToObject(items);
    const length = $ToLength(source.length);
    const result = $IsConstructor(this) ? new this(length) : new ($Intrinsic("Array"))(length);
    for (; index < length; index++) {
      const value = await source[index];
      $DefineKeyed(result, index, mapper === undefined ? value : await $Call(mapper, receiver, value, index));
    }
    result.length = length;
    return result;
  }
  $RequireCallable(method);
  const result = $IsConstructor(this) ? new this() : [];
  const opened = $Call(method, items);
  const iterator = asyncMethod === undefined ? $AsyncFromSync(opened) : opened;
  for await (const value of { [$Symbol("asyncIterator")]: () => iterator }) {
    $DefineKeyed(result, index, mapper === undefined ? value : await $Call(mapper, receiver, value, index));
    index++;
  }
  result.length = index;
  return result;
}
