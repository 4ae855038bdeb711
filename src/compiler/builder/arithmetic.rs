//! Arithmetic and conversions, specialized to the operands that they have seen.

use fanjet_runtime::operators::{self, NumericOp};
use fanjet_runtime::string::empty_string;

use super::bigint::{saw_only_bigints, sizes_seen};
use super::prelude::*;
use crate::compiler::graph::op::{MathFn, UnaryOp};
use crate::compiler::{Guess, typer};

pub(super) const NUMBERS: Hint = Hint::INT.or(Hint::DOUBLE).or(Hint::OVERFLOW);
const NUMBERS_AND_ODDBALLS: Hint = NUMBERS.or(Hint::BOOLEAN).or(Hint::NULLISH);

/// The check that makes a number of operands like those seen, if one can.
pub(super) fn numeric_check(hint: Hint) -> Option<Condition> {
    match hint {
        _ if hint.is_within(Hint::INT.or(Hint::OVERFLOW)) => Some(Condition::Int32),
        _ if hint.is_within(NUMBERS) => Some(Condition::Number),
        _ => hint.is_within(NUMBERS_AND_ODDBALLS).then_some(Condition::NumberOrOddball),
    }
}

extern "C" fn power(base: f64, exponent: f64) -> f64 {
    operators::power(base, exponent)
}

