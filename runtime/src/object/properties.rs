//! Where own named properties are kept: in fields that the map lists, or in a dictionary.
//!
//! Nothing here checks attributes or runs JavaScript; `internal_methods` does.

use std::rc::Rc;

use super::transitions::Edge;
use super::{
    Attributes, Class, FieldLocation, Map, Object, OwnProperty, Property, Store, Table, TableEntry, outside_capacity,
};
use crate::dependency::{Field, PropertyCell};
use crate::heap::{Gc, ValueList};
use crate::key::Key;
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// Beyond these an object becomes a dictionary. Computed keys suggest a hash map early on.
const MAX_FIELDS: u32 = 256;
const MAX_COMPUTED_OUTSIDE_FIELDS: u32 = 14;
const MAX_PROTOTYPE_FIELDS: u32 = 1000;
const MAX_TRANSITIONS: u16 = 500;

/// Where an own named property is.
#[derive(Clone, Copy)]
pub enum NamedSlot {
    /// The property with this index in the map.
    Field(u32),
    /// An entry of the dictionary.
    Entry,
    Cell(Gc<PropertyCell>),
}

impl Object {
    pub(super) fn dictionary(&self) -> Option<Gc<Table>> {
        self.outside.get().cast()
    }

    /// A dictionary's plain data property, found by the text of a name that need not be interned.
    #[inline]
    pub(crate) fn with_plain_entry<R>(&self, name: Value, then: impl FnOnce(&Table, &TableEntry) -> R) -> Option<R> {
        let map = self.map();
        (map.is_dictionary && !map.is_prototype && map.class == Class::Object).then_some(())?;
        name.as_string()?.flat_units()?;
        let table = self.dictionary()?;
        table
            .find(name)
            .filter(|entry| entry.tag() == u64::from(Attributes::DEFAULT.0))
            .map(|entry| then(&table, entry))
    }
}

impl Vm {
    /// Whether an object of this map may have `key` although the map does not list it. A cache
    /// cannot then conclude anything from `Map::find`.
    #[inline]
    pub fn map_hides(&self, map: Gc<Map>, key: Key) -> bool {
        map.is_dictionary
            || self.is_unmade(map, key)
            || (map.class == Class::Array && key == self.names.length)
            || (map.class == Class::TypedArray && super::typed_array::is_numeric_name(key))
    }

    #[inline]
    fn is_unmade(&self, map: Gc<Map>, key: Key) -> bool {
        let names = &self.names;
        map.is_lazy && (map.intrinsic.is_some() || key == names.length || key == names.name || key == names.prototype)
    }

    /// Finds an own named property, other than an array's `length`.
    #[inline]
    pub fn find_named(&mut self, object: Gc<Object>, key: Key) -> Option<(NamedSlot, OwnProperty)> {
        if self.is_unmade(object.map(), key) {
            self.materialize(object);
        }
        let map = object.map();
        if !map.is_dictionary {
            let index = map.find(key)?;
            let attributes = map.with_property(index, |property| property.attributes);
            return Some((
                NamedSlot::Field(index),
                OwnProperty { value: object.field(map.location(index)), attributes },
            ));
        }
        let table = object.dictionary()?;
        let entry = table.find(key.raw())?;
        let attributes = Attributes(entry.tag() as u8);
        Some(match Some(entry.value()).filter(|_| map.class == Class::Global).and_then(Value::cast::<PropertyCell>) {
            Some(cell) => (NamedSlot::Cell(cell), OwnProperty { value: cell.get(), attributes }),
            None => (NamedSlot::Entry, OwnProperty { value: entry.value(), attributes }),
        })
    }

    /// Overwrites the property that `find_named` found.
    pub fn write_named(&mut self, object: Gc<Object>, key: Key, slot: NamedSlot, value: Value) {
        let map = object.map();
        self.check_builtins(map, key);
        match slot {
            NamedSlot::Field(index) => {
                let value = map.with_property(index, |property| {
                    property.field.make_mutable();
                    property.field.admit(value)
                });
                if map.with_property(index, |property| property.attributes.has(Attributes::ACCESSOR)) {
                    self.prototype_changed(map);
                }
                object.set_field(self, map.location(index), value);
            }
            NamedSlot::Entry => {
                if let Some(table) = object.dictionary() {
                    table.find(key.raw()).inspect(|entry| table.set_value(self, entry, value));
                }
            }
            NamedSlot::Cell(cell) => cell.set(self, value),
        }
    }

