//! Taking frames back from optimized code.

use super::frame::{Link, has_room_to_resume, push_resumed};
use super::{FrameRef, dispatch, errors, with_activation};
use crate::bytecode::{Instr, Reg};
use crate::function::Function;
use crate::tier::LoopOutcome;
use crate::vm::prelude::*;

pub struct ResumedFrame {
    /// It is prepared.
    pub function: Gc<Function>,
    pub pc: u32,
    /// All of them. A dead one may be any value that is alive, such as `undefined`.
    pub registers: Vec<Value>,
    /// The actual arguments, if it may still run `CreateArguments` or `CreateRest`.
    pub arguments: Option<Vec<Value>>,
    /// Set if it was entered by `new`: replaces a result that is not an object.
    pub receiver: Option<Value>,
}

/// What the innermost frame does first. Every other waits to complete its instruction.
#[derive(Clone, Copy)]
pub enum Resumption {
    /// It executes the instruction at its `pc`.
    Execute,
    /// That instruction has finished with this result.
    Complete(Value),
    /// That instruction threw the pending exception.
    Unwind,
}

impl FrameRef {
    /// Finishes the current instruction. For a compare-and-jump, `result` is the comparison's outcome.
    pub(super) fn complete(self, result: Value) {
        let (ip, instr) = (self.ip(), self.ip().instr());
        if let Some(dst) = instr.output() {
            self.set(dst, result);
        }
        self.set_ip(match (instr.as_branch(), instr) {
            (Some(branch), _) if (result == Value::TRUE) == branch.sense => ip.jump(branch.target),
            (_, &Instr::JumpLoop { target }) => ip.jump(target),
            _ => {
                assert!(instr.falls_through(), "{} cannot be completed", instr.name());
                ip.next()
            }
        });
    }

    fn overwrite(self, state: &ResumedFrame) {
        for index in 0..self.feedback().register_count {
            self.set(Reg(index), state.registers.get(usize::from(index)).copied().unwrap_or(Value::UNDEFINED));
        }
        self.set(Reg::CALLEE, state.function);
        // A context that the rest of the function never reads may have been dropped as dead.
        if self.get(Reg::CONTEXT).cast::<crate::context::Context>().is_none() {
            self.set(Reg::CONTEXT, state.function.context);
        }
        self.set_pc(state.pc);
    }
}

/// Pushes the frames, outermost first, and runs them until the outermost returns.
///
/// `Interpreter::exit` must by now lead only to the optimized frames that called these.
pub fn resume_frames(vm: &mut Vm, frames: Vec<ResumedFrame>, how: Resumption) -> Result<Value> {
    with_activation(vm, |vm| run_resumed(vm, &frames, how))
}

/// Overwrites the frame that entered OSR code with `frames[0]`, and runs only the others. The
/// dispatch loop that offered the frame carries on with it, so the stack does not grow.
pub fn resume_into(vm: &mut Vm, osr_frame: FrameRef, frames: Vec<ResumedFrame>, how: Resumption) -> LoopOutcome {
    let new_target = osr_frame.get(Reg::NEW_TARGET);
    osr_frame.overwrite(&frames[0]);
    osr_frame.set(Reg::NEW_TARGET, new_target);
    osr_frame.set_replaced(false);
    // OSR code is entered from Rust, so no optimized frame lies between it and its interpreter frame.
    vm.interpreter.exit.frame = 0;
    let how = match &frames[1..] {
        [] => how,
        inner => run_resumed(vm, inner, how).map_or(Resumption::Unwind, Resumption::Complete),
    };
    match how {
        Resumption::Execute => {}
        Resumption::Complete(result) => osr_frame.complete(result),
        Resumption::Unwind => return LoopOutcome::Unwind,
    }
    LoopOutcome::Continue
}

fn run_resumed(vm: &mut Vm, frames: &[ResumedFrame], how: Resumption) -> Result<Value> {
    let words = |state: &ResumedFrame| {
        let registers = state.function.cell.feedback.get().map_or(0, |feedback| feedback.register_count);
        usize::from(registers) + state.arguments.as_ref().map_or(0, Vec::len)
    };
    if !has_room_to_resume(vm, frames.len(), frames.iter().map(words).sum()) {
        return Err(vm.throw_stack_overflow());
    }
    for (depth, state) in frames.iter().enumerate() {
        let link = if depth == 0 { Link::Entry } else { Link::Complete };
        let frame = push_resumed(vm, state.function, state.arguments.as_deref().unwrap_or_default(), link);
        frame.overwrite(state);
        frame.set_receiver(state.receiver.unwrap_or(Value::HOLE));
    }
    match how {
        Resumption::Execute => {}
        Resumption::Complete(result) => vm.interpreter.frame.complete(result),
        Resumption::Unwind => errors::unwind(vm)?,
    }
    Some(dispatch::run(vm)).filter(|&result| result != Value::EXCEPTION).ok_or(Thrown)
}
