//! Frames, and the stack that they live on.
//!
//! ```text
//! bottom │ header │ registers… │ header │ registers… │ → the limit │ reserve
//! ```
//!
//! A `FrameRef` is used only while its frame is on the stack. Linking has checked every register
//! operand against the frame's size, so access to them is unchecked.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::bytecode::{Args, Reg};
use crate::call::Entry;
use crate::context::Context;
use crate::feedback::{Feedback, Ip};
use crate::function::{FeedbackCell, Function};
use crate::heap::{HeapRef, Mapping};
use crate::stack_trace::StackFrame;
use crate::vm::prelude::*;

/// What calls may use.
const STACK_BYTES: usize = 6 << 20;
/// Beyond the limit, for frames that optimized code hands back and for `push`'s overrun.
const RESERVE_BYTES: usize = 10 << 20;
/// Registers are cleared this many at a time.
const CLEAR_STRIDE: usize = 4;

/// What becomes of a frame's result.
#[derive(Clone, Copy)]
pub(super) enum Link {
    /// It goes to this register of the caller, which moves on.
    Output(Reg),
    /// Likewise, but the frame's `receiver` replaces what is not an object.
    Construct(Reg),
    /// It completes the caller's instruction, whichever that is.
    Complete,
    /// It leaves the dispatch loop.
    Entry,
}

#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub callee: Gc<Function>,
    pub this: Value,
    pub new_target: Value,
    /// They stay where they are until the callee has made its `arguments` and rest parameter.
    pub args: &'a [Value],
}

#[repr(C)]
struct Header {
    caller: FrameRef,
    /// Stale while the dispatch loop is in a fast path.
    ip: Cell<Ip>,
    feedback: NonNull<Feedback>,
    end: usize,
    args: *const Value,
    argument_count: u32,
    link: Link,
    /// Replaces a result that is not an object, unless it is the hole.
    receiver: Cell<Value>,
    /// Whether optimized code is running in this frame's place.
    replaced: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct FrameRef(NonNull<Header>);

pub(super) struct RegisterStack {
    start: NonNull<Header>,
    limit: usize,
    _memory: Mapping,
}

impl RegisterStack {
    pub fn new() -> std::io::Result<RegisterStack> {
        let memory = Mapping::new(STACK_BYTES + RESERVE_BYTES).ok_or_else(std::io::Error::last_os_error)?;
        let raw = memory.range().start;
        let start = NonNull::new(raw as *mut Header).expect("no mapping is at 0");
        // SAFETY: the mapping has room for a header. Only this field of the bottom one is ever read.
        unsafe { (&raw mut (*start.as_ptr()).end).write(raw + size_of::<Header>()) };
        Ok(RegisterStack { start, limit: raw + STACK_BYTES, _memory: memory })
    }

    /// What the outermost frame has for a caller.
    #[inline(always)]
    pub fn bottom(&self) -> FrameRef {
        FrameRef(self.start)
    }
}

impl FrameRef {
    #[inline(always)]
    fn header<'a>(self) -> &'a Header {
        // SAFETY: the frame is on the stack, and is not the bottom.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(super) fn end(self) -> usize {
        // SAFETY: even the bottom has this field.
        unsafe { (*self.0.as_ptr()).end }
    }

