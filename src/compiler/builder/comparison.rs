//! Comparisons, tests and the jumps on them.

use fanjet_runtime::bytecode::{BranchForm, Label, Table};

use super::arithmetic::{NUMBERS, numeric_check};
use super::bigint::saw_only_bigints;
use super::bytecode;
use super::prelude::*;
use crate::compiler::fold::UNIQUE;

/// What holds of integers `a` and `b` when `a op b` has this outcome, and the same with them swapped.
fn relation(op: CompareOp, outcome: bool) -> Option<(CompareOp, CompareOp)> {
    use CompareOp::*;
    match (op, outcome) {
        (Less, true) | (GreaterEqual, false) => Some((Less, Greater)),
        (LessEqual, true) | (Greater, false) => Some((LessEqual, GreaterEqual)),
        (Greater, true) | (LessEqual, false) => Some((Greater, Less)),
        (GreaterEqual, true) | (Less, false) => Some((GreaterEqual, LessEqual)),
        (Equal | StrictEqual, _) => None,
    }
}

impl Builder<'_> {
    /// Jumps when `condition` equals `sense`. `learn` runs on each side, with the outcome there.
    pub(super) fn jump_if(&mut self, condition: NodeId, sense: bool, target: Label, learn: impl Fn(&mut Self, bool)) {
        // The side that falls through is made first, which puts it first in the code.
        let stays = self.with_sense(condition, !sense);
        let jumping = self.split(stays, false);
        let staying = std::mem::replace(&mut self.env, jumping);
        if self.is_reachable() {
            learn(self, sense);
            self.jump_to(target.0);
        }
        self.env = staying;
        if self.is_reachable() {
            learn(self, !sense);
        }
    }

    pub(super) fn compare_and_jump(&mut self, branch: BranchForm, rhs: NodeId) -> Flow<()> {
        let lhs = self.env[branch.lhs];
        let condition = match self.comparison(branch.op, lhs, rhs)? {
            Some(condition) => condition,
            None => self.generic(Generic::Compare(branch.op), &[lhs, rhs])?,
        };
        self.jump_if(condition, branch.sense, branch.target, |builder, outcome| {
            builder.learn_ranges(condition, outcome)
        });
        Ok(())
    }

    pub(super) fn compare_value(&mut self, op: CompareOp, sense: bool, lhs: NodeId, rhs: NodeId) -> Flow {
        let condition = match self.comparison(op, lhs, rhs)? {
            Some(condition) => condition,
            None => self.generic(Generic::Compare(op), &[lhs, rhs])?,
        };
        Ok(self.with_sense(condition, sense))
    }

    fn learn_ranges(&mut self, condition: NodeId, outcome: bool) {
        let (Op::Compare(op), &[a, b]) = (self.graph[condition].op, self.graph[condition].inputs()) else { return };
        let useful = self.runs(Pass::RangeAnalysis) && self.ty(a).union(self.ty(b)).is(Type::INT32);
        let (true, Some((forward, backward))) = (useful, relation(op, outcome)) else { return };
        // The right side is usually a limit, which learns nothing worth a node.
        let right_varies = matches!(self.graph[self.graph.identity(b)].op, Op::Phi | Op::Checked { .. });
        for (value, op, limit) in [(a, forward, b)].into_iter().chain(right_varies.then_some((b, backward, a))) {
            if self.known(value).is_none() && self.env.registers.contains(&value) {
                let refined = self.pinned(Op::RefineRange(op), &[value, limit]);
                self.refine_registers(value, refined);
            }
        }
    }

    /// A comparison that runs no JavaScript, if types or feedback allow one.
    fn comparison(&mut self, op: CompareOp, lhs: NodeId, rhs: NodeId) -> Flow<Option<NodeId>> {
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::StrictEqual);
        let exact_op = if is_equality { CompareOp::StrictEqual } else { op };
        if op == CompareOp::StrictEqual && [lhs, rhs].iter().any(|&side| self.ty(side).within(UNIQUE)) {
            return Ok(Some(self.pure(Op::Identical, &[lhs, rhs])));
        }
        let hint = self.hint_for(&[lhs, rhs])?.unwrap_or(Hint(u16::MAX));
        if saw_only_bigints(hint)
            && let Some(condition) = self.compare_bigints(exact_op, lhs, rhs, hint)?
        {
            return Ok(Some(condition));
        }
        let convertible = match op {
            // A check that converts booleans also converts `null` and `undefined`, which `==` must not.
            CompareOp::StrictEqual | CompareOp::Equal => hint.is_within(NUMBERS),
            _ => true,
        };
        let mut both = |condition: Condition| -> Flow<[NodeId; 2]> {
            Ok([self.check(condition, lhs)?, self.check(condition, rhs)?])
        };
        Ok(Some(match (hint, numeric_check(hint)) {
            (Hint::BOOLEAN, _) if is_equality => {
                both(Condition::Is(Test::Boolean)).map(|sides| self.pure(Op::Identical, &sides))?
            }
            (_, Some(condition)) if convertible => {
                both(condition).map(|sides| self.pure(Op::Compare(exact_op), &sides))?
            }
            (Hint::STRING, _) => {
                both(Condition::Is(Test::String)).map(|sides| self.pinned(Op::StringCompare(exact_op), &sides))?
            }
            (Hint::OBJECT, _) if op == CompareOp::Equal => {
                both(Condition::Is(Test::Object)).map(|sides| self.pure(Op::Identical, &sides))?
            }
            (Hint::OBJECT, _) if is_equality => {
                self.check(Condition::Is(Test::Object), lhs).map(|lhs| self.pure(Op::Identical, &[lhs, rhs]))?
            }
            _ if op == CompareOp::StrictEqual => self.pinned(Op::StrictEqual, &[lhs, rhs]),
            _ if is_equality && hint.is_within(Hint::OBJECT.or(Hint::NULLISH)) => self.loosely_same_object(lhs, rhs)?,
            _ => return Ok(None),
        }))
    }

    /// `==` of operands that are objects, `null` or `undefined`.
    fn loosely_same_object(&mut self, lhs: NodeId, rhs: NodeId) -> Flow {
        let (left_missing, right_missing) = (self.test(Test::Nullish, lhs), self.test(Test::Nullish, rhs));
        self.choose(
            left_missing,
            |_| Ok(right_missing),
            |builder| {
                builder.choose(
                    right_missing,
                    |builder| Ok(builder.constant(false)),
                    |builder| {
                        let sides = [
                            builder.check(Condition::Is(Test::Object), lhs)?,
                            builder.check(Condition::Is(Test::Object), rhs)?,
                        ];
                        Ok(builder.pure(Op::Identical, &sides))
                    },
                )
            },
        )
    }

    pub(super) fn speculative_test(&mut self, test: Test, mut value: NodeId) -> Flow {
        if test == Test::PlainArray {
            let intact = self.dependencies.is_intact(&self.vm.protectors.array_builtins);
            return Ok(if intact { self.pinned(Op::IsPlainArray, &[value]) } else { self.constant(false) });
        }
        if test == Test::Truthy && self.ty(value).maybe(Kinds::STRING) && self.trust() != Trust::None {
            match self.feedback().hint(self.frame.pc) {
                Hint::BOOLEAN if self.ty(value).maybe(Kinds::BOOLEAN) => {
                    value = self.check(Condition::Is(Test::Boolean), value)?
                }
                Hint::INT if self.ty(value).maybe(Kinds::INTEGER) => value = self.check(Condition::Int32, value)?,
                _ => {}
            }
        }
        Ok(self.test(test, value))
    }

    fn expects_boolean(&self, value: NodeId) -> bool {
        let is_open = self.ty(value).maybe(Kinds::BOOLEAN) && !self.ty(value).within(Kinds::BOOLEAN);
        is_open && self.feedback().hint(self.frame.pc) == Hint::BOOLEAN && self.trust() != Trust::None
    }

    /// Compares with `true` first, so that only the other side needs a check.
    fn boolean_jump(&mut self, sense: bool, value: NodeId, target: Label) -> Flow<()> {
        let truth = self.constant(true);
        let is_true = self.pure(Op::Identical, &[value, truth]);
        self.jump_if(is_true, sense, target, |builder, outcome| match outcome {
            true => builder.refine_registers(value, truth),
            false => _ = builder.check_value(value, false),
        });
        Ok(())
    }

    pub(super) fn test_and_jump(&mut self, test: Test, sense: bool, value: NodeId, target: Label) -> Flow<()> {
        if test == Test::Truthy && self.expects_boolean(value) {
            return self.boolean_jump(sense, value, target);
        }
        let condition = self.speculative_test(test, value)?;
        self.jump_if(condition, sense, target, |builder, outcome| match (test, outcome) {
            (Test::Hole, false) => _ = builder.refine(value, Kinds::ANY),
            (Test::Undefined | Test::Null | Test::Nullish | Test::Hole, _) | (_, false) => {}
            _ => {
                if let Some(kinds) = Kinds::of_test(test) {
                    builder.refine(value, kinds);
                }
            }
        });
        Ok(())
    }

    pub(super) fn switch(&mut self, value: NodeId, table: Table) -> Flow<()> {
        let (table, next) = (bytecode(&self.frame.info).tables[table.0 as usize].clone(), Label(self.frame.pc + 1));
        let int = if self.hint_for(&[value])? == Some(Hint::INT) {
            self.check(Condition::Int32, value)?
        } else {
            let is_number = self.test(Test::Number, value);
            self.jump_if(is_number, false, next, |_, _| {});
            let number = self.reachable()?.refine(value, Kinds::NUMBER);
            let int = self.pure(Op::ToInt32, &[number]);
            let is_whole = self.pure(Op::Compare(CompareOp::StrictEqual), &[int, number]);
            self.jump_if(is_whole, false, next, |_, _| {});
            self.reachable().map(|_| int)?
        };
        if let Some(known) = self.known(int).and_then(|value| value.as_int()) {
            if let Some(target) = table.targets.get(known.wrapping_sub(table.first) as u32 as usize) {
                self.jump_to(target.0);
            }
            return Ok(());
        }
        self.switch_on(int, table.first, table.targets.len() as u32, |builder, index| {
            builder.jump_to(table.targets.get(index).unwrap_or(&next).0)
        });
        Ok(())
    }

    /// `case` builds and ends the path for each of `count` values from `first` on, and last that for any other.
    pub(super) fn switch_on(&mut self, int: NodeId, first: i32, count: u32, case: impl Fn(&mut Self, usize)) {
        let before = self.env.clone();
        let switch = self.graph.add(Op::Switch { first, count }, &[int, before.effect, before.control]);
        for index in 0..=count {
            self.env = before.clone();
            self.env.control = self.graph.add(Op::Case(index), &[switch]);
            case(self, index as usize);
        }
    }

    pub(super) fn reachable(&mut self) -> Flow<&mut Self> {
        if self.is_reachable() { Ok(self) } else { Err(super::Ended) }
    }
}
