//! Where indexed properties are kept, and how an object moves between elements kinds.

use super::{Accessor, Array, Attributes, Class, ElementsKind, MAX_FAST_LENGTH, Object, OwnProperty};
use super::{Table, TypedArray};
use crate::context::Context;
use crate::heap::Gc;
use crate::key::Key;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// A store further than this beyond the capacity makes the elements a dictionary.
const MAX_GAP: u32 = 1024;
/// A dictionary becomes fast again once one index in this many is used.
const DENSE_RATIO: u32 = 4;

impl Object {
    /// An array's length, or another object's capacity. Only for fast kinds.
    #[inline(always)]
    pub fn fast_length(&self) -> u32 {
        self.upcast().cast::<Array>().map_or_else(|| self.store().capacity(), |array| array.length())
    }

    /// A fast element, or the hole if there is none.
    #[inline(always)]
    pub fn fast_element(&self, index: u32) -> Value {
        let kind = self.map().elements_kind;
        if kind.is_fast() { self.store().element(index, kind.is_double()) } else { Value::HOLE }
    }

    /// Stores within the capacity a value that the kind holds.
    #[inline(always)]
    pub(crate) fn put_fast(&self, vm: &mut Vm, kind: ElementsKind, index: u32, value: Value) {
        if kind.is_object() {
            self.store().set(vm, index, value);
        } else {
            self.store().doubles()[index as usize].set(kind.encode(value));
        }
    }

    /// Makes an array's length cover this index.
    #[inline(always)]
    fn extend_length_to(&self, index: u32) {
        if let Some(array) = self.upcast().cast::<Array>().filter(|array| index >= array.length()) {
            array.set_length_field(index + 1);
        }
    }

    /// How many indices a typed array or a string's wrapper has without storing them as properties.
    pub(super) fn implied_length(&self) -> usize {
        match self.upcast().cast::<TypedArray>() {
            Some(array) => array.length(),
            None if self.class() == Class::String => self.internal(0).as_string().map_or(0, |text| text.len()),
            None => 0,
        }
    }

    pub(super) fn sparse_elements(&self) -> Option<Gc<Table>> {
        self.elements.get().cast()
    }
}

impl Vm {
    pub(super) fn has_indexed_properties(&mut self, object: Gc<Object>) -> bool {
        match object.map().elements_kind {
            ElementsKind::Typed(_) => true,
            ElementsKind::Dictionary => object.class() == Class::String || object.sparse_elements().is_some(),
            _ => object.fast_length() != 0,
        }
    }

    pub fn own_element(&mut self, object: Gc<Object>, index: u32) -> Option<OwnProperty> {
        let plain = |value: Value| OwnProperty { value, attributes: Attributes::DEFAULT };
        if object.map().elements_kind.is_fast() {
            return Some(object.fast_element(index)).filter(|value| !value.is_hole()).map(plain);
        }
        if let Some(array) = object.cast::<TypedArray>() {
            return array.get(index as usize).map(plain);
        }
        if object.class() == Class::String
            && let Some(unit) = object.internal(0).as_string().and_then(|text| text.units(self).get(index as usize))
        {
            return Some(OwnProperty { value: self.unit_string(unit).into(), attributes: Attributes::ENUMERABLE });
        }
        let table = object.sparse_elements()?;
        let entry = table.find(Key::index(index).raw())?;
        let attributes = Attributes(entry.tag() as u8);
        let value =
            mapped_parameter(entry.value(), attributes).map_or(entry.value(), |(context, slot)| context.get(slot));
        Some(OwnProperty { value, attributes: attributes.with(Attributes::MAPPED, false) })
    }

    /// Moves up the lattice to a fast kind.
    pub fn transition_elements(&mut self, object: Gc<Object>, to: ElementsKind) {
        let from = object.map().elements_kind;
        if !from.can_become(to) {
            return;
        }
        let map = self.map_with_kind(object.map(), to);
        if from.needs_rewrite(to) && object.store().capacity() != 0 {
            if object.store().is_shifted() {
                self.resize_store(object, object.store().capacity());
            }
            let store = object.store();
            for (index, slot) in (0..).zip(store.doubles()) {
                slot.set(to.encode(object.fast_element(index)));
            }
            store.set_is_double(to.is_double());
        }
        self.change_map(object, map);
        if let Some(site) = object.cast::<Array>().and_then(|array| self.interpreter.sites.get(array.site.get())) {
            site.generalize(to);
        }
        self.report_transition(from, to);
    }

