//! A non-moving generational heap with sticky mark bits: precise in cells, conservative on stacks.
//!
//! The rules for everyone else:
//!
//! 1. A cell is fully initialized before the next allocation.
//! 2. A store of a pointer into a cell that may have lived through an allocation is followed by
//!    the write barrier. The setters of the cell types do that.
//! 3. Maps are born old and die only in major collections, so storing one needs no barrier.
//! 4. Allocation does not fail. Past the heap limit it requests termination and carries on, so
//!    whoever allocates by a script's number calls `Vm::reserve` first.

#![allow(unsafe_code)]

mod block;
mod cell;
mod collect;
mod large;
mod roots;
#[cfg(test)]
mod tests;
mod trace;

use std::ops::Range;
use std::time::Duration;

pub(crate) use cell::cell_layout;
pub use cell::{Barrier, CellRef, CellType, Gc, Header, Kind, OWNED_OFFSET, Owned};
pub use collect::{Collection, CollectionEvent};
pub use large::{CARD_SHIFT, FIRST_CARD};
pub use roots::{Root, ValueList};
pub use trace::{Trace, Tracer};

use crate::object::Map;
use crate::value::Value;
use crate::vm::{Result, Termination, Vm};
use block::{Block, GRANULE, Space};
use cell::OwnedCell;
use large::{Large, LargeSpace};

/// Cell sizes beyond the evenly spaced ones, chosen to leave little of a block unused.
const BIG_SIZES: [usize; 16] =
    [320, 384, 448, 512, 640, 768, 896, 1040, 1344, 1696, 2160, 2704, 3600, 4624, 6480, 8112];
/// Smaller requests are granted without a look at the heap limit.
const TRIVIAL: usize = 1 << 20;
const EVEN_CLASSES: usize = 16;
const MAP_CLASS: usize = EVEN_CLASSES + BIG_SIZES.len();
const CLASSES: usize = MAP_CLASS + 1;

/// The size class of a cell, unless it is large.
#[inline(always)]
pub fn size_class(bytes: usize) -> Option<usize> {
    if bytes <= EVEN_CLASSES * GRANULE {
        return Some((bytes - 1) / GRANULE);
    }
    BIG_SIZES.iter().position(|&size| bytes <= size).map(|index| EVEN_CLASSES + index)
}

#[inline(always)]
pub fn class_size(class: usize) -> usize {
    match class {
        ..EVEN_CLASSES => (class + 1) * GRANULE,
        MAP_CLASS => size_of::<OwnedCell<Map>>().next_multiple_of(GRANULE),
        _ => BIG_SIZES[class - EVEN_CLASSES],
    }
}

/// Free cells of one size. Allocation, in machine code too, takes cells at `cursor` and
/// moves it past them. If that would pass `limit`, it calls `Vm::allocate_slowly`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Default)]
struct SizeClass {
    /// The block that the run is in, and the end of its cells.
    current: Option<(&'static Block, usize)>,
    /// Blocks with old cells and long runs between them.
    available: Vec<&'static Block>,
    /// Blocks with room, but in runs so short that allocating from them is slow.
    fragmented: Vec<&'static Block>,
    full: Vec<&'static Block>,
}

#[derive(Clone, Copy, Default)]
pub struct HeapStats {
    pub bytes_allocated: u64,
    pub collections: u64,
    pub major_collections: u64,
    pub gc_time: Duration,
}

pub struct Heap {
    pub runs: [Run; CLASSES],
    classes: [SizeClass; CLASSES],
    /// Blocks allocated from since the last collection, with the old bytes that they had then.
    touched: Vec<(&'static Block, usize)>,
    space: Space,
    map_space: Space,
    large: LargeSpace,
    remembered: Vec<CellRef>,
    /// Cells with destructors, each with its outside bytes.
    young_owned: Vec<(CellRef, usize)>,
    old_owned: Vec<(CellRef, usize)>,
    mark_stack: Vec<CellRef>,
    roots: roots::RootTable,
    /// The value that is waiting for its cell.
    arriving: Option<*const dyn Trace>,
    /// Bytes handed out since the last collection, and how many start the next.
    young_bytes: usize,
    young_budget: usize,
    /// Bytes that have survived, and how many make the next collection a major one.
    old_bytes: usize,
    old_budget: usize,
    limit: usize,
    /// Allocations between forced collections, and how many are left; 0 is off.
    stress: u32,
    stress_countdown: u32,
    verify: bool,
    suspended: u32,
    stats: HeapStats,
    /// Filled while it is `Some`, for reports.
    pub events: Option<Vec<CollectionEvent>>,
}

impl Heap {
    pub(crate) fn new(limit: usize, stress: u32, verify: bool) -> Heap {
        Heap {
            runs: [Run::default(); CLASSES],
            classes: std::array::from_fn(|_| SizeClass::default()),
            touched: Vec::new(),
            space: Space::default(),
            map_space: Space::for_maps(),
            large: LargeSpace::default(),
            remembered: Vec::new(),
            young_owned: Vec::new(),
            old_owned: Vec::new(),
            mark_stack: Vec::new(),
            roots: roots::RootTable::default(),
            arriving: None,
            young_bytes: 0,
            young_budget: collect::MIN_YOUNG_BUDGET,
            old_bytes: 0,
            old_budget: collect::MIN_OLD_BUDGET.min(limit),
            limit,
            stress,
            stress_countdown: stress,
            verify,
            suspended: 0,
            stats: HeapStats::default(),
            events: None,
        }
    }

