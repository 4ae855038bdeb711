//! The one calling convention of interpreted, optimized and built-in functions.

#![allow(unsafe_code)]

use std::cell::Cell;

use smallvec::SmallVec;

use crate::context::Context;
use crate::describe::describe_quoted;
use crate::function::{
    Body, FeedbackCell, Function, FunctionInfo, FunctionKind, expect_many_closures, new_feedback_cell,
};
use crate::heap::{self, alloc_owned};
use crate::intrinsic::Intrinsic;
use crate::object::{Class, Map, Object, new_instance, new_instance_map, new_object_from_map, object_header};
use crate::realm::{Realm, Shape, SharedCell, intrinsic_of};
use crate::string::{self, JsString};
use crate::vm::prelude::*;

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
        Body::Source(_) | Body::SelfHosted(_) => Vm::INTERPRETER_ENTRY,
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
    // SAFETY: a feedback cell does not outlive its engine, and the caller is not using it during the call.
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
    unsafe { unpack_call(callee, this, count, [a, b, c], call_native) }
}

/// A closure of a cell that has many, with a map whose inline fields get these values.
pub(crate) fn new_function_with_fields(
    vm: &mut Vm,
    cell: Gc<FeedbackCell>,
    context: Gc<Context>,
    map: Gc<Map>,
    values: &[Value],
) -> Gc<Function> {
    assert!(map.class == Class::Function);
    let function = Function { object: object_header(vm, map), context, cell, instance_map: Cell::new(None) };
    // SAFETY: the collector reads only the fields that the map lists, which are written next.
    let function = unsafe { heap::alloc_with_tail(vm, function, map.instance_size() - size_of::<Function>()) };
    // SAFETY: it was just made.
    unsafe { function.initialize_fields(values) };
    function
}

/// The parts of a function that `bind` made.
pub struct Bound {
    pub target: Gc<Function>,
    pub this: Value,
    pub args: SmallVec<[Value; 4]>,
}

impl Function {
    pub fn bound(&self) -> Option<Bound> {
        if !self.info().is_bound {
            return None;
        }
        let mut state = self.context.slots().iter().map(|slot| slot.get());
        Some(Bound { target: state.next()?.as_function()?, this: state.next()?, args: state.collect() })
    }
}

/// The cell of all the closures that have this body, with or without [[Construct]], in the current realm.
#[inline]
pub(crate) fn shared_cell(vm: &mut Vm, which: SharedCell, body: NativeFn) -> Gc<FeedbackCell> {
    let realm = vm.realm;
    *realm.shared_cells[which as usize].get_or_init(|| {
        let is_constructor = matches!(which, SharedCell::BoundConstructor | SharedCell::ProxyConstructor);
        let info = FunctionInfo {
            kind: if is_constructor { FunctionKind::NativeConstructor } else { FunctionKind::Method },
            is_bound: matches!(which, SharedCell::Bound | SharedCell::BoundConstructor),
            ..FunctionInfo::new(string::empty_string(vm), Body::Native(body))
        };
        let info = alloc_owned(vm, info);
        let cell = new_feedback_cell(vm, info, realm);
        expect_many_closures(cell);
        vm.write_barrier(realm);
        cell
    })
}

/// The cell of the functions that are bound to one of this kind. Their context is as `Function::bound` reads it.
pub fn bound_cell(vm: &mut Vm, kind: FunctionKind) -> Gc<FeedbackCell> {
    shared_cell(vm, if kind.is_constructor() { SharedCell::BoundConstructor } else { SharedCell::Bound }, call_bound)
}

/// The `length` and `name` that a function starts with. A bound function's come from its target's first ones.
pub(crate) fn first_length_and_name(vm: &mut Vm, mut function: Gc<Function>) -> (u16, Gc<JsString>) {
    let (mut supplied, mut depth) = (0, 0);
    while let Some(bound) = function.bound() {
        (function, supplied, depth) = (bound.target, supplied + bound.args.len(), depth + 1);
    }
    let info = function.info();
    let name = if depth == 0 {
        info.name
    } else {
        string::new_string(vm, &format!("{}{}", "bound ".repeat(depth), info.name))
    };
    (usize::from(info.length).saturating_sub(supplied) as u16, name)
}

/// The body of a bound function, whose state is its target, receiver and leading arguments.
fn call_bound(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let ([target, this], Value::UNDEFINED) = (call.callee.context.slots(), call.new_target) {
        return vm.call(target.get(), this.get(), call.args);
    }
    let Bound { target, this, mut args } = call.callee.bound().expect("only bound functions have this body");
    if args.len() + call.args.len() > MAX_ARGUMENTS {
        return Err(vm.throw_stack_overflow());
    }
    // The callee and the caller keep these alive, even once there are too many for the stack.
    args.extend_from_slice(call.args);
    match call.new_target {
        Value::UNDEFINED => vm.call(target, this, &args),
        own if own == call.callee.into() => construct(vm, target, &args, target).map(Value::from),
        other => construct(vm, target, &args, other).map(Value::from),
    }
}

