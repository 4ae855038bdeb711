//! The event loop: one callback, then all the ticks, jobs and rejections that it left, and so on.
//!
//! Callbacks wait in the queues of `queues.js`, where they count toward the heap. That file is loaded
//! when a script first schedules one, so a script that never does pays nothing.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::time::Duration;

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::conversions::to_number;
use fanjet_runtime::function::new_native;
use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::interpreter::rethrow;
use fanjet_runtime::jobs;
use fanjet_runtime::promise::{self, Promise};
use fanjet_runtime::vm::Extension;

use super::errors::{throw_coded, throw_wrong_type};
use super::{Host, process};

/// A wait is cut into slices this long, so that it notices a request for termination.
const LONGEST_WAIT: Duration = Duration::from_millis(10);

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("attach", |vm, call| {
        vm.extension::<Queues>().0.set(Some([call.arg(0), call.arg(1), call.arg(2)]));
        Ok(Value::UNDEFINED)
    }),
    ("now", process::now),
    ("wait", wait),
];

/// The functions `runTicks`, `step` and `clear` of `queues.js`, once it is loaded.
#[derive(Default)]
struct Queues(Cell<Option<[Value; 3]>>);

impl Trace for Queues {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(functions) = self.0.get() {
            tracer.values(&functions);
        }
    }
}

impl Extension for Queues {}

/// Runs until nothing is left to wait for. It fails with an exception that no listener took.
pub(crate) fn run(vm: &mut Vm) -> Result<()> {
    loop {
        run_until(vm, || false)?;
        let status = Value::int(vm.extension::<Host>().exit_code.get().unwrap_or(0));
        let emitted = process::emit(vm, "beforeExit", &[status]);
        recover(vm, emitted)?;
        settle(vm)?;
        if !step(vm)? {
            return Ok(());
        }
    }
}

/// As `run`, but it stops between two callbacks if `is_done`.
pub(crate) fn run_until(vm: &mut Vm, mut is_done: impl FnMut() -> bool) -> Result<()> {
    loop {
        settle(vm)?;
        if is_done() || !step(vm)? {
            return Ok(());
        }
    }
}

/// Drops every job and callback.
pub(crate) fn clear(vm: &mut Vm) -> Result<()> {
    jobs::clear(vm);
    let Some([.., clear]) = vm.extension::<Queues>().0.get() else { return Ok(()) };
    vm.call(clear, Value::UNDEFINED, &[]).map(drop)
}

/// Offers an exception to the listeners for `uncaughtException`. It gives nothing if one took it.
pub(crate) fn recover<T>(vm: &mut Vm, result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(thrown) => process::offer_exception(vm, thrown, "uncaughtException").map(|()| None),
    }
}

/// Makes the failure of the main module an uncaught exception.
pub(super) fn throw_if_rejected(vm: &mut Vm, promise: Promise) {
    let thrower = new_native(vm, "", 1, |vm, call| Err(rethrow(vm, call.arg(0))), &[]);
    promise::then(vm, promise, Value::UNDEFINED, thrower.into());
}

pub(super) fn queue_microtask(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.arg(0).is_callable() {
        return Err(throw_wrong_type(vm, call.arg(0), "callback", "of type function"));
    }
    jobs::enqueue(vm, call.arg(0), &[]);
    Ok(Value::UNDEFINED)
}

/// Runs a callback, or waits a moment for one. Tells whether the loop goes on.
fn step(vm: &mut Vm) -> Result<bool> {
    let Some([_, step, _]) = vm.extension::<Queues>().0.get() else { return Ok(false) };
    let result = vm.call(step, Value::UNDEFINED, &[]);
    Ok(recover(vm, result)? != Some(Value::FALSE))
}

/// Runs what is due before the next callback.
fn settle(vm: &mut Vm) -> Result<()> {
    loop {
        let drained = drain(vm);
        if recover(vm, drained)?.is_some() && !report_rejections(vm)? {
            return Ok(());
        }
    }
}

/// Ticks come before jobs, but a tick that a job queues waits for all the jobs.
fn drain(vm: &mut Vm) -> Result<()> {
    run_ticks(vm)?;
    loop {
        jobs::run(vm)?;
        if !run_ticks(vm)? {
            return Ok(());
        }
    }
}

/// Tells whether there were any.
fn run_ticks(vm: &mut Vm) -> Result<bool> {
    let Some([run_ticks, ..]) = vm.extension::<Queues>().0.get() else { return Ok(false) };
    Ok(vm.call(run_ticks, Value::UNDEFINED, &[])? == Value::TRUE)
}

/// Tells whether there were any.
fn report_rejections(vm: &mut Vm) -> Result<bool> {
    let mut reported = false;
    while let Some(promise) = promise::take_handled_late(vm) {
        reported = true;
        let heard = process::emit(vm, "rejectionHandled", &[promise.into()]);
        recover(vm, heard)?;
    }
    while let Some((promise, reason)) = promise::take_unhandled(vm) {
        reported = true;
        let heard = process::emit(vm, "unhandledRejection", &[reason, promise.into()]);
        if recover(vm, heard)? == Some(false) {
            let thrown = throw_reason(vm, reason);
            process::offer_exception(vm, thrown, "unhandledRejection")?;
        }
    }
    Ok(reported)
}

fn throw_reason(vm: &mut Vm, reason: Value) -> Thrown {
    if reason.as_object().is_some_and(|object| object.class() == Class::Error) {
        return rethrow(vm, reason);
    }
    let message = format!("A promise was rejected with the reason \"{}\", and nothing handled it", vm.describe(reason));
    throw_coded(vm, Intrinsic::ErrorPrototype, "ERR_UNHANDLED_REJECTION", &message)
}

/// `(milliseconds, forStdin)`: sleeps at most so long. Tells whether stdin can be read without blocking.
fn wait(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let milliseconds = to_number(vm, call.arg(0))?.ceil().min(LONGEST_WAIT.as_millis() as f64) as i32;
    if milliseconds > 0 {
        vm.extension::<Host>().output.flush();
    }
    let mut stdin = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: the list has room for the one entry that it is said to have at most.
    let ready = unsafe { libc::poll(&mut stdin, (call.arg(1) == Value::TRUE).into(), milliseconds.max(0)) };
    vm.poll()?;
    Ok((ready > 0).into())
}
