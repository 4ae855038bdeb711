//! An engine for unit tests, with neither a front end nor an optimizer.

use std::rc::Rc;

use crate::bytecode::Bytecode;
use crate::function::{self, Body, FeedbackCell, Function, FunctionInfo, LazyBody};
use crate::heap::{Gc, HeapRef, Tracer, alloc_owned};
use crate::interpreter::{self, FrameRef};
use crate::script::{Source, SourceKind};
use crate::stack_trace::{NativeExit, StackFrame};
use crate::string::empty_string;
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

struct Assembled(std::cell::Cell<Bytecode>);

impl LazyBody for Assembled {
    fn compile(&self, _: &mut Vm, _: Gc<FunctionInfo>) -> Result<Bytecode> {
        Ok(self.0.take())
    }
}

/// A prepared function whose parameters are r4 and r5.
pub fn assemble(vm: &mut Vm, bytecode: Bytecode) -> Gc<Function> {
    let body = Body::Source(Box::new(Assembled(Bytecode { register_count: 8, ..bytecode }.into())));
    let info = alloc_owned(vm, FunctionInfo { parameter_count: 2, ..FunctionInfo::new(empty_string(vm), body) });
    let function = function::instantiate(vm, info, vm.realm.native_context());
    interpreter::prepare(vm, function.cell).expect("nothing is compiled");
    function
}
