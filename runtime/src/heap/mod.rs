//! A non-moving generational heap with sticky mark bits: precise in objects, conservative on stacks.
//!
//! The rules for everyone else:
//!
//! 1. An object is fully initialized before the next allocation.
//! 2. A store of a pointer into an object that may have lived through an allocation is followed by
//!    the write barrier. The setters of the object types do that.
//! 3. Maps are born old and die only in major collections, so storing one needs no barrier.
//! 4. Allocation does not fail. Past the heap limit it requests termination and carries on, so
//!    whoever allocates by a script's number calls `Vm::reserve` first.

#![allow(unsafe_code)]

mod block;
mod collect;
mod large;
mod mapping;
mod parallel;
mod pointer;
mod roots;
#[cfg(test)]
mod tests;
mod trace;

use std::ops::Range;
use std::time::Duration;

pub use block::address_space;
pub use collect::{Collection, CollectionEvent};
pub use large::{CARD_SHIFT, FIRST_CARD};
pub(crate) use mapping::Mapping;
pub use pointer::{Barrier, Gc, Header, HeapRef, HeapType, OWNED_OFFSET, Owned};
pub(crate) use pointer::{OnlyInHeap, heap_layout};
pub use roots::Root;
pub(crate) use trace::{KindTracer, is_marked};
pub use trace::{Trace, Tracer};

pub use crate::kind::Kind;
use crate::value::Value;
use crate::vm::{Result, Termination, Vm};
use block::{Block, GRANULE, Space};
use collect::{collect_after_refusal, collect_if_due, system_memory_exhausted};
use large::{Large, LargeSpace};
use pointer::OwnedBox;

/// Object sizes beyond the evenly spaced ones, chosen to leave little of a block unused.
const BIG_SIZES: [usize; 16] =
    [320, 384, 448, 512, 640, 768, 896, 1040, 1344, 1696, 2160, 2704, 3600, 4624, 6480, 8112];
/// Smaller requests are granted without a look at the heap limit.
const TRIVIAL: usize = 1 << 20;
const MOST_ADOPTED: usize = 64 << 20;
const EVEN_CLASSES: usize = 16;
const MAP_CLASS: usize = EVEN_CLASSES + BIG_SIZES.len();
const MAP_BYTES: usize = 160;
const CLASSES: usize = MAP_CLASS + 1;

/// The size class of an object, unless it is large.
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
        MAP_CLASS => MAP_BYTES,
        _ => BIG_SIZES[class - EVEN_CLASSES],
    }
}

/// Free objects of one size. Allocation, in machine code too, takes objects at `cursor` and
/// moves it past them. If that would pass `limit`, it calls `allocate_slowly`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Default)]
struct SizeClass {
    /// The block that the run is in, and the end of its objects.
    current: Option<(&'static Block, usize)>,
    /// Blocks with old objects and long runs between them.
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
    /// Those that only the stress option asked for.
    pub stress_collections: u64,
    /// Those that marked on several threads.
    pub shared_collections: u64,
    pub gc_time: Duration,
}

pub struct Heap {
    pub runs: [Run; CLASSES],
    classes: [SizeClass; CLASSES],
    /// The free bytes of the fragmented blocks.
    wasted_bytes: usize,
    /// Those of all blocks that have old objects.
    pinned_bytes: usize,
    /// Blocks allocated from since the last collection, with the old bytes that they had then.
    touched: Vec<(&'static Block, usize)>,
    space: Space,
    map_space: Space,
    large: LargeSpace,
    remembered: Vec<HeapRef>,
    /// Objects with destructors.
    young_owned: Vec<HeapRef>,
    old_owned: Vec<HeapRef>,
    mark_stack: Vec<HeapRef>,
    /// Asked of the system at the first collection that could use them.
    marking_threads: Option<usize>,
    roots: roots::RootTable,
    /// The value that is waiting for its object.
    arriving: Option<*const dyn Trace>,
    /// Bytes handed out since the last collection, and how many start the next.
    young_bytes: usize,
    young_budget: usize,
    /// Those of the young bytes that do not count toward that.
    adopted_bytes: usize,
    /// Those of them that were in runs too short for the objects that were wanted together.
    passed_over_bytes: usize,
    /// The count of all allocated bytes at the last major collection.
    allocated_at_major: u64,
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
            wasted_bytes: 0,
            pinned_bytes: 0,
            touched: Vec::new(),
            space: Space::default(),
            map_space: Space::for_maps(),
            large: LargeSpace::default(),
            remembered: Vec::new(),
            young_owned: Vec::new(),
            old_owned: Vec::new(),
            mark_stack: Vec::new(),
            marking_threads: None,
            roots: roots::RootTable::default(),
            arriving: None,
            young_bytes: 0,
            young_budget: collect::MIN_YOUNG_BUDGET,
            adopted_bytes: 0,
            passed_over_bytes: 0,
            allocated_at_major: 0,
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

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// What counts toward the limit. Nothing moves, so the gaps between old objects do, beyond an allowance.
    fn held_bytes(&self) -> usize {
        self.old_bytes + self.pinned_bytes.saturating_sub(self.limit / 8 + (8 << 20))
    }

    /// An object's outside bytes have grown by this much. The next major collection counts them anew.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.old_bytes += bytes;
        self.young_bytes += bytes;
    }

