//! `arguments` objects, which have `length`, `callee` and an iterator as inline fields.

use super::{CommonMap, Realm, common_map, intrinsic_of};
use crate::function::Function;
use crate::intrinsic::Intrinsic;
use crate::object::{
    Attributes, Class, Map, Object, find_named, map_with_property, new_object_with_fields, root_map, store_from,
};
use crate::vm::prelude::*;

/// The map of an `arguments` object and the values of its fields. With `poisoned`, `callee` throws.
pub fn arguments_template(
    vm: &mut Vm,
    realm: Gc<Realm>,
    callee: Value,
    poisoned: bool,
    count: u32,
) -> (Gc<Map>, [Value; 3]) {
    let members = intrinsic_of(vm, realm, Intrinsic::ArgumentsMembers);
    let (length_key, callee_key, iterator_key) = (vm.names.length, vm.names.callee, vm.names.symbol_iterator);
    let mut member = |key: Key| find_named(vm, members, key).map_or(Value::UNDEFINED, |(_, own)| own.value);
    let values = [count.into(), if poisoned { member(callee_key) } else { callee }, member(iterator_key)];
    let which = if poisoned { CommonMap::StrictArguments } else { CommonMap::SloppyArguments };
    let map = common_map(vm, realm, which as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        let map = root_map(vm, Some(prototype), Class::Arguments, 3);
        let map = map_with_property(vm, map, length_key, Attributes::HIDDEN, values[0]);
        let map = map_with_property(
            vm,
            map,
            callee_key,
            if poisoned { Attributes::ACCESSOR } else { Attributes::HIDDEN },
            values[1],
        );
        map_with_property(vm, map, iterator_key, Attributes::HIDDEN, values[2])
    });
    (map, values)
}

pub fn new_arguments(vm: &mut Vm, callee: Gc<Function>, args: &[Value]) -> Gc<Object> {
    let poisoned = callee.info().has_strict_arguments;
    let (map, fields) = arguments_template(vm, callee.realm(), callee.into(), poisoned, args.len() as u32);
    let store = store_from(vm, args);
    let arguments = new_object_with_fields(vm, map, &fields);
    arguments.set_elements(vm, store);
    arguments
}
