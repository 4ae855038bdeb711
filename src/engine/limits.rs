//! The ways to stop a script: limits, and a handle for other threads.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fanjet_runtime::stack::{Signals, Termination};
use fanjet_runtime::vm::VmOptions;

/// What an engine's scripts may use. The default is a heap of 4 GB and no time limit.
///
/// A script that exceeds a limit is ended, without running its `catch` or `finally` blocks.
///
/// ```
/// use fanjet::{Engine, ErrorKind, Limits};
///
/// let engine = Engine::with_limits(Limits::default().heap(64 << 20).time(std::time::Duration::from_millis(50)))?;
/// assert_eq!(engine.eval("for (;;);").unwrap_err().kind(), ErrorKind::TimeLimit);
/// # Ok::<(), fanjet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Limits {
    pub(super) heap: usize,
    pub(super) time: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { heap: VmOptions::default().heap_limit, time: None }
    }
}

impl Limits {
    /// The most bytes that live values, buffers and code may take.
    ///
    /// Small values are counted when garbage is collected, so a script can go somewhat over before it is ended.
    pub fn heap(self, bytes: usize) -> Limits {
        Limits { heap: bytes, ..self }
    }

    /// The most time that each call into the engine may take, callbacks included.
    ///
    /// A callback, or a match of an uncommon regular expression, is not cut short: the script ends when that returns.
    pub fn time(self, limit: Duration) -> Limits {
        Limits { time: Some(limit), ..self }
    }
}

/// Stops an engine's script from any thread. It may outlive the engine.
///
/// ```
/// let engine = fanjet::Engine::new()?;
/// let interrupter = engine.interrupter();
/// std::thread::spawn(move || interrupter.interrupt());
/// assert_eq!(engine.eval("for (;;);").unwrap_err().kind(), fanjet::ErrorKind::Interrupted);
/// # Ok::<(), fanjet::Error>(())
/// ```
#[derive(Clone)]
pub struct Interrupter(Arc<Signals>);

impl Interrupter {
    pub(super) fn new(signals: &Arc<Signals>) -> Interrupter {
        Interrupter(signals.clone())
    }

    /// Makes the engine's current call, or else its next, fail with
    /// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted). It takes effect as [`Limits::time`] does.
    pub fn interrupt(&self) {
        self.0.request(Termination::Interrupted);
    }
}

impl fmt::Debug for Interrupter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interrupter").finish_non_exhaustive()
    }
}

/// The thread behind a time limit.
pub(super) struct Timer {
    clock: Arc<Clock>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Clock {
    state: Mutex<ClockState>,
    dropped: Condvar,
}

#[derive(Default)]
struct ClockState {
    /// When the current call began.
    started: Option<Instant>,
    is_dropped: bool,
}

impl Clock {
    fn state(&self) -> MutexGuard<'_, ClockState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A call that starts during a sleep of `limit` cannot be late before that ends, so calls need not wake this.
    fn watch(&self, limit: Duration, signals: &Signals) {
        let mut state = self.state();
        while !state.is_dropped {
            let mut left = state.started.map_or(limit, |started| limit.saturating_sub(started.elapsed()));
            if left.is_zero() && state.started.take().is_some() {
                signals.request(Termination::TimeLimit);
                left = limit;
            }
            let sleep = self.dropped.wait_timeout(state, left.max(Duration::from_millis(1)));
            state = sleep.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Timer {
    pub fn start(limit: Duration, signals: &Arc<Signals>) -> std::io::Result<Timer> {
        let (clock, signals) = (Arc::new(Clock::default()), signals.clone());
        let watched = clock.clone();
        let builder = std::thread::Builder::new().name("fanjet timer".to_owned()).stack_size(64 << 10);
        Ok(Timer { clock, thread: Some(builder.spawn(move || watched.watch(limit, &signals))?) })
    }

    /// Once this has disarmed it, it requests nothing more.
    pub fn arm(&self, armed: bool) {
        self.clock.state().started = armed.then(Instant::now);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.clock.state().is_dropped = true;
        self.clock.dropped.notify_one();
        self.thread.take().map(JoinHandle::join);
    }
}
