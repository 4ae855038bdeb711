//! Marking: which objects an object holds.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::block::Block;
use super::large::Large;
use super::{Barrier, Gc, HeapRef, OWNED_OFFSET};
use crate::value::Value;
use crate::vm::Vm;

const QUEUE_LENGTH: usize = 16;
const SLICE_BYTES: usize = 8 << 10;

pub trait Trace {
    /// Gives `tracer` every object that this holds.
    fn trace(&self, tracer: &mut Tracer);
}

/// How to find what the objects of one kind hold.
#[derive(Clone, Copy)]
pub(crate) struct KindTracer {
    /// Marks at least what lies in these bytes of an object, which must be of the kind.
    pub trace: unsafe fn(HeapRef, &mut Tracer, Range<usize>),
    /// Whether `trace` keeps to the bytes, so that a large object can be traced in slices.
    pub is_divisible: bool,
}

impl KindTracer {
    pub const OWNED: KindTracer = KindTracer {
        trace: |object, tracer, _| match &mut tracer.postponed {
            Some(postponed) => postponed.push(object),
            // SAFETY: the object is of that kind, so its methods are for the value in it.
            None => unsafe { (object.owned_methods().trace)((object.address() + OWNED_OFFSET) as *const u8, tracer) },
        },
        is_divisible: false,
    };
}

/// A work list, so that marking a long chain does not recurse.
#[derive(Default)]
pub struct Tracer {
    pub(super) stack: Vec<HeapRef>,
    pub(super) major: bool,
    /// Whether every object that gets marked goes on the work list, where the verifier looks for it.
    pub(super) lists_all: bool,
    /// Whether other threads are marking too.
    pub(super) is_shared: bool,
    /// On a thread other than the engine's, the Rust values that it has marked and may not look into.
    pub(super) postponed: Option<Vec<HeapRef>>,
    /// Large objects, each with the offset that tracing has reached.
    unfinished: Vec<(HeapRef, usize)>,
    /// Objects whose contents are weak, which wait until all else is marked.
    pub(crate) weak: Vec<HeapRef>,
}

#[inline(always)]
pub(crate) fn is_marked(object: HeapRef) -> bool {
    match Large::of(object) {
        Some(large) => large.marked.load(Relaxed),
        // SAFETY: an object that is not large is in a block.
        None => unsafe { Block::containing(object.address()) }.is_marked(object.address()),
    }
}

#[inline(always)]
pub(super) fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("prefetcht0 [{0}]", "prefetcht0 [{0} + 63]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Returns whether the object was unmarked.
#[inline(always)]
fn mark(object: HeapRef, is_shared: bool) -> bool {
    match Large::of(object) {
        Some(large) => !large.marked.load(Relaxed) && !large.marked.swap(true, Relaxed),
        // SAFETY: an object that is not large is in a block.
        None => unsafe { Block::containing(object.address()) }.mark(object.address(), is_shared),
    }
}

impl Tracer {
    pub(super) fn new(stack: Vec<HeapRef>, major: bool) -> Tracer {
        Tracer { stack, major, ..Tracer::default() }
    }

    #[inline(always)]
    pub fn heap_ref(&mut self, object: HeapRef) {
        if mark(object, self.is_shared) {
            self.stack.push(object);
        }
    }

    /// Keeps a store that is known to hold no object, without reading it.
    #[inline(always)]
    pub(crate) fn numbers(&mut self, store: HeapRef) {
        match mark(store, self.is_shared) {
            true if self.lists_all => self.stack.push(store),
            true => store.header().barrier.set(Barrier::Remember),
            false => {}
        }
    }

    #[inline(always)]
    pub fn mark<T>(&mut self, object: Gc<T>) {
        self.heap_ref(object.heap_ref());
    }

    #[inline(always)]
    pub fn option<T>(&mut self, object: Option<Gc<T>>) {
        if let Some(object) = object {
            self.mark(object);
        }
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if let Some(object) = value.as_heap_ref() {
            self.heap_ref(object);
        }
    }

    #[inline(always)]
    pub fn values(&mut self, values: &[Value]) {
        for &value in values {
            self.value(value);
        }
    }

    #[inline(always)]
    pub(crate) fn slots(&mut self, slots: &[std::cell::Cell<Value>]) {
        for slot in slots {
            self.value(slot.get());
        }
    }

    /// Whether maps can die in this collection.
    #[inline(always)]
    pub fn is_major(&self) -> bool {
        self.major
    }

    /// Traces about this many objects. Returns whether work remains.
    pub(super) fn drain_some(&mut self, count: usize) -> bool {
        self.drain_until(count, |_, _| {});
        !self.stack.is_empty() || !self.unfinished.is_empty()
    }

    /// Traces everything that the marked objects lead to, and tells `note` of each object that it visits.
    pub(crate) fn drain_noting(&mut self, note: impl FnMut(&mut Tracer, HeapRef)) {
        self.drain_until(usize::MAX, note);
    }

    fn drain_until(&mut self, count: usize, mut note: impl FnMut(&mut Tracer, HeapRef)) {
        // Objects wait in a short queue while their memory arrives.
        let mut queue = [None; QUEUE_LENGTH];
        let (mut added, mut taken) = (0, 0);
        loop {
            while added - taken < QUEUE_LENGTH
                && added < count
                && let Some(object) = self.stack.pop()
            {
                prefetch(object.address());
                queue[added % QUEUE_LENGTH] = Some(object);
                added += 1;
            }
            let (object, bytes) = if let Some(object) = queue[taken % QUEUE_LENGTH].take() {
                taken += 1;
                note(self, object);
                (object, if Large::of(object).is_some() { self.take_slice(object, 0) } else { 0..usize::MAX })
            } else if added < count
                && let Some((object, start)) = self.unfinished.pop()
            {
                (object, self.take_slice(object, start))
            } else {
                return;
            };
            self.contents(object, bytes);
            // Last, because a read of the whole header would stall behind a write of one of its bytes.
            object.header().barrier.set(Barrier::Remember);
        }
    }

    /// The bytes of a large object to trace now. The rest wait, or the work list would grow as long as the object.
    #[cold]
    fn take_slice(&mut self, object: HeapRef, start: usize) -> Range<usize> {
        let (end, is_divisible) = (start + SLICE_BYTES, Vm::TRACERS[object.kind() as usize].is_divisible);
        if !is_divisible || Large::of(object).is_none_or(|large| large.size <= end) {
            return start..usize::MAX;
        }
        self.unfinished.push((object, end));
        start..end
    }

    /// Traces at least what lies in these bytes of the object.
    #[inline(always)]
    pub(super) fn contents(&mut self, object: HeapRef, bytes: Range<usize>) {
        // SAFETY: the row is that of the object's kind.
        unsafe { (Vm::TRACERS[object.kind() as usize].trace)(object, self, bytes) }
    }
}