impl Builder<'_> {
    /// The hint of an instruction, or what its operands' types prove if it gives none.
    pub(super) fn hint_for(&mut self, operands: &[NodeId]) -> Flow<Option<Hint>> {
        let proven = operands.iter().all(|&operand| self.ty(operand).is(Type::NUMBER));
        Ok(self.hint()?.filter(|hint| !proven || hint.is_within(NUMBERS)).or(proven.then_some(NUMBERS)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: NodeId, rhs: NodeId) -> Flow {
        let hint = self.hint_for(&[lhs, rhs])?;
        if let Some((hint, condition)) = hint.zip(hint.and_then(numeric_check)) {
            if condition == Condition::Int32 && self.has_given_up(Guess::SmallIntegers) {
                return self.numeric(op, lhs, rhs, NUMBERS, Condition::Number);
            }
            return self.numeric(op, lhs, rhs, hint, condition);
        }
        if let Some(hint) = hint.filter(|&hint| saw_only_bigints(hint))
            && let Some(result) = self.bigint_binary(op, lhs, rhs, hint)?
        {
            return Ok(result);
        }
        if op == BinaryOp::Add
            && let Some(text) = self.concatenation(lhs, rhs, hint)?
        {
            return Ok(text);
        }
        self.generic(Generic::Binary(op), &[lhs, rhs])
    }

    fn concatenation(&mut self, mut lhs: NodeId, mut rhs: NodeId, hint: Option<Hint>) -> Flow<Option<NodeId>> {
        if hint == Some(Hint::STRING) {
            lhs = self.check(Condition::Is(Test::String), lhs)?;
            rhs = self.check(Condition::Is(Test::String), rhs)?;
        }
        let has_string = [lhs, rhs].iter().any(|&side| self.ty(side).within(Kinds::STRING));
        let is_simple = [lhs, rhs].iter().all(|&side| self.ty(side).within(Kinds::STRING.or(Kinds::NUMBER)));
        if has_string && is_simple { self.generic(Generic::Concat, &[lhs, rhs]).map(Some) } else { Ok(None) }
    }

    fn numeric(&mut self, op: BinaryOp, lhs: NodeId, rhs: NodeId, hint: Hint, condition: Condition) -> Flow {
        use BinaryOp::*;
        let is_bitwise = matches!(op, And | Or | Xor | Shl | Sar | Shr);
        let exact = Type::SAFE_INTEGER.or_if(true, Kinds::MINUS_ZERO);
        let truncated = hint == Hint::INT && (!is_bitwise || op == Shr) && self.is_truncated();
        // An operand that is exact already need not be an int32, unless the result is to stay one.
        let takes_wide = truncated || hint.has(Hint::OVERFLOW);
        let mut operand = |value: NodeId| match self.ty(value) {
            ty if (is_bitwise && ty.is(Type::NUMBER)) || (takes_wide && ty.is(exact)) => Ok(value),
            _ => self.check(condition, value),
        };
        let (mut lhs, mut rhs) = (operand(lhs)?, operand(rhs)?);
        let wraps = truncated && (op == Shr || typer::arithmetic(op, self.ty(lhs), self.ty(rhs)).is(exact));
        let stays_int = hint == Hint::INT && !wraps;
        if stays_int && !is_bitwise {
            (lhs, rhs) = (self.check(condition, lhs)?, self.check(condition, rhs)?);
        }
        match op {
            _ if is_bitwise => {
                let operands = [lhs, rhs].map(|value| self.pure(Op::ToInt32, &[value]));
                let bits = self.pure(Op::Int32(op), &operands);
                if op != Shr {
                    return Ok(bits);
                }
                let unsigned = self.pure(Op::Unsigned, &[bits]);
                if stays_int { self.check(Condition::Int32, unsigned) } else { Ok(unsigned) }
            }
            Pow => Ok(self.power(lhs, rhs)),
            _ if stays_int => self.guard(Op::Checked { op, minus_zero: matches!(op, Mul | Div | Mod) }, &[lhs, rhs]),
            _ => Ok(self.pure(Op::Number(op), &[lhs, rhs])),
        }
    }

    pub(super) fn power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        match self.known(exponent).and_then(|value| value.as_int()) {
            Some(2) => self.pure(Op::Number(BinaryOp::Mul), &[base, base]),
            _ => self.pure(Op::Math(MathFn::Binary("pow", power)), &[base, exponent]),
        }
    }

    pub(super) fn unary(&mut self, op: NumericOp, operand: NodeId) -> Flow {
        let Some(hint) = self.hint_for(&[operand])? else { return self.generic(Generic::Unary(op), &[operand]) };
        let (binary, constant) = match op {
            NumericOp::ToNumeric | NumericOp::Negate => (BinaryOp::Mul, -1),
            NumericOp::BitNot => (BinaryOp::Xor, -1),
            NumericOp::Increment => (BinaryOp::Add, 1),
            NumericOp::Decrement => (BinaryOp::Add, -1),
        };
        let result = match (op, numeric_check(hint)) {
            (NumericOp::ToNumeric, Some(condition)) => Some(self.check(condition, operand)?),
            (NumericOp::Negate, Some(condition)) if hint != Hint::INT => {
                let number = self.check(condition, operand)?;
                Some(self.pure(Op::Unary(UnaryOp::Negate), &[number]))
            }
            (_, Some(condition)) => {
                let constant = self.constant(constant);
                Some(self.numeric(binary, operand, constant, hint, condition)?)
            }
            _ if !saw_only_bigints(hint) => None,
            (NumericOp::ToNumeric, None) if hint.has(Hint::BIGINT_LARGE) => {
                Some(self.check(Condition::Is(Test::BigInt), operand)?)
            }
            (NumericOp::ToNumeric, None) => Some(self.check(Condition::BigInt(sizes_seen(hint)), operand)?),
            (_, None) => {
                let constant = self.bigint_constant(constant.into());
                self.bigint_binary(binary, operand, constant, hint)?
            }
        };
        result.map_or_else(|| self.generic(Generic::Unary(op), &[operand]), Ok)
    }

    pub(super) fn convert_to_number(&mut self, operand: NodeId) -> Flow {
        match self.hint_for(&[operand])?.and_then(numeric_check) {
            Some(condition) => self.check(condition, operand),
            None => self.generic(Generic::ToNumber, &[operand]),
        }
    }

    pub(super) fn convert_to_string(&mut self, mut operand: NodeId) -> Flow {
        match self.hint_for(&[operand])? {
            Some(Hint::STRING) => return self.check(Condition::Is(Test::String), operand),
            Some(hint) if hint.is_within(NUMBERS) => operand = self.check(Condition::Is(Test::Number), operand)?,
            _ => {}
        }
        let empty = self.constant(empty_string(self.vm));
        Ok(match self.concatenation(empty, operand, None)? {
            Some(text) => text,
            None => self.generic(Generic::ToString, &[operand])?,
        })
    }

    pub(super) fn coerce_this(&mut self, this: NodeId) -> Flow {
        let (hint, global) = (self.feedback().hint(self.frame.pc), self.constant(self.frame.cell.realm.global()));
        match hint {
            _ if self.ty(this).within(Kinds::OBJECT) => Ok(this),
            _ if self.ty(this).within(Kinds::NULLISH) => Ok(global),
            Hint::OBJECT if self.trust() != Trust::None => self.check(Condition::Is(Test::Object), this),
            Hint::NULLISH if self.trust() != Trust::None => {
                self.check(Condition::Is(Test::Nullish), this).map(|_| global)
            }
            _ => self.generic(Generic::CoerceThis, &[this]),
        }
    }
}
