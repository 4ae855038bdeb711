//! Property, element and global operations that need no frame and no site.
//!
//! The interpreter's slow paths and optimized code share them. They use `Vm::realm`.

use crate::dependency::PropertyCell;
use crate::feedback::{Handler, StoreMode};
use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Attributes, NamedSlot, Object};
use crate::realm::Realm;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// An index that fast elements could have.
#[inline(always)]
pub(super) fn as_index(key: Value) -> Option<u32> {
    key.as_exact_int().and_then(|index| u32::try_from(index).ok())
}

impl Vm {
    #[inline(always)]
    fn shared_load_handler(&self, object: Gc<Object>, key: Key) -> Option<&Handler> {
        self.interpreter.loads.find(object.map_id(), key, StoreMode::Assign)
    }

    /// `object[key]` for a key that is no index, with `receiver` for a getter.
    #[inline]
    pub fn get_named(&mut self, object: Value, key: Key, receiver: Value) -> Result<Value> {
        let handler = object.as_object().and_then(|object| self.shared_load_handler(object, key));
        match handler.map_or(Value::HOLE, |handler| handler.load(object, self.prototype_epoch)) {
            Value::HOLE => self.get_named_slowly(object, key, receiver),
            value => Ok(value),
        }
    }

    #[inline(never)]
    fn get_named_slowly(&mut self, object: Value, key: Key, receiver: Value) -> Result<Value> {
        let Some(holder) = object.as_object() else {
            return match self.lookup_start(object) {
                Some(prototype) if key != self.names.length => self.get_named(prototype.into(), key, receiver),
                _ => self.get_value(object, key),
            };
        };
        let known = self.shared_load_handler(holder, key);
        if let Some(pair) = known.and_then(|handler| handler.accessor(object, self.prototype_epoch)) {
            return if pair.getter.is_undefined() { Ok(pair.getter) } else { self.call(pair.getter, receiver, &[]) };
        }
        if let Some(handler) = self.load_handler(object, key) {
            self.interpreter.loads.insert(key, StoreMode::Assign, handler);
        }
        self.get_with_receiver(holder, key, receiver)
    }

    /// `object[key] = value` for a key that is no index.
    pub fn set_named(&mut self, object: Value, key: Key, value: Value, strict: bool) -> Result<()> {
        self.store_named(object, key, value, StoreMode::Assign, strict, false)
    }

    /// CreateDataPropertyOrThrow for a key that is no index.
    pub fn define_named(&mut self, object: Value, key: Key, value: Value) -> Result<()> {
        self.store_named(object, key, value, StoreMode::Define, true, false)
    }

    /// `computed` is as for `add_named`.
    pub(super) fn store_named(
        &mut self,
        target: Value,
        key: Key,
        value: Value,
        mode: StoreMode,
        strict: bool,
        computed: bool,
    ) -> Result<()> {
        let Some(object) = target.as_object() else { return self.set_value(target, key, value, strict, computed) };
        let map = object.map();
        if let Some(&handler) = self.interpreter.stores.find(map.id(), key, mode) {
            if handler.store(self, object, value) {
                return Ok(());
            }
            if let Some(pair) = handler.accessor(target, self.prototype_epoch).filter(|pair| pair.setter.is_callable())
            {
                return self.call(pair.setter, target, &[value]).map(drop);
            }
        }
        if map.is_dictionary
            && mode == StoreMode::Assign
            && let Some((slot, own)) = self.find_named(object, key)
            && own.attributes == Attributes::DEFAULT
        {
            self.write_named(object, key, slot, value);
            return Ok(());
        }
        match mode {
            StoreMode::Assign => self.set_value(target, key, value, strict, computed)?,
            StoreMode::Define => self.create_data_property(object, key, value)?,
        }
        if let Some(handler) = self.store_handler(map, key, mode) {
            self.interpreter.stores.insert(key, mode, handler);
        }
        Ok(())
    }

    /// The key of an access, which is not converted if the access is about to throw.
    #[inline]
    fn key_for(&mut self, object: Value, key: Value) -> Result<Key> {
        if object.is_nullish() && key.is_object() {
            let shown = self.describe(key);
            return Ok(self.key(shown.as_str()));
        }
        self.to_key(key)
    }

    #[inline]
    pub fn get_keyed(&mut self, object: Value, key: Value) -> Result<Value> {
        let quick = match (as_index(key), object.as_object()) {
            (Some(index), holder) => match self.quick_element(object, index) {
                Value::HOLE if holder.is_some_and(|holder| self.holes_are_plain(holder)) => Value::UNDEFINED,
                element => element,
            },
            // Only a value that is a key already can match an entry.
            (None, Some(holder)) if key.as_cell().is_some() => (self.shared_load_handler(holder, Key::from_raw(key)))
                .map_or(Value::HOLE, |handler| handler.load(object, self.prototype_epoch)),
            _ => Value::HOLE,
        };
        if quick.is_hole() { self.get_keyed_slowly(object, key) } else { Ok(quick) }
    }

