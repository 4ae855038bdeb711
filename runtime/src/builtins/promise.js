// The methods of `Promise` that make closures or walk an iterable.

/** @param {Iterable<unknown>} iterable @returns {Promise<unknown[]>} */
function all(iterable) {
  const { promise, resolve, reject } = $NewPromiseCapability(this);
  try {
    const values = gather(this, iterable, resolve, (next, record) => next.then(record, reject));
    if (values !== undefined) resolve(values);
  } catch (error) {
    reject(error);
  }
  return promise;
}

/** @param {Iterable<unknown>} iterable @returns {Promise<PromiseSettledResult<unknown>[]>} */
function allSettled(iterable) {
  const { promise, resolve, reject } = $NewPromiseCapability(this);
  try {
    const results = gather(this, iterable, resolve, (next, record) =>
      next.then(
        (value) => record({ status: "fulfilled", value }),
        (reason) => record({ status: "rejected", reason }),
      ),
    );
    if (results !== undefined) resolve(results);
  } catch (error) {
    reject(error);
  }
  return promise;
}

/** @param {Iterable<unknown>} iterable @returns {Promise<unknown>} */
function any(iterable) {
  const { promise, resolve, reject } = $NewPromiseCapability(this);
  try {
    const fail = (errors) => reject($AllRejected(errors));
    const errors = gather(this, iterable, fail, (next, record) => next.then(resolve, record));
    if (errors !== undefined) throw $AllRejected(errors);
  } catch (error) {
    reject(error);
  }
  return promise;
}

/**
 * Gives `listen` a promise for each item, and a function that records its result once. The last to be recorded
 * passes all the results to `finish`. If none is missing by the end of the iterable, they are returned instead.
 * @param {Function} constructor @param {Iterable<unknown>} iterable @param {Function} finish @param {Function} listen
 * @returns {unknown[] | undefined}
 */
function gather(constructor, iterable, finish, listen) {
  const coerce = $RequireCallable(constructor.resolve);
  const results = [];
  let remaining = 1;
  for (const item of iterable) {
    const index = results.length;
    let isRecorded = false;
    $DefineKeyed(results, index, undefined);
    remaining++;
    listen($Call(coerce, constructor, item), (result) => {
      if (isRecorded) return;
      isRecorded = true;
      results[index] = result;
      if (--remaining === 0) return finish(results);
    });
  }
  if (--remaining === 0) return results;
}

/** @param {Iterable<unknown>} iterable @returns {Promise<unknown>} */
function race(iterable) {
  const { promise, resolve, reject } = $NewPromiseCapability(this);
  try {
    const coerce = $RequireCallable(this.resolve);
    for (const item of iterable) $Call(coerce, this, item).then(resolve, reject);
  } catch (error) {
    reject(error);
  }
  return promise;
}

/** @param {unknown} onRejected @returns {Promise<unknown>} */
function catchMethod(onRejected) {
  return this.then(undefined, onRejected);
}

/** @param {unknown} onFinally @returns {Promise<unknown>} */
function finallyMethod(onFinally) {
  if (!$IsObject(this)) $ThrowTypeError("Promise.prototype.finally called on a non-object");
  const species = $PromiseSpecies(this);
  if (typeof onFinally !== "function") return this.then(onFinally, onFinally);
  return this.then(
    (value) => $PromiseResolve(species, onFinally()).then(() => value),
    (reason) =>
      $PromiseResolve(species, onFinally()).then(() => {
        throw reason;
      }),
  );
}
