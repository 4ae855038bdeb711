//! The array methods that change their receiver.

use std::ops::Range;

use super::elements::object_and_length;
use super::elements::{self, as_fast, move_elements, present_element, put_or_delete, this_and_length};
use crate::builtins::prelude::*;
use crate::conversions::{MAX_SAFE_INTEGER, to_length, to_relative_index};
use crate::object::{self, array_push, array_shift, set_array_length, splice_fast};

pub(super) fn push(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    if let Some(array) = as_fast(vm, object, length) {
        if call.args.len() < 3 || !splice_fast(vm, array, array.length()..array.length(), call.args)? {
            call.args.iter().try_for_each(|&item| array_push(vm, array, item))?;
        }
        return Ok(array.length().into());
    }
    let count = call.args.len() as u64;
    if length + count > MAX_SAFE_INTEGER as u64 {
        return Err(vm.throw_type_error(format!(
            "Pushing {count} elements on an array-like of length {length} is disallowed, as the total surpasses 2**53-1"
        )));
    }
    splice_slowly(vm, object, length, length..length, call.args).map(Value::from)
}

pub(super) fn pop(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let Some(last) = length.checked_sub(1) else { return remove_nothing(vm, object) };
    let value = elements::element(vm, object, last)?;
    match as_fast(vm, object, length) {
        Some(array) => set_array_length(vm, array, last as u32).map(|_| value),
        None => splice_slowly(vm, object, length, last..length, &[]).map(|_| value),
    }
}

#[inline]
pub(crate) fn shift(vm: &mut Vm, this: Value) -> Result<Value> {
    let (object, length) = object_and_length(vm, this)?;
    if length == 0 {
        return remove_nothing(vm, object);
    }
    if let Some(array) = as_fast(vm, object, length) {
        return Ok(array_shift(vm, array).hole_to_undefined());
    }
    let first = elements::element(vm, object, 0)?;
    splice_slowly(vm, object, length, 0..1, &[]).map(|_| first)
}

fn remove_nothing(vm: &mut Vm, object: Gc<Object>) -> Result<Value> {
    if as_fast(vm, object, 0).is_none() {
        object::set(vm, object, vm.names.length, 0)?;
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn unshift(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    spliced_length(vm, length, &(0..0), call.args)?;
    replace(vm, object, length, 0..0, call.args).map(Value::from)
}

pub(super) fn splice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let (range, items) = (spliced_range(vm, call, length)?, call.args_from(2));
    spliced_length(vm, length, &range, items)?;
    let removed = super::copy::copy_range(vm, object, length, range.clone())?;
    replace(vm, object, length, range, items).map(|_| removed)
}

/// What the first two arguments of `splice` and `toSpliced` say to remove.
pub(super) fn spliced_range(vm: &mut Vm, call: &Call<'_>, length: u64) -> Result<Range<u64>> {
    let start = to_relative_index(vm, call.arg(0), length, 0)?;
    let end = match *call.args {
        [] => start,
        [_] => length,
        [_, count, ..] => length.min(start + to_length(vm, count)?),
    };
    Ok(start..end)
}

pub(super) fn spliced_length(vm: &mut Vm, length: u64, removed: &Range<u64>, items: &[Value]) -> Result<u64> {
    let length = length - (removed.end - removed.start) + items.len() as u64;
    if length > MAX_SAFE_INTEGER as u64 { Err(vm.throw_type_error("Invalid array length")) } else { Ok(length) }
}

/// Puts `items` in place of a range, and gives the new length.
fn replace(vm: &mut Vm, object: Gc<Object>, length: u64, range: Range<u64>, items: &[Value]) -> Result<u64> {
    match as_fast(vm, object, length) {
        Some(array) if splice_fast(vm, array, range.start as u32..range.end as u32, items)? => {
            Ok(array.length().into())
        }
        _ => splice_slowly(vm, object, length, range, items),
    }
}

/// The standard's steps for `splice`, of which `push`, `pop`, `shift` and `unshift` are cases.
fn splice_slowly(vm: &mut Vm, object: Gc<Object>, old: u64, range: Range<u64>, items: &[Value]) -> Result<u64> {
    let end = range.start + items.len() as u64;
    let length = old - range.end + end;
    if end != range.end {
        move_elements(vm, object, range.end..old, end, end > range.end)?;
    }
    (length..old).rev().try_for_each(|index| put_or_delete(vm, object, index, None))?;
    items.iter().zip(range.start..).try_for_each(|(&item, index)| object::set(vm, object, index, item))?;
    object::set(vm, object, vm.names.length, length).map(|()| length)
}

pub(super) fn reverse(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    if let Some(array) = as_fast(vm, object, length) {
        array.reverse(vm);
        return Ok(object.into());
    }
    for (low, high) in (0..length / 2).zip((0..length).rev()) {
        let (first, second) = (present_element(vm, object, low)?, present_element(vm, object, high)?);
        if first.or(second).is_some() {
            put_or_delete(vm, object, low, second)?;
            put_or_delete(vm, object, high, first)?;
        }
    }
    Ok(object.into())
}

pub(super) fn fill(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), value) = (this_and_length(vm, call)?, call.arg(0));
    let (start, end) =
        (to_relative_index(vm, call.arg(1), length, 0)?, to_relative_index(vm, call.arg(2), length, length)?);
    match as_fast(vm, object, length) {
        Some(array) if start < end => array.fill(vm, start as u32..end as u32, value),
        _ => (start..end).try_for_each(|index| put_or_delete(vm, object, index, Some(value)))?,
    }
    Ok(object.into())
}

pub(super) fn copy_within(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let (to, start) = (to_relative_index(vm, call.arg(0), length, 0)?, to_relative_index(vm, call.arg(1), length, 0)?);
    let end = to_relative_index(vm, call.arg(2), length, length)?.clamp(start, start + (length - to));
    match as_fast(vm, object, length) {
        Some(array) => array.copy_within(vm, to as u32, start as u32..end as u32),
        None => move_elements(vm, object, start..end, to, start < to && to < end)?,
    }
    Ok(object.into())
}
