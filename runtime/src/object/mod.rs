//! Objects.
//!
//! ```text
//! header (map) │ outside │ elements │ raw words │ internal slots │ inline fields…
//!                                     └─ by class ─────────────┘   └─ by map ───┘
//! ```
//!
//! `outside` is a `Store` of the fields that do not fit inline, a dictionary's `Table`, or the hole.
//! Only fields that the map lists are traced, so the others need no initializing.

#![allow(unsafe_code)]

mod array;
mod attributes;
mod class;
mod elements;
mod elements_kind;
mod internal_methods;
mod keys;
mod map;
mod properties;
mod store;
mod table;
mod transitions;
mod typed_array;

use std::cell::Cell;
use std::mem::offset_of;

pub use array::{Array, MAX_FAST_LENGTH};
pub use attributes::{Accessor, Attributes, Descriptor, Outcome, OwnProperty, Rejection};
pub use class::Class;
pub use elements_kind::{ElementsKind, Scalar};
pub use map::{FieldLocation, Map, Property, outside_capacity};
pub use properties::NamedSlot;
pub(crate) use store::unshifted;
pub use store::{DOUBLE_HOLE, Store};
pub use table::{MAX_TABLE_ENTRIES, Table, TableEntry};
pub use transitions::MAX_INLINE_FIELDS;
pub(crate) use transitions::Transitions;
pub use typed_array::{Buffer, TypedArray};

use crate::heap::{CellRef, Gc, Header, Kind, Trace, Tracer, cell_layout};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::Vm;

#[repr(C)]
pub struct Object {
    header: Header,
    outside: Cell<Value>,
    /// A `Store`, or a `Table` when the kind is `Dictionary` and there are any.
    elements: Cell<CellRef>,
}

cell_layout!(Object, Kind::Object | Kind::Array | Kind::TypedArray | Kind::Function);

/// Declares a `repr(C)` type whose first field is `object: Object`.
macro_rules! object_layout {
    ($type:ty, $kind:pat) => {
        $crate::heap::cell_layout!($type, $kind);

        impl std::ops::Deref for $type {
            type Target = $crate::object::Object;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &self.object
            }
        }
    };
}
pub(crate) use object_layout;

impl Object {
    pub const OUTSIDE_OFFSET: i32 = offset_of!(Object, outside) as i32;
    pub const ELEMENTS_OFFSET: i32 = offset_of!(Object, elements) as i32;

    /// This as a plain object pointer, also from a `Function`, `Array` or `TypedArray`.
    #[inline(always)]
    pub fn upcast(&self) -> Gc<Object> {
        Gc::of(self)
    }

    #[inline(always)]
    pub fn map(&self) -> Gc<Map> {
        // SAFETY: an object's header holds the address of its map.
        unsafe { CellRef::at(self.header.payload()).cast_unchecked() }
    }

    #[inline(always)]
    pub fn map_id(&self) -> u32 {
        self.header.low.get()
    }

    /// Only for a map that `Vm::leave_map` has been told this object's map can be left for.
    #[inline(always)]
    pub(crate) fn set_map(&self, map: Gc<Map>) {
        self.header.low.set(map.id());
    }

    #[inline]
    pub fn class(&self) -> Class {
        self.map().class
    }

    #[inline]
    pub fn prototype(&self) -> Option<Gc<Object>> {
        self.map().prototype
    }

    pub fn is_extensible(&self) -> bool {
        self.map().is_extensible
    }

    #[inline(always)]
    fn word(&self, offset: u32) -> &Cell<Value> {
        // SAFETY: callers take the offset from this object's map or class.
        unsafe { &*((self as *const Object as usize + offset as usize) as *const Cell<Value>) }
    }

    fn internal_slot(&self, index: u32) -> &Cell<Value> {
        assert!(index < self.class().internal_slots());
        self.word(self.class().internal_offset(index))
    }

    /// One of the slots that the class lists.
    #[inline]
    pub fn internal(&self, index: u32) -> Value {
        self.internal_slot(index).get()
    }

    #[inline]
    pub fn set_internal(&self, vm: &mut Vm, index: u32, value: impl Into<Value>) {
        vm.write_slot(self.upcast().cell_ref(), self.internal_slot(index), value.into());
    }

    #[inline(always)]
    fn field_slot(&self, location: FieldLocation) -> (CellRef, &Cell<Value>) {
        match location {
            FieldLocation::Inline(offset) => (self.upcast().cell_ref(), self.word(offset)),
            // SAFETY: a map with such a field implies a store that has it.
            FieldLocation::Outside(offset) => unsafe {
                let store = self.outside.get().bits() as usize;
                (CellRef::at(store), &*((store + offset as usize) as *const Cell<Value>))
            },
        }
    }

