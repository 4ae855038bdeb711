//! How the runtime reaches the front end and the optimizer, neither of which it knows.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use crate::function::{FeedbackCell, Function, FunctionInfo};
use crate::heap::{HeapRef, Tracer};
use crate::interpreter::FrameRef;
use crate::regexp::machine::MachineCode;
use crate::regexp::program::Program;
use crate::script::{Source, SourceKind};
use crate::stack_trace::{NativeExit, StackFrame};
use crate::vm::prelude::*;

/// What became of an interpreter frame that was offered for on-stack replacement.
pub enum LoopOutcome {
    /// Keep interpreting at the frame's `pc`, which a deoptimization may have moved.
    Continue,
    /// Optimized code ran the function to its end.
    Returned(Value),
    /// The function ends with the pending exception; its handlers have had their turn.
    Threw,
    /// The instruction at the frame's `pc` threw the pending exception.
    Unwind,
}

/// What `%Name(…)` can ask of the optimizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TierRequest {
    OptimizeOnNextCall,
    OptimizeOsr,
    Deoptimize,
    NeverOptimize,
    IsOptimized,
    IsDraft,
}

pub trait Tiers: Any {
    /// Parses `source` and reports its early errors as a `SyntaxError`.
    fn compile(&self, vm: &mut Vm, source: Rc<Source>, kind: SourceKind) -> Result<Gc<FunctionInfo>>;

    /// The budget for fresh feedback. Calls and loop turns spend it, by bytecode length.
    fn initial_budget(&self, cell: Gc<FeedbackCell>) -> i32;

    /// The budget ran out as `function` was entered. This sets a new one, and may change the
    /// cell's entry, which the pending call then uses.
    fn function_is_hot(&self, vm: &mut Vm, function: Gc<Function>);

    /// The budget ran out on a back edge. The frame's `pc` is the loop's header.
    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef) -> LoopOutcome;

    /// Appends, innermost first, the optimized and inlined frames from `exit` outward, as far as
    /// the Rust code that entered them.
    fn optimized_frames(&self, exit: NativeExit, frames: &mut Vec<StackFrame>, limit: usize);

    /// The heap object for the code at this machine address, so that running code stays alive.
    fn code_at(&self, address: usize) -> Option<HeapRef>;

    /// Marks what queued compiles embed.
    fn trace(&self, tracer: &mut Tracer);

    fn request(&self, vm: &mut Vm, request: TierRequest, function: Gc<Function>) -> bool;

    /// After how many of the interpreter's steps a regular expression is hot.
    fn pattern_threshold(&self, _: &Program) -> i64 {
        i64::MAX
    }

    /// Starts to compile a hot regular expression for one width of text, unless it is to stay interpreted.
    fn compile_pattern(&self, _: Arc<Program>, _is_wide: bool) -> Option<Box<dyn MachineCode>> {
        None
    }
}
