//! When to compile. The interpreter calls in here whenever a function has spent its budget.

use fanjet_runtime::function::{FeedbackCell, Function, FunctionInfo};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::interpreter::{FrameRef, resume_into};
use fanjet_runtime::tier::{LoopOutcome, TierRequest};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;

use super::Jit;
use super::code::Code;
use super::compile::Cause;
use super::notes::{Notes, with_notes};
use crate::compiler::OsrEntry;
use crate::options::JitMode;

/// A function is hot once it has run about this many times its own length in instructions…
const HOT_RUNS: i32 = 600;
/// …and this many more, since even the smallest compile has a price.
const HOT_BASE: i32 = 20_000;
/// In a large program most functions that get hot soon cool. So each time that this many compiles have begun,
/// a function must spend its budget once more.
const COMPILES_PER_BUDGET: u32 = 60;
const MOST_EXTRA_BUDGETS: u32 = 2;
/// With this many compiles unfinished, a hot function waits for `RETRY_BUDGET` more instructions and
/// asks again. Those that cost the most time ask most often, so they go first, with fresh feedback.
const MOST_QUEUED: usize = 2;
const RETRY_BUDGET: i32 = 40_000;
/// Instructions between looks at the worker, while it has a function's code.
const POLL_BUDGET: i32 = 2000;
/// A draft's term is this many times the calls that made its function hot. It is replaced after a term in which
/// no other compile began, or else after a few.
const DRAFT_TERM: u32 = 8;
const MOST_DRAFT_TERMS: u32 = 8;
/// The synchronous modes compile at the third call or the twelfth turn.
const EAGER_HEAT: u32 = 12;
const CALL_HEAT: u32 = 4;
/// OSR code for an outer loop gets this many turns of inner ones to be reached.
const TURNS_TO_WAIT: u32 = 1000;
/// The first few setbacks are how a function is learned. Then every second one doubles the wait.
const FREE_SETBACKS: u32 = 3;
const MOST_DOUBLINGS: u32 = 10;

fn patience(notes: &Notes) -> u32 {
    1 << (notes.setbacks.saturating_sub(FREE_SETBACKS) / 2).min(MOST_DOUBLINGS)
}

fn set_budget(cell: Gc<FeedbackCell>, budget: i32) {
    if let Some(feedback) = cell.feedback.get() {
        feedback.budget.set(budget);
    }
}

/// Lets a draft take some multiple of the calls that the interpreter has had.
fn grant_calls(code: Gc<Code>, multiple: u32) {
    if let (Some(left), Some(feedback)) = (&code.unit.calls_left, code.unit.subject.cell.feedback.get()) {
        left.set(feedback.invocations.get().max(1).saturating_mul(multiple));
    }
}

impl Jit {
    /// The synchronous modes have none: they hear of every call and turn, and count those.
    pub(super) fn budget_for(&self, info: &FunctionInfo) -> i32 {
        let length = info.bytecode.get().map_or(0, |bytecode| bytecode.code.len() as i32);
        match self.options.jit {
            JitMode::Off => i32::MAX,
            JitMode::Default => length.saturating_mul(HOT_RUNS).saturating_add(HOT_BASE),
            JitMode::Eager | JitMode::Always => 0,
        }
    }

    fn is_waiting(&self, cell: Gc<FeedbackCell>) -> bool {
        self.is_compiling(cell, false) || self.is_compiling(cell, true)
    }

    fn is_backed_up(&self, cell: Gc<FeedbackCell>) -> bool {
        self.jobs.borrow().len() >= MOST_QUEUED && with_notes(cell, |notes| !notes.wants_code && !notes.wants_osr)
    }

