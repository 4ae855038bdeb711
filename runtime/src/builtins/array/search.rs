//! The array methods that look for an element.

use std::cell::Cell;

use super::elements::{as_fast, this_and_length};
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Array, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// The index that counts from the end if negative, unless it is out of bounds.
pub(super) fn absolute_index(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}

/// In JavaScript, so that it becomes a plain load. An infinite index turns into NaN, which is out of bounds.
pub(super) const AT: &str = "function at(index) {
    const array = %ToObject(this), length = %ToLength(array.length);
    index = +index;
    if (index !== (index | 0)) index = index !== index ? 0 : index - index % 1;
    if (index < 0) index += length;
    if (index >= 0 && index < length) return array[index];
}";

pub(super) fn includes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), wanted) = (this_and_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { vm.to_relative_index(call.arg(1), length, 0)? };
    let differs_from_index_of = wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan);
    if let Some(array) = as_fast(vm, object, length).filter(|_| !differs_from_index_of) {
        return Ok(find_fast(vm, array, start, wanted).is_some().into());
    }
    for index in start..length {
        let item = vm.element(object, index)?;
        if vm.same_value_zero(item, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

pub(super) fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), wanted) = (this_and_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { vm.to_relative_index(call.arg(1), length, 0)? };
    match as_fast(vm, object, length) {
        Some(array) => Ok(find_fast(vm, array, start, wanted).map_or(Value::int(-1), Value::from)),
        None => find(vm, object, start..length, wanted),
    }
}

pub(super) fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let from = if length == 0 || call.args.len() < 2 { -1.0 } else { vm.to_integer(call.arg(1))? };
    let last = if from < 0.0 { from + length as f64 } else { from };
    find(vm, object, (0..length.min((last + 1.0) as u64)).rev(), call.arg(0))
}

fn find(vm: &mut Vm, object: Gc<Object>, indices: impl Iterator<Item = u64>, wanted: Value) -> Result<Value> {
    for index in indices {
        if vm.present_element(object, index)?.is_some_and(|item| vm.strict_equals(item, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// The first strictly equal element, by a loop that suits the kind and the value.
fn find_fast(vm: &mut Vm, array: Gc<Array>, start: u64, wanted: Value) -> Option<u64> {
    let (store, kind, range) = (array.store(), array.kind(), start as usize..array.length() as usize);
    let slots = &store.slots()[range.clone()];
    let offset = match wanted.as_number() {
        // The hole is a NaN, and so equals nothing.
        Some(number) if kind.is_double() => position(&store.doubles()[range], |bits| f64::from_bits(bits) == number),
        Some(number) if kind.is_smi() => {
            let wanted = Value::number(number + 0.0);
            position(slots, |item| item == wanted)
        }
        Some(number) => position(slots, |item| item.as_number() == Some(number)),
        None if !kind.is_object() => None,
        None if wanted.is_string() => slots.iter().position(|item| vm.strict_equals(item.get(), wanted)),
        None => position(slots, |item| item == wanted),
    };
    offset.map(|offset| start + offset as u64)
}

/// Tests a few slots for each branch, which lets the comparisons run side by side.
#[inline(always)]
fn position<T: Copy>(slots: &[Cell<T>], matches: impl Fn(T) -> bool) -> Option<usize> {
    const GROUP: usize = 8;
    let misses = |group: &&[Cell<T>; GROUP]| !group.iter().fold(false, |any, slot| any | matches(slot.get()));
    let skipped = GROUP * slots.as_chunks().0.iter().take_while(misses).count();
    slots[skipped..].iter().position(|slot| matches(slot.get())).map(|offset| skipped + offset)
}
