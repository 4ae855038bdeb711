//! The stack that the engine runs on, its limit, and the way other threads stop a script.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use corosensei::stack::{DefaultStack, Stack};

use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// What JavaScript may use.
const SCRIPT_STACK: usize = 8 << 20;
/// Below the limit, for code that recurses without checking: the parser and the compilers.
const RESERVE: usize = 56 << 20;

/// Why a script is being ended. No `catch` or `finally` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Termination {
    Interrupted = 1,
    TimeLimit,
    HeapLimit,
    /// The host ends it, as for `process.exit`.
    Exit,
}

/// The only state that other threads touch.
#[derive(Default)]
pub struct Signals {
    /// Calls compare the stack pointer with this. A request for termination raises it above any
    /// stack, so that one comparison serves both.
    pub stack_limit: AtomicUsize,
    /// A `Termination`, or 0. Loops poll it.
    pub termination: AtomicU8,
}

impl Signals {
    /// Safe from any thread and from a signal handler. The first reason stands.
    pub fn request(&self, reason: Termination) {
        let _ = self.termination.compare_exchange(0, reason as u8, Ordering::SeqCst, Ordering::SeqCst);
        self.stack_limit.store(usize::MAX, Ordering::SeqCst);
    }

    #[inline(always)]
    pub fn termination(&self) -> Option<Termination> {
        use Termination::*;
        match self.termination.load(Ordering::Relaxed) {
            0 => None,
            raw => [Interrupted, TimeLimit, HeapLimit, Exit].into_iter().find(|&reason| reason as u8 == raw),
        }
    }

    #[inline]
    fn set_limit(&self, limit: usize) {
        // A host may enter millions of times a second, and an ordered store is slow.
        if self.stack_limit.load(Ordering::Relaxed) == limit {
            return;
        }
        self.stack_limit.store(limit, Ordering::SeqCst);
        if self.termination.load(Ordering::SeqCst) != 0 {
            self.stack_limit.store(usize::MAX, Ordering::SeqCst);
        }
    }
}

pub(crate) struct EngineStack {
    /// Away while the engine is running on it.
    memory: Option<DefaultStack>,
    base: usize,
}

impl EngineStack {
    pub fn new() -> std::io::Result<EngineStack> {
        let memory = DefaultStack::new(SCRIPT_STACK + RESERVE)?;
        Ok(EngineStack { base: memory.base().get(), memory: Some(memory) })
    }

    pub fn base_if_entered(&self) -> Option<usize> {
        self.memory.is_none().then_some(self.base)
    }
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer: usize;
    // SAFETY: this only reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

impl Vm {
    /// Runs `work` on the engine's stack, the only one that the collector scans. It may nest.
    /// A heap object that `work` captures or returns must be rooted.
    #[inline]
    pub fn enter<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        // Both stay where they are. Copying what was just written stalls the processor, at each step of the way.
        let (mut work, mut result) = (Some(work), None);
        self.on_own_stack(&mut |vm| result = work.take().map(|work| work(vm)));
        result.expect("the work has run")
    }

    fn on_own_stack(&mut self, work: &mut dyn FnMut(&mut Vm)) {
        let Some(mut memory) = self.stack.memory.take() else { return work(self) };
        self.signals.set_limit(self.stack.base - SCRIPT_STACK);
        let run = std::panic::AssertUnwindSafe(|| corosensei::on_stack(&mut memory, || work(self)));
        let result = std::panic::catch_unwind(run);
        self.stack.memory = Some(memory);
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Bytes left before the guard page, for recursion that cannot check as it goes.
    pub fn stack_room(&self) -> usize {
        stack_pointer().saturating_sub(self.stack.base - SCRIPT_STACK - RESERVE)
    }

    /// The addresses of the engine's stack.
    pub fn stack_range(&self) -> std::ops::Range<usize> {
        self.stack.base - SCRIPT_STACK - RESERVE..self.stack.base
    }

    /// Whether this code is running on the engine's stack, and not on one that a callback switched to.
    pub fn is_on_own_stack(&self) -> bool {
        (1..SCRIPT_STACK + RESERVE).contains(&self.stack_room())
    }

    /// Call before recursing. It also notices a request for termination.
    #[inline(always)]
    pub fn check_stack(&mut self) -> Result<()> {
        if self.may_recurse() { Ok(()) } else { Err(self.throw_stack_overflow()) }
    }

    #[inline(always)]
    pub fn may_recurse(&self) -> bool {
        stack_pointer() >= self.signals.stack_limit.load(Ordering::Relaxed)
    }

    /// What a failed stack check does.
    #[cold]
    pub fn throw_stack_overflow(&mut self) -> Thrown {
        self.poll().err().unwrap_or_else(|| self.throw_range_error("Maximum call stack size exceeded"))
    }

    /// Call now and then in any loop whose length a script chooses.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<()> {
        if self.signals.termination.load(Ordering::Relaxed) == 0 { Ok(()) } else { Err(Thrown) }
    }

    pub fn terminate(&mut self, reason: Termination) -> Thrown {
        self.signals.request(reason);
        Thrown
    }

    /// Ends a termination once it has unwound everything, so that scripts can run again.
    pub fn take_termination(&mut self) -> Option<Termination> {
        let reason = self.signals.termination()?;
        self.signals.termination.store(0, Ordering::SeqCst);
        self.signals.set_limit(self.stack.base - SCRIPT_STACK);
        self.exception = Value::HOLE;
        crate::heap::keep_spare(self, self.spare_wanted);
        Some(reason)
    }
}
