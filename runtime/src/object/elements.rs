//! Where indexed properties are kept, and how an object moves between elements kinds.

use super::attributes::new_accessor;
use super::store::{copy_store, store_of_holes};
use super::table::{new_table, table_add};
use super::transitions::{change_map, map_with_kind};
use super::{Accessor, Array, Attributes, Class, ElementsKind, MAX_FAST_LENGTH, Map, Object, OwnProperty};
use super::{DOUBLE_HOLE, Table, TypedArray};
use crate::dependency::Protector;
use crate::heap::write_slot;
use crate::intrinsic::Intrinsic;
use crate::string::unit_string;
use crate::vm::prelude::*;

/// A store further than this beyond the capacity makes the elements a dictionary.
const MAX_GAP: u32 = 1024;
/// A dictionary becomes fast again once one index in this many is used.
const DENSE_RATIO: u32 = 4;
/// Fast elements do not grow past this capacity, across a gap, while they use fewer than one index in this many.
const MAX_UNCOUNTED_CAPACITY: u32 = 4096;
const SPARSE_RATIO: u32 = 16;

impl Object {
    /// An array's length, or another object's capacity. Only for kinds that have a store.
    #[inline(always)]
    pub fn fast_length(&self) -> u32 {
        self.upcast().cast::<Array>().map_or_else(|| self.fast_store().capacity(), |array| array.length())
    }

    /// An element of the store, or the hole if there is none.
    #[inline(always)]
    pub fn fast_element(&self, index: u32) -> Value {
        let kind = self.map().elements_kind;
        // SAFETY: that is its kind.
        if kind.has_store() { unsafe { self.element_as(kind, index) } } else { Value::HOLE }
    }

    /// # Safety
    /// `kind` has a store, and is the object's.
    #[inline(always)]
    pub(crate) unsafe fn element_as(&self, kind: ElementsKind, index: u32) -> Value {
        // SAFETY: as the caller promises.
        unsafe { self.store() }.element(index, kind.is_double())
    }

    /// The one store of a fast element. It does nothing, and says so, unless the index is within the capacity, the
    /// kind holds the value, and there is an element already or it `may_fill` a hole.
    ///
    /// # Safety
    /// `kind` is the object's. A hole that it fills is within an array's length, or is brought within it next.
    #[inline(always)]
    pub(crate) unsafe fn put_as(
        &self,
        vm: &mut Vm,
        kind: ElementsKind,
        index: u32,
        value: Value,
        may_fill: bool,
    ) -> bool {
        if !kind.is_fast() {
            return false;
        }
        // SAFETY: the kind is fast, and decides what is written.
        let (store, index) = (unsafe { self.store() }, index as usize);
        let hole = if kind.is_double() { DOUBLE_HOLE } else { Value::HOLE.bits() };
        if !store.bits().get(index).is_some_and(|slot| may_fill || slot.get() != hole) {
            return false;
        }
        if kind.is_object() || (kind.is_smi() && value.is_int()) {
            write_slot(vm, store.heap_ref(), &store.values()[index], value);
        } else if (kind.is_double() && value.is_number()) || kind.join(ElementsKind::of(value)) == kind {
            store.bits()[index].set(kind.encode(value));
        } else {
            return false;
        }
        true
    }

    /// Stores, within an array's length or another object's capacity, a value that the fast kind holds.
    #[inline(always)]
    pub(crate) fn put_fast(&self, vm: &mut Vm, index: u32, value: Value) {
        assert!(index < self.fast_length());
        // SAFETY: that is its kind, and the index is within the length.
        assert!(unsafe { self.put_as(vm, self.map().elements_kind, index, value, true) });
    }

