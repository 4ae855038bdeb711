//! Where own named properties are kept: in fields that the map lists, or in a dictionary.
//!
//! Nothing here checks attributes or runs JavaScript; `internal_methods` does.

use std::rc::Rc;

use super::elements::has_indexed_properties;
use super::rebuilt_table;
use super::store::{copy_store, new_store};
use super::table::{new_table, table_add};
use super::transitions::{
    self, Edge, change_map, existing_transition, leave_map, make_prototype, map_with_kind, map_with_property,
    prototype_changed, root_map, root_map_of_kind,
};
use super::{
    Attributes, Class, FieldLocation, Map, Object, OwnProperty, Property, Store, Table, TableEntry, materialize,
    materialize_for, outside_capacity,
};
use crate::dependency::{Field, PropertyCell, Protector, new_property_cell};
use crate::heap::alloc_map;
use crate::intrinsic::Intrinsic;
use crate::object::ValueList;
use crate::vm::prelude::*;

/// Beyond these an object becomes a dictionary. Computed keys suggest a hash map early on.
const MAX_FIELDS: u32 = 1000;
const MAX_COMPUTED_OUTSIDE_FIELDS: u32 = 14;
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

    /// A plain data property in a dictionary, by an index or by the text of a name that need not be interned.
    #[inline]
    pub(crate) fn with_plain_entry<R>(&self, key: Value, then: impl FnOnce(&Table, &TableEntry) -> R) -> Option<R> {
        let map = self.map();
        let is_plain = map.is_dictionary && !map.is_prototype && map.class == Class::Object;
        let table = match key.as_int() {
            Some(0..) => self.sparse_elements()?,
            None if is_plain && key.as_string()?.flat_units().is_some() => self.dictionary()?,
            _ => return None,
        };
        let entry = table.find(key)?;
        (entry.tag() == u64::from(Attributes::DEFAULT.0)).then(|| then(&table, entry))
    }
}

/// Finds an own named property, other than an array's `length`.
#[inline]
pub fn find_named(vm: &mut Vm, object: Gc<Object>, key: Key) -> Option<(NamedSlot, OwnProperty)> {
    materialize_for(vm, object, key);
    let map = object.map();
    if !map.is_dictionary {
        let (index, attributes) = map.find_with_attributes(key)?;
        return Some((NamedSlot::Field(index), OwnProperty { value: object.field_at(index), attributes }));
    }
    let table = object.dictionary()?;
    let entry = table.find_key(key)?;
    let attributes = Attributes(entry.tag() as u8);
    let cell = if map.class == Class::Global { entry.value().cast::<PropertyCell>() } else { None };
    Some(match cell {
        Some(cell) => (NamedSlot::Cell(cell), OwnProperty { value: cell.get(), attributes }),
        None => (NamedSlot::Entry, OwnProperty { value: entry.value(), attributes }),
    })
}

/// Overwrites the property that `find_named` found.
pub fn write_named(vm: &mut Vm, object: Gc<Object>, key: Key, slot: NamedSlot, value: Value) {
    let map = object.map();
    check_builtins(vm, map, key);
    match slot {
        NamedSlot::Field(index) => {
            if map.with_property(index, |property| property.attributes.has(Attributes::ACCESSOR)) {
                prototype_changed(map);
            }
            object.set_field_at(vm, index, value);
        }
        NamedSlot::Entry => {
            if let Some(table) = object.dictionary()
                && let Some(entry) = table.find_key(key)
            {
                table.set_value(vm, entry, value);
            }
        }
        NamedSlot::Cell(cell) => cell.set(vm, value),
    }
}

