//! Listing an object's keys in the standard's order.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::{Array, Attributes, Class, ElementsKind, Object};
use crate::heap::{Gc, ValueList};
use crate::key::Key;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// What listing an index takes, with the room that a growing list wastes.
const BYTES_PER_INDEX: usize = 16;

/// A map's cache of its `for…in` keys.
pub(super) struct Enumeration {
    pub keys: Cell<Option<Gc<Array>>>,
    /// The same keys if none is inherited, or else `undefined`.
    pub own_keys: Cell<Value>,
    /// The prototype epoch that they were listed in.
    pub epoch: Cell<u32>,
}

impl Default for Enumeration {
    fn default() -> Enumeration {
        Enumeration { keys: Cell::new(None), own_keys: Cell::new(Value::UNDEFINED), epoch: Cell::new(0) }
    }
}

impl Vm {
    /// [[OwnPropertyKeys]]: indices, names, then symbols. Read each back with `Key::from_raw`.
    pub fn own_keys(&mut self, object: Gc<Object>) -> Result<ValueList> {
        let mut keys = ValueList::new();
        // Implied indices take no memory until they are listed.
        self.reserve(BYTES_PER_INDEX * object.implied_length())?;
        let indices = self.element_indices(object);
        self.reserve(BYTES_PER_INDEX * indices.len())?;
        indices.into_iter().for_each(|index| keys.push(self, Key::index(index).raw()));
        if object.class() == Class::Array {
            keys.push(self, self.names.length.raw());
        }
        let named = self.named_properties(object);
        let names = named.iter().filter(|(key, _)| key.as_symbol().is_none());
        let symbols = named.iter().filter(|(key, _)| key.as_symbol().is_some() && !key.is_private());
        names.chain(symbols).for_each(|(key, _)| keys.push(self, key.raw()));
        Ok(keys)
    }

    /// The strings that `for…in` visits. The array may be shared, so it must not reach a script.
    pub fn for_in_keys(&mut self, object: Gc<Object>) -> Result<Gc<Array>> {
        if let Some(keys) = object.map().usage.enumeration.keys.get()
            && object.map().usage.enumeration.epoch.get() == self.prototype_epoch
            && self.map_decides_keys(object)
        {
            return Ok(keys);
        }
        let keys = self.array_with_capacity(ElementsKind::PackedObject, 0);
        let mut seen = FxHashSet::default();
        let mut cacheable = true;
        for holder in std::iter::successors(Some(object), |link| link.prototype()) {
            for &key in self.own_keys(holder)?.iter() {
                let key = Key::from_raw(key);
                let enumerable =
                    self.get_own(holder, key).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE));
                if key.as_symbol().is_none() && seen.insert(key) && enumerable {
                    let name = self.key_to_value(key);
                    self.array_push(keys, name)?;
                }
            }
            cacheable &= self.map_decides_keys(holder);
            if holder != object {
                holder.map().watch();
            }
        }
        if cacheable {
            let (map, are_own) = (object.map(), self.lists_own_keys(object, keys));
            map.usage.enumeration.keys.set(Some(keys));
            map.usage.enumeration.own_keys.set(if are_own { keys.into() } else { Value::UNDEFINED });
            map.usage.enumeration.epoch.set(self.prototype_epoch);
            self.write_barrier(map);
        }
        Ok(keys)
    }

    /// Whether the object keeps all of its `for…in` keys while it keeps its map. A prototype could lose one unseen.
    pub fn lists_own_keys(&mut self, object: Gc<Object>, keys: Gc<Array>) -> bool {
        // Inherited keys come last.
        let last = keys.length().checked_sub(1).and_then(|index| keys.store().get(index).as_string());
        self.map_decides_keys(object) && last.is_none_or(|key| self.get_own(object, key).is_some())
    }

    /// Whether an object has the same keys for as long as it has this map and gets no elements.
    pub fn map_decides_keys(&mut self, object: Gc<Object>) -> bool {
        !object.map().is_dictionary
            && !self.has_indexed_properties(object)
            && self.protectors.no_prototype_elements.is_intact()
    }
}
