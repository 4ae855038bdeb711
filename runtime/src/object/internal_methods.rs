//! The standard's internal methods, for every class of object. Caches are the fast paths of these.

use super::transitions::Edge;
use super::typed_array::is_numeric_name;
use super::{Array, Attributes, Class, Descriptor, Object, Outcome, OwnProperty, Property, Rejection, TypedArray};
use crate::heap::Gc;
use crate::key::{IntoKey, Key};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// Whether the search for `key` ends at this typed array, found or not.
fn is_typed_index(object: Gc<Object>, key: Key) -> bool {
    object.class() == Class::TypedArray && (key.as_index().is_some() || is_numeric_name(key))
}

impl Vm {
    pub fn get_own(&mut self, object: Gc<Object>, key: impl IntoKey) -> Option<OwnProperty> {
        let key = self.key(key);
        match (key.as_index(), object.cast::<Array>()) {
            (Some(index), _) => self.own_element(object, index),
            (None, Some(array)) if key == self.names.length => Some(array.length_property()),
            (None, _) => self.find_named(object, key).map(|(_, property)| property),
        }
    }

    /// The nearest object on the prototype chain that has the property. It runs no JavaScript.
    pub fn lookup(&mut self, mut object: Gc<Object>, key: Key) -> Option<(Gc<Object>, OwnProperty)> {
        loop {
            if let Some(property) = self.get_own(object, key) {
                return Some((object, property));
            }
            object = object.prototype().filter(|_| !key.is_private() && !is_typed_index(object, key))?;
        }
    }

    pub fn has_property(&mut self, object: Gc<Object>, key: impl IntoKey) -> bool {
        let key = self.key(key);
        self.lookup(object, key).is_some()
    }

    pub fn get(&mut self, object: Gc<Object>, key: impl IntoKey) -> Result<Value> {
        let key = self.key(key);
        self.get_with_receiver(object, key, object.into())
    }

    pub fn get_with_receiver(&mut self, object: Gc<Object>, key: Key, receiver: Value) -> Result<Value> {
        let Some((_, property)) = self.lookup(object, key) else {
            return if key.is_private_name() {
                Err(self.throw_missing_private(key, false))
            } else {
                Ok(Value::UNDEFINED)
            };
        };
        match property.accessor() {
            Some(pair) if pair.getter.is_undefined() => Ok(Value::UNDEFINED),
            Some(pair) => self.call(pair.getter, receiver, &[]),
            None => Ok(property.value),
        }
    }

    /// GetV: a property of any value.
    pub fn get_value(&mut self, value: Value, key: impl IntoKey) -> Result<Value> {
        let key = self.key(key);
        if let Some(text) = value.as_string() {
            if key == self.names.length {
                return Ok(text.len().into());
            }
            if let Some(unit) = key.as_index().and_then(|index| text.units(self).get(index as usize)) {
                return Ok(self.unit_string(unit).into());
            }
        }
        match self.lookup_start(value) {
            Some(object) => self.get_with_receiver(object, key, value),
            None => Err(self.throw_type_error(format!("Cannot read properties of {value:?} (reading '{key}')"))),
        }
    }

    /// The object itself, or a primitive's prototype in the current realm.
    pub fn lookup_start(&mut self, value: Value) -> Option<Gc<Object>> {
        value.as_object().or_else(|| Some(self.intrinsic(crate::conversions::wrapper_of(value)?.1)))
    }

    /// GetMethod.
    pub fn get_method(&mut self, value: Value, key: impl IntoKey) -> Result<Option<Value>> {
        let method = self.get_value(value, key)?;
        if method.is_nullish() { Ok(None) } else { self.require_callable(method).map(|_| Some(method)) }
    }

    fn throw_missing_private(&mut self, key: Key, writing: bool) -> Thrown {
        let (verb, preposition) = if writing { ("write", "to") } else { ("read", "from") };
        // The brand that guards private methods is described by its class.
        self.throw_type_error(match key.to_string() {
            field if field.starts_with('#') => {
                format!("Cannot {verb} private member {field} {preposition} an object whose class did not declare it")
            }
            class if class.starts_with("class ") => format!("Receiver must be {class}"),
            class => format!("Receiver must be an instance of class {class}"),
        })
    }

    /// Set(object, key, value, true).
    pub fn set(&mut self, object: Gc<Object>, key: impl IntoKey, value: impl Into<Value>) -> Result<()> {
        let (value, key) = (value.into(), self.key(key));
        let outcome = self.try_set(object, key, value, object.into(), false)?;
        self.require(outcome, object, key)
    }

    /// An assignment to a property of any value. `computed` is as for `add_named`.
    pub fn set_value(&mut self, target: Value, key: Key, value: Value, strict: bool, computed: bool) -> Result<()> {
        if target.is_nullish() {
            return Err(self.throw_type_error(format!("Cannot set properties of {target:?} (setting '{key}')")));
        }
        let object = self.to_object(target)?;
        let outcome = self.try_set(object, key, value, target, computed)?;
        if strict { self.require(outcome, target, key) } else { Ok(()) }
    }