/// Adds a property that is absent. `computed` says that the key did not come from a name in the source.
pub fn add_named(vm: &mut Vm, object: Gc<Object>, key: Key, property: OwnProperty, computed: bool) -> Result<()> {
    materialize_for(vm, object, key);
    let map = object.map();
    check_builtins(vm, map, key);
    let OwnProperty { value, attributes } = property;
    let crowded = match map.is_prototype {
        // These keep their state in fields.
        _ if map.is_dictionary || (map.exotic.is_some() && map.class != Class::TypedArray) => false,
        true => map.property_count >= MAX_FIELDS,
        false if computed && key.as_symbol().is_none() && map.outside_count() >= MAX_COMPUTED_OUTSIDE_FIELDS => true,
        false => map.property_count >= MAX_FIELDS || map.usage.transition_count.get() >= MAX_TRANSITIONS,
    };
    if crowded && existing_transition(vm, map, key, attributes).is_none() {
        enter_dictionary_mode(vm, object)?;
    }
    if object.map().is_dictionary {
        return add_entry(vm, object, key, property);
    }
    let next = map_with_property(vm, map, key, attributes, value);
    let value = next.with_property(map.property_count, |property| property.field.admit(value));
    leave_map(map);
    // SAFETY: that is the transition, and its field has encoded the value.
    unsafe { add_field(vm, object, next, value) };
    Ok(())
}

/// Takes the transition to `next`.
///
/// # Safety
/// `next` is the object's map with one more field, which has encoded `value`. `leave_map` has been told.
#[inline(never)]
pub(crate) unsafe fn add_field(vm: &mut Vm, object: Gc<Object>, next: Gc<Map>, value: Value) {
    let location = next.location(next.property_count - 1);
    if let FieldLocation::Outside(_) = location {
        grow_outside(vm, object, next.outside_count());
    }
    // SAFETY: there is room now, and the caller promises the rest.
    unsafe {
        object.set_field_unchecked(vm, location, value);
        object.set_map(next);
    }
}

/// Defines all of `source`'s properties on an empty object at once, by giving it the same map or a copy of its dictionary.
/// It does so only if that is what defining them one by one would amount to.
pub(crate) fn try_clone_into(vm: &mut Vm, target: Gc<Object>, source: Gc<Object>) -> bool {
    let (empty, map) = (target.map(), source.map());
    if let Some(table) = source.dictionary() {
        let is_copied = |entry: &TableEntry| entry.tag() == Attributes::DEFAULT.0.into() && entry.key().is_string();
        let is_plain = map.class == Class::Object && !has_indexed_properties(source) && empty.can_be_cloned_for(&empty);
        if !is_plain || !table.entries().all(is_copied) || vm.reserve(48 * table.len() as usize).is_err() {
            return false;
        }
        let copy = rebuilt_table(vm, table);
        use_dictionary_map(vm, target, target.prototype());
        target.set_outside(vm, copy);
        return true;
    }
    let fits = map.can_be_cloned_for(&empty) && map.inline_capacity() <= empty.inline_capacity();
    if !fits || source.fast_length() != 0 || target.fast_length() != 0 {
        return false;
    }
    grow_outside(vm, target, map.outside_count());
    for index in 0..map.property_count {
        // SAFETY: the target has as much room as the source, whose values the same fields have encoded.
        unsafe { target.set_field_unchecked(vm, map.location(index), source.field_at(index)) };
    }
    change_map(target, map);
    true
}

/// Makes room in the outside store for this many fields.
pub fn grow_outside(vm: &mut Vm, object: Gc<Object>, fields: u32) {
    assert!(!object.map().is_dictionary);
    let old = object.outside.get().cast::<Store>().unwrap_or(vm.empty_store);
    if old.capacity() < outside_capacity(fields) {
        let grown = copy_store(vm, old, 0..old.capacity(), outside_capacity(fields), false);
        object.set_outside(vm, grown);
    }
}

fn add_entry(vm: &mut Vm, object: Gc<Object>, key: Key, property: OwnProperty) -> Result<()> {
    let mut value = property.value;
    if object.class() == Class::Global {
        let cell = new_property_cell(vm, value);
        cell.read_only.set(!property.attributes.has(Attributes::WRITABLE));
        value = cell.into();
    }
    let table = object.dictionary().unwrap_or_else(|| new_table(vm, 0));
    let table = table_add(vm, table, key.raw(), value, Some(property.attributes.0.into()))?;
    object.set_outside(vm, table);
    Ok(())
}

