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
mod exotic;
mod fast_array;
mod integer_indexed;
mod internal_methods;
mod keys;
mod lazy;
mod list;
mod lookup;
mod map;
pub mod namespace;
mod ordinary;
mod properties;
mod store;
mod table;
mod transitions;
mod typed_array;
mod unpacked;
mod validity;

use std::cell::Cell;
use std::mem::offset_of;

pub use array::{
    Array, MAX_FAST_LENGTH, array_from_store, array_push, array_shift, array_with_capacity, is_fast_array, new_array,
    new_array_of_kind, new_array_with_length, set_array_length,
};
pub(crate) use attributes::merge_descriptor;
pub use attributes::{Accessor, Attributes, Descriptor, Outcome, OwnProperty, Rejection, new_accessor, require};
pub use class::Class;
pub(crate) use elements::put_growing;
pub use elements::{
    element_indices, grow_elements, inheritance_protector, map_argument, own_element, transition_elements,
};
pub use elements_kind::ElementsKind;
pub use exotic::Exotic;
pub use fast_array::{append_fast_array, append_packed_array, copy_fast_array, reserve_elements, splice_fast};
pub use internal_methods::*;
pub use keys::{enumerable_keys, enumerable_names, for_in_keys, is_still_listed, lists_own_keys, map_decides_keys};
pub use lazy::{is_unmade, materialize, materialize_for};
pub use list::ValueList;
pub use lookup::{Lookup, Place, Write, locate, plan_write};
pub use map::{FieldLocation, Map, Property, outside_capacity};
pub use properties::{
    NamedSlot, add_named, find_named, grow_outside, leave_dictionary_mode, named_properties, write_named,
};
pub(crate) use properties::{add_field, enter_dictionary_mode, renew_global_cell, try_clone_into};
pub use store::{DOUBLE_HOLE, Store, new_store, store_from};
pub use table::{
    MAX_TABLE_ENTRIES, Table, TableEntry, cleared_table, new_table, new_weak_table, rebuilt_table, table_add, table_key,
};
pub use transitions::{
    MAX_INLINE_FIELDS, existing_transition, leave_map, make_prototype, map_with_kind, map_with_property,
    new_instance_map, root_map, root_map_of_kind,
};
pub(crate) use transitions::{Transitions, exotic_map, intrinsic_map, lazy_function_map};
pub use typed_array::{
    Buffer, Element, Plain, Scalar, TypedArray, buffer_from_vec, f16_to_f64, f64_to_f16, new_buffer, new_typed_array,
    resize_buffer, transfer_buffer,
};
pub use unpacked::Unpacked;
pub use validity::{Stamp, chain_version};

use crate::heap::{self, Header, HeapRef, Kind, Trace, Tracer, enclosing, heap_layout, write_slot};
use crate::intrinsic::Intrinsic;
use crate::vm::prelude::*;

#[repr(C)]
pub struct Object {
    header: Header,
    outside: Cell<Value>,
    /// A `Store`, or a `Table` when the kind is `Dictionary` and there are any.
    elements: Cell<HeapRef>,
}

heap_layout!(Object, Kind::Object | Kind::Array | Kind::TypedArray | Kind::Function);

impl Value {
    #[inline(always)]
    pub fn as_object(self) -> Option<Gc<Object>> {
        self.cast()
    }

    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }
}

