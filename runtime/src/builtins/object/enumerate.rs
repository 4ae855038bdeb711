//! Listing own properties, straight from the map where it decides them.

use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Array, Attributes, ElementsKind, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

impl Vm {
    /// Visits the own enumerable properties in order, as `Object.assign` reads them: one that a
    /// getter or `visit` has removed or hidden by its turn is skipped.
    pub fn for_each_enumerable(
        &mut self,
        object: Gc<Object>,
        with_symbols: bool,
        mut visit: impl FnMut(&mut Vm, Key, Value) -> Result<()>,
    ) -> Result<()> {
        self.materialize(object);
        let mut visit_key = |vm: &mut Vm, key: Key, known: Option<Value>| match known {
            Some(value) => visit(vm, key, value),
            None if vm.is_enumerable(object, key) => vm.get(object, key).and_then(|value| visit(vm, key, value)),
            None => Ok(()),
        };
        if !self.map_decides_keys(object) || object.cast::<Array>().is_some() {
            let keys = self.own_keys(object)?;
            let mut keys = keys.iter().map(|&key| Key::from_raw(key));
            return keys.try_for_each(|key| match key.as_symbol() {
                Some(_) if !with_symbols => Ok(()),
                _ => visit_key(self, key, None),
            });
        }
        let map = object.map();
        for &symbols in if with_symbols { &[false, true][..] } else { &[false] } {
            for index in 0..map.property_count {
                let (key, attributes) = map.with_property(index, |property| (property.key, property.attributes));
                if key.as_symbol().is_some() == symbols && !key.is_private() {
                    let is_plain = attributes.has(Attributes::ENUMERABLE) && !attributes.has(Attributes::ACCESSOR);
                    let known = (is_plain && object.map() == map).then(|| object.field(map.location(index)));
                    visit_key(self, key, known)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_enumerable(&mut self, object: Gc<Object>, key: Key) -> bool {
        self.get_own(object, key).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE))
    }

    /// `Object.keys`.
    pub fn enumerable_names(&mut self, object: Gc<Object>) -> Result<Gc<Array>> {
        self.materialize(object);
        let map = object.map();
        let names = self.array_with_capacity(ElementsKind::PackedObject, map.property_count);
        if self.map_decides_keys(object) {
            for index in 0..map.property_count {
                let (key, attributes) = map.with_property(index, |property| (property.key, property.attributes));
                if key.as_symbol().is_none() && attributes.has(Attributes::ENUMERABLE) {
                    self.append(names, key.raw())?;
                }
            }
            return Ok(names);
        }
        for &key in self.own_keys(object)?.iter() {
            let key = Key::from_raw(key);
            if key.as_symbol().is_none() && self.is_enumerable(object, key) {
                let name = self.key_to_value(key);
                self.append(names, name)?;
            }
        }
        Ok(names)
    }

    pub(crate) fn own_keys_array(&mut self, object: Gc<Object>, wanted: fn(Key) -> bool) -> Result<Value> {
        let keys = self.array_with_capacity(ElementsKind::PackedObject, 0);
        for key in self.own_keys(object)?.iter().map(|&key| Key::from_raw(key)).filter(|&key| wanted(key)) {
            let key = self.key_to_value(key);
            self.append(keys, key)?;
        }
        Ok(keys.into())
    }
}
