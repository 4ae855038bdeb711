//! How the runtime reaches the front end and the optimizer, neither of which it knows.

use std::any::Any;
use std::rc::Rc;

use crate::function::{Function, FunctionCell, FunctionInfo};
use crate::heap::{CellRef, Gc, Trace, Tracer};
use crate::interpreter::FrameRef;
use crate::script::Source;
use crate::stack_trace::{NativeExit, StackFrame};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// What a source text is. Each kind compiles to one function over the native context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A classic script. The function declares its globals and returns its completion value.
    Script,
    /// As `Script`, but lexical declarations are local and `var`s can be deleted.
    IndirectEval,
    /// The body of `function (exports, require, module, __filename, __dirname)`, called once.
    /// As under node, a source that redeclares one of those becomes an `EsModule`.
    CommonJs,
    /// An ES module that neither imports nor exports: a strict body without parameters, called once.
    EsModule,
    /// `(function anonymous(…\n) {\n…\n})` from the `Function` constructors, whose body must open at
    /// this byte offset. The result is that function itself.
    Dynamic { body_start: u32 },
    /// A strict function expression that is a built-in; the result is that function itself.
    /// It may call `%Name(…)`, and `x.$name` is the property keyed by an internal symbol.
    SelfHosted,
}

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
}

pub trait Tiers: Any {
    /// Parses `source` and reports its early errors as a `SyntaxError`.
    fn compile(&self, vm: &mut Vm, source: Rc<Source>, kind: SourceKind) -> Result<Gc<FunctionInfo>>;

    /// The budget for fresh feedback. Calls and loop turns spend it, by bytecode length.
    fn initial_budget(&self, cell: Gc<FunctionCell>) -> i32;

    /// The budget ran out as `function` was entered. This sets a new one, and may change the
    /// cell's entry, which the pending call then uses.
    fn function_is_hot(&self, vm: &mut Vm, function: Gc<Function>);

    /// The budget ran out on a back edge. The frame's `pc` is the loop's header.
    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef) -> LoopOutcome;

    /// Appends, innermost first, the optimized and inlined frames from `exit` outward, as far as
    /// the Rust code that entered them.
    fn optimized_frames(&self, exit: NativeExit, frames: &mut Vec<StackFrame>, limit: usize);

    /// The code cell that contains this machine address, so that running code stays alive.
    fn code_at(&self, address: usize) -> Option<CellRef>;

    /// Marks what queued compiles embed.
    fn trace(&self, tracer: &mut Tracer);

    fn request(&self, vm: &mut Vm, request: TierRequest, function: Gc<Function>) -> bool;
}

/// The optimizer's notes on one function cell. The runtime only keeps them alive.
#[derive(Default)]
pub struct TierState(pub Option<Box<dyn TierNotes>>);

pub trait TierNotes: Any + Trace {}

impl Trace for TierState {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(notes) = &self.0 {
            notes.trace(tracer);
        }
    }
}
