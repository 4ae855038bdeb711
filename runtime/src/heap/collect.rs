//! One collection: find the roots, mark, forget what died, and size the generations.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::block::{BLOCK_SIZE, Block};
use super::large::Large;
use super::trace::is_marked;
use super::{Barrier, Heap, HeapRef, OWNED_OFFSET, Run, Tracer, parallel};
use crate::vm::{Termination, Vm};

/// About the size of a second-level cache, where short-lived objects are cheapest.
pub(super) const MIN_YOUNG_BUDGET: usize = 1 << 20;
const MAX_YOUNG_BUDGET: usize = 24 << 20;
pub(super) const MIN_OLD_BUDGET: usize = 12 << 20;
/// A fuller block has runs too short to be worth allocating from.
const REUSABLE_BELOW: usize = BLOCK_SIZE * 3 / 4;
/// In bytes, the average run that makes the slow path of allocation cheap enough.
const LONG_RUN: usize = 2048;
/// A major collection that only clears fragments waits for this many times the bytes that it may have to mark.
const ALLOCATED_PER_MARKED: u64 = 12;
/// Under stress, one collection in this many is major.
const STRESS_MAJOR_PERIOD: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
}

#[derive(Clone, Copy, Debug)]
pub struct CollectionEvent {
    pub kind: Collection,
    pub start: Instant,
    pub duration: Duration,
    pub live_bytes: usize,
}

/// # Safety
/// `object` is an owned object that nothing will use again.
pub(super) unsafe fn finalize(object: HeapRef) {
    // SAFETY: as the caller promises.
    unsafe { (object.owned_methods().drop)((object.address() + OWNED_OFFSET) as *mut u8) }
}

impl Vm {
    /// Collects now, unless collection is put off or the caller is not on the engine's stack.
    #[inline(never)]
    pub fn collect(&mut self, kind: Collection) {
        let (Some(stack_base), 0) = (self.stack.base_if_entered(), self.heap.suspended) else { return };
        let start = Instant::now();
        let major = kind == Collection::Major;
        self.heap.stop_allocating();

        // Which words are live objects is decided by the old marks, so this precedes clearing them.
        let mut found = Vec::new();
        with_registers_on_stack(|top| {
            scan_conservatively(self, top..stack_base, &mut found);
            if major {
                scan_for_map_ids(self, top..stack_base, &mut found);
            }
        });
        scan_conservatively(self, self.interpreter.live_words(), &mut found);

        let mut tracer = Tracer::new(std::mem::take(&mut self.heap.mark_stack), major);
        if major {
            self.heap.make_everything_young();
        }
        self.heap.trace_remembered(&mut tracer);
        if self.heap.verify && !major {
            self.heap.verify_barriers();
        }
        for object in found {
            tracer.heap_ref(object);
        }
        self.heap.roots.trace(&mut tracer);
        if let Some(value) = self.heap.arriving {
            // SAFETY: `allocate_for`, which is further up the stack, is borrowing it.
            unsafe { &*value }.trace(&mut tracer);
        }
        self.trace_roots(&mut tracer);
        self.heap.drain(&mut tracer);
        self.settle_weak(&mut tracer);
        self.heap.mark_stack = tracer.stack;

        self.forget_dead(kind, is_marked);
        let survived = self.heap.sweep();
        self.heap.resize(kind, survived, start.elapsed());
        if major && (self.heap.held_bytes() > self.heap.limit || self.heap.map_space.is_nearly_full()) {
            self.signals.request(Termination::HeapLimit);
        }
        let (duration, live_bytes) = (start.elapsed(), self.heap.old_bytes);
        self.heap.stats.gc_time += duration;
        if let Some(events) = &mut self.heap.events {
            events.push(CollectionEvent { kind, start, duration, live_bytes });
        }
    }
}

pub(super) fn collect_if_due(vm: &mut Vm, wanted: usize) {
    let heap = &mut vm.heap;
    // One large object can take the young generation far beyond its budget, and the heap beyond its limit.
    let mut major = heap.old_bytes >= heap.old_budget || heap.young_bytes >= heap.limit / 2;
    major |= heap.held_bytes() >= heap.limit;
    if heap.stress != 0 {
        heap.stress_countdown = heap.stress_countdown.saturating_sub(1);
        major |= heap.stats.collections % STRESS_MAJOR_PERIOD == STRESS_MAJOR_PERIOD - 1;
    }
    let is_forced = heap.stress != 0 && heap.stress_countdown == 0;
    if heap.young_bytes + wanted >= heap.young_budget + heap.adopted_bytes || is_forced {
        let before = heap.stats.collections;
        major |= heap.map_space.is_nearly_full() || heap.is_worth_clearing();
        vm.collect(if major { Collection::Major } else { Collection::Minor });
        if is_forced {
            vm.heap.stats.stress_collections += vm.heap.stats.collections - before;
        }
    }
}

