//! The array methods that look for an element.

use super::elements::{self, as_readable, present_element, this_and_length};
use crate::builtins::prelude::*;
use crate::conversions::{to_integer, to_relative_index};
use crate::operators::{same_value_zero, strict_equals};
use crate::string::strings_equal;

/// The index that counts from the end if negative, unless it is out of bounds.
pub(super) fn absolute_index(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}

pub(super) fn includes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), wanted) = (this_and_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { to_relative_index(vm, call.arg(1), length, 0)? };
    let differs_from_index_of = wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan);
    if !differs_from_index_of && let Some(array) = as_readable(vm, object, length) {
        return Ok(find_fast(vm, array, start, wanted).is_some().into());
    }
    for index in start..length {
        let item = elements::element(vm, object, index)?;
        if same_value_zero(vm, item, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

pub(super) fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), wanted) = (this_and_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { to_relative_index(vm, call.arg(1), length, 0)? };
    match as_readable(vm, object, length) {
        Some(array) => Ok(find_fast(vm, array, start, wanted).map_or(Value::int(-1), Value::from)),
        None => find(vm, object, start..length, wanted),
    }
}

pub(super) fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let from = if length == 0 || call.args.len() < 2 { -1.0 } else { to_integer(vm, call.arg(1))? };
    let last = if from < 0.0 { from + length as f64 } else { from };
    find(vm, object, (0..length.min((last + 1.0) as u64)).rev(), call.arg(0))
}

fn find(vm: &mut Vm, object: Gc<Object>, indices: impl Iterator<Item = u64>, wanted: Value) -> Result<Value> {
    for index in indices {
        if present_element(vm, object, index)?.is_some_and(|item| strict_equals(vm, item, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// The first strictly equal element.
fn find_fast(vm: &mut Vm, array: Gc<Array>, start: u64, wanted: Value) -> Option<u32> {
    if let Some(text) = wanted.as_string() {
        let is_equal = |item: Value| item.as_string().is_some_and(|item| strings_equal(vm, item, text));
        return array.find(start as u32, is_equal);
    }
    if wanted.as_bigint().is_some() {
        return array.find(start as u32, |item| strict_equals(vm, item, wanted));
    }
    array.position(start as u32, wanted)
}
