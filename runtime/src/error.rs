//! Throwing the standard's errors, and capturing the frames that they are made with.

use std::cell::Cell;

use crate::function::Function;
use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::intrinsic::Intrinsic;
use crate::object::{
    self, Attributes, Class, Descriptor, Object, OwnProperty, add_named, define_property, get_own, new_builtin,
};
use crate::stack_trace::{StackFrame, stack_frames};
use crate::string::{MAX_STRING_LENGTH, new_string};
use crate::symbol::internal_symbol;
use crate::vm::prelude::*;

pub(crate) const DEFAULT_STACK_LIMIT: u32 = 10;
/// The most frames that a stack leaves out: hidden ones, and the callees of a given function.
const MAX_SKIPPED_FRAMES: usize = 32;

/// In an error's first internal slot, or the `$stack` of any other object that captured one.
pub(crate) struct CapturedStack {
    pub frames: Vec<StackFrame>,
    /// The value of `stack`, or the hole until it is first read or written.
    pub value: Cell<Value>,
}

impl Trace for CapturedStack {
    fn trace(&self, tracer: &mut Tracer) {
        for frame in &self.frames {
            frame.trace(tracer);
        }
        tracer.value(self.value.get());
    }
}

impl Owned for CapturedStack {
    fn outside_bytes(&self) -> usize {
        self.frames.capacity() * size_of::<StackFrame>()
    }
}

/// The message for anything that fanjet refuses because it does not have it.
pub fn outside_subset(what: impl std::fmt::Display) -> String {
    format!("{what} is outside the subset that fanjet supports")
}

macro_rules! throwers {
    ($($name:ident $prototype:ident)*) => {$(
        #[cold]
        pub fn $name(&mut self, message: impl AsRef<str>) -> Thrown {
            let error = new_error(self, Intrinsic::$prototype, message.as_ref());
            self.throw(error)
        }
    )*};
}

impl Vm {
    throwers! {
        throw_error ErrorPrototype
        throw_type_error TypeErrorPrototype
        throw_range_error RangeErrorPrototype
        throw_reference_error ReferenceErrorPrototype
        throw_syntax_error SyntaxErrorPrototype
        throw_uri_error UriErrorPrototype
    }
}

/// An error of the current realm, with the current stack.
pub fn new_error(vm: &mut Vm, prototype: Intrinsic, message: &str) -> Gc<Object> {
    let error = new_builtin(vm, Class::Error, prototype);
    initialize_stack(vm, error, None);
    let message = new_string(vm, &message[..message.floor_char_boundary(MAX_STRING_LENGTH)]);
    add_hidden(vm, error, vm.names.message, message.into());
    error
}

pub(crate) fn add_hidden(vm: &mut Vm, error: Gc<Object>, key: Key, value: Value) {
    add_to_new_error(vm, error, key, OwnProperty { value, attributes: Attributes::HIDDEN });
}

fn add_to_new_error(vm: &mut Vm, error: Gc<Object>, key: Key, property: OwnProperty) {
    let added = add_named(vm, error, key, property, false);
    debug_assert!(added.is_ok(), "a new object accepts a property");
}

/// Gives a new error its `stack`, which starts at the caller of `constructor` if there is one.
pub(crate) fn initialize_stack(vm: &mut Vm, error: Gc<Object>, constructor: Option<Gc<Function>>) {
    let stack = capture_stack(vm, constructor);
    error.set_internal(vm, 0, stack);
    let accessor = stack_accessor(vm);
    add_to_new_error(vm, error, vm.names.stack, accessor);
}

/// `Error.captureStackTrace`.
pub(crate) fn replace_stack(vm: &mut Vm, target: Gc<Object>, below: Option<Gc<Function>>) -> Result<()> {
    let pair = stack_accessor(vm).accessor();
    let (get, set) = pair.map(|pair| (pair.getter, pair.setter)).unzip();
    let hidden = Descriptor { get, set, enumerable: Some(false), configurable: Some(true), ..Default::default() };
    define_property(vm, target, vm.names.stack, &hidden)?;
    let stack = capture_stack(vm, below);
    if target.class() == Class::Error {
        target.set_internal(vm, 0, stack);
        return Ok(());
    }
    let slot = internal_symbol(vm, "stack");
    object::set(vm, target, slot, stack)
}

fn stack_accessor(vm: &mut Vm) -> OwnProperty {
    let members = vm.intrinsic(Intrinsic::ErrorMembers);
    get_own(vm, members, vm.names.stack).expect("the table has this member")
}

fn capture_stack(vm: &mut Vm, below: Option<Gc<Function>>) -> Gc<CapturedStack> {
    let constructor = vm.intrinsic(Intrinsic::Error);
    let Some(limit) = get_own(vm, constructor, "stackTraceLimit").and_then(|limit| limit.value.as_number()) else {
        return alloc_owned(vm, CapturedStack { frames: Vec::new(), value: Cell::new(Value::UNDEFINED) });
    };
    let limit = limit as u32 as usize;
    let mut frames = stack_frames(vm, limit + below.map_or(0, |_| MAX_SKIPPED_FRAMES));
    if below.is_none() && !frames.iter().all(StackFrame::is_shown) {
        frames = stack_frames(vm, limit + MAX_SKIPPED_FRAMES);
    }
    if let Some(below) = below {
        let found = frames.iter().position(|frame| frame.is_call_of(below));
        frames.drain(..found.map_or(frames.len(), |index| index + 1));
    }
    frames.retain(StackFrame::is_shown);
    frames.truncate(limit);
    alloc_owned(vm, CapturedStack { frames, value: Cell::new(Value::HOLE) })
}

fn captured_stack(vm: &mut Vm, object: Gc<Object>) -> Option<Gc<CapturedStack>> {
    if object.class() == Class::Error {
        return object.internal(0).cast();
    }
    let slot = internal_symbol(vm, "stack");
    get_own(vm, object, slot)?.value.cast()
}

/// Where a script made this error.
pub fn origin(vm: &mut Vm, error: Value) -> Option<crate::script::Location> {
    stack_holder(vm, error)?.1.frames.iter().find_map(StackFrame::location)
}

/// The nearest object on the receiver's prototype chain that has a stack.
pub(crate) fn stack_holder(vm: &mut Vm, receiver: Value) -> Option<(Gc<Object>, Gc<CapturedStack>)> {
    let mut chain = std::iter::successors(receiver.as_object(), |link| link.prototype());
    chain.find_map(|holder| Some((holder, captured_stack(vm, holder)?)))
}