    /// Adds a property that is absent. `computed` says that the key did not come from a name in the source.
    pub fn add_named(&mut self, object: Gc<Object>, key: Key, property: OwnProperty, computed: bool) -> Result<()> {
        self.materialize(object);
        let map = object.map();
        self.check_builtins(map, key);
        let OwnProperty { value, attributes } = property;
        let crowded = match map.is_prototype {
            _ if map.is_dictionary => false,
            true => map.property_count >= MAX_PROTOTYPE_FIELDS,
            false if computed && key.as_symbol().is_none() && map.outside_count() >= MAX_COMPUTED_OUTSIDE_FIELDS => {
                true
            }
            false => map.property_count >= MAX_FIELDS || map.usage.transition_count.get() >= MAX_TRANSITIONS,
        };
        if crowded && self.existing_transition(map, key, attributes).is_none() {
            self.enter_dictionary_mode(object)?;
        }
        if object.map().is_dictionary {
            return self.add_entry(object, key, property);
        }
        let next = self.map_with_property(map, key, attributes, value);
        let value = next.with_property(map.property_count, |property| property.field.admit(value));
        self.leave_map(map);
        self.add_field(object, next, value);
        Ok(())
    }

    /// Takes the transition to `next`, whose last field gets `value`, already encoded.
    #[inline]
    pub(crate) fn add_field(&mut self, object: Gc<Object>, next: Gc<Map>, value: Value) {
        let location = next.location(next.property_count - 1);
        if let FieldLocation::Outside(_) = location {
            self.grow_outside(object, next.outside_count());
        }
        object.set_field(self, location, value);
        object.set_map(next);
    }

    /// Defines all of `source`'s properties on an empty object at once, by giving it the same map.
    /// It does so only if that is what defining them one by one would amount to.
    pub(crate) fn try_clone_into(&mut self, target: Gc<Object>, source: Gc<Object>) -> bool {
        let (empty, map) = (target.map(), source.map());
        let fits = map.can_be_cloned_for(&empty) && map.inline_capacity() <= empty.inline_capacity();
        if !fits || source.fast_length() != 0 || target.fast_length() != 0 {
            return false;
        }
        self.grow_outside(target, map.outside_count());
        (0..map.property_count)
            .map(|index| map.location(index))
            .for_each(|at| target.set_field(self, at, source.field(at)));
        self.change_map(target, map);
        true
    }

    /// Makes room in the outside store for this many fields.
    pub fn grow_outside(&mut self, object: Gc<Object>, fields: u32) {
        let old = object.outside.get().cast::<Store>().unwrap_or(self.empty_store);
        if old.capacity() < outside_capacity(fields) {
            let grown = self.copy_store(old, 0..old.capacity(), outside_capacity(fields), false);
            object.set_outside(self, grown);
        }
    }

    fn add_entry(&mut self, object: Gc<Object>, key: Key, property: OwnProperty) -> Result<()> {
        let mut value = property.value;
        if object.class() == Class::Global {
            let cell = self.new_property_cell(value);
            cell.read_only.set(!property.attributes.has(Attributes::WRITABLE));
            value = cell.into();
        }
        let table = object.dictionary().unwrap_or_else(|| self.new_table(0));
        let table = self.table_add(table, key.raw(), value, Some(property.attributes.0.into()))?;
        object.set_outside(self, table);
        Ok(())
    }

    /// Gives an existing property other attributes, keeping its place in the order.
    pub(super) fn reconfigure_named(&mut self, object: Gc<Object>, key: Key, property: OwnProperty) {
        self.check_builtins(object.map(), key);
        let Some(table) = object.dictionary() else {
            return self
                .reshape(object, object.prototype(), |other, old| Some(if other == key { property } else { old }));
        };
        let Some(entry) = table.find(key.raw()) else { return };
        let mut value = property.value;
        if let Some(old) = entry.value().cast::<PropertyCell>() {
            let cell = self.new_property_cell(value);
            cell.read_only.set(!property.attributes.has(Attributes::WRITABLE));
            old.retire();
            value = cell.into();
        }
        entry.set_tag(property.attributes.0.into());
        table.set_value(self, entry, value);
    }

