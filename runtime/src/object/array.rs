//! Arrays: their length, and the whole-array operations that built-ins start from.

use std::cell::Cell;

use super::attributes::merge_descriptor;
use super::elements::{inheritance_protector, make_elements_sparse, put_growing, resize_store, transition_elements};
use super::internal_methods::create_data_property;
use super::store::{store_of_holes, uninitialized_store};
use super::transitions::{self, Edge, change_map};
use super::{
    Attributes, Class, Descriptor, ElementsKind, Map, Object, Outcome, OwnProperty, Rejection, Store, object_header,
    object_layout,
};
use crate::heap::{self, Kind};
use crate::vm::prelude::*;

/// Longer arrays are dictionaries. This keeps a fast index, and one more, within an int32.
pub const MAX_FAST_LENGTH: u32 = 1 << 27;
/// `new Array(n)` and `length = n` allocate at most this many holes.
const MAX_PREALLOCATED: u32 = 1 << 25;
/// Shorter arrays `shift` by moving their elements.
const MIN_SHIFTED_LENGTH: u32 = 64;

/// Takes the place of the allocation site in an array whose store may be a shifted one.
const SHIFTED: u32 = u32::MAX;

#[repr(C)]
pub struct Array {
    pub object: Object,
    /// At most the capacity, while the kind is fast.
    length: Cell<u32>,
    /// The id of the `AllocationSite` that learns from this array's transitions, or 0.
    site: Cell<u32>,
}

object_layout!(Array, Kind::Array);

impl Array {
    /// A `u32`.
    pub const LENGTH_OFFSET: i32 = std::mem::offset_of!(Array, length) as i32;

    #[inline(always)]
    pub fn length(&self) -> u32 {
        self.length.get()
    }

    #[inline(always)]
    pub fn kind(&self) -> ElementsKind {
        self.map().elements_kind
    }

    /// Only the number. The caller keeps it within the capacity, with holes beyond it.
    #[inline(always)]
    pub(super) fn set_length_field(&self, length: u32) {
        self.length.set(length);
    }

    pub fn site(&self) -> u32 {
        self.site.get()
    }

    /// Links a new array to its allocation site.
    #[inline(always)]
    pub fn set_site(&self, id: u32) {
        assert!(!self.was_shifted());
        self.site.set(id);
    }

    pub(super) fn was_shifted(&self) -> bool {
        self.site.get() == SHIFTED
    }

    pub(super) fn length_property(&self) -> OwnProperty {
        let attributes = Attributes::NONE.with(Attributes::WRITABLE, !self.map().has_frozen_length);
        OwnProperty { value: self.length().into(), attributes }
    }
}

/// An array over a store of values, with a map whose kind holds objects and whose inline fields get `fields`.
#[inline(always)]
pub fn array_from_store(vm: &mut Vm, map: Gc<Map>, store: Gc<Store>, length: u32, fields: &[Value]) -> Gc<Array> {
    assert!(map.class == Class::Array && map.elements_kind.is_object() && length <= store.capacity());
    let (array, extra) = (array_fields(vm, map, store, length), map.instance_size() - size_of::<Array>());
    // SAFETY: the collector reads only the fields that the map lists, which are written next.
    let array = unsafe { heap::alloc_with_tail(vm, array, extra) };
    // SAFETY: it was just made.
    unsafe { array.initialize_fields(fields) };
    array
}

/// The store is of the map's kind.
#[inline(always)]
fn array_fields(vm: &Vm, map: Gc<Map>, store: Gc<Store>, length: u32) -> Array {
    let object = object_header(vm, map);
    object.elements.set(store.heap_ref());
    Array { object, length: Cell::new(length), site: Cell::new(0) }
}

/// A plain array, whose map has no inline fields.
#[inline(always)]
pub(super) fn array_over(vm: &mut Vm, kind: ElementsKind, store: Gc<Store>, length: u32) -> Gc<Array> {
    heap::alloc(vm, array_fields(vm, vm.realm.array_map(kind), store, length))
}

/// An array of the current realm with these values, which may include holes.
pub fn new_array(vm: &mut Vm, values: &[Value]) -> Gc<Array> {
    new_array_of_kind(vm, ElementsKind::of_all(values), values)
}

/// As `new_array`, with a kind that holds all the values.
#[inline]
pub fn new_array_of_kind(vm: &mut Vm, kind: ElementsKind, values: &[Value]) -> Gc<Array> {
    let length = values.len() as u32;
    let mut store = vm.empty_store;
    if length != 0 {
        // SAFETY: it is filled next, while it is the newest heap object and so needs no barrier.
        store = unsafe { uninitialized_store(vm, length | 1, kind.is_double()) };
        store.fill_holes((length | 1) - 1..length | 1, kind.is_double());
        for (slot, &value) in store.bits().iter().zip(values) {
            assert!(kind.is_object() || value.as_heap_ref().is_none());
            slot.set(kind.encode(value));
        }
    }
    array_over(vm, kind, store, length)
}

/// An empty array of the current realm. A big capacity needs `reserve` first.
#[inline]
pub fn array_with_capacity(vm: &mut Vm, kind: ElementsKind, capacity: u32) -> Gc<Array> {
    let store = if capacity == 0 { vm.empty_store } else { store_of_holes(vm, capacity | 1, kind.is_double()) };
    array_over(vm, kind, store, 0)
}