    pub fn stats(&self) -> HeapStats {
        let unused: usize = self.runs.iter().map(|run| run.limit - run.cursor).sum();
        let pending = self.young_bytes.saturating_sub(unused) as u64;
        HeapStats { bytes_allocated: self.stats.bytes_allocated + pending, ..self.stats }
    }

    /// Bytes that survived the last collection.
    pub fn live_bytes(&self) -> usize {
        self.old_bytes
    }

    /// The slow path of the write barrier: these bytes of the old cell `owner` have changed.
    #[inline(never)]
    pub fn remember(&mut self, owner: CellRef, bytes: Range<usize>) {
        let real = crate::object::unshifted(owner);
        let barrier = &real.header().barrier;
        let carded = Large::of(real).filter(|_| real.kind() != Kind::Owned);
        if barrier.get() == Barrier::Remember {
            barrier.set(if carded.is_some() { Barrier::Card } else { Barrier::None });
            self.remembered.push(real);
        }
        if let Some(large) = carded.filter(|_| barrier.get() == Barrier::Card && !bytes.is_empty()) {
            let shift = owner.address() - real.address();
            large.mark_cards(bytes.start + shift..bytes.end.saturating_add(shift));
        }
    }

    fn space_of(&mut self, class: usize) -> &mut Space {
        if class == MAP_CLASS { &mut self.map_space } else { &mut self.space }
    }

    /// Fragmented blocks are left alone for as long as that wastes little.
    fn take_used_block(&mut self, class: usize) -> Option<&'static Block> {
        const TOLERATED: usize = 2 << 20;
        self.classes[class].available.pop().or_else(|| {
            let blocks: usize = self.classes.iter().map(|class| class.fragmented.len()).sum();
            let is_wasteful = blocks * block::BLOCK_SIZE > TOLERATED + self.old_bytes / 4 || self.stress != 0;
            self.classes[class].fragmented.pop_if(|_| is_wasteful)
        })
    }

    /// Finds a run with this many bytes.
    fn refill(&mut self, class: usize, bytes: usize) -> Option<()> {
        while self.runs[class].limit - self.runs[class].cursor < bytes {
            // A stack word may point at a cell that was passed over, so each becomes an empty store.
            let Run { cursor, limit } = self.runs[class];
            for cell in (cursor..limit).step_by(class_size(class)) {
                // SAFETY: the cells of a run are free.
                unsafe { (cell as *mut u64).write(Header::word(Kind::Store, 0)) };
            }
            self.runs[class].cursor = limit;
            self.next_run(class, bytes)?;
        }
        Some(())
    }

