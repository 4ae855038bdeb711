//! The strings, arrays and objects that describe a pattern's latest match. Making them runs no script.

use std::ops::Range;

use crate::builtins::object::define_on_literal;
use crate::builtins::prelude::*;
use crate::object::{
    ElementsKind, array_from_store, array_push, array_with_capacity, create_data_property, get_own, map_with_property,
    new_array, new_instance, new_store, root_map_of_kind,
};
use crate::realm::{CommonMap, common_map};
use crate::regexp::{Found, Pattern};
use crate::string;

#[inline]
pub fn group_text(vm: &mut Vm, subject: Gc<JsString>, group: Option<Range<usize>>) -> Value {
    group.map_or(Value::UNDEFINED, |range| string::substring(vm, subject, range).into())
}

/// What `exec` returns.
#[inline(never)]
pub fn match_array(vm: &mut Vm, pattern: Gc<Pattern>, subject: Gc<JsString>) -> Result<Value> {
    let found = pattern.workspace.latest();
    let length = pattern.group_count() as u32;
    let store = new_store(vm, length | 1);
    for (group, index) in found.groups().zip(0..) {
        let text = group_text(vm, subject, group);
        store.set(vm, index, text);
    }
    let groups = named_groups(vm, pattern, |number| store.get(number as u32))?;
    let fields = [Value::int(found.range().start as i32), subject.into(), groups];
    let map = common_map(vm, vm.realm, CommonMap::MatchArray as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
        let root = root_map_of_kind(vm, Some(prototype), Class::Array, ElementsKind::PackedObject, 3);
        let keys = [vm.names.index, vm.names.input, vm.names.groups];
        keys.into_iter()
            .zip(fields)
            .fold(root, |map, (key, first)| map_with_property(vm, map, key, Attributes::DEFAULT, first))
    });
    let array = array_from_store(vm, map, store, length, &fields);
    if pattern.flags.has(b'd') {
        add_indices(vm, array.upcast(), pattern, &found)?;
    }
    Ok(array.into())
}

#[inline(never)]
fn add_indices(vm: &mut Vm, result: Gc<Object>, pattern: Gc<Pattern>, found: &Found) -> Result<()> {
    let indices = array_with_capacity(vm, ElementsKind::PackedObject, 0);
    for group in found.groups() {
        let pair =
            group.map_or(Value::UNDEFINED, |range| new_array(vm, &[range.start.into(), range.end.into()]).into());
        array_push(vm, indices, pair)?;
    }
    let groups = named_groups(vm, pattern, |number| indices.fast_element(number as u32))?;
    create_data_property(vm, indices.upcast(), vm.names.groups, groups)?;
    create_data_property(vm, result, "indices", indices)?;
    Ok(())
}

/// The `groups` object, whose values come from the groups' numbers, or `undefined` if none has a name.
#[inline]
pub fn named_groups(vm: &mut Vm, pattern: Gc<Pattern>, value_of: impl Fn(usize) -> Value) -> Result<Value> {
    if pattern.names().is_empty() {
        return Ok(Value::UNDEFINED);
    }
    let groups = new_instance(vm, Class::Object, None);
    for (name, number) in pattern.names() {
        let (key, value) = (vm.key(name.as_str()), value_of(*number));
        if !value.is_undefined() || get_own(vm, groups, key).is_none() {
            define_on_literal(vm, groups, key, value, false)?;
        }
    }
    Ok(groups.into())
}