/// `new Array(length)`, starting at `kind` or above.
pub fn new_array_with_length(vm: &mut Vm, kind: ElementsKind, length: u32) -> Result<Gc<Array>> {
    if length > MAX_PREALLOCATED {
        let array = array_with_capacity(vm, kind, 0);
        return set_array_length(vm, array, length).map(|_| array);
    }
    vm.reserve(8 * length as usize)?;
    let array = array_with_capacity(vm, if length == 0 { kind } else { kind.holey() }, length);
    array.length.set(length);
    Ok(array)
}

/// Whether elements can be read, written, added and removed in the store with no one noticing:
/// the kind is fast, which rules out frozen arrays, and holes hide nothing.
#[inline]
pub fn is_fast_array(vm: &Vm, array: Gc<Array>) -> bool {
    array.kind().is_fast() && inheritance_protector(vm, array.map()).is_some() && !array.map().is_prototype
}

/// CreateDataProperty at the end of an array that allows it.
#[inline(always)]
pub fn array_push(vm: &mut Vm, array: Gc<Array>, value: impl Into<Value>) -> Result<()> {
    let (value, length) = (value.into(), array.length());
    // SAFETY: that is its kind, and the length follows.
    if !unsafe { array.put_as(vm, array.kind(), length, value, true) } {
        return push_slowly(vm, array, value);
    }
    array.length.set(length + 1);
    Ok(())
}

fn push_slowly(vm: &mut Vm, array: Gc<Array>, value: Value) -> Result<()> {
    let (kind, length) = (array.kind(), array.length());
    if kind.is_fast() && length < MAX_FAST_LENGTH && !array.map().is_prototype {
        return put_growing(vm, array.upcast(), length, value);
    }
    create_data_property(vm, array.upcast(), length, value)
}

/// Removes the first element of a fast array that has one. It may be the hole.
pub fn array_shift(vm: &mut Vm, array: Gc<Array>) -> Value {
    assert!(array.kind().is_fast() && array.length() != 0);
    let (first, store, length) = (array.fast_element(0), array.fast_store(), array.length());
    if length >= MIN_SHIFTED_LENGTH {
        array.elements.set(store.drop_first().heap_ref());
        array.site.set(SHIFTED);
    } else {
        store.copy_from(vm, 0, store, 1..length);
        store.fill_holes(length - 1..length, array.kind().is_double());
    }
    array.length.set(length - 1);
    first
}

/// Changes a writable length. It stops above an element that cannot be deleted.
pub fn set_array_length(vm: &mut Vm, array: Gc<Array>, length: u32) -> Result<Outcome> {
    let (object, old) = (array.upcast(), array.length());
    if length > old && length > MAX_PREALLOCATED {
        make_elements_sparse(vm, object)?;
    }
    let mut kept = length;
    if !array.kind().is_fast() {
        if length < old
            && let Some(table) = object.sparse_elements()
        {
            let index = |key: Value| Key::from_raw(key).as_index().unwrap_or(0);
            if old - length == 1 && table.find_key(Key::index(length)).is_none() {
                array.length.set(length);
                return Ok(Ok(()));
            }
            let fixed = table.entries().filter(|entry| !Attributes(entry.tag() as u8).has(Attributes::CONFIGURABLE));
            kept = fixed.fold(length, |kept, entry| kept.max(index(entry.key()) + 1));
            table.retain(|key| index(key) < kept);
        }
    } else if length > old {
        transition_elements(vm, object, array.kind().holey());
        if length > array.fast_store().capacity() {
            vm.reserve(8 * length as usize)?;
            resize_store(vm, object, length.max(old + old / 2));
        }
    } else {
        array.fast_store().fill_holes(length..old, array.kind().is_double());
        if array.fast_store().capacity() / 4 > length + 256 {
            resize_store(vm, object, 2 * length + 1);
        }
    }
    array.length.set(kept);
    Ok(if kept == length { Ok(()) } else { Err(Rejection::Redefinition) })
}

/// Makes an array `Frozen` if it is fast and has no holes, which leaves only its named properties to freeze.
pub(super) fn freeze_elements(vm: &mut Vm, array: Gc<Array>) {
    let has_holes = || array.kind().is_holey() && (0..array.length()).any(|index| array.fast_element(index).is_hole());
    if !array.kind().is_fast() || array.map().is_prototype || has_holes() {
        return;
    }
    if array.kind().is_double() {
        transition_elements(vm, array.upcast(), array.kind().join(ElementsKind::PackedObject));
    }
    let map = transitions::map_with_kind(vm, array.map(), ElementsKind::Frozen);
    let map = transitions::follow(vm, map, Edge::FrozenLength, |map| map.has_frozen_length = true);
    let map = transitions::follow(vm, map, Edge::NotExtensible, |map| map.is_extensible = false);
    change_map(array.upcast(), map);
}

/// ArraySetLength.
pub(super) fn define_array_length(vm: &mut Vm, array: Gc<Array>, change: &Descriptor) -> Result<Outcome> {
    let mut change = *change;
    if let Some(value) = change.value {
        let length = vm.to_uint32(value)?;
        if f64::from(length) != vm.to_number(value)? {
            return Err(vm.throw_range_error("Invalid array length"));
        }
        change.value = Some(length.into());
    }
    let merged = match merge_descriptor(vm, Some(array.length_property()), &change) {
        Ok(merged) => merged,
        Err(rejection) => return Ok(Err(rejection)),
    };
    let length = vm.to_uint32(merged.value)?;
    let outcome = set_array_length(vm, array, length)?;
    if !merged.attributes.has(Attributes::WRITABLE) && !array.map().has_frozen_length {
        make_elements_sparse(vm, array.upcast())?;
        let map = transitions::follow(vm, array.map(), Edge::FrozenLength, |map| map.has_frozen_length = true);
        change_map(array.upcast(), map);
    }
    Ok(outcome)
}
