//! Arrays: their length, and the whole-array operations that built-ins start from.

use std::cell::Cell;

use super::transitions::Edge;
use super::{Attributes, Descriptor, ElementsKind, Map, Object, Outcome, OwnProperty, Rejection, Store, object_layout};
use crate::heap::{Gc, Kind};
use crate::key::Key;
use crate::value::Value;
use crate::vm::{Result, Vm};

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
    pub site: Cell<u32>,
}

object_layout!(Array, Kind::Array);

impl Array {
    /// A `u32`.
    pub const LENGTH_OFFSET: i32 = std::mem::offset_of!(Array, length) as i32;
    /// A `u32`.
    pub const SITE_OFFSET: i32 = std::mem::offset_of!(Array, site) as i32;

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
    pub fn set_length_field(&self, length: u32) {
        self.length.set(length);
    }

    pub(super) fn was_shifted(&self) -> bool {
        self.site.get() == SHIFTED
    }

    pub(super) fn length_property(&self) -> OwnProperty {
        let attributes = Attributes::NONE.with(Attributes::WRITABLE, !self.map().has_frozen_length);
        OwnProperty { value: self.length().into(), attributes }
    }
}

impl Vm {
    /// An array over a store of the map's kind.
    #[inline]
    pub fn array_from_store(&mut self, map: Gc<Map>, store: Gc<Store>, length: u32) -> Gc<Array> {
        let object = self.object_header(map);
        object.elements.set(store.cell_ref());
        let array = Array { object, length: Cell::new(length), site: Cell::new(0) };
        self.alloc_cell(array, map.instance_size() - size_of::<Array>())
    }

    /// An array of the current realm with these values, which may include holes.
    pub fn new_array(&mut self, values: &[Value]) -> Gc<Array> {
        self.new_array_of_kind(ElementsKind::of_all(values), values)
    }

    /// As `new_array`, with a kind that holds all the values.
    #[inline]
    pub fn new_array_of_kind(&mut self, kind: ElementsKind, values: &[Value]) -> Gc<Array> {
        let length = values.len() as u32;
        let mut store = self.empty_store;
        if length != 0 {
            // The store is filled while it is the newest cell, so it needs no barrier.
            store = self.uninitialized_store(length | 1, kind.is_double());
            store.fill_holes((length | 1) - 1..length | 1, kind.is_double());
            store.doubles().iter().zip(values).for_each(|(slot, &value)| slot.set(kind.encode(value)));
        }
        self.array_from_store(self.realm.array_map(kind), store, length)
    }

    /// An empty array of the current realm. A big capacity needs `reserve` first.
    #[inline]
    pub fn array_with_capacity(&mut self, kind: ElementsKind, capacity: u32) -> Gc<Array> {
        let mut store = self.empty_store;
        if capacity != 0 {
            store = self.uninitialized_store(capacity | 1, kind.is_double());
            store.fill_holes(0..capacity | 1, kind.is_double());
        }
        self.array_from_store(self.realm.array_map(kind), store, 0)
    }

    /// `new Array(length)`, starting at `kind` or above.
    pub fn new_array_with_length(&mut self, kind: ElementsKind, length: u32) -> Result<Gc<Array>> {
        if length > MAX_PREALLOCATED {
            let array = self.array_with_capacity(kind, 0);
            return self.set_array_length(array, length).map(|_| array);
        }
        self.reserve(8 * length as usize)?;
        let array = self.array_with_capacity(if length == 0 { kind } else { kind.holey() }, length);
        array.length.set(length);
        Ok(array)
    }

    /// Whether elements can be read, written, added and removed in the store with no one noticing:
    /// the kind is fast, which rules out frozen arrays, and holes hide nothing.
    #[inline]
    pub fn is_fast_array(&self, array: Gc<Array>) -> bool {
        array.kind().is_fast() && self.protectors.no_prototype_elements.is_intact() && !array.map().is_prototype
    }

    /// CreateDataProperty at the end of an array that allows it.
    #[inline]
    pub fn array_push(&mut self, array: Gc<Array>, value: impl Into<Value>) -> Result<()> {
        let (value, kind, length) = (value.into(), array.kind(), array.length());
        if kind.is_fast() && length < array.store().capacity() && kind.join(ElementsKind::of(value)) == kind {
            array.put_fast(self, kind, length, value);
            array.length.set(length + 1);
            return Ok(());
        }
        if kind.is_fast() && length < MAX_FAST_LENGTH && !array.map().is_prototype {
            return self.put_growing(array.upcast(), length, value);
        }
        self.create_data_property(array.upcast(), length, value)
    }

    /// Removes the first element of a fast array that has one. It may be the hole.
    pub fn array_shift(&mut self, array: Gc<Array>) -> Value {
        let (first, store, length) = (array.fast_element(0), array.store(), array.length());
        if length >= MIN_SHIFTED_LENGTH {
            array.elements.set(store.drop_first().cell_ref());
            array.site.set(SHIFTED);
        } else {
            store.copy_from(self, 0, store, 1..length);
            store.fill_holes(length - 1..length, array.kind().is_double());
        }
        array.length.set(length - 1);
        first
    }

    /// Changes a writable length. It stops above an element that cannot be deleted.
    pub fn set_array_length(&mut self, array: Gc<Array>, length: u32) -> Result<Outcome> {
        let (object, old) = (array.upcast(), array.length());
        if length > old && length > MAX_PREALLOCATED {
            self.make_elements_sparse(object)?;
        }
        let mut kept = length;
        if !array.kind().is_fast() {
            if let Some(table) = object.sparse_elements().filter(|_| length < old) {
                let index = |key: Value| Key::from_raw(key).as_index().unwrap_or(0);
                if old - length == 1 && table.find(Key::index(length).raw()).is_none() {
                    array.length.set(length);
                    return Ok(Ok(()));
                }
                let fixed =
                    table.entries().filter(|entry| !Attributes(entry.tag() as u8).has(Attributes::CONFIGURABLE));
                kept = fixed.fold(length, |kept, entry| kept.max(index(entry.key()) + 1));
                table.retain(|key| index(key) < kept);
            }
        } else if length > old {
            self.transition_elements(object, array.kind().holey());
            if length > array.store().capacity() {
                self.reserve(8 * length as usize)?;
                self.resize_store(object, length.max(old + old / 2));
            }
        } else {
            array.store().fill_holes(length..old, array.kind().is_double());
            if array.store().capacity() / 4 > length + 256 {
                self.resize_store(object, 2 * length + 1);
            }
        }
        array.length.set(kept);
        Ok(if kept == length { Ok(()) } else { Err(Rejection::Redefinition) })
    }

    /// ArraySetLength.
    pub(super) fn define_array_length(&mut self, array: Gc<Array>, change: &Descriptor) -> Result<Outcome> {
        let mut change = *change;
        if let Some(value) = change.value {
            let length = self.to_uint32(value)?;
            if f64::from(length) != self.to_number(value)? {
                return Err(self.throw_range_error("Invalid array length"));
            }
            change.value = Some(length.into());
        }
        let merged = match self.merge_descriptor(Some(array.length_property()), &change) {
            Ok(merged) => merged,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let length = self.to_uint32(merged.value)?;
        let outcome = self.set_array_length(array, length)?;
        if !merged.attributes.has(Attributes::WRITABLE) && !array.map().has_frozen_length {
            self.make_elements_sparse(array.upcast())?;
            let map = self.follow(array.map(), Edge::FrozenLength, |map| map.has_frozen_length = true);
            self.change_map(array.upcast(), map);
        }
        Ok(outcome)
    }
}
