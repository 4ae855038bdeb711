//! The enumerable keys, of `Object.keys` and of `for…in`, and a map's cache of them.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::elements::{element_indices, has_indexed_properties};
use super::inheritance_protector;
use super::{
    Array, Attributes, ElementsKind, Found, Object, OwnProperty, Stamp, ValueList, array_push, array_with_capacity,
    copy_fast_array, find, get_own, get_own_property, has_property, is_enumerable, materialize, named_properties,
    own_element, own_keys, walk_chain,
};
use crate::key::key_to_value;
use crate::vm::prelude::*;

/// A map's cache of its `for…in` keys.
pub(super) struct Enumeration {
    pub keys: Cell<Option<Gc<Array>>>,
    /// The own ones, or `undefined`. While the stamp holds, they are all the keys.
    pub own_keys: Cell<Value>,
    /// That of the map's prototype when they were listed.
    pub stamp: Cell<Stamp>,
}

impl Default for Enumeration {
    fn default() -> Enumeration {
        Enumeration { keys: Cell::new(None), own_keys: Cell::new(Value::UNDEFINED), stamp: Cell::new(Stamp::NEVER) }
    }
}

fn is_listed(own: OwnProperty) -> bool {
    own.attributes.has(Attributes::ENUMERABLE)
}

/// The own enumerable keys that are no symbols, in order. Read each back with `Key::from_raw`.
pub fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    let mut keys = ValueList::new();
    if object.map().exotic.is_some() || object.implied_length() != 0 {
        for &key in own_keys(vm, object)?.iter() {
            if key.as_symbol().is_none() && is_enumerable(vm, object, Key::from_raw(key))? {
                keys.push(vm, key);
            }
        }
        return Ok(keys);
    }
    let indices = element_indices(object);
    vm.reserve(16 * indices.len())?;
    for index in indices {
        if own_element(vm, object, index).is_some_and(is_listed) {
            keys.push(vm, Key::index(index).raw());
        }
    }
    for (key, own) in named_properties(vm, object) {
        if key.as_symbol().is_none() && is_listed(own) {
            keys.push(vm, key.raw());
        }
    }
    Ok(keys)
}

fn push_name(vm: &mut Vm, names: Gc<Array>, key: Value) -> Result<()> {
    let name = key_to_value(vm, Key::from_raw(key));
    array_push(vm, names, name)?;
    vm.poll()
}

/// The enumerable names of an ordinary dictionary without elements, with no list in between.
fn dictionary_names(vm: &mut Vm, object: Gc<Object>) -> Result<Option<Gc<Array>>> {
    let Some(table) = object.dictionary().filter(|_| !has_indexed_properties(object)) else { return Ok(None) };
    vm.reserve(8 * table.len() as usize)?;
    let names = array_with_capacity(vm, ElementsKind::PackedObject, table.len());
    for entry in table.entries() {
        if entry.key().is_string() && Attributes(entry.tag() as u8).has(Attributes::ENUMERABLE) {
            array_push(vm, names, entry.key())?;
        }
    }
    Ok(Some(names))
}

/// `Object.keys`.
pub fn enumerable_names(vm: &mut Vm, object: Gc<Object>) -> Result<Gc<Array>> {
    materialize(vm, object);
    if let Some(names) = dictionary_names(vm, object)? {
        return Ok(names);
    }
    let (map, is_cacheable) = (object.map(), map_decides_keys(vm, object));
    let cache = &map.usage.enumeration;
    if is_cacheable && let Some(names) = cache.own_keys.get().cast::<Array>() {
        return copy_fast_array(vm, names, 0..names.length());
    }
    let keys = enumerable_keys(vm, object)?;
    vm.reserve(8 * keys.len())?;
    let names = array_with_capacity(vm, ElementsKind::PackedObject, keys.len() as u32);
    for &key in keys.iter() {
        push_name(vm, names, key)?;
    }
    if is_cacheable {
        cache.own_keys.set(copy_fast_array(vm, names, 0..names.length())?.into());
        cache.stamp.set(Stamp::NEVER);
        vm.write_barrier(map);
    }
    Ok(names)
}

