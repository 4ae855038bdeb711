//! The interpreter: the one tier below the optimizer, and the source of its feedback.
//!
//! `dispatch` is the loop, with the fast paths. What it cannot do goes to `step`, and from there to
//! `access` and `calls`, which fill the caches. `generic` has the same operations without a site,
//! and `resume` takes frames back from optimized code.

#![allow(unsafe_code)]

mod access;
mod arithmetic;
mod calls;
mod dispatch;
mod elements;
mod errors;
mod frame;
mod generic;
mod glimpse;
mod resume;
mod step;

use std::ops::Range;

pub use calls::list_in_place;
pub(crate) use errors::{blame_source, note_throw};
pub use errors::{rethrow, throw_location, throw_not_callable, throw_syntax_error_at, throw_uninitialized};
pub use frame::FrameRef;
pub use generic::{
    coerce_this, define_keyed, define_named, get_keyed, get_named, has_keyed, has_own, load_global, resolve_global,
    set_keyed, set_named, store_global,
};
pub use glimpse::{Glimpse, Step};
pub use resume::{ResumedFrame, Resumption, resume_frames, resume_into};

use crate::call::{self, unpack_call};
use crate::feedback::{Feedback, MegamorphicCache, SiteTable};
use crate::function::{Body, FeedbackCell, Function, FunctionInfo, FunctionKind, generate_bytecode, new_feedback_cell};
use crate::heap::{Collection, HeapRef, Tracer};
use crate::script::{Source, SourceKind};
use crate::stack_trace::{NativeExit, StackFrame};
use crate::vm::prelude::*;
use errors::Origin;
use frame::{Invocation, Link, RegisterStack, push_slowly, try_push};

/// Optimized frames that are waiting for Rust or the interpreter. It lives on the native stack.
struct Activation {
    outer: *const Activation,
    exit: NativeExit,
    /// The innermost interpreter frame outside them.
    frame: FrameRef,
}

pub struct Interpreter {
    pub exit: NativeExit,
    /// The frame pointer of the trampoline through which optimized code is calling a leaf, or 0.
    pub leaf_frame: usize,
    /// The megamorphic cache of loads, which machine code may probe.
    pub loads: MegamorphicCache,
    pub(crate) stores: MegamorphicCache,
    pub(crate) sites: SiteTable,
    /// The innermost frame, or the stack's bottom.
    frame: FrameRef,
    stack: RegisterStack,
    activation: *const Activation,
    /// The bits of the exception that was thrown last, and where.
    last_throw: Option<(u64, Origin)>,
}

impl Interpreter {
    pub(crate) fn new() -> std::io::Result<Interpreter> {
        let stack = RegisterStack::new()?;
        Ok(Interpreter {
            exit: NativeExit::default(),
            leaf_frame: 0,
            loads: MegamorphicCache::new(),
            stores: MegamorphicCache::new(),
            sites: SiteTable::default(),
            frame: stack.bottom(),
            stack,
            activation: std::ptr::null(),
            last_throw: None,
        })
    }

    /// The addresses of the register stack that are in use. They are scanned conservatively.
    pub(crate) fn live_words(&self) -> Range<usize> {
        self.stack.bottom().end()..self.frame.end()
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        if let Some((_, Origin::Frame(frame))) = &self.last_throw {
            tracer.mark(frame.function);
        }
    }

    pub(crate) fn forget_dead(&mut self, kind: Collection, alive: fn(HeapRef) -> bool) {
        self.loads.forget_dead(kind, alive);
        self.stores.forget_dead(kind, alive);
        self.sites.forget_dead(kind, alive);
    }

    /// The innermost frame, if that is the interpreter's.
    fn running_frame(&self) -> Option<FrameRef> {
        let (exit, frame, end) = self.raw_segments().find(|&(exit, frame, end)| exit.frame != 0 || frame != end)?;
        (exit.frame == 0 && frame != end && !frame.is_replaced()).then_some(frame)
    }

    fn raw_segments(&self) -> impl Iterator<Item = (NativeExit, FrameRef, FrameRef)> {
        // SAFETY: an activation is unlinked before it leaves the native stack.
        let outer = |link: *const Activation| unsafe { link.as_ref() };
        let innermost = (self.exit, self.frame, outer(self.activation));
        std::iter::successors(Some(innermost), move |&(.., next)| next.map(|it| (it.exit, it.frame, outer(it.outer))))
            .map(|(exit, frame, next)| (exit, frame, next.map_or(self.stack.bottom(), |next| next.frame)))
    }

