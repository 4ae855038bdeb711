//! Marking: which cells a cell holds.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::block::Block;
use super::large::Large;
use super::{Barrier, CellRef, Gc, Kind, OWNED_OFFSET};
use crate::context::Context;
use crate::object::{Accessor, Object, Store, Table};
use crate::string::JsString;
use crate::symbol::Symbol;
use crate::value::Value;

const QUEUE_LENGTH: usize = 16;
const SLICE_BYTES: usize = 8 << 10;

pub trait Trace {
    /// Gives `tracer` every cell that this holds.
    fn trace(&self, tracer: &mut Tracer);
}

/// A work list, so that marking a long chain does not recurse.
pub struct Tracer {
    pub(super) stack: Vec<CellRef>,
    pub(super) major: bool,
    /// Whether every cell that gets marked goes on the work list, where the verifier looks for it.
    pub(super) lists_all: bool,
    /// Large cells, each with the offset that tracing has reached.
    unfinished: Vec<(CellRef, usize)>,
    weak_tables: Vec<Gc<Table>>,
}

#[inline(always)]
pub(crate) fn is_marked(cell: CellRef) -> bool {
    match Large::of(cell) {
        Some(large) => large.marked.get(),
        // SAFETY: a cell that is not large is in a block.
        None => unsafe { Block::containing(cell.address()) }.is_marked(cell.address()),
    }
}

#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("prefetcht0 [{0}]", "prefetcht0 [{0} + 63]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Returns whether the cell was unmarked.
#[inline(always)]
fn mark(cell: CellRef) -> bool {
    match Large::of(cell) {
        Some(large) => !large.marked.replace(true),
        // SAFETY: a cell that is not large is in a block.
        None => unsafe { Block::containing(cell.address()) }.mark(cell.address()),
    }
}

impl Tracer {
    pub(super) fn new(stack: Vec<CellRef>, major: bool) -> Tracer {
        Tracer { stack, major, lists_all: false, unfinished: Vec::new(), weak_tables: Vec::new() }
    }

    #[inline(always)]
    pub fn cell_ref(&mut self, cell: CellRef) {
        if mark(cell) {
            self.stack.push(cell);
        }
    }

    /// Keeps a store that is known to hold no cell, without reading it.
    #[inline(always)]
    pub(crate) fn numbers(&mut self, store: CellRef) {
        match mark(store) {
            true if self.lists_all => self.stack.push(store),
            true => store.header().barrier.set(Barrier::Remember),
            false => {}
        }
    }

    #[inline(always)]
    pub fn cell<T>(&mut self, cell: Gc<T>) {
        self.cell_ref(cell.cell_ref());
    }

    #[inline(always)]
    pub fn option<T>(&mut self, cell: Option<Gc<T>>) {
        if let Some(cell) = cell {
            self.cell(cell);
        }
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if let Some(cell) = value.as_cell() {
            self.cell_ref(cell);
        }
    }

    #[inline(always)]
    pub fn values(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.value(value));
    }

    #[inline(always)]
    pub(crate) fn slots(&mut self, slots: &[std::cell::Cell<Value>]) {
        slots.iter().for_each(|slot| self.value(slot.get()));
    }

    /// Whether maps can die in this collection.
    #[inline(always)]
    pub(crate) fn is_major(&self) -> bool {
        self.major
    }

    pub(super) fn drain(&mut self) {
        self.drain_noting(|_, _| {});
    }

    /// Traces everything that the marked cells lead to, and tells `note` of each cell that it visits.
    fn drain_noting(&mut self, mut note: impl FnMut(&mut Tracer, CellRef)) {
        // Cells wait in a short queue while their memory arrives.
        let mut queue = [None; QUEUE_LENGTH];
        let (mut added, mut taken) = (0, 0);
        loop {
            while added - taken < QUEUE_LENGTH
                && let Some(cell) = self.stack.pop()
            {
                prefetch(cell.address());
                queue[added % QUEUE_LENGTH] = Some(cell);
                added += 1;
            }
            let (cell, bytes) = if let Some(cell) = queue[taken % QUEUE_LENGTH].take() {
                taken += 1;
                note(self, cell);
                (cell, if Large::of(cell).is_some() { self.take_slice(cell, 0) } else { 0..usize::MAX })
            } else if let Some((cell, start)) = self.unfinished.pop() {
                (cell, self.take_slice(cell, start))
            } else {
                return;
            };
            self.contents(cell, bytes);
            // Last, because a read of the whole header would stall behind a write of one of its bytes.
            cell.header().barrier.set(Barrier::Remember);
        }
    }

    /// The bytes of a large cell to trace now. The rest wait, or the work list would grow as long as the cell.
    #[cold]
    fn take_slice(&mut self, cell: CellRef, start: usize) -> Range<usize> {
        let (end, is_divisible) = (start + SLICE_BYTES, matches!(cell.kind(), Kind::Store | Kind::Table));
        if !is_divisible || Large::of(cell).is_none_or(|large| large.size <= end) {
            return start..usize::MAX;
        }
        self.unfinished.push((cell, end));
        start..end
    }

    /// Traces at least what lies in these bytes of the cell.
    #[inline(always)]
    pub(super) fn contents(&mut self, cell: CellRef, bytes: Range<usize>) {
        // SAFETY: each cast is to the type of the kind just read.
        unsafe {
            match cell.kind() {
                Kind::Object | Kind::Array | Kind::TypedArray | Kind::Function => {
                    cell.cast_unchecked::<Object>().trace(self);
                }
                Kind::Store => self.slots(cell.cast_unchecked::<Store>().slots_in(bytes)),
                Kind::DoubleStore => {}
                Kind::String => cell.cast_unchecked::<JsString>().trace(self),
                Kind::Context => cell.cast_unchecked::<Context>().trace(self),
                Kind::WeakTable if self.major => self.weak_tables.push(cell.cast_unchecked()),
                Kind::Table | Kind::WeakTable => cell.cast_unchecked::<Table>().trace_bytes(self, bytes),
                Kind::Accessor => cell.cast_unchecked::<Accessor>().trace(self),
                Kind::Symbol => self.option(cell.cast_unchecked::<Symbol>().description),
                Kind::Owned => (cell.owned_methods().trace)((cell.address() + OWNED_OFFSET) as *const u8, self),
                Kind::Poison | Kind::ShiftedStore => unreachable!("the collector reached a dead cell"),
            }
        }
    }

    /// Keeps the values of weak tables whose keys are alive, then drops the other entries.
    pub(super) fn settle_weak_tables(&mut self) {
        let alive = |key: Value| key.as_cell().is_none_or(is_marked);
        // A value waits for its key to be reached, so a chain of entries takes linear time in any order.
        let mut waiting: FxHashMap<Value, SmallVec<[Value; 1]>> = FxHashMap::default();
        let mut next = 0;
        while let Some(&table) = self.weak_tables.get(next) {
            next += 1;
            for entry in table.entries().filter(|entry| !alive(entry.value())) {
                if alive(entry.key()) {
                    self.value(entry.value());
                } else {
                    waiting.entry(entry.key()).or_default().push(entry.value());
                }
            }
            self.drain_noting(|tracer, cell| tracer.values(&waiting.remove(&cell.into()).unwrap_or_default()));
        }
        self.weak_tables.drain(..).for_each(|table| table.retain(alive));
    }
}
