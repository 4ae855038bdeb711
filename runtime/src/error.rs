//! Throwing the standard's errors, and their stacks: frames when made, text when first read.

use std::cell::Cell;
use std::fmt::Write;

use crate::call::Call;
use crate::function::Function;
use crate::heap::{Gc, Owned, Trace, Tracer};
use crate::key::Key;
use crate::object::{Attributes, Class, Descriptor, Object, OwnProperty};
use crate::realm::Intrinsic;
use crate::stack_trace::StackFrame;
use crate::string::{MAX_STRING_LENGTH, StringBuilder};
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

pub(crate) const DEFAULT_STACK_LIMIT: u32 = 10;
/// The most frames that a stack leaves out: hidden ones, and the callees of a given function.
const MAX_SKIPPED_FRAMES: usize = 32;

/// In an error's first internal slot, or the `$stack` of any other object that captured one.
struct CapturedStack {
    frames: Vec<StackFrame>,
    /// The value of `stack`, or the hole until it is first read or written.
    value: Cell<Value>,
}

impl Trace for CapturedStack {
    fn trace(&self, tracer: &mut Tracer) {
        self.frames.iter().for_each(|frame| tracer.cell(frame.function));
        tracer.value(self.value.get());
    }
}

impl Owned for CapturedStack {
    fn outside_bytes(&self) -> usize {
        self.frames.capacity() * size_of::<StackFrame>()
    }
}

macro_rules! throwers {
    ($($name:ident $prototype:ident)*) => {$(
        #[cold]
        pub fn $name(&mut self, message: impl AsRef<str>) -> Thrown {
            let error = self.new_error(Intrinsic::$prototype, message.as_ref());
            self.throw(error)
        }
    )*};
}

impl Vm {
    /// An error of the current realm, with the current stack.
    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Gc<Object> {
        let error = self.new_builtin(Class::Error, prototype);
        self.initialize_stack(error, None);
        let message = self.new_string(&message[..message.floor_char_boundary(MAX_STRING_LENGTH)]);
        self.add_hidden(error, self.names.message, message.into());
        error
    }

    throwers! {
        throw_error ErrorPrototype
        throw_type_error TypeErrorPrototype
        throw_range_error RangeErrorPrototype
        throw_reference_error ReferenceErrorPrototype
        throw_syntax_error SyntaxErrorPrototype
        throw_uri_error UriErrorPrototype
    }

    pub(crate) fn add_hidden(&mut self, error: Gc<Object>, key: Key, value: Value) {
        self.add_to_new_error(error, key, OwnProperty { value, attributes: Attributes::HIDDEN });
    }

    fn add_to_new_error(&mut self, error: Gc<Object>, key: Key, property: OwnProperty) {
        let added = self.add_named(error, key, property, false);
        debug_assert!(added.is_ok(), "a new object accepts a property");
    }

    /// Gives a new error its `stack`, which starts at the caller of `constructor` if there is one.
    pub(crate) fn initialize_stack(&mut self, error: Gc<Object>, constructor: Option<Gc<Function>>) {
        let stack = self.capture_stack(constructor);
        error.set_internal(self, 0, stack);
        let accessor = self.stack_accessor();
        self.add_to_new_error(error, self.names.stack, accessor);
    }

    /// `Error.captureStackTrace`.
    pub(crate) fn replace_stack(&mut self, target: Gc<Object>, below: Option<Gc<Function>>) -> Result<()> {
        let pair = self.stack_accessor().accessor();
        let (get, set) = pair.map(|pair| (pair.getter, pair.setter)).unzip();
        let hidden = Descriptor { get, set, enumerable: Some(false), configurable: Some(true), ..Default::default() };
        self.define_property(target, self.names.stack, &hidden)?;
        let stack = self.capture_stack(below);
        if target.class() == Class::Error {
            target.set_internal(self, 0, stack);
            return Ok(());
        }
        let slot = self.internal_symbol("stack");
        self.set(target, slot, stack)
    }

    fn stack_accessor(&mut self) -> OwnProperty {
        let members = self.intrinsic(Intrinsic::ErrorMembers);
        self.get_own(members, self.names.stack).expect("the table has this member")
    }

    fn capture_stack(&mut self, below: Option<Gc<Function>>) -> Gc<CapturedStack> {
        let constructor = self.intrinsic(Intrinsic::Error);
        let Some(limit) = self.get_own(constructor, "stackTraceLimit").and_then(|limit| limit.value.as_number()) else {
            return self.alloc_owned(CapturedStack { frames: Vec::new(), value: Cell::new(Value::UNDEFINED) });
        };
        let limit = limit as u32 as usize;
        let mut frames = self.stack_frames(limit + below.map_or(0, |_| MAX_SKIPPED_FRAMES));
        if below.is_none() && !frames.iter().all(StackFrame::is_shown) {
            frames = self.stack_frames(limit + MAX_SKIPPED_FRAMES);
        }
        if let Some(below) = below {
            let found = frames.iter().position(|frame| frame.function == below.info());
            frames.drain(..found.map_or(frames.len(), |index| index + 1));
        }
        frames.retain(StackFrame::is_shown);
        frames.truncate(limit);
        self.alloc_owned(CapturedStack { frames, value: Cell::new(Value::HOLE) })
    }

    fn captured_stack(&mut self, object: Gc<Object>) -> Option<Gc<CapturedStack>> {
        if object.class() == Class::Error {
            return object.internal(0).cast();
        }
        let slot = self.internal_symbol("stack");
        self.get_own(object, slot)?.value.cast()
    }

    /// The nearest object on the receiver's prototype chain that has a stack.
    fn stack_holder(&mut self, receiver: Value) -> Option<(Gc<Object>, Gc<CapturedStack>)> {
        let mut chain = std::iter::successors(receiver.as_object(), |link| link.prototype());
        chain.find_map(|holder| Some((holder, self.captured_stack(holder)?)))
    }
}

pub(crate) fn read_stack(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some((error, stack)) = vm.stack_holder(call.this) else { return Ok(Value::UNDEFINED) };
    if stack.value.get().is_hole() {
        // This is what a getter of `name` or `message` sees if it reads `stack` in turn.
        stack.value.set(Value::UNDEFINED);
        let text = format_stack(vm, error, &stack.frames).inspect_err(|_| stack.value.set(Value::HOLE))?;
        stack.value.set(text);
        vm.write_barrier(stack);
    }
    Ok(stack.value.get())
}

pub(crate) fn write_stack(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let Some((_, stack)) = vm.stack_holder(call.this) {
        stack.value.set(call.arg(0));
        vm.write_barrier(stack);
    }
    Ok(Value::UNDEFINED)
}

fn format_stack(vm: &mut Vm, error: Gc<Object>, frames: &[StackFrame]) -> Result<Value> {
    let constructor = vm.intrinsic(Intrinsic::Error);
    if vm.get_own(constructor, "prepareStackTrace").is_some_and(|own| own.value.is_callable()) {
        return Err(vm.throw_type_error("Error.prepareStackTrace is outside the subset that fanjet supports"));
    }
    let mut lines = String::new();
    for frame in frames {
        let _ = write!(lines, "\n    at {}", frame.describe());
    }
    let (mut text, head) = (StringBuilder::new(), vm.error_to_string(error)?);
    text.push_string(vm, head);
    text.push_str(&lines);
    text.finish(vm).map(Value::from)
}
