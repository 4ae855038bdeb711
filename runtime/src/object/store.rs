//! A run of values or of unboxed doubles: elements, outside fields and lists.
//!
//! ```text
//! header (capacity) │ slot 0 │ slot 1 │ …
//! ```
//!
//! Only this module reaches the store of an object's elements safely, so any other store holds values.
//! Slots past an array's length are holes. `shift` moves the start of a long store forward by
//! writing an `Interior` header over the removed element. That header always asks for the write
//! barrier, looks like a double to the collector, and finds the real one through the word before it.

use std::cell::Cell;
use std::ops::Range;

use crate::heap::{self, Barrier, Header, HeapRef, Kind, enclosing, heap_layout, range_barrier, write_slot};
use crate::vm::prelude::*;

/// A NaN that neither arithmetic nor canonicalization produces.
pub const DOUBLE_HOLE: u64 = u64::MAX;

#[repr(C)]
pub struct Store {
    header: Header,
}

heap_layout!(Store, Kind::Store | Kind::DoubleStore | Kind::Interior);

impl Store {
    /// A `u32`.
    pub const CAPACITY_OFFSET: i32 = 0;
    pub const SLOTS_OFFSET: i32 = size_of::<Store>() as i32;

    #[inline(always)]
    pub fn capacity(&self) -> u32 {
        self.header.low.get()
    }

    #[inline(always)]
    fn words<T>(&self) -> &[Cell<T>] {
        // SAFETY: that many initialized words follow the header, and `T` is `Value` or `u64`.
        unsafe { std::slice::from_raw_parts((self as *const Store).add(1).cast(), self.capacity() as usize) }
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[Cell<Value>] {
        self.words()
    }

    /// The slots, whichever they hold.
    #[inline(always)]
    pub(super) fn bits(&self) -> &[Cell<u64>] {
        self.words()
    }

    /// # Safety
    /// It holds values for as long as the slice is used, and whoever stores through it calls the write barrier.
    #[inline(always)]
    pub unsafe fn slots(&self) -> &[Cell<Value>] {
        self.words()
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> {
        self.values().iter().map(Cell::get)
    }

    pub(crate) fn slots_in(&self, bytes: Range<usize>) -> &[Cell<Value>] {
        let slot = |byte: usize| (byte / 8).saturating_sub(1).min(self.capacity() as usize);
        &self.values()[slot(bytes.start)..slot(bytes.end)]
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Value {
        self.values()[index as usize].get()
    }

    /// An element as a value. Beyond the capacity it is the hole.
    #[inline(always)]
    pub(super) fn element(&self, index: u32, is_double: bool) -> Value {
        if !is_double {
            return self.values().get(index as usize).map_or(Value::HOLE, Cell::get);
        }
        let bits = self.bits().get(index as usize).map(Cell::get).filter(|&bits| bits != DOUBLE_HOLE);
        bits.map_or(Value::HOLE, |bits| Value::pure_double(f64::from_bits(bits)))
    }

    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, index: u32, value: Value) {
        write_slot(vm, Gc::of(self).heap_ref(), &self.values()[index as usize], value);
    }

    /// Copies slots between stores of one representation. They may overlap.
    #[inline]
    pub(super) fn copy_from(&self, vm: &mut Vm, at: u32, source: Gc<Store>, range: Range<u32>) {
        let from = &source.values()[range.start as usize..range.end as usize];
        let to = &self.values()[at as usize..][..from.len()];
        match from {
            // So few are not worth a call. They may overlap, so all are read first.
            [first, ..] if from.len() <= 3 => {
                let (middle, last) = (from.len() / 2, from.len() - 1);
                let values = [(0, first.get()), (middle, from[middle].get()), (last, from[last].get())];
                values.into_iter().for_each(|(index, value)| to[index].set(value));
            }
            // SAFETY: both slices have this length, and are `Cell`s, so writing through them is allowed.
            _ => unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) },
        }
        self.note_rewritten(vm, at..at + from.len() as u32);
    }

    /// The write barrier for slots that were written directly.
    #[inline]
    pub fn note_rewritten(&self, vm: &mut Vm, range: Range<u32>) {
        range_barrier(vm, Gc::of(self).heap_ref(), 8 + 8 * range.start as usize..8 + 8 * range.end as usize);
    }

    pub(super) fn fill_holes(&self, range: Range<u32>, is_double: bool) {
        let hole = if is_double { DOUBLE_HOLE } else { Value::HOLE.bits() };
        for slot in &self.bits()[range.start as usize..range.end as usize] {
            slot.set(hole);
        }
    }

    pub(super) fn is_shifted(&self) -> bool {
        self.header.kind.get() == Kind::Interior
    }

    /// Records that the slots were rewritten in place. Not for a shifted store.
    pub(super) fn set_is_double(&self, is_double: bool) {
        self.header.kind.set(if is_double { Kind::DoubleStore } else { Kind::Store });
    }

    /// This store without its first slot, in constant time. The old pointer must not be used again.
    pub(super) fn drop_first(&self) -> Gc<Store> {
        let this = Gc::of(self).heap_ref();
        let (start, real) = (this.address() + 8, enclosing(this).address());
        let header = Header::new(Kind::Interior, u64::from(self.capacity().checked_sub(1).expect("a slot to drop")));
        header.barrier.set(Barrier::Remember);
        // SAFETY: both words are slots of the real store that the array no longer covers.
        unsafe {
            if self.is_shifted() {
                (this.address() as *mut Value).write(Value::int(((start - real) / 8) as i32));
            }
            (start as *mut Header).write(header);
            HeapRef::at(start).cast_unchecked()
        }
    }
}

/// # Safety
/// The caller fills every slot before it allocates again.
#[inline]
pub(super) unsafe fn uninitialized_store(vm: &mut Vm, capacity: u32, is_double: bool) -> Gc<Store> {
    let kind = if is_double { Kind::DoubleStore } else { Kind::Store };
    // SAFETY: the caller fills the slots.
    unsafe { heap::alloc_with_tail(vm, Store { header: Header::new(kind, capacity.into()) }, 8 * capacity as usize) }
}

/// A store of values, all holes.
#[inline]
pub fn new_store(vm: &mut Vm, capacity: u32) -> Gc<Store> {
    store_of_holes(vm, capacity, false)
}

#[inline]
pub(super) fn store_of_holes(vm: &mut Vm, capacity: u32, is_double: bool) -> Gc<Store> {
    // SAFETY: it is filled next.
    let store = unsafe { uninitialized_store(vm, capacity, is_double) };
    store.fill_holes(0..capacity, is_double);
    store
}

#[inline(always)]
pub fn store_from(vm: &mut Vm, values: &[Value]) -> Gc<Store> {
    // SAFETY: it is filled next.
    let store = unsafe { uninitialized_store(vm, values.len() as u32, false) };
    for (slot, &value) in store.values().iter().zip(values) {
        slot.set(value);
    }
    store
}

/// A new store that starts with these slots of `old`, and has holes after them.
#[inline]
pub(super) fn copy_store(vm: &mut Vm, old: Gc<Store>, range: Range<u32>, capacity: u32, is_double: bool) -> Gc<Store> {
    // SAFETY: it is filled next.
    let store = unsafe { uninitialized_store(vm, capacity, is_double) };
    store.fill_holes(range.len() as u32..capacity, is_double);
    store.copy_from(vm, 0, old, range);
    store
}
