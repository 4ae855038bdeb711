//! The bytes behind an `ArrayBuffer`.
//!
//! They are outside the heap and never move: a resizable buffer reserves its greatest length at once,
//! and a detached one keeps its memory. So no view can dangle, whatever length it believes in.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::{ManuallyDrop, offset_of};
use std::ptr::NonNull;

use super::Plain;
use crate::heap::{Gc, Mapping, OWNED_OFFSET, Owned, Trace, Tracer, alloc_owned, has_room_for};
use crate::vm::{Result, Thrown, Vm};

/// That of the largest element.
const ALIGNMENT: usize = 8;
/// What a reservation takes once one byte of it is used: a page, and its share of the page tables.
const LEAST_MAPPED: usize = 8 << 10;

enum Memory {
    Fixed(Layout),
    /// The bytes beyond the length are zero. The allocator might touch them all, where no limit would count that.
    Resizable {
        _reservation: Mapping,
        max_length: usize,
        charge: Cell<Option<Gc<Charge>>>,
    },
    /// Taken over from a buffer that is now detached.
    Transferred(Gc<Buffer>),
}

/// Counts the part of a reservation that has been used against the heap limit.
struct Charge(usize);

pub struct Buffer {
    data: NonNull<u8>,
    length: Cell<usize>,
    detached: Cell<bool>,
    memory: Memory,
}

impl Buffer {
    /// A `usize`, in bytes. It is 0 once the buffer is detached.
    pub const LENGTH_OFFSET: i32 = (OWNED_OFFSET + offset_of!(Buffer, length)) as i32;

    /// The slice does not keep the buffer alive, so it is not to be held across an allocation.
    #[inline(always)]
    pub fn bytes(&self) -> &[Cell<u8>] {
        // SAFETY: the memory is initialized, at least this long, and lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.data.as_ptr().cast(), self.length.get()) }
    }

    #[inline(always)]
    pub fn is_detached(&self) -> bool {
        self.detached.get()
    }

    /// `None` unless the buffer is resizable.
    #[inline]
    pub fn max_length(&self) -> Option<usize> {
        match self.memory {
            Memory::Resizable { max_length, .. } => Some(max_length),
            _ => None,
        }
    }

    pub fn detach(&self, vm: &Vm) {
        vm.protectors.no_detached_buffers.invalidate("a buffer was detached");
        self.detached.set(true);
        self.length.set(0);
    }

    /// Copies bytes between buffers, or within one.
    #[inline]
    pub fn copy(to: &[Cell<u8>], from: &[Cell<u8>]) {
        assert_eq!(to.len(), from.len());
        // SAFETY: the lengths are equal, `Cell`s may be written through, and `copy` allows overlap.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), to.len()) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Memory::Fixed(layout) = self.memory {
            // SAFETY: the memory was allocated with this layout.
            unsafe { alloc::dealloc(self.data.as_ptr(), layout) }
        }
    }
}

impl Trace for Buffer {
    fn trace(&self, tracer: &mut Tracer) {
        match &self.memory {
            Memory::Fixed(_) => {}
            Memory::Resizable { charge, .. } => tracer.option(charge.get()),
            Memory::Transferred(owner) => tracer.option(Some(*owner)),
        }
    }
}

impl Owned for Buffer {
    fn outside_bytes(&self) -> usize {
        match self.memory {
            Memory::Fixed(layout) => layout.size(),
            Memory::Resizable { .. } => LEAST_MAPPED,
            Memory::Transferred(_) => 0,
        }
    }
}

