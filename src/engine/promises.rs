//! Promises that the host settles, the job queue, and awaiting from Rust.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use fanjet_runtime::jobs;
use fanjet_runtime::promise::{self, Promise, State};
use fanjet_runtime::vm::Vm;

use super::callback::throw;
use super::entry::Step;
use super::{Engine, Error, Result, Value};

/// The right to settle one promise; see [`Engine::promise`]. If it is dropped, the promise stays pending.
#[derive(Debug)]
pub struct Resolver(Value);

impl Resolver {
    /// Resolves the promise with a value, or rejects it as a callback's error would be thrown.
    ///
    /// What waits for it runs at the next [`Engine::run_jobs`], or when [`Engine::settled`] is next polled.
    pub fn settle(self, engine: &Engine, outcome: Result<Value>) -> Result<()> {
        engine.run(|vm| {
            let outcome = match &outcome {
                Ok(value) => Ok(value.raw(vm)?),
                Err(error) => Err(throw(vm, &engine.state, error)),
            };
            Ok(promise::settle(vm, promise_in(vm, &self.0)?, outcome)?)
        })
    }
}

fn promise_in(vm: &Vm, handle: &Value) -> Step<Promise> {
    Ok(Promise::of(handle.raw(vm)?).expect("the handle was made for a promise"))
}

/// One future that waits for a promise.
struct Waiter {
    promise: Value,
    waker: RefCell<Option<Waker>>,
    /// A limit or an interrupt that dropped the jobs which it may have needed.
    termination: RefCell<Option<Error>>,
}

#[derive(Default)]
pub(super) struct Waiters(RefCell<Vec<Weak<Waiter>>>);

impl Waiters {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Wakes the futures that may get further now that a call has ended.
    pub fn wake(&self, engine: &Engine, termination: Option<&Error>) {
        self.0.borrow_mut().retain(|waiter| waiter.strong_count() > 0);
        // A waker may do anything, so the list is not borrowed while one runs.
        let waiters: Vec<Rc<Waiter>> = self.0.borrow().iter().filter_map(Weak::upgrade).collect();
        for waiter in waiters {
            let is_stuck = engine.with_vm(|vm| {
                jobs::is_empty(vm)
                    && promise_in(vm, &waiter.promise).is_ok_and(|it| matches!(it.state(), State::Pending))
            });
            if let Some(error) = termination {
                waiter.termination.replace(Some(error.clone()));
            } else if is_stuck {
                continue;
            }
            if let Some(waker) = waiter.waker.take() {
                waker.wake();
            }
        }
    }
}

impl Engine {
    /// Makes a pending promise, and the means to settle it.
    pub fn promise(&self) -> Result<(Value, Resolver)> {
        let promise = self.make(|vm| Ok(promise::new(vm).into()))?;
        Ok((promise.clone(), Resolver(promise)))
    }

    /// Runs the reactions of settled promises, and those that they queue in turn, until there are none.
    ///
    /// It all counts as one call for the time limit. A script that is ended loses the jobs that were waiting.
    pub fn run_jobs(&self) -> Result<()> {
        self.run(|vm| Ok(jobs::run(vm)?))
    }

    /// Awaits a value as a script would. A rejection is an [`ErrorKind::Exception`](crate::ErrorKind::Exception).
    ///
    /// The future runs the job queue when it is polled, and is woken when another use of the engine may have
    /// let it get further. It needs no particular runtime, but like the engine it stays on one thread. If any
    /// script is ended by a limit or an interrupt while it waits, it fails with that error.
    ///
    /// ```
    /// # use std::task::{Context, Poll, Waker};
    /// # fn block_on<T>(future: impl Future<Output = T>) -> T {
    /// #     let Poll::Ready(it) = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
    /// #     it
    /// # }
    /// # block_on(async {
    /// let engine = fanjet::Engine::new()?;
    /// let (price, resolver) = engine.promise()?;
    /// let total = engine.call(&engine.eval("async (price) => 2 * await price")?, &[price])?;
    /// resolver.settle(&engine, engine.to_value(&21))?;
    /// assert_eq!(engine.from_value::<i32>(&engine.settled(&total).await?)?, 42);
    /// # Ok::<(), fanjet::Error>(())
    /// # }).unwrap();
    /// ```
    pub async fn settled(&self, value: &Value) -> Result<Value> {
        let promise = self.make(|vm| {
            let promise = promise::coerce(vm, value.raw(vm)?)?;
            promise.mark_handled(vm);
            Ok(promise.into())
        })?;
        let waiter = Rc::new(Waiter { promise, waker: RefCell::default(), termination: RefCell::default() });
        self.state.waiters.0.borrow_mut().push(Rc::downgrade(&waiter));
        std::future::poll_fn(|context| {
            waiter.waker.take();
            let outcome = self.run(|vm| {
                jobs::run(vm)?;
                match promise_in(vm, &waiter.promise)?.state() {
                    State::Pending => Ok(waiter.termination.take().map(Err)),
                    State::Fulfilled(result) => Ok(Some(Ok(Value::new(vm, result)))),
                    State::Rejected(reason) => Err(vm.throw(reason).into()),
                }
            })?;
            waiter.waker.replace(Some(context.waker().clone()));
            outcome.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