    #[inline(never)]
    fn get_keyed_slowly(&mut self, object: Value, key: Value) -> Result<Value> {
        if let Some(value) =
            object.as_object().and_then(|holder| holder.with_plain_entry(key, |_, entry| entry.value()))
        {
            return Ok(value);
        }
        let key = self.key_for(object, key)?;
        if key.as_index().is_some() { self.get_value(object, key) } else { self.get_named(object, key, object) }
    }

    pub fn set_keyed(&mut self, object: Value, key: Value, value: Value, strict: bool) -> Result<()> {
        self.store_keyed(object, key, value, StoreMode::Assign, strict)
    }

    /// CreateDataPropertyOrThrow, or PrivateFieldAdd.
    pub fn define_keyed(&mut self, object: Value, key: Value, value: Value) -> Result<()> {
        self.store_keyed(object, key, value, StoreMode::Define, true)
    }

    #[inline]
    pub(super) fn store_keyed(
        &mut self,
        target: Value,
        key: Value,
        value: Value,
        mode: StoreMode,
        strict: bool,
    ) -> Result<()> {
        if let Some((object, index)) = target.as_object().zip(as_index(key))
            && self.quick_store(object, index, value)?
        {
            return Ok(());
        }
        if target
            .as_object()
            .and_then(|object| object.with_plain_entry(key, |table, entry| table.set_value(self, entry, value)))
            .is_some()
        {
            return Ok(());
        }
        let key = self.key_for(target, key)?;
        match (key.as_index(), target.as_object()) {
            (None, _) => self.store_named(target, key, value, mode, strict, true),
            (Some(_), Some(object)) if mode == StoreMode::Define => self.create_data_property(object, key, value),
            (Some(_), _) => self.set_value(target, key, value, strict, true),
        }
    }

    /// HasOwnProperty. Only the map decides whether a handler is for an own property, so its epoch does not matter.
    #[inline]
    pub fn has_own(&mut self, object: Gc<Object>, key: Key) -> bool {
        if let Some(handler) = self.shared_load_handler(object, key) {
            return !handler.is_inherited();
        }
        self.get_own(object, key).is_some()
    }

    /// `key in object`.
    pub fn has_keyed(&mut self, object: Value, key: Value) -> Result<bool> {
        let Some(holder) = object.as_object() else {
            let (key, object) = (self.describe(key), self.describe(object));
            return Err(self.throw_type_error(format!("Cannot use 'in' operator to search for '{key}' in {object}")));
        };
        if let Some(index) = as_index(key).filter(|_| self.holes_are_plain(holder)) {
            return Ok(!holder.fast_element(index).is_hole());
        }
        let key = self.to_key(key)?;
        if key.as_index().is_none() {
            if let Some(exists) = self.shared_load_handler(holder, key).and_then(|it| it.exists(self.prototype_epoch)) {
                return Ok(exists);
            }
            if let Some(handler) = self.load_handler(object, key) {
                self.interpreter.loads.insert(key, StoreMode::Assign, handler);
            }
        }
        Ok(self.has_property(holder, key))
    }

    /// The cell of a global, unless it is absent, inherited or an accessor.
    pub fn resolve_global(&mut self, realm: Gc<Realm>, name: Key) -> Option<Gc<PropertyCell>> {
        realm.lexical(name).or_else(|| match self.find_named(realm.global(), name)? {
            (NamedSlot::Cell(cell), own) if own.accessor().is_none() => Some(cell),
            _ => None,
        })
    }

    pub fn load_global(&mut self, key: Key, or_undefined: bool) -> Result<Value> {
        let global = self.realm.global();
        match self.resolve_global(self.realm, key).map(|cell| cell.get()) {
            Some(Value::HOLE) => Err(self.throw_uninitialized(key.raw())),
            Some(value) => Ok(value),
            None if or_undefined || self.has_property(global, key) => self.get(global, key),
            None => Err(self.throw_not_defined(key)),
        }
    }

    pub fn store_global(&mut self, key: Key, value: Value, strict: bool) -> Result<()> {
        let global = self.realm.global();
        match self.resolve_global(self.realm, key) {
            Some(cell) if cell.get().is_hole() => Err(self.throw_uninitialized(key.raw())),
            Some(cell) if !cell.read_only.get() => {
                cell.set(self, value);
                Ok(())
            }
            Some(_) if self.realm.lexical(key).is_some() => {
                Err(self.throw_type_error("Assignment to constant variable."))
            }
            // As in V8, an inherited value does not count: the assignment would still make a new global.
            None if strict
                && self.lookup(global, key).is_none_or(|(_, own)| {
                    own.accessor().is_none() && own.attributes.has(crate::object::Attributes::WRITABLE)
                }) =>
            {
                Err(self.throw_not_defined(key))
            }
            _ => self.set_value(global.into(), key, value, strict, false),
        }
    }

    /// The receiver of a sloppy function.
    pub fn coerce_this(&mut self, value: Value) -> Result<Value> {
        if value.is_nullish() { Ok(self.realm.global().into()) } else { self.to_object(value).map(Value::from) }
    }
}
