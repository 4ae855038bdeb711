//! Owning an engine, and the one way into it.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::rc::Rc;

use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::jobs;
use fanjet_runtime::vm::{Extension, Termination, Thrown, Vm, VmOptions};

use super::instance::Instance;
use super::limits::Timer;
use super::modules::Registry;
use super::promises::Waiters;
use super::scratch::Scratch;
use super::{Error, ErrorKind, Interrupter, Limits, Result, Value};
use crate::options::Options;

/// A JavaScript heap, a global object and the compilers that serve them.
///
/// It has the standard library and nothing else: no `console`, `require` or files.
///
/// Every method that returns a [`Result`] can meet an exception, a limit or an interrupt; [`ErrorKind`] lists the
/// causes. The engine can be used again after any of them.
///
/// Engines share nothing, so many can run at once, but each stays on the thread that made it:
///
/// ```compile_fail,E0277
/// let engine = fanjet::Engine::new().unwrap();
/// std::thread::spawn(move || drop(engine));
/// ```
pub struct Engine {
    vm: NonNull<Vm>,
    /// Nothing in the view that a callback is lent.
    _owner: Option<Instance>,
    pub(super) state: Rc<State>,
}

/// What an engine and its views share.
#[derive(Default)]
pub(super) struct State {
    is_running: Cell<bool>,
    timer: RefCell<Option<Timer>>,
    /// The panic that is ending the script.
    pub panic: RefCell<Option<Error>>,
    /// The latest exception that a callback was told of, so that passing it on keeps its identity.
    pub caught: RefCell<Option<(Error, Value)>>,
    /// What the collector has freed of the host's. Its destructors may do anything, so it waits here.
    pub freed: RefCell<Vec<Box<dyn Any>>>,
    /// Whether a typed function is running, or a slice is lent: nothing may then run or allocate.
    pub is_borrowed: Cell<bool>,
    /// The addresses of the slices that are lent.
    pub lent: RefCell<Vec<Range<usize>>>,
    pub waiters: Waiters,
    pub modules: RefCell<Option<Rc<Registry>>>,
    pub scratch: Scratch,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.scratch.trace(tracer);
    }
}

impl Extension for State {}

/// Why a piece of work stopped.
pub(super) enum Stop {
    Thrown(Thrown),
    Error(Error),
}

pub(super) type Step<T> = std::result::Result<T, Stop>;

impl From<Thrown> for Stop {
    fn from(thrown: Thrown) -> Stop {
        Stop::Thrown(thrown)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Error(error)
    }
}

impl Engine {
    /// Makes an engine. This fails only if the system refuses memory or a thread.
    pub fn with_limits(limits: Limits) -> Result<Engine> {
        let refused = |error| Error::of(ErrorKind::System, format!("cannot start the engine: {error}"));
        let options =
            Options { vm: VmOptions { heap_limit: limits.heap, ..VmOptions::default() }, ..Options::default() };
        let mut instance = Instance::new(options).map_err(refused)?;
        let state = instance.vm.extension::<State>();
        state
            .timer
            .replace(limits.time.map(|time| Timer::start(time, &instance.vm.signals)).transpose().map_err(refused)?);
        Ok(Engine { vm: NonNull::from(&mut *instance.vm), _owner: Some(instance), state })
    }

    /// The global object.
    pub fn global(&self) -> Value {
        self.with_vm(|vm| Value::new(vm, vm.main_realm.global()))
    }

    /// A handle that stops this engine's scripts from any thread.
    pub fn interrupter(&self) -> Interrupter {
        self.with_vm(|vm| Interrupter::new(&vm.signals))
    }

    /// Lends a running engine to a callback.
    pub(super) fn lend<R>(vm: &mut Vm, borrower: impl FnOnce(&Engine) -> R) -> R {
        borrower(&Engine { state: vm.extension(), vm: NonNull::from(vm), _owner: None })
    }

    pub(super) fn with_vm<R>(&self, work: impl FnOnce(&mut Vm) -> R) -> R {
        // SAFETY: the `Vm` is boxed and outlives `self`, which owns it or was lent it, on this thread alone.
        // It is made to be re-entered, and an embedder's code runs only where a script could.
        work(unsafe { &mut *self.vm.as_ptr() })
    }