    #[inline(always)]
    pub fn registers(self) -> *mut Value {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    pub fn register_values(self) -> Vec<Value> {
        self.args(Args { first: Reg::CALLEE, count: self.feedback().register_count }).to_vec()
    }

    #[inline(always)]
    pub(super) fn get(self, reg: Reg) -> Value {
        // SAFETY: the register is in the frame.
        unsafe { self.registers().add(reg.index()).read() }
    }

    #[inline(always)]
    pub(super) fn set(self, reg: Reg, value: impl Into<Value>) {
        // SAFETY: the register is in the frame.
        unsafe { self.registers().add(reg.index()).write(value.into()) }
    }

    /// Registers that an instruction reads. Nothing writes them until it completes.
    #[inline(always)]
    pub(super) fn args<'a>(self, args: Args) -> &'a [Value] {
        // SAFETY: the registers are in the frame.
        unsafe { std::slice::from_raw_parts(self.registers().add(args.first.index()), args.count.into()) }
    }

    /// The actual arguments, until the function's first instructions are over.
    pub(super) fn arguments<'a>(self) -> &'a [Value] {
        // SAFETY: `Invocation::args` lasts that long.
        unsafe { std::slice::from_raw_parts(self.header().args, self.header().argument_count as usize) }
    }

    #[inline(always)]
    pub fn function(self) -> Gc<Function> {
        // SAFETY: this register always holds the function.
        unsafe { HeapRef::at(self.get(Reg::CALLEE).bits() as usize).cast_unchecked() }
    }

    #[inline(always)]
    pub(super) fn cell(self) -> Gc<FeedbackCell> {
        self.function().cell
    }

    #[inline(always)]
    pub(super) fn context(self) -> Gc<Context> {
        // SAFETY: this register always holds a context.
        unsafe { HeapRef::at(self.get(Reg::CONTEXT).bits() as usize).cast_unchecked() }
    }

    #[inline(always)]
    pub(super) fn feedback<'a>(self) -> &'a Feedback {
        // SAFETY: the function keeps its feedback alive and in place.
        unsafe { self.header().feedback.as_ref() }
    }

    #[inline(always)]
    pub(super) fn caller(self) -> FrameRef {
        self.header().caller
    }

    #[inline(always)]
    pub(super) fn link(self) -> Link {
        self.header().link
    }

    #[inline(always)]
    pub(super) fn ip(self) -> Ip {
        self.header().ip.get()
    }

    #[inline(always)]
    pub(super) fn set_ip(self, ip: Ip) {
        self.header().ip.set(ip);
    }

    pub fn pc(self) -> u32 {
        self.feedback().code.pc_of(self.ip())
    }

    pub fn set_pc(self, pc: u32) {
        self.set_ip(self.feedback().code.at(pc));
    }

    #[inline(always)]
    pub(super) fn set_receiver(self, receiver: Value) {
        self.header().receiver.set(receiver);
    }

    /// What the caller gets when the frame returns `result`.
    #[inline(always)]
    pub(super) fn final_result(self, result: Value) -> Value {
        let receiver = self.header().receiver.get();
        if receiver.is_hole() || result.is_object() { result } else { receiver }
    }

    pub(super) fn is_replaced(self) -> bool {
        self.header().replaced.get()
    }

    pub(super) fn set_replaced(self, replaced: bool) {
        self.header().replaced.set(replaced);
    }

    pub(super) fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// Its saved instruction, whether it is replaced, and its caller, even if it is half pushed or the bottom.
    pub(super) fn glimpse(self, bottom: FrameRef) -> (usize, bool, Option<FrameRef>) {
        let header = self.0.as_ptr();
        // SAFETY: the header is in the mapping, which starts as zeros, and any bits make an integer.
        let (instruction, replaced, caller) = unsafe {
            (
                (&raw const (*header).ip).cast::<usize>().read_volatile(),
                (&raw const (*header).replaced).cast::<u8>().read_volatile(),
                (&raw const (*header).caller).cast::<*mut Header>().read_volatile(),
            )
        };
        let is_frame = caller.is_aligned() && (bottom.address()..self.address()).contains(&caller.addr());
        (instruction, replaced != 0, if is_frame { NonNull::new(caller).map(FrameRef) } else { None })
    }

    pub(super) fn summary(self) -> StackFrame {
        let function = self.function().info();
        let is_constructor = function.kind.is_constructor() && self.get(Reg::NEW_TARGET).is_object();
        StackFrame { function, pc: self.pc(), is_constructor, closure: Some(self.function().address()) }
    }
}

#[inline(always)]
pub(super) fn is_interpreted(cell: Gc<FeedbackCell>) -> bool {
    std::ptr::fn_addr_eq(cell.entry.get(), super::interpreter_entry as Entry)
}

/// The end of a new frame with this many words.
#[inline(always)]
fn end_of_next_frame(vm: &Vm, words: usize) -> usize {
    vm.interpreter.frame.end() + size_of::<Header>() + words * size_of::<Value>()
}

/// Pushes a header. The caller has checked `end`, and fills the registers.
#[inline(always)]
fn push_header(vm: &mut Vm, feedback: &Feedback, end: usize, args: &[Value], link: Link) -> FrameRef {
    let caller = vm.interpreter.frame;
    let header = Header {
        caller,
        ip: Cell::new(feedback.code.start()),
        feedback: feedback.into(),
        end,
        args: args.as_ptr(),
        argument_count: args.len() as u32,
        link,
        receiver: Cell::new(Value::HOLE),
        replaced: Cell::new(false),
    };
    // SAFETY: the memory up to `end` is in the mapping, and above every frame.
    unsafe {
        let at = NonNull::new_unchecked(caller.end() as *mut Header);
        at.write(header);
        vm.interpreter.frame = FrameRef(at);
        FrameRef(at)
    }
}

#[inline(always)]
fn push(vm: &mut Vm, call: Invocation<'_>, feedback: &Feedback, end: usize, link: Link) -> FrameRef {
    feedback.invocations.set(feedback.invocations.get().saturating_add(1));
    let passed = call.args.len().min(feedback.parameter_count.into());
    let frame = push_header(vm, feedback, end, call.args, link);
    frame.set(Reg::CALLEE, call.callee);
    frame.set(Reg::CONTEXT, call.callee.context);
    frame.set(Reg::NEW_TARGET, call.new_target);
    frame.set(Reg::THIS, call.this);
    // SAFETY: the parameters are in the frame, and the reserve takes what clearing overruns.
    // The writes are volatile, or these short loops would become long vectorized ones.
    unsafe {
        let mut next = frame.registers().add(Reg::FIRST_PARAMETER.index());
        for index in 0..passed {
            next.write_volatile(*call.args.get_unchecked(index));
            next = next.add(1);
        }
        while (next as usize) < end {
            (0..CLEAR_STRIDE).for_each(|index| next.add(index).write_volatile(Value::UNDEFINED));
            next = next.add(CLEAR_STRIDE);
        }
    }
    frame
}

/// Pushes a frame for a callee that is interpreted, prepared and not yet hot, if there is room.
#[inline(always)]
pub(super) fn try_push(vm: &mut Vm, call: Invocation<'_>, link: Link) -> Option<FrameRef> {
    let cell = call.callee.cell;
    let feedback = cell.feedback.get()?;
    if !is_interpreted(cell) {
        return None;
    }
    let end = end_of_next_frame(vm, feedback.register_count.into());
    let ready = end <= vm.interpreter.stack.limit && vm.poll().is_ok();
    (ready && feedback.spend(feedback.code.length() as i32)).then(|| push(vm, call, feedback, end, link))
}

/// Does whatever kept `try_push` from an interpreted callee. Returns whether it pushed a frame:
/// if not, the callee has just got a better entry.
#[inline(never)]
pub(super) fn push_slowly(vm: &mut Vm, call: Invocation<'_>, link: Link) -> Result<bool> {
    let cell = call.callee.cell;
    vm.check_stack()?;
    super::prepare(vm, cell)?;
    let feedback = cell.feedback.get().expect("an interpreted function has bytecode");
    let end = end_of_next_frame(vm, feedback.register_count.into());
    if end > vm.interpreter.stack.limit {
        return Err(vm.throw_stack_overflow());
    }
    if is_interpreted(cell) && !feedback.spend(feedback.code.length() as i32) {
        vm.tiers.clone().function_is_hot(vm, call.callee);
        if !is_interpreted(cell) {
            return Ok(false);
        }
    }
    push(vm, call, feedback, end, link);
    Ok(true)
}

/// Whether `frames` more, of `words` in all, fit with the help of the reserve.
pub(super) fn has_room_to_resume(vm: &Vm, frames: usize, words: usize) -> bool {
    end_of_next_frame(vm, words) + frames * size_of::<Header>() <= vm.interpreter.stack.limit + RESERVE_BYTES
}

/// Pushes a frame of a prepared function, for the caller to fill. Its arguments follow it.
pub(super) fn push_resumed(vm: &mut Vm, function: Gc<Function>, args: &[Value], link: Link) -> FrameRef {
    let feedback = function.cell.feedback.get().expect("optimized functions are prepared");
    let words = usize::from(feedback.register_count) + args.len();
    assert!(has_room_to_resume(vm, 0, words));
    let end = end_of_next_frame(vm, words);
    // SAFETY: these are the last words of the new frame, which is in the mapping.
    let copy = unsafe { std::slice::from_raw_parts_mut((end as *mut Value).sub(args.len()), args.len()) };
    copy.copy_from_slice(args);
    push_header(vm, feedback, end, copy, link)
}