/// The strings that `for…in` visits. The array may be shared, so it must not reach a script.
pub fn for_in_keys(vm: &mut Vm, object: Gc<Object>) -> Result<Gc<Array>> {
    if let Some(keys) = object.map().usage.enumeration.keys.get()
        // SAFETY: a map keeps its prototype alive.
        && unsafe { object.map().usage.enumeration.stamp.get().holds() }
        && map_decides_keys(vm, object)
    {
        return Ok(keys);
    }
    if object.map().is_dictionary
        && object.prototype().map_or(Ok(true), |prototype| has_no_keys(vm, prototype))?
        && let Some(names) = dictionary_names(vm, object)?
    {
        return Ok(names);
    }
    let keys = array_with_capacity(vm, ElementsKind::PackedObject, 0);
    // The ordinary objects that have been passed, and the keys of the others. Either may hide a key.
    let (mut passed, mut asked, mut hidden) = (ValueList::new(), ValueList::new(), FxHashSet::default());
    let mut cacheable = true;
    walk_chain(vm, object, |vm, holder| {
        let is_late = is_asked_late(holder);
        let own = if is_late { own_keys(vm, holder)? } else { enumerable_keys(vm, holder)? };
        for &key in own.iter().filter(|key| key.as_symbol().is_none()) {
            let mut nearer = passed.iter().filter_map(|link| link.as_object());
            if hidden.contains(&key) || nearer.any(|link| get_own(vm, link, Key::from_raw(key)).is_some()) {
                continue;
            }
            push_name(vm, keys, key)?;
            if is_late {
                hidden.insert(key);
                asked.push(vm, key);
            }
        }
        if !is_late {
            passed.push(vm, holder);
        }
        cacheable &= map_decides_keys(vm, holder);
        Ok(None::<()>)
    })?;
    std::hint::black_box(&asked);
    if cacheable {
        let (map, are_own) = (object.map(), lists_own_keys(vm, object, keys));
        map.usage.enumeration.keys.set(Some(keys));
        map.usage.enumeration.own_keys.set(if are_own { keys.into() } else { Value::UNDEFINED });
        map.usage.enumeration.stamp.set(Stamp::watch(map.prototype));
        vm.write_barrier(map);
    }
    Ok(keys)
}

/// Whether `for…in` finds nothing in the last object of a chain.
fn has_no_keys(vm: &mut Vm, last: Gc<Object>) -> Result<bool> {
    Ok(last.prototype().is_none() && map_decides_keys(vm, last) && for_in_keys(vm, last)?.length() == 0)
}

/// As in node, a proxy or a namespace is asked whether a key is enumerable only when the key's turn comes.
fn is_asked_late(object: Gc<Object>) -> bool {
    object.map().exotic.is_some() && object.prototype().is_none()
}

/// Whether `for…in` is to visit a key that it listed.
pub fn is_still_listed(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<bool> {
    match find(vm, object, key) {
        Found::Exotic(holder, _) if is_asked_late(holder) => {
            let own = walk_chain(vm, holder, |vm, link| get_own_property(vm, link, key))?;
            Ok(own.is_some_and(is_listed))
        }
        Found::Exotic(..) => has_property(vm, object, key),
        found => Ok(matches!(found, Found::Property(..))),
    }
}

/// Whether the object keeps all of its `for…in` keys while it keeps its map. A prototype could lose one unseen.
pub fn lists_own_keys(vm: &mut Vm, object: Gc<Object>, keys: Gc<Array>) -> bool {
    // Inherited keys come last.
    let last = keys.length().checked_sub(1).and_then(|index| keys.fast_element(index).as_string());
    map_decides_keys(vm, object) && last.is_none_or(|key| get_own(vm, object, key).is_some())
}

/// Whether an object has the same keys for as long as it has this map and gets no elements.
pub fn map_decides_keys(vm: &mut Vm, object: Gc<Object>) -> bool {
    !object.map().is_dictionary && !has_indexed_properties(object) && inheritance_protector(vm, object.map()).is_some()
}
