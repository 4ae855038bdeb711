//! The operations on properties that are too rare for an instruction.

use crate::builtins::object::{define_on_literal, for_each_enumerable};
use crate::builtins::prelude::*;
use crate::conversions::to_key;
use crate::key::key_to_value;
use crate::object::{
    self, get_with_receiver, lists_own_keys, new_object_from_map, try_clone_into, try_delete, try_set,
};
use crate::proxy;
use crate::realm::literal_map;

use super::trusted;

pub fn to_property_key(vm: &mut Vm, value: Value) -> Result<Value> {
    let key = to_key(vm, value)?;
    Ok(key_to_value(vm, key))
}

pub fn delete(vm: &mut Vm, object: Value, key: Value, strict: bool) -> Result<Value> {
    let (object, key) = (to_object(vm, object)?, to_key(vm, key)?);
    let outcome = try_delete(vm, object, key)?;
    if strict {
        object::require(vm, outcome, object, key)?;
    }
    Ok(outcome.is_ok().into())
}

pub fn get_super(vm: &mut Vm, base: Value, given_key: Value, receiver: Value) -> Result<Value> {
    let Some(base) = base.as_object() else {
        let key = vm.describe(given_key);
        return Err(vm.throw_type_error(format!("Cannot read properties of null (reading '{key}')")));
    };
    let key = to_key(vm, given_key)?;
    get_with_receiver(vm, base, key, receiver)
}

pub fn set_super(
    vm: &mut Vm,
    base: Value,
    given_key: Value,
    receiver: Value,
    value: Value,
    strict: bool,
) -> Result<Value> {
    let Some(base) = base.as_object() else {
        let key = vm.describe(given_key);
        return Err(vm.throw_type_error(format!("Cannot set properties of null (setting '{key}')")));
    };
    let key = to_key(vm, given_key)?;
    let outcome = try_set(vm, base, key, value, receiver, false)?;
    if strict {
        object::require(vm, outcome, receiver, key)?;
    }
    Ok(Value::UNDEFINED)
}

/// The copy has at least the room of the source, so that it can take the source's map.
pub fn clone_object(vm: &mut Vm, source: Value, capacity: Value) -> Result<Gc<Object>> {
    let least = source.as_object().map_or(0, |source| source.map().inline_capacity());
    let map = literal_map(vm, vm.realm, (capacity.as_exact_int().unwrap_or(0) as u16).max(least.into()));
    let copy = new_object_from_map(vm, map);
    copy_properties(vm, &[copy.into(), source])?;
    Ok(copy)
}

/// CopyDataProperties.
pub fn copy_properties(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    if args[1].is_nullish() {
        return Ok(args[0]);
    }
    let (target, source) = (trusted(args[0]), to_object(vm, args[1])?);
    if args.len() == 2 && try_clone_into(vm, target, source) {
        return Ok(args[0]);
    }
    let mut excluded = ValueList::new();
    for &key in &args[2..] {
        let key = to_key(vm, key)?;
        excluded.push(vm, key.raw());
    }
    let define = |vm: &mut Vm, key: Key, value: Value| define_on_literal(vm, target, key, value, false);
    for_each_enumerable(vm, source, |key| !excluded.contains(&key.raw()), define)?;
    Ok(args[0])
}

pub fn throw_not_destructurable(vm: &mut Vm, value: Value, culprit: Value, first_key: Value) -> Result<Value> {
    let value = vm.describe(value);
    let culprit = culprit.as_string().map_or_else(|| value.clone(), |culprit| culprit.to_string());
    let property = first_key.as_string().map_or_else(String::new, |key| format!("property '{key}' of "));
    Err(vm.throw_type_error(format!("Cannot destructure {property}'{culprit}' as it is {value}.")))
}

pub fn for_in_keys(vm: &mut Vm, object: Value) -> Result<Value> {
    object::for_in_keys(vm, trusted(object)).map(Value::from)
}

pub fn for_in_has(vm: &mut Vm, object: Value, key: Value) -> Result<bool> {
    if object.as_object().is_some_and(|object| object.with_plain_entry(key, |_, _| ()).is_some()) {
        return Ok(true);
    }
    let key = to_key(vm, key)?;
    object::is_still_listed(vm, trusted(object), key)
}

pub fn check_get_trap(vm: &mut Vm, target: Value, key: Value, value: Value) -> Result<Value> {
    let key = to_key(vm, key)?;
    proxy::check_get(vm, trusted(target), key, value).map(|()| Value::UNDEFINED)
}

pub fn check_set_trap(vm: &mut Vm, target: Value, key: Value, value: Value) -> Result<Value> {
    let key = to_key(vm, key)?;
    proxy::check_set(vm, trusted(target), key, value).map(|()| Value::UNDEFINED)
}

pub fn for_in_map(vm: &mut Vm, object: Gc<Object>, keys: Value) -> Result<Value> {
    Ok(if lists_own_keys(vm, object, trusted(keys)) { object.map().into() } else { Value::UNDEFINED })
}
