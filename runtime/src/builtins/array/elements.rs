//! Reading and moving elements: one at a time in any object, or in bulk in a fast array.

use std::ops::Range;

use crate::bytecode::Test;
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Array, ElementsKind, MAX_FAST_LENGTH, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// A result's announced length is trusted up to here.
const MAX_RESERVED: u64 = 1 << 25;

/// ToObject of the receiver, and its length.
#[inline]
pub(super) fn this_and_length(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<Object>, u64)> {
    if let Some(array) = call.this.cast::<Array>() {
        return Ok((array.upcast(), array.length().into()));
    }
    let object = vm.to_object(call.this)?;
    Ok((object, vm.length_of(object)?))
}

/// The object as a fast array, unless converting an argument has changed its length.
#[inline]
pub(super) fn as_fast(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Gc<Array>> {
    object.cast::<Array>().filter(|&array| vm.is_fast_array(array) && u64::from(array.length()) == length)
}

/// As `as_fast`, where the species is also known to be `Array`.
#[inline]
pub(super) fn as_plain(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Gc<Array>> {
    as_fast(vm, object, length).filter(|_| vm.test(Test::PlainArray, object.into()))
}

#[inline(always)]
fn fast_element(object: Gc<Object>, index: u64) -> Value {
    u32::try_from(index).map_or(Value::HOLE, |index| object.fast_element(index))
}

impl Vm {
    /// Get. Like the other steps here it polls, so loops over them need not.
    #[inline]
    pub fn element(&mut self, object: Gc<Object>, index: u64) -> Result<Value> {
        self.present_element(object, index).map(|found| found.unwrap_or(Value::UNDEFINED))
    }

    /// HasProperty, and then Get.
    #[inline]
    pub(super) fn present_element(&mut self, object: Gc<Object>, index: u64) -> Result<Option<Value>> {
        self.poll()?;
        match fast_element(object, index) {
            Value::HOLE => self.has_property(object, index).then(|| self.get(object, index)).transpose(),
            value => Ok(Some(value)),
        }
    }

    /// Set, or DeletePropertyOrThrow for `None`.
    pub(super) fn put_or_delete(&mut self, object: Gc<Object>, index: u64, value: Option<Value>) -> Result<()> {
        self.poll()?;
        match value {
            Some(value) => self.set(object, index, value),
            None => self.delete(object, index),
        }
    }

    /// CreateDataPropertyOrThrow.
    #[inline]
    pub(super) fn define_element(&mut self, object: Gc<Object>, index: u64, value: Value) -> Result<()> {
        match object.cast::<Array>().filter(|array| u64::from(array.length()) == index && !array.map().is_prototype) {
            Some(array) => self.append(array, value),
            None => self.create_data_property(object, index, value),
        }
    }

    /// `array_push` for loops, with the commonest cases inline. It polls.
    #[inline(always)]
    pub(crate) fn append(&mut self, array: Gc<Array>, value: impl Into<Value>) -> Result<()> {
        let (value, kind, length) = (value.into(), array.kind(), array.length());
        let suits = kind == ElementsKind::PackedObject || (kind == ElementsKind::PackedSmi && value.is_int());
        if suits && length < array.store().capacity() {
            array.store().set(self, length, value);
            array.set_length_field(length + 1);
        } else {
            self.widen_and_append(array, value)?;
        }
        self.poll()
    }

    fn widen_and_append(&mut self, array: Gc<Array>, value: Value) -> Result<()> {
        if self.is_fast_array(array) && array.length() < MAX_FAST_LENGTH {
            self.make_room(array, ElementsKind::of(value), array.length() + 1)?;
        }
        self.array_push(array, value)
    }

    /// Moves elements and holes within an object, last first if `backward`.
    pub(super) fn move_elements(
        &mut self,
        object: Gc<Object>,
        from: Range<u64>,
        to: u64,
        backward: bool,
    ) -> Result<()> {
        let count = from.end - from.start;
        (0..count).map(|step| if backward { count - 1 - step } else { step }).try_for_each(|offset| {
            let value = self.present_element(object, from.start + offset)?;
            self.put_or_delete(object, to + offset, value)
        })
    }

    /// Copies the elements that are present to a new object.
    pub(super) fn copy_elements(
        &mut self,
        source: Gc<Object>,
        from: Range<u64>,
        to: Gc<Object>,
        at: u64,
    ) -> Result<()> {
        for (index, target) in from.zip(at..) {
            if let Some(value) = self.present_element(source, index)? {
                self.define_element(to, target, value)?;
            }
        }
        Ok(())
    }

    /// An empty array that is about to be given `length` elements.
    pub(super) fn array_for(&mut self, length: u64) -> Result<Gc<Array>> {
        self.require_array_length(length as f64)?;
        let array = self.array_with_capacity(ElementsKind::PackedSmi, 0);
        self.reserve_elements(array, length).map(|()| array)
    }

    /// Gives an empty array room, if it is fast and the amount is plausible.
    pub(crate) fn reserve_elements(&mut self, array: Gc<Array>, capacity: u64) -> Result<()> {
        if array.kind().is_fast() && array.length() == 0 && (1..=MAX_RESERVED).contains(&capacity) {
            self.reserve(8 * capacity as usize)?;
            let store = self.copy_store(self.empty_store, 0..0, capacity as u32 | 1, array.kind().is_double());
            array.set_elements(self, store);
        }
        Ok(())
    }

    /// A new array with part of a fast one.
    #[inline]
    pub fn copy_fast_array(&mut self, array: Gc<Array>, range: Range<u32>) -> Result<Gc<Array>> {
        let (kind, length) = (array.kind(), range.len() as u32);
        if length == 0 {
            return Ok(self.array_with_capacity(kind, 0));
        }
        self.reserve(8 * length as usize)?;
        let store = self.copy_store(array.store(), range, length | 1, kind.is_double());
        Ok(self.array_from_store(self.realm.array_map(kind), store, length))
    }

    /// Widens a fast array until it can hold `length` elements of this kind.
    #[inline]
    fn make_room(&mut self, array: Gc<Array>, kind: ElementsKind, length: u32) -> Result<()> {
        self.transition_elements(array.upcast(), array.kind().join(kind));
        if length > array.store().capacity() {
            self.reserve(12 * length as usize)?;
            self.grow_elements(array.upcast(), length - 1);
        }
        Ok(())
    }

    /// Puts `items` in place of a range of a fast array. False if it would then be too long to be fast.
    pub(super) fn splice_fast(&mut self, array: Gc<Array>, range: Range<u32>, items: &[Value]) -> Result<bool> {
        let (old, end) = (array.length(), range.start + items.len() as u32);
        let length = old - range.end + end;
        if length > MAX_FAST_LENGTH {
            return Ok(false);
        }
        self.make_room(array, ElementsKind::of_all(items), length)?;
        if range.start == 0 && length < old && old - length < length / 64 {
            // Dropping from the front of a long array costs nothing for the elements that stay.
            (length..old).for_each(|_| _ = self.array_shift(array));
        } else {
            array.store().copy_from(self, end, array.store(), range.end..old);
            array.store().fill_holes(length.min(old)..old, array.kind().is_double());
            array.set_length_field(length);
        }
        let kind = array.kind();
        items.iter().zip(range.start..).for_each(|(&item, index)| array.put_fast(self, kind, index, item));
        Ok(true)
    }

    /// Spreads an array into a new one by copying its store, if it has no holes.
    pub(crate) fn append_packed_array(&mut self, array: Gc<Array>, source: Gc<Array>) -> Result<bool> {
        if !array.kind().is_fast() || !source.kind().is_fast() || source.kind().is_holey() {
            return Ok(false);
        }
        self.transition_elements(array.upcast(), array.kind().join(source.kind()));
        self.reserve_elements(array, source.length().into())?;
        self.append_fast_array(array, source)
    }

    /// Appends one fast array to another. False if the result would be too long to be fast.
    pub fn append_fast_array(&mut self, array: Gc<Array>, source: Gc<Array>) -> Result<bool> {
        let (start, count) = (array.length(), source.length());
        if start + count > MAX_FAST_LENGTH {
            return Ok(false);
        }
        if count != 0 {
            self.make_room(array, source.kind(), start + count)?;
            let kind = array.kind();
            if source.kind().needs_rewrite(kind) {
                (0..count).for_each(|index| array.put_fast(self, kind, start + index, source.fast_element(index)));
            } else {
                array.store().copy_from(self, start, source.store(), 0..count);
            }
            array.set_length_field(start + count);
        }
        Ok(true)
    }
}