    /// The stack from the inside out: runs of optimized frames, each followed by interpreted ones.
    pub(crate) fn segments(&self) -> impl Iterator<Item = (NativeExit, impl Iterator<Item = StackFrame>)> {
        self.raw_segments().map(|(exit, first, end)| {
            let frames = std::iter::successors(Some(first), move |&frame| (frame != end).then(|| frame.caller()));
            (exit, frames.filter(move |&frame| frame != end && !frame.is_replaced()).map(FrameRef::summary))
        })
    }
}

/// Runs `call`, which may enter JavaScript, with the optimized frames so far set aside.
#[inline(always)]
pub fn in_activation(vm: &mut Vm, call: impl FnOnce() -> Value) -> Value {
    with_activation(vm, |_| call())
}

#[inline(always)]
fn with_activation<R>(vm: &mut Vm, call: impl FnOnce(&mut Vm) -> R) -> R {
    let interpreter = &mut vm.interpreter;
    let saved = Activation { outer: interpreter.activation, exit: interpreter.exit, frame: interpreter.frame };
    interpreter.activation = &saved;
    interpreter.exit.frame = 0;
    let result = call(vm);
    (vm.interpreter.activation, vm.interpreter.exit) = (saved.outer, saved.exit);
    result
}

/// Gives the cell bytecode and feedback, unless it is written in Rust.
#[inline]
pub fn prepare(vm: &mut Vm, cell: Gc<FeedbackCell>) -> Result<()> {
    if cell.feedback.get().is_some() { Ok(()) } else { make_feedback(vm, cell) }
}

#[inline(never)]
fn make_feedback(vm: &mut Vm, cell: Gc<FeedbackCell>) -> Result<()> {
    ensure_bytecode(vm, cell)?;
    let info = cell.info.get();
    if let Some(bytecode) = info.bytecode.get() {
        let budget = vm.tiers.initial_budget(cell);
        let feedback = cell.feedback.get_or_init(|| Feedback::new(bytecode, info.parameter_count, budget));
        vm.heap.charge(bytecode.outside_bytes() + feedback.outside_bytes());
    }
    Ok(())
}

pub(crate) fn ensure_bytecode(vm: &mut Vm, cell: Gc<FeedbackCell>) -> Result<()> {
    let compile = |vm: &mut Vm| {
        if let Body::SelfHosted(function) = cell.info.get().body {
            parse_self_hosted(vm, cell, &function.text())?;
        }
        generate_bytecode(vm, cell.info.get())
    };
    vm.without_gc(|vm| vm.in_realm(cell.realm, compile))
}

fn parse_self_hosted(vm: &mut Vm, cell: Gc<FeedbackCell>, text: &str) -> Result<()> {
    let stub = cell.info.get();
    let parsed = vm.tiers.clone().compile(vm, Source::new("native", text), SourceKind::SelfHosted)?;
    // SAFETY: the front end has just made it, and nothing borrows it.
    let info = unsafe { &mut *((parsed.address() + crate::heap::OWNED_OFFSET) as *mut FunctionInfo) };
    (info.name, info.length, info.builtin, info.per_site) = (stub.name, stub.length, stub.builtin, stub.per_site);
    if info.kind != FunctionKind::Generator {
        info.kind = FunctionKind::Method;
    }
    cell.info.set(parsed);
    vm.write_barrier(cell);
    Ok(())
}

/// The cell of the closures that a prepared `parent` makes of `Bytecode::functions[index]`.
#[inline]
pub fn closure_cell(vm: &mut Vm, parent: Gc<FeedbackCell>, index: u32) -> Gc<FeedbackCell> {
    let feedback = parent.feedback.get().expect("the parent is prepared");
    feedback.closure_cell(index).unwrap_or_else(|| {
        let info = parent.info.get().bytecode.get().expect("the parent is prepared").functions[index as usize];
        let cell = new_feedback_cell(vm, info, parent.realm);
        feedback.closure_cells[index as usize].set(Some(cell));
        vm.write_barrier(parent);
        cell
    })
}

#[inline(never)]
pub(crate) unsafe extern "C" fn interpreter_entry(
    callee: Gc<Function>,
    this: Value,
    count: u32,
    a: Value,
    b: Value,
    c: Value,
) -> Value {
    // SAFETY: this is an entry.
    unsafe {
        unpack_call(callee, this, count, [a, b, c], |vm, call| {
            let call = Invocation { callee, this, new_target: call.new_target, args: call.args };
            with_activation(vm, |vm| {
                if try_push(vm, call, Link::Entry).is_none() {
                    vm.realm = callee.realm();
                    if !push_slowly(vm, call, Link::Entry)? {
                        return call::invoke(vm, callee, this, call.args, call.new_target);
                    }
                }
                Some(dispatch::run(vm)).filter(|&result| result != Value::EXCEPTION).ok_or(Thrown)
            })
        })
    }
}
