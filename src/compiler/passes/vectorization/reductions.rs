//! Int32s that one turn hands to the next. Each lane keeps a part, so nothing but the next turn may look at one.

use fanjet_runtime::bytecode::BinaryOp;

use super::{Planned, Planner};
use crate::compiler::graph::NodeId;
use crate::compiler::graph::induction::{Affine, Term};
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::vector_loop::{Combination, PARTIAL_SUM_BITS, Reduction, Step, StepId};

const CARRIED: &str = "a turn depends on a value from the one before";

impl Planner<'_> {
    pub(super) fn begin_reductions(&mut self, phis: &[NodeId]) -> Planned<()> {
        for (index, &phi) in phis.iter().enumerate() {
            match self.graph[phi].rep {
                Rep::Int32 => {}
                Rep::Float64 => return Err("it accumulates floating-point numbers, whose order matters"),
                _ => return Err(CARRIED),
            }
            let partial = self.add(Step::Partial(index));
            self.steps_of_nodes.insert(phi, partial);
        }
        Ok(())
    }

    pub(super) fn end_reductions(&mut self, phis: &[NodeId]) -> Planned<()> {
        for (index, &phi) in phis.iter().enumerate() {
            let next = self.lanes_as(self.graph[phi].value(1), Rep::Int32)?;
            let combination = self.combination(index, next).ok_or(CARRIED)?;
            if combination == Combination::SmallSum {
                let most = 4 << PARTIAL_SUM_BITS;
                self.keep_between(&Affine::term(Term::Value(phi)), -most, &Affine::constant(most));
            }
            self.plan.reductions.push(Reduction { phi, combination, next });
        }
        if self.plan.effects().any(|step| self.is_partial[step]) { Err(CARRIED) } else { Ok(()) }
    }

    /// The one way in which every path from the reduction's part to `next` combines other values with it.
    fn combination(&self, reduction: usize, next: StepId) -> Option<Combination> {
        let (needed, is_partial) = (self.plan.needed_by([next].into_iter()), |step: StepId| self.is_partial[step]);
        let mut found = None;
        for step in (0..=next).filter(|&step| needed[step] && is_partial(step)) {
            let (combination, a, b) = match self.plan.steps[step] {
                Step::Partial(index) if index == reduction => continue,
                Step::Select(mask, a, b) if !is_partial(mask) && is_partial(a) && is_partial(b) => continue,
                Step::Binary(BinaryOp::Sub, _, b) | Step::SmallSum(BinaryOp::Sub, _, b) if is_partial(b) => {
                    return None;
                }
                Step::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => (Combination::WrappingSum, a, b),
                Step::SmallSum(_, a, b) => (Combination::SmallSum, a, b),
                Step::Binary(BinaryOp::And, a, b) => (Combination::And, a, b),
                Step::Binary(BinaryOp::Or, a, b) => (Combination::Or, a, b),
                Step::Binary(BinaryOp::Xor, a, b) => (Combination::Xor, a, b),
                Step::Min(a, b) => (Combination::Min, a, b),
                Step::Max(a, b) => (Combination::Max, a, b),
                _ => return None,
            };
            if is_partial(a) == is_partial(b) || *found.get_or_insert(combination) != combination {
                return None;
            }
        }
        found
    }
}
