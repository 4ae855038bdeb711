//! A run of values or of unboxed doubles: elements, outside fields and lists.
//!
//! ```text
//! header (capacity) │ slot 0 │ slot 1 │ …
//! ```
//!
//! Slots past an array's length are holes. `shift` moves the start of a long store forward by
//! writing a `ShiftedStore` header over the removed element. That header always asks for the write
//! barrier, looks like a double to the collector, and finds the real one through the word before it.

use std::cell::Cell;
use std::ops::Range;

use crate::heap::{Barrier, CellRef, Gc, Header, Kind, cell_layout};
use crate::value::Value;
use crate::vm::Vm;

/// A NaN that neither arithmetic nor canonicalization produces.
pub const DOUBLE_HOLE: u64 = u64::MAX;

#[repr(C)]
pub struct Store {
    header: Header,
}

cell_layout!(Store, Kind::Store | Kind::DoubleStore | Kind::ShiftedStore);

/// The cell that a store is part of.
#[inline(always)]
pub(crate) fn unshifted(cell: CellRef) -> CellRef {
    if cell.kind() != Kind::ShiftedStore {
        return cell;
    }
    // SAFETY: `drop_first` put the distance in slots here, unless the real header is adjacent.
    unsafe {
        let before = *(cell.address() as *const Value).sub(1);
        CellRef::at(cell.address() - 8 * before.as_int().unwrap_or(1) as usize)
    }
}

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

    /// The slots of a store of values. Storing a cell through these skips the write barrier.
    #[inline(always)]
    pub fn slots(&self) -> &[Cell<Value>] {
        self.words()
    }

    /// The bits of the slots of a store of doubles.
    #[inline(always)]
    pub fn doubles(&self) -> &[Cell<u64>] {
        self.words()
    }

    pub(crate) fn slots_in(&self, bytes: Range<usize>) -> &[Cell<Value>] {
        let slot = |byte: usize| (byte / 8).saturating_sub(1).min(self.capacity() as usize);
        &self.slots()[slot(bytes.start)..slot(bytes.end)]
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Value {
        self.slots()[index as usize].get()
    }

    /// An element as a value. Beyond the capacity it is the hole.
    #[inline(always)]
    pub(crate) fn element(&self, index: u32, is_double: bool) -> Value {
        if !is_double {
            return self.slots().get(index as usize).map_or(Value::HOLE, Cell::get);
        }
        let bits = self.doubles().get(index as usize).map(Cell::get).filter(|&bits| bits != DOUBLE_HOLE);
        bits.map_or(Value::HOLE, |bits| Value::pure_double(f64::from_bits(bits)))
    }

    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, index: u32, value: Value) {
        vm.write_slot(Gc::of(self).cell_ref(), &self.slots()[index as usize], value);
    }

    /// Copies slots between stores of one representation. They may overlap.
    #[inline]
    pub fn copy_from(&self, vm: &mut Vm, at: u32, source: Gc<Store>, range: Range<u32>) {
        let from = &source.slots()[range.start as usize..range.end as usize];
        let to = &self.slots()[at as usize..][..from.len()];
        // SAFETY: both slices have this length, and are cells, so writing through them is allowed.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) };
        self.note_rewritten(vm, at..at + from.len() as u32);
    }

    /// The write barrier for slots that were written directly.
    #[inline]
    pub fn note_rewritten(&self, vm: &mut Vm, range: Range<u32>) {
        vm.range_barrier(Gc::of(self).cell_ref(), 8 + 8 * range.start as usize..8 + 8 * range.end as usize);
    }

    pub fn fill_holes(&self, range: Range<u32>, is_double: bool) {
        let hole = if is_double { DOUBLE_HOLE } else { Value::HOLE.bits() };
        self.doubles()[range.start as usize..range.end as usize].iter().for_each(|slot| slot.set(hole));
    }

    pub(super) fn is_shifted(&self) -> bool {
        self.header.kind.get() == Kind::ShiftedStore
    }

    /// Records that the slots were rewritten in place. Not for a shifted store.
    pub(super) fn set_is_double(&self, is_double: bool) {
        self.header.kind.set(if is_double { Kind::DoubleStore } else { Kind::Store });
    }

    /// This store without its first slot, in constant time. The old pointer must not be used again.
    pub(super) fn drop_first(&self) -> Gc<Store> {
        let this = Gc::of(self).cell_ref();
        let (start, real) = (this.address() + 8, unshifted(this).address());
        let header =
            Header::new(Kind::ShiftedStore, u64::from(self.capacity().checked_sub(1).expect("a slot to drop")));
        header.barrier.set(Barrier::Remember);
        // SAFETY: both words are slots of the real store that the array no longer covers.
        unsafe {
            if self.is_shifted() {
                (this.address() as *mut Value).write(Value::int(((start - real) / 8) as i32));
            }
            (start as *mut Header).write(header);
            CellRef::at(start).cast_unchecked()
        }
    }
}

impl Vm {
    /// The caller fills every slot before allocating again.
    #[inline]
    pub(super) fn uninitialized_store(&mut self, capacity: u32, is_double: bool) -> Gc<Store> {
        let kind = if is_double { Kind::DoubleStore } else { Kind::Store };
        self.alloc_cell(Store { header: Header::new(kind, capacity.into()) }, 8 * capacity as usize)
    }

    /// A store of values, all holes.
    #[inline]
    pub fn new_store(&mut self, capacity: u32) -> Gc<Store> {
        let store = self.uninitialized_store(capacity, false);
        store.fill_holes(0..capacity, false);
        store
    }

    pub fn store_from(&mut self, values: &[Value]) -> Gc<Store> {
        let store = self.uninitialized_store(values.len() as u32, false);
        store.slots().iter().zip(values).for_each(|(slot, &value)| slot.set(value));
        store
    }

    /// A new store that starts with these slots of `old`, and has holes after them.
    #[inline]
    pub fn copy_store(&mut self, old: Gc<Store>, range: Range<u32>, capacity: u32, is_double: bool) -> Gc<Store> {
        let store = self.uninitialized_store(capacity, is_double);
        store.fill_holes(range.len() as u32..capacity, is_double);
        store.copy_from(self, 0, old, range);
        store
    }
}
