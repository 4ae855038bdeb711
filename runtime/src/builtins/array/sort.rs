//! `sort` and `toSorted`.
//!
//! Rust copies the elements out and back, so a comparator cannot disturb the work. The sort itself
//! is JavaScript, where the comparator is inlined: binary insertion within short blocks, then
//! stable merges. Every index is bounded by counting, so an inconsistent comparator is harmless.

use super::elements::as_fast;
use crate::heap::{Gc, ValueList};
use crate::object::{Array, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

#[rustfmt::skip]
macro_rules! sorter {
    ($name:literal, $skip_holes:literal, $result:literal) => {
        concat!(
            "function ", $name, "(compare) {
    if (compare !== undefined && typeof compare !== 'function') {
        %ThrowTypeError('The comparison function must be either a function or undefined: ', compare);
    }
    const array = %ToObject(this), length = %ToLength(array.length);
    const items = %CollectForSort(array, length, ", $skip_holes, ");
    let count = items.length;
    while (count > 0 && items[count - 1] === undefined) count--;
    if (compare === undefined) {
        %SortAsStrings(items, count);
        return ", $result, ";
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
            let low = start, high = sorted;
            while (low < high) {
                const middle = (low + high) >> 1;
                if (compare(item, items[middle]) < 0) high = middle;
                else low = middle + 1;
            }
            for (let to = sorted; to > low; to--) items[to] = items[to - 1];
            items[low] = item;
        }
    }
    const spare = block < count ? %CollectForSort(items, count, true) : items;
    for (let width = block; width < count; width *= 2) {
        for (let start = 0; start + width < count; start += 2 * width) {
            const middle = start + width, end = middle + width < count ? middle + width : count;
            if (!(compare(items[middle], items[middle - 1]) < 0)) continue;
            for (let index = 0; index < width; index++) spare[index] = items[start + index];
            let left = 0, right = middle, to = start;
            while (left < width && right < end) {
                const first = spare[left], second = items[right];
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
    return ", $result, ";
}"
        )
    };
}

pub(crate) use sorter;

pub(super) const SORT: &str = sorter!("sort", "true", "%StoreSorted(array, length, items)");
pub(super) const TO_SORTED: &str = sorter!("toSorted", "false", "items");

/// The elements in a new array without holes, with every `undefined` at the end.
pub(crate) fn collect(vm: &mut Vm, object: Gc<Object>, length: u64, skip_holes: bool) -> Result<Gc<Array>> {
    if let Some(array) = as_fast(vm, object, length).filter(|array| !array.kind().is_holey()) {
        let store = array.store();
        if !array.kind().is_object() || store.slots()[..length as usize].iter().all(|slot| !slot.get().is_undefined()) {
            return vm.copy_fast_array(array, 0..array.length());
        }
    }
    let items = vm.array_for(if skip_holes { 0 } else { length })?;
    let mut undefined_count = 0u64;
    for index in 0..length {
        match vm.present_element(object, index)? {
            None if skip_holes => {}
            None | Some(Value::UNDEFINED) => undefined_count += 1,
            Some(item) => vm.append(items, item)?,
        }
    }
    (0..undefined_count).try_for_each(|_| vm.append(items, Value::UNDEFINED))?;
    Ok(items)
}

/// The default order, for the first `count` of what `collect` gave. Each is converted only once.
pub(crate) fn sort_as_strings(vm: &mut Vm, items: Gc<Array>, count: u32) -> Result<()> {
    if count < 2 {
        return Ok(());
    }
    vm.reserve(96 * count as usize)?;
    let (mut texts, mut keyed) = (ValueList::new(), Vec::with_capacity(count as usize));
    for index in 0..count {
        let item = vm.element(items.upcast(), index.into())?;
        let text = vm.to_string(item)?;
        texts.push(vm, text);
        keyed.push((text.units(vm), item));
    }
    keyed.sort_by_key(|&(units, _)| units);
    // Nothing is allocated from here on, while some items are only in `keyed`.
    std::hint::black_box(&texts);
    let kind = items.kind();
    if !kind.is_fast() {
        return Err(vm.throw_range_error("Invalid array length"));
    }
    keyed.iter().zip(0..).for_each(|(&(_, item), index)| items.put_fast(vm, kind, index, item));
    Ok(())
}

/// Writes the sorted items back, and moves the holes to the end.
pub(crate) fn store(vm: &mut Vm, object: Gc<Object>, length: u64, items: Gc<Array>) -> Result<()> {
    let count = u64::from(items.length());
    if let Some(array) = as_fast(vm, object, length).filter(|_| count == length && items.kind().is_fast()) {
        array.store().fill_holes(0..array.length(), array.kind().is_double());
        array.set_length_field(0);
        return vm.append_fast_array(array, items).map(drop);
    }
    (0..length).try_for_each(|index| {
        let item = (index < count).then(|| vm.element(items.upcast(), index)).transpose()?;
        vm.put_or_delete(object, index, item)
    })
}
