//! Promises: settling them, and reacting to that.
//!
//! Where no script could tell, the standard's resolving functions and capabilities are left out,
//! and a reaction settles its promise directly. The order of jobs is always the standard's.

pub mod async_generator;
mod capability;
pub mod coroutine;
mod rejections;

pub(crate) use capability::{Capability, call_with_resolvers, coerce_with};
pub(crate) use rejections::Tracker;
pub use rejections::{take_handled_late, take_unhandled, track_rejections};

use crate::call;
use crate::error::new_error;
use crate::intrinsic::Intrinsic;
use crate::jobs::{self, Job, Task};
use crate::key::IntoKey;
use crate::object::{
    self, Attributes, Class, Map, Object, map_with_property, new_object_from_map, new_object_with_fields, root_map,
};
use crate::realm::{CommonMap, Realm, common_map, literal_map};
use crate::vm::prelude::*;

/// A value that was returned, or one that was thrown.
pub(crate) type Outcome = std::result::Result<Value, Value>;

#[derive(Clone, Copy)]
pub struct Promise(Gc<Object>);

#[derive(Clone, Copy)]
pub enum State {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

/// The internal slots. A new promise has holes in all of them, and no flags.
const FLAGS: u32 = 0;
const RESULT_OR_FIRST_REACTION: u32 = 1;
const LAST_REACTION: u32 = 2;

const FULFILLED: i32 = 1;
const REJECTED: i32 = 2;
const HANDLED: i32 = 4;

impl Promise {
    #[inline]
    pub fn of(value: Value) -> Option<Promise> {
        value.as_object().filter(|object| object.class() == Class::Promise).map(Promise)
    }

    pub fn object(self) -> Gc<Object> {
        self.0
    }

    #[inline]
    fn flags(self) -> i32 {
        self.0.internal(FLAGS).as_int().unwrap_or(0)
    }

    #[inline]
    pub fn state(self) -> State {
        match self.flags() & !HANDLED {
            FULFILLED => State::Fulfilled(self.0.internal(RESULT_OR_FIRST_REACTION)),
            REJECTED => State::Rejected(self.0.internal(RESULT_OR_FIRST_REACTION)),
            _ => State::Pending,
        }
    }

    /// Keeps its rejection from being reported as unhandled.
    #[inline]
    pub fn mark_handled(self, vm: &mut Vm) {
        let flags = self.flags();
        self.0.set_internal(vm, FLAGS, flags | HANDLED);
        if flags == REJECTED {
            rejections::note_handled(vm, self);
        }
    }

    /// Whether its `then`, its `constructor` and that one's species are the current realm's own.
    #[inline]
    pub(crate) fn is_plain(self, vm: &mut Vm) -> bool {
        vm.protectors.promise_builtins.is_intact() && self.0.map() == plain_map(vm, vm.realm)
    }

    /// Adds a reaction, or queues it at once.
    #[inline]
    fn subscribe(self, vm: &mut Vm, reaction: Job) {
        match self.state() {
            State::Fulfilled(value) => reaction.trigger(vm, Ok(value)),
            State::Rejected(reason) => reaction.trigger(vm, Err(reason)),
            State::Pending => {
                match Job::of(self.0.internal(LAST_REACTION)) {
                    Some(last) => last.link(vm, reaction),
                    None => self.0.set_internal(vm, RESULT_OR_FIRST_REACTION, reaction),
                }
                self.0.set_internal(vm, LAST_REACTION, reaction);
            }
        }
        self.mark_handled(vm);
    }

    /// FulfillPromise and RejectPromise.
    #[inline]
    fn finish(self, vm: &mut Vm, outcome: Outcome) {
        let (Ok(result) | Err(result)) = outcome;
        let (flags, mut next) = (self.flags(), Job::of(self.0.internal(RESULT_OR_FIRST_REACTION)));
        debug_assert!(flags & !HANDLED == 0, "a promise is settled once");
        self.0.set_internal(vm, FLAGS, flags | if outcome.is_ok() { FULFILLED } else { REJECTED });
        self.0.set_internal(vm, RESULT_OR_FIRST_REACTION, result);
        self.0.set_internal(vm, LAST_REACTION, Value::HOLE);
        while let Some(reaction) = next {
            next = reaction.unlink(vm);
            reaction.trigger(vm, outcome);
        }
    }
}

impl From<Promise> for Value {
    fn from(promise: Promise) -> Value {
        promise.0.into()
    }
}

/// The map of a realm's promises that have no properties of their own.
#[inline]
pub fn plain_map(vm: &mut Vm, realm: Gc<Realm>) -> Gc<Map> {
    common_map(vm, realm, CommonMap::Promise as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::PromisePrototype);
        root_map(vm, Some(prototype), Class::Promise, 0)
    })
}

#[inline]
pub fn new(vm: &mut Vm) -> Promise {
    let map = plain_map(vm, vm.realm);
    Promise(new_object_from_map(vm, map))
}

/// What a promise's resolve function does when it is first called. Only termination makes it fail.
#[inline]
pub fn resolve(vm: &mut Vm, promise: Promise, value: Value) -> Result<()> {
    match value.as_object() {
        Some(object) => resolve_with_object(vm, promise, object),
        None => {
            promise.finish(vm, Ok(value));
            Ok(())
        }
    }
}

fn resolve_with_object(vm: &mut Vm, promise: Promise, object: Gc<Object>) -> Result<()> {
    if object == promise.0 {
        let error = new_error(vm, Intrinsic::TypeErrorPrototype, "Chaining cycle detected for promise #<Promise>");
        return reject(vm, promise, error.into());
    }
    // The hole stands for the original `then`.
    let is_plain = Promise::of(object.into()).is_some_and(|inner| inner.is_plain(vm));
    let then = if is_plain { Ok(Value::HOLE) } else { vm.get_named(object.into(), vm.names.then, object.into()) };
    match caught(vm, then)? {
        Ok(then) if is_plain || then.is_callable() => {
            let job = Job::new(vm, Task::Adopt, then, object.into(), promise.into());
            jobs::push(vm, job);
        }
        Ok(_) => promise.finish(vm, Ok(object.into())),
        Err(exception) => return reject(vm, promise, exception),
    }
    Ok(())
}

