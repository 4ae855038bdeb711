//! Running a linked graph: the standard's depth-first walk, in which a cycle finishes as one.
//!
//! A module with a top-level `await` is an async function. Those that import it wait for its promise,
//! and then run in the order in which the walk left them.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::{Body, Module, Modules, Status};
use crate::call::Call;
use crate::error::new_error;
use crate::function::new_native;
use crate::heap::{Trace, Tracer};
use crate::intrinsic::Intrinsic;
use crate::promise::{self, Promise};
use crate::vm::prelude::*;

/// How far a module's evaluation has come.
#[derive(Default)]
pub(super) struct Progress {
    /// Its place on the walk's stack, and the lowest place that it leads back to.
    place: Cell<usize>,
    lowest_place: Cell<usize>,
    /// The module of its cycle that the walk entered first.
    cycle_root: Cell<Option<Gc<Module>>>,
    /// While it awaits or waits: its rank among the modules that do.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<usize>,
    waiting_importers: RefCell<Vec<Gc<Module>>>,
    error: Cell<Option<Value>>,
    /// What `evaluate` gave for it.
    promise: Cell<Option<Promise>>,
}

impl Trace for Progress {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.cycle_root.get());
        for &importer in self.waiting_importers.borrow().iter() {
            tracer.mark(importer);
        }
        tracer.value(self.error.get().unwrap_or(Value::UNDEFINED));
        tracer.value(self.promise.get().map_or(Value::UNDEFINED, Value::from));
    }
}

fn cycle_root(module: Gc<Module>) -> Gc<Module> {
    module.progress.cycle_root.get().unwrap_or(module)
}

/// Runs a linked module, after those that it imports. The promise settles when all have finished.
pub fn evaluate(vm: &mut Vm, module: Gc<Module>) -> Result<Promise> {
    let module = cycle_root(module);
    if let Some(promise) = module.progress.promise.get() {
        return Ok(promise);
    }
    let promise = promise::new(vm);
    module.progress.promise.set(Some(promise));
    vm.write_barrier(module);
    let outcome = evaluate_now(vm, module);
    if outcome.is_err() || module.status() != Status::EvaluatingAsync {
        promise::settle(vm, promise, outcome.map(|()| Value::UNDEFINED))?;
    }
    Ok(promise)
}

/// Runs as much of a linked graph as waits for nothing, and throws what that throws.
pub fn evaluate_now(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    assert_ne!(module.status(), Status::Unlinked, "a module is linked before it is evaluated");
    // It keeps alive the modules on the stack, where the collector does not look.
    let _root = vm.root(module);
    let mut stack = Vec::new();
    if visit(vm, module, &mut stack).is_ok() {
        return Ok(());
    }
    let error = match vm.poll() {
        Ok(()) => vm.exception,
        Err(Thrown) => new_error(vm, Intrinsic::ErrorPrototype, "The module was stopped as it ran").into(),
    };
    for failed in stack {
        record_error(vm, failed, error);
    }
    Err(Thrown)
}

/// Whether a linked module, or any that it leads to, has a top-level `await`.
pub fn is_async(module: Gc<Module>) -> bool {
    let (mut pending, mut seen) = (vec![module], FxHashSet::default());
    while let Some(next) = pending.pop() {
        if next.entries.has_await {
            return true;
        }
        pending.extend(next.requested.borrow().iter().filter(|&&other| seen.insert(other)));
    }
    false
}

fn record_error(vm: &mut Vm, module: Gc<Module>, error: Value) {
    module.status.set(Status::Evaluated);
    module.progress.async_order.set(None);
    module.progress.error.set(Some(error));
    vm.write_barrier(module);
}

