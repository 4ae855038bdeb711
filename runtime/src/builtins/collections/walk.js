// The methods that walk a `Map` or a `Set`, or that group what they walk.

/** @param {Function} callback @param {unknown} receiver @returns {void} */
function forEachOfMap(callback, receiver) {
  const cursor = $OpenMapCursor(this);
  $RequireCallable(callback);
  while ($AdvanceCursor(cursor)) $Call(callback, receiver, cursor.$value, cursor.$key, this);
}

/** @param {Function} callback @param {unknown} receiver @returns {void} */
function forEachOfSet(callback, receiver) {
  const cursor = $OpenSetCursor(this);
  $RequireCallable(callback);
  while ($AdvanceCursor(cursor)) $Call(callback, receiver, cursor.$key, cursor.$key, this);
}

/** @returns {IteratorResult<unknown>} */
function nextOfMap() {
  const cursor = this?.$mapCursor;
  if (cursor === undefined) $ThrowIncompatible("Map Iterator.prototype.next", this);
  const done = !$AdvanceCursor(cursor),
    kind = this.$kind;
  const key = cursor.$key,
    item = cursor.$value;
  return { value: done ? undefined : kind === 0 ? key : kind === 1 ? item : [key, item], done };
}

/** @returns {IteratorResult<unknown>} */
function nextOfSet() {
  const cursor = this?.$setCursor;
  if (cursor === undefined) $ThrowIncompatible("Set Iterator.prototype.next", this);
  const done = !$AdvanceCursor(cursor),
    kind = this.$kind;
  const key = cursor.$key,
    item = cursor.$key;
  return { value: done ? undefined : kind === 0 ? key : kind === 1 ? item : [key, item], done };
}

/** @param {unknown} items @param {Function} callback @returns {object} */
function groupIntoMap(items, callback) {
  if (items == null) $ThrowTypeError("Map.groupBy called on null or undefined");
  $RequireCallable(callback);
  const groups = new ($Intrinsic("Map"))();
  let index = 0;
  for (const item of items) $AddToGroup(groups, callback(item, index++), item);
  return groups;
}

/** @param {unknown} items @param {Function} callback @returns {object} */
function groupIntoObject(items, callback) {
  if (items == null) $ThrowTypeError("Object.groupBy called on null or undefined");
  $RequireCallable(callback);
  const groups = { __proto__: null };
  let index = 0;
  for (const item of items) $AddToGroup(groups, callback(item, index++), item);
  return groups;
}