    pub(super) fn resize_store(&mut self, object: Gc<Object>, capacity: u32) {
        let (kept, is_double) = (object.fast_length().min(capacity), object.map().elements_kind.is_double());
        let store = self.copy_store(object.store(), 0..kept, capacity, is_double);
        object.set_elements(self, store);
    }

    /// Grows fast elements, with room to spare, until they have this index, which is below
    /// `MAX_FAST_LENGTH`. It changes neither the kind nor the length.
    #[inline]
    pub fn grow_elements(&mut self, object: Gc<Object>, index: u32) {
        if index >= object.store().capacity() {
            // Odd, so that with its header the store fills its cell.
            self.resize_store(object, (index + index / 2 + if index == 0 { 3 } else { 10 }).min(MAX_FAST_LENGTH) | 1);
        }
    }

    /// Creates or replaces an element, whatever its attributes were. Not for typed arrays.
    pub(super) fn put_element(&mut self, object: Gc<Object>, index: u32, property: OwnProperty) -> Result<()> {
        let map = object.map();
        if map.is_prototype {
            self.protectors.no_prototype_elements.invalidate("a prototype got an element");
        }
        let near = |capacity: u32| index < capacity.saturating_add(MAX_GAP) && index < MAX_FAST_LENGTH;
        if map.elements_kind.is_fast() && property.attributes == Attributes::DEFAULT && near(object.store().capacity())
        {
            if index > object.fast_length() {
                self.transition_elements(object, map.elements_kind.holey());
            }
            return self.put_growing(object, index, property.value);
        }
        let is_new = object.sparse_elements().is_none_or(|table| table.find(Key::index(index).raw()).is_none());
        self.put_sparse(object, index, property)?;
        object.extend_length_to(index);
        if is_new {
            self.consider_dense(object);
        }
        Ok(())
    }

    /// Stores a fast element, widening the kind, the store and the length as it needs. The index is
    /// below `MAX_FAST_LENGTH`, and leaves a gap only if the kind is holey.
    #[inline(always)]
    pub(crate) fn put_growing(&mut self, object: Gc<Object>, index: u32, value: Value) -> Result<()> {
        let kind = object.map().elements_kind;
        let wider = kind.join(ElementsKind::of(value));
        if wider != kind {
            self.transition_elements(object, wider);
        }
        if index >= object.store().capacity() {
            self.reserve(12 * index as usize)?;
            self.grow_elements(object, index);
        }
        object.put_fast(self, wider, index, value);
        object.extend_length_to(index);
        Ok(())
    }

    fn put_sparse(&mut self, object: Gc<Object>, index: u32, property: OwnProperty) -> Result<()> {
        self.make_elements_sparse(object)?;
        let table = object.sparse_elements().unwrap_or_else(|| self.new_table(0));
        let (key, OwnProperty { value, attributes }) = (Key::index(index).raw(), property);
        let Some(entry) = table.find(key) else {
            let table = self.table_add(table, key, value, Some(attributes.0.into()))?;
            object.set_elements(self, table);
            return Ok(());
        };
        if let Some((context, slot)) = mapped_parameter(entry.value(), Attributes(entry.tag() as u8))
            && !attributes.has(Attributes::ACCESSOR)
        {
            context.set(self, slot, value);
            if attributes.has(Attributes::WRITABLE) {
                entry.set_tag((attributes | Attributes::MAPPED).0.into());
                return Ok(());
            }
        }
        entry.set_tag(attributes.0.into());
        table.set_value(self, entry, value);
        Ok(())
    }

