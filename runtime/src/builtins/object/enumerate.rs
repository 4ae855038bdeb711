//! Listing own properties, straight from the map where it decides them.

use crate::builtins::array;
use crate::builtins::prelude::*;
use crate::key::key_to_value;
use crate::object::{self, ElementsKind, array_with_capacity, is_enumerable, map_decides_keys, own_keys};

/// Visits the own enumerable properties in order, as `Object.assign` reads them: one that a
/// getter or `visit` has removed or hidden by its turn is skipped, and so is one that is not `wanted`.
pub fn for_each_enumerable(
    vm: &mut Vm,
    object: Gc<Object>,
    wanted: impl Fn(Key) -> bool,
    mut visit: impl FnMut(&mut Vm, Key, Value) -> Result<()>,
) -> Result<()> {
    object::materialize(vm, object);
    let mut visit_key = |vm: &mut Vm, key: Key, known: Option<Value>| match known {
        _ if !wanted(key) => Ok(()),
        Some(value) => visit(vm, key, value),
        None if is_enumerable(vm, object, key)? => object::get(vm, object, key).and_then(|value| visit(vm, key, value)),
        None => Ok(()),
    };
    if !map_decides_keys(vm, object) || object.cast::<Array>().is_some() {
        for &key in own_keys(vm, object)?.iter() {
            vm.poll()?;
            visit_key(vm, Key::from_raw(key), object.with_plain_entry(key, |_, entry| entry.value()))?;
        }
        return Ok(());
    }
    let map = object.map();
    // Symbols come after names, and take a second pass if there are any.
    let mut has_symbols = false;
    for symbols in [false, true] {
        if symbols && !has_symbols {
            break;
        }
        for index in 0..map.property_count {
            let (key, attributes) = map.with_property(index, |property| (property.key, property.attributes));
            has_symbols |= key.as_symbol().is_some();
            if key.as_symbol().is_some() == symbols && !key.is_private() {
                let is_plain = attributes.has(Attributes::ENUMERABLE) && !attributes.has(Attributes::ACCESSOR);
                let known = (is_plain && object.map() == map).then(|| object.field_at(index));
                visit_key(vm, key, known)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn own_keys_array(vm: &mut Vm, object: Gc<Object>, wanted: fn(Key) -> bool) -> Result<Value> {
    let (all, keys) = (own_keys(vm, object)?, array_with_capacity(vm, ElementsKind::PackedObject, 7));
    for key in all.iter().map(|&key| Key::from_raw(key)).filter(|&key| wanted(key)) {
        let key = key_to_value(vm, key);
        array::append(vm, keys, key)?;
    }
    Ok(keys.into())
}
