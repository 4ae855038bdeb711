//! Comparisons and logical operators, as jumps and as values.

use super::prelude::*;
use fanjet_runtime::bytecode::{BranchForm, CompareOp, Rhs};
use fanjet_runtime::conversions::to_boolean;
use oxc_ast::ast::*;

/// The outcome of a left operand that settles the whole expression.
pub(super) fn short_circuit(operator: LogicalOperator) -> (Test, bool) {
    match operator {
        LogicalOperator::And => (Test::Truthy, false),
        LogicalOperator::Or => (Test::Truthy, true),
        LogicalOperator::Coalesce => (Test::Nullish, false),
    }
}

/// The comparison, and the outcome of it for which the operator is true.
fn comparison(operator: BinaryOperator) -> Option<(CompareOp, bool)> {
    Some(match operator {
        BinaryOperator::LessThan => (CompareOp::Less, true),
        BinaryOperator::LessEqualThan => (CompareOp::LessEqual, true),
        BinaryOperator::GreaterThan => (CompareOp::Greater, true),
        BinaryOperator::GreaterEqualThan => (CompareOp::GreaterEqual, true),
        BinaryOperator::Equality => (CompareOp::Equal, true),
        BinaryOperator::Inequality => (CompareOp::Equal, false),
        BinaryOperator::StrictEquality => (CompareOp::StrictEqual, true),
        BinaryOperator::StrictInequality => (CompareOp::StrictEqual, false),
        _ => return None,
    })
}

fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Less => CompareOp::Greater,
        CompareOp::LessEqual => CompareOp::GreaterEqual,
        CompareOp::Greater => CompareOp::Less,
        CompareOp::GreaterEqual => CompareOp::LessEqual,
        CompareOp::Equal | CompareOp::StrictEqual => op,
    }
}

/// The operands of `a && b && c` but the last, which is `it.right`.
fn leading_operands<'a>(mut it: &'a LogicalExpression<'a>) -> Vec<&'a Expression<'a>> {
    let mut operands = Vec::new();
    while let Expression::LogicalExpression(inner) = &it.left
        && inner.operator == it.operator
    {
        operands.push(&inner.right);
        it = inner;
    }
    operands.push(&it.left);
    operands.reverse();
    operands
}

