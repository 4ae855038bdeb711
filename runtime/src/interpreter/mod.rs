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
mod resume;
mod step;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use frame::FrameRef;
pub use resume::{ResumedFrame, Resumption};

use crate::call::unpack_call;
use crate::feedback::{Feedback, MegamorphicCache, SiteTable};
use crate::function::{Body, Function, FunctionCell, FunctionInfo, FunctionKind};
use crate::heap::{CellRef, Collection, Gc, Tracer};
use crate::script::Source;
use crate::stack_trace::{NativeExit, StackFrame};
use crate::tier::SourceKind;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};
use errors::Origin;
use frame::{Invocation, Link, RegisterStack};

/// Optimized frames that are waiting for Rust or the interpreter. It lives on the native stack.
struct Activation {
    outer: *const Activation,
    exit: NativeExit,
    /// The innermost interpreter frame outside them.
    frame: FrameRef,
}

pub struct Interpreter {
    pub exit: NativeExit,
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

/// What is running, for a profiler. The words may be stale, so they are only good for looking up.
#[derive(Clone, Copy)]
pub struct Glimpse {
    /// The address of the `Feedback` of the innermost interpreter frame, or 0.
    pub feedback: usize,
    /// Whether that frame is the innermost of all.
    pub is_interpreting: bool,
    /// `NativeExit::site`, if the innermost frame is optimized and has called out.
    pub site: Option<usize>,
}

impl Interpreter {
    pub(crate) fn new() -> std::io::Result<Interpreter> {
        let stack = RegisterStack::new()?;
        Ok(Interpreter {
            exit: NativeExit::default(),
            loads: MegamorphicCache::new(),
            stores: MegamorphicCache::new(),
            sites: SiteTable::default(),
            frame: stack.bottom(),
            stack,
            activation: std::ptr::null(),
            last_throw: None,
        })
    }

    /// Safe in a signal handler, at any instruction of the engine's thread.
    ///
    /// # Safety
    /// `this` is the live interpreter of the calling thread.
    pub unsafe fn glimpse(this: *const Interpreter) -> Glimpse {
        // SAFETY: an activation may be half written, but it is on the stack and nothing in it is followed.
        unsafe {
            let (mut exit, frame) =
                ((&raw const (*this).exit).read_volatile(), (&raw const (*this).frame).read_volatile());
            let activation = (&raw const (*this).activation).read_volatile();
            let has_left = !activation.is_null()
                && (&raw const (*activation).frame).cast::<usize>().read_volatile() == frame.address();
            if has_left && exit.frame == 0 {
                exit = (&raw const (*activation).exit).read_volatile();
            }
            let (feedback, replaced) = frame.glimpse();
            let site = (exit.frame != 0).then_some(exit.site);
            Glimpse { feedback, is_interpreting: feedback != 0 && !replaced && !has_left && site.is_none(), site }
        }
    }

    /// The addresses of the register stack that are in use. They are scanned conservatively.
    pub(crate) fn live_words(&self) -> Range<usize> {
        self.stack.bottom().end()..self.frame.end()
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        if let Some((_, Origin::Frame(frame))) = &self.last_throw {
            tracer.cell(frame.function);
        }
    }

    pub(crate) fn forget_dead(&mut self, kind: Collection, alive: fn(CellRef) -> bool) {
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

impl Vm {
    /// Runs `call`, which may enter JavaScript, with the optimized frames so far set aside.
    #[inline(always)]
    pub fn in_activation(&mut self, call: impl FnOnce() -> Value) -> Value {
        self.with_activation(|_| call())
    }

    #[inline(always)]
    fn with_activation<R>(&mut self, call: impl FnOnce(&mut Vm) -> R) -> R {
        let interpreter = &mut self.interpreter;
        let saved = Activation { outer: interpreter.activation, exit: interpreter.exit, frame: interpreter.frame };
        interpreter.activation = &saved;
        interpreter.exit.frame = 0;
        let result = call(self);
        (self.interpreter.activation, self.interpreter.exit) = (saved.outer, saved.exit);
        result
    }

    /// Gives the cell bytecode and feedback, unless it is written in Rust.
    #[inline]
    pub fn prepare(&mut self, cell: Gc<FunctionCell>) -> Result<()> {
        if cell.feedback.get().is_some() { Ok(()) } else { self.make_feedback(cell) }
    }

    #[inline(never)]
    fn make_feedback(&mut self, cell: Gc<FunctionCell>) -> Result<()> {
        self.ensure_bytecode(cell)?;
        let info = cell.info.get();
        if let Some(bytecode) = info.bytecode.get() {
            let budget = self.tiers.initial_budget(cell);
            cell.feedback.get_or_init(|| Feedback::new(bytecode, info.parameter_count, budget));
        }
        Ok(())
    }

    pub(crate) fn ensure_bytecode(&mut self, cell: Gc<FunctionCell>) -> Result<()> {
        let compile = |vm: &mut Vm| {
            if let Body::SelfHosted(text) = cell.info.get().body {
                vm.parse_self_hosted(cell, text)?;
            }
            let info = cell.info.get();
            if let (Body::Source(body), None) = (&info.body, info.bytecode.get()) {
                let bytecode = body.compile(vm, info)?;
                info.bytecode.get_or_init(|| bytecode);
                vm.write_barrier(info);
            }
            Ok(())
        };
        self.without_gc(|vm| vm.in_realm(cell.realm, compile))
    }

    fn parse_self_hosted(&mut self, cell: Gc<FunctionCell>, text: &str) -> Result<()> {
        let stub = cell.info.get();
        let parsed = self.tiers.clone().compile(self, Source::new("native", text), SourceKind::SelfHosted)?;
        // SAFETY: the front end has just made it, and nothing borrows it.
        let info = unsafe { &mut *((parsed.address() + crate::heap::OWNED_OFFSET) as *mut FunctionInfo) };
        (info.name, info.length, info.builtin, info.per_site) = (stub.name, stub.length, stub.builtin, stub.per_site);
        if info.kind != FunctionKind::Generator {
            info.kind = FunctionKind::Method;
        }
        cell.info.set(parsed);
        self.write_barrier(cell);
        Ok(())
    }

    /// The cell of the closures that a prepared `parent` makes of `Bytecode::functions[index]`.
    #[inline]
    pub fn closure_cell(&mut self, parent: Gc<FunctionCell>, index: u32) -> Gc<FunctionCell> {
        let feedback = parent.feedback.get().expect("the parent is prepared");
        feedback.closure_cell(index).unwrap_or_else(|| {
            let info = parent.info.get().bytecode.get().expect("the parent is prepared").functions[index as usize];
            let cell = self.new_function_cell(info, parent.realm);
            feedback.closure_cells[index as usize].set(Some(cell));
            self.write_barrier(parent);
            cell
        })
    }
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
            vm.with_activation(|vm| {
                if vm.try_push(call, Link::Entry).is_none() {
                    vm.realm = callee.realm();
                    if !vm.push_slowly(call, Link::Entry)? {
                        return vm.invoke(callee, this, call.args, call.new_target);
                    }
                }
                Some(dispatch::run(vm)).filter(|&result| result != Value::EXCEPTION).ok_or(Thrown)
            })
        })
    }
}
