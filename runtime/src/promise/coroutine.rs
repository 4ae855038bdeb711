//! The protocol between the bytecode of an async function or generator and its driver.
//!
//! A coroutine is the `Store` that `Suspend` saves a frame's registers in. Its `CALLEE` slot, which
//! `Suspend` leaves alone, has the function. Four registers follow the parameters:
//!
//! | Register | As the body suspends | As it resumes |
//! |---|---|---|
//! | sent | | What it is sent |
//! | mode | The number of the `Resume` to go on from | A `Mode` |
//! | store | The coroutine. Before the first suspension, the function | |
//! | owner | The function's promise, or the generator | |
//!
//! The driver calls the function with the coroutine as `THIS` and that number as `NEW_TARGET`.

use super::async_generator::AsyncGenerator;
use super::{Outcome, coerce};
use crate::bytecode::Reg;
use crate::call;
use crate::function::Function;
use crate::jobs::{self, Job, Task};
use crate::object::{Store, new_store};
use crate::vm::prelude::*;

/// How a generator or an async function is resumed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Next,
    Return,
    Throw,
}

impl Mode {
    pub(crate) fn of(value: Value) -> Mode {
        match value.as_exact_int() {
            Some(0) => Mode::Next,
            Some(1) => Mode::Return,
            _ => Mode::Throw,
        }
    }

    pub(super) fn for_outcome(outcome: Outcome) -> (Mode, Value) {
        match outcome {
            Ok(value) => (Mode::Next, value),
            Err(exception) => (Mode::Throw, exception),
        }
    }
}

/// A store with room for the registers of a function that is running.
#[inline]
pub(crate) fn new(vm: &mut Vm, function: Gc<Function>) -> Gc<Store> {
    let registers = function.info().bytecode.get().expect("the function is running").register_count;
    let store = new_store(vm, registers.into());
    store.set(vm, Reg::CALLEE.0.into(), function.into());
    store
}

/// Await: has a job call `wake` once `value` has settled. It can throw.
#[inline]
pub(crate) fn wait_for(vm: &mut Vm, value: Value, coroutine: Value, owner: Value) -> Result<()> {
    if !value.is_object() {
        let job = Job::new(vm, Task::Resume, coroutine, value, owner);
        jobs::push(vm, job);
        return Ok(());
    }
    let promise = coerce(vm, value)?;
    let reaction = Job::new(vm, Task::Resume, coroutine, coroutine, owner);
    promise.subscribe(vm, reaction);
    Ok(())
}

#[inline]
pub(crate) fn wake(vm: &mut Vm, coroutine: Value, outcome: Outcome, owner: Value) -> Result<()> {
    if let Some(generator) = AsyncGenerator::of(owner) {
        return generator.wake(vm, outcome);
    }
    // The body of an async function settles its promise itself.
    let (mode, sent) = Mode::for_outcome(outcome);
    resume(vm, coroutine.cast().expect("an async function awaits with its store"), mode, sent).map(drop)
}

/// Runs the body until it suspends, returns or throws.
#[inline]
pub(super) fn resume(vm: &mut Vm, coroutine: Gc<Store>, mode: Mode, sent: Value) -> Result<Value> {
    let function = coroutine.get(Reg::CALLEE.0.into()).as_function().expect("a coroutine has its function");
    let sent_slot = u32::from(Reg::FIRST_PARAMETER.0) + u32::from(function.info().parameter_count);
    let point = coroutine.get(sent_slot + 1);
    coroutine.set(vm, sent_slot, sent);
    coroutine.set(vm, sent_slot + 1, Value::int(mode as i32));
    call::invoke(vm, function, coroutine.into(), &[], point)
}
