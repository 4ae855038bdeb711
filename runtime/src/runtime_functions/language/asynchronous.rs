//! What the bytecode of async functions and of `using` asks of Rust.

use crate::builtins::disposable::{Resources, take_resources};
use crate::builtins::prelude::*;
use crate::function::Function;
use crate::object::get_value;
use crate::promise::async_generator::AsyncGenerator;
use crate::promise::{self, Promise, coroutine};
use crate::realm::{Record, new_record};

#[inline]
fn own_promise(value: Value) -> Promise {
    Promise::of(value).expect("an async function settles the promise that it made")
}

fn own_resources(value: Value) -> Resources {
    Resources::of(value).expect("bytecode passes the resources that it was given")
}

pub fn new_promise(vm: &mut Vm) -> Result<Gc<Object>> {
    Ok(promise::new(vm).object())
}

pub fn resolve_promise(vm: &mut Vm, promise: Value, value: Value) -> Result<()> {
    promise::resolve(vm, own_promise(promise), value)
}

pub fn reject_promise(vm: &mut Vm, promise: Value, reason: Value) -> Result<()> {
    promise::reject(vm, own_promise(promise), reason)
}

pub fn await_value(vm: &mut Vm, store: Value, owner: Value, value: Value) -> Result<Value> {
    let store = store.as_function().map_or(store, |function| coroutine::new(vm, function).into());
    coroutine::wait_for(vm, value, store, owner)?;
    Ok(store)
}

pub fn new_async_generator(vm: &mut Vm, function: Gc<Function>, store: Value) -> Result<Value> {
    AsyncGenerator::new(vm, function, store).map(Value::from)
}

pub fn async_yield(vm: &mut Vm, generator: Value, value: Value) -> Result<()> {
    AsyncGenerator::of(generator).expect("only an async generator yields").answer(vm, Ok(value), false)
}

pub fn async_from_sync(vm: &mut Vm, iterator: Value) -> Result<Gc<Object>> {
    if !iterator.is_object() {
        return Err(vm.throw_type_error("Result of the Symbol.iterator method is not an object"));
    }
    let next = get_value(vm, iterator, vm.names.next)?;
    Ok(new_record(vm, Record::AsyncFromSyncIterator, &[iterator, next]))
}

pub fn new_resources(vm: &mut Vm) -> Result<Value> {
    Ok(Resources::new(vm).into())
}

pub fn take_async_resources(vm: &mut Vm, stack: Value) -> Result<Value> {
    take_resources::<true>(vm, stack, "disposeAsync").map(Value::from)
}

pub fn add_resource(vm: &mut Vm, resources: Value, value: Value, is_async: bool) -> Result<()> {
    own_resources(resources).add(vm, value, is_async)
}

pub fn add_disposal_error(vm: &mut Vm, resources: Value, error: Value) -> Result<()> {
    own_resources(resources).add_error(vm, error)
}

pub fn dispose(vm: &mut Vm, resources: Value) -> Result<Value> {
    Ok(own_resources(resources).dispose(vm)?.map_or(Value::UNDEFINED, Value::from))
}