    /// The next object takes over this much of the host's memory. The process does not grow by that, so a
    /// collection can wait until there is a good deal of it.
    pub(crate) fn adopt(&mut self, bytes: usize) {
        self.adopted_bytes = (self.adopted_bytes + bytes).min(MOST_ADOPTED).min(self.limit / 8);
    }

    /// The slow path of the write barrier: these bytes of the old object `owner` have changed.
    #[inline(never)]
    pub fn remember(&mut self, owner: HeapRef, bytes: Range<usize>) {
        let real = enclosing(owner);
        let barrier = &real.header().barrier;
        let carded = if real.kind() == Kind::Owned { None } else { Large::of(real) };
        if barrier.get() == Barrier::Remember {
            barrier.set(if carded.is_some() { Barrier::Card } else { Barrier::None });
            self.remembered.push(real);
        }
        if let Some(large) = carded
            && barrier.get() == Barrier::Card
            && !bytes.is_empty()
        {
            let shift = owner.address() - real.address();
            large.mark_cards(bytes.start + shift..bytes.end.saturating_add(shift));
        }
    }

    fn space_of(&mut self, class: usize) -> &mut Space {
        if class == MAP_CLASS { &mut self.map_space } else { &mut self.space }
    }

    /// Fragmented blocks are left alone for as long as they have no more free bytes than this.
    fn tolerated_waste(&self) -> usize {
        let room = if self.stress == 0 { self.limit.saturating_sub(self.old_bytes) } else { 0 };
        ((5 << 20) + self.old_bytes / 4).min(room / 4)
    }

    fn take_used_block(&mut self, class: usize) -> Option<&'static Block> {
        self.classes[class].available.pop().or_else(|| {
            // Runs that are all too short would use up every young generation without serving anything.
            let is_wanted =
                self.wasted_bytes > self.tolerated_waste() && self.passed_over_bytes <= self.young_bytes / 4;
            let block = self.classes[class].fragmented.pop_if(|_| is_wanted)?;
            self.wasted_bytes -= block::BLOCK_SIZE - block.old_bytes.get();
            Some(block)
        })
    }