    pub(super) fn make_elements_sparse(&mut self, object: Gc<Object>) -> Result<()> {
        let from = object.map().elements_kind;
        if !from.is_fast() {
            return Ok(());
        }
        let mut table: Option<Gc<Table>> = None;
        for index in (0..object.fast_length()).filter(|&index| !object.fast_element(index).is_hole()) {
            let old = table.unwrap_or_else(|| self.new_table(0));
            let tag = Some(Attributes::DEFAULT.0.into());
            table = Some(self.table_add(old, Key::index(index).raw(), object.fast_element(index), tag)?);
        }
        let map = self.map_with_kind(object.map(), ElementsKind::Dictionary);
        match table {
            Some(table) => object.set_elements(self, table),
            None => object.set_elements(self, self.empty_store),
        }
        self.change_map(object, map);
        // Freezing an object that has no elements comes here too, and is no news.
        if table.is_some() || object.cast::<Array>().is_some() {
            self.report_transition(from, ElementsKind::Dictionary);
        }
        Ok(())
    }

    /// Returns to fast elements when a dictionary has filled up, as one filled backward does. It
    /// looks only when an addition brings the entries, removed ones included, to a power of two, so
    /// that the cost stays linear.
    fn consider_dense(&mut self, object: Gc<Object>) {
        let map = object.map();
        let Some(table) = object.sparse_elements().filter(|table| table.used_entries().len().is_power_of_two()) else {
            return;
        };
        let index_of = |key: Value| Key::from_raw(key).as_index().unwrap_or(0);
        let last = table.entries().map(|entry| index_of(entry.key())).max().unwrap_or(0);
        let length = object.cast::<Array>().map_or(last + 1, |array| array.length());
        let plain = table.entries().all(|entry| entry.tag() == Attributes::DEFAULT.0.into());
        let restricted = !map.is_extensible || map.has_frozen_length || map.class == Class::String;
        if restricted || !plain || length / DENSE_RATIO > table.len() || length > MAX_FAST_LENGTH {
            return;
        }
        let least = if map.class == Class::Array { ElementsKind::HoleySmi } else { ElementsKind::HoleyObject };
        let kind = table.entries().fold(least, |kind, entry| kind.join(ElementsKind::of(entry.value())));
        let fast = self.map_with_kind(map, kind);
        let store = self.copy_store(self.empty_store, 0..0, length, kind.is_double());
        object.set_elements(self, store);
        self.change_map(object, fast);
        table.entries().for_each(|entry| object.put_fast(self, kind, index_of(entry.key()), entry.value()));
    }

    /// Removes an element that exists. Not for typed arrays.
    pub(super) fn remove_element(&mut self, object: Gc<Object>, index: u32) {
        if let Some(table) = object.sparse_elements() {
            table.find(Key::index(index).raw()).inspect(|entry| table.remove(entry));
        } else {
            let kind = object.map().elements_kind.holey();
            self.transition_elements(object, kind);
            object.put_fast(self, kind, index, Value::HOLE);
        }
    }

    /// The own indices, ascending.
    pub fn element_indices(&mut self, object: Gc<Object>) -> Vec<u32> {
        if object.map().elements_kind.is_fast() {
            return (0..object.fast_length()).filter(|&index| !object.fast_element(index).is_hole()).collect();
        }
        let mut indices: Vec<u32> = (0..object.implied_length() as u32).collect();
        if let Some(table) = object.sparse_elements() {
            indices.extend(table.entries().filter_map(|entry| Key::from_raw(entry.key()).as_index()));
            indices.sort_unstable();
        }
        indices
    }

    /// Makes `arguments[index]`, if it was passed, an alias of a parameter in a context.
    pub fn map_argument(&mut self, arguments: Gc<Object>, index: u32, context: Gc<Context>, slot: u32) -> Result<()> {
        if self.own_element(arguments, index).is_none() {
            return Ok(());
        }
        let value = self.new_accessor(context.into(), slot.into()).into();
        self.put_sparse(arguments, index, OwnProperty { value, attributes: Attributes::DEFAULT | Attributes::MAPPED })
    }
}

fn mapped_parameter(stored: Value, attributes: Attributes) -> Option<(Gc<Context>, u32)> {
    stored.cast::<Accessor>().filter(|_| attributes.has(Attributes::MAPPED))?.parameter()
}
