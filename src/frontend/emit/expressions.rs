//! The ways to evaluate an expression, and arithmetic.

use fanjet_runtime::bigint;
use fanjet_runtime::bytecode::{BinaryForm, BinaryOp, Rhs};
use fanjet_runtime::value::exact_int;
use oxc_ast::ast::*;

use super::functions::Name;
use super::patterns::Target;
use smallvec::SmallVec;

use super::prelude::*;
use crate::frontend::tokens::numeric_value;

/// How many operators deep a constant is looked for. A chain of them counts as one.
const FOLDING_DEPTH: u32 = 3;

pub(super) fn arithmetic_op(operator: BinaryOperator) -> Option<BinaryOp> {
    Some(match operator {
        BinaryOperator::Addition => BinaryOp::Add,
        BinaryOperator::Subtraction => BinaryOp::Sub,
        BinaryOperator::Multiplication => BinaryOp::Mul,
        BinaryOperator::Division => BinaryOp::Div,
        BinaryOperator::Remainder => BinaryOp::Mod,
        BinaryOperator::Exponential => BinaryOp::Pow,
        BinaryOperator::BitwiseAnd => BinaryOp::And,
        BinaryOperator::BitwiseOR => BinaryOp::Or,
        BinaryOperator::BitwiseXOR => BinaryOp::Xor,
        BinaryOperator::ShiftLeft => BinaryOp::Shl,
        BinaryOperator::ShiftRight => BinaryOp::Sar,
        BinaryOperator::ShiftRightZeroFill => BinaryOp::Shr,
        _ => return None,
    })
}

impl<'a> Emitter<'a> {
    /// Evaluates to a register: a variable's own if possible, else a new one.
    pub(super) fn value(&mut self, expression: &'a Expression<'a>) -> Reg {
        self.operand(expression, None, SPAN)
    }

    /// As `value`, for a result that must outlast the code in `later`. `hint` may serve as scratch.
    pub(super) fn operand(&mut self, expression: &'a Expression<'a>, hint: Option<Reg>, later: Span) -> Reg {
        let src = self.in_place(expression, hint);
        if let Some(src) = src.filter(|&src| !self.changes_in(src, later)) {
            return src;
        }
        let dst = self.scratch(hint);
        match src {
            Some(src) => self.copy(dst, src),
            None => self.expression_into(expression, dst),
        }
        dst
    }

    /// Evaluates the expressions whose results have a register of their own, and leaves others be.
    fn in_place(&mut self, expression: &'a Expression<'a>, hint: Option<Reg>) -> Option<Reg> {
        let (variable, span) = match expression {
            Expression::Identifier(name) => (self.local(&name.name)?, name.span),
            Expression::ThisExpression(it) => (self.this_variable(), it.span),
            Expression::AssignmentExpression(it) if self.can_descend() => return Some(self.assignment(it)),
            Expression::UpdateExpression(it) if self.can_descend() => return Some(self.update(it, !it.prefix, hint)),
            _ => return None,
        };
        if !self.registers.contains_key(&variable) {
            return None;
        }
        Some(self.variable(variable, span.start))
    }