fn rethrow(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    match module.progress.error.get() {
        Some(error) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

/// InnerModuleEvaluation.
fn visit(vm: &mut Vm, module: Gc<Module>, stack: &mut Vec<Gc<Module>>) -> Result<()> {
    if module.status() != Status::Linked {
        return rethrow(vm, module);
    }
    vm.check_stack()?;
    let (progress, place) = (&module.progress, stack.len());
    module.status.set(Status::Evaluating);
    progress.place.set(place);
    progress.lowest_place.set(place);
    stack.push(module);
    for request in 0..module.entries.requests.len() {
        let mut needed = module.dependency(request);
        visit(vm, needed, stack)?;
        // The status would not tell: through `require`, one walk can run inside another.
        if stack.get(needed.progress.place.get()) == Some(&needed) {
            progress.lowest_place.set(progress.lowest_place.get().min(needed.progress.lowest_place.get()));
        } else {
            needed = cycle_root(needed);
            rethrow(vm, needed)?;
        }
        if needed.progress.async_order.get().is_some() {
            progress.pending_dependencies.update(|count| count + 1);
            needed.progress.waiting_importers.borrow_mut().push(module);
            vm.write_barrier(needed);
        }
    }
    let is_waiting = progress.pending_dependencies.get() > 0;
    if is_waiting || module.entries.has_await {
        let count = &vm.extension::<Modules>().async_count;
        progress.async_order.set(Some(count.replace(count.get() + 1)));
    }
    if !is_waiting {
        execute(vm, module)?;
    }
    if progress.lowest_place.get() == place {
        for member in stack.drain(place..) {
            let is_async = member.progress.async_order.get().is_some();
            member.status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
            member.progress.cycle_root.set(Some(module));
            vm.write_barrier(member);
        }
    }
    Ok(())
}

/// Runs a module's own code, or starts it if it awaits.
fn execute(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    let function = match *module.body.get().expect("a module is handed out with its body") {
        Body::Code(function) => function,
        Body::Synthetic(steps, state) => return steps(vm, module, state),
    };
    let result = vm.call(function, Value::UNDEFINED, &[])?;
    if module.entries.has_await {
        let finished = new_native(vm, "", 0, on_finished, &[module.into()]);
        let failed = new_native(vm, "", 1, on_failed, &[module.into()]);
        let promise = Promise::of(result).expect("an async function returns a promise");
        promise::then(vm, promise, finished.into(), failed.into());
    }
    Ok(())
}

fn module_of(call: &Call<'_>) -> Gc<Module> {
    call.state(0).cast().expect("the handler was made with its module")
}

/// AsyncModuleExecutionFulfilled.
fn on_finished(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let module = module_of(call);
    if module.status() == Status::Evaluated {
        return Ok(Value::UNDEFINED);
    }
    finish(vm, module)?;
    for ready in release_importers(module) {
        if ready.status() == Status::Evaluated {
            continue;
        }
        match execute(vm, ready) {
            Ok(()) if ready.entries.has_await => {}
            Ok(()) => finish(vm, ready)?,
            Err(thrown) => {
                let error = vm.catch(thrown)?;
                fail(vm, ready, error)?;
            }
        }
    }
    Ok(Value::UNDEFINED)
}

fn on_failed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    fail(vm, module_of(call), call.arg(0))?;
    Ok(Value::UNDEFINED)
}

fn finish(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    module.status.set(Status::Evaluated);
    module.progress.async_order.set(None);
    match module.progress.promise.get() {
        Some(promise) => promise::resolve(vm, promise, Value::UNDEFINED),
        None => Ok(()),
    }
}

/// GatherAvailableAncestors: the modules that can run now that `finished` has, in their order.
fn release_importers(finished: Gc<Module>) -> Vec<Gc<Module>> {
    let (mut ready, mut pending) = (Vec::new(), vec![finished]);
    while let Some(module) = pending.pop() {
        for &importer in module.progress.waiting_importers.borrow().iter() {
            let count = &importer.progress.pending_dependencies;
            if importer.status() == Status::Evaluated || cycle_root(importer).progress.error.get().is_some() {
                continue;
            }
            count.update(|count| count - 1);
            if count.get() > 0 {
                continue;
            }
            ready.push(importer);
            if !importer.entries.has_await {
                pending.push(importer);
            }
        }
    }
    ready.sort_by_key(|module| module.progress.async_order.get());
    ready
}

/// AsyncModuleExecutionRejected: all that wait for `module` fail with it.
fn fail(vm: &mut Vm, module: Gc<Module>, error: Value) -> Result<()> {
    let mut pending = vec![module];
    while let Some(failed) = pending.pop() {
        if failed.status() == Status::Evaluated {
            continue;
        }
        record_error(vm, failed, error);
        if let Some(promise) = failed.progress.promise.get() {
            promise::reject(vm, promise, error)?;
        }
        pending.extend(failed.progress.waiting_importers.borrow().iter().rev());
    }
    Ok(())
}
