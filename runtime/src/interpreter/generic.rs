//! Property, element and global operations that need no frame and no site.
//!
//! The interpreter's slow paths and optimized code share them. They use `Vm::realm`.

use super::elements::{holes_are_plain, quick_element, quick_store};
use super::errors::{throw_not_defined, throw_uninitialized};
use crate::conversions::{to_key, to_object};
use crate::dependency::PropertyCell;
use crate::feedback::{Hit, StoreMode, load_handler, store_handler};
use crate::object::{
    self, Attributes, Class, Found, NamedSlot, Object, create_data_property, find_named, get_own_property, get_value,
    get_with_receiver, has_property, lookup_start, set_value, write_named,
};
use crate::realm::Realm;
use crate::vm::prelude::*;

/// An index that fast elements could have.
#[inline(always)]
pub(super) fn as_index(key: Value) -> Option<u32> {
    key.as_exact_int().and_then(|index| u32::try_from(index).ok())
}

#[inline(always)]
fn shared_load(vm: &Vm, object: Gc<Object>, key: Key) -> Option<Hit> {
    vm.interpreter.loads.find(object, key, StoreMode::Assign)
}

/// `object[key]` for a key that is no index, with `receiver` for a getter.
#[inline]
pub fn get_named(vm: &mut Vm, object: Value, key: Key, receiver: Value) -> Result<Value> {
    match object.as_object().and_then(|object| shared_load(vm, object, key)).map_or(Value::HOLE, |hit| hit.load()) {
        Value::HOLE => get_named_slowly(vm, object, key, receiver),
        value => Ok(value),
    }
}

#[inline(never)]
fn get_named_slowly(vm: &mut Vm, object: Value, key: Key, receiver: Value) -> Result<Value> {
    let Some(holder) = object.as_object() else {
        return match lookup_start(vm, object) {
            Some(prototype) if key != vm.names.length => get_named(vm, prototype.into(), key, receiver),
            _ => get_value(vm, object, key),
        };
    };
    if let Some(value) = holder.with_plain_entry(key.raw(), |_, entry| entry.value()) {
        return Ok(value);
    }
    if let Some(pair) = shared_load(vm, holder, key).and_then(|hit| hit.accessor()) {
        return if pair.getter.is_undefined() { Ok(pair.getter) } else { vm.call(pair.getter, receiver, &[]) };
    }
    if let Some(handler) = load_handler(vm, object, key) {
        vm.interpreter.loads.insert(key, StoreMode::Assign, handler);
    }
    get_with_receiver(vm, holder, key, receiver)
}

/// `object[key] = value` for a key that is no index.
pub fn set_named(vm: &mut Vm, object: Value, key: Key, value: Value, strict: bool) -> Result<()> {
    store_named(vm, object, key, value, StoreMode::Assign, strict, false)
}

/// CreateDataPropertyOrThrow for a key that is no index.
pub fn define_named(vm: &mut Vm, object: Value, key: Key, value: Value) -> Result<()> {
    store_named(vm, object, key, value, StoreMode::Define, true, false)
}

/// `computed` is as for `add_named`.
pub(super) fn store_named(
    vm: &mut Vm,
    target: Value,
    key: Key,
    value: Value,
    mode: StoreMode,
    strict: bool,
    computed: bool,
) -> Result<()> {
    let Some(object) = target.as_object() else { return set_value(vm, target, key, value, strict, computed) };
    let map = object.map();
    if let Some(hit) = vm.interpreter.stores.find(object, key, mode) {
        if hit.store(vm, value) {
            return Ok(());
        }
        if let Some(pair) = hit.accessor().filter(|pair| pair.setter.is_callable()) {
            return vm.call(pair.setter, target, &[value]).map(drop);
        }
    }
    if map.is_dictionary
        && mode == StoreMode::Assign
        && let Some((slot, own)) = find_named(vm, object, key)
        && own.attributes == Attributes::DEFAULT
    {
        write_named(vm, object, key, slot, value);
        return Ok(());
    }
    match mode {
        StoreMode::Assign => set_value(vm, target, key, value, strict, computed)?,
        StoreMode::Define => create_data_property(vm, object, key, value)?,
    }
    if !map.is_dictionary
        && let Some(handler) = store_handler(vm, map, key, mode)
    {
        vm.interpreter.stores.insert(key, mode, handler);
    }
    Ok(())
}

/// The key of an access, which is not converted if the access is about to throw.
#[inline]
fn key_for(vm: &mut Vm, object: Value, key: Value) -> Result<Key> {
    if object.is_nullish() && key.is_object() {
        let shown = vm.describe(key);
        return Ok(vm.key(shown.as_str()));
    }
    to_key(vm, key)
}

#[inline]
pub fn get_keyed(vm: &mut Vm, object: Value, key: Value) -> Result<Value> {
    let quick = match (as_index(key), object.as_object()) {
        (Some(index), holder) => match quick_element(vm, object, index) {
            Value::HOLE if holder.is_some_and(|holder| holes_are_plain(vm, holder)) => Value::UNDEFINED,
            element => element,
        },
        (None, Some(holder)) if holder.map().is_dictionary => {
            holder.with_plain_entry(key, |_, entry| entry.value()).unwrap_or(Value::HOLE)
        }
        // Only a value that is a key already can match an entry.
        (None, Some(holder)) if key.as_heap_ref().is_some() => {
            shared_load(vm, holder, Key::from_raw(key)).map_or(Value::HOLE, |hit| hit.load())
        }
        _ => Value::HOLE,
    };
    if quick.is_hole() { get_keyed_slowly(vm, object, key) } else { Ok(quick) }
}

