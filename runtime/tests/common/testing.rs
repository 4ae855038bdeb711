//! An engine for unit tests, with neither a front end nor an optimizer.

use std::rc::Rc;

use crate::function::{FeedbackCell, Function, FunctionInfo};
use crate::heap::{Gc, HeapRef, Tracer};
use crate::interpreter::FrameRef;
use crate::script::{Source, SourceKind};
use crate::stack_trace::{NativeExit, StackFrame};
use crate::tier::{LoopOutcome, TierRequest, Tiers};
use crate::vm::{Result, Vm, VmOptions};

struct NoTiers;

impl Tiers for NoTiers {
    fn compile(&self, vm: &mut Vm, _: Rc<Source>, _: SourceKind) -> Result<Gc<FunctionInfo>> {
        Err(vm.throw_syntax_error("there is no front end"))
    }

    fn initial_budget(&self, _: Gc<FeedbackCell>) -> i32 {
        i32::MAX
    }

    fn function_is_hot(&self, _: &mut Vm, _: Gc<Function>) {}

    fn loop_is_hot(&self, _: &mut Vm, _: FrameRef) -> LoopOutcome {
        LoopOutcome::Continue
    }

    fn optimized_frames(&self, _: NativeExit, _: &mut Vec<StackFrame>, _: usize) {}

    fn code_at(&self, _: usize) -> Option<HeapRef> {
        None
    }

    fn trace(&self, _: &mut Tracer) {}

    fn request(&self, _: &mut Vm, _: TierRequest, _: Gc<Function>) -> bool {
        false
    }
}

/// Runs `test` in an engine that verifies its barriers and poisons what it frees.
pub fn with_vm(test: impl FnOnce(&mut Vm)) {
    let options = VmOptions { gc_stress: u32::MAX, verify_heap: true, ..VmOptions::default() };
    Vm::create(&options, Rc::new(NoTiers)).expect("the system has memory").enter(test);
}
