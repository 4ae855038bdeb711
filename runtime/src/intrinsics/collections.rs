//! What the self-hosted methods of arrays, iterators and collections ask of Rust.

use crate::builtins::array::sort;
use crate::builtins::collections::{self, Collection};
use crate::builtins::iterator::flattenable_iterator;
use crate::bytecode::Test;
use crate::heap::Gc;
use crate::object::{Array, Class, ElementsKind, TypedArray};
use crate::realm::Record;
use crate::value::Value;
use crate::vm::{Result, Vm};

fn array(value: Value) -> Gc<Array> {
    value.cast().expect("self-hosted code passes an array that it made")
}

pub(super) fn throw_incompatible(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let method = vm.describe(args[0]);
    Err(vm.throw_incompatible(&method, args[1]))
}

pub(super) fn is_constructor(_: &mut Vm, args: &[Value]) -> Result<Value> {
    Ok(args[0].is_constructor().into())
}

pub(super) fn array_species_create(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (original, length) = (vm.to_object(args[0])?, vm.to_length(args[1])?);
    vm.array_species_create(original, length).map(Value::from)
}

pub(super) fn reserve_elements(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let length = vm.to_length(args[1])?;
    vm.require_array_length(length as f64)?;
    vm.reserve_elements(array(args[0]), length).map(|()| Value::UNDEFINED)
}

pub(super) fn iterable_to_array(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let result = vm.array_with_capacity(ElementsKind::PackedSmi, 0);
    let plain = args[0].cast::<Array>().filter(|_| vm.test(Test::PlainArray, args[0]));

    match (plain, args) {
        (Some(source), _) if vm.append_packed_array(result, source)? => Ok(()),
        (None, &[items, method]) => vm.append_iterated(result, items, method),
        _ => vm.iterate(args[0], |vm, item| vm.array_push(result, item)),
    }?;
    Ok(result.into())
}

pub(super) fn require_attached(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    if args[0].cast::<TypedArray>().is_some_and(|array| array.is_detached()) {
        return Err(vm.throw_type_error("Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer"));
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn collect_for_sort(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (object, length) = (vm.to_object(args[0])?, vm.to_length(args[1])?);
    sort::collect(vm, object, length, args[2] == Value::TRUE).map(Value::from)
}

pub(super) fn sort_as_strings(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let count = vm.to_uint32(args[1])?;
    sort::sort_as_strings(vm, array(args[0]), count).map(|()| Value::UNDEFINED)
}

pub(super) fn store_sorted(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (object, length) = (vm.to_object(args[0])?, vm.to_length(args[1])?);
    sort::store(vm, object, length, array(args[2])).map(|()| args[0])
}

pub(super) fn close_iterator_and_throw(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (iterator, thrown) = (vm.to_object(args[0])?, vm.throw(args[1]));
    Err(vm.close_iterator_and_rethrow(iterator, thrown))
}

pub(super) fn to_count(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let count = vm.to_number(args[0])?.trunc();
    if count >= 0.0 {
        return Ok((count + 0.0).into());
    }
    let shown = vm.describe(args[0]);
    Err(vm.throw_range_error(format!("{shown} must be positive")))
}

pub(super) fn new_iterator_helper(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    // `$finished` is `undefined` rather than false until the first step.
    let slots = [args[0], args[1], Value::UNDEFINED, Value::FALSE, Value::UNDEFINED];
    Ok(vm.new_record(Record::IteratorHelper, &slots).into())
}

pub(super) fn flattened_iterator(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    flattenable_iterator(vm, args[0], false, "Iterator.prototype.flatMap")
}

fn open_cursor(vm: &mut Vm, receiver: Value, class: Class) -> Result<Value> {
    match Collection::of(receiver, class) {
        Some(collection) => Ok(collections::new_cursor(vm, collection)),
        None => Err(vm.throw_incompatible(&format!("{class:?}.prototype.forEach"), receiver)),
    }
}

pub(super) fn open_map_cursor(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    open_cursor(vm, args[0], Class::Map)
}

pub(super) fn open_set_cursor(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    open_cursor(vm, args[0], Class::Set)
}

pub(super) fn advance_cursor(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    Ok(args[0].as_object().is_some_and(|cursor| collections::advance_cursor(vm, cursor)).into())
}

pub(super) fn add_to_group(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (groups, item) = (vm.to_object(args[0])?, args[2]);
    let map = Collection::of(args[0], Class::Map);
    let key = if map.is_some() { None } else { Some(vm.to_key(args[1])?) };
    let known = match key {
        Some(key) => vm.get_own(groups, key).map(|own| own.value),
        None => map.and_then(|map| map.get(vm, args[1])),
    };
    if let Some(group) = known {
        return vm.array_push(array(group), item).map(|()| Value::UNDEFINED);
    }
    let group = vm.new_array(&[item]).into();
    key.map_or(Ok(()), |key| vm.define_on_literal(groups, key, group, true))?;
    map.map_or(Ok(()), |map| map.set(vm, args[1], group)).map(|()| Value::UNDEFINED)
}