    pub(super) fn reset_budget(&self, cell: Gc<FeedbackCell>) {
        let waiting = self.is_waiting(cell);
        let budget = with_notes(cell, |notes| match notes {
            _ if notes.forbidden || (notes.refused && notes.osr_refused) => i32::MAX,
            _ if notes.wants_code || notes.wants_osr || notes.turns_to_wait != 0 => 0,
            _ if waiting => POLL_BUDGET,
            _ => self.budget_for(&cell.info.get()).saturating_mul(patience(notes) as i32),
        });
        set_budget(cell, budget);
    }

    /// Adds `heat`, and tells whether there is now enough to compile.
    fn warm(&self, notes: &mut Notes, heat: u32) -> bool {
        notes.heat = notes.heat.saturating_add(if self.options.jit == JitMode::Default { 1 } else { heat });
        !notes.forbidden
            && match self.options.jit {
                JitMode::Off => false,
                JitMode::Default => notes.heat > (self.last_serial.get() / COMPILES_PER_BUDGET).min(MOST_EXTRA_BUDGETS),
                JitMode::Always if notes.setbacks == 0 && heat == CALL_HEAT => true,
                JitMode::Eager | JitMode::Always => notes.heat >= EAGER_HEAT * patience(notes),
            }
    }

    pub(super) fn on_call(&self, vm: &mut Vm, function: Gc<Function>) {
        let cell = function.cell;
        // While it waits, its budget is only the time between looks, and says nothing of how hot it is.
        let was_waiting = self.is_compiling(cell, false);
        self.install_finished(vm);
        if let Some(draft) = with_notes(cell, |notes| notes.code(None)).filter(|code| !code.is_entry()) {
            return self.on_spent_draft(vm, function, draft);
        }
        if !was_waiting && self.is_backed_up(cell) {
            return set_budget(cell, RETRY_BUDGET);
        }
        let cause = with_notes(cell, |notes| {
            let requested = std::mem::take(&mut notes.wants_code);
            notes.turns_to_wait = 0;
            match notes.code(None) {
                Some(_) => None,
                None if requested => Some(Cause::Requested),
                None => (!was_waiting && self.warm(notes, CALL_HEAT) && !notes.refused).then_some(Cause::Hot),
            }
        });
        if let Some(cause) = cause {
            self.start_compile(vm, function, None, cause);
        }
        self.reset_budget(cell);
    }

    fn on_spent_draft(&self, vm: &mut Vm, function: Gc<Function>, draft: Gc<Code>) {
        let (cell, serial) = (function.cell, self.last_serial.get());
        let is_due = with_notes(cell, |notes| {
            notes.draft_terms = notes.draft_terms.saturating_add(1);
            let was_calm = std::mem::replace(&mut notes.serial_at_term, serial) == serial;
            !notes.refused && (was_calm || notes.draft_terms >= MOST_DRAFT_TERMS)
        });
        // While its successor is on the way it looks more often.
        grant_calls(draft, if is_due || self.is_compiling(cell, false) { 1 } else { DRAFT_TERM });
        draft.become_entry();
        if is_due && self.jobs.borrow().is_empty() {
            self.start_compile(vm, function, None, Cause::StaysHot);
        }
        self.reset_budget(cell);
    }

    pub(super) fn on_loop(&self, vm: &mut Vm, frame: FrameRef) -> LoopOutcome {
        let (function, pc) = (frame.function(), frame.pc());
        let cell = function.cell;
        let was_waiting = self.is_waiting(cell) && !with_notes(cell, |notes| notes.wants_osr);
        self.install_finished(vm);
        let ready = || with_notes(cell, |notes| notes.code(Some(pc)));
        if ready().is_none() && !was_waiting {
            if self.is_backed_up(cell) {
                set_budget(cell, RETRY_BUDGET);
                return LoopOutcome::Continue;
            }
            self.consider_loop(vm, frame);
        }
        let Some(code) = ready() else {
            self.reset_budget(cell);
            return LoopOutcome::Continue;
        };
        with_notes(cell, |notes| (notes.turns_to_wait, notes.wants_osr) = (0, false));
        // The next call then compiles the whole function, having seen all that this one ran.
        set_budget(cell, 0);
        self.count(|stats| stats.osr_entries += 1);
        let result = code.take_over(frame);
        match self.handed_back.take() {
            Some((frames, how)) => resume_into(vm, frame, frames, how),
            None if result == Value::EXCEPTION => LoopOutcome::Threw,
            None => LoopOutcome::Returned(result),
        }
    }

