//! The array methods that make a new array without a callback.

use std::ops::Range;

use super::elements::{as_fast, as_plain, this_and_length};
use super::mutate::{spliced_length, spliced_range};
use crate::call::Call;
use crate::conversions::{MAX_SAFE_INTEGER, to_boolean};
use crate::heap::Gc;
use crate::object::{Array, Class, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub(super) fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let (start, end) =
        (vm.to_relative_index(call.arg(0), length, 0)?, vm.to_relative_index(call.arg(1), length, length)?);
    copy_range(vm, object, length, start..end.max(start))
}

/// A new array of the object's species, with these of its elements and holes.
pub(super) fn copy_range(vm: &mut Vm, object: Gc<Object>, length: u64, range: Range<u64>) -> Result<Value> {
    if let Some(array) = as_plain(vm, object, length) {
        return vm.copy_fast_array(array, range.start as u32..range.end as u32).map(Value::from);
    }
    let count = range.end - range.start;
    let result = match object.class() {
        Class::Array => vm.array_species_create(object, count)?,
        _ => vm.array_for(count)?.upcast(),
    };
    vm.copy_elements(object, range, result, 0)?;
    finish(vm, result, count)
}

fn finish(vm: &mut Vm, result: Gc<Object>, length: u64) -> Result<Value> {
    if as_fast(vm, result, length).is_none() {
        vm.set(result, vm.names.length, length)?;
    }
    Ok(result.into())
}

pub(super) fn concat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let object = vm.to_object(call.this)?;
    let result = vm.array_species_create(object, 0)?;
    let parts = || std::iter::once(object.into()).chain(call.args.iter().copied());
    if let Some(array) = as_fast(vm, result, 0) {
        let fast_length = |part: Value| part.cast::<Array>().filter(|part| part.kind().is_fast()).map(|it| it.length());
        vm.reserve_elements(array, parts().map(|part| u64::from(fast_length(part).unwrap_or(1))).sum())?;
    }
    let mut length = 0;
    for part in parts() {
        let spread = spreadable(vm, part)?;
        let count = spread.map_or(1, |(_, count)| count);
        if length + count > MAX_SAFE_INTEGER as u64 {
            return Err(vm.throw_type_error("Invalid array length"));
        }
        match spread {
            None => vm.define_element(result, length, part)?,
            Some((source, _)) => match as_fast(vm, result, length).zip(as_fast(vm, source, count)) {
                Some((result, source)) if vm.append_fast_array(result, source)? => {}
                _ => vm.copy_elements(source, 0..count, result, length)?,
            },
        }
        length += count;
    }
    finish(vm, result, length)
}

/// The value and its length, if IsConcatSpreadable.
fn spreadable(vm: &mut Vm, value: Value) -> Result<Option<(Gc<Object>, u64)>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    match (vm.get(object, vm.names.symbol_is_concat_spreadable)?, object.cast::<Array>()) {
        (Value::UNDEFINED, array) => Ok(array.map(|array| (object, array.length().into()))),
        (wish, _) => to_boolean(wish).then(|| Ok((object, vm.length_of(object)?))).transpose(),
    }
}

pub(super) fn flat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let depth = if call.arg(0).is_undefined() { 1.0 } else { vm.to_integer(call.arg(0))? };
    let result = vm.array_species_create(object, 0)?;
    flatten_into(vm, result, 0, object, length, depth).map(|_| result.into())
}

/// FlattenIntoArray, which gives the next free index.
fn flatten_into(
    vm: &mut Vm,
    result: Gc<Object>,
    mut next: u64,
    source: Gc<Object>,
    length: u64,
    depth: f64,
) -> Result<u64> {
    vm.check_stack()?;
    for index in 0..length {
        let Some(item) = vm.present_element(source, index)? else { continue };
        next = match item.cast::<Array>().filter(|_| depth > 0.0) {
            Some(inner) => flatten_into(vm, result, next, inner.upcast(), inner.length().into(), depth - 1.0)?,
            None => vm.define_element(result, next, item).map(|()| next + 1)?,
        };
    }
    Ok(next)
}

/// Appends elements, reading holes as `undefined`.
fn append(vm: &mut Vm, result: Gc<Array>, source: Gc<Object>, mut indices: impl Iterator<Item = u64>) -> Result<()> {
    indices.try_for_each(|index| {
        let item = vm.element(source, index)?;
        vm.append(result, item)
    })
}

pub(super) fn to_reversed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let result = vm.array_for(length)?;
    append(vm, result, object, (0..length).rev()).map(|()| result.into())
}

pub(super) fn to_spliced(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let range = spliced_range(vm, call, length)?;
    copy_replacing(vm, object, length, range, call.args_from(2))
}

pub(super) fn with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let relative = vm.to_integer(call.arg(0))?;
    let Some(index) = super::search::absolute_index(relative, length) else {
        return Err(vm.throw_range_error(format!("Invalid index : {:?}", Value::from(relative))));
    };
    copy_replacing(vm, object, length, index..index + 1, &[call.arg(1)])
}

fn copy_replacing(vm: &mut Vm, object: Gc<Object>, length: u64, range: Range<u64>, items: &[Value]) -> Result<Value> {
    if let Some(array) = as_fast(vm, object, length).filter(|array| !array.kind().is_holey()) {
        let copy = vm.copy_fast_array(array, 0..array.length())?;
        if vm.splice_fast(copy, range.start as u32..range.end as u32, items)? {
            return Ok(copy.into());
        }
    }
    let total = spliced_length(vm, length, &range, items)?;
    let result = vm.array_for(total)?;
    append(vm, result, object, 0..range.start)?;
    items.iter().try_for_each(|&item| vm.append(result, item))?;
    append(vm, result, object, range.end..length).map(|()| result.into())
}