impl<'a> Emitter<'a> {
    /// Jumps to `target` if the truth of `condition` equals `sense`.
    pub(super) fn branch(&mut self, condition: &'a Expression<'a>, sense: bool, target: Label) {
        if !self.can_descend() {
            return;
        }
        self.temporarily(|this| match condition {
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                this.branch(&it.argument, !sense, target);
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let (settles, end) = (it.operator == LogicalOperator::Or, this.label());
                for operand in leading_operands(it) {
                    this.branch(operand, settles, if settles == sense { target } else { end });
                }
                this.branch(&it.right, sense, target);
                this.bind(end);
            }
            Expression::BinaryExpression(it) if let Some((op, holds)) = comparison(it.operator) => {
                this.branch_on_comparison(it, op, holds == sense, target);
            }
            _ if let Some((test, operand)) = this.as_runtime_call(condition).and_then(|call| call.as_test()) => {
                let src = this.value(operand);
                this.jump_if(test, sense, src, target);
            }
            _ => match this.primitive(condition) {
                Some(value) if to_boolean(value) == sense => this.jump(target),
                Some(_) => {}
                None => {
                    let src = this.value(condition);
                    this.jump_if(Test::Truthy, sense, src, target);
                }
            },
        });
    }

    fn branch_on_comparison(&mut self, it: &'a BinaryExpression<'a>, op: CompareOp, sense: bool, target: Label) {
        if let Some((test, src)) = self.tested_operand(it, op, None) {
            return self.jump_if(test, sense, src, target);
        }
        let (op, left, right) = match self.integer(&it.left) {
            Some(_) => (mirrored(op), &it.right, &it.left),
            None => (op, &it.left, &it.right),
        };
        let lhs = self.operand(left, None, right.span());
        let rhs = self.right_side(right);
        self.at_operator_after(it.left.span());
        self.emit_branch(BranchForm { op, sense, lhs, rhs, target });
    }

    pub(super) fn branch_on_case(&mut self, lhs: Reg, test: &'a Expression<'a>, target: Label) {
        self.temporarily(|this| {
            let rhs = this.right_side(test);
            this.emit_branch(BranchForm { op: CompareOp::StrictEqual, sense: true, lhs, rhs, target });
        });
    }

    fn right_side(&mut self, right: &'a Expression<'a>) -> Rhs {
        self.integer(right).map_or_else(|| Rhs::Reg(self.value(right)), Rhs::Int)
    }

    fn emit_branch(&mut self, form: BranchForm) {
        self.emit(form.encode().expect("every comparison has both forms"));
    }

    /// If an equality asks only what sort of value one operand is, evaluates that operand.
    fn tested_operand(
        &mut self,
        it: &'a BinaryExpression<'a>,
        op: CompareOp,
        hint: Option<Reg>,
    ) -> Option<(Test, Reg)> {
        if !matches!(op, CompareOp::Equal | CompareOp::StrictEqual) {
            return None;
        }
        [(&it.left, &it.right), (&it.right, &it.left)].into_iter().find_map(|(operand, constant)| {
            if let (Expression::UnaryExpression(unary), Expression::StringLiteral(name)) = (operand, constant)
                && unary.operator == UnaryOperator::Typeof
            {
                return Some((Test::of_typeof(&name.value)?, self.typeof_operand(&unary.argument, hint)));
            }
            let test = match self.primitive(constant).filter(|value| value.is_nullish())? {
                _ if op == CompareOp::Equal => Test::Nullish,
                Value::NULL => Test::Null,
                _ => Test::Undefined,
            };
            Some((test, self.operand(operand, hint, SPAN)))
        })
    }

    /// A comparison, `in` or `instanceof`, as a value.
    pub(super) fn relation(&mut self, it: &'a BinaryExpression<'a>, dst: Reg) {
        let comparison = comparison(it.operator);
        if let Some((op, sense)) = comparison
            && let Some((test, src)) = self.tested_operand(it, op, Some(dst))
        {
            return self.emit(Instr::Test { test, sense, dst, src });
        }
        let lhs = self.operand(&it.left, Some(dst), it.right.span());
        let rhs = self.value(&it.right);
        self.at_operator_after(it.left.span());
        self.emit(match (comparison, it.operator) {
            (Some((op, sense)), _) => Instr::Compare { op, sense, dst, lhs, rhs },
            (None, BinaryOperator::In) => Instr::HasKeyed { dst, object: rhs, key: lhs, site: self.site() },
            (None, _) => Instr::InstanceOf { dst, value: lhs, constructor: rhs, site: self.site() },
        });
    }

    pub(super) fn logical(&mut self, it: &'a LogicalExpression<'a>, dst: Reg) {
        let ((test, sense), end) = (short_circuit(it.operator), self.label());
        self.build(dst, |this, dst| {
            for operand in leading_operands(it) {
                this.expression_into(operand, dst);
                this.jump_if(test, sense, dst, end);
            }
            this.expression_into(&it.right, dst);
            this.bind(end);
        });
    }

    /// Emits `a ? b : c ? d : e`, with `arm` for each result.
    pub(super) fn choose(
        &mut self,
        mut it: &'a ConditionalExpression<'a>,
        arm: impl Fn(&mut Self, &'a Expression<'a>),
    ) {
        let end = self.label();
        loop {
            let otherwise = self.label();
            self.branch(&it.test, false, otherwise);
            arm(self, &it.consequent);
            self.jump(end);
            self.bind(otherwise);
            match &it.alternate {
                Expression::ConditionalExpression(next) => it = next,
                last => break arm(self, last),
            }
        }
        self.bind(end);
    }
}
