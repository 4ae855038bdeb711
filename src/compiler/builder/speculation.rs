//! How far to trust feedback.
//!
//! A failed check usually teaches the interpreter something, and the next compile is different.
//! When it does not, the failure itself is counted against the instruction, so nothing fails forever.

use std::hash::{Hash, Hasher};

use fanjet_runtime::feedback::{AccessFeedback, CallFeedback, Feedback};

use super::bytecode;
use super::prelude::*;
use crate::compiler::graph::op::DeoptReason;
use crate::compiler::{Decision, Guess};
use crate::options::JitMode;

fn feedback(cell: &FeedbackCell) -> &Feedback {
    cell.feedback.get().expect("only functions with feedback are compiled or inlined")
}

/// A digest of what an instruction's speculation is based on.
pub fn fingerprint(cell: Gc<FeedbackCell>, pc: u32) -> u64 {
    use Instr::*;
    let (info, feedback, mut digest) = (cell.info.get(), feedback(&cell), rustc_hash::FxHasher::default());
    match bytecode(&info).code[pc as usize] {
        GetNamed { site, .. }
        | GetNamedFrom { site, .. }
        | GetKeyed { site, .. }
        | HasKeyed { site, .. }
        | CloneObject { site, .. } => {
            feedback.access(site).hash(&mut digest);
        }
        SetNamed { site, .. } | DefineNamed { site, .. } | SetKeyed { site, .. } | DefineKeyed { site, .. } => {
            feedback.access(site).hash(&mut digest);
        }
        Call { site, .. }
        | CallFunction { site, .. }
        | CallList { site, .. }
        | CallGenerator { site, .. }
        | Construct { site, .. }
        | ConstructList { site, .. }
        | InstanceOf { site, .. } => {
            let call = feedback.call(site);
            (call.count == 0, call.targets, call.forwarded, call.new_target, call.allocation.map(|it| it.kind.get()))
                .hash(&mut digest);
        }
        CreateArray { site, .. } | CopyArray { site, .. } => {
            feedback.allocation_site(site).map(|it| it.kind.get()).hash(&mut digest)
        }
        LoadGlobal { site, .. } | StoreGlobal { site, .. } => feedback.has_run(site).hash(&mut digest),
        _ => feedback.hint(pc).hash(&mut digest),
    }
    digest.finish()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) enum Trust {
    /// Use generic operators.
    None,
    /// Speculate on what feedback shows, and no further.
    Feedback,
    /// Also guess at what it cannot show, such as that an index is never negative.
    Guesses,
}

impl Builder<'_> {
    pub(super) fn feedback(&self) -> &Feedback {
        feedback(&self.frame.cell)
    }

    pub(super) fn trust(&self) -> Trust {
        let (cell, pc) = (self.frame.cell, self.frame.pc);
        match self.request.history.failures(cell, pc) {
            0 => Trust::Guesses,
            1 => Trust::Feedback,
            _ => Trust::None,
        }
    }

    pub(super) fn has_given_up(&self, guess: Guess) -> bool {
        self.request.history.has_given_up(self.frame.cell, guess)
    }

    /// Whether to speculate here. If the instruction never ran, the path ends instead.
    pub(super) fn speculates(&mut self, has_run: bool) -> Flow<bool> {
        match self.trust() {
            Trust::Guesses
                if !has_run && self.request.options.jit != JitMode::Always && !self.has_given_up(Guess::NeverRuns) =>
            {
                Err(self.deoptimize(DeoptReason::NeverRan))
            }
            Trust::None => {
                self.decide(Decision::GaveUp);
                Ok(false)
            }
            _ => Ok(has_run),
        }
    }

    pub(super) fn hint(&mut self) -> Flow<Option<Hint>> {
        let hint = self.feedback().hint(self.frame.pc);
        Ok(self.speculates(hint != Hint::NONE)?.then_some(hint))
    }

    pub(super) fn access_feedback(&mut self, site: Site) -> Flow<Option<AccessFeedback>> {
        let feedback = self.feedback().access(site);
        Ok(self.speculates(!feedback.never_ran())?.then_some(feedback))
    }

    /// Without speculation, it has a count and nothing else.
    pub(super) fn call_feedback(&mut self, site: Site) -> Flow<CallFeedback> {
        let feedback = self.feedback().call(site);
        Ok(if self.speculates(feedback.count != 0)? {
            feedback
        } else {
            CallFeedback { count: feedback.count, ..CallFeedback::default() }
        })
    }
}
