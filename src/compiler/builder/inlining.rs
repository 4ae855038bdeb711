//! Which calls to inline, and walking a callee as part of its caller.

use std::collections::BTreeMap;
use std::rc::Rc;

use fanjet_runtime::feedback::CallFeedback;
use fanjet_runtime::function::FunctionKind;

use super::allocation::MOST_INLINE_SLOTS;
use super::calls::CallSite;
use super::environment::Environment;
use super::prelude::*;
use super::{Ended, Frame, bytecode};
use crate::compiler::graph::InlinedFunction;
use crate::compiler::graph::frame_state::{ContextCallingMode, FrameType};
use crate::compiler::liveness::Liveness;

/// Sizes are in instructions. A tiny function costs less inlined than called.
const TINY: usize = 12;
pub const LARGEST_INLINED: usize = 200;
const LARGEST_RECURSIVE: usize = 40;
const MOST_DEPTH: usize = 8;
/// Runs of the call for each run of the function being compiled.
const LEAST_FREQUENCY: f64 = 0.15;
const LEAST_TINY_FREQUENCY: f64 = 0.02;
const LOOP_FREQUENCY: f64 = 2.0;
/// Inlining stops when the nodes built for inlined functions, and those that the callee will
/// probably add, come to this many. Compile time is about linear in nodes.
const BUDGET: usize = 700;
const BUDGET_IN_LOOPS: usize = 1600;
const BUDGET_FOR_TINY: usize = 2400;
/// The same three for a draft.
const DRAFT_BUDGET: usize = 100;
const DRAFT_BUDGET_IN_LOOPS: usize = 400;
const DRAFT_BUDGET_FOR_TINY: usize = 600;
const NODES_PER_INSTRUCTION: usize = 4;
/// Past this many nodes in all, nothing more is inlined or peeled.
const CROWDED: usize = 8000;

/// The nodes that inlining has added.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    by_finished_calls: usize,
    /// The size of the graph when the outermost call that is being inlined began, or was last refunded.
    open_since: Option<usize>,
}

impl Budget {
    pub fn spent(self, nodes: usize) -> usize {
        self.by_finished_calls + self.open_since.map_or(0, |start| nodes - start)
    }

    /// A peeled turn must not use up what the loop itself needs.
    pub fn refund_to(&mut self, spent: usize, nodes: usize) {
        *self = Budget { by_finished_calls: spent, open_since: self.open_since.map(|_| nodes) };
    }
}

/// What an inlined frame knows of its caller, and has to tell it.
pub(super) struct InlinedCall {
    pub outer_state: NodeId,
    pub is_in_try: bool,
    args: Values,
    returns: Outcomes,
    /// The paths that leave with an exception pending.
    pub throws: Vec<Environment>,
}