    /// Evaluates an expression whose result is not wanted.
    pub(super) fn effect(&mut self, expression: &'a Expression<'a>) {
        if !self.can_descend() {
            return;
        }
        self.temporarily(|this| match expression {
            Expression::UpdateExpression(it) => _ = this.update(it, false, None),
            Expression::AssignmentExpression(it) if it.left.is_assignment_target_pattern() => {
                this.destructure(Target::assigned(&it.left), it.left.span(), &it.right);
            }
            Expression::SequenceExpression(it) => this.effects(&it.expressions),
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let end = this.label();
                this.branch(&it.left, it.operator == LogicalOperator::Or, end);
                this.effect(&it.right);
                this.bind(end);
            }
            Expression::ConditionalExpression(it) => this.choose(it, |this, arm| this.effect(arm)),
            _ if expression.is_literal() => {}
            _ => _ = this.value(expression),
        });
    }

    fn effects(&mut self, expressions: &'a [Expression<'a>]) {
        for expression in expressions {
            self.effect(expression);
        }
    }

    pub(super) fn expression_into(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        if !self.can_descend() {
            return;
        }
        self.temporarily(|this| {
            if let Some(value) = this.primitive(expression) {
                this.load(dst, value);
            } else if let Some(src) = this.in_place(expression, Some(dst)) {
                this.copy(dst, src);
            } else {
                this.compute(expression, dst);
            }
        });
    }

    fn compute(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        match expression {
            Expression::Identifier(name) => self.identifier_into((&**name).into(), false, dst),
            Expression::ThisExpression(it) => self.variable_into(self.this_variable(), it.span.start, dst),
            Expression::NewTarget(_) => {
                let special = self.analysis[self.function.receiver].special;
                self.unchecked_variable_into(special.new_target.expect("the analysis saw `new.target`"), dst);
            }
            Expression::StaticMemberExpression(_)
            | Expression::ComputedMemberExpression(_)
            | Expression::PrivateFieldExpression(_) => self.member_into(expression.to_member_expression(), dst),
            Expression::ChainExpression(it) => self.chain(dst, Value::UNDEFINED, |this| match &it.expression {
                ChainElement::CallExpression(call) => this.call(call, dst),
                member => this.member_into(member.to_member_expression(), dst),
            }),
            _ if let Some(call) = self.as_runtime_call(expression) => self.runtime_call(call, dst),
            Expression::CallExpression(it) => self.call(it, dst),
            Expression::ImportExpression(it) => self.import_call(it, dst),
            Expression::ImportMeta(_) => self.import_meta(dst),
            Expression::NewExpression(it) => self.construct(it, dst),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(it, dst),
            Expression::UnaryExpression(it) => self.unary(it, dst),
            Expression::BinaryExpression(it) if arithmetic_op(it.operator).is_some() => self.arithmetic(it, dst),
            Expression::BinaryExpression(it) => self.relation(it, dst),
            Expression::PrivateInExpression(it) => {
                let object = self.value(&it.right);
                let key = self.variable(self.private_name(&it.left).symbol, it.span.start);
                self.position = it.span.start;
                self.emit(Instr::HasKeyed { dst, object, key, site: self.site() });
            }
            Expression::LogicalExpression(it) => self.logical(it, dst),
            Expression::ConditionalExpression(it) => self.choose(it, |this, arm| this.expression_into(arm, dst)),
            Expression::SequenceExpression(it) => {
                if let [effects @ .., last] = &it.expressions[..] {
                    self.effects(effects);
                    self.expression_into(last, dst);
                }
            }
            Expression::ArrayExpression(it) => self.array(it, dst),
            Expression::ObjectExpression(it) => self.build(dst, |this, dst| this.object(it, dst)),
            Expression::TemplateLiteral(it) => self.build(dst, |this, dst| this.template(it, dst)),
            Expression::RegExpLiteral(it) => self.pattern_literal(it, dst),
            Expression::FunctionExpression(_)
            | Expression::ArrowFunctionExpression(_)
            | Expression::ClassExpression(_) => self.named_into(expression, Name::None, dst),
            Expression::YieldExpression(it) => self.build(dst, |this, dst| this.yield_expression(it, dst)),
            Expression::AwaitExpression(it) => self.await_expression(it, dst),
            _ => {
                self.position = expression.span().start;
                self.refuse("This expression is not supported");
            }
        }
    }

    fn member_into(&mut self, member: &'a MemberExpression<'a>, dst: Reg) {
        let place = self.member(member, Some(dst), SPAN);
        self.read(place, dst);
    }

    /// The value of an expression that is a constant and has no effect.
    pub(super) fn primitive(&mut self, expression: &Expression) -> Option<Value> {
        match expression {
            Expression::NullLiteral(_) => Some(Value::NULL),
            Expression::BooleanLiteral(it) => Some(Value::boolean(it.value)),
            Expression::BigIntLiteral(it) => bigint::parse(self.vm, &it.value).ok()?.map(Value::from),
            Expression::UnaryExpression(it)
                if it.operator == UnaryOperator::UnaryNegation
                    && let Expression::BigIntLiteral(magnitude) = &it.argument =>
            {
                bigint::parse(self.vm, &format!("-{}", magnitude.value)).ok()?.map(Value::from)
            }
            Expression::StringLiteral(it) => Some(self.string_literal(it)),
            Expression::TemplateLiteral(it) if it.expressions.is_empty() => Some(self.cooked(&it.quasis[0])),
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::Void && it.argument.is_literal() => {
                Some(Value::UNDEFINED)
            }
            Expression::Identifier(it) if it.name == "undefined" && self.is_global("undefined") => {
                Some(Value::UNDEFINED)
            }
            _ => self.number(expression, FOLDING_DEPTH).map(Value::number),
        }
    }

    fn number(&self, expression: &Expression, depth: u32) -> Option<f64> {
        let inner = |operand| self.number(operand, depth.checked_sub(1)?);
        match expression {
            Expression::NumericLiteral(it) => Some(numeric_value(it)),
            Expression::Identifier(it) => match (self.local(&it.name), it.name.as_str()) {
                (Some(id), _) if !self.needs_check(id, it.span.start) => self.analysis[id].number,
                (None, "Infinity") if self.is_global("Infinity") => Some(f64::INFINITY),
                (None, "NaN") if self.is_global("NaN") => Some(f64::NAN),
                _ => None,
            },
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::UnaryNegation => {
                Some(-inner(&it.argument)?)
            }
            Expression::BinaryExpression(it) => self.fold_chain(it, depth.checked_sub(1)?),
            _ => None,
        }
    }

    /// Each link of a chain is asked in turn, so a failure is remembered to keep that linear.
    fn fold_chain(&self, last: &BinaryExpression, depth: u32) -> Option<f64> {
        if self.unfoldable.get().is_some_and(|part| last.span.contains_inclusive(part)) {
            return None;
        }
        let (mut link, mut steps) = (last, SmallVec::<[(fn(f64, f64) -> f64, f64); 4]>::new());
        let first = loop {
            let operation: fn(f64, f64) -> f64 = match link.operator {
                BinaryOperator::Addition => |a, b| a + b,
                BinaryOperator::Subtraction => |a, b| a - b,
                BinaryOperator::Multiplication => |a, b| a * b,
                BinaryOperator::Division => |a, b| a / b,
                _ => break None,
            };
            let Some(right) = self.number(&link.right, depth) else { break None };
            steps.push((operation, right));
            match &link.left {
                Expression::BinaryExpression(earlier) => link = earlier,
                left => break self.number(left, depth),
            }
        };
        if first.is_none() {
            self.unfoldable.set(Some(link.span));
        }
        Some(steps.iter().rfold(first?, |left, &(operation, right)| operation(left, right)))
    }

    pub(super) fn integer(&self, expression: &Expression) -> Option<i32> {
        self.number(expression, FOLDING_DEPTH).and_then(exact_int)
    }

    /// The operand of `typeof`, which may be a global that does not exist.
    pub(super) fn typeof_operand(&mut self, operand: &'a Expression<'a>, hint: Option<Reg>) -> Reg {
        match operand {
            Expression::Identifier(name) if self.local(&name.name).is_none() => {
                let dst = self.scratch(hint);
                self.identifier_into((&**name).into(), true, dst);
                dst
            }
            _ => self.operand(operand, hint, SPAN),
        }
    }

    fn unary(&mut self, it: &'a UnaryExpression<'a>, dst: Reg) {
        let src = match it.operator {
            UnaryOperator::Delete => return self.delete(&it.argument, dst),
            UnaryOperator::Void => {
                self.effect(&it.argument);
                return self.load(dst, Value::UNDEFINED);
            }
            UnaryOperator::Typeof => self.typeof_operand(&it.argument, Some(dst)),
            _ => self.operand(&it.argument, Some(dst), SPAN),
        };
        self.position = it.span.start;
        self.emit(match it.operator {
            UnaryOperator::UnaryPlus => Instr::ToNumber { dst, src },
            UnaryOperator::UnaryNegation => Instr::Negate { dst, src },
            UnaryOperator::BitwiseNot => Instr::BitNot { dst, src },
            UnaryOperator::LogicalNot => Instr::Test { test: Test::Truthy, sense: false, dst, src },
            _ => Instr::TypeOf { dst, src },
        });
    }

    /// A chain such as `a + b + c` leans left, and is walked without recursion.
    fn arithmetic(&mut self, outermost: &'a BinaryExpression<'a>, dst: Reg) {
        let mut steps = Vec::new();
        let mut link = Some(outermost);
        let mut first = &outermost.left;
        while let Some((it, op)) = link.and_then(|it| Some((it, arithmetic_op(it.operator)?))) {
            steps.push((op, it.left.span(), &it.right));
            first = &it.left;
            link = match first {
                Expression::BinaryExpression(inner) if self.number(first, FOLDING_DEPTH).is_none() => Some(inner),
                _ => None,
            };
        }
        let partial = if steps.len() > 1 { self.scratch(Some(dst)) } else { dst };
        let Some((op, _, second)) = steps.last_mut() else { return };
        // A constant that commutes moves to the right, where it can be an immediate.
        if matches!(op, BinaryOp::Mul | BinaryOp::And | BinaryOp::Or) && self.integer(first).is_some() {
            std::mem::swap(&mut first, second);
        }
        let mut lhs = self.operand(first, Some(partial), second.span());
        while let Some((op, left, right)) = steps.pop() {
            self.apply(op, if steps.is_empty() { dst } else { partial }, lhs, left, right);
            lhs = partial;
        }
    }

    /// `dst = lhs op right`, where `lhs` has the value of the source at `left`.
    pub(super) fn apply(&mut self, op: BinaryOp, dst: Reg, lhs: Reg, left: Span, right: &'a Expression<'a>) {
        self.temporarily(|this| {
            let form = |rhs| BinaryForm { op, dst, lhs, rhs }.encode();
            let immediate = this.integer(right).and_then(|value| form(Rhs::Int(value)));
            let instr = immediate.or_else(|| form(Rhs::Reg(this.value(right))));
            this.at_operator_after(left);
            this.emit(instr.expect("every operator takes two registers"));
        });
    }
}
