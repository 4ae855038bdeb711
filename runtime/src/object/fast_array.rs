//! Operations on many elements of a fast array at once. They run no JavaScript, and panic on any other array,
//! except that a frozen one can be read.

use std::cell::Cell;
use std::ops::Range;

use super::array::array_over;
use super::elements::make_room;
use super::store::{copy_store, store_of_holes};
use super::{Array, ElementsKind, MAX_FAST_LENGTH, Store, array_shift, array_with_capacity, transition_elements};
use crate::vm::prelude::*;

/// A result's announced length is trusted up to here.
const MAX_RESERVED: u64 = 1 << 25;

impl Array {
    /// The store, given that the kind is fast and these indices are within the length.
    #[inline(always)]
    fn store_with(&self, range: &Range<u32>) -> Gc<Store> {
        assert!(self.kind().is_fast() && range.end <= self.length());
        self.fast_store()
    }

    /// Likewise for reading, with the kind to read it as.
    #[inline(always)]
    fn source_with(&self, range: &Range<u32>) -> (Gc<Store>, ElementsKind) {
        assert!(self.kind().has_store() && range.end <= self.length());
        (self.fast_store(), self.kind().for_reading())
    }

    /// Removes the elements, and keeps their room.
    pub fn clear(&self) {
        let all = 0..self.length();
        self.store_with(&all).fill_holes(all, self.kind().is_double());
        self.set_length_field(0);
    }

    pub fn reverse(&self, vm: &mut Vm) {
        let length = self.length() as usize;
        let store = self.store_with(&(0..self.length()));
        let (front, back) = store.bits()[..length].split_at(length / 2);
        for (low, high) in front.iter().zip(back.iter().rev()) {
            low.swap(high);
        }
        store.note_rewritten(vm, 0..self.length());
    }

    /// The range is not empty.
    pub fn fill(&self, vm: &mut Vm, range: Range<u32>, value: Value) {
        transition_elements(vm, self.upcast(), self.kind().join(ElementsKind::of(value)));
        self.put_fast(vm, range.start, value);
        let store = self.store_with(&range);
        let slots = &store.bits()[range.start as usize..range.end as usize];
        let bits = slots[0].get();
        for slot in slots {
            slot.set(bits);
        }
        store.note_rewritten(vm, range);
    }

    pub fn copy_within(&self, vm: &mut Vm, to: u32, from: Range<u32>) {
        self.store_with(&(to..to + from.len() as u32)).copy_from(vm, to, self.store_with(&from), from);
    }

    /// The first heap object from `start` on that passes a test.
    #[inline]
    pub fn find(&self, start: u32, mut is_wanted: impl FnMut(Value) -> bool) -> Option<u32> {
        let (store, kind) = self.source_with(&(start..self.length()));
        let values = if kind.is_object() { &store.values()[start as usize..self.length() as usize] } else { &[] };
        values.iter().position(|slot| is_wanted(slot.get())).map(|offset| start + offset as u32)
    }

    /// The first element from `start` on that is the same number, or the very same value, by a loop that suits the kind.
    pub fn position(&self, start: u32, wanted: Value) -> Option<u32> {
        let (store, kind) = self.source_with(&(start..self.length()));
        let range = start as usize..self.length() as usize;
        let offset = match wanted.as_number() {
            // The hole is a NaN, and so equals nothing.
            Some(number) if kind.is_double() => position(&store.bits()[range], |bits| f64::from_bits(bits) == number),
            Some(number) if kind.is_smi() => {
                let wanted = Value::number(number + 0.0);
                position(&store.values()[range], |item| item == wanted)
            }
            Some(number) => position(&store.values()[range], |item| item.as_number() == Some(number)),
            None if kind.is_object() => position(&store.values()[range], |item| item == wanted),
            None => None,
        };
        offset.map(|offset| start + offset as u32)
    }
}

