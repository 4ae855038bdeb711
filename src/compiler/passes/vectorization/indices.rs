//! The limits that counters, indices and the loop's own tests put on the number of turns.

use super::{Planned, Planner};
use crate::compiler::graph::NodeId;
use crate::compiler::graph::induction::{Affine, Followed};

pub const NOT_AN_INDEX: &str = "an index is not the loop's counter plus something fixed";

impl Planner<'_> {
    /// Notes the phis that move by 1, and gives the others.
    pub(super) fn find_counters(&mut self, phis: &[NodeId]) -> Planned<Vec<NodeId>> {
        for counter in &self.analysis.counters {
            // Following the sum limits the turns to those in which it does not overflow.
            if let Some(next) = self.affine(counter.next) {
                self.plan.counters.push((counter.phi, next.stride));
            }
        }
        let is_carried = |phi: &NodeId| self.plan.counters.iter().all(|(counter, _)| counter != phi);
        let carried: Vec<NodeId> = phis.iter().copied().filter(is_carried).collect();
        if carried.len() == phis.len() { Err("no counter moves by 1") } else { Ok(carried) }
    }

    /// An int32 as a function of the turn, if it stays the same or moves by 1.
    pub(super) fn affine(&mut self, node: NodeId) -> Option<Affine> {
        self.rely_on(self.analysis.follow(self.graph, node)?)
    }

    fn rely_on(&mut self, Followed { affine, risks, .. }: Followed) -> Option<Affine> {
        if risks.iter().chain([&affine]).any(|sum| sum.stride.abs() > 1) {
            return None;
        }
        for sum in risks {
            self.keep_between(&sum, i32::MIN.into(), &Affine::constant(1 << 31));
        }
        Some(affine)
    }

    /// Only turns in which this is negative are taken.
    fn keep_negative(&mut self, limit: Affine) {
        match self.plan.limits.iter_mut().find(|other| other.is_like(&limit)) {
            Some(like) => like.constant = like.constant.max(limit.constant),
            None => self.plan.limits.push(limit),
        }
    }

    /// `least <= value < end`.
    pub(super) fn keep_between(&mut self, value: &Affine, least: i64, end: &Affine) {
        self.keep_negative(value.plus(-1, end));
        self.keep_negative(Affine::constant(least - 1).plus(-1, value));
    }

    pub(super) fn check_bounds(&mut self, index: NodeId, length: NodeId) -> Planned<()> {
        let (index, length) = self.affine(index).zip(self.affine(length)).ok_or(NOT_AN_INDEX)?;
        if length.stride != 0 {
            return Err(NOT_AN_INDEX);
        }
        self.keep_between(&index, 0, &length);
        Ok(())
    }

    /// Makes a limit of a condition that must have this outcome, if it compares two integers that follow the turn.
    pub(super) fn limit_by(&mut self, condition: NodeId, outcome: bool) -> bool {
        let limit = self.analysis.limit(self.graph, condition, outcome).and_then(|limit| self.rely_on(limit));
        limit.map(|limit| self.keep_negative(limit)).is_some()
    }
}
