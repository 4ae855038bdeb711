//! The operations on properties that are too rare for an instruction.

use crate::heap::ValueList;
use crate::key::Key;
use crate::object::{Attributes, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

use super::trusted;

pub fn to_property_key(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let key = vm.to_key(args[0])?;
    Ok(vm.key_to_value(key))
}

pub fn delete(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (object, key) = (vm.to_object(args[0])?, vm.to_key(args[1])?);
    let outcome = vm.try_delete(object, key)?;
    if args[2] == Value::TRUE {
        vm.require(outcome, object, key)?;
    }
    Ok(outcome.is_ok().into())
}

pub fn get_super(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let Some(base) = args[0].as_object() else {
        let key = vm.describe(args[1]);
        return Err(vm.throw_type_error(format!("Cannot read properties of null (reading '{key}')")));
    };
    let key = vm.to_key(args[1])?;
    vm.get_with_receiver(base, key, args[2])
}

pub fn set_super(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let Some(base) = args[0].as_object() else {
        let key = vm.describe(args[1]);
        return Err(vm.throw_type_error(format!("Cannot set properties of null (setting '{key}')")));
    };
    let (key, receiver) = (vm.to_key(args[1])?, args[2]);
    let outcome = vm.try_set(base, key, args[3], receiver, false)?;
    if args[4] == Value::TRUE {
        vm.require(outcome, receiver, key)?;
    }
    Ok(Value::UNDEFINED)
}

/// The copy has at least the room of the source, so that it can take the source's map.
pub fn clone_object(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let least = args[0].as_object().map_or(0, |source| source.map().inline_capacity());
    let capacity = (vm.to_uint32(args[1])? as u16).max(least.into());
    let map = vm.literal_map(vm.realm, capacity);
    let copy = vm.new_object_from_map(map);
    copy_properties(vm, &[copy.into(), args[0]])
}

/// CopyDataProperties.
pub fn copy_properties(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    if args[1].is_nullish() {
        return Ok(args[0]);
    }
    let (target, source) = (trusted(args[0]), vm.to_object(args[1])?);
    if args.len() == 2 {
        if vm.try_clone_into(target, source) {
            return Ok(args[0]);
        }
        let define = |vm: &mut Vm, key: Key, value: Value| vm.define_on_literal(target, key, value, false);
        return vm.for_each_enumerable(source, true, define).map(|()| args[0]);
    }
    let mut excluded = ValueList::new();
    for &key in &args[2..] {
        let key = vm.to_key(key)?;
        excluded.push(vm, key.raw());
    }
    for key in vm.own_keys(source)?.iter().filter(|key| !excluded.contains(key)).map(|&key| Key::from_raw(key)) {
        vm.poll()?;
        if let Some(own) = vm.get_own(source, key).filter(|own| own.attributes.has(Attributes::ENUMERABLE)) {
            let value = if own.accessor().is_some() { vm.get(source, key)? } else { own.value };
            vm.create_data_property(target, key, value)?;
        }
    }
    Ok(args[0])
}

pub fn throw_not_destructurable(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let value = vm.describe(args[0]);
    let culprit = args[1].as_string().map_or_else(|| value.clone(), |culprit| culprit.to_string());
    let property = args[2].as_string().map_or_else(String::new, |key| format!("property '{key}' of "));
    Err(vm.throw_type_error(format!("Cannot destructure {property}'{culprit}' as it is {value}.")))
}

pub fn for_in_keys(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.for_in_keys(trusted(args[0])).map(Value::from)
}

pub fn for_in_map(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let object = trusted::<Object>(args[0]);
    Ok(if vm.lists_own_keys(object, trusted(args[1])) { object.map().into() } else { Value::UNDEFINED })
}