/// Tests a few slots for each branch, which lets the comparisons run side by side.
#[inline(always)]
fn position<T: Copy>(slots: &[Cell<T>], matches: impl Fn(T) -> bool) -> Option<usize> {
    const GROUP: usize = 8;
    let misses = |group: &&[Cell<T>; GROUP]| !group.iter().fold(false, |any, slot| any | matches(slot.get()));
    let skipped = GROUP * slots.as_chunks().0.iter().take_while(misses).count();
    slots[skipped..].iter().position(|slot| matches(slot.get())).map(|offset| skipped + offset)
}

/// Gives an empty array room, if it is fast and the amount is plausible.
pub fn reserve_elements(vm: &mut Vm, array: Gc<Array>, capacity: u64) -> Result<()> {
    if array.kind().is_fast() && array.length() == 0 && (1..=MAX_RESERVED).contains(&capacity) {
        vm.reserve(8 * capacity as usize)?;
        let store = store_of_holes(vm, capacity as u32 | 1, array.kind().is_double());
        array.replace_elements(vm, store);
    }
    Ok(())
}

/// A new array with part of a fast one.
#[inline]
pub fn copy_fast_array(vm: &mut Vm, array: Gc<Array>, range: Range<u32>) -> Result<Gc<Array>> {
    let ((source, kind), length) = (array.source_with(&range), range.len() as u32);
    if length == 0 {
        return Ok(array_with_capacity(vm, kind, 0));
    }
    vm.reserve(8 * length as usize)?;
    let store = copy_store(vm, source, range, length | 1, kind.is_double());
    Ok(array_over(vm, kind, store, length))
}

/// Puts `items` in place of a range of a fast array. False if it would then be too long to be fast.
pub fn splice_fast(vm: &mut Vm, array: Gc<Array>, range: Range<u32>, items: &[Value]) -> Result<bool> {
    let (old, end) = (array.length(), range.start + items.len() as u32);
    assert!(range.start <= range.end && range.end <= old);
    let length = old - range.end + end;
    if length > MAX_FAST_LENGTH {
        return Ok(false);
    }
    make_room(vm, array.upcast(), ElementsKind::of_all(items), length)?;
    if range.start == 0 && length < old && old - length < length / 64 {
        // Dropping from the front of a long array costs nothing for the elements that stay.
        for _ in length..old {
            array_shift(vm, array);
        }
    } else {
        array.fast_store().copy_from(vm, end, array.fast_store(), range.end..old);
        array.fast_store().fill_holes(length.min(old)..old, array.kind().is_double());
        array.set_length_field(length);
    }
    for (&item, index) in items.iter().zip(range.start..) {
        array.put_fast(vm, index, item);
    }
    Ok(true)
}

/// Spreads an array into a new one by copying its store, if it has no holes.
pub fn append_packed_array(vm: &mut Vm, array: Gc<Array>, source: Gc<Array>) -> Result<bool> {
    if !array.kind().is_fast() || !source.kind().has_store() || source.kind().is_holey() {
        return Ok(false);
    }
    transition_elements(vm, array.upcast(), array.kind().join(source.kind().for_reading()));
    if array.length() == 0 && source.length() != 0 && !source.kind().needs_rewrite(array.kind()) {
        let (length, is_double) = (source.length(), array.kind().is_double());
        vm.reserve(8 * length as usize)?;
        let store = copy_store(vm, source.fast_store(), 0..length, length | 1, is_double);
        array.replace_elements(vm, store);
        array.set_length_field(length);
        return Ok(true);
    }
    reserve_elements(vm, array, source.length().into())?;
    append_fast_array(vm, array, source)
}

/// Appends one fast array to another. False if the result would be too long to be fast.
pub fn append_fast_array(vm: &mut Vm, array: Gc<Array>, source: Gc<Array>) -> Result<bool> {
    let (start, count) = (array.length(), source.length());
    if start + count > MAX_FAST_LENGTH {
        return Ok(false);
    }
    if count != 0 {
        make_room(vm, array.upcast(), source.kind().for_reading(), start + count)?;
        array.set_length_field(start + count);
        if source.kind().needs_rewrite(array.kind()) {
            for index in 0..count {
                array.put_fast(vm, start + index, source.fast_element(index));
            }
        } else {
            array.fast_store().copy_from(vm, start, source.fast_store(), 0..count);
        }
    }
    Ok(true)
}