/// The system refused memory: free what we can, and wind the script down on the spare.
pub(super) fn collect_after_refusal(vm: &mut Vm) {
    vm.collect(Collection::Major);
    vm.spare_memory = Vec::new();
    vm.signals.request(Termination::HeapLimit);
}

pub(super) fn system_memory_exhausted<T>(vm: &mut Vm) -> T {
    if let Some(exit) = vm.exit_without_memory {
        exit(vm);
    }
    std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; BLOCK_SIZE]>())
}

/// Rust code that is about to give an object a map may have kept only its id, or a header with it.
fn scan_for_map_ids(vm: &Vm, words: Range<usize>, found: &mut Vec<HeapRef>) {
    for address in words.step_by(4) {
        // SAFETY: as in `scan_conservatively`.
        let id = unsafe { (address as *const u32).read_volatile() };
        found.extend(vm.heap.map_space.address_of_id(id).and_then(|map| vm.heap.live_object_around(map)));
    }
}

fn scan_conservatively(vm: &Vm, words: Range<usize>, found: &mut Vec<HeapRef>) {
    for address in words.step_by(8) {
        // SAFETY: the range is part of a stack that we own. Volatile, as words may be unwritten.
        let word = unsafe { (address as *const usize).read_volatile() };
        if word >> 48 == 0 && word >= BLOCK_SIZE {
            let objects = [vm.heap.live_object_around(word), vm.tiers.code_at(word)];
            found.extend(objects.into_iter().flatten());
        }
    }
}

/// Calls `scan` with the lowest address of a stack that includes the callee-saved registers.
#[inline(never)]
fn with_registers_on_stack(scan: impl FnOnce(usize)) {
    let mut saved = [0usize; 20];
    // SAFETY: the instructions only store registers into `saved`, which is big enough.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx; mov [rax + 8], rbp; mov [rax + 16], r12",
            "mov [rax + 24], r13; mov [rax + 32], r14; mov [rax + 40], r15",
            in("rax") saved.as_mut_ptr(),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x9]", "stp x21, x22, [x9, 16]", "stp x23, x24, [x9, 32]",
            "stp x25, x26, [x9, 48]", "stp x27, x28, [x9, 64]", "str x29, [x9, 80]",
            "stp d8, d9, [x9, 96]", "stp d10, d11, [x9, 112]", "stp d12, d13, [x9, 128]", "stp d14, d15, [x9, 144]",
            in("x9") saved.as_mut_ptr(),
        );
    }
    scan(saved.as_ptr() as usize);
    std::hint::black_box(&saved);
}

impl Heap {
    pub(super) fn live_object_around(&self, address: usize) -> Option<HeapRef> {
        let object = match self.space.block_around(address).or_else(|| self.map_space.block_around(address)) {
            Some(block) => block.live_object_around(address),
            None => self.large.object_around(address),
        };
        // SAFETY: both spaces answer only with live objects.
        object.map(|address| unsafe { HeapRef::at(address) })
    }

    /// The few survivors of each minor collection are soon garbage, but they cut up the blocks until a major one.
    fn is_worth_clearing(&self) -> bool {
        let allocated = self.stats.bytes_allocated - self.allocated_at_major;
        let cost = self.old_bytes + MIN_YOUNG_BUDGET;
        self.wasted_bytes > self.tolerated_waste() * 3 / 4 && allocated > ALLOCATED_PER_MARKED * cost as u64
    }

    fn drain(&mut self, tracer: &mut Tracer) {
        // Under stress the major collections share even a little work, so that tests reach that code.
        let alone = if self.stress != 0 && tracer.major { 1 } else { parallel::OBJECTS_BEFORE_SHARING };
        if tracer.drain_some(alone) {
            let threads = *self.marking_threads.get_or_insert_with(parallel::available_threads);
            self.stats.shared_collections += u64::from(threads > 1);
            parallel::drain(tracer, threads);
        }
    }

    fn stop_allocating(&mut self) {
        self.stats = self.stats();
        for (class, run) in self.classes.iter_mut().zip(&mut self.runs) {
            if let Some((block, _)) = class.current.take() {
                block.watermark.set(run.cursor);
            }
            *run = Run::default();
        }
    }

    fn make_everything_young(&mut self) {
        for class in &mut self.classes {
            self.touched.extend(
                class
                    .available
                    .drain(..)
                    .chain(class.fragmented.drain(..))
                    .chain(class.full.drain(..))
                    .map(|block| (block, 0)),
            );
        }
        for (block, old_bytes) in &mut self.touched {
            block.clear_marks();
            *old_bytes = 0;
        }
        self.large.clear_marks();
        self.young_owned.append(&mut self.old_owned);
        (self.old_bytes, self.wasted_bytes, self.pinned_bytes) = (0, 0, 0);
    }