    /// Makes an array's length cover this index.
    #[inline(always)]
    fn extend_length_to(&self, index: u32) {
        if let Some(array) = self.upcast().cast::<Array>()
            && index >= array.length()
        {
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

/// Whether it may have any.
pub(super) fn has_indexed_properties(object: Gc<Object>) -> bool {
    match object.map().elements_kind {
        _ if object.map().exotic.is_some() => true,
        ElementsKind::Dictionary => object.class() == Class::String || object.sparse_elements().is_some(),
        _ => object.fast_length() != 0,
    }
}

fn is_initial_prototype(object: Gc<Object>) -> bool {
    matches!(object.map().intrinsic, Some(Intrinsic::ArrayPrototype | Intrinsic::ObjectPrototype))
}

/// The protector by which objects of this map inherit no elements, if one is intact.
#[inline(always)]
pub fn inheritance_protector(vm: &Vm, map: Gc<Map>) -> Option<&Protector> {
    let (any, initial) = (&vm.protectors.no_prototype_elements, &vm.protectors.no_initial_prototype_elements);
    if any.is_intact() {
        return Some(any);
    }
    (initial.is_intact() && map.prototype.is_none_or(is_initial_prototype)).then_some(initial)
}

pub fn own_element(vm: &mut Vm, object: Gc<Object>, index: u32) -> Option<OwnProperty> {
    let plain = |value: Value| OwnProperty { value, attributes: Attributes::DEFAULT };
    if object.map().elements_kind.is_fast() {
        return Some(object.fast_element(index)).filter(|value| !value.is_hole()).map(plain);
    }
    if object.map().elements_kind == ElementsKind::Frozen {
        let frozen = |value: Value| OwnProperty { value, attributes: Attributes::ENUMERABLE };
        return Some(object.fast_element(index)).filter(|value| !value.is_hole()).map(frozen);
    }
    if let Some(array) = object.cast::<TypedArray>() {
        return array.get(vm, index as usize).map(plain);
    }
    if object.class() == Class::String
        && let Some(unit) = object.internal(0).as_string().and_then(|text| text.units(vm).get(index as usize))
    {
        return Some(OwnProperty { value: unit_string(vm, unit).into(), attributes: Attributes::ENUMERABLE });
    }
    let table = object.sparse_elements()?;
    let entry = table.find_key(Key::index(index))?;
    let attributes = Attributes(entry.tag() as u8);
    let value =
        mapped_parameter(entry.value(), attributes).and_then(|pair| vm.parameter(pair)).unwrap_or(entry.value());
    Some(OwnProperty { value, attributes: attributes.with(Attributes::MAPPED, false) })
}

/// Moves up the lattice to a fast kind.
pub fn transition_elements(vm: &mut Vm, object: Gc<Object>, to: ElementsKind) {
    let from = object.map().elements_kind;
    if !from.can_become(to) {
        return;
    }
    let map = map_with_kind(vm, object.map(), to);
    if from.needs_rewrite(to) && object.fast_store().capacity() != 0 {
        if object.fast_store().is_shifted() {
            resize_store(vm, object, object.fast_store().capacity());
        }
        let store = object.fast_store();
        for (index, slot) in (0..).zip(store.bits()) {
            slot.set(to.encode(object.fast_element(index)));
        }
        store.set_is_double(to.is_double());
    }
    change_map(object, map);
    if let Some(site) = object.cast::<Array>().and_then(|array| vm.interpreter.sites.get(array.site())) {
        site.generalize(to);
    }
    vm.report_transition(from, to);
}

pub(super) fn resize_store(vm: &mut Vm, object: Gc<Object>, capacity: u32) {
    let (kept, is_double) = (object.fast_length().min(capacity), object.map().elements_kind.is_double());
    let store = copy_store(vm, object.fast_store(), 0..kept, capacity, is_double);
    object.replace_elements(vm, store);
}

/// Grows fast elements, with room to spare, until they have this index, which is below
/// `MAX_FAST_LENGTH`. It changes neither the kind nor the length.
#[inline]
pub fn grow_elements(vm: &mut Vm, object: Gc<Object>, index: u32) {
    if index >= object.fast_store().capacity() {
        let roomy = (index + index / 2 + if index == 0 { 3 } else { 10 }).min(MAX_FAST_LENGTH);
        // This cannot fail. Past the heap limit it takes only enough to last until the next poll.
        let capacity = if vm.reserve(8 * roomy as usize).is_ok() { roomy } else { roomy.min(index + index / 16) };
        // Odd, so that with its header the store fills its size class.
        resize_store(vm, object, capacity | 1);
    }
}

/// Creates or replaces an element, whatever its attributes were. Not for typed arrays.
pub(super) fn put_element(vm: &mut Vm, object: Gc<Object>, index: u32, property: OwnProperty) -> Result<()> {
    let map = object.map();
    if map.is_prototype {
        vm.protectors.no_prototype_elements.invalidate("a prototype got an element");
        if is_initial_prototype(object) {
            vm.protectors.no_initial_prototype_elements.invalidate("a built-in prototype got an element");
        }
    }
    if map.elements_kind.is_fast() && property.attributes == Attributes::DEFAULT && stays_dense(object, index) {
        if index > object.fast_length() {
            transition_elements(vm, object, map.elements_kind.holey());
        }
        return put_growing(vm, object, index, property.value);
    }
    let is_new = object.sparse_elements().is_none_or(|table| table.find_key(Key::index(index)).is_none());
    put_sparse(vm, object, index, property)?;
    object.extend_length_to(index);
    if is_new {
        consider_dense(vm, object);
    }
    Ok(())
}

/// Whether fast elements are worth keeping once they have this index. Counting them is paid for by their growth.
fn stays_dense(object: Gc<Object>, index: u32) -> bool {
    let (capacity, length) = (object.fast_store().capacity(), object.fast_length());
    if index >= capacity.saturating_add(MAX_GAP).min(MAX_FAST_LENGTH) {
        return false;
    }
    let used = || (0..length).filter(|&index| !object.fast_element(index).is_hole()).count() as u32;
    index < capacity.max(MAX_UNCOUNTED_CAPACITY) || index == length || used() >= index / SPARSE_RATIO
}

/// Widens fast elements until they can hold `count` of this kind.
#[inline(always)]
pub(super) fn make_room(vm: &mut Vm, object: Gc<Object>, kind: ElementsKind, count: u32) -> Result<()> {
    let (old, wider) = (object.map().elements_kind, object.map().elements_kind.join(kind));
    assert!(wider.is_fast());
    if wider != old {
        transition_elements(vm, object, wider);
    }
    if count > object.fast_store().capacity() {
        vm.reserve(12 * count as usize)?;
        grow_elements(vm, object, count - 1);
    }
    Ok(())
}

/// Stores a fast element, widening the kind, the store and the length as it needs. The index is
/// below `MAX_FAST_LENGTH`, and leaves a gap only if the kind is holey.
#[inline(always)]
pub(crate) fn put_growing(vm: &mut Vm, object: Gc<Object>, index: u32, value: Value) -> Result<()> {
    make_room(vm, object, ElementsKind::of(value), index + 1)?;
    object.extend_length_to(index);
    object.put_fast(vm, index, value);
    Ok(())
}

fn put_sparse(vm: &mut Vm, object: Gc<Object>, index: u32, property: OwnProperty) -> Result<()> {
    make_elements_sparse(vm, object)?;
    let table = object.sparse_elements().unwrap_or_else(|| new_table(vm, 0));
    let (key, OwnProperty { value, attributes }) = (Key::index(index).raw(), property);
    let Some(entry) = table.find(key) else {
        let table = table_add(vm, table, key, value, Some(attributes.0.into()))?;
        object.replace_elements(vm, table);
        return Ok(());
    };
    if let Some(pair) = mapped_parameter(entry.value(), Attributes(entry.tag() as u8))
        && !attributes.has(Attributes::ACCESSOR)
    {
        vm.set_parameter(pair, value);
        if attributes.has(Attributes::WRITABLE) {
            entry.set_tag((attributes | Attributes::MAPPED).0.into());
            return Ok(());
        }
    }
    entry.set_tag(attributes.0.into());
    table.set_value(vm, entry, value);
    Ok(())
}

pub(super) fn make_elements_sparse(vm: &mut Vm, object: Gc<Object>) -> Result<()> {
    let from = object.map().elements_kind;
    if !from.is_fast() {
        return Ok(());
    }
    let mut table: Option<Gc<Table>> = None;
    for index in (0..object.fast_length()).filter(|&index| !object.fast_element(index).is_hole()) {
        let old = table.unwrap_or_else(|| new_table(vm, 0));
        let tag = Some(Attributes::DEFAULT.0.into());
        table = Some(table_add(vm, old, Key::index(index).raw(), object.fast_element(index), tag)?);
    }
    let map = map_with_kind(vm, object.map(), ElementsKind::Dictionary);
    match table {
        Some(table) => object.replace_elements(vm, table),
        None => object.replace_elements(vm, vm.empty_store),
    }
    change_map(object, map);
    // Freezing an object that has no elements comes here too, and is no news.
    if table.is_some() || object.cast::<Array>().is_some() {
        vm.report_transition(from, ElementsKind::Dictionary);
    }
    Ok(())
}

/// Returns to fast elements when a dictionary has filled up, as one filled backward does. It
/// looks only when an addition brings the entries, removed ones included, to a power of two, so
/// that the cost stays linear.
fn consider_dense(vm: &mut Vm, object: Gc<Object>) {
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
    let fast = map_with_kind(vm, map, kind);
    let store = store_of_holes(vm, length, kind.is_double());
    object.replace_elements(vm, store);
    change_map(object, fast);
    for entry in table.entries() {
        object.put_fast(vm, index_of(entry.key()), entry.value());
    }
}

/// Removes an element that exists. Not for typed arrays.
pub(super) fn remove_element(vm: &mut Vm, object: Gc<Object>, index: u32) {
    if let Some(table) = object.sparse_elements() {
        if let Some(entry) = table.find_key(Key::index(index)) {
            table.remove(entry);
        }
    } else {
        transition_elements(vm, object, object.map().elements_kind.holey());
        object.put_fast(vm, index, Value::HOLE);
    }
}

/// The own indices, ascending.
pub fn element_indices(object: Gc<Object>) -> Vec<u32> {
    if object.map().elements_kind.has_store() {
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
pub fn map_argument(vm: &mut Vm, arguments: Gc<Object>, index: u32, context: Value, slot: u32) -> Result<()> {
    if own_element(vm, arguments, index).is_none() {
        return Ok(());
    }
    let value = new_accessor(vm, context, slot.into()).into();
    put_sparse(vm, arguments, index, OwnProperty { value, attributes: Attributes::DEFAULT | Attributes::MAPPED })
}

fn mapped_parameter(stored: Value, attributes: Attributes) -> Option<Gc<Accessor>> {
    if attributes.has(Attributes::MAPPED) { stored.cast() } else { None }
}