    /// Runs `work` on the engine's stack. The outermost call starts the clock and ends any termination.
    #[inline]
    pub(super) fn run<T>(&self, work: impl FnOnce(&mut Vm) -> Step<T>) -> Result<T> {
        if self.state.is_borrowed.get() {
            return Err(Error::of(
                ErrorKind::Borrowed,
                "the engine cannot be used from a slice's or a typed function's closure",
            ));
        }
        if self.state.is_running.replace(true) {
            if !self.with_vm(|vm| vm.is_on_own_stack()) {
                return Err(Error::of(ErrorKind::System, "a running engine was entered from another stack"));
            }
            return self.with_vm(|vm| self.attempt(vm, work));
        }
        self.arm_timer(true);
        let result = self.with_vm(|vm| vm.enter(|vm| self.attempt(vm, work)));
        self.arm_timer(false);
        self.leave()?;
        result
    }

    #[inline]
    fn arm_timer(&self, armed: bool) {
        if let Some(timer) = &*self.state.timer.borrow() {
            timer.arm(armed);
        }
    }

    /// Ends the outermost call, and with it any termination.
    #[inline]
    fn leave(&self) -> Result<()> {
        let state = &self.state;
        let has_leftovers = state.caught.borrow().is_some() || !state.freed.borrow().is_empty();
        if has_leftovers || !state.waiters.is_empty() || self.with_vm(|vm| vm.signals.termination().is_some()) {
            return self.tidy_and_leave();
        }
        state.is_running.set(false);
        Ok(())
    }

    #[cold]
    fn tidy_and_leave(&self) -> Result<()> {
        let termination = self.with_vm(Vm::take_termination).map(|reason| self.terminated(reason));
        if termination.is_some() {
            // The jobs of a script that had to be stopped would only start it again.
            self.with_vm(jobs::clear);
        }
        self.state.is_running.set(false);
        drop((self.state.panic.take(), self.state.caught.take(), self.state.freed.take()));
        self.state.waiters.wake(self, termination.as_ref());
        termination.map_or(Ok(()), Err)
    }

    #[inline(always)]
    fn attempt<T>(&self, vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Step<T>) -> Result<T> {
        let checked = |vm: &mut Vm| vm.check_stack().map_err(Stop::from).and_then(|()| work(vm));
        let thrown = match catch_unwind(AssertUnwindSafe(|| vm.in_realm(vm.main_realm, checked))) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(Stop::Error(error))) => return Err(error),
            Ok(Err(Stop::Thrown(thrown))) => thrown,
            Err(payload) => self.state.end_by_panic(vm, payload),
        };
        Err(self.caught(vm, thrown))
    }

    #[cold]
    fn caught(&self, vm: &mut Vm, thrown: Thrown) -> Error {
        let caught = vm.catch(thrown).and_then(|raw| Ok((Error::from_exception(vm, raw)?, Value::new(vm, raw))));
        let Ok((error, value)) = caught else {
            return self.terminated(vm.signals.termination().unwrap_or(Termination::Exit));
        };
        self.state.caught.replace(Some((error.clone(), value)));
        error
    }

    fn terminated(&self, reason: Termination) -> Error {
        self.state.panic.borrow().clone().unwrap_or_else(|| match reason {
            Termination::TimeLimit => Error::of(ErrorKind::TimeLimit, "the time limit was exceeded"),
            Termination::HeapLimit => Error::of(ErrorKind::HeapLimit, "the heap limit was exceeded"),
            Termination::Interrupted | Termination::Exit => {
                Error::of(ErrorKind::Interrupted, "the script was interrupted")
            }
        })
    }
}

impl State {
    pub fn end_by_panic(&self, vm: &mut Vm, payload: Box<dyn Any + Send>) -> Thrown {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let message = format!("Rust code panicked: {}", text.unwrap_or("(no message)"));
        self.panic.borrow_mut().get_or_insert(Error::of(ErrorKind::Panic, message));
        vm.terminate(Termination::Exit)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}