impl Builder<'_> {
    pub(super) fn is_crowded(&self) -> bool {
        self.graph.len() > CROWDED
    }

    /// The size of a site's targets, if they would all be inlined and have no loops.
    pub(super) fn straight_size(&self, feedback: &CallFeedback) -> Option<usize> {
        let size = |cell: Gc<FeedbackCell>| match cell.info.get().bytecode.get() {
            Some(code) => {
                (!code.code.iter().any(|instr| matches!(instr, Instr::JumpLoop { .. }))).then_some(code.code.len())
            }
            None => Some(1),
        };
        if feedback.count != 0 && feedback.targets.is_empty() {
            return None;
        }
        feedback.targets.iter().map(|target| size(target.function.cell)).sum()
    }

    /// Why a call is not to be inlined, if it is not.
    pub(super) fn refusal(
        &self,
        cell: Gc<FeedbackCell>,
        call: &Invocation,
        site: CallSite<'_>,
    ) -> Option<&'static str> {
        let info = cell.info.get();
        let (Some(code), Some(_)) = (info.bytecode.get(), cell.feedback.get()) else {
            return Some(if info.is_builtin() { "it is native" } else { "it has not run" });
        };
        let functions = &self.graph.functions;
        let (depth, recursions) = self.graph.origin.chain(functions).fold((0, 0), |(depth, same), caller| {
            (depth + 1, same + usize::from(functions[caller.function as usize].cell == cell))
        });
        let size = code.code.len();
        let (least_frequency, allowance, draft_allowance) = match size {
            ..=TINY => (LEAST_TINY_FREQUENCY, BUDGET_FOR_TINY, DRAFT_BUDGET_FOR_TINY),
            _ if site.frequency >= LOOP_FREQUENCY => (LEAST_FREQUENCY, BUDGET_IN_LOOPS, DRAFT_BUDGET_IN_LOOPS),
            _ => (LEAST_FREQUENCY, BUDGET, DRAFT_BUDGET),
        };
        let cost = self.budget.spent(self.graph.len()) + size * NODES_PER_INSTRUCTION;
        let note = |_: &&str| self.summary.was_held_back.set(true);
        let is_resumption =
            info.kind == FunctionKind::Generator && self.known(call.new_target) != Some(Value::UNDEFINED);
        [
            (!self.runs(Pass::Inlining), "inlining is off"),
            (!self.request.history.may_inline(cell), "it is never optimized"),
            (size > LARGEST_INLINED, "it is too big"),
            (call.args.len() > MOST_INLINE_SLOTS, "it has too many arguments"),
            (depth > MOST_DEPTH, "the calls are nested too deep"),
            (recursions > usize::from(size <= LARGEST_RECURSIVE), "it is recursive"),
            (is_resumption, "it resumes a generator"),
            (site.frequency < least_frequency, "the call is rare"),
            (self.is_crowded() || cost > allowance, "the inlining budget is spent"),
        ]
        .into_iter()
        .find_map(|(applies, reason)| applies.then_some(reason))
        .or_else(|| (self.request.is_draft && cost > draft_allowance).then_some("this code is a draft").inspect(note))
    }

    pub(super) fn inline(&mut self, call: Invocation, cell: Gc<FeedbackCell>, site: CallSite<'_>) -> Flow {
        let info = cell.info.get();
        let code = bytecode(&info);
        let is_outermost = self.budget.open_since.is_none();
        self.budget.open_since.get_or_insert(self.graph.len());
        self.summary.calls_inlined += 1;

        let mut outer_state = self.state_for_callee(&call, Some(cell), site);
        if call.args.len() != usize::from(info.parameter_count) || code.reads_all_arguments() {
            let kept = if code.reads_all_arguments() { &call.args[..] } else { &[] };
            outer_state = self.helper_state(FrameType::ArgumentsAdaptor, info, kept, outer_state);
        }
        let is_constructor = site.has_receiver || info.kind == FunctionKind::DerivedClass;
        let closure = self.known(call.callee).and_then(Value::as_function).map(Gc::address);
        let call_site = Some(self.graph.origin);
        self.graph.functions.push(InlinedFunction { cell, call_site, is_constructor, closure });
        let is_in_try = self.is_in_try();
        let callee = Frame {
            cell,
            info,
            liveness: self.analyses.entry(info).or_insert_with(|| Rc::new(Liveness::new(code))).clone(),
            index: self.graph.functions.len() as u32 - 1,
            pc: 0,
            pending: BTreeMap::new(),
            frequency: site.frequency,
            mode: if cell.realm == self.frame.cell.realm {
                ContextCallingMode::MaintainsNativeContext
            } else {
                ContextCallingMode::ChangesNativeContext
            },
            inlined: Some(InlinedCall {
                outer_state,
                is_in_try,
                args: call.args.clone(),
                returns: Vec::new(),
                throws: Vec::new(),
            }),
        };
        let caller = std::mem::replace(&mut self.frame, callee);
        self.move_to(0);
        let mut registers = vec![call.callee, self.context_of(call.callee), call.new_target, call.this];
        registers.extend(call.args.iter().take(info.parameter_count.into()));
        registers.resize(code.register_count.into(), self.graph.undefined());
        let caller_registers = std::mem::replace(&mut self.env.registers, registers);
        if code.reads_all_arguments() {
            // Going back to before the list is made spares the frame states from holding it.
            self.checkpoint();
        }
        self.build_range(0, code.code.len() as u32);

        if is_outermost {
            self.budget = Budget { by_finished_calls: self.budget.spent(self.graph.len()), open_since: None };
        }
        let finished = std::mem::replace(&mut self.frame, caller).inlined.ok_or(Ended)?;
        self.move_to(self.frame.pc);
        let returned = |path: Environment| Environment { registers: caller_registers.clone(), ..path };
        if !finished.throws.is_empty() {
            self.merge(
                finished.throws.into_iter().map(returned).collect(),
                (0..caller_registers.len() as u16).map(Reg),
            );
            self.propagate_exception();
        }
        self.join(finished.returns.into_iter().map(|(path, value)| (returned(path), value)).collect())
    }

    pub(super) fn inlined_arguments(&self) -> Option<Values> {
        self.frame.inlined.as_ref().map(|call| call.args.clone())
    }

    /// Returns from the function being walked.
    pub(super) fn leave(&mut self, result: NodeId) -> Ended {
        if self.frame.inlined.is_none() {
            return self.terminate(Op::Return, &[result]);
        }
        let path = self.suspend();
        if let Some(call) = &mut self.frame.inlined {
            call.returns.push((path, result));
        }
        Ended
    }
}
