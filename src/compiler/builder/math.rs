//! The numeric functions of `Math` and `Number`.

use fanjet_runtime::builtins::math;

use super::prelude::*;
use crate::compiler::graph::op::{MathFn, UnaryOp};

impl Builder<'_> {
    /// A number. One of unknown type is guessed to be an int32 first if `prefer_int`.
    fn number_operand(&mut self, value: NodeId, prefer_int: bool) -> Flow {
        let is_open = !self.ty(value).is(Type::NUMBER) && self.ty(value).maybe(Kinds::INTEGER);
        self.check(
            if prefer_int && is_open && self.trust() == Trust::Guesses {
                Condition::Int32
            } else {
                Condition::NumberOrOddball
            },
            value,
        )
    }

    pub(super) fn int32_operand(&mut self, value: NodeId) -> Flow {
        self.number_operand(value, true).map(|number| self.pure(Op::ToInt32, &[number]))
    }

    /// Whether a value is a finite number, or with `whole` an integer. An infinity minus itself is NaN.
    pub(super) fn is_finite(&mut self, value: NodeId, whole: bool) -> Flow {
        if self.ty(value).is(Type::INT32) {
            return Ok(self.constant(true));
        }
        let is_number = self.test(Test::Number, value);
        let of_number = |builder: &mut Self| {
            let number = builder.refine(value, Kinds::NUMBER);
            let part = if whole { builder.pure(Op::Unary(UnaryOp::Trunc), &[number]) } else { number };
            let operands = [builder.pure(Op::Number(BinaryOp::Sub), &[number, part]), builder.constant(0)];
            Ok(builder.pure(Op::Compare(CompareOp::StrictEqual), &operands))
        };
        self.choose(is_number, of_number, |builder| Ok(builder.constant(false)))
    }

    pub(super) fn math(&mut self, id: RuntimeFn, args: &[NodeId]) -> Reduced {
        let unary = |op: UnaryOp| (Op::Unary(op), 1);
        let (op, arity) = match id {
            RuntimeFn::MathAbs => unary(UnaryOp::Abs),
            RuntimeFn::MathSqrt => unary(UnaryOp::Sqrt),
            RuntimeFn::MathFloor => unary(UnaryOp::Floor),
            RuntimeFn::MathCeil => unary(UnaryOp::Ceil),
            RuntimeFn::MathTrunc => unary(UnaryOp::Trunc),
            RuntimeFn::MathRound => unary(UnaryOp::Round),
            RuntimeFn::MathFround => unary(UnaryOp::Fround),
            RuntimeFn::MathClz32 => (Op::CountLeadingZeros, 1),
            RuntimeFn::MathImul => (Op::Int32(BinaryOp::Mul), 2),
            RuntimeFn::MathMin => (Op::Min, args.len().max(2)),
            RuntimeFn::MathMax => (Op::Max, args.len().max(2)),
            RuntimeFn::MathPow => (Op::Number(BinaryOp::Pow), 2),
            RuntimeFn::MathRandom => return Ok(Some(self.pinned(Op::Random, &[]))),
            _ => match (math::unary(id), math::binary(id)) {
                (Some((name, function)), _) => (Op::Math(MathFn::Unary(name, function)), 1),
                (_, Some((name, function))) => (Op::Math(MathFn::Binary(name, function)), 2),
                _ => return Ok(None),
            },
        };
        if args.len() != arity {
            return Ok(None);
        }
        let all_may_be_ints = args.iter().all(|&arg| self.ty(arg).is(Type::INT32) || !self.ty(arg).is(Type::NUMBER));
        let operand = |&arg: &NodeId| match op {
            Op::CountLeadingZeros | Op::Int32(_) => self.int32_operand(arg),
            _ => self.number_operand(arg, all_may_be_ints && matches!(op, Op::Min | Op::Max | Op::Unary(UnaryOp::Abs))),
        };
        let operands: Values = args.iter().map(operand).collect::<Flow<Values>>()?;
        let result = match op {
            Op::Min | Op::Max => operands[1..].iter().fold(operands[0], |best, &next| self.pure(op, &[best, next])),
            Op::Number(_) => self.power(operands[0], operands[1]),
            _ => self.pure(op, &operands),
        };
        // Rounding nearly always wants an int32, and only the lowest int32 has no absolute value.
        let rounds = matches!(op, Op::Unary(UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Round));
        let is_int_abs = op == Op::Unary(UnaryOp::Abs) && self.ty(operands[0]).is(Type::INT32);
        if (rounds || is_int_abs) && self.trust() == Trust::Guesses && self.ty(result).maybe(Kinds::INTEGER) {
            return self.check(Condition::Int32, result).map(Some);
        }
        Ok(Some(result))
    }
}