    /// [[Set]].
    pub fn try_set(
        &mut self,
        start: Gc<Object>,
        key: Key,
        value: Value,
        receiver: Value,
        computed: bool,
    ) -> Result<Outcome> {
        let mut next = Some(start);
        while let Some(object) = next {
            let found = self.get_own(object, key);
            if is_typed_index(object, key) && (receiver == object.into() || found.is_none()) {
                return if receiver == object.into() { self.set_typed(object, key, value) } else { Ok(Ok(())) };
            }
            match (found, found.and_then(|property| property.accessor())) {
                (_, Some(pair)) if pair.setter.is_undefined() => return Ok(Err(Rejection::GetterOnly)),
                (_, Some(pair)) => return self.call(pair.setter, receiver, &[value]).map(|_| Ok(())),
                (Some(property), _) if !property.attributes.has(Attributes::WRITABLE) => {
                    return Ok(Err(Rejection::ReadOnly));
                }
                (Some(_), _) => break,
                (None, _) if key.is_private_name() => return Err(self.throw_missing_private(key, true)),
                (None, _) => next = object.prototype().filter(|_| !key.is_private()),
            }
        }
        let Some(receiver) = receiver.as_object() else { return Ok(Err(Rejection::PrimitiveReceiver)) };
        match self.get_own(receiver, key) {
            Some(own) if !own.attributes.has(Attributes::WRITABLE) => Ok(Err(Rejection::ReadOnly)),
            Some(_) => {
                self.define(receiver, key, &Descriptor { value: Some(value), ..Descriptor::default() }, computed)
            }
            None => self.define(receiver, key, &Descriptor::data(value, Attributes::DEFAULT), computed),
        }
    }

    fn set_typed(&mut self, object: Gc<Object>, key: Key, value: Value) -> Result<Outcome> {
        let number = self.to_number(value)?;
        object.cast::<TypedArray>().zip(key.as_index()).inspect(|(array, index)| array.set(*index as usize, number));
        Ok(Ok(()))
    }

    /// [[DefineOwnProperty]].
    pub fn define_own(&mut self, object: Gc<Object>, key: Key, change: &Descriptor) -> Result<Outcome> {
        self.define(object, key, change, false)
    }