    /// Reads a field at a location that this object's map gave.
    #[inline(always)]
    pub fn field(&self, location: FieldLocation) -> Value {
        self.field_slot(location).1.get()
    }

    /// Where a field is for as long as this object keeps its map.
    pub(crate) fn field_address(&self, location: FieldLocation) -> usize {
        self.field_slot(location).1.as_ptr() as usize
    }

    /// Writes a value that the field's representation has encoded, to a field that is not constant.
    #[inline(always)]
    pub(crate) fn set_field(&self, vm: &mut Vm, location: FieldLocation, value: Value) {
        let (owner, slot) = self.field_slot(location);
        vm.write_slot(owner, slot, value);
    }

    /// Reboxes each field's number as its representation requires, in an object made by `Vm::allocate_raw`.
    pub fn encode_fields(&self) {
        let map = self.map();
        for index in 0..map.property_count {
            let slot = self.field_slot(map.location(index)).1;
            if slot.get().is_number() {
                slot.set(map.with_property(index, |property| property.field.admit(slot.get())));
            }
        }
    }

    /// The fast elements. A dictionary or typed array has none.
    #[inline(always)]
    pub fn store(&self) -> Gc<Store> {
        debug_assert!(self.map().elements_kind.is_fast());
        // SAFETY: an object of a fast kind holds a store.
        unsafe { self.elements.get().cast_unchecked() }
    }

    pub(crate) fn set_elements<T>(&self, vm: &mut Vm, elements: Gc<T>) {
        self.elements.set(elements.cell_ref());
        vm.write_barrier(self.upcast());
    }

    fn set_outside(&self, vm: &mut Vm, outside: impl Into<Value>) {
        vm.write_slot(self.upcast().cell_ref(), &self.outside, outside.into());
    }
}

impl Trace for Object {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        let map = self.map();
        if tracer.is_major() {
            tracer.cell(map);
        }
        tracer.value(self.outside.get());
        // Looking at every store's header here would wait for its memory.
        let may_be_shifted = self.upcast().cast::<Array>().is_some_and(|array| array.was_shifted());
        let elements = if may_be_shifted { unshifted(self.elements.get()) } else { self.elements.get() };
        if map.elements_kind.is_smi() || map.elements_kind.is_double() {
            tracer.numbers(elements);
        } else {
            tracer.cell_ref(elements);
        }
        let mut offset = u32::from(map.traced_start);
        while offset < u32::from(map.traced_end) {
            tracer.value(self.word(offset).get());
            offset += 8;
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn object_header(&self, map: Gc<Map>) -> Object {
        let header = Header::new(map.class.cell_kind(), map.address() as u64);
        Object { header, outside: Cell::new(Value::HOLE), elements: Cell::new(self.empty_store.cell_ref()) }
    }

    /// An object of a map without properties. Its raw words are 0 and its internal slots holes.
    #[inline]
    pub fn new_object_from_map(&mut self, map: Gc<Map>) -> Gc<Object> {
        debug_assert!(map.property_count == 0 && map.class != Class::Function);
        let object = self.alloc_cell(self.object_header(map), map.instance_size() - size_of::<Object>());
        (size_of::<Object>() as u32..map.traced_end.into()).step_by(8).for_each(|at| object.word(at).set(Value::HOLE));
        object
    }

    /// An object of a map whose fields are all inline, given their values in order.
    #[inline]
    pub fn new_object_with_fields(&mut self, map: Gc<Map>, values: &[Value]) -> Gc<Object> {
        assert!(map.class.internal_offset(0) == map.fields_start() && map.inline_count() as usize == values.len());
        let object = self.alloc_cell(self.object_header(map), map.instance_size() - size_of::<Object>());
        for (index, &value) in values.iter().enumerate() {
            let value = map.with_property(index as u32, |property| property.field.admit(value));
            object.word(map.fields_start() + 8 * index as u32).set(value);
        }
        object
    }

    /// `{}`.
    pub fn new_object(&mut self) -> Gc<Object> {
        let map = self.literal_map(self.realm, 0);
        self.new_object_from_map(map)
    }

    /// An object of any class but `Function`.
    pub fn new_instance(&mut self, class: Class, prototype: Option<Gc<Object>>) -> Gc<Object> {
        let map = self.root_map(prototype, class, class.default_inline_fields());
        self.new_object_from_map(map)
    }

    /// An object whose prototype is one of the current realm's.
    pub fn new_builtin(&mut self, class: Class, prototype: Intrinsic) -> Gc<Object> {
        let prototype = self.intrinsic(prototype);
        self.new_instance(class, Some(prototype))
    }
}
