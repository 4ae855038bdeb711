//! What tiering remembers of each function.

use std::any::Any;
use std::rc::Rc;

use fanjet_runtime::function::{FeedbackCell, TierNotes};
use fanjet_runtime::heap::{Gc, Trace, Tracer};
use rustc_hash::FxHashMap;

use super::code::Code;
use crate::compiler::graph::typed_entry::TypedEntry;
use crate::compiler::{Guess, History};

/// A function gives up a sort of guess once it has failed at this many of its instructions.
const MOST_WRONG_GUESSES: usize = 8;

#[derive(Default)]
struct Failures {
    count: u32,
    /// The last compile that began before the latest of them.
    last_unaware: u32,
}

#[derive(Default)]
pub struct Notes {
    /// The function's own code and that of its loops. Some may have been invalidated.
    pub codes: Vec<Gc<Code>>,
    pub typed_entry: Option<Rc<TypedEntry>>,
    /// By the instruction and the fingerprint of its feedback.
    failures: FxHashMap<(u32, u64), Failures>,
    /// Each with its instruction.
    wrong_guesses: Vec<(Guess, u32)>,
    /// How often its code was thrown away.
    pub setbacks: u32,
    pub forced_deopts: u32,
    /// How many terms its draft has served, and the latest compile when this one began.
    pub draft_terms: u32,
    pub serial_at_term: u32,
    /// Calls and turns so far, in the modes that count them singly.
    pub heat: u32,
    /// `Feedback::invocations` when a loop last spent the budget.
    pub invocations_at_loop: Option<u32>,
    /// How many more turns of other loops to wait for the one whose code has just arrived.
    pub turns_to_wait: u32,
    /// What a script has asked for.
    pub wants_code: bool,
    pub wants_osr: bool,
    pub forbidden: bool,
    /// The compiler bailed out of the whole function, or of a loop.
    pub refused: bool,
    pub osr_refused: bool,
}

impl Notes {
    /// The valid code for the function, or for one of its loops.
    pub fn code(&mut self, osr_pc: Option<u32>) -> Option<Gc<Code>> {
        self.forget_invalid();
        self.codes.iter().copied().find(|code| code.unit.subject.osr_pc == osr_pc)
    }

    /// A check failed in the compile `serial`. That is news only if the compile knew of the earlier failures.
    pub fn record_failure(&mut self, pc: u32, fingerprint: u64, serial: u32, last_serial: u32) {
        let failures = self.failures.entry((pc, fingerprint)).or_default();
        if serial > failures.last_unaware {
            *failures = Failures { count: failures.count + 1, last_unaware: last_serial };
        }
    }

    pub fn record_wrong_guess(&mut self, guess: Guess, pc: u32) {
        if !self.wrong_guesses.contains(&(guess, pc)) && !self.has_given_up(guess) {
            self.wrong_guesses.push((guess, pc));
        }
    }

    fn has_given_up(&self, guess: Guess) -> bool {
        let most = if guess == Guess::NumericArguments { 1 } else { MOST_WRONG_GUESSES };
        self.wrong_guesses.iter().filter(|&&(wrong, _)| wrong == guess).count() >= most
    }

    pub fn forget_invalid(&mut self) {
        let before = self.codes.len();
        self.codes.retain(|code| code.is_valid());
        if self.codes.len() < before {
            self.setbacks += 1;
            self.heat = 0;
        }
    }
}

impl Trace for Notes {
    fn trace(&self, tracer: &mut Tracer) {
        for &code in &self.codes {
            tracer.mark(code);
        }
    }
}

impl TierNotes for Notes {}

/// `work` must not allocate in the heap.
pub fn with_notes<R>(cell: Gc<FeedbackCell>, work: impl FnOnce(&mut Notes) -> R) -> R {
    let mut state = cell.tier.borrow_mut();
    let notes: &mut dyn Any = &mut **state.0.get_or_insert_with(|| Box::new(Notes::default()));
    work(notes.downcast_mut().expect("only tiering keeps notes"))
}

/// Answers the compiler from the notes.
pub struct Recorded;

impl History for Recorded {
    fn failures(&self, cell: Gc<FeedbackCell>, pc: u32) -> u32 {
        let count = |notes: &Notes| Some(notes.failures.get(&(pc, crate::compiler::fingerprint(cell, pc)))?.count);
        with_notes(cell, |notes| if notes.failures.is_empty() { 0 } else { count(notes).unwrap_or(0) })
    }

    fn has_given_up(&self, cell: Gc<FeedbackCell>, guess: Guess) -> bool {
        with_notes(cell, |notes| notes.has_given_up(guess))
    }

    fn may_inline(&self, cell: Gc<FeedbackCell>) -> bool {
        with_notes(cell, |notes| !notes.forbidden)
    }

    fn typed_entry(&self, cell: Gc<FeedbackCell>) -> Option<Rc<TypedEntry>> {
        with_notes(cell, |notes| notes.typed_entry.clone())
    }
}
