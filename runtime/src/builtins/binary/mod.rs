//! `ArrayBuffer` and its views, and their bytes for the host.

mod array_buffer;
pub mod data_view;
mod encodings;
pub mod typed_array;
pub(crate) mod typed_callbacks;
pub mod typed_methods;

use std::cell::Cell;
use std::ops::{Deref, Range};

pub use array_buffer::{ARRAY_BUFFER, ARRAY_BUFFER_PROTOTYPE};
pub use typed_array::{name_of, prototype_of};

use crate::builtins::prelude::*;
use crate::object::{Buffer, Plain, Scalar, TypedArray, buffer_from_vec, new_buffer, new_instance, new_typed_array};

/// A range of a buffer. It is empty while the buffer does not reach its end.
#[derive(Clone)]
pub struct Bytes {
    buffer: Gc<Buffer>,
    range: Range<usize>,
}

impl Bytes {
    /// As much of this part as there is.
    pub fn part(&self, offset: usize, length: usize) -> Bytes {
        let start = self.range.start.saturating_add(offset);
        Bytes { buffer: self.buffer, range: start..self.range.end.min(start.saturating_add(length)) }
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.iter().map(Cell::get).collect()
    }

    /// Writes as much of `source` as fits from `at` on, and returns how much that is.
    pub fn write(&self, at: usize, source: &[u8]) -> usize {
        let room = self.get(at..).unwrap_or_default();
        for (slot, &byte) in room.iter().zip(source) {
            slot.set(byte);
        }
        room.len().min(source.len())
    }
}

impl Deref for Bytes {
    type Target = [Cell<u8>];

    /// As with `Buffer::bytes`, the slice is not to be held across an allocation.
    #[inline]
    fn deref(&self) -> &[Cell<u8>] {
        self.buffer.bytes().get(self.range.clone()).unwrap_or_default()
    }
}

/// What an `ArrayBuffer`, a typed array or a `DataView` covers now.
pub fn bytes_of(value: Value) -> Option<Bytes> {
    if let Some(array) = value.cast::<TypedArray>() {
        let range = array.byte_offset..array.byte_offset + array.raw_bytes().len();
        return Some(Bytes { buffer: buffer_of(array.buffer)?, range });
    }
    let object = value.as_object()?;
    if object.class() == Class::DataView {
        let (buffer, range) = data_view::viewed(object);
        return Some(Bytes { buffer, range: range.unwrap_or_default() });
    }
    buffer_of(object).map(|buffer| Bytes { buffer, range: 0..buffer.bytes().len() })
}

/// The bytes of an object, if it is an `ArrayBuffer`.
#[inline]
pub fn buffer_of(object: Gc<Object>) -> Option<Gc<Buffer>> {
    if object.class() == Class::ArrayBuffer { object.internal(0).cast() } else { None }
}

fn wrap_buffer(vm: &mut Vm, buffer: Gc<Buffer>) -> Gc<Object> {
    let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
    let object = new_instance(vm, Class::ArrayBuffer, Some(prototype));
    object.set_internal(vm, 0, buffer);
    object
}

pub fn new_array_buffer(vm: &mut Vm, length: usize) -> Result<Gc<Object>> {
    new_buffer(vm, length, None).map(|buffer| wrap_buffer(vm, buffer))
}

/// An `ArrayBuffer` that takes over the memory of `items`.
pub fn array_buffer_from<T: Plain>(vm: &mut Vm, items: Vec<T>) -> Result<Gc<Object>> {
    buffer_from_vec(vm, items).map(|buffer| wrap_buffer(vm, buffer))
}

/// A typed array that takes over the memory of `items`.
pub fn typed_array_from<T: Plain>(vm: &mut Vm, scalar: Scalar, items: Vec<T>) -> Result<Gc<TypedArray>> {
    let length = size_of_val(items.as_slice()) / scalar.size();
    let (buffer, prototype) = (array_buffer_from(vm, items)?, vm.intrinsic(prototype_of(scalar)));
    new_typed_array(vm, prototype, scalar, buffer, 0, Some(length))
}

pub fn new_uint8_array(vm: &mut Vm, bytes: Vec<u8>) -> Result<Gc<TypedArray>> {
    typed_array_from(vm, Scalar::Uint8, bytes)
}

/// The running method or getter, as messages name it.
#[cold]
fn method_name(class: &str, call: &Call<'_>) -> String {
    format!("{class}.prototype.{}", call.callee.info().builtin.map_or("", |id| id.name))
}

#[cold]
fn throw_detached(vm: &mut Vm, operation: &str) -> Thrown {
    vm.throw_type_error(format!("Cannot perform {operation} on a detached ArrayBuffer"))
}

#[cold]
fn throw_out_of_bounds(vm: &mut Vm, operation: &str) -> Thrown {
    vm.throw_type_error(format!("Cannot perform {operation} on a detached or out-of-bounds ArrayBuffer"))
}
