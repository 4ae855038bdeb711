//! Finds where the engine's thread spends its time, by interrupting it with a signal.
//!
//! No code is instrumented. The handler only copies a few words, which are given a meaning later.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fanjet_runtime::bytecode::Instr;
use fanjet_runtime::interpreter::{Glimpse, Interpreter, Step};
use fanjet_runtime::vm::Vm;

use crate::tiering::processor_time;

const FIRST_INTERVAL: Duration = Duration::from_micros(500);
/// The interval doubles after each round, so the buffer lasts for days.
const ROUND: usize = 1 << 13;
const ROUNDS: usize = 16;
/// In bytes, how far the interpreter may have run on without saving its place.
const NEAR: usize = 16 << 10;

pub type Callers = [usize; 3];

#[derive(Clone, Copy)]
pub struct Sample {
    pub at: Instant,
    /// The thread's processor time since the sample before, so waiting counts for nothing.
    pub weight: Duration,
    /// The machine instruction.
    pub address: usize,
    pub glimpse: Glimpse,
    /// Return addresses: from the running frame or a leaf's trampoline, and from each step of the glimpse that is optimized.
    pub callers: Callers,
    pub callers_of_steps: [Callers; 6],
    /// Registers that point near the innermost saved instruction. One may be where the interpreter has got to.
    pub near: [usize; 4],
}

struct Buffer {
    interpreter: *const Interpreter,
    stack: Range<usize>,
    /// Room for every round. The first `length` are written.
    samples: *mut Sample,
    length: AtomicUsize,
    clock: Cell<Duration>,
}

thread_local! {
    /// A signal handler has no other way to find its data.
    static BUFFER: Cell<*const Buffer> = const { Cell::new(std::ptr::null()) };
}

pub struct Sampler {
    buffer: Box<Buffer>,
    _memory: Vec<Sample>,
    taken: usize,
    /// The thread that sends the signals, which ends when the sender is dropped.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Sampler {
    /// Samples this thread. It must be stopped or dropped before the engine is.
    pub fn start(vm: &Vm) -> std::io::Result<Sampler> {
        let mut memory = Vec::with_capacity(ROUND * ROUNDS);
        let buffer = Box::new(Buffer {
            interpreter: &raw const vm.interpreter,
            stack: vm.stack_range(),
            samples: memory.as_mut_ptr(),
            length: AtomicUsize::new(0),
            clock: Cell::new(processor_time()),
        });
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
        let thread = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = take_sample as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
            libc::pthread_self() as usize
        };
        let (stop, stopped) = channel();
        let tick = move || {
            let intervals = (0..ROUNDS).flat_map(|round| std::iter::repeat_n(FIRST_INTERVAL * (1 << round), ROUND));
            for _ in intervals.take_while(|&wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout)) {
                // SAFETY: that thread joins this one before it ends.
                unsafe { libc::pthread_kill(thread as libc::pthread_t, libc::SIGPROF) };
            }
        };
        let ticker = std::thread::Builder::new().name("fanjet-sampler".to_owned()).spawn(tick)?;
        BUFFER.set(&raw const *buffer);
        Ok(Sampler { buffer, _memory: memory, taken: 0, ticker: Some((stop, ticker)) })
    }

    /// The oldest sample that has not been taken.
    pub fn take(&mut self) -> Option<Sample> {
        (self.taken < self.buffer.length.load(Ordering::Acquire)).then(|| {
            self.taken += 1;
            // SAFETY: the handler wrote it before it raised the length, and never writes it again.
            unsafe { self.buffer.samples.add(self.taken - 1).read() }
        })
    }

    pub fn stop(&mut self) {
        BUFFER.set(std::ptr::null());
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Buffer {
    /// Follows frame pointers. Rust code keeps none, so any of the words may be nonsense.
    fn callers(&self, mut frame: usize) -> Callers {
        let mut callers = Callers::default();
        for caller in &mut callers {
            // The lowest page is the guard.
            if !frame.is_multiple_of(8) || !(self.stack.start + (64 << 10)..self.stack.end - 16).contains(&frame) {
                break;
            }
            // SAFETY: both words are in the engine's stack, which is mapped.
            [frame, *caller] = unsafe { (frame as *const [usize; 2]).read_volatile() };
        }
        callers
    }
}

/// The instruction pointer, the frame pointer and the general registers.
fn machine_state(context: &libc::ucontext_t) -> (usize, usize, impl IntoIterator<Item = usize>) {
    #[cfg(all(not(target_vendor = "apple"), target_arch = "x86_64"))]
    {
        let registers = context.uc_mcontext.gregs.map(|word| word as usize);
        (registers[libc::REG_RIP as usize], registers[libc::REG_RBP as usize], registers)
    }
    #[cfg(all(not(target_vendor = "apple"), target_arch = "aarch64"))]
    {
        let registers = context.uc_mcontext.regs.map(|word| word as usize);
        (context.uc_mcontext.pc as usize, registers[29], registers)
    }
    #[cfg(all(target_vendor = "apple", target_arch = "x86_64"))]
    {
        // SAFETY: the system gives a handler a whole context.
        let state = unsafe { &(*context.uc_mcontext).__ss };
        (state.__rip as usize, state.__rbp as usize, [])
    }
    #[cfg(all(target_vendor = "apple", target_arch = "aarch64"))]
    {
        // SAFETY: the system gives a handler a whole context.
        let state = unsafe { &(*context.uc_mcontext).__ss };
        (state.__pc as usize, state.__fp as usize, state.__x.map(|word| word as usize))
    }
}

/// # Safety
/// Only the system calls this.
unsafe extern "C" fn take_sample(_: libc::c_int, _: *mut libc::siginfo_t, context: *const libc::ucontext_t) {
    // SAFETY: the buffer is set only while it and its engine live, and the signal is blocked in its own handler.
    unsafe {
        let Some(buffer) = BUFFER.get().as_ref() else { return };
        let length = buffer.length.load(Ordering::Relaxed);
        if length == ROUND * ROUNDS {
            return;
        }
        let (address, frame, registers) = machine_state(&*context);
        let (now, glimpse) = (processor_time(), Interpreter::glimpse(buffer.interpreter));
        let frame = if glimpse.leaf_frame == 0 { frame } else { glimpse.leaf_frame };
        let mut near = [0; 4];
        if let Step::Interpreted(saved) = glimpse.steps[0] {
            let candidates = registers
                .into_iter()
                .filter(|&word| word.abs_diff(saved) < NEAR && word.abs_diff(saved).is_multiple_of(size_of::<Instr>()));
            for (slot, word) in near.iter_mut().zip(candidates) {
                *slot = word;
            }
        }
        let callers_of_steps = glimpse.steps.map(|step| match step {
            Step::Optimized(exit) => buffer.callers(exit.frame),
            _ => Callers::default(),
        });
        let (at, weight, callers) =
            (Instant::now(), now.saturating_sub(buffer.clock.replace(now)), buffer.callers(frame));
        buffer.samples.add(length).write(Sample { at, weight, address, glimpse, callers, callers_of_steps, near });
        buffer.length.store(length + 1, Ordering::Release);
    }
}
