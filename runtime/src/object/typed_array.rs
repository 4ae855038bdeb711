//! Typed arrays, and the bytes behind an `ArrayBuffer`.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::NonNull;

use super::{Class, ElementsKind, Object, Scalar, object_layout};
use crate::conversions::{string_to_number, to_int32};
use crate::heap::{Gc, Kind, Owned, Trace, Tracer};
use crate::key::Key;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// Bytes outside the heap. They stay allocated after a detach, so no view can dangle.
pub struct Buffer {
    data: NonNull<u8>,
    layout: Layout,
    length: Cell<usize>,
    detached: Cell<bool>,
}

impl Buffer {
    /// The slice does not keep the buffer alive, so it is not to be held across an allocation.
    #[inline(always)]
    pub fn bytes(&self) -> &[Cell<u8>] {
        // SAFETY: the allocation is initialized, at least this long, and lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.data.as_ptr().cast(), self.length.get()) }
    }

    #[inline(always)]
    pub fn is_detached(&self) -> bool {
        self.detached.get()
    }

    pub fn detach(&self, vm: &Vm) {
        vm.protectors.no_detached_buffers.invalidate("a buffer was detached");
        self.detached.set(true);
        self.length.set(0);
    }

    /// Copies bytes between buffers, or within one.
    pub fn copy(to: &[Cell<u8>], from: &[Cell<u8>]) {
        assert_eq!(to.len(), from.len());
        // SAFETY: the lengths are equal, cells may be written through, and `copy` allows overlap.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), to.len()) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: `new_buffer` allocated it with this layout.
        unsafe { alloc::dealloc(self.data.as_ptr(), self.layout) }
    }
}

impl Trace for Buffer {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Buffer {
    fn outside_bytes(&self) -> usize {
        self.layout.size()
    }
}

#[repr(C)]
pub struct TypedArray {
    pub object: Object,
    length: usize,
    data: usize,
    pub byte_offset: usize,
    /// The `ArrayBuffer`.
    pub buffer: Gc<Object>,
}

object_layout!(TypedArray, Kind::TypedArray);

impl TypedArray {
    /// A `usize`, in elements. It is stale once the buffer is detached.
    pub const LENGTH_OFFSET: i32 = offset_of!(TypedArray, length) as i32;
    pub const DATA_OFFSET: i32 = offset_of!(TypedArray, data) as i32;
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

    #[inline]
    pub fn is_detached(&self) -> bool {
        self.buffer.internal(0).cast::<Buffer>().is_none_or(|buffer| buffer.is_detached())
    }

    #[inline]
    pub fn length(&self) -> usize {
        if self.is_detached() { 0 } else { self.length }
    }

    /// The address and the number of the elements that it was made with.
    #[inline(always)]
    pub(crate) fn raw_parts(&self) -> (usize, usize) {
        (self.data, self.length)
    }

    /// The bytes that it viewed when it was made, even if the buffer has been detached since.
    /// As with `Buffer::bytes`, they are not to be held across an allocation.
    #[inline(always)]
    pub fn raw_bytes(&self) -> &[Cell<u8>] {
        // SAFETY: the range was checked against the buffer, which this keeps alive.
        unsafe { std::slice::from_raw_parts(self.data as *const Cell<u8>, self.length * self.scalar().size()) }
    }

    /// Lends `raw_bytes` as integers of the elements' size. `work` must not touch the buffer otherwise.
    #[inline]
    pub(crate) fn with_elements<T: Integer, R>(&self, work: impl FnOnce(&mut [T]) -> R) -> R {
        assert_eq!(size_of::<T>(), self.scalar().size());
        // SAFETY: buffers and offsets are aligned to the elements, any bits make an integer, and
        // nothing else reads or writes them during the borrow.
        work(unsafe { std::slice::from_raw_parts_mut(self.data as *mut T, self.length) })
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.length()).then(|| self.scalar().read(&self.raw_bytes()[index * self.scalar().size()..]))
    }

    /// Does nothing out of bounds.
    #[inline]
    pub fn set(&self, index: usize, number: f64) {
        if index < self.length() {
            self.scalar().write(&self.raw_bytes()[index * self.scalar().size()..], number);
        }
    }
}

/// A type of which any bits are a value.
pub(crate) trait Integer: Copy {}

macro_rules! integers {
    ($($type:ty)*) => {$(impl Integer for $type {})*};
}

