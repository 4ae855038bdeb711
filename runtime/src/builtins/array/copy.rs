//! The array methods that make a new array without a callback.

use std::ops::Range;

use super::array_species_create;
use super::elements::{
    self, array_for, as_fast, as_plain, as_readable, copy_elements, define_element, present_element, this_and_length,
};
use super::mutate::{spliced_length, spliced_range};
use crate::builtins::prelude::*;
use crate::conversions::{MAX_SAFE_INTEGER, length_of, to_boolean, to_integer, to_relative_index};
use crate::interpreter::{get_named, list_in_place};
use crate::object::{self, append_fast_array, copy_fast_array, reserve_elements, splice_fast, transition_elements};
use crate::proxy::is_array;

pub(super) fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let (start, end) =
        (to_relative_index(vm, call.arg(0), length, 0)?, to_relative_index(vm, call.arg(1), length, length)?);
    copy_range(vm, object, length, start..end.max(start))
}

/// A new array of the object's species, with these of its elements and holes.
pub(super) fn copy_range(vm: &mut Vm, object: Gc<Object>, length: u64, range: Range<u64>) -> Result<Value> {
    if let Some(array) = as_plain(vm, object, length) {
        return copy_fast_array(vm, array, range.start as u32..range.end as u32).map(Value::from);
    }
    if object.class() == Class::Arguments
        && let Some(part) =
            list_in_place(vm, object.into()).and_then(|all| all.get(range.start as usize..range.end as usize))
    {
        return Ok(object::new_array(vm, part).into());
    }
    let count = range.end - range.start;
    let is_array = is_array(vm, object.into())?;
    let result = if is_array { array_species_create(vm, object, count)? } else { array_for(vm, count)?.upcast() };
    copy_elements(vm, object, range, result, 0)?;
    finish(vm, result, count)
}

fn finish(vm: &mut Vm, result: Gc<Object>, length: u64) -> Result<Value> {
    if as_fast(vm, result, length).is_none() {
        object::set(vm, result, vm.names.length, length)?;
    }
    Ok(result.into())
}

pub(super) fn concat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let object = to_object(vm, call.this)?;
    let result = array_species_create(vm, object, 0)?;
    let parts = || std::iter::once(object.into()).chain(call.args.iter().copied());
    if let Some(array) = as_fast(vm, result, 0) {
        let fast = |part: Value| part.cast::<Array>().filter(|part| part.kind().has_store());
        let kind = parts().filter_map(fast).fold(array.kind(), |kind, part| kind.join(part.kind().for_reading()));
        transition_elements(vm, result, kind);
        reserve_elements(vm, array, parts().map(|part| fast(part).map_or(1, |it| u64::from(it.length()))).sum())?;
    }
    let mut length = 0;
    for part in parts() {
        let spread = spreadable(vm, part)?;
        let count = spread.map_or(1, |(_, count)| count);
        if length + count > MAX_SAFE_INTEGER as u64 {
            return Err(vm.throw_type_error("Invalid array length"));
        }
        match spread {
            None => define_element(vm, result, length, part)?,
            Some((source, _)) => match as_fast(vm, result, length).zip(as_readable(vm, source, count)) {
                Some((result, source)) if append_fast_array(vm, result, source)? => {}
                _ => copy_elements(vm, source, 0..count, result, length)?,
            },
        }
        length += count;
    }
    finish(vm, result, length)
}

/// The value and its length, if IsConcatSpreadable.
fn spreadable(vm: &mut Vm, value: Value) -> Result<Option<(Gc<Object>, u64)>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let wish = get_named(vm, value, vm.names.symbol_is_concat_spreadable, value)?;
    let spreads = if wish.is_undefined() { is_array(vm, value)? } else { to_boolean(wish) };
    if spreads { Ok(Some((object, length_of(vm, object)?))) } else { Ok(None) }
}

pub(super) fn flat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let depth = if call.arg(0).is_undefined() { 1.0 } else { to_integer(vm, call.arg(0))? };
    let result = array_species_create(vm, object, 0)?;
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
        let Some(item) = present_element(vm, source, index)? else { continue };
        next = match item.as_object() {
            Some(inner) if depth > 0.0 && is_array(vm, item)? => {
                let length = length_of(vm, inner)?;
                flatten_into(vm, result, next, inner, length, depth - 1.0)?
            }
            _ => define_element(vm, result, next, item).map(|()| next + 1)?,
        };
    }
    Ok(next)
}

/// Appends elements, reading holes as `undefined`.
fn append(vm: &mut Vm, result: Gc<Array>, source: Gc<Object>, mut indices: impl Iterator<Item = u64>) -> Result<()> {
    indices.try_for_each(|index| {
        let item = elements::element(vm, source, index)?;
        elements::append(vm, result, item)
    })
}

pub(super) fn to_reversed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let result = array_for(vm, length)?;
    append(vm, result, object, (0..length).rev()).map(|()| result.into())
}

pub(super) fn to_spliced(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let range = spliced_range(vm, call, length)?;
    copy_replacing(vm, object, length, range, call.args_from(2))
}

pub(super) fn with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let relative = to_integer(vm, call.arg(0))?;
    let Some(index) = super::search::absolute_index(relative, length) else {
        return Err(vm.throw_range_error(format!("Invalid index : {:?}", Value::from(relative))));
    };
    copy_replacing(vm, object, length, index..index + 1, &[call.arg(1)])
}

fn copy_replacing(vm: &mut Vm, object: Gc<Object>, length: u64, range: Range<u64>, items: &[Value]) -> Result<Value> {
    if let Some(array) = as_fast(vm, object, length).filter(|array| !array.kind().is_holey()) {
        let copy = copy_fast_array(vm, array, 0..array.length())?;
        if splice_fast(vm, copy, range.start as u32..range.end as u32, items)? {
            return Ok(copy.into());
        }
    }
    let total = spliced_length(vm, length, &range, items)?;
    let result = array_for(vm, total)?;
    append(vm, result, object, 0..range.start)?;
    items.iter().try_for_each(|&item| elements::append(vm, result, item))?;
    append(vm, result, object, range.end..length).map(|()| result.into())
}
