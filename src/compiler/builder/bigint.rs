//! BigInt arithmetic on operands that have fitted 64 bits.
//!
//! A result that has outgrown int64 is built as an exact, pure operator, which a mask or `BigInt.asUintN` folds to
//! wrapping arithmetic. Such an operator must not throw, so its operands are bounded: each fits 64 bits, or is a
//! short constant, or is itself exact to a limited depth.

use fanjet_runtime::bigint::{self, BigInt};
use fanjet_runtime::operators;

use super::prelude::*;
use crate::compiler::graph::op::DeoptReason;
use crate::compiler::typer;

const MOST_DEPTH: u32 = 6;
/// One less than a power of two.
const MOST_SHIFT: i64 = 255;
const MOST_CONSTANT_BITS: u64 = 260;

pub(super) fn saw_only_bigints(hint: Hint) -> bool {
    hint.has(Hint::BIGINT) && hint.is_within(Hint::ANY_BIGINT.or(Hint::OVERFLOW))
}

/// The sizes within 64 bits that operands have had.
pub(super) fn sizes_seen(hint: Hint) -> Kinds {
    let mut sizes = Kinds::BIG_UINT63;
    if hint.has(Hint::BIGINT_NEGATIVE) {
        sizes = sizes.or(Kinds::BIG_NEGATIVE);
    }
    if hint.has(Hint::BIGINT_UNSIGNED) {
        sizes = sizes.or(Kinds::BIG_HIGH);
    }
    sizes
}

