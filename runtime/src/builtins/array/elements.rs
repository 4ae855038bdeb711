//! Reading and moving elements: one at a time in any object, or in bulk in a fast array.

use std::ops::Range;

use super::require_array_length;
use crate::builtins::prelude::*;
use crate::bytecode::Test;
use crate::conversions::length_of;
use crate::object::{
    self, ElementsKind, array_push, array_with_capacity, create_data_property, has_property, is_fast_array,
    reserve_elements,
};
use crate::operators;

/// ToObject of the receiver, and its length.
#[inline(always)]
pub(super) fn this_and_length(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<Object>, u64)> {
    object_and_length(vm, call.this)
}

#[inline(always)]
pub(super) fn object_and_length(vm: &mut Vm, this: Value) -> Result<(Gc<Object>, u64)> {
    if let Some(array) = this.cast::<Array>() {
        return Ok((array.upcast(), array.length().into()));
    }
    let object = to_object(vm, this)?;
    Ok((object, length_of(vm, object)?))
}

/// The object as a fast array, unless converting an argument has changed its length.
#[inline]
pub(super) fn as_fast(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Gc<Array>> {
    object.cast::<Array>().filter(|&array| is_fast_array(vm, array) && u64::from(array.length()) == length)
}

/// As `as_fast`, for a caller that only reads, and so can take a frozen array too.
#[inline]
pub(super) fn as_readable(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Gc<Array>> {
    as_fast(vm, object, length).or_else(|| {
        object
            .cast::<Array>()
            .filter(|array| array.kind() == ElementsKind::Frozen && u64::from(array.length()) == length)
    })
}

/// As `as_readable`, where the species is also known to be `Array`.
#[inline]
pub(super) fn as_plain(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Gc<Array>> {
    if operators::test(vm, Test::PlainArray, object.into()) { as_readable(vm, object, length) } else { None }
}

#[inline(always)]
fn fast_element(object: Gc<Object>, index: u64) -> Value {
    u32::try_from(index).map_or(Value::HOLE, |index| object.fast_element(index))
}

/// Get. Like the other steps here it polls, so loops over them need not.
#[inline]
pub fn element(vm: &mut Vm, object: Gc<Object>, index: u64) -> Result<Value> {
    vm.poll()?;
    match fast_element(object, index) {
        Value::HOLE => object::get(vm, object, index),
        value => Ok(value),
    }
}

/// HasProperty, and then Get.
#[inline]
pub(super) fn present_element(vm: &mut Vm, object: Gc<Object>, index: u64) -> Result<Option<Value>> {
    vm.poll()?;
    match fast_element(object, index) {
        Value::HOLE => has_property(vm, object, index)?.then(|| object::get(vm, object, index)).transpose(),
        value => Ok(Some(value)),
    }
}

/// Set, or DeletePropertyOrThrow for `None`.
pub(super) fn put_or_delete(vm: &mut Vm, object: Gc<Object>, index: u64, value: Option<Value>) -> Result<()> {
    vm.poll()?;
    match value {
        Some(value) => object::set(vm, object, index, value),
        None => object::delete(vm, object, index),
    }
}

/// CreateDataPropertyOrThrow.
#[inline]
pub(super) fn define_element(vm: &mut Vm, object: Gc<Object>, index: u64, value: Value) -> Result<()> {
    match object.cast::<Array>().filter(|array| u64::from(array.length()) == index && !array.map().is_prototype) {
        Some(array) => append(vm, array, value),
        None => create_data_property(vm, object, index, value),
    }
}

/// `array_push` for loops: it polls.
#[inline(always)]
pub(crate) fn append(vm: &mut Vm, array: Gc<Array>, value: impl Into<Value>) -> Result<()> {
    array_push(vm, array, value)?;
    vm.poll()
}

/// Moves elements and holes within an object, last first if `backward`.
pub(super) fn move_elements(vm: &mut Vm, object: Gc<Object>, from: Range<u64>, to: u64, backward: bool) -> Result<()> {
    let count = from.end - from.start;
    (0..count).map(|step| if backward { count - 1 - step } else { step }).try_for_each(|offset| {
        let value = present_element(vm, object, from.start + offset)?;
        put_or_delete(vm, object, to + offset, value)
    })
}

/// Copies the elements that are present to a new object.
pub(super) fn copy_elements(vm: &mut Vm, source: Gc<Object>, from: Range<u64>, to: Gc<Object>, at: u64) -> Result<()> {
    for (index, target) in from.zip(at..) {
        if let Some(value) = present_element(vm, source, index)? {
            define_element(vm, to, target, value)?;
        }
    }
    Ok(())
}

/// An empty array that is about to be given `length` elements.
pub(super) fn array_for(vm: &mut Vm, length: u64) -> Result<Gc<Array>> {
    require_array_length(vm, length as f64)?;
    let array = array_with_capacity(vm, ElementsKind::PackedSmi, 0);
    reserve_elements(vm, array, length).map(|()| array)
}
