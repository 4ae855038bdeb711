//! The array methods that change their receiver.

use std::ops::Range;

use super::elements::{as_fast, this_and_length};
use crate::call::Call;
use crate::conversions::MAX_SAFE_INTEGER;
use crate::heap::Gc;
use crate::object::{ElementsKind, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub(super) fn push(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    if let Some(array) = as_fast(vm, object, length) {
        call.args.iter().try_for_each(|&item| vm.array_push(array, item))?;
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
    let value = vm.element(object, last)?;
    match as_fast(vm, object, length) {
        Some(array) => vm.set_array_length(array, last as u32).map(|_| value),
        None => splice_slowly(vm, object, length, last..length, &[]).map(|_| value),
    }
}

pub(super) fn shift(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    if length == 0 {
        return remove_nothing(vm, object);
    }
    if let Some(array) = as_fast(vm, object, length) {
        return Ok(vm.array_shift(array).hole_to_undefined());
    }
    let first = vm.element(object, 0)?;
    splice_slowly(vm, object, length, 0..1, &[]).map(|_| first)
}

fn remove_nothing(vm: &mut Vm, object: Gc<Object>) -> Result<Value> {
    if as_fast(vm, object, 0).is_none() {
        vm.set(object, vm.names.length, 0)?;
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
    let start = vm.to_relative_index(call.arg(0), length, 0)?;
    let end = match *call.args {
        [] => start,
        [_] => length,
        [_, count, ..] => length.min(start + vm.to_length(count)?),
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
        Some(array) if vm.splice_fast(array, range.start as u32..range.end as u32, items)? => Ok(array.length().into()),
        _ => splice_slowly(vm, object, length, range, items),
    }
}

/// The standard's steps for `splice`, of which `push`, `pop`, `shift` and `unshift` are cases.
fn splice_slowly(vm: &mut Vm, object: Gc<Object>, old: u64, range: Range<u64>, items: &[Value]) -> Result<u64> {
    let end = range.start + items.len() as u64;
    let length = old - range.end + end;
    if end != range.end {
        vm.move_elements(object, range.end..old, end, end > range.end)?;
    }
    (length..old).rev().try_for_each(|index| vm.put_or_delete(object, index, None))?;
    items.iter().zip(range.start..).try_for_each(|(&item, index)| vm.set(object, index, item))?;
    vm.set(object, vm.names.length, length).map(|()| length)
}

pub(super) fn reverse(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    if let Some(array) = as_fast(vm, object, length) {
        let store = array.store();
        let (front, back) = store.doubles()[..length as usize].split_at(length as usize / 2);
        front.iter().zip(back.iter().rev()).for_each(|(low, high)| low.set(high.replace(low.get())));
        store.note_rewritten(vm, 0..length as u32);
        return Ok(object.into());
    }
    for (low, high) in (0..length / 2).zip((0..length).rev()) {
        let (first, second) = (vm.present_element(object, low)?, vm.present_element(object, high)?);
        if first.or(second).is_some() {
            vm.put_or_delete(object, low, second)?;
            vm.put_or_delete(object, high, first)?;
        }
    }
    Ok(object.into())
}

pub(super) fn fill(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), value) = (this_and_length(vm, call)?, call.arg(0));
    let (start, end) =
        (vm.to_relative_index(call.arg(1), length, 0)?, vm.to_relative_index(call.arg(2), length, length)?);
    match as_fast(vm, object, length).filter(|_| start < end) {
        Some(array) => {
            let kind = array.kind().join(ElementsKind::of(value));
            vm.transition_elements(object, kind);
            array.put_fast(vm, kind, start as u32, value);
            let store = array.store();
            let slots = &store.doubles()[start as usize..end as usize];
            let bits = slots[0].get();
            slots.iter().for_each(|slot| slot.set(bits));
            store.note_rewritten(vm, start as u32..end as u32);
        }
        None => (start..end).try_for_each(|index| vm.put_or_delete(object, index, Some(value)))?,
    }
    Ok(object.into())
}

pub(super) fn copy_within(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let (to, start) = (vm.to_relative_index(call.arg(0), length, 0)?, vm.to_relative_index(call.arg(1), length, 0)?);
    let end = vm.to_relative_index(call.arg(2), length, length)?.clamp(start, start + (length - to));
    match as_fast(vm, object, length) {
        Some(array) => array.store().copy_from(vm, to as u32, array.store(), start as u32..end as u32),
        None => vm.move_elements(object, start..end, to, start < to && to < end)?,
    }
    Ok(object.into())
}
