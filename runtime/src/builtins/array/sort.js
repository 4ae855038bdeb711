// `sort` and `toSorted`, for arrays and typed arrays. They are JavaScript so that the comparator is inlined.
//
// Rust copies the elements out and back, so a comparator cannot disturb the work. The sort is binary insertion
// within short blocks, then stable merges. Every index is bounded by counting, so an inconsistent comparator is harmless.

/** @param {Function | undefined} compare @returns {object} */
function sort(compare) {
  if (compare !== undefined && typeof compare !== "function") refuseComparator(compare);
  const array = $ToObject(this),
    length = $ToLength(array.length);
  return $StoreSorted(array, length, sortItems($CollectForSort(array, length, true), compare));
}

/** @param {Function | undefined} compare @returns {unknown[]} */
function toSorted(compare) {
  if (compare !== undefined && typeof compare !== "function") refuseComparator(compare);
  const array = $ToObject(this);
  return sortItems($CollectForSort(array, $ToLength(array.length), false), compare);
}

/** @param {Function | undefined} compare @returns {object} */
function sortTyped(compare) {
  if (compare !== undefined && typeof compare !== "function") refuseComparator(compare);
  return sortTypedInPlace(this, $TypedArrayLength(this, "sort"), compare);
}

/** @param {Function | undefined} compare @returns {object} */
function toSortedTyped(compare) {
  if (compare !== undefined && typeof compare !== "function") refuseComparator(compare);
  const length = $TypedArrayLength(this, "toSorted");
  return sortTypedInPlace($DuplicateTypedArray(this), length, compare);
}

/** @param {unknown} compare @returns {never} */
function refuseComparator(compare) {
  $ThrowTypeError("The comparison function must be either a function or undefined: ", compare);
}

/** @param {object} target @param {number} length @param {Function | undefined} compare @returns {object} */
function sortTypedInPlace(target, length, compare) {
  if (compare === undefined) return $SortTypedArray(target);
  const sorted = sortItems($CollectForSort(target, length, false), compare);
  for (let index = 0; index < length; index++) target[index] = sorted[index];
  return target;
}

/** @param {unknown[]} items @param {Function | undefined} compare @returns {unknown[]} */
function sortItems(items, compare) {
  let count = items.length;
  while (count > 0 && items[count - 1] === undefined) count--;
  if (compare === undefined) {
    $SortAsStrings(items, count);
    return items;
  }
  const block = count < 64 ? count : 16;
  for (let start = 0; start + 1 < count; start += block) {
    const end = start + block < count ? start + block : count;
    // The block may begin in order, or in strictly reverse order.
    const descending = compare(items[start + 1], items[start]) < 0;
    let sorted = start + 2;
    while (sorted < end && compare(items[sorted], items[sorted - 1]) < 0 === descending) sorted++;
    for (let low = start, high = sorted - 1; descending && low < high; low++, high--) {
      const item = items[low];
      items[low] = items[high];
      items[high] = item;
    }
    for (; sorted < end; sorted++) {
      const item = items[sorted];
      let low = start,
        high = sorted;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (compare(item, items[middle]) < 0) high = middle;
        else low = middle + 1;
      }
      for (let to = sorted; to > low; to--) items[to] = items[to - 1];
      items[low] = item;
    }
  }
  const spare = block < count ? $CollectForSort(items, count, true) : items;
  for (let width = block; width < count; width *= 2) {
    for (let start = 0; start + width < count; start += 2 * width) {
      const middle = start + width,
        end = middle + width < count ? middle + width : count;
      if (!(compare(items[middle], items[middle - 1]) < 0)) continue;
      for (let index = 0; index < width; index++) spare[index] = items[start + index];
      let left = 0,
        right = middle,
        to = start;
      while (left < width && right < end) {
        const first = spare[left],
          second = items[right];
        if (compare(second, first) < 0) {
          items[to++] = second;
          right++;
        } else {
          items[to++] = first;
          left++;
        }
      }
      while (left < width) items[to++] = spare[left++];
    }
  }
  return items;
}