impl Builder<'_> {
    pub(super) fn bigint_constant(&mut self, value: i128) -> NodeId {
        let value = bigint::from_i128(self.vm, value);
        self.constant(value)
    }

    fn known_bigint(&self, node: NodeId) -> Option<Gc<BigInt>> {
        self.known(node)?.as_bigint()
    }

    /// Whether a value is small enough to be an exact operator's operand.
    fn is_bounded(&self, value: NodeId, depth: u32) -> bool {
        match self.graph[value].op {
            _ if self.ty(value).within(Kinds::BIG_WORD) => true,
            Op::BigInt(_) => depth > 0 && self.graph[value].values().iter().all(|&it| self.is_bounded(it, depth - 1)),
            _ => self.known_bigint(value).is_some_and(|constant| constant.bits() <= MOST_CONSTANT_BITS),
        }
    }

    /// Both operands, bounded, unless feedback shows that one is not.
    fn bounded_operands(&mut self, operands: [NodeId; 2], hint: Hint) -> Flow<Option<[NodeId; 2]>> {
        let is_bounded = operands.map(|operand| self.is_bounded(operand, MOST_DEPTH));
        if hint.has(Hint::BIGINT_LARGE) && is_bounded != [true; 2] {
            // The large one may well be the one that is known to be.
            let is_wide = |side: usize| is_bounded[side] && !self.ty(operands[side]).within(Kinds::BIG_WORD);
            if self.trust() != Trust::Guesses || !(is_wide(0) || is_wide(1)) {
                return Ok(None);
            }
        }
        let mut checked = operands;
        for (operand, is_bounded) in checked.iter_mut().zip(is_bounded) {
            // A bounded one is checked too, so that both can be held alike, unless that is not to be had.
            let is_settled = is_bounded && (hint.has(Hint::BIGINT_LARGE) || self.known(*operand).is_some());
            if !is_settled {
                *operand = self.check(Condition::BigInt(sizes_seen(hint)), *operand)?;
            }
        }
        Ok(Some(checked))
    }

    pub(super) fn bigint_binary(&mut self, op: BinaryOp, lhs: NodeId, rhs: NodeId, hint: Hint) -> Reduced {
        use BinaryOp::*;
        if matches!(op, Shr | Pow) {
            return Ok(self.fold_bigints(op, lhs, rhs));
        }
        if op == And && hint.has(Hint::BIGINT_LARGE) && self.runs(Pass::Truncation) {
            // A mask reads only the low bits of a BigInt of any size.
            for (value, mask) in [(lhs, rhs), (rhs, lhs)] {
                if self.ty(mask).within(Kinds::BIG_UINT64) {
                    let value = self.check(Condition::Is(Test::BigInt), value)?;
                    return Ok(Some(self.pure(Op::BigInt(And), &[value, mask])));
                }
            }
        }
        let Some([a, mut b]) = self.bounded_operands([lhs, rhs], hint)? else { return Ok(None) };
        if let Some(folded) = self.fold_bigints(op, a, b) {
            return Ok(Some(folded));
        }
        match op {
            Shl | Sar => b = self.shift_count(b)?,
            Div | Mod => self.check_divisor(b)?,
            _ => {}
        }
        let fits = |ty: Type| ty.within(Kinds::BIG_INT64);
        if !hint.has(Hint::OVERFLOW)
            && fits(self.ty(a).union(self.ty(b)))
            && !fits(typer::bigint_result(&self.graph, op, a, b))
        {
            return self.guard(Op::CheckedBigInt(op), &[a, b]).map(Some);
        }
        if !self.runs(Pass::Truncation) && hint.has(Hint::OVERFLOW) {
            return Ok(None);
        }
        Ok(Some(match self.known_bigint(b).and_then(mask_for_modulus) {
            Some(mask) if op == Mod && self.ty(a).within(Kinds::BIG_NATURAL) => {
                let mask = self.bigint_constant(mask.into());
                self.pure(Op::BigInt(And), &[a, mask])
            }
            _ => self.pure(Op::BigInt(op), &[a, b]),
        }))
    }

    /// The result for two short constants, if that is short too.
    fn fold_bigints(&mut self, op: BinaryOp, lhs: NodeId, rhs: NodeId) -> Option<NodeId> {
        let (a, b) = (self.known_bigint(lhs)?, self.known_bigint(rhs)?);
        let is_safe = match op {
            BinaryOp::Shr => false,
            BinaryOp::Pow | BinaryOp::Shl | BinaryOp::Sar => matches!(b.to_i64(), Some(0..=MOST_SHIFT)),
            BinaryOp::Div | BinaryOp::Mod => !b.is_zero(),
            _ => true,
        };
        if !is_safe || !self.is_bounded(lhs, 0) {
            return None;
        }
        let result = operators::bigint_arithmetic(self.vm, op, a, b).ok()?;
        Some(self.constant(result))
    }

    fn shift_count(&mut self, count: NodeId) -> Flow {
        let count = self.check(Condition::BigInt(Kinds::BIG_UINT63), count)?;
        let most = self.bigint_constant(MOST_SHIFT.into());
        let is_short = self.pure(Op::Compare(CompareOp::LessEqual), &[count, most]);
        self.check_that(is_short, true, DeoptReason::Overflow)?;
        // The shift floats, so it must be harmless even ahead of the check.
        Ok(if self.known(count).is_some() { count } else { self.pure(Op::BigInt(BinaryOp::And), &[count, most]) })
    }

    fn check_divisor(&mut self, divisor: NodeId) -> Flow<()> {
        let is_nonzero = self.test(Test::Truthy, divisor);
        self.check_that(is_nonzero, true, DeoptReason::WrongValue)
    }

    pub(super) fn compare_bigints(&mut self, op: CompareOp, lhs: NodeId, rhs: NodeId, hint: Hint) -> Reduced {
        let sizes = sizes_seen(hint);
        if hint.has(Hint::BIGINT_LARGE) || sizes == Kinds::BIG_WORD {
            return Ok(None);
        }
        let sides = [self.check(Condition::BigInt(sizes), lhs)?, self.check(Condition::BigInt(sizes), rhs)?];
        Ok(Some(self.pure(Op::Compare(op), &sides)))
    }

    /// `BigInt.asIntN` and `BigInt.asUintN`.
    pub(super) fn wrap_bigint(&mut self, signed: bool, bits: NodeId, value: NodeId) -> Reduced {
        let Some(bits @ 1..=64) = self.known(bits).and_then(Value::as_int) else { return Ok(None) };
        if self.trust() != Trust::Guesses || !self.runs(Pass::Truncation) {
            return Ok(None);
        }
        let value = self.check(Condition::Is(Test::BigInt), value)?;
        let word = self.pure(Op::ToBigInt64 { signed }, &[value]);
        if bits == 64 {
            return Ok(Some(word));
        }
        let spare = self.bigint_constant((64 - bits).into());
        let raised = self.pure(Op::BigInt64 { op: BinaryOp::Shl, signed }, &[word, spare]);
        Ok(Some(self.pure(Op::BigInt64 { op: BinaryOp::Sar, signed }, &[raised, spare])))
    }

    /// `BigInt(value)`.
    pub(super) fn convert_to_bigint(&mut self, mut value: NodeId) -> Reduced {
        if self.ty(value).within(Kinds::BIGINT) {
            return Ok(Some(value));
        }
        if !self.ty(value).is(Type::SAFE_INTEGER) {
            if self.trust() != Trust::Guesses || !self.ty(value).maybe(Kinds::INTEGER) {
                return Ok(None);
            }
            value = self.check(Condition::Int32, value)?;
        }
        Ok(Some(self.pure(Op::IntegerToBigInt, &[value])))
    }

    /// `Number(value)`, if that is a BigInt that fits 64 bits.
    pub(super) fn bigint_to_number(&mut self, value: NodeId) -> Option<NodeId> {
        let fits = self.ty(value).within(Kinds::BIG_INT64) || self.ty(value).within(Kinds::BIG_UINT64);
        fits.then(|| self.pure(Op::BigIntToNumber, &[value]))
    }
}

/// One less than the modulus, if that is a power of two up to 2⁶⁴.
fn mask_for_modulus(modulus: Gc<BigInt>) -> Option<u64> {
    match *modulus.digits() {
        _ if modulus.is_negative() => None,
        [digit] if digit.is_power_of_two() => Some(digit - 1),
        [0, 1] => Some(u64::MAX),
        _ => None,
    }
}
