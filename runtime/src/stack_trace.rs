//! Walking the interleaved interpreter, optimized and inlined frames.

use crate::bytecode::Instr;
use crate::function::{Body, Function, FunctionInfo};
use crate::heap::{Gc, Owned, Trace, Tracer};
use crate::script::Location;
use crate::vm::Vm;

/// Where optimized code last called out. It stores both words before every call that can run
/// JavaScript or throw. A `frame` of 0 means that the innermost frame is not optimized.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct NativeExit {
    /// The frame pointer.
    pub frame: usize,
    /// Tells the optimizer which call it was.
    pub site: usize,
}

#[derive(Clone, Copy)]
pub struct StackFrame {
    pub function: Gc<FunctionInfo>,
    pub pc: u32,
    /// Whether it was entered by `new`.
    pub is_constructor: bool,
    /// The address of the closure, for as long as the call lasts.
    pub closure: Option<usize>,
}

impl Trace for StackFrame {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.function);
    }
}

impl Owned for StackFrame {}

impl StackFrame {
    pub(crate) fn is_call_of(&self, function: Gc<Function>) -> bool {
        // A call site may have its own copy of a built-in.
        self.function == function.info() && (self.closure == Some(function.address()) || self.function.per_site)
    }

    /// Whether it is waiting for a `new`.
    pub fn is_constructing(&self) -> bool {
        let instr = self.function.bytecode.get().and_then(|bytecode| bytecode.code.get(self.pc as usize));
        matches!(instr, Some(Instr::Construct { .. } | Instr::ConstructList { .. }))
    }

    /// Where it is in its source. A built-in is nowhere.
    pub fn location(&self) -> Option<Location> {
        let script = self.function.script.filter(|script| !script.is_builtin)?;
        let offset = *self.function.bytecode.get()?.positions.get(self.pc as usize)?;
        Some(Location { source: script.source.clone(), offset })
    }

    /// A trace leaves out the host's and the library's inner functions.
    pub(crate) fn is_shown(&self) -> bool {
        !self.function.is_builtin() || self.function.builtin.is_some()
    }

    /// What a trace calls the function.
    pub(crate) fn name(&self) -> String {
        let own = self.function.name.to_string();
        match (&self.function.body, self.function.builtin) {
            (_, Some(id)) => format!("{}.{own}", format!("{:?}", id.owner).replace("Prototype", "")),
            (Body::Source(body), _) if own.is_empty() || !self.is_constructor => body.frame_name(&own).unwrap_or(own),
            _ => own,
        }
    }

    /// What follows "at" in a trace.
    pub(crate) fn describe(&self) -> String {
        let name = self.name();
        let place = self.location().map_or_else(|| "<anonymous>".to_owned(), |place| place.to_string());
        match (self.is_constructor, name.is_empty()) {
            (true, true) => format!("new <anonymous> ({place})"),
            (true, false) => format!("new {name} ({place})"),
            (false, true) => place,
            (false, false) => format!("{name} ({place})"),
        }
    }
}

/// At most `limit` frames, innermost first. Built-ins written in Rust have none.
pub fn stack_frames(vm: &Vm, limit: usize) -> Vec<StackFrame> {
    let (mut frames, mut optimized, wanted) = (Vec::new(), Vec::new(), limit.saturating_add(1));
    for (exit, interpreted) in vm.interpreter.segments() {
        if exit.frame != 0 {
            let start = frames.len();
            vm.tiers.optimized_frames(exit, &mut frames, wanted);
            optimized.push(start..frames.len());
        }
        frames.extend(interpreted.take(wanted.saturating_sub(frames.len())));
        if frames.len() >= wanted {
            break;
        }
    }
    // Optimized code does not keep `new.target`, so its caller's instruction has to tell.
    for index in optimized.into_iter().flatten() {
        let constructed = frames.get(index + 1).is_some_and(StackFrame::is_constructing);
        frames[index].is_constructor |= constructed && frames[index].function.kind.is_constructor();
    }
    frames.truncate(limit);
    frames
}