integers!(u8 i8 u16 i16 u32 i32 u64 i64);

impl Scalar {
    /// Reads from the start of `bytes`, little-endian.
    #[inline(always)]
    pub fn read(self, bytes: &[Cell<u8>]) -> Value {
        #[inline(always)]
        fn take<const N: usize>(bytes: &[Cell<u8>]) -> [u8; N] {
            let bytes = &bytes[..N];
            std::array::from_fn(|index| bytes[index].get())
        }
        match self {
            Scalar::Int8 => Value::int(i8::from_le_bytes(take(bytes)).into()),
            Scalar::Uint8 | Scalar::Uint8Clamped => Value::int(bytes[0].get().into()),
            Scalar::Int16 => Value::int(i16::from_le_bytes(take(bytes)).into()),
            Scalar::Uint16 => Value::int(u16::from_le_bytes(take(bytes)).into()),
            Scalar::Int32 => Value::int(i32::from_le_bytes(take(bytes))),
            Scalar::Uint32 => u32::from_le_bytes(take(bytes)).into(),
            Scalar::Float32 => Value::double(f32::from_le_bytes(take(bytes)).into()),
            Scalar::Float64 => Value::double(f64::from_le_bytes(take(bytes))),
        }
    }

    #[inline(always)]
    pub fn write(self, bytes: &[Cell<u8>], number: f64) {
        let put = |source: &[u8]| bytes[..source.len()].iter().zip(source).for_each(|(to, &byte)| to.set(byte));
        match self {
            Scalar::Uint8Clamped => put(&[number.round_ties_even() as u8]),
            Scalar::Float32 => put(&(number as f32).to_le_bytes()),
            Scalar::Float64 => put(&number.to_le_bytes()),
            Scalar::Int8 | Scalar::Uint8 => put(&[to_int32(number) as u8]),
            Scalar::Int16 | Scalar::Uint16 => put(&(to_int32(number) as u16).to_le_bytes()),
            Scalar::Int32 | Scalar::Uint32 => put(&to_int32(number).to_le_bytes()),
        }
    }
}

/// Whether a name such as "-0" or "1.5" is a canonical numeric string, which no typed array has.
pub(super) fn is_numeric_name(key: Key) -> bool {
    let Some(units) = key.as_string().and_then(|name| name.flat_units()) else { return false };
    let may_be =
        matches!(units.get(0).and_then(|unit| u8::try_from(unit).ok()), Some(b'0'..=b'9' | b'-' | b'I' | b'N'));
    may_be && {
        let text = units.to_string();
        text == "-0" || ryu_js::Buffer::new().format(string_to_number(units)) == text
    }
}

impl Vm {
    /// Zeroed bytes, or a `RangeError` if they cannot be had.
    pub fn new_buffer(&mut self, length: usize) -> Result<Gc<Buffer>> {
        let layout = Layout::from_size_align(length.max(1), 8).ok().filter(|_| self.has_room_for(length));
        // SAFETY: the layout is not empty.
        let data = layout.and_then(|layout| NonNull::new(unsafe { alloc::alloc_zeroed(layout) }));
        let Some((data, layout)) = data.zip(layout) else {
            return Err(self.throw_range_error("Array buffer allocation failed"));
        };
        Ok(self.alloc_owned(Buffer { data, layout, length: Cell::new(length), detached: Cell::new(false) }))
    }

    /// A view of an `ArrayBuffer`, in a range that the caller has checked.
    pub fn new_typed_array(
        &mut self,
        prototype: Gc<Object>,
        scalar: Scalar,
        buffer: Gc<Object>,
        byte_offset: usize,
        length: usize,
    ) -> Result<Gc<TypedArray>> {
        if length > TypedArray::MAX_LENGTH {
            return Err(self.throw_range_error(format!("Invalid typed array length: {length}")));
        }
        let bytes = buffer.internal(0).cast::<Buffer>().expect("an ArrayBuffer holds a buffer");
        assert!(byte_offset.is_multiple_of(scalar.size()));
        let data = bytes.bytes()[byte_offset..][..length * scalar.size()].as_ptr() as usize;
        let map = self.root_map_of_kind(Some(prototype), Class::TypedArray, ElementsKind::Typed(scalar), 0);
        Ok(self.alloc_cell(TypedArray { object: self.object_header(map), length, data, byte_offset, buffer }, 0))
    }
}
