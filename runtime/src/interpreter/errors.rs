//! The errors that bytecode throws, where they were thrown, and the search for their handler.

use super::frame::Link;
use crate::describe::describe_quoted;
use crate::error::outside_subset;
use crate::function::FunctionKind;
use crate::script::Location;
use crate::stack_trace::{StackFrame, stack_frames};
use crate::string::JsString;
use crate::vm::prelude::*;

/// Globals that node has and the subset leaves out.
const GLOBALS_OUTSIDE_SUBSET: &str = "Intl Temporal Atomics SharedArrayBuffer WebAssembly fetch navigator \
    AbortController AbortSignal EventTarget Event Blob MessageChannel Worker WebSocket ReadableStream WritableStream";

/// What an error adds about a global, if node has it and the subset does not.
fn remark(name: &str) -> String {
    let is_outside = GLOBALS_OUTSIDE_SUBSET.split_whitespace().any(|known| known == name);
    if is_outside { format!(" ({})", outside_subset("it")) } else { String::new() }
}

/// How far out from built-ins to look for the script that is to blame.
const BUILTIN_FRAMES: usize = 16;

/// Where an exception was first thrown.
pub(super) enum Origin {
    Frame(StackFrame),
    Source(Location),
}

/// Records that the pending exception starts here.
pub(crate) fn note_throw(vm: &mut Vm) {
    let in_script = |frame: &StackFrame| !frame.function.is_builtin();
    let running = vm.interpreter.running_frame().map(|frame| frame.summary()).filter(in_script);
    let frame = running.or_else(|| stack_frames(vm, BUILTIN_FRAMES).into_iter().find(in_script));
    vm.interpreter.last_throw = frame.map(|frame| (vm.exception.bits(), Origin::Frame(frame)));
}

/// Throws an early error, whose place is in source that never ran.
pub fn throw_syntax_error_at(vm: &mut Vm, message: &str, location: Location) -> Thrown {
    let thrown = vm.throw_syntax_error(message);
    vm.interpreter.last_throw = Some((vm.exception.bits(), Origin::Source(location)));
    thrown
}

/// Says that the pending exception comes from `location`, unless it is an early error with a place of its own.
pub(crate) fn blame_source(vm: &mut Vm, location: Location) {
    if !matches!(vm.interpreter.last_throw, Some((bits, Origin::Source(_))) if bits == vm.exception.bits()) {
        vm.interpreter.last_throw = Some((vm.exception.bits(), Origin::Source(location)));
    }
}

/// Throws again what a `finally` held back, keeping the place of the first throw.
pub fn rethrow(vm: &mut Vm, exception: Value) -> Thrown {
    if vm.interpreter.last_throw.as_ref().is_none_or(|&(bits, _)| bits != exception.bits()) {
        return vm.throw(exception);
    }
    vm.exception = exception;
    Thrown
}

/// Where the latest exception was first thrown, if a script was running.
pub fn throw_location(vm: &Vm) -> Option<Location> {
    match &vm.interpreter.last_throw.as_ref()?.1 {
        Origin::Frame(frame) => frame.location(),
        Origin::Source(location) => Some(location.clone()),
    }
}

/// What the innermost frame's instruction should blame, if the front end named anything.
fn culprit(vm: &Vm) -> Option<String> {
    let frame = *stack_frames(vm, 1).first()?;
    let culprits = &frame.function.bytecode.get()?.culprits;
    Some(culprits[culprits.binary_search_by_key(&frame.pc, |&(pc, _)| pc).ok()?].1.to_string())
}

#[cold]
pub fn throw_not_callable(vm: &mut Vm, value: Value, construct: bool) -> Thrown {
    let class = stack_frames(vm, 1).pop().map(|frame| frame.function);
    let message = match (culprit(vm), class) {
        // Only `super(…)` constructs without a culprit.
        (None, Some(class)) if construct && !class.is_builtin() => {
            let name = |name: Gc<JsString>| (!name.is_empty()).then(|| name.to_string());
            let parent = value.as_function().and_then(|parent| name(parent.info().name));
            let class =
                if class.kind == FunctionKind::DerivedClass && parent.is_some() { name(class.name) } else { None };
            let (parent, class) = (parent.as_deref().unwrap_or("null"), class.as_deref().unwrap_or("anonymous class"));
            format!("Super constructor {parent} of {class} is not a constructor")
        }
        (culprit, _) => {
            let culprit = culprit.unwrap_or_else(|| describe_quoted(vm, value));
            format!("{culprit} is not a {}", if construct { "constructor" } else { "function" })
        }
    };
    vm.throw_type_error(message)
}

/// For a variable, or "this", that is read before it has a value.
#[cold]
pub fn throw_uninitialized(vm: &mut Vm, name: Value) -> Thrown {
    let name = vm.describe(name);
    vm.throw_reference_error(match name.as_str() {
        "this" => "Must call super constructor in derived class before accessing 'this' or returning from \
            derived constructor"
            .to_owned(),
        _ => format!("Cannot access '{name}' before initialization"),
    })
}

#[cold]
pub(super) fn throw_not_defined(vm: &mut Vm, key: Key) -> Thrown {
    let name = key.to_string();
    vm.throw_reference_error(format!("{name} is not defined{}", remark(&name)))
}

/// Pops frames until one handles the pending exception, and moves that one to its handler.
/// Fails after popping the frame that entered the dispatch loop.
#[inline(never)]
pub(super) fn unwind(vm: &mut Vm) -> Result<()> {
    loop {
        let frame = vm.interpreter.frame;
        let info = frame.function().info();
        if let Some(handler) = info.bytecode.get().and_then(|bytecode| bytecode.handler_at(frame.pc()))
            && let Ok(exception) = vm.catch(Thrown)
        {
            frame.set(handler.exception, exception);
            frame.set_pc(handler.target.0);
            return Ok(());
        }
        vm.interpreter.frame = frame.caller();
        if let Link::Entry = frame.link() {
            return Err(Thrown);
        }
    }
}
