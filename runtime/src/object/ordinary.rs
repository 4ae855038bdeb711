//! The internal methods of ordinary objects that look at no prototype. They cover arrays, strings and `arguments`,
//! whose peculiarities are all in how their elements are stored.

use super::array::define_array_length;
use super::elements::{element_indices, make_elements_sparse, own_element, put_element, remove_element};
use super::properties::{
    add_named, find_named, named_properties, reconfigure_named, remove_named, reshape, use_dictionary_map, write_named,
};
use super::transitions::{self, Edge, change_map};
use super::{Array, Attributes, Class, Descriptor, Object, Outcome, Rejection, ValueList, get_own, merge_descriptor};
use crate::intrinsic::Intrinsic;
use crate::vm::prelude::*;

/// What listing an index takes, with the room that a growing list wastes.
const BYTES_PER_INDEX: usize = 16;

pub(super) fn get_prototype_of(_: &mut Vm, object: Gc<Object>) -> Result<Option<Gc<Object>>> {
    Ok(object.prototype())
}

pub(super) fn set_prototype_of(vm: &mut Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) -> Result<Outcome> {
    let map = object.map();
    if map.prototype == prototype {
        return Ok(Ok(()));
    }
    if map.intrinsic == Some(Intrinsic::ObjectPrototype) {
        return Ok(Err(Rejection::ImmutablePrototype));
    }
    if !map.is_extensible {
        return Ok(Err(Rejection::FixedPrototype));
    }
    if std::iter::successors(prototype, |link| link.prototype()).any(|link| link == object) {
        return Ok(Err(Rejection::CyclicPrototype));
    }
    if matches!(map.intrinsic, Some(Intrinsic::ArrayIteratorPrototype | Intrinsic::IteratorPrototype)) {
        vm.protectors.array_builtins.invalidate("array iteration was changed");
    }
    if map.intrinsic == Some(Intrinsic::ArrayPrototype) {
        vm.protectors.no_initial_prototype_elements.invalidate("Array.prototype got another prototype");
    }
    if map.is_dictionary {
        use_dictionary_map(vm, object, prototype);
    } else {
        reshape(vm, object, prototype, |_, property| Some(property));
    }
    if let Some(cell) = &map.validity {
        cell.is_listed.set(false);
    }
    Ok(Ok(()))
}

pub(super) fn is_extensible(_: &mut Vm, object: Gc<Object>) -> Result<bool> {
    Ok(object.is_extensible())
}

/// Fast kinds imply that elements can be added, so this ends them.
pub(super) fn prevent_extensions(vm: &mut Vm, object: Gc<Object>) -> Result<Outcome> {
    if object.is_extensible() {
        super::materialize(vm, object);
        make_elements_sparse(vm, object)?;
        let map = transitions::follow(vm, object.map(), Edge::NotExtensible, |map| map.is_extensible = false);
        change_map(object, map);
    }
    Ok(Ok(()))
}

/// `computed` is as for `add_named`.
pub(super) fn define_own_property(
    vm: &mut Vm,
    object: Gc<Object>,
    key: Key,
    change: &Descriptor,
    computed: bool,
) -> Result<Outcome> {
    let array = object.cast::<Array>();
    if let Some(array) = array
        && key == vm.names.length
    {
        return define_array_length(vm, array, change);
    }
    let named = if key.as_index().is_none() { find_named(vm, object, key) } else { None };
    let current = key.as_index().map_or(named.map(|(_, property)| property), |index| own_element(vm, object, index));
    let past_frozen_end = object.map().has_frozen_length && key.as_index() >= array.map(|array| array.length());
    if current.is_none() && (past_frozen_end || !(object.is_extensible() || key.is_private())) {
        return Ok(Err(Rejection::NotExtensible));
    }
    let merged = match merge_descriptor(vm, current, change) {
        Ok(merged) => merged,
        Err(rejection) => return Ok(Err(rejection)),
    };
    let unchanged = current.is_some_and(|old| (old.value, old.attributes) == (merged.value, merged.attributes));
    match (key.as_index(), named) {
        // A string's characters and frozen elements cannot change, and are in no table.
        (Some(_), _) if unchanged || current.is_some_and(|old| old.attributes == Attributes::ENUMERABLE) => {}
        (Some(index), _) => put_element(vm, object, index, merged)?,
        (None, None) => add_named(vm, object, key, merged, computed)?,
        (None, Some((_, old))) if old.attributes != merged.attributes => reconfigure_named(vm, object, key, merged),
        // Writing an equal value still ends constness, so that a store cache can be installed.
        (None, Some(_)) if unchanged && (object.map().is_prototype || change.value.is_none()) => {}
        (None, Some((slot, _))) => write_named(vm, object, key, slot, merged.value),
    }
    Ok(Ok(()))
}

pub(super) fn delete(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<Outcome> {
    let Some(property) = get_own(vm, object, key) else { return Ok(Ok(())) };
    if !property.attributes.has(Attributes::CONFIGURABLE) {
        return Ok(Err(Rejection::NotDeletable));
    }
    match key.as_index() {
        Some(index) => remove_element(vm, object, index),
        None => remove_named(vm, object, key)?,
    }
    Ok(Ok(()))
}

/// Indices, names, then symbols.
pub(super) fn own_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    let mut keys = ValueList::new();
    // Implied indices take no memory until they are listed, and most callers then make a string of each.
    vm.reserve(3 * BYTES_PER_INDEX * object.implied_length())?;
    let indices = element_indices(object);
    vm.reserve(BYTES_PER_INDEX * indices.len())?;
    for index in indices {
        keys.push(vm, Key::index(index).raw());
    }
    if object.class() == Class::Array {
        keys.push(vm, vm.names.length.raw());
    }
    let named = named_properties(vm, object);
    let names = named.iter().filter(|(key, _)| key.as_symbol().is_none());
    let symbols = named.iter().filter(|(key, _)| key.as_symbol().is_some() && !key.is_private());
    for (key, _) in names.chain(symbols) {
        keys.push(vm, key.raw());
    }
    Ok(keys)
}