    fn trace_remembered(&mut self, tracer: &mut Tracer) {
        for object in self.remembered.drain(..) {
            let carded = object.header().barrier.replace(Barrier::Remember) == Barrier::Card;
            match Large::of(object) {
                // Taking a card clears it, which a major collection needs too.
                Some(large) if carded => {
                    for bytes in large.take_cards() {
                        if !tracer.major {
                            tracer.contents(object, bytes);
                        }
                    }
                }
                _ if tracer.major => {}
                _ => tracer.contents(object, 0..usize::MAX),
            }
        }
    }

    /// With the remembered objects traced, no old object may lead to an unmarked one.
    fn verify_barriers(&self) {
        let listed =
            self.classes.iter().flat_map(|class| class.available.iter().chain(&class.fragmented).chain(&class.full));
        let blocks = listed.copied().chain(self.touched.iter().map(|&(block, _)| block));
        let small = blocks.flat_map(|block| block.objects().step_by(block.object_size.get()));
        let mut probe = Tracer::new(Vec::new(), false);
        probe.lists_all = true;
        for address in small.chain(self.large.objects()) {
            // SAFETY: only the mark, which is outside the object, is read before we know it is alive.
            let object = unsafe { HeapRef::at(address) };
            if is_marked(object) && object.header().barrier.get() == Barrier::Remember {
                probe.contents(object, 0..usize::MAX);
                if let Some(missed) = probe.stack.first() {
                    panic!("no write barrier for the {} in an old {}", missed.type_name(), object.type_name());
                }
            }
        }
    }

    /// Runs destructors and refiles the touched blocks. Returns the bytes that became old.
    fn sweep(&mut self) -> usize {
        let mut survived = 0;
        for object in self.young_owned.drain(..) {
            if is_marked(object) {
                // SAFETY: the methods are the object's own.
                survived +=
                    unsafe { (object.owned_methods().outside_bytes)((object.address() + OWNED_OFFSET) as *const u8) };
                self.old_owned.push(object);
            } else {
                // SAFETY: the object is dead, and has just left the only list that had it.
                unsafe { finalize(object) };
            }
        }
        survived += self.large.sweep(self.stress != 0);
        // In reverse, so that the next cycle walks the same blocks in the same order.
        while let Some((block, old_bytes)) = self.touched.pop() {
            let (bytes, class) = (block.marked_bytes(), block.size_class.get());
            survived += bytes - old_bytes;
            block.old_bytes.set(bytes);
            if self.stress != 0 {
                poison_dead_objects(block);
            }
            block.watermark.set(0);
            self.pinned_bytes += if bytes == 0 { 0 } else { BLOCK_SIZE - bytes };
            match bytes {
                0 => self.space_of(class).give_back(block),
                _ if (BLOCK_SIZE - bytes) * block.object_size.get() / bytes >= LONG_RUN => {
                    self.classes[class].available.push(block)
                }
                1..REUSABLE_BELOW => {
                    self.wasted_bytes += BLOCK_SIZE - bytes;
                    self.classes[class].fragmented.push(block)
                }
                _ => self.classes[class].full.push(block),
            }
        }
        survived
    }

    fn resize(&mut self, kind: Collection, survived: usize, spent: Duration) {
        self.stats.collections += 1;
        self.old_bytes += survived;
        if kind == Collection::Major {
            self.stats.major_collections += 1;
            self.allocated_at_major = self.stats.bytes_allocated;
            self.old_budget = (self.old_bytes * 2).max(MIN_OLD_BUDGET).min(self.limit);
            self.space.release_beyond(self.old_budget.saturating_sub(self.old_bytes) + 2 * MAX_YOUNG_BUDGET);
        } else {
            // Survivors, deep stacks and remembered objects all make a collection slow, and all
            // cost less per byte allocated when collections are rarer.
            let bytes_per_micro = self.young_bytes / (spent.as_micros() as usize).max(1);
            self.young_budget = match bytes_per_micro {
                ..8_000 => self.young_budget * 2,
                64_000.. => self.young_budget * 3 / 4,
                _ => self.young_budget,
            };
        }
        self.young_budget = self.young_budget.min(MAX_YOUNG_BUDGET).min(self.limit / 8).max(MIN_YOUNG_BUDGET);
        (self.young_bytes, self.adopted_bytes, self.passed_over_bytes) = (0, 0, 0);
        self.stress_countdown = self.stress;
    }
}

fn poison_dead_objects(block: &Block) {
    let Range { mut start, end } = block.objects();
    while let Some(run) = block.free_run(start, end) {
        start = run.end;
        // SAFETY: a free run holds only dead objects, whose destructors have run.
        unsafe { super::poison(run) };
    }
}