    /// Finds a run with this many bytes.
    fn refill(&mut self, class: usize, bytes: usize) -> Option<()> {
        while self.runs[class].limit - self.runs[class].cursor < bytes {
            // A stack word may point at an object that was passed over, so each becomes a filler.
            let Run { cursor, limit } = self.runs[class];
            for object in (cursor..limit).step_by(class_size(class)) {
                // SAFETY: the objects of a run are free.
                unsafe { (object as *mut u64).write(Header::word(Kind::Filler, 0)) };
            }
            self.runs[class].cursor = limit;
            self.passed_over_bytes += limit - cursor;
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
                Some(block) => (block, block.old_bytes.get()),
                None => (self.space_of(class).take()?, 0),
            };
            self.pinned_bytes -= if old_bytes == 0 { 0 } else { block::BLOCK_SIZE - old_bytes };
            block.object_size.set(class_size(class));
            block.size_class.set(class);
            self.touched.push((block, old_bytes));
            let objects = block.objects();
            self.classes[class].current = Some((block, objects.end));
            run = block.free_run(objects.start, objects.end);
        }
        let Range { start, end } = run?;
        // Under stress every allocation, machine code's included, must come this way to be counted.
        let end = if self.stress == 0 { end } else { end.min(start + wanted) };
        self.runs[class] = Run { cursor: start, limit: end };
        trace::prefetch(start + 128);
        trace::prefetch(start + 256);
        self.young_bytes += end - start;
        Some(())
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for object in self.young_owned.drain(..).chain(self.old_owned.drain(..)) {
            // SAFETY: nothing uses the heap any more.
            unsafe { collect::finalize(object) };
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
/// No live object is in `bytes`.
unsafe fn poison(bytes: Range<usize>) {
    // SAFETY: the caller vouches for the range, and objects are made of words.
    unsafe { std::slice::from_raw_parts_mut(bytes.start as *mut u64, bytes.len() / 8).fill(0x0000_DEAD_DEAD_DEA0) }
}

impl Vm {
    /// Ends the script unless there is room for `bytes` more.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        if bytes < TRIVIAL || has_room_for(self, bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    /// Runs `work` with collection put off, so that it may keep objects anywhere.
    pub fn without_gc<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.heap.suspended += 1;
        let result = work(self);
        self.heap.suspended -= 1;
        result
    }

    /// Call after storing an object anywhere in `owner`.
    #[inline(always)]
    pub fn write_barrier<T>(&mut self, owner: Gc<T>) {
        range_barrier(self, owner.heap_ref(), 0..usize::MAX);
    }
}

/// Uninitialized memory for an object.
#[inline(always)]
fn allocate(vm: &mut Vm, bytes: usize) -> usize {
    if bytes <= EVEN_CLASSES * GRANULE { allocate_in(vm, (bytes - 1) / GRANULE) } else { allocate_big(vm, bytes) }
}

#[inline(always)]
fn allocate_in(vm: &mut Vm, class: usize) -> usize {
    let run = &mut vm.heap.runs[class];
    if run.cursor == run.limit {
        // SAFETY: whoever allocates in this module writes the object next.
        return unsafe { allocate_slowly(vm, class, 1) };
    }
    let object = run.cursor;
    run.cursor += class_size(class);
    object
}

/// Uninitialized memory for a few objects in a row, of a class whose run is too short. This may collect.
///
/// # Safety
/// As for `alloc_with_tail`, headers included.
#[inline(never)]
pub unsafe fn allocate_slowly(vm: &mut Vm, class: usize, count: usize) -> usize {
    let bytes = count * class_size(class);
    collect_if_due(vm, 0);
    if vm.heap.refill(class, bytes).is_none() {
        collect_after_refusal(vm);
        vm.heap.refill(class, bytes).unwrap_or_else(|| system_memory_exhausted(vm));
    }
    vm.heap.runs[class].cursor += bytes;
    vm.heap.runs[class].cursor - bytes
}

#[inline(never)]
fn allocate_big(vm: &mut Vm, bytes: usize) -> usize {
    if let Some(class) = size_class(bytes) {
        return allocate_in(vm, class);
    }
    collect_if_due(vm, bytes);
    vm.heap.young_bytes += bytes;
    if bytes >= TRIVIAL {
        // Free blocks cannot serve this, and would take the process past the limit.
        vm.heap.space.release_beyond(vm.heap.limit.saturating_sub(vm.heap.held_bytes() + vm.heap.young_bytes));
    }
    vm.heap.large.allocate(bytes).unwrap_or_else(|| {
        collect_after_refusal(vm);
        vm.heap.large.allocate(bytes).unwrap_or_else(|| system_memory_exhausted(vm))
    })
}

/// Moves an object with its own header into the heap.
#[inline(always)]
pub(crate) fn alloc<T: HeapType>(vm: &mut Vm, object: T) -> Gc<T> {
    // SAFETY: nothing is left uninitialized.
    unsafe { alloc_with_tail(vm, object, 0) }
}

/// As `alloc`, followed by `extra` uninitialized bytes.
///
/// # Safety
/// The caller writes those that the collector reads before the next allocation, and the rest before they are read.
#[inline(always)]
pub(crate) unsafe fn alloc_with_tail<T: HeapType>(vm: &mut Vm, object: T, extra: usize) -> Gc<T> {
    const { assert!(T::OFFSET == 0) };
    let address = allocate(vm, size_of::<T>() + extra);
    // SAFETY: the memory is fresh, aligned and big enough, and `object` carries its kind.
    unsafe {
        (address as *mut T).write(object);
        HeapRef::at(address).cast_unchecked()
    }
}

/// An object with this header word and holes after it, for the deoptimizer.
///
/// # Safety
/// The caller makes it a valid object of that kind before the next collection.
pub unsafe fn allocate_raw(vm: &mut Vm, header: u64, bytes: usize) -> HeapRef {
    let address = allocate(vm, bytes);
    // SAFETY: the memory is fresh, aligned and that long.
    unsafe {
        (address as *mut u8).write_bytes(0, bytes);
        (address as *mut u64).write(header);
        HeapRef::at(address)
    }
}

/// Runs `allocate` with the objects that `value` holds as roots, wherever it holds them.
#[inline(always)]
fn allocate_for(vm: &mut Vm, value: &impl Owned, allocate: impl FnOnce(&mut Vm) -> usize) -> usize {
    vm.heap.arriving = Some(value as &dyn Trace);
    let address = allocate(vm);
    vm.heap.arriving = None;
    address
}

/// Moves a Rust value into the heap.
pub fn alloc_owned<T: Owned>(vm: &mut Vm, value: T) -> Gc<T> {
    let outside = value.outside_bytes();
    vm.heap.young_bytes += outside;
    let address = allocate_for(vm, &value, |vm| {
        if outside != 0 {
            collect_if_due(vm, 0);
        }
        allocate(vm, size_of::<OwnedBox<T>>())
    });
    // SAFETY: the memory is fresh, aligned and big enough.
    let object = unsafe { write_owned(address, value) };
    vm.heap.young_owned.push(object.heap_ref());
    object
}

/// As `alloc_owned`, in the space where an object is born old and its low 32 bits identify it.
pub(crate) fn alloc_map<T: Owned>(vm: &mut Vm, map: T) -> Gc<T> {
    const { assert!(size_of::<OwnedBox<T>>() <= MAP_BYTES) };
    let address = allocate_for(vm, &map, |vm| allocate_in(vm, MAP_CLASS));
    // SAFETY: the memory is a fresh object of the class that is sized for maps.
    let map = unsafe {
        Block::containing(address).mark(address, false);
        write_owned(address, map)
    };
    vm.heap.remembered.push(map.heap_ref());
    vm.heap.young_owned.push(map.heap_ref());
    map
}

/// Whether `bytes` more fit under the heap limit, after a collection if need be.
pub fn has_room_for(vm: &mut Vm, bytes: usize) -> bool {
    let fits = |it: &Heap| bytes <= it.limit.saturating_sub(it.held_bytes() + it.young_bytes) && system_has(bytes);
    bytes < TRIVIAL || fits(&vm.heap) || {
        vm.collect(Collection::Major);
        fits(&vm.heap)
    }
}

/// Whether `Vm::spare_memory` could be made this large. Unless it is touched, it is only address space.
pub(crate) fn keep_spare(vm: &mut Vm, bytes: usize) -> bool {
    let grow = |vm: &mut Vm| {
        vm.spare_memory.try_reserve_exact(bytes).map(|()| vm.spare_wanted = vm.spare_wanted.max(bytes)).is_ok()
    };
    grow(vm) || {
        vm.collect(Collection::Major);
        grow(vm)
    }
}

#[inline(always)]
pub(crate) fn range_barrier(vm: &mut Vm, owner: HeapRef, bytes: Range<usize>) {
    if owner.header().barrier.get() != Barrier::None {
        vm.heap.remember(owner, bytes);
    }
}

/// Stores into a slot inside `owner`.
#[inline(always)]
pub(crate) fn write_slot(vm: &mut Vm, owner: HeapRef, slot: &std::cell::Cell<Value>, value: Value) {
    slot.set(value);
    if value.bits() & Value::NOT_HEAP_MASK == 0 {
        let offset = slot.as_ptr() as usize - owner.address();
        range_barrier(vm, owner, offset..offset + 8);
    }
}

/// # Safety
/// `address` is a fresh object big enough for the value.
unsafe fn write_owned<T: Owned>(address: usize, value: T) -> Gc<T> {
    // SAFETY: as the caller promises.
    unsafe {
        (address as *mut OwnedBox<T>).write(OwnedBox::new(value));
        HeapRef::at(address).cast_unchecked()
    }
}

/// The object that an `Interior` header is in, or else the object itself.
#[inline(always)]
pub(crate) fn enclosing(object: HeapRef) -> HeapRef {
    if object.kind() != Kind::Interior {
        return object;
    }
    // SAFETY: the word before such a header is its distance in words, unless it is the real header.
    unsafe {
        let before = *(object.address() as *const Value).sub(1);
        HeapRef::at(object.address() - 8 * before.as_int().unwrap_or(1) as usize)
    }
}
