//! The one calling convention of interpreted, optimized and built-in functions.

#![allow(unsafe_code)]

use smallvec::SmallVec;

use crate::function::{Body, Function, FunctionInfo, FunctionKind};
use crate::heap::{Gc, ValueList};
use crate::object::{Class, Map, Object};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// `(callee, this, count, first, second, third)`, giving a value or `Value::EXCEPTION`.
///
/// Missing ones of the three arguments are `undefined`. With more than three, `Vm::arguments`
/// points at all of them. If `count` has `HAS_NEW_TARGET` set, `Vm::new_target` holds it. The callee
/// reads both before it calls anything. `Vm::realm` is not preserved.
pub type Entry = unsafe extern "C" fn(Gc<Function>, Value, u32, Value, Value, Value) -> Value;

pub const REGISTER_ARGUMENTS: usize = 3;
pub const HAS_NEW_TARGET: u32 = 1 << 31;
/// More would not fit node's stack either.
pub const MAX_ARGUMENTS: usize = 1 << 19;

pub type NativeFn = fn(&mut Vm, &Call<'_>) -> Result<Value>;

/// What a built-in is called with. `Vm::realm` is then the built-in's own.
pub struct Call<'a> {
    pub callee: Gc<Function>,
    pub this: Value,
    /// `undefined` unless called with `new`.
    pub new_target: Value,
    pub args: &'a [Value],
}

impl Call<'_> {
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    pub fn args_from(&self, index: usize) -> &[Value] {
        self.args.get(index..).unwrap_or_default()
    }

    /// A value that the function was made with.
    pub fn state(&self, index: u32) -> Value {
        self.callee.context.get(index)
    }
}

pub fn default_entry(info: &FunctionInfo) -> Entry {
    match info.body {
        Body::Native(_) => native_entry,
        Body::Source(_) | Body::SelfHosted(_) => crate::interpreter::interpreter_entry,
    }
}

/// The arguments that an entry received.
///
/// # Safety
/// `count` and `first` are the parameters of an `Entry` that has not returned, and `all` is what
/// `Vm::arguments` was when it began.
#[inline(always)]
pub unsafe fn received_arguments(count: u32, first: &[Value; REGISTER_ARGUMENTS], all: *const Value) -> &[Value] {
    let count = (count & !HAS_NEW_TARGET) as usize;
    // SAFETY: the convention has the caller keep that many arguments there until the entry returns.
    first.get(..count).unwrap_or_else(|| unsafe { std::slice::from_raw_parts(all, count) })
}