    fn next_run(&mut self, class: usize, wanted: usize) -> Option<()> {
        let mut run = self.classes[class].current.and_then(|(block, end)| block.free_run(self.runs[class].limit, end));
        while run.is_none() {
            if let Some((block, end)) = self.classes[class].current.take() {
                block.watermark.set(end);
            }
            let (block, old_bytes) = match self.take_used_block(class) {
                Some(block) => (block, block.marked_bytes()),
                None => (self.space_of(class).take()?, 0),
            };
            block.cell_size.set(class_size(class));
            block.size_class.set(class);
            self.touched.push((block, old_bytes));
            let cells = block.cells();
            self.classes[class].current = Some((block, cells.end));
            run = block.free_run(cells.start, cells.end);
        }
        let Range { start, end } = run?;
        // Under stress every allocation, machine code's included, must come this way to be counted.
        let end = if self.stress == 0 { end } else { end.min(start + wanted) };
        self.runs[class] = Run { cursor: start, limit: end };
        self.young_bytes += end - start;
        Some(())
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for (cell, _) in self.young_owned.drain(..).chain(self.old_owned.drain(..)) {
            // SAFETY: nothing uses the heap any more.
            unsafe { collect::finalize(cell) };
        }
    }
}

/// Whether the system would grant this much. For less, `Vm::spare_memory` makes up.
fn system_has(bytes: usize) -> bool {
    bytes < 32 * TRIVIAL || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

/// Fills dead memory with words that read as wild pointers.
///
/// # Safety
/// No live cell is in `bytes`.
unsafe fn poison(bytes: Range<usize>) {
    // SAFETY: the caller vouches for the range, and cells are made of words.
    unsafe { std::slice::from_raw_parts_mut(bytes.start as *mut u64, bytes.len() / 8).fill(0x0000_DEAD_DEAD_DEA0) }
}

impl Vm {
    /// Uninitialized memory for a cell.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, bytes: usize) -> usize {
        match size_class(bytes) {
            Some(class) => self.allocate_in(class),
            None => self.allocate_large(bytes),
        }
    }

    #[inline(always)]
    fn allocate_in(&mut self, class: usize) -> usize {
        let run = &mut self.heap.runs[class];
        if run.cursor == run.limit {
            return self.allocate_slowly(class, 1);
        }
        let cell = run.cursor;
        run.cursor += class_size(class);
        cell
    }

    /// Uninitialized memory for a few cells in a row, of a class whose run is too short. This may collect.
    #[inline(never)]
    pub fn allocate_slowly(&mut self, class: usize, count: usize) -> usize {
        let bytes = count * class_size(class);
        self.collect_if_due(0);
        if self.heap.refill(class, bytes).is_none() {
            self.collect_after_refusal();
            self.heap.refill(class, bytes).unwrap_or_else(|| self.system_memory_exhausted());
        }
        self.heap.runs[class].cursor += bytes;
        self.heap.runs[class].cursor - bytes
    }

    #[inline(never)]
    fn allocate_large(&mut self, bytes: usize) -> usize {
        self.collect_if_due(bytes);
        self.heap.young_bytes += bytes;
        self.heap.large.allocate(bytes).unwrap_or_else(|| {
            self.collect_after_refusal();
            self.heap.large.allocate(bytes).unwrap_or_else(|| self.system_memory_exhausted())
        })
    }

    /// Moves a cell with its own header into the heap, followed by `extra` uninitialized bytes.
    #[inline(always)]
    pub(crate) fn alloc_cell<T: CellType>(&mut self, cell: T, extra: usize) -> Gc<T> {
        const { assert!(T::OFFSET == 0) };
        let address = self.allocate(size_of::<T>() + extra);
        // SAFETY: the memory is fresh, aligned and big enough, and `cell` carries its kind.
        unsafe {
            (address as *mut T).write(cell);
            CellRef::at(address).cast_unchecked()
        }
    }

    /// A cell with this header word and holes after it, for the deoptimizer.
    ///
    /// # Safety
    /// The caller makes it a valid cell of that kind before the next collection.
    pub unsafe fn allocate_raw(&mut self, header: u64, bytes: usize) -> CellRef {
        let address = self.allocate(bytes);
        // SAFETY: the memory is fresh, aligned and that long.
        unsafe {
            (address as *mut u8).write_bytes(0, bytes);
            (address as *mut u64).write(header);
            CellRef::at(address)
        }
    }

    /// Runs `allocate` with the cells that `value` holds as roots, wherever it holds them.
    #[inline(always)]
    fn allocate_for(&mut self, value: &impl Owned, allocate: impl FnOnce(&mut Vm) -> usize) -> usize {
        self.heap.arriving = Some(value as &dyn Trace);
        let address = allocate(self);
        self.heap.arriving = None;
        address
    }

    /// Moves a Rust value into the heap.
    pub fn alloc_owned<T: Owned>(&mut self, value: T) -> Gc<T> {
        let outside = value.outside_bytes();
        self.heap.young_bytes += outside;
        let address = self.allocate_for(&value, |vm| {
            if outside != 0 {
                vm.collect_if_due(0);
            }
            vm.allocate(size_of::<OwnedCell<T>>())
        });
        // SAFETY: the memory is fresh, aligned and big enough.
        let cell = unsafe { write_owned(address, value) };
        self.heap.young_owned.push((cell.cell_ref(), outside));
        cell
    }

    pub(crate) fn alloc_map(&mut self, map: Map) -> Gc<Map> {
        let outside = map.outside_bytes();
        let address = self.allocate_for(&map, |vm| vm.allocate_in(MAP_CLASS));
        // SAFETY: the memory is a fresh cell of the class that is sized for maps.
        let map = unsafe {
            Block::containing(address).mark(address);
            write_owned(address, map)
        };
        self.heap.remembered.push(map.cell_ref());
        self.heap.young_owned.push((map.cell_ref(), outside));
        map
    }

    /// Whether `bytes` more fit under the heap limit, after a collection if need be.
    pub fn has_room_for(&mut self, bytes: usize) -> bool {
        let fits = |heap: &Heap| bytes <= heap.limit.saturating_sub(heap.old_bytes + heap.young_bytes);
        bytes < TRIVIAL || self.holds_after_collecting(|heap| fits(heap) && system_has(bytes))
    }

    /// As `has_room_for`, whatever the heap limit.
    pub(crate) fn system_has_room_for(&mut self, bytes: usize) -> bool {
        self.holds_after_collecting(|_| system_has(bytes))
    }

    fn holds_after_collecting(&mut self, condition: impl Fn(&Heap) -> bool) -> bool {
        condition(&self.heap) || {
            self.collect(Collection::Major);
            condition(&self.heap)
        }
    }

    /// Ends the script unless there is room for `bytes` more.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        if bytes < TRIVIAL || self.has_room_for(bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    /// Runs `work` with collection put off, so that it may keep cells anywhere.
    pub fn without_gc<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.heap.suspended += 1;
        let result = work(self);
        self.heap.suspended -= 1;
        result
    }

    /// Call after storing a cell anywhere in `owner`.
    #[inline(always)]
    pub fn write_barrier<T>(&mut self, owner: Gc<T>) {
        self.range_barrier(owner.cell_ref(), 0..usize::MAX);
    }

    #[inline(always)]
    pub(crate) fn range_barrier(&mut self, owner: CellRef, bytes: Range<usize>) {
        if owner.header().barrier.get() != Barrier::None {
            self.heap.remember(owner, bytes);
        }
    }

    /// Stores into a slot inside `owner`.
    #[inline(always)]
    pub(crate) fn write_slot(&mut self, owner: CellRef, slot: &std::cell::Cell<Value>, value: Value) {
        slot.set(value);
        if value.bits() & Value::NOT_CELL_MASK == 0 {
            let offset = slot.as_ptr() as usize - owner.address();
            self.range_barrier(owner, offset..offset + 8);
        }
    }
}

/// # Safety
/// `address` is a fresh cell big enough for the value.
unsafe fn write_owned<T: Owned>(address: usize, value: T) -> Gc<T> {
    // SAFETY: as the caller promises.
    unsafe {
        (address as *mut OwnedCell<T>).write(OwnedCell::new(value));
        CellRef::at(address).cast_unchecked()
    }
}