    /// Moves a global into a new cell, retiring the old one.
    pub(crate) fn renew_global_cell(&mut self, global: Gc<Object>, key: Key) {
        if let Some((_, property)) = self.find_named(global, key) {
            self.reconfigure_named(global, key, property);
        }
    }

    pub(super) fn remove_named(&mut self, object: Gc<Object>, key: Key) -> Result<()> {
        let map = object.map();
        self.check_builtins(map, key);
        if map.is_prototype && !map.is_dictionary {
            self.reshape(object, map.prototype, |other, old| (other != key).then_some(old));
            return Ok(());
        }
        if let Some(parent) = map.parent.filter(|parent| map.find(key) == Some(parent.property_count)) {
            map.with_property(parent.property_count, |property| property.field.make_mutable());
            object.set_field(self, map.location(parent.property_count), Value::HOLE);
            self.change_map(object, parent);
            return Ok(());
        }
        self.enter_dictionary_mode(object)?;
        if let Some(table) = object.dictionary()
            && let Some(entry) = table.find(key.raw())
        {
            entry.value().cast::<PropertyCell>().inspect(|cell| cell.retire());
            table.remove(entry);
        }
        Ok(())
    }

    /// The keys and properties in order. Its object keeps them alive for as long as it is unchanged.
    pub fn named_properties(&mut self, object: Gc<Object>) -> Vec<(Key, OwnProperty)> {
        self.materialize(object);
        let map = object.map();
        let own = |value: Value, attributes: Attributes| OwnProperty { value, attributes };
        match object.dictionary() {
            Some(table) => (table.entries())
                .map(|entry| (Key::from_raw(entry.key()), own(entry.value(), Attributes(entry.tag() as u8))))
                .collect(),
            None => (0..map.property_count)
                .map(|at| map.with_property(at, |it| (it.key, own(object.field(map.location(at)), it.attributes))))
                .collect(),
        }
    }

    /// The map that says what `old` does, but with this prototype and no properties.
    fn bare_map(&mut self, old: Gc<Map>, prototype: Option<Gc<Object>>) -> Gc<Map> {
        if old.is_prototype {
            prototype.inspect(|&prototype| self.make_prototype(prototype));
            let root = Map::root(prototype, old.class, old.elements_kind, old.inline_capacity());
            return self.alloc_map(Map { is_prototype: true, intrinsic: old.intrinsic, ..root });
        }
        if old.class == Class::TypedArray {
            return self.root_map_of_kind(prototype, old.class, old.elements_kind, old.inline_capacity());
        }
        let root = self.root_map(prototype, old.class, old.inline_capacity());
        self.map_with_kind(root, old.elements_kind)
    }

    fn with_restrictions_of(&mut self, mut map: Gc<Map>, old: Gc<Map>) -> Gc<Map> {
        if old.has_frozen_length {
            map = self.follow(map, Edge::FrozenLength, |map| map.has_frozen_length = true);
        }
        if !old.is_extensible {
            map = self.follow(map, Edge::NotExtensible, |map| map.is_extensible = false);
        }
        map
    }

