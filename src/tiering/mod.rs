//! When to compile, and what happens when compiled code is wrong.

mod code;
mod compile;
mod deoptimizer;
mod notes;
mod policy;
mod routine;
mod worker;

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use fanjet_runtime::function::{FeedbackCell, Function, FunctionInfo};
use fanjet_runtime::heap::{Gc, HeapRef, Trace, Tracer};
use fanjet_runtime::interpreter::{FrameRef, ResumedFrame, Resumption};
use fanjet_runtime::regexp::machine::MachineCode;
use fanjet_runtime::regexp::program::Program;
use fanjet_runtime::script::{Source, SourceKind};
use fanjet_runtime::stack_trace::{NativeExit, StackFrame, stack_frames};
use fanjet_runtime::tier::{LoopOutcome, TierRequest, Tiers};
use fanjet_runtime::vm::{self, Vm};

pub(crate) use code::{Subject, Unit};
pub(crate) use routine::Routine;
pub(crate) use worker::processor_time;

use crate::backend::Backend;
use crate::compiler::Bailout;
use crate::inspect::{Ending, Event, Inspector};
use crate::options::Options;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JitStats {
    pub compiles: u64,
    pub bailouts: u64,
    pub osr_entries: u64,
    pub eager_deopts: u64,
    pub lazy_deopts: u64,
    /// Those of the eager and lazy ones that `--deopt-every` caused.
    pub forced_deopts: u64,
    pub regexps_compiled: u64,
    pub calls_inlined: u64,
    pub contexts_relaxed: u64,
    pub transitions_inserted: u64,
    pub loops_vectorized: u64,
    pub unboxed_calls: u64,
    /// On both threads.
    pub compile_time: Duration,
}

pub(crate) struct Jit {
    options: Options,
    inspector: Rc<Inspector>,
    stats: RefCell<JitStats>,
    /// These two are made when first needed, so that a short script pays for neither.
    backend: OnceCell<Result<Backend, Bailout>>,
    worker: OnceCell<Option<worker::Worker>>,
    jobs: RefCell<Vec<compile::Job>>,
    last_serial: Cell<u32>,
    registry: Rc<code::Registry>,
    /// Machine code counts this down for `--deopt-every`.
    deopt_countdown: Cell<u32>,
    /// What OSR code left as it returned. Nothing is allocated before it is taken.
    handed_back: Cell<Option<(Vec<ResumedFrame>, Resumption)>>,
}

impl Jit {
    pub fn new(options: Options) -> Rc<Jit> {
        Rc::new(Jit {
            inspector: Rc::new(Inspector::new(&options)),
            stats: RefCell::default(),
            backend: OnceCell::new(),
            worker: OnceCell::new(),
            jobs: RefCell::default(),
            last_serial: Cell::new(0),
            registry: Rc::default(),
            deopt_countdown: Cell::new(options.deopt_every),
            handed_back: Cell::new(None),
            options,
        })
    }

    /// Called once, after `Vm::create` and outside `Vm::enter`.
    pub fn attach(self: &Rc<Self>, vm: &mut Vm) {
        self.inspector.attach(vm);
        if self.inspector.wants_transitions() {
            let jit = self.clone();
            vm.transition_observer = Some(Rc::new(move |vm, from, to| {
                const BUILTIN_FRAMES: usize = 16;
                let location = stack_frames(vm, BUILTIN_FRAMES).iter().find_map(StackFrame::location);
                jit.inspector.observe(Event::Transition { from, to, location });
            }));
        }
    }

    pub fn stats(&self) -> JitStats {
        *self.stats.borrow()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn count(&self, update: impl FnOnce(&mut JitStats)) {
        update(&mut self.stats.borrow_mut());
    }

    /// Called inside `Vm::enter` on every exit, before `stats`.
    pub fn finish(&self, vm: &mut Vm, ending: Ending) {
        self.install_finished(vm);
        self.inspector.finish(vm, ending);
    }
}

/// A fault in a compiler costs only speed, since the interpreter can still run the function.
/// When verifying it ends the process, so that it cannot go unnoticed.
fn contain_panic<T>(verifying: bool, compile: impl FnOnce() -> Result<T, Bailout>) -> Result<T, Bailout> {
    catch_unwind(AssertUnwindSafe(compile))
        .unwrap_or_else(|_| if verifying { std::process::abort() } else { Err(Bailout("an internal error")) })
}

impl Tiers for Jit {
    fn compile(&self, vm: &mut Vm, source: Rc<Source>, kind: SourceKind) -> vm::Result<Gc<FunctionInfo>> {
        crate::frontend::compile(vm, source, kind, self.options.natives_syntax, None)
    }

    fn initial_budget(&self, cell: Gc<FeedbackCell>) -> i32 {
        self.inspector.observe(Event::Prepared { cell });
        self.budget_for(&cell.info.get())
    }

    fn function_is_hot(&self, vm: &mut Vm, function: Gc<Function>) {
        self.on_call(vm, function);
    }

    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef) -> LoopOutcome {
        self.on_loop(vm, frame)
    }

    fn optimized_frames(&self, exit: NativeExit, frames: &mut Vec<StackFrame>, limit: usize) {
        self.registry.walk(exit, frames, limit);
    }

    fn code_at(&self, address: usize) -> Option<HeapRef> {
        if !self.backend.get()?.as_ref().ok()?.memory.contains(address) {
            return None;
        }
        self.registry.code_at(address).map(Gc::heap_ref)
    }

    fn trace(&self, tracer: &mut Tracer) {
        for job in self.jobs.borrow().iter() {
            job.unit.trace(tracer);
        }
    }

    fn request(&self, _: &mut Vm, request: TierRequest, function: Gc<Function>) -> bool {
        self.on_request(request, function.cell)
    }

    fn pattern_threshold(&self, program: &Program) -> i64 {
        crate::regexp::threshold(self, program)
    }

    fn compile_pattern(&self, program: Arc<Program>, is_wide: bool) -> Option<Box<dyn MachineCode>> {
        crate::regexp::compile(self, program, is_wide)
    }
}
