//! Typed arrays.
//!
//! A view is not told when its buffer is resized or detached. It works its length out from the buffer's:
//! of the elements that there is room for, it has none if they are fewer than `least_length`, and else
//! up to `most_length`. Until some buffer first changes, a protector says that the first length still holds.

mod buffer;
mod bulk;
mod scalar;

use std::cell::Cell;
use std::mem::offset_of;

pub use buffer::{Buffer, buffer_from_vec, new_buffer, resize_buffer, transfer_buffer};
pub use scalar::{Element, Scalar, f16_to_f64, f64_to_f16};

use super::transitions::root_map_of_kind;
use super::{Class, ElementsKind, Object, object_header, object_layout};
use crate::heap::{self, Kind};
use crate::string::string_to_number;
use crate::vm::prelude::*;

#[repr(C)]
pub struct TypedArray {
    pub object: Object,
    first_length: u32,
    least_length: u32,
    most_length: u32,
    /// The logarithm of an element's size.
    shift: u32,
    data: usize,
    pub byte_offset: usize,
    /// Not traced: `buffer` holds it.
    bytes: Gc<Buffer>,
    /// The `ArrayBuffer`.
    pub buffer: Gc<Object>,
}

object_layout!(TypedArray, Kind::TypedArray);

const _: () = assert!(offset_of!(TypedArray, buffer) == Class::TypedArray.internal_offset(0) as usize);

impl TypedArray {
    /// A `u32`, in elements. It may be stale once any buffer has been resized or detached.
    pub const LENGTH_OFFSET: i32 = offset_of!(TypedArray, first_length) as i32;
    pub const LEAST_LENGTH_OFFSET: i32 = offset_of!(TypedArray, least_length) as i32;
    pub const MOST_LENGTH_OFFSET: i32 = offset_of!(TypedArray, most_length) as i32;
    pub const SHIFT_OFFSET: i32 = offset_of!(TypedArray, shift) as i32;
    pub const DATA_OFFSET: i32 = offset_of!(TypedArray, data) as i32;
    pub const BYTE_OFFSET_OFFSET: i32 = offset_of!(TypedArray, byte_offset) as i32;
    /// The `Buffer`.
    pub const STORE_OFFSET: i32 = offset_of!(TypedArray, bytes) as i32;
    /// Where a `DataView` keeps a `Uint8Array` of its bytes for optimized code, if they are few enough.
    pub const DATA_VIEW_SLOT: u32 = 3;
    /// So that a length and an index fit an int32.
    pub const MAX_LENGTH: usize = i32::MAX as usize;

    #[inline(always)]
    pub fn scalar(&self) -> Scalar {
        match self.map().elements_kind {
            ElementsKind::Typed(scalar) => scalar,
            _ => unreachable!("a typed array keeps its kind"),
        }
    }

    /// `None` if the buffer ends before the view does.
    #[inline(always)]
    fn length_in_bounds(&self) -> Option<usize> {
        let room = self.bytes.bytes().len().checked_sub(self.byte_offset)? >> self.shift;
        if room < self.least_length as usize { None } else { Some(room.min(self.most_length as usize)) }
    }

    /// 0 while it is out of bounds.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length_in_bounds().unwrap_or(0)
    }

    /// Whether the buffer is detached, or has shrunk past the view.
    #[inline]
    pub fn is_out_of_bounds(&self) -> bool {
        self.bytes.is_detached() || self.length_in_bounds().is_none()
    }

    /// Whether it reaches to the end of a resizable buffer, wherever that is.
    #[inline]
    pub fn tracks_length(&self) -> bool {
        self.least_length != self.most_length
    }

    /// Whether a resize could give it elements that it does not have now.
    pub fn is_variable_length(&self) -> bool {
        self.bytes.max_length().is_some()
    }

    /// The bytes that it views now. As with `Buffer::bytes`, they are not to be held across an allocation.
    #[inline(always)]
    pub fn raw_bytes(&self) -> &[Cell<u8>] {
        // SAFETY: that many elements are inside the buffer, which this keeps alive.
        unsafe { std::slice::from_raw_parts(self.data as *const Cell<u8>, self.length() << self.shift) }
    }

    /// The bytes from an element on, if it exists.
    #[inline(always)]
    pub(crate) fn slot(&self, index: usize) -> Option<&[Cell<u8>]> {
        if index < self.length() { self.raw_bytes().get(index << self.shift..) } else { None }
    }

    #[inline(always)]
    pub fn element(&self, index: usize) -> Option<Element> {
        Some(self.scalar().load(self.slot(index)?))
    }

    #[inline(always)]
    pub fn get(&self, vm: &mut Vm, index: usize) -> Option<Value> {
        Some(self.scalar().to_value(vm, self.element(index)?))
    }

    /// Out of bounds, this does nothing and returns false.
    #[inline(always)]
    pub fn set(&self, index: usize, element: Element) -> bool {
        let Some(slot) = self.slot(index) else { return false };
        self.scalar().store(slot, element);
        true
    }
}

/// A number that can lie in a buffer.
///
/// # Safety
/// It has no padding, and any bits are a value of it.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty)*) => {$(
        // SAFETY: as for every primitive number.
        unsafe impl Plain for $type {}
    )*};
}

plain!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

/// Whether a name such as "-0" or "1.5" is a canonical numeric string, which no typed array has.
pub(super) fn is_numeric_name(key: Key) -> bool {
    let Some(units) = key.as_string().and_then(|name| name.flat_units()) else { return false };
    if !matches!(units.ascii_at(0), b'0'..=b'9' | b'-' | b'I' | b'N') {
        return false;
    }
    let text = units.to_string();
    text == "-0" || ryu_js::Buffer::new().format(string_to_number(units)) == text
}

/// A view of an `ArrayBuffer`, in a range that the caller has checked. Without a `length`, it tracks the buffer's.
pub fn new_typed_array(
    vm: &mut Vm,
    prototype: Gc<Object>,
    scalar: Scalar,
    buffer: Gc<Object>,
    byte_offset: usize,
    length: Option<usize>,
) -> Result<Gc<TypedArray>> {
    let bytes = buffer.internal(0).cast::<Buffer>().expect("an ArrayBuffer holds a buffer");
    let (rest, shift) = (&bytes.bytes()[byte_offset..], scalar.size().ilog2());
    let first_length = length.unwrap_or(rest.len() >> shift);
    assert!(byte_offset.is_multiple_of(scalar.size()) && first_length <= rest.len() >> shift);
    if first_length > TypedArray::MAX_LENGTH {
        return Err(vm.throw_range_error(format!("Invalid typed array length: {first_length}")));
    }
    let map = root_map_of_kind(vm, Some(prototype), Class::TypedArray, ElementsKind::Typed(scalar), 0);
    let array = TypedArray {
        object: object_header(vm, map),
        first_length: first_length as u32,
        least_length: length.unwrap_or(0) as u32,
        most_length: length.unwrap_or(TypedArray::MAX_LENGTH) as u32,
        shift,
        data: rest.as_ptr() as usize,
        byte_offset,
        bytes,
        buffer,
    };
    Ok(heap::alloc(vm, array))
}
