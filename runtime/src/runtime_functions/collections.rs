//! What the self-hosted methods of arrays, iterators and collections ask of Rust.

use crate::builtins::array::{self, require_array_length, sort};
use crate::builtins::collections::{self, Collection};
use crate::builtins::iteration::{self, append_iterated, close_iterator_and_rethrow};
use crate::builtins::iterator::flattenable_iterator;
use crate::builtins::object::define_on_literal;
use crate::builtins::prelude::*;
use crate::builtins::support;
use crate::conversions::{MAX_SAFE_INTEGER, to_key, to_length, to_number, to_uint32};
use crate::object::{ElementsKind, array_push, array_with_capacity, get_own, new_array};
use crate::realm::{Record, new_record};

fn array(value: Value) -> Gc<Array> {
    value.cast().expect("self-hosted code passes an array that it made")
}

pub(super) fn throw_incompatible(vm: &mut Vm, method: Value, receiver: Value) -> Result<Value> {
    let method = vm.describe(method);
    Err(support::throw_incompatible(vm, &method, receiver))
}

pub(super) fn is_constructor(_: &mut Vm, value: Value) -> Result<Value> {
    Ok(value.is_constructor().into())
}

pub(super) fn array_species_create(vm: &mut Vm, original: Value, length: Value) -> Result<Value> {
    let (original, length) = (to_object(vm, original)?, to_length(vm, length)?);
    array::array_species_create(vm, original, length).map(Value::from)
}

pub(super) fn reserve_elements(vm: &mut Vm, given_array: Value, length: Value) -> Result<Value> {
    let length = to_length(vm, length)?;
    require_array_length(vm, length as f64)?;
    array::reserve_elements(vm, array(given_array), length).map(|()| Value::UNDEFINED)
}

pub(super) fn iterable_to_array(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let result = array_with_capacity(vm, ElementsKind::PackedSmi, 0);
    match *args {
        [items, method] if iteration::plain_array(vm, items).is_none() => append_iterated(vm, result, items, method)?,
        _ => iteration::append_spread(vm, result, args[0], Value::UNDEFINED)?,
    }
    Ok(result.into())
}

pub(super) fn iterated_length(vm: &mut Vm, array: Value) -> Result<Value> {
    let array =
        crate::builtins::binary::typed_array::validate(vm, array, |_| "Array Iterator.prototype.next".to_owned())?;
    Ok(array.length().into())
}

pub(super) fn collect_for_sort(vm: &mut Vm, object: Value, length: Value, skip_holes: bool) -> Result<Value> {
    let (object, length) = (to_object(vm, object)?, to_length(vm, length)?);
    sort::collect(vm, object, length, skip_holes).map(Value::from)
}

pub(super) fn sort_as_strings(vm: &mut Vm, items: Value, count: Value) -> Result<Value> {
    let count = to_uint32(vm, count)?;
    sort::sort_as_strings(vm, array(items), count).map(|()| Value::UNDEFINED)
}

pub(super) fn store_sorted(vm: &mut Vm, given_object: Value, length: Value, items: Value) -> Result<Value> {
    let (object, length) = (to_object(vm, given_object)?, to_length(vm, length)?);
    sort::store(vm, object, length, array(items)).map(|()| given_object)
}

pub(super) fn close_iterator_and_throw(vm: &mut Vm, iterator: Value, exception: Value) -> Result<Value> {
    let (iterator, thrown) = (to_object(vm, iterator)?, vm.throw(exception));
    Err(close_iterator_and_rethrow(vm, iterator, thrown))
}

pub(super) fn to_count(vm: &mut Vm, value: Value) -> Result<Value> {
    let count = to_number(vm, value)?.trunc();
    if (0.0..=MAX_SAFE_INTEGER).contains(&count) || count == f64::INFINITY {
        return Ok((count + 0.0).into());
    }
    let (shown, wanted) = (vm.describe(value), if count > 0.0 { "a safe integer" } else { "positive" });
    Err(vm.throw_range_error(format!("{shown} must be {wanted}")))
}

pub(super) fn new_iterator_helper(vm: &mut Vm, iterator: Value, step: Value) -> Result<Value> {
    // `$finished` is `undefined` rather than false until the first step.
    let slots = [iterator, step, Value::UNDEFINED, Value::FALSE, Value::UNDEFINED];
    Ok(new_record(vm, Record::IteratorHelper, &slots).into())
}

pub(super) fn flattened_iterator(vm: &mut Vm, value: Value) -> Result<Value> {
    flattenable_iterator(vm, value, false, "Iterator.prototype.flatMap")
}

fn open_cursor(vm: &mut Vm, receiver: Value, class: Class) -> Result<Value> {
    match Collection::of(receiver, class) {
        Some(collection) => Ok(collections::new_cursor(vm, collection)),
        None => Err(support::throw_incompatible(vm, &format!("{class:?}.prototype.forEach"), receiver)),
    }
}

pub(super) fn open_map_cursor(vm: &mut Vm, map: Value) -> Result<Value> {
    open_cursor(vm, map, Class::Map)
}

pub(super) fn open_set_cursor(vm: &mut Vm, set: Value) -> Result<Value> {
    open_cursor(vm, set, Class::Set)
}

pub(super) fn advance_cursor(vm: &mut Vm, cursor: Value) -> Result<Value> {
    Ok(cursor.as_object().is_some_and(|cursor| collections::advance_cursor(vm, cursor)).into())
}

pub(super) fn seek_entry(_: &mut Vm, table: Value, known: Value, index: i32) -> Result<i32> {
    let (table, known) = table.cast().zip(known.cast()).expect("a cursor has a table");
    Ok(collections::seek_entry(table, known, index as usize) as i32)
}

pub(super) fn add_to_group(vm: &mut Vm, given_groups: Value, given_key: Value, item: Value) -> Result<Value> {
    let groups = to_object(vm, given_groups)?;
    let map = Collection::of(given_groups, Class::Map);
    let key = if map.is_some() { None } else { Some(to_key(vm, given_key)?) };
    let known = match key {
        Some(key) => get_own(vm, groups, key).map(|own| own.value),
        None => map.and_then(|map| map.get(vm, given_key)),
    };
    if let Some(group) = known {
        return array_push(vm, array(group), item).map(|()| Value::UNDEFINED);
    }
    let group = new_array(vm, &[item]).into();
    key.map_or(Ok(()), |key| define_on_literal(vm, groups, key, group, true))?;
    map.map_or(Ok(()), |map| map.set(vm, given_key, group)).map(|()| Value::UNDEFINED)
}