/// Declares a `repr(C)` type whose first field is `object: Object`.
macro_rules! object_layout {
    ($type:ty, $kind:pat) => {
        $crate::heap::heap_layout!($type, $kind);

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
        unsafe { HeapRef::at(self.header.payload()).cast_unchecked() }
    }

    #[inline(always)]
    pub fn map_id(&self) -> u32 {
        self.header.low.get()
    }

    /// # Safety
    /// The object has, or gets before the next allocation, the fields and elements that `map` says.
    /// `leave_map` has been told of the old map.
    #[inline(always)]
    pub(crate) unsafe fn set_map(&self, map: Gc<Map>) {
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

    /// # Safety
    /// The object's map or class gives it a value at this offset.
    #[inline(always)]
    unsafe fn word(&self, offset: u32) -> &Cell<Value> {
        // SAFETY: as the caller promises.
        unsafe { &*((self as *const Object as usize + offset as usize) as *const Cell<Value>) }
    }

    #[inline]
    fn internal_slot(&self, index: u32) -> &Cell<Value> {
        assert!(index < self.class().internal_slots());
        // SAFETY: the class has that slot.
        unsafe { self.word(self.class().internal_offset(index)) }
    }

    /// One of the slots that the class lists.
    #[inline]
    pub fn internal(&self, index: u32) -> Value {
        self.internal_slot(index).get()
    }

    /// As `internal`, for any of several classes that keep the slot where `model` does. Its offset is a constant.
    #[inline(always)]
    pub fn internal_like(&self, model: Class, index: u32) -> Value {
        let offset = model.internal_offset(index);
        assert!((u32::from(self.map().traced_start)..u32::from(self.map().traced_end)).contains(&offset));
        // SAFETY: the map says that this word is a value.
        unsafe { self.word(offset) }.get()
    }

    #[inline]
    pub fn set_internal(&self, vm: &mut Vm, index: u32, value: impl Into<Value>) {
        // Rust reads the slots of these as typed fields.
        assert!(!matches!(self.class(), Class::Function | Class::TypedArray));
        write_slot(vm, self.upcast().heap_ref(), self.internal_slot(index), value.into());
    }

    /// A field, and the heap object that it is in.
    ///
    /// # Safety
    /// The object has room for a field there.
    #[inline(always)]
    unsafe fn field_slot(&self, location: FieldLocation) -> (HeapRef, &Cell<Value>) {
        // SAFETY: as the caller promises.
        unsafe {
            match location {
                FieldLocation::Inline(offset) => (self.upcast().heap_ref(), self.word(offset)),
                FieldLocation::Outside(offset) => {
                    let store = self.outside.get().bits() as usize;
                    (HeapRef::at(store), &*((store + offset as usize) as *const Cell<Value>))
                }
            }
        }
    }

    #[inline(always)]
    fn listed_slot(&self, index: u32) -> (HeapRef, &Cell<Value>) {
        let map = self.map();
        assert!(index < map.property_count);
        // SAFETY: the object has every field that its map lists.
        unsafe { self.field_slot(map.location(index)) }
    }

    /// The field of the property with this index in the object's map.
    #[inline(always)]
    pub fn field_at(&self, index: u32) -> Value {
        self.listed_slot(index).1.get()
    }

    /// # Safety
    /// The object's map lists a field there.
    #[inline(always)]
    pub(crate) unsafe fn field_unchecked(&self, location: FieldLocation) -> Value {
        // SAFETY: as the caller promises.
        unsafe { self.field_slot(location).1.get() }
    }

    /// Where a field is for as long as this object keeps its map.
    pub(crate) fn field_address(&self, index: u32) -> usize {
        self.listed_slot(index).1.as_ptr() as usize
    }

    /// Overwrites a field, and tells the code that relied on its value or its representation.
    #[inline]
    pub(crate) fn set_field_at(&self, vm: &mut Vm, index: u32, value: Value) {
        let (owner, slot) = self.listed_slot(index);
        let value = self.map().with_property(index, |property| {
            // A getter and its setter are defined one after the other, and no cache stores to their field.
            if !property.attributes.has(Attributes::ACCESSOR) || property.field.constness_dependents.has_had_any() {
                property.field.make_mutable();
            }
            property.field.admit(value)
        });
        write_slot(vm, owner, slot, value);
    }

    /// # Safety
    /// The object has room for a field there. The field is new or mutable, and its representation has encoded `value`.
    #[inline(always)]
    pub(crate) unsafe fn set_field_unchecked(&self, vm: &mut Vm, location: FieldLocation, value: Value) {
        // SAFETY: as the caller promises.
        let (owner, slot) = unsafe { self.field_slot(location) };
        write_slot(vm, owner, slot, value);
    }

    /// Gives all its fields, which are inline, their first values.
    ///
    /// # Safety
    /// It is the newest heap object.
    #[inline(always)]
    pub(crate) unsafe fn initialize_fields(&self, values: &[Value]) {
        let map = self.map();
        assert!(map.property_count as usize == values.len() && values.len() <= map.inline_capacity().into());
        if values.is_empty() {
            return;
        }
        let properties = map.properties.borrow();
        for ((index, &value), property) in (0..).zip(values).zip(&properties.items) {
            let value = property.field.admit(value);
            // SAFETY: the map has that many inline fields.
            unsafe { self.word(map.fields_start() + 8 * index).set(value) };
        }
    }

    /// Reboxes each field's number as its representation requires, in an object made by `heap::allocate_raw`.
    pub fn encode_fields(&self) {
        let map = self.map();
        for index in 0..map.property_count {
            let slot = self.listed_slot(index).1;
            if slot.get().is_number() {
                slot.set(map.with_property(index, |property| property.field.admit(slot.get())));
            }
        }
    }

    /// # Safety
    /// The kind has a store, and the caller reads and writes the store as that kind says.
    #[inline(always)]
    pub unsafe fn store(&self) -> Gc<Store> {
        // SAFETY: an object of a fast kind holds a store.
        unsafe { self.elements.get().cast_unchecked() }
    }

    #[inline(always)]
    fn fast_store(&self) -> Gc<Store> {
        self.elements.get().cast().expect("an object of a fast kind holds a store")
    }

    fn replace_elements<T>(&self, vm: &mut Vm, elements: Gc<T>) {
        self.elements.set(elements.heap_ref());
        vm.write_barrier(self.upcast());
    }

    /// Gives elements to an object that is no array, and can have any.
    pub(crate) fn set_elements(&self, vm: &mut Vm, store: Gc<Store>) {
        assert!(self.map().elements_kind == ElementsKind::HoleyObject && self.class() != Class::Array);
        self.replace_elements(vm, store);
    }

    fn set_outside(&self, vm: &mut Vm, outside: impl Into<Value>) {
        write_slot(vm, self.upcast().heap_ref(), &self.outside, outside.into());
    }
}

impl Trace for Object {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        let map = self.map();
        if tracer.is_major() {
            tracer.mark(map);
        }
        tracer.value(self.outside.get());
        // Looking at every store's header here would wait for its memory.
        let may_be_shifted = self.upcast().cast::<Array>().is_some_and(|array| array.was_shifted());
        let elements = if may_be_shifted { enclosing(self.elements.get()) } else { self.elements.get() };
        if map.elements_kind.is_smi() || map.elements_kind.is_double() {
            tracer.numbers(elements);
        } else {
            tracer.heap_ref(elements);
        }
        let mut offset = u32::from(map.traced_start);
        while offset < u32::from(map.traced_end) {
            // SAFETY: the map says that these words are values.
            tracer.value(unsafe { self.word(offset) }.get());
            offset += 8;
        }
    }
}