impl Trace for Charge {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Charge {
    fn outside_bytes(&self) -> usize {
        self.0
    }
}

fn throw_no_memory(vm: &mut Vm) -> Thrown {
    vm.throw_range_error("Array buffer allocation failed")
}

fn require_room(vm: &mut Vm, bytes: usize) -> Result<()> {
    if has_room_for(vm, bytes) { Ok(()) } else { Err(throw_no_memory(vm)) }
}

fn attached(vm: &mut Vm, data: NonNull<u8>, length: usize, memory: Memory) -> Gc<Buffer> {
    alloc_owned(vm, Buffer { data, length: Cell::new(length), detached: Cell::new(false), memory })
}

/// Zeroed bytes, or a `RangeError` if they cannot be had. With a `max_length`, the buffer is resizable.
pub fn new_buffer(vm: &mut Vm, length: usize, max_length: Option<usize>) -> Result<Gc<Buffer>> {
    let Some(max_length) = max_length else {
        require_room(vm, length)?;
        let layout = Layout::from_size_align(length.max(1), ALIGNMENT).map_err(|_| throw_no_memory(vm))?;
        // SAFETY: the layout is not empty.
        let data = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(|| throw_no_memory(vm))?;
        return Ok(attached(vm, data, length, Memory::Fixed(layout)));
    };
    let _reservation = Mapping::new(max_length.max(1)).ok_or_else(|| throw_no_memory(vm))?;
    let data = NonNull::new(_reservation.range().start as *mut u8).expect("no mapping is at 0");
    let buffer = attached(vm, data, 0, Memory::Resizable { _reservation, max_length, charge: Cell::new(None) });
    set_length(vm, buffer, length)?;
    Ok(buffer)
}

/// Takes over the memory of `items`. They are only copied if the allocator did not align them for every view.
pub fn buffer_from_vec<T: Plain>(vm: &mut Vm, items: Vec<T>) -> Result<Gc<Buffer>> {
    let length = size_of_val(items.as_slice());
    if length == 0 || !items.as_ptr().addr().is_multiple_of(ALIGNMENT) {
        let buffer = new_buffer(vm, length, None)?;
        // SAFETY: both are that long, and a `Plain` has no padding.
        unsafe { buffer.data.as_ptr().copy_from_nonoverlapping(items.as_ptr().cast(), length) };
        return Ok(buffer);
    }
    let layout = Layout::array::<T>(items.capacity()).expect("the vector has this layout");
    require_room(vm, layout.size())?;
    vm.heap.adopt(layout.size());
    let data = NonNull::new(ManuallyDrop::new(items).as_mut_ptr().cast()).expect("the vector is allocated");
    Ok(attached(vm, data, length, Memory::Fixed(layout)))
}

/// Gives a resizable buffer that is attached a length within its greatest.
pub fn resize_buffer(vm: &mut Vm, buffer: Gc<Buffer>, length: usize) -> Result<()> {
    if length != buffer.length.get() {
        vm.protectors.no_detached_buffers.invalidate("a buffer was resized");
    }
    set_length(vm, buffer, length)
}

fn set_length(vm: &mut Vm, buffer: Gc<Buffer>, length: usize) -> Result<()> {
    let Memory::Resizable { max_length, charge, .. } = &buffer.memory else { panic!("the buffer is not resizable") };
    assert!(length <= *max_length);
    let charged = charge.get().map_or(0, |charge| charge.0);
    if length > charged {
        let wanted = (charged + charged / 2).clamp(length, *max_length);
        require_room(vm, wanted - charged)?;
        charge.set(Some(alloc_owned(vm, Charge(wanted))));
        vm.write_barrier(buffer);
    }
    for byte in buffer.bytes().get(length..).unwrap_or_default() {
        byte.set(0);
    }
    buffer.length.set(length);
    Ok(())
}

/// A buffer with the bytes of `source`, cut or padded to `length`. `source` is detached.
pub fn transfer_buffer(
    vm: &mut Vm,
    source: Gc<Buffer>,
    length: usize,
    max_length: Option<usize>,
) -> Result<Gc<Buffer>> {
    let target = if length == source.length.get() && max_length.is_none() {
        let owner = if let Memory::Transferred(owner) = source.memory { owner } else { source };
        attached(vm, source.data, length, Memory::Transferred(owner))
    } else {
        let (target, kept) = (new_buffer(vm, length, max_length)?, length.min(source.length.get()));
        Buffer::copy(&target.bytes()[..kept], &source.bytes()[..kept]);
        target
    };
    source.detach(vm);
    Ok(target)
}
