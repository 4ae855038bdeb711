//! The thread that turns the time limit and signals into a request for termination.
//!
//! A blocked read or write never sees that request, so after a grace period the
//! watchdog flushes the output and ends the process itself.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use fanjet_runtime::stack::{Signals, Termination};

use super::output::Output;
use super::{status, terminal};

const TICK: Duration = Duration::from_millis(10);
const GRACE: Duration = Duration::from_secs(1);

/// The signal that arrived, or 0. Signals belong to the process, so this one variable is global.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn note_signal(signal: libc::c_int) {
    SIGNAL.store(signal, Ordering::SeqCst);
}

pub(crate) fn time_limit_message(limit: Duration) -> String {
    format!("the time limit of {} s was exceeded (--timeout sets it)", limit.as_secs_f64())
}

#[derive(Default)]
pub(crate) struct Watchdog(Mutex<State>);

#[derive(Default)]
struct State {
    /// When the clock started, and how long it may run.
    limit: Option<(Instant, Duration)>,
    requested_at: Option<Instant>,
    /// No script is running.
    idle: bool,
}

impl Watchdog {
    pub(super) fn start(signals: Arc<Signals>, output: Arc<Output>) -> Arc<Watchdog> {
        let watchdog = Arc::new(Watchdog::default());
        let (shared, reporter) = (watchdog.clone(), output.clone());
        let watch = move || {
            loop {
                std::thread::sleep(TICK);
                shared.check(&signals, &output);
            }
        };
        if let Err(error) = std::thread::Builder::new().stack_size(128 << 10).spawn(watch) {
            reporter.complain(&format!("cannot start the watchdog thread: {error}"));
            std::process::exit(status::LIMIT);
        }
        for signal in [libc::SIGINT, libc::SIGTERM] {
            // SAFETY: the handler only stores to an atomic. A signal that the parent ignores stays ignored.
            unsafe {
                if libc::signal(signal, note_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
        watchdog
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the clock for a script.
    pub fn set_time_limit(&self, limit: Option<Duration>) {
        *self.state() = State { limit: limit.map(|limit| (Instant::now(), limit)), ..State::default() };
    }

    /// No script is running, so there is no time limit until the next one.
    pub fn stand_down(&self) {
        *self.state() = State { idle: true, ..State::default() };
    }

    /// Forgets a Ctrl-C, which the REPL outlives. Tells whether that is what the signal was.
    pub fn forgive_interrupt(&self) -> bool {
        SIGNAL.compare_exchange(libc::SIGINT, 0, Ordering::SeqCst, Ordering::SeqCst).is_ok()
    }

    /// Comes before every exit. It dies of the signal that arrived, if one did.
    pub(super) fn obey_signal(&self) {
        match SIGNAL.load(Ordering::SeqCst) {
            0 => terminal::restore(),
            signal => terminal::die_of(signal),
        }
    }

    fn check(&self, signals: &Signals, output: &Arc<Output>) {
        let mut state = self.state();
        let exceeded = state.limit.filter(|&(start, limit)| start.elapsed() >= limit).map(|(_, limit)| limit);
        let reason = match SIGNAL.load(Ordering::SeqCst) {
            0 if exceeded.is_none() => return,
            0 => Termination::TimeLimit,
            _ => Termination::Interrupted,
        };
        if !state.idle {
            signals.request(reason);
        }
        // Writing a report takes longer than unwinding a script.
        let grace = if state.idle { 5 * GRACE } else { GRACE };
        if state.requested_at.get_or_insert_with(Instant::now).elapsed() < grace {
            return;
        }
        // The script may be stuck in a write, and this one could be too.
        let (output, (done, wait)) = (output.clone(), mpsc::channel());
        let _ = std::thread::Builder::new().spawn(move || {
            exceeded.map_or_else(|| output.flush(), |limit| output.complain(&time_limit_message(limit)));
            done.send(())
        });
        let _ = wait.recv_timeout(GRACE);
        self.obey_signal();
        // SAFETY: this ends the process without running anything that the stuck thread may be using.
        unsafe { libc::_exit(status::LIMIT) }
    }
}