/// Gives `body` the call that an entry received.
///
/// # Safety
/// The parameters are those of an `Entry`, and nothing has been called since.
#[inline(always)]
pub unsafe fn unpack_call(
    callee: Gc<Function>,
    this: Value,
    count: u32,
    first: [Value; REGISTER_ARGUMENTS],
    body: impl FnOnce(&mut Vm, &Call<'_>) -> Result<Value>,
) -> Value {
    // SAFETY: a cell does not outlive its engine, and the caller is not using it during the call.
    let vm = unsafe { &mut *callee.cell.vm };
    let new_target = if count & HAS_NEW_TARGET != 0 { vm.new_target } else { Value::UNDEFINED };
    // SAFETY: nothing has changed `Vm::arguments` since the entry.
    let args = unsafe { received_arguments(count, &first, vm.arguments) };
    body(vm, &Call { callee, this, new_target, args }).unwrap_or(Value::EXCEPTION)
}

unsafe extern "C" fn native_entry(
    callee: Gc<Function>,
    this: Value,
    count: u32,
    a: Value,
    b: Value,
    c: Value,
) -> Value {
    // SAFETY: this is an entry.
    unsafe { unpack_call(callee, this, count, [a, b, c], |vm, call| vm.call_native(call)) }
}

/// The parts of a function that `bind` made.
pub struct Bound {
    pub target: Gc<Function>,
    pub this: Value,
    pub args: SmallVec<[Value; 4]>,
}

impl Function {
    pub fn bound(&self) -> Option<Bound> {
        self.info().is_bound.then_some(())?;
        let mut state = self.context.slots().iter().map(|slot| slot.get());
        Some(Bound { target: state.next()?.as_function()?, this: state.next()?, args: state.collect() })
    }
}

/// The body of a bound function, whose state is its target, receiver and leading arguments.
pub(crate) fn call_bound(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Bound { target, this, mut args } = call.callee.bound().expect("only bound functions have this body");
    if args.len() + call.args.len() > MAX_ARGUMENTS {
        return Err(vm.throw_stack_overflow());
    }
    // The callee and the caller keep these alive, even once there are too many for the stack.
    args.extend_from_slice(call.args);
    match call.new_target {
        Value::UNDEFINED => vm.call(target, this, &args),
        own if own == call.callee.into() => vm.construct(target, &args, target).map(Value::from),
        other => vm.construct(target, &args, other).map(Value::from),
    }
}

impl Vm {
    #[inline]
    pub(crate) fn call_native(&mut self, call: &Call<'_>) -> Result<Value> {
        let Body::Native(body) = call.callee.info().body else { unreachable!("only built-ins have the native entry") };
        self.realm = call.callee.realm();
        body(self, call)
    }

    /// Calls through the entry. The caller keeps the arguments alive.
    #[inline]
    pub fn invoke(&mut self, callee: Gc<Function>, this: Value, args: &[Value], new_target: Value) -> Result<Value> {
        self.check_stack()?;
        let realm = self.realm;
        let arg = |index: usize| args.get(index).copied().unwrap_or(Value::UNDEFINED);
        let count = args.len() as u32 | if new_target.is_undefined() { 0 } else { HAS_NEW_TARGET };
        (self.arguments, self.new_target) = (args.as_ptr(), new_target);
        // SAFETY: this follows the convention, and a cell's entry is always live code.
        let result =
            self.in_activation(|| unsafe { callee.cell.entry.get()(callee, this, count, arg(0), arg(1), arg(2)) });
        self.realm = realm;
        if result == Value::EXCEPTION { Err(Thrown) } else { Ok(result) }
    }

    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: Value, args: &[Value]) -> Result<Value> {
        let callee = self.require_callable(callee.into())?;
        self.invoke(callee, this, args, Value::UNDEFINED)
    }

    pub fn require_constructor(&mut self, value: Value) -> Result<Gc<Function>> {
        value.as_function().filter(|_| value.is_constructor()).ok_or_else(|| {
            let shown = self.describe_quoted(value);
            self.throw_type_error(format!("{shown} is not a constructor"))
        })
    }

    pub fn construct(
        &mut self,
        callee: impl Into<Value>,
        args: &[Value],
        new_target: impl Into<Value>,
    ) -> Result<Gc<Object>> {
        let (callee, new_target) =
            (self.require_constructor(callee.into())?, self.require_constructor(new_target.into())?);
        let mut receiver = Value::HOLE;
        if callee.info().kind.needs_receiver() {
            let map = self.instance_map(new_target)?;
            map.count_construction();
            receiver = self.new_object_from_map(map).into();
        }
        let result = self.invoke(callee, receiver, args, new_target.into())?;
        Ok(result.as_object().or(receiver.as_object()).expect("a constructor without a receiver returns an object"))
    }

    /// The map of the ordinary objects made for this `new.target`.
    pub fn instance_map(&mut self, new_target: Gc<Function>) -> Result<Gc<Map>> {
        let prototype = self.prototype_from(new_target.into(), Intrinsic::ObjectPrototype)?;
        if let Some(map) = new_target.instance_map.get().filter(|map| map.prototype == Some(prototype)) {
            return Ok(map);
        }
        let parent = |class: &Gc<Function>| {
            class.prototype()?.cast().filter(|_| class.info().kind == FunctionKind::DerivedClass)
        };
        let expected =
            std::iter::successors(Some(new_target), parent).map(|class| u32::from(class.info().expected_fields));
        let map = self.new_instance_map(prototype, expected.take(64).sum());
        new_target.instance_map.set(Some(map));
        Ok(map)
    }

    /// GetPrototypeFromConstructor. Without a `new_target` it is the current realm's `fallback`.
    pub fn prototype_from(&mut self, new_target: Value, fallback: Intrinsic) -> Result<Gc<Object>> {
        let Some(mut function) = new_target.as_function() else { return Ok(self.intrinsic(fallback)) };
        if let Some(prototype) = self.get_named(new_target, self.names.prototype, new_target)?.as_object() {
            return Ok(prototype);
        }
        while let Some(bound) = function.bound() {
            function = bound.target;
        }
        Ok(self.intrinsic_of(function.realm(), fallback))
    }

    /// OrdinaryCreateFromConstructor.
    pub fn create_from(&mut self, new_target: Value, class: Class, fallback: Intrinsic) -> Result<Gc<Object>> {
        let prototype = self.prototype_from(new_target, fallback)?;
        Ok(self.new_instance(class, Some(prototype)))
    }

    /// CreateListFromArrayLike, for the arguments of a call.
    pub fn argument_list(&mut self, list: Value) -> Result<ValueList> {
        let Some(list) = list.as_object() else {
            return Err(self.throw_type_error("CreateListFromArrayLike called on non-object"));
        };
        let length = self.length_of(list)?;
        if length > MAX_ARGUMENTS as u64 {
            return Err(self.throw_stack_overflow());
        }
        let mut values = ValueList::new();
        for index in 0..length as u32 {
            let fast = list.fast_element(index);
            let value = if fast.is_hole() { self.get(list, index)? } else { fast };
            values.push(self, value);
        }
        Ok(values)
    }
}