#[inline]
pub(crate) fn call_native(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Body::Native(body) = call.callee.info().body else { unreachable!("only built-ins have the native entry") };
    vm.realm = call.callee.realm();
    body(vm, call)
}

/// Calls through the entry. The caller keeps the arguments alive.
#[inline]
pub fn invoke(vm: &mut Vm, callee: Gc<Function>, this: Value, args: &[Value], new_target: Value) -> Result<Value> {
    vm.check_stack()?;
    let realm = vm.realm;
    let arg = |index: usize| args.get(index).copied().unwrap_or(Value::UNDEFINED);
    let count = args.len() as u32 | if new_target.is_undefined() { 0 } else { HAS_NEW_TARGET };
    (vm.arguments, vm.new_target) = (args.as_ptr(), new_target);
    // SAFETY: this follows the convention, and a cell's entry is always live code.
    let result = vm.in_activation(|| unsafe { callee.cell.entry.get()(callee, this, count, arg(0), arg(1), arg(2)) });
    vm.realm = realm;
    if result == Value::EXCEPTION { Err(Thrown) } else { Ok(result) }
}

pub fn require_constructor(vm: &mut Vm, value: Value) -> Result<Gc<Function>> {
    if let Some(function) = value.as_function()
        && function.info().kind.is_constructor()
    {
        return Ok(function);
    }
    let shown = describe_quoted(vm, value);
    Err(vm.throw_type_error(format!("{shown} is not a constructor")))
}

pub fn construct(
    vm: &mut Vm,
    callee: impl Into<Value>,
    args: &[Value],
    new_target: impl Into<Value>,
) -> Result<Gc<Object>> {
    let (callee, new_target) = (require_constructor(vm, callee.into())?, require_constructor(vm, new_target.into())?);
    let mut receiver = Value::HOLE;
    if callee.info().kind.needs_receiver() {
        let map = instance_map(vm, new_target)?;
        map.count_construction();
        receiver = new_object_from_map(vm, map).into();
    }
    let result = invoke(vm, callee, receiver, args, new_target.into())?;
    Ok(result.as_object().or(receiver.as_object()).expect("a constructor without a receiver returns an object"))
}

/// The map of the ordinary objects made for this `new.target`.
pub fn instance_map(vm: &mut Vm, new_target: Gc<Function>) -> Result<Gc<Map>> {
    let prototype = prototype_from(vm, new_target.into(), Intrinsic::ObjectPrototype)?;
    if let Some(map) = new_target.instance_map.get().filter(|map| map.prototype == Some(prototype)) {
        return Ok(map);
    }
    let parent = |class: &Gc<Function>| match class.info().kind {
        FunctionKind::DerivedClass => class.prototype()?.cast(),
        _ => None,
    };
    let expected = std::iter::successors(Some(new_target), parent).map(|class| u32::from(class.info().expected_fields));
    let map = new_instance_map(vm, prototype, expected.take(64).sum());
    new_target.instance_map.set(Some(map));
    Ok(map)
}

/// GetPrototypeFromConstructor. Without a `new_target` it is the current realm's `fallback`.
pub fn prototype_from(vm: &mut Vm, new_target: Value, fallback: Intrinsic) -> Result<Gc<Object>> {
    let Some(function) = new_target.as_function() else { return Ok(vm.intrinsic(fallback)) };
    // That of a built-in constructor cannot change.
    if let Some(which) = function.map().intrinsic
        && matches!(Vm::spec_of(which).shape, Shape::Constructor(.., own) if own == fallback)
    {
        return Ok(intrinsic_of(vm, function.realm(), fallback));
    }
    if let Some(prototype) = vm.get_named(new_target, vm.names.prototype, new_target)?.as_object() {
        return Ok(prototype);
    }
    let realm = function_realm(vm, function)?;
    Ok(intrinsic_of(vm, realm, fallback))
}

/// GetFunctionRealm.
fn function_realm(vm: &mut Vm, mut function: Gc<Function>) -> Result<Gc<Realm>> {
    loop {
        function = match function.bound() {
            Some(bound) => bound.target,
            // The one exotic function is a proxy, whose first field is its target.
            None if function.map().exotic.is_some() => (function.field_at(0).as_function())
                .ok_or_else(|| vm.throw_type_error("Cannot perform 'construct' on a proxy that has been revoked"))?,
            None => return Ok(function.realm()),
        };
    }
}

/// OrdinaryCreateFromConstructor.
pub fn create_from(vm: &mut Vm, new_target: Value, class: Class, fallback: Intrinsic) -> Result<Gc<Object>> {
    let prototype = prototype_from(vm, new_target, fallback)?;
    Ok(new_instance(vm, class, Some(prototype)))
}

pub fn require_callable(vm: &mut Vm, value: Value) -> Result<Gc<Function>> {
    value.as_function().ok_or_else(|| {
        let shown = describe_quoted(vm, value);
        vm.throw_type_error(format!("{shown} is not a function"))
    })
}
