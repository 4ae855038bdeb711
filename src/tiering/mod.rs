//! When to compile, and what happens when compiled code is wrong.

use std::rc::Rc;
use std::time::Duration;

use fanjet_runtime::function::{Function, FunctionInfo};
use fanjet_runtime::heap::{CellRef, Gc, Tracer};
use fanjet_runtime::interpreter::FrameRef;
use fanjet_runtime::script::Source;
use fanjet_runtime::stack_trace::{NativeExit, StackFrame};
use fanjet_runtime::tier::{LoopOutcome, SourceKind, TierRequest, Tiers};
use fanjet_runtime::vm::{Result, Vm};

use crate::options::Options;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JitStats {
    pub compiles: u64,
    pub bailouts: u64,
    pub osr_entries: u64,
    pub eager_deopts: u64,
    pub lazy_deopts: u64,
    pub calls_inlined: u64,
    pub contexts_relaxed: u64,
    pub transitions_inserted: u64,
    pub compile_time: Duration,
}

pub(crate) struct Jit {
    options: Options,
}

impl Jit {
    pub fn new(options: Options) -> Rc<Jit> {
        Rc::new(Jit { options })
    }

    /// Called once, after `Vm::create` and outside `Vm::enter`.
    pub fn attach(self: &Rc<Self>, _: &mut Vm) {}

    pub fn stats(&self) -> JitStats {
        JitStats::default()
    }

    /// Called inside `Vm::enter` on every exit, before `stats`.
    pub fn finish(&self, _: &mut Vm) {}
}

impl Tiers for Jit {
    fn compile(&self, vm: &mut Vm, source: Rc<Source>, kind: SourceKind) -> Result<Gc<FunctionInfo>> {
        crate::frontend::compile(vm, source, kind, self.options.natives_syntax)
    }

    fn initial_budget(&self, _: &FunctionInfo) -> i32 {
        i32::MAX
    }

    fn function_is_hot(&self, _: &mut Vm, _: Gc<Function>) {}

    fn loop_is_hot(&self, _: &mut Vm, _: FrameRef) -> LoopOutcome {
        LoopOutcome::Continue
    }

    fn optimized_frames(&self, _: NativeExit, _: &mut Vec<StackFrame>, _: usize) {}

    fn code_at(&self, _: usize) -> Option<CellRef> {
        None
    }

    fn trace(&self, _: &mut Tracer) {}

    fn request(&self, _: &mut Vm, _: TierRequest, _: Gc<Function>) -> bool {
        false
    }
}
