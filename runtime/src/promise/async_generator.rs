//! The driver of an async generator: it queues requests, and resumes the body for each in turn.
//!
//! The body returns its coroutine when it suspends. Anything else ends the generator.

use super::coroutine::{self, Mode};
use super::{Outcome, Promise, caught, new_literal};
use crate::call::create_from;
use crate::function::Function;
use crate::intrinsic::Intrinsic;
use crate::object::{Class, Object, Store, store_from};
use crate::realm::CommonMap;
use crate::vm::prelude::*;

#[derive(Clone, Copy)]
pub struct AsyncGenerator(Gc<Object>);

/// The internal slots. The coroutine is `undefined` once the body has ended.
const COROUTINE: u32 = 0;
/// Whether the first request is being served, so that others have to wait.
const IS_BUSY: u32 = 1;
const FIRST_REQUEST: u32 = 2;
const LAST_REQUEST: u32 = 3;

/// The slots of a request.
const NEXT: u32 = 0;
const MODE: u32 = 1;
const VALUE: u32 = 2;
const PROMISE: u32 = 3;

impl AsyncGenerator {
    #[inline]
    pub fn of(value: Value) -> Option<AsyncGenerator> {
        value.as_object().filter(|object| object.class() == Class::AsyncGenerator).map(AsyncGenerator)
    }

    pub(crate) fn new(vm: &mut Vm, function: Gc<Function>, coroutine: Value) -> Result<AsyncGenerator> {
        let object = create_from(vm, function.into(), Class::AsyncGenerator, Intrinsic::AsyncGeneratorPrototype)?;
        object.set_internal(vm, COROUTINE, coroutine);
        object.set_internal(vm, IS_BUSY, false);
        Ok(AsyncGenerator(object))
    }

    fn first_request(self) -> Option<Gc<Store>> {
        self.0.internal(FIRST_REQUEST).cast()
    }

    /// `next`, `return` and `throw`.
    pub(crate) fn request(self, vm: &mut Vm, mode: Mode, value: Value) -> Result<Promise> {
        let promise = super::new(vm);
        let request = store_from(vm, &[Value::UNDEFINED, Value::int(mode as i32), value, promise.into()]);
        match self.0.internal(LAST_REQUEST).cast::<Store>() {
            Some(last) => last.set(vm, NEXT, request.into()),
            None => self.0.set_internal(vm, FIRST_REQUEST, request),
        }
        self.0.set_internal(vm, LAST_REQUEST, request);
        self.serve(vm)?;
        Ok(promise)
    }

    /// Goes on after an `await`.
    pub(super) fn wake(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        match self.0.internal(COROUTINE).cast() {
            Some(coroutine) => {
                let (mode, sent) = Mode::for_outcome(outcome);
                self.resume(vm, coroutine, mode, sent)?;
            }
            None => self.answer(vm, outcome, true)?,
        }
        self.serve(vm)
    }

    /// Serves requests until one has to wait, or there are no more.
    fn serve(self, vm: &mut Vm) -> Result<()> {
        while self.0.internal(IS_BUSY) == Value::FALSE
            && let Some(request) = self.first_request()
        {
            self.0.set_internal(vm, IS_BUSY, true);
            let (mode, value) = (Mode::of(request.get(MODE)), request.get(VALUE));
            match (self.0.internal(COROUTINE).cast(), mode) {
                (Some(coroutine), _) => self.resume(vm, coroutine, mode, value)?,
                (None, Mode::Next) => self.answer(vm, Ok(Value::UNDEFINED), true)?,
                (None, Mode::Throw) => self.answer(vm, Err(value), true)?,
                (None, Mode::Return) => {
                    if let Err(thrown) = coroutine::wait_for(vm, value, Value::UNDEFINED, self.into()) {
                        let exception = vm.catch(thrown)?;
                        self.answer(vm, Err(exception), true)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn resume(self, vm: &mut Vm, coroutine: Gc<Store>, mode: Mode, sent: Value) -> Result<()> {
        let result = coroutine::resume(vm, coroutine, mode, sent);
        let outcome = caught(vm, result)?;
        if outcome == Ok(coroutine.into()) {
            return Ok(());
        }
        self.0.set_internal(vm, COROUTINE, Value::UNDEFINED);
        self.answer(vm, outcome, true)
    }

    /// AsyncGeneratorCompleteStep, which ends the request that is being served.
    pub(crate) fn answer(self, vm: &mut Vm, outcome: Outcome, done: bool) -> Result<()> {
        let request = self.first_request().expect("a generator runs only for a request");
        self.0.set_internal(vm, FIRST_REQUEST, request.get(NEXT));
        if request.get(NEXT).is_undefined() {
            self.0.set_internal(vm, LAST_REQUEST, Value::UNDEFINED);
        }
        let outcome =
            outcome.map(|value| new_literal(vm, CommonMap::IteratorResult, ["value", "done"], [value, done.into()]));
        super::conclude(vm, Promise::of(request.get(PROMISE)).expect("a request has a promise"), outcome)?;
        self.0.set_internal(vm, IS_BUSY, false);
        Ok(())
    }
}

impl From<AsyncGenerator> for Value {
    fn from(generator: AsyncGenerator) -> Value {
        generator.0.into()
    }
}
