//! Marking: which cells a cell holds.

use std::ops::Range;

use super::block::Block;
use super::large::Large;
use super::{Barrier, CellRef, Gc, Kind, OWNED_OFFSET};
use crate::context::Context;
use crate::object::{Accessor, Object, Store, Table};
use crate::string::JsString;
use crate::symbol::Symbol;
use crate::value::Value;

pub trait Trace {
    /// Gives `tracer` every cell that this holds.
    fn trace(&self, tracer: &mut Tracer);
}

/// A work list, so that marking a long chain does not recurse.
pub struct Tracer {
    pub(super) stack: Vec<CellRef>,
    pub(super) major: bool,
    pub(super) weak_tables: Vec<Gc<Table>>,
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
        std::arch::asm!("prefetcht0 [{0}]", "prefetcht0 [{0} + 31]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

impl Tracer {
    #[inline(always)]
    pub fn cell_ref(&mut self, cell: CellRef) {
        let newly_marked = match Large::of(cell) {
            Some(large) => !large.marked.replace(true),
            // SAFETY: a cell that is not large is in a block.
            None => unsafe { Block::containing(cell.address()) }.mark(cell.address()),
        };
        if newly_marked {
            self.stack.push(cell);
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
        // Cells wait in a short queue while their memory arrives.
        let mut queue: [Option<CellRef>; 8] = [None; 8];
        let (mut waiting, mut turn) = (0, 0);
        while waiting != 0 || !self.stack.is_empty() {
            let arriving = self.stack.pop().inspect(|cell| prefetch(cell.address()));
            turn = (turn + 1) % queue.len();
            waiting += usize::from(arriving.is_some());
            let Some(cell) = std::mem::replace(&mut queue[turn], arriving) else { continue };
            waiting -= 1;
            cell.header().barrier.set(Barrier::Remember);
            self.contents(cell, 0..usize::MAX);
        }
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
        loop {
            let mut progress = false;
            let mut next = 0;
            while let Some(&table) = self.weak_tables.get(next) {
                next += 1;
                for entry in table.entries().filter(|entry| alive(entry.key()) && !alive(entry.value())) {
                    self.value(entry.value());
                    self.drain();
                    progress = true;
                }
            }
            if !progress {
                break;
            }
        }
        self.weak_tables.drain(..).for_each(|table| table.retain(alive));
    }
}