    /// Rebuilds an object's fields under a new map, with each property as `change` returns it.
    pub(super) fn reshape(
        &mut self,
        object: Gc<Object>,
        prototype: Option<Gc<Object>>,
        change: impl Fn(Key, OwnProperty) -> Option<OwnProperty>,
    ) {
        let properties = self.named_properties(object);
        let old = object.map();
        let mut map = self.bare_map(old, prototype);
        let mut values = ValueList::new();
        for (key, before) in properties {
            let Some(OwnProperty { value, attributes }) = change(key, before) else { continue };
            // A prototype keeps its untouched fields, and with them their constness.
            let unchanged = old.is_prototype && (value, attributes) == (before.value, before.attributes);
            let field = old.find(key).filter(|_| unchanged).map(|index| old.property(index).field);
            map = self.follow(map, Edge::Property(key, attributes), |map| {
                map.append(Property { key, attributes, field: field.unwrap_or_else(|| Rc::new(Field::new(value))) });
            });
            let value = map.with_property(values.len() as u32, |property| property.field.admit(value));
            values.push(self, value);
        }
        let map = self.with_restrictions_of(map, old);
        for Property { key, field, .. } in old.properties() {
            if !map.find(key).is_some_and(|index| Rc::ptr_eq(&map.property(index).field, &field)) {
                field.make_mutable();
            }
        }
        let outside = match map.outside_count() {
            0 => Value::HOLE,
            count => self.new_store(outside_capacity(count)).into(),
        };
        object.set_outside(self, outside);
        values.iter().zip(0..).for_each(|(&value, index)| object.set_field(self, map.location(index), value));
        self.change_map(object, map);
    }

    /// Gives the object a dictionary map with this prototype.
    pub(super) fn use_dictionary_map(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>) {
        let old = object.map();
        let bare = self.bare_map(old, prototype);
        let map = self.follow(bare, Edge::Dictionary, |map| (map.is_dictionary, map.is_plain_array) = (true, false));
        let map = self.with_restrictions_of(map, old);
        self.change_map(object, map);
    }

    pub(crate) fn enter_dictionary_mode(&mut self, object: Gc<Object>) -> Result<()> {
        if object.map().is_dictionary {
            return Ok(());
        }
        let properties = self.named_properties(object);
        let mut table = self.new_table(properties.len() as u32 + 1);
        for (key, property) in properties {
            table = self.table_add(table, key.raw(), property.value, Some(property.attributes.0.into()))?;
        }
        object.map().properties().iter().for_each(|property| property.field.make_mutable());
        self.use_dictionary_map(object, object.prototype());
        object.set_outside(self, table);
        Ok(())
    }

    /// Makes a dictionary of modest size cacheable again, for a prototype or a namespace.
    pub fn leave_dictionary_mode(&mut self, object: Gc<Object>) {
        let small = object.dictionary().is_none_or(|table| table.len() < MAX_PROTOTYPE_FIELDS);
        if object.map().is_dictionary && small && object.class() != Class::Global {
            self.reshape(object, object.prototype(), |_, property| Some(property));
        }
    }

    fn check_builtins(&mut self, map: Gc<Map>, key: Key) {
        if map.intrinsic.is_none() || self.populating != 0 {
            return;
        }
        if self.guards_array_builtins(map, key) {
            self.protectors.array_builtins.invalidate("array iteration or species was changed");
        }
        let alters_regexps = match map.intrinsic {
            Some(Intrinsic::RegExpPrototype) => map.is_dictionary || map.find(key).is_some(),
            Some(Intrinsic::RegExp) => key == self.names.symbol_species,
            _ => false,
        };
        if alters_regexps {
            self.protectors.regexp_builtins.invalidate("a member of RegExp was changed");
        }
    }

    /// Whether a write to this property must come through here, and so must not be cached.
    pub fn guards_array_builtins(&self, map: Gc<Map>, key: Key) -> bool {
        let names = &self.names;
        match map.intrinsic {
            Some(Intrinsic::ArrayPrototype) => key == names.symbol_iterator || key == names.constructor,
            Some(Intrinsic::Array) => key == names.symbol_species,
            Some(Intrinsic::ArrayIteratorPrototype) => key == names.next || key == names.return_,
            Some(Intrinsic::IteratorPrototype | Intrinsic::ObjectPrototype) => key == names.return_,
            _ => false,
        }
    }

    /// Makes the properties of a lazy function or intrinsic.
    #[inline]
    pub fn materialize(&mut self, object: Gc<Object>) {
        if object.map().is_lazy {
            let lazy = object.map();
            let made = lazy.parent.unwrap_or_else(|| self.alloc_map(Map { is_lazy: false, ..lazy.derive() }));
            self.change_map(object, made);
            self.populate(object, lazy.intrinsic);
        }
    }
}
