//! BigInts that fit 64 bits: boxing and unboxing them, checks, and arithmetic.

use super::prelude::*;
use fanjet_runtime::bigint::BigInt;
use fanjet_runtime::bytecode::{BinaryOp, Test};
use fanjet_runtime::heap::{Header, Kind, size_class};

impl Lowering<'_> {
    /// Whether a boxed BigInt is negative, and the lowest digit of its magnitude.
    fn sign_and_digit(&mut self, bigint: Ssa) -> (Ssa, Ssa) {
        let header = self.load(I32, (bigint, 0));
        (self.has_bits(header, BigInt::SIGN_BIT.into()), self.load(I64, (bigint, BigInt::DIGITS_OFFSET)))
    }

    /// The low 64 bits of a boxed BigInt, in two's complement.
    pub fn unbox_bigint(&mut self, bigint: Ssa) -> Ssa {
        let (is_negative, digit) = self.sign_and_digit(bigint);
        let negated = self.ins().ineg(digit);
        self.ins().select(is_negative, negated, digit)
    }

    pub fn box_bigint(&mut self, node: NodeId) -> Ssa {
        const SIZE: usize = BigInt::DIGITS_OFFSET as usize + 8;
        let (mut digit, rep) = self.as_is(node);
        let bigint = self.take_room(size_class(SIZE).expect("it is small"), 1)[0];
        let mut header = self.word(Header::word(Kind::BigInt, BigInt::ONE_DIGIT.into()) as usize);
        if rep == Rep::BigInt64 && self.graph[node].ty.maybe(Kinds::BIG_NEGATIVE) {
            let sign = self.ins().sshr_imm_u(digit, 63);
            let sign_bit = self.ins().band_imm_u(sign, i64::from(BigInt::SIGN_BIT));
            (header, digit) = (self.ins().bor(header, sign_bit), self.ins().iabs(digit));
        }
        self.store(header, (bigint, 0));
        self.store(digit, (bigint, BigInt::DIGITS_OFFSET));
        bigint
    }

    /// Zero for 0n, and else not.
    pub fn bigint_bits(&mut self, bigint: Ssa) -> Ssa {
        let header = self.load(I32, (bigint, 0));
        let unusual = self.ins().bxor_imm_u(header, i64::from(BigInt::ONE_DIGIT));
        let (unusual, digit) = (self.ins().uextend(I64, unusual), self.load(I64, (bigint, BigInt::DIGITS_OFFSET)));
        self.ins().bor(unusual, digit)
    }

    /// The check gives a BigInt unboxed, unless it may be negative or may need all 64 bits.
    pub fn check_bigint(&mut self, id: NodeId, sizes: Kinds, exit: Block) -> (Ssa, Rep) {
        let (node, ty) = (&self.graph[id], self.input_type(id, 0));
        let (value, rep) = self.as_is(node.value(0));
        if rep.is_bigint() {
            if !ty.within(sizes) {
                self.exit_if_top_bit(value, exit);
            }
            return (value, rep);
        }
        let boxed = self.input(id, 0, Rep::Tagged);
        self.require(exit, |this, outcome| this.test(Test::BigInt, boxed, ty, outcome));
        let (passing, mut header) = (node.ty, self.load(I32, (boxed, 0)));
        if passing.maybe(Kinds::BIG_NEGATIVE) {
            header = self.ins().band_imm_u(header, i64::from(!BigInt::SIGN_BIT));
        }
        let is_long = self.compare(IntCC::NotEqual, header, BigInt::ONE_DIGIT.into());
        self.jump_if(is_long, exit);
        let (is_negative, digit) = self.sign_and_digit(boxed);
        if !passing.maybe(Kinds::BIG_NEGATIVE) {
            if !passing.maybe(Kinds::BIG_HIGH) {
                self.exit_if_top_bit(digit, exit);
            }
            return (digit, Rep::BigUint64);
        }
        let word = self.unbox_bigint(boxed);
        let has_top_bit = self.compare(IntCC::SignedLessThan, word, 0);
        let relation = if passing.maybe(Kinds::BIG_HIGH) { IntCC::UnsignedGreaterThan } else { IntCC::NotEqual };
        let wrapped = self.ins().icmp(relation, is_negative, has_top_bit);
        self.jump_if(wrapped, exit);
        if node.rep == Rep::Tagged { (boxed, Rep::Tagged) } else { (word, Rep::BigInt64) }
    }

    fn exit_if_top_bit(&mut self, word: Ssa, exit: Block) {
        let has_top_bit = self.compare(IntCC::SignedLessThan, word, 0);
        self.jump_if(has_top_bit, exit);
    }

    pub fn exact_bigint(&mut self, node: NodeId, op: BinaryOp) -> Ssa {
        let ((a, b), op) = (self.operands(node, Rep::Tagged), self.word(op as usize));
        self.call_helper(RuntimeFn::BigIntArithmetic, &[a, b, op], I64)
    }

    pub fn wrapping_bigint(&mut self, node: NodeId, op: BinaryOp, signed: bool) -> Ssa {
        let (a, b) = self.operands(node, Rep::BigUint64);
        match op {
            BinaryOp::Sar if signed => {
                let most = self.int(I64, 63);
                let count = self.ins().umin(b, most);
                self.ins().sshr(a, count)
            }
            BinaryOp::Shl | BinaryOp::Sar => {
                let shifted = if op == BinaryOp::Shl { self.ins().ishl(a, b) } else { self.ins().ushr(a, b) };
                let (is_short, zero) = (self.compare(IntCC::UnsignedLessThan, b, 64), self.int(I64, 0));
                self.ins().select(is_short, shifted, zero)
            }
            BinaryOp::Div | BinaryOp::Mod => {
                let one = self.int(I64, 1);
                let divisor = self.ins().select(b, b, one);
                match (op, signed) {
                    (BinaryOp::Div, true) => self.ins().sdiv(a, divisor),
                    (BinaryOp::Div, false) => self.ins().udiv(a, divisor),
                    (_, true) => self.ins().srem(a, divisor),
                    (_, false) => self.ins().urem(a, divisor),
                }
            }
            _ => self.int_binary(node, op, Rep::BigUint64),
        }
    }

    pub fn checked_bigint(&mut self, node: NodeId, op: BinaryOp) -> Ssa {
        let exit = self.eager_exit(node);
        let (a, b) = self.operands(node, Rep::BigInt64);
        let (result, overflows) = match op {
            BinaryOp::Add => self.ins().sadd_overflow(a, b),
            BinaryOp::Sub => self.ins().ssub_overflow(a, b),
            BinaryOp::Mul => self.ins().smul_overflow(a, b),
            BinaryOp::Shl => {
                let shifted = self.wrapping_bigint(node, op, true);
                let back = self.ins().sshr(shifted, b);
                (shifted, self.ins().icmp(IntCC::NotEqual, back, a))
            }
            _ => {
                let (is_least, negates) = (self.compare(IntCC::Equal, a, i64::MIN), self.compare(IntCC::Equal, b, -1));
                self.rarely(is_least, |this| this.jump_if(negates, exit));
                return self.wrapping_bigint(node, op, true);
            }
        };
        self.jump_if(overflows, exit);
        result
    }

    pub fn bigint_to_number(&mut self, node: NodeId) -> Ssa {
        let word = self.input(node, 0, Rep::BigUint64);
        if self.input_type(node, 0).within(Kinds::BIG_INT64) {
            self.ins().fcvt_from_sint(F64, word)
        } else {
            self.ins().fcvt_from_uint(F64, word)
        }
    }
}