/// Gives an existing property other attributes, keeping its place in the order.
pub(super) fn reconfigure_named(vm: &mut Vm, object: Gc<Object>, key: Key, property: OwnProperty) {
    check_builtins(vm, object.map(), key);
    let Some(table) = object.dictionary() else {
        return reshape(vm, object, object.prototype(), |other, old| Some(if other == key { property } else { old }));
    };
    let Some(entry) = table.find_key(key) else { return };
    let mut value = property.value;
    if let Some(old) = entry.value().cast::<PropertyCell>() {
        let cell = new_property_cell(vm, value);
        cell.read_only.set(!property.attributes.has(Attributes::WRITABLE));
        old.retire();
        value = cell.into();
    }
    entry.set_tag(property.attributes.0.into());
    table.set_value(vm, entry, value);
}

/// Moves a global into a new cell, retiring the old one.
pub(crate) fn renew_global_cell(vm: &mut Vm, global: Gc<Object>, key: Key) {
    if let Some((_, property)) = find_named(vm, global, key) {
        reconfigure_named(vm, global, key, property);
    }
}

pub(super) fn remove_named(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<()> {
    let map = object.map();
    check_builtins(vm, map, key);
    if map.is_prototype && !map.is_dictionary {
        reshape(vm, object, map.prototype, |other, old| (other != key).then_some(old));
        return Ok(());
    }
    if let Some(parent) = map.parent
        && map.find(key) == Some(parent.property_count)
    {
        map.with_property(parent.property_count, |property| property.field.make_mutable());
        // SAFETY: the map lists the field, and the new map hides the hole.
        unsafe { object.set_field_unchecked(vm, map.location(parent.property_count), Value::HOLE) };
        change_map(object, parent);
        return Ok(());
    }
    enter_dictionary_mode(vm, object)?;
    if let Some(table) = object.dictionary()
        && let Some(entry) = table.find_key(key)
    {
        if let Some(cell) = entry.value().cast::<PropertyCell>() {
            cell.retire();
        }
        table.remove(entry);
    }
    Ok(())
}

/// The keys and properties in order. Its object keeps them alive for as long as it is unchanged.
pub fn named_properties(vm: &mut Vm, object: Gc<Object>) -> Vec<(Key, OwnProperty)> {
    materialize(vm, object);
    let map = object.map();
    let own = |value: Value, attributes: Attributes| OwnProperty { value, attributes };
    match object.dictionary() {
        Some(table) => (table.entries())
            .map(|entry| (Key::from_raw(entry.key()), own(entry.value(), Attributes(entry.tag() as u8))))
            .collect(),
        None => (0..map.property_count)
            .map(|at| map.with_property(at, |it| (it.key, own(object.field_at(at), it.attributes))))
            .collect(),
    }
}

/// The map that says what `old` does, but with this prototype and no properties.
pub(super) fn bare_map(vm: &mut Vm, old: Gc<Map>, prototype: Option<Gc<Object>>) -> Gc<Map> {
    if old.is_prototype {
        if let Some(prototype) = prototype {
            make_prototype(vm, prototype);
        }
        let root = Map::root(prototype, old.class, old.elements_kind, old.inline_capacity());
        return alloc_map(
            vm,
            Map { is_prototype: true, intrinsic: old.intrinsic, validity: old.validity.clone(), ..root },
        );
    }
    if old.class == Class::TypedArray {
        return root_map_of_kind(vm, prototype, old.class, old.elements_kind, old.inline_capacity());
    }
    let root = root_map(vm, prototype, old.class, old.inline_capacity());
    map_with_kind(vm, root, old.elements_kind)
}

fn with_restrictions_of(vm: &mut Vm, mut map: Gc<Map>, old: Gc<Map>) -> Gc<Map> {
    if old.has_frozen_length {
        map = transitions::follow(vm, map, Edge::FrozenLength, |map| map.has_frozen_length = true);
    }
    if !old.is_extensible {
        map = transitions::follow(vm, map, Edge::NotExtensible, |map| map.is_extensible = false);
    }
    map
}

/// Rebuilds an object's fields under a new map, with each property as `change` returns it.
pub(super) fn reshape(
    vm: &mut Vm,
    object: Gc<Object>,
    prototype: Option<Gc<Object>>,
    change: impl Fn(Key, OwnProperty) -> Option<OwnProperty>,
) {
    let properties = named_properties(vm, object);
    let old = object.map();
    let mut map = bare_map(vm, old, prototype);
    let mut values = ValueList::new();
    for (key, before) in properties {
        let Some(OwnProperty { value, attributes }) = change(key, before) else { continue };
        // A prototype keeps its untouched fields, and with them their constness.
        let unchanged = old.is_prototype && (value, attributes) == (before.value, before.attributes);
        let field = if unchanged { old.find(key).map(|index| old.property(index).field) } else { None };
        map = transitions::follow(vm, map, Edge::Property(key, attributes), |map| {
            map.append(Property { key, attributes, field: field.unwrap_or_else(|| Rc::new(Field::new(value))) });
        });
        let value = map.with_property(values.len() as u32, |property| property.field.admit(value));
        values.push(vm, value);
    }
    let map = with_restrictions_of(vm, map, old);
    for Property { key, field, .. } in old.properties() {
        if !map.find(key).is_some_and(|index| Rc::ptr_eq(&map.property(index).field, &field)) {
            field.make_mutable();
        }
    }
    let outside = match map.outside_count() {
        0 => Value::HOLE,
        count => new_store(vm, outside_capacity(count)).into(),
    };
    object.set_outside(vm, outside);
    for (&value, index) in values.iter().zip(0..) {
        // SAFETY: the new map has the old inline capacity and the new store, and its fields encoded the values.
        unsafe { object.set_field_unchecked(vm, map.location(index), value) };
    }
    change_map(object, map);
}

/// Gives the object a dictionary map with this prototype.
pub(super) fn use_dictionary_map(vm: &mut Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) {
    let old = object.map();
    let bare = bare_map(vm, old, prototype);
    let map =
        transitions::follow(vm, bare, Edge::Dictionary, |map| (map.is_dictionary, map.is_plain_array) = (true, false));
    let map = with_restrictions_of(vm, map, old);
    change_map(object, map);
}

pub(crate) fn enter_dictionary_mode(vm: &mut Vm, object: Gc<Object>) -> Result<()> {
    if object.map().is_dictionary {
        return Ok(());
    }
    let properties = named_properties(vm, object);
    let mut table = new_table(vm, properties.len() as u32 + 1);
    for (key, property) in properties {
        table = table_add(vm, table, key.raw(), property.value, Some(property.attributes.0.into()))?;
    }
    for property in object.map().properties() {
        property.field.make_mutable();
    }
    use_dictionary_map(vm, object, object.prototype());
    object.set_outside(vm, table);
    Ok(())
}

/// Makes a dictionary of modest size cacheable again, for a prototype or a namespace.
pub fn leave_dictionary_mode(vm: &mut Vm, object: Gc<Object>) {
    let small = object.dictionary().is_none_or(|table| table.len() < MAX_FIELDS);
    if object.map().is_dictionary && small && object.class() != Class::Global {
        reshape(vm, object, object.prototype(), |_, property| Some(property));
    }
}

fn check_builtins(vm: &Vm, map: Gc<Map>, key: Key) {
    if let Some((protector, reason)) = protector_of(vm, map, key)
        && vm.populating == 0
    {
        protector.invalidate(reason);
    }
}

/// The intact protector that a change to this property ends, and why. Such a change is never cached.
pub(super) fn protector_of(vm: &Vm, map: Gc<Map>, key: Key) -> Option<(&Protector, &'static str)> {
    let (names, protectors) = (&vm.names, &vm.protectors);
    let arrays = (&protectors.array_builtins, "array iteration or species was changed");
    let regexps = (&protectors.regexp_builtins, "a member of RegExp was changed");
    let promises = (&protectors.promise_builtins, "the then or species of promises was changed");
    let guard = match map.intrinsic? {
        Intrinsic::ArrayPrototype if key == names.symbol_iterator || key == names.constructor => arrays,
        Intrinsic::Array if key == names.symbol_species => arrays,
        Intrinsic::ArrayIteratorPrototype if key == names.next || key == names.return_ => arrays,
        Intrinsic::IteratorPrototype | Intrinsic::ObjectPrototype if key == names.return_ => arrays,
        Intrinsic::Promise if key == names.symbol_species => promises,
        Intrinsic::PromisePrototype if key == names.then || key == names.constructor => promises,
        Intrinsic::RegExpPrototype if map.is_dictionary || map.find(key).is_some() => regexps,
        Intrinsic::RegExp if key == names.symbol_species => regexps,
        _ => return None,
    };
    guard.0.is_intact().then_some(guard)
}