pub fn reject(vm: &mut Vm, promise: Promise, reason: Value) -> Result<()> {
    promise.finish(vm, Err(reason));
    if promise.flags() & HANDLED == 0 {
        rejections::note_unhandled(vm, promise)?;
    }
    Ok(())
}

/// Resolves the promise with a result, or catches the exception and rejects it with that.
pub fn settle(vm: &mut Vm, promise: Promise, result: Result<Value>) -> Result<()> {
    let outcome = caught(vm, result)?;
    conclude(vm, promise, outcome)
}

#[inline]
fn conclude(vm: &mut Vm, promise: Promise, outcome: Outcome) -> Result<()> {
    match outcome {
        Ok(value) => resolve(vm, promise, value),
        Err(reason) => reject(vm, promise, reason),
    }
}

/// Fails only for termination.
#[inline]
pub(crate) fn caught(vm: &mut Vm, result: Result<Value>) -> Result<Outcome> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(thrown) => vm.catch(thrown).map(Err),
    }
}

/// `Promise.resolve(value)`.
#[inline]
pub fn coerce(vm: &mut Vm, value: Value) -> Result<Promise> {
    if let Some(promise) = Promise::of(value)
        && (promise.is_plain(vm)
            || object::get(vm, promise.0, vm.names.constructor)? == vm.intrinsic(Intrinsic::Promise).into())
    {
        return Ok(promise);
    }
    let promise = new(vm);
    resolve(vm, promise, value)?;
    Ok(promise)
}

/// PerformPromiseThen. `target` is what the handler's outcome settles: a promise, a `Capability` or nothing.
#[inline]
pub(crate) fn perform_then(vm: &mut Vm, promise: Promise, on_fulfilled: Value, on_rejected: Value, target: Value) {
    let reaction = Job::new(vm, Task::Fulfilled, on_fulfilled, on_rejected, target);
    promise.subscribe(vm, reaction);
}

/// `then` without a promise for its result. What a handler throws comes out of `jobs::run`.
pub fn then(vm: &mut Vm, promise: Promise, on_fulfilled: Value, on_rejected: Value) {
    perform_then(vm, promise, on_fulfilled, on_rejected, Value::UNDEFINED);
}

/// `then`, giving a plain promise.
#[inline]
pub fn chain(vm: &mut Vm, promise: Promise, on_fulfilled: Value, on_rejected: Value) -> Promise {
    let derived = new(vm);
    perform_then(vm, promise, on_fulfilled, on_rejected, derived.into());
    derived
}

/// `Promise.prototype.then`.
#[inline]
pub(crate) fn then_by_species(vm: &mut Vm, promise: Promise, on_fulfilled: Value, on_rejected: Value) -> Result<Value> {
    if promise.is_plain(vm) {
        return Ok(chain(vm, promise, on_fulfilled, on_rejected).into());
    }
    let constructor = vm.species_constructor(promise.0, Intrinsic::Promise)?;
    let capability = Capability::new(vm, constructor)?;
    perform_then(vm, promise, on_fulfilled, on_rejected, capability.into());
    Ok(capability.promise())
}

/// The job of a reaction. A handler that is no function passes the outcome on.
#[inline]
pub(crate) fn react(vm: &mut Vm, handler: Value, mut outcome: Outcome, target: Value) -> Result<()> {
    if let Some(handler) = handler.as_function() {
        let (Ok(argument) | Err(argument)) = outcome;
        let args: &[Value] = if argument.is_hole() { &[] } else { &[argument] };
        let result = call::invoke(vm, handler, Value::UNDEFINED, args, Value::UNDEFINED);
        if target.is_undefined() {
            return result.map(drop);
        }
        outcome = caught(vm, result)?;
    }
    if let Some(promise) = Promise::of(target) {
        return conclude(vm, promise, outcome);
    }
    Capability::of(target).map_or(Ok(()), |capability| capability.settle(vm, outcome))
}

/// NewPromiseResolveThenableJob.
pub(crate) fn adopt(vm: &mut Vm, then: Value, thenable: Value, target: Value) -> Result<()> {
    let promise = Promise::of(target).expect("only a promise adopts");
    match Promise::of(thenable) {
        Some(inner) if then.is_hole() && inner.is_plain(vm) => {
            perform_then(vm, inner, Value::UNDEFINED, Value::UNDEFINED, target);
            Ok(())
        }
        Some(inner) if then.is_hole() => {
            call_with_resolvers(vm, promise, |vm, [resolve, reject]| then_by_species(vm, inner, resolve, reject))
        }
        _ => call_with_resolvers(vm, promise, |vm, resolvers| vm.call(then, thenable, &resolvers)),
    }
}

/// What an object literal with these names would make. The realm keeps its map as `which`.
#[inline]
pub(crate) fn new_literal<const N: usize>(
    vm: &mut Vm,
    which: CommonMap,
    names: [&str; N],
    values: [Value; N],
) -> Value {
    let map = common_map(vm, vm.realm, which as usize, |vm| {
        let mut map = literal_map(vm, vm.realm, N as u16);
        for (name, value) in names.into_iter().zip(values) {
            let key = name.into_key(vm);
            map = map_with_property(vm, map, key, Attributes::DEFAULT, value);
        }
        map
    });
    new_object_with_fields(vm, map, &values).into()
}