#[inline(always)]
pub(crate) fn object_header(vm: &Vm, map: Gc<Map>) -> Object {
    let header = Header::new(map.class.heap_kind(), map.address() as u64);
    Object { header, outside: Cell::new(Value::HOLE), elements: Cell::new(vm.empty_store.heap_ref()) }
}

/// An object of a map without properties. Its raw words are 0 and its internal slots holes.
#[inline]
pub fn new_object_from_map(vm: &mut Vm, map: Gc<Map>) -> Gc<Object> {
    new_object_with_fields(vm, map, &[])
}

/// As `new_object_from_map`, for a map whose fields are all inline, given their values in order.
#[inline(always)]
pub fn new_object_with_fields(vm: &mut Vm, map: Gc<Map>, values: &[Value]) -> Gc<Object> {
    assert!(!matches!(map.class, Class::Function | Class::TypedArray));
    // SAFETY: the collector reads only the words that the map lists, which are written next.
    let object =
        unsafe { heap::alloc_with_tail(vm, object_header(vm, map), map.instance_size() - size_of::<Object>()) };
    // SAFETY: it was just made, and the words before its fields are its class's.
    unsafe {
        for offset in (size_of::<Object>() as u32..map.fields_start()).step_by(8) {
            object.word(offset).set(Value::HOLE);
        }
        object.initialize_fields(values);
    }
    object
}

/// `{}`.
pub fn new_object(vm: &mut Vm) -> Gc<Object> {
    let map = vm.empty_object_map();
    new_object_from_map(vm, map)
}

/// An object of any class but `Function`.
pub fn new_instance(vm: &mut Vm, class: Class, prototype: Option<Gc<Object>>) -> Gc<Object> {
    let map = root_map(vm, prototype, class, class.default_inline_fields());
    new_object_from_map(vm, map)
}

/// An object whose prototype is one of the current realm's.
pub fn new_builtin(vm: &mut Vm, class: Class, prototype: Intrinsic) -> Gc<Object> {
    let prototype = vm.intrinsic(prototype);
    new_instance(vm, class, Some(prototype))
}
