//! Marking on several threads while the script waits, which needs no barrier of its own.
//!
//! 1. Whoever sets an object's mark is the only thread to trace it or to write its barrier byte.
//! 2. Tracing writes nothing else, and reads only the object and the plain fields of its map.
//! 3. A Rust value may share a `RefCell` with another, so only the engine's thread looks into one.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::{HeapRef, Tracer};

/// Starting a thread costs about as much as tracing a few thousand objects.
pub(super) const OBJECTS_BEFORE_SHARING: usize = 30_000;
/// Objects that a thread traces before it looks whether another wants work.
const BATCH: usize = 512;
/// More than this many threads mostly wait for memory.
const MOST_THREADS: usize = 4;

pub(super) fn available_threads() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}

/// Marked objects that pass from one thread to another.
#[derive(Default)]
struct Objects(Vec<HeapRef>);

// SAFETY: the rules at the top keep the threads apart, and no thread outlives the collection.
unsafe impl Send for Objects {}

#[derive(Default)]
struct Work {
    /// For any thread.
    spare: Objects,
    /// For the engine's thread: Rust values.
    postponed: Objects,
    weak: Objects,
    /// Threads that hold work of their own.
    busy: usize,
}

impl Work {
    fn is_finished(&self) -> bool {
        self.busy == 0 && self.spare.0.is_empty() && self.postponed.0.is_empty()
    }
}

#[derive(Default)]
struct Pool {
    work: Mutex<Work>,
    changed: Condvar,
    threads: usize,
    /// Whether a thread has nothing to do.
    is_wanted: AtomicBool,
}

impl Pool {
    fn lock(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Traces until no thread has work. The caller counts as busy.
    fn run(&self, tracer: &mut Tracer) {
        loop {
            while tracer.drain_some(BATCH) {
                if tracer.stack.len() > 1 && self.is_wanted.swap(false, Relaxed) {
                    // The oldest entries tend to lead to the most.
                    let half = tracer.stack.len() / 2;
                    self.lock().spare.0.extend(tracer.stack.drain(..half));
                    self.changed.notify_all();
                }
            }
            if !self.refill(tracer) {
                return;
            }
        }
    }

    /// Hands in what only the engine's thread can do, and waits for more work.
    fn refill(&self, tracer: &mut Tracer) -> bool {
        let mut work = self.lock();
        work.busy -= 1;
        work.weak.0.append(&mut tracer.weak);
        if let Some(postponed) = &mut tracer.postponed {
            work.postponed.0.append(postponed);
        }
        self.changed.notify_all();
        while !work.is_finished() {
            if tracer.postponed.is_none() {
                tracer.stack.append(&mut work.postponed.0);
            }
            if tracer.stack.is_empty() {
                tracer.stack.append(&mut work.spare.0);
            }
            if !tracer.stack.is_empty() {
                work.busy += 1;
                self.is_wanted.store(work.busy < self.threads, Relaxed);
                return true;
            }
            self.is_wanted.store(true, Relaxed);
            work = self.changed.wait(work).unwrap_or_else(PoisonError::into_inner);
        }
        false
    }
}

/// Traces all that is left, on this many threads in all.
pub(super) fn drain(tracer: &mut Tracer, threads: usize) {
    let (pool, major) = (Pool { threads, ..Pool::default() }, tracer.major);
    pool.lock().busy = 1;
    tracer.is_shared = threads > 1;
    let help = || {
        let mut tracer = Tracer::new(Vec::new(), major);
        (tracer.is_shared, tracer.postponed) = (true, Some(Vec::new()));
        pool.lock().busy += 1;
        // Only a broken heap makes tracing panic, and the others would wait for this thread for ever.
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pool.run(&mut tracer))).is_err() {
            std::process::abort();
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().name("marker".to_owned()).stack_size(256 << 10).spawn_scoped(scope, help);
        }
        pool.run(tracer);
    });
    tracer.is_shared = false;
    tracer.weak.append(&mut pool.lock().weak.0);
}