#[inline(never)]
fn get_keyed_slowly(vm: &mut Vm, object: Value, key: Value) -> Result<Value> {
    if key.is_int()
        && let Some(value) =
            object.as_object().and_then(|holder| holder.with_plain_entry(key, |_, entry| entry.value()))
    {
        return Ok(value);
    }
    let key = key_for(vm, object, key)?;
    if key.as_index().is_some() { get_value(vm, object, key) } else { get_named(vm, object, key, object) }
}

pub fn set_keyed(vm: &mut Vm, object: Value, key: Value, value: Value, strict: bool) -> Result<()> {
    store_keyed(vm, object, key, value, StoreMode::Assign, strict)
}

/// CreateDataPropertyOrThrow, or PrivateFieldAdd.
pub fn define_keyed(vm: &mut Vm, object: Value, key: Value, value: Value) -> Result<()> {
    store_keyed(vm, object, key, value, StoreMode::Define, true)
}

#[inline]
pub(super) fn store_keyed(
    vm: &mut Vm,
    target: Value,
    key: Value,
    value: Value,
    mode: StoreMode,
    strict: bool,
) -> Result<()> {
    if let Some((object, index)) = target.as_object().zip(as_index(key))
        && quick_store(vm, object, index, value)?
    {
        return Ok(());
    }
    if let Some(object) = target.as_object()
        && object.with_plain_entry(key, |table, entry| table.set_value(vm, entry, value)).is_some()
    {
        return Ok(());
    }
    let key = key_for(vm, target, key)?;
    match (key.as_index(), target.as_object()) {
        (None, _) => store_named(vm, target, key, value, mode, strict, true),
        (Some(_), Some(object)) if mode == StoreMode::Define => create_data_property(vm, object, key, value),
        (Some(_), _) => set_value(vm, target, key, value, strict, true),
    }
}

/// HasOwnProperty. Only the map decides whether a handler is for an own property, so its stamp does not matter.
#[inline]
pub fn has_own(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<bool> {
    match shared_load(vm, object, key).and_then(|hit| hit.is_own()) {
        Some(is_own) => Ok(is_own),
        None if key.as_index().is_none() && object.class() == Class::Object && object.map().exotic.is_none() => {
            Ok(find_named(vm, object, key).is_some())
        }
        None => Ok(get_own_property(vm, object, key)?.is_some()),
    }
}

/// `key in object`.
pub fn has_keyed(vm: &mut Vm, object: Value, key: Value) -> Result<bool> {
    let Some(holder) = object.as_object() else {
        let (key, object) = (vm.describe(key), vm.describe(object));
        return Err(vm.throw_type_error(format!("Cannot use 'in' operator to search for '{key}' in {object}")));
    };
    if let Some(index) = as_index(key)
        && holes_are_plain(vm, holder)
    {
        return Ok(!holder.fast_element(index).is_hole());
    }
    if holder.with_plain_entry(key, |_, _| ()).is_some() {
        return Ok(true);
    }
    let key = to_key(vm, key)?;
    if key.as_index().is_none() {
        if let Some(exists) = shared_load(vm, holder, key).and_then(|hit| hit.exists()) {
            return Ok(exists);
        }
        if let Some(handler) = load_handler(vm, object, key) {
            vm.interpreter.loads.insert(key, StoreMode::Assign, handler);
        }
    }
    has_property(vm, holder, key)
}

/// The cell of a global, unless it is absent, inherited or an accessor.
pub fn resolve_global(vm: &mut Vm, realm: Gc<Realm>, name: Key) -> Option<Gc<PropertyCell>> {
    realm.lexical(name).or_else(|| match find_named(vm, realm.global(), name)? {
        (NamedSlot::Cell(cell), own) if own.accessor().is_none() => Some(cell),
        _ => None,
    })
}

pub fn load_global(vm: &mut Vm, key: Key, or_undefined: bool) -> Result<Value> {
    let global = vm.realm.global();
    match resolve_global(vm, vm.realm, key).map(|cell| cell.get()) {
        Some(Value::HOLE) => Err(throw_uninitialized(vm, key.raw())),
        Some(value) => Ok(value),
        None if or_undefined || has_property(vm, global, key)? => object::get(vm, global, key),
        None => Err(throw_not_defined(vm, key)),
    }
}

pub fn store_global(vm: &mut Vm, key: Key, value: Value, strict: bool) -> Result<()> {
    let global = vm.realm.global();
    match resolve_global(vm, vm.realm, key) {
        Some(cell) if cell.get().is_hole() => Err(throw_uninitialized(vm, key.raw())),
        Some(cell) if !cell.read_only.get() => {
            cell.set(vm, value);
            Ok(())
        }
        Some(_) if vm.realm.lexical(key).is_some() => Err(vm.throw_type_error("Assignment to constant variable.")),
        None if strict && !is_assignable_global(vm, global, key)? => Err(throw_not_defined(vm, key)),
        _ => set_value(vm, global.into(), key, value, strict, false),
    }
}

/// Whether strict code may assign to a global that has no cell.
fn is_assignable_global(vm: &mut Vm, global: Gc<Object>, key: Key) -> Result<bool> {
    match object::find(vm, global, key) {
        Found::Nothing => Ok(false),
        // As in V8, an inherited value does not count: the assignment would still make a new global.
        Found::Property(_, own) => Ok(!own.attributes.has(Attributes::WRITABLE)),
        Found::Exotic(..) => has_property(vm, global, key),
    }
}

/// The receiver of a sloppy function.
pub fn coerce_this(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_nullish() { Ok(vm.realm.global().into()) } else { to_object(vm, value).map(Value::from) }
}
