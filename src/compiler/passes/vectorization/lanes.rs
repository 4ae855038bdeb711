//! The steps that compute a node's value in every lane. An integer beyond int32 is held as a float64, which is exact.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Test};

use super::{Planned, Planner};
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::op::UnaryOp;
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::vector_loop::{Step, StepId};
use crate::compiler::graph::{NodeId, Op};

pub const NOT_A_NUMBER: &str = "a value is not known to be a number";
pub const NO_VECTOR_FORM: &str = "an operation has no vector form";

/// How lanes hold what has this representation.
pub fn sort_of(rep: Rep) -> Option<Rep> {
    match rep {
        Rep::Int32 | Rep::Float64 | Rep::Bit => Some(rep),
        Rep::Int64 => Some(Rep::Float64),
        Rep::Tagged | Rep::BigInt64 | Rep::BigUint64 => None,
    }
}

impl Planner<'_> {
    pub(super) fn add(&mut self, step: Step) -> StepId {
        let operands = step.operands();
        let sort = match step {
            Step::Splat(_, sort) => sort,
            Step::Counter(_) | Step::Partial(_) | Step::LowBits(_) => Rep::Int32,
            Step::Load(stream) => self.sort_of_stream(stream),
            Step::Holes(_) | Step::Compare(..) | Step::Differs(..) => Rep::Bit,
            Step::ToFloat { .. } => Rep::Float64,
            _ => self.sorts[operands[operands.len() - 1]],
        };
        if let Some(equal) = self.plan.steps.iter().position(|other| *other == step) {
            return equal;
        }
        self.sorts.push(sort);
        self.is_partial.push(matches!(step, Step::Partial(_)) || operands.iter().any(|&it| self.is_partial[it]));
        self.plan.steps.push(step);
        self.plan.steps.len() - 1
    }

    pub(super) fn number(&mut self, number: f64, sort: Rep) -> StepId {
        let constant = self.graph.constant(number);
        self.add(Step::Splat(constant, sort))
    }

    pub(super) fn not(&mut self, mask: StepId) -> StepId {
        if let Step::Not(opposite) = self.plan.steps[mask] { opposite } else { self.add(Step::Not(mask)) }
    }

    /// Choosing the greater or the lesser of two int32s becomes `Max` or `Min`, which can be a reduction.
    pub(super) fn select(&mut self, mask: StepId, set: StepId, clear: StepId) -> StepId {
        use CompareOp::*;
        match self.plan.steps[mask] {
            _ if set == clear => set,
            Step::Not(opposite) => self.select(opposite, clear, set),
            Step::Compare(op @ (Less | LessEqual | Greater | GreaterEqual), a, b)
                if self.sorts[a] == Rep::Int32 && [(a, b), (b, a)].contains(&(set, clear)) =>
            {
                let takes_lesser = matches!(op, Less | LessEqual) == (set == a);
                self.add(if takes_lesser { Step::Min(a, b) } else { Step::Max(a, b) })
            }
            _ => self.add(Step::Select(mask, set, clear)),
        }
    }

    /// A comparison of some lanes with a number.
    pub(super) fn compare(&mut self, op: CompareOp, lanes: StepId, number: f64) -> StepId {
        let number = self.number(number, self.sorts[lanes]);
        self.add(Step::Compare(op, lanes, number))
    }

    /// Changes the sort of lanes whose type allows that. As a mask, a number is whether it is truthy.
    pub(super) fn convert(&mut self, lanes: StepId, sort: Rep) -> StepId {
        match (self.sorts[lanes], sort, &self.plan.steps[lanes]) {
            (from, to, _) if from == to => lanes,
            (Rep::Bit, _, _) => {
                let (one, zero) = (self.number(1.0, sort), self.number(0.0, sort));
                self.add(Step::Select(lanes, one, zero))
            }
            (_, Rep::Bit, _) => {
                let number = self.convert(lanes, Rep::Float64);
                let magnitude = self.add(Step::Unary(UnaryOp::Abs, number));
                self.compare(CompareOp::Greater, magnitude, 0.0)
            }
            (_, Rep::Int32, &Step::ToFloat { int, .. }) => int,
            (_, Rep::Int32, _) => self.add(Step::LowBits(lanes)),
            _ => self.add(Step::ToFloat { int: lanes, signed: true }),
        }
    }

    pub(super) fn lanes_as(&mut self, node: NodeId, sort: Rep) -> Planned<StepId> {
        let lanes = self.lanes(node)?;
        Ok(self.convert(lanes, sort))
    }

    /// A node's value, in whichever sort it comes.
    pub(super) fn lanes(&mut self, node: NodeId) -> Planned<StepId> {
        let node = self.source(node);
        if let Some(&step) = self.steps_of_nodes.get(&node) {
            return Ok(step);
        }
        let step = match self.graph[node].ty {
            ty if !self.inside.contains(&node) => match ty {
                _ if ty.is(Type::INT32) => self.add(Step::Splat(node, Rep::Int32)),
                _ if ty.within(Kinds::NUMBER) => self.add(Step::Splat(node, Rep::Float64)),
                _ if ty.within(Kinds::BOOLEAN) => self.add(Step::Splat(node, Rep::Bit)),
                _ => return Err(NOT_A_NUMBER),
            },
            _ => match self.affine(node) {
                Some(counter) => self.add(Step::Counter(counter)),
                None => self.pure(node)?,
            },
        };
        self.steps_of_nodes.insert(node, step);
        Ok(step)
    }

    fn operand(&mut self, node: NodeId, index: usize, sort: Rep) -> Planned<StepId> {
        self.lanes_as(self.graph[node].value(index), sort)
    }

    fn operands(&mut self, node: NodeId, sort: Rep) -> Planned<(StepId, StepId)> {
        Ok((self.operand(node, 0, sort)?, self.operand(node, 1, sort)?))
    }

    fn pure(&mut self, id: NodeId) -> Planned<StepId> {
        use BinaryOp::*;
        let (op, first) = (self.graph[id].op, self.graph[id].value(0));
        let Some(sort) = sort_of(self.graph[id].rep) else {
            // A box is only on its way to a store or a check, which sees the lanes.
            return if op == Op::Convert { self.lanes(first) } else { Err(NOT_A_NUMBER) };
        };
        let step = match op {
            Op::Convert | Op::Test(Test::Truthy) => return self.lanes_as(first, sort),
            Op::Number(op @ (Add | Sub | Mul | Div)) | Op::Int32(op @ (Add | Sub | Mul | And | Or | Xor)) => {
                let (a, b) = self.operands(id, sort)?;
                Step::Binary(op, a, b)
            }
            Op::Int32(op @ (Shl | Sar | Shr)) if !self.inside.contains(&self.graph[id].value(1)) => {
                Step::Shift(op, self.operand(id, 0, sort)?, self.graph[id].value(1))
            }
            // The quotient of two int32s is never rounded up to a whole float64.
            Op::Int32(Div) => {
                let (a, b) = self.operands(id, Rep::Float64)?;
                let quotient = self.add(Step::Binary(Div, a, b));
                return Ok(self.truncate(quotient));
            }
            Op::Min | Op::Max => {
                let (a, b) = self.operands(id, sort)?;
                if op == Op::Min { Step::Min(a, b) } else { Step::Max(a, b) }
            }
            Op::Unary(UnaryOp::Round) => return self.round(first),
            Op::Unary(op) => Step::Unary(op, self.operand(id, 0, sort)?),
            Op::ToInt32 => {
                let number = self.lanes(first)?;
                return Ok(self.truncate(number));
            }
            Op::Unsigned => Step::ToFloat { int: self.operand(id, 0, Rep::Int32)?, signed: false },
            Op::PurifyNaN => {
                let (number, nan) = (self.operand(id, 0, sort)?, self.number(f64::NAN, sort));
                Step::Select(self.add(Step::Compare(CompareOp::StrictEqual, number, number)), number, nan)
            }
            Op::Compare(op) => {
                let both = self.graph[first].ty.union(self.graph[self.graph[id].value(1)].ty);
                let (a, b) = self.operands(id, if both.is(Type::INT32) { Rep::Int32 } else { Rep::Float64 })?;
                Step::Compare(op, a, b)
            }
            Op::Not => {
                let mask = self.operand(id, 0, sort)?;
                return Ok(self.not(mask));
            }
            _ => return Err(NO_VECTOR_FORM),
        };
        Ok(self.add(step))
    }

    /// As `operators::round`.
    fn round(&mut self, node: NodeId) -> Planned<StepId> {
        let number = self.lanes_as(node, Rep::Float64)?;
        let (up, half) = (self.add(Step::Unary(UnaryOp::Ceil, number)), self.number(0.5, Rep::Float64));
        let middle = self.add(Step::Binary(BinaryOp::Sub, up, half));
        let too_high = self.add(Step::Compare(CompareOp::Greater, middle, number));
        let step = self.convert(too_high, Rep::Float64);
        Ok(self.add(Step::Binary(BinaryOp::Sub, up, step)))
    }

    /// `ToInt32`. Its node floats, so the stop is for all lanes, whichever block first asks.
    fn truncate(&mut self, number: StepId) -> StepId {
        if self.sorts[number] != Rep::Float64 || matches!(self.plan.steps[number], Step::ToFloat { .. }) {
            return self.convert(number, Rep::Int32);
        }
        let magnitude = self.add(Step::Unary(UnaryOp::Abs, number));
        let is_small = self.compare(CompareOp::Less, magnitude, 51f64.exp2());
        let stop = self.not(is_small);
        self.plan.stops.push(stop);
        let whole = self.add(Step::Unary(UnaryOp::Trunc, number));
        self.add(Step::LowBits(whole))
    }

    /// Stops the loop unless a number is an int32.
    pub(super) fn exact_int(&mut self, number: StepId) -> Planned<StepId> {
        match self.sorts[number] {
            Rep::Int32 => return Ok(number),
            Rep::Float64 => {}
            _ => return Err(NOT_A_NUMBER),
        }
        let int = self.convert(number, Rep::Int32);
        let back = self.add(Step::ToFloat { int, signed: true });
        let is_inexact = self.add(Step::Differs(number, back));
        self.stop_if(is_inexact);
        Ok(int)
    }

    pub(super) fn checked(&mut self, id: NodeId, op: BinaryOp, minus_zero: bool) -> Planned<StepId> {
        use BinaryOp::*;
        let (a, b) = self.operands(id, Rep::Int32)?;
        if matches!(op, Add | Sub) && (self.is_partial[a] || self.is_partial[b]) {
            return Ok(self.add(Step::SmallSum(op, a, b)));
        }
        if matches!(op, Add | Sub | Mul) && self.check_extremes(id, op, minus_zero)? {
            return Ok(self.add(Step::Binary(op, a, b)));
        }
        match op {
            Add | Sub => {
                // It has overflowed if two terms of one sign give a total of the other.
                let result = self.add(Step::Binary(op, a, b));
                let (total, term) = if op == Add { (result, a) } else { (a, result) };
                let [first, second] = [term, b].map(|term| self.add(Step::Binary(Xor, total, term)));
                let both = self.add(Step::Binary(And, first, second));
                let overflows = self.compare(CompareOp::Less, both, 0.0);
                self.stop_if(overflows);
                Ok(result)
            }
            Mul | Div => {
                let (a, b) = self.operands(id, Rep::Float64)?;
                let result = self.add(Step::Binary(op, a, b));
                self.exact_int(result)
            }
            _ => Err(NO_VECTOR_FORM),
        }
    }

    /// If one operand is fixed and the other has a small range, checks the ends of that range, which no turn changes.
    fn check_extremes(&mut self, id: NodeId, op: BinaryOp, minus_zero: bool) -> Planned<bool> {
        const SMALL: Type = Type::range(-1048576.0, 1048576.0);
        for side in 0..2 {
            let (range, fixed) = (self.graph[self.graph[id].value(side)].ty, self.graph[id].value(1 - side));
            if !range.is(SMALL) || self.inside.contains(&self.source(fixed)) {
                continue;
            }
            let fixed = self.lanes_as(fixed, Rep::Float64)?;
            for end in [range.min, range.max] {
                let end = self.number(end, Rep::Float64);
                let result =
                    self.add(if side == 0 { Step::Binary(op, end, fixed) } else { Step::Binary(op, fixed, end) });
                let magnitude = self.add(Step::Unary(UnaryOp::Abs, result));
                let overflows = self.compare(CompareOp::Greater, magnitude, i32::MAX.into());
                self.plan.stops.push(overflows);
            }
            if op == BinaryOp::Mul && minus_zero {
                let may_be_minus_zero = self.compare(CompareOp::LessEqual, fixed, 0.0);
                self.plan.stops.push(may_be_minus_zero);
            }
            return Ok(true);
        }
        Ok(false)
    }
}
