//! The functions that scripts settle promises with, and promises of other constructors.

use super::{Outcome, Promise, caught, conclude};
use crate::call::{self, Call, NativeFn};
use crate::context::Context;
use crate::function::{Body, FeedbackCell, FunctionInfo, new_closure, new_feedback_cell, new_native, state_context};
use crate::heap::alloc_owned;
use crate::intrinsic::Intrinsic;
use crate::object::{self, Store, store_from};
use crate::string::empty_string;
use crate::vm::prelude::*;

/// CreateResolvingFunctions. Their shared context holds the promise until either is called.
fn resolving_functions(vm: &mut Vm, promise: Promise) -> (Gc<Context>, [Value; 2]) {
    let cells = match vm.jobs.resolvers {
        Some(cells) if cells[0].realm == vm.realm => cells,
        _ => [
            resolver_cell(vm, |vm, call| settle_once(vm, call.callee.context, Ok(call.arg(0)))),
            resolver_cell(vm, |vm, call| settle_once(vm, call.callee.context, Err(call.arg(0)))),
        ],
    };
    vm.jobs.resolvers = Some(cells);
    let context = state_context(vm, &[promise.into()]);
    (context, cells.map(|cell| new_closure(vm, cell, context).into()))
}

fn resolver_cell(vm: &mut Vm, body: NativeFn) -> Gc<FeedbackCell> {
    let info = FunctionInfo { length: 1, ..FunctionInfo::new(empty_string(vm), Body::Native(body)) };
    let info = alloc_owned(vm, info);
    new_feedback_cell(vm, info, vm.realm)
}

fn settle_once(vm: &mut Vm, context: Gc<Context>, outcome: Outcome) -> Result<Value> {
    if let Some(promise) = Promise::of(context.get(0)) {
        context.set(vm, 0, Value::UNDEFINED);
        conclude(vm, promise, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

/// Gives `executor` the promise's resolve and reject functions, and rejects it with what that throws.
pub(crate) fn call_with_resolvers(
    vm: &mut Vm,
    promise: Promise,
    executor: impl FnOnce(&mut Vm, [Value; 2]) -> Result<Value>,
) -> Result<()> {
    let (context, functions) = resolving_functions(vm, promise);
    let result = executor(vm, functions);
    if let Err(exception) = caught(vm, result)? {
        settle_once(vm, context, Err(exception))?;
    }
    Ok(())
}

/// A PromiseCapability record: what a constructor made, and its resolve and reject functions.
#[derive(Clone, Copy)]
pub(crate) struct Capability(Gc<Store>);

impl Capability {
    /// NewPromiseCapability.
    pub fn new(vm: &mut Vm, constructor: Value) -> Result<Capability> {
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            let promise = super::new(vm);
            let [resolve, reject] = resolving_functions(vm, promise).1;
            return Ok(Capability(store_from(vm, &[promise.into(), resolve, reject])));
        }
        let executor = new_native(vm, "", 2, keep_functions, &[Value::UNDEFINED; 2]);
        let promise = call::construct(vm, constructor, &[executor.into()], constructor)?;
        let (resolve, reject) = (executor.context.get(0), executor.context.get(1));
        if !resolve.is_callable() || !reject.is_callable() {
            return Err(vm.throw_type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability(store_from(vm, &[promise.into(), resolve, reject])))
    }

    pub fn of(value: Value) -> Option<Capability> {
        value.cast().map(Capability)
    }

    pub fn promise(self) -> Value {
        self.0.get(0)
    }

    /// Resolve, then reject.
    pub fn functions(self) -> [Value; 2] {
        [self.0.get(1), self.0.get(2)]
    }

    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        let [resolve, reject] = self.functions();
        match outcome {
            Ok(value) => vm.call(resolve, Value::UNDEFINED, &[value])?,
            Err(reason) => vm.call(reject, Value::UNDEFINED, &[reason])?,
        };
        Ok(())
    }
}

impl From<Capability> for Value {
    fn from(capability: Capability) -> Value {
        capability.0.into()
    }
}

fn keep_functions(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.state(0).is_undefined() || !call.state(1).is_undefined() {
        return Err(vm.throw_type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    call.callee.context.set(vm, 0, call.arg(0));
    call.callee.context.set(vm, 1, call.arg(1));
    Ok(Value::UNDEFINED)
}

/// PromiseResolve.
pub(crate) fn coerce_with(vm: &mut Vm, constructor: Value, value: Value) -> Result<Value> {
    if constructor == vm.intrinsic(Intrinsic::Promise).into() {
        return super::coerce(vm, value).map(Value::from);
    }
    if let Some(promise) = Promise::of(value)
        && object::get(vm, promise.0, vm.names.constructor)? == constructor
    {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.settle(vm, Ok(value))?;
    Ok(capability.promise())
}
