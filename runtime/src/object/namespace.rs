//! Module namespace objects. Each has a map of its own, which lists the variables that its module exports.

use super::table::{new_table, table_add};
use super::{
    Attributes, Class, Descriptor, ElementsKind, Exotic, Map, Object, Outcome, OwnProperty, Place, Rejection,
    ValueList, add_named, get_own, new_object_from_map, ordinary,
};
use crate::dependency::PropertyCell;
use crate::heap::alloc_map;
use crate::string;
use crate::vm::prelude::*;

pub(super) const EXPORT_ATTRIBUTES: Attributes = Attributes::DEFAULT.with(Attributes::CONFIGURABLE, false);

static NAMESPACE: Exotic = Exotic {
    locate: |map, key| Some(binding(map, key).map_or(Place::Exotic, Place::Binding)),
    get_prototype_of: ordinary::get_prototype_of,
    set_prototype_of: ordinary::set_prototype_of,
    is_extensible: ordinary::is_extensible,
    prevent_extensions: ordinary::prevent_extensions,
    get_own_property,
    define_own_property,
    has_property: |vm, namespace, key| Ok(has(vm, namespace, key)),
    get: |vm, namespace, key, _| Ok(get_own_property(vm, namespace, key)?.map_or(Value::UNDEFINED, |own| own.value)),
    set: |vm, namespace, key, _, _| {
        Ok(Err(if has(vm, namespace, key) { Rejection::ReadOnly } else { Rejection::NotExtensible }))
    },
    delete: |vm, namespace, key| Ok(if has(vm, namespace, key) { Err(Rejection::NotDeletable) } else { Ok(()) }),
    own_keys,
};

/// ModuleNamespaceCreate. The exports are in the order of their names, and the caller keeps them alive.
pub fn new(vm: &mut Vm, exports: &[(Key, Gc<PropertyCell>)]) -> Result<Gc<Object>> {
    let mut table = new_table(vm, exports.len() as u32);
    for &(name, cell) in exports {
        table = table_add(vm, table, name.raw(), cell.into(), None)?;
    }
    let root = Map::root(None, Class::Object, ElementsKind::Dictionary, 1);
    let map = alloc_map(vm, Map { exotic: Some(&NAMESPACE), exports: Some(table), is_extensible: false, ..root });
    let namespace = new_object_from_map(vm, map);
    let tag = OwnProperty { value: string::intern(vm, "Module").into(), attributes: Attributes::NONE };
    add_named(vm, namespace, vm.names.symbol_to_string_tag, tag, false)?;
    Ok(namespace)
}

pub fn is_namespace(object: Gc<Object>) -> bool {
    object.map().has_methods(&NAMESPACE)
}

fn binding(map: Gc<Map>, key: Key) -> Option<Gc<PropertyCell>> {
    map.exports?.find_key(key)?.value().cast()
}

fn has(vm: &mut Vm, namespace: Gc<Object>, key: Key) -> bool {
    binding(namespace.map(), key).is_some() || key == vm.names.symbol_to_string_tag
}

fn get_own_property(vm: &mut Vm, namespace: Gc<Object>, key: Key) -> Result<Option<OwnProperty>> {
    if binding(namespace.map(), key).is_some_and(|cell| cell.get().is_hole()) {
        return Err(vm.throw_reference_error(format!("{key} is not defined")));
    }
    Ok(get_own(vm, namespace, key))
}

/// Only a definition that changes nothing succeeds.
fn define_own_property(vm: &mut Vm, namespace: Gc<Object>, key: Key, change: &Descriptor) -> Result<Outcome> {
    let Some(current) = get_own_property(vm, namespace, key)? else { return Ok(Err(Rejection::NotExtensible)) };
    Ok(super::merge_descriptor(vm, Some(current), change).and_then(|merged| {
        let is_same = merged.attributes == current.attributes && vm.same_value(merged.value, current.value);
        if is_same { Ok(()) } else { Err(Rejection::Redefinition) }
    }))
}

fn own_keys(vm: &mut Vm, namespace: Gc<Object>) -> Result<ValueList> {
    let (mut keys, exports) = (ValueList::new(), namespace.map().exports.expect("a namespace has exports"));
    for entry in exports.entries() {
        keys.push(vm, entry.key());
    }
    keys.push(vm, vm.names.symbol_to_string_tag.raw());
    Ok(keys)
}