    fn define(&mut self, object: Gc<Object>, key: Key, change: &Descriptor, computed: bool) -> Result<Outcome> {
        let array = object.cast::<Array>();
        if let Some(array) = array.filter(|_| key == self.names.length) {
            return self.define_array_length(array, change);
        }
        let named = if key.as_index().is_none() { self.find_named(object, key) } else { None };
        let current =
            key.as_index().map_or(named.map(|(_, property)| property), |index| self.own_element(object, index));
        if is_typed_index(object, key) {
            let restricts = [change.writable, change.enumerable, change.configurable].contains(&Some(false));
            return match change.value {
                _ if current.is_none() => Ok(Err(Rejection::BadTypedIndex)),
                _ if restricts || change.is_accessor() => Ok(Err(Rejection::Redefinition)),
                Some(value) => self.set_typed(object, key, value),
                None => Ok(Ok(())),
            };
        }
        let past_frozen_end = object.map().has_frozen_length && key.as_index() >= array.map(|array| array.length());
        if current.is_none() && (past_frozen_end || !(object.is_extensible() || key.is_private())) {
            return Ok(Err(Rejection::NotExtensible));
        }
        let merged = match self.merge_descriptor(current, change) {
            Ok(merged) => merged,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let unchanged = current.is_some_and(|old| (old.value, old.attributes) == (merged.value, merged.attributes));
        match (key.as_index(), named) {
            // A string's characters cannot change, and are in no table.
            (Some(_), _) if unchanged || current.is_some_and(|old| old.attributes == Attributes::ENUMERABLE) => {}
            (Some(index), _) => self.put_element(object, index, merged)?,
            (None, None) => self.add_named(object, key, merged, computed)?,
            (None, Some((_, old))) if old.attributes != merged.attributes => {
                self.reconfigure_named(object, key, merged)
            }
            // Writing an equal value still ends constness, so that a store cache can be installed.
            (None, Some(_)) if unchanged && (object.map().is_prototype || change.value.is_none()) => {}
            (None, Some((slot, _))) => self.write_named(object, key, slot, merged.value),
        }
        Ok(Ok(()))
    }

    /// DefinePropertyOrThrow.
    pub fn define_property(&mut self, object: Gc<Object>, key: impl IntoKey, change: &Descriptor) -> Result<()> {
        let key = self.key(key);
        let outcome = self.define_own(object, key, change)?;
        self.require(outcome, object, key)
    }

    pub fn define_value(
        &mut self,
        object: Gc<Object>,
        key: impl IntoKey,
        value: impl Into<Value>,
        attributes: Attributes,
    ) -> Result<()> {
        self.define_property(object, key, &Descriptor::data(value, attributes))
    }

    /// CreateDataPropertyOrThrow, or PrivateFieldAdd for a private name.
    pub fn create_data_property(
        &mut self,
        object: Gc<Object>,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> Result<()> {
        let (value, key) = (value.into(), self.key(key));
        if key.is_private_name() && self.get_own(object, key).is_some() {
            let brand = if key.to_string().starts_with('#') { "" } else { "private methods of class " };
            return Err(self.throw_type_error(format!("Cannot initialize {brand}{key} twice on the same object")));
        }
        self.define_value(object, key, value, Attributes::DEFAULT)
    }

    /// [[Delete]].
    pub fn try_delete(&mut self, object: Gc<Object>, key: Key) -> Result<Outcome> {
        let Some(property) = self.get_own(object, key) else { return Ok(Ok(())) };
        if !property.attributes.has(Attributes::CONFIGURABLE) || is_typed_index(object, key) {
            return Ok(Err(Rejection::NotDeletable));
        }
        match key.as_index() {
            Some(index) => self.remove_element(object, index),
            None => self.remove_named(object, key)?,
        }
        Ok(Ok(()))
    }

    /// DeletePropertyOrThrow.
    pub fn delete(&mut self, object: Gc<Object>, key: impl IntoKey) -> Result<()> {
        let key = self.key(key);
        let outcome = self.try_delete(object, key)?;
        self.require(outcome, object, key)
    }

    /// [[SetPrototypeOf]]. The error is the message for a caller that throws.
    pub fn set_prototype(
        &mut self,
        object: Gc<Object>,
        prototype: Option<Gc<Object>>,
    ) -> std::result::Result<(), String> {
        if object.prototype() == prototype {
            return Ok(());
        }
        if object.map().intrinsic == Some(Intrinsic::ObjectPrototype) {
            return Err("Immutable prototype object 'Object.prototype' cannot have their prototype set".to_owned());
        }
        if !object.is_extensible() {
            return Err(format!("{} is not extensible", self.describe(object.into())));
        }
        if std::iter::successors(prototype, |link| link.prototype()).any(|link| link == object) {
            return Err("Cyclic __proto__ value".to_owned());
        }
        if matches!(object.map().intrinsic, Some(Intrinsic::ArrayIteratorPrototype | Intrinsic::IteratorPrototype)) {
            self.protectors.array_builtins.invalidate("array iteration was changed");
        }
        if object.map().is_dictionary {
            self.use_dictionary_map(object, prototype);
        } else {
            self.reshape(object, prototype, |_, property| Some(property));
        }
        Ok(())
    }

    /// [[PreventExtensions]]. Fast kinds imply that elements can be added, so this ends them.
    pub fn prevent_extensions(&mut self, object: Gc<Object>) -> Result<()> {
        if object.is_extensible() {
            self.materialize(object);
            self.make_elements_sparse(object)?;
            let map = self.follow(object.map(), Edge::NotExtensible, |map| map.is_extensible = false);
            self.change_map(object, map);
        }
        Ok(())
    }

    /// SetIntegrityLevel: seals, and with `freeze` also makes data properties read-only.
    pub fn seal(&mut self, object: Gc<Object>, freeze: bool) -> Result<()> {
        let restrict = |key: Key, attributes: Attributes| {
            let writable = attributes.has(Attributes::WRITABLE) && !freeze;
            let sealed = attributes.with(Attributes::CONFIGURABLE, false).with(Attributes::WRITABLE, writable);
            if key.is_private() { attributes } else { sealed }
        };
        self.prevent_extensions(object)?;
        let map = object.map();
        if !map.is_dictionary {
            let restricted = |property: &Property| restrict(property.key, property.attributes);
            if map.is_prototype {
                self.reshape(object, map.prototype, |key, old| {
                    Some(OwnProperty { attributes: restrict(key, old.attributes), ..old })
                });
            } else if (0..map.property_count)
                .any(|index| map.with_property(index, |it| restricted(it) != it.attributes))
            {
                let sealed =
                    self.follow(map, Edge::Sealed { is_frozen: freeze }, |map| map.change_attributes(restricted));
                self.change_map(object, sealed);
            }
            if object.class() != Class::Array && !self.has_indexed_properties(object) {
                return Ok(());
            }
        }
        for &key in self.own_keys(object)?.iter() {
            let key = Key::from_raw(key);
            let is_data = self.get_own(object, key).is_some_and(|property| property.accessor().is_none());
            let writable = (freeze && is_data).then_some(false);
            self.define_property(
                object,
                key,
                &Descriptor { configurable: Some(false), writable, ..Descriptor::default() },
            )?;
        }
        Ok(())
    }
}