    /// Short loops make their function hot. Only an activation that stays hot needs replacing.
    fn consider_loop(&self, vm: &mut Vm, frame: FrameRef) {
        let function = frame.function();
        let invocations = function.cell.feedback.get().map_or(0, |feedback| feedback.invocations.get());
        let plan = with_notes(function.cell, |notes| {
            if std::mem::take(&mut notes.wants_osr) {
                return Some((Cause::Requested, true));
            }
            if notes.turns_to_wait != 0 {
                notes.turns_to_wait -= 1;
                return None;
            }
            if !self.warm(notes, 1) {
                return None;
            }
            let same_activation = notes.invocations_at_loop.replace(invocations).unwrap_or(1) == invocations;
            let has_code = notes.code(None).is_some();
            if (has_code || same_activation || notes.refused) && !notes.osr_refused {
                return Some((Cause::Hot, true));
            }
            (!has_code && !notes.refused).then_some((Cause::Hot, false))
        });
        if let Some((cause, osr)) = plan {
            let registers = frame.register_values();
            self.start_compile(vm, function, osr.then(|| OsrEntry { pc: frame.pc(), registers: &registers }), cause);
        }
    }

    /// Puts new code to use.
    pub(super) fn adopt(&self, code: Gc<Code>) {
        let subject = code.unit.subject;
        with_notes(subject.cell, |notes| {
            if let Some(old) = notes.code(subject.osr_pc) {
                // A draft is still right, so the calls that are in it can finish there.
                match old.unit.calls_left {
                    Some(_) => old.unit.validity.withdraw(),
                    None => old.unit.validity.invalidate("newer code replaced it"),
                }
                notes.codes.retain(|&code| code != old || !old.is_valid());
            }
            notes.codes.push(code);
            (notes.draft_terms, notes.serial_at_term) = (0, self.last_serial.get());
            if subject.osr_pc.is_some() {
                notes.turns_to_wait = TURNS_TO_WAIT;
            }
            notes.typed_entry = code.unit.own_entry.clone().or(notes.typed_entry.take());
        });
        if subject.osr_pc.is_none() {
            grant_calls(code, DRAFT_TERM);
            code.become_entry();
        }
        self.reset_budget(subject.cell);
    }

    pub(super) fn on_request(&self, request: TierRequest, cell: Gc<FeedbackCell>) -> bool {
        if matches!(request, TierRequest::IsOptimized | TierRequest::IsDraft) {
            let code = with_notes(cell, |notes| notes.code(None));
            return code.is_some_and(|code| request == TierRequest::IsOptimized || code.unit.calls_left.is_some());
        }
        if matches!(request, TierRequest::Deoptimize | TierRequest::NeverOptimize) {
            let invalidate = |unit: &super::Unit| unit.validity.invalidate("the script asked for it");
            for job in self.jobs.borrow().iter().filter(|job| job.unit.subject.cell == cell) {
                invalidate(&job.unit);
            }
            for code in with_notes(cell, |notes| notes.codes.clone()) {
                invalidate(&code.unit);
            }
        }
        let granted = with_notes(cell, |notes| {
            notes.forbidden |= request == TierRequest::NeverOptimize;
            let may_compile = !notes.forbidden && self.options.jit != JitMode::Off;
            notes.wants_code |= request == TierRequest::OptimizeOnNextCall && notes.code(None).is_none();
            notes.wants_osr |= request == TierRequest::OptimizeOsr;
            notes.wants_code &= may_compile;
            notes.wants_osr &= may_compile;
            may_compile
        });
        self.reset_budget(cell);
        granted
    }
}
