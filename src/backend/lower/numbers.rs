//! Arithmetic, plain and checked.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F32;
use fanjet_runtime::bytecode::BinaryOp;

use super::prelude::*;
use crate::compiler::graph::op::{MathFn, UnaryOp};
use crate::compiler::graph::types::Type;

impl Lowering<'_> {
    pub fn operands(&mut self, node: NodeId, rep: Rep) -> (Ssa, Ssa) {
        (self.input(node, 0, rep), self.input(node, 1, rep))
    }

    fn int_operand(&self, node: NodeId, index: usize) -> Option<i32> {
        self.graph[self.graph[node].value(index)].constant()?.as_int()
    }

    pub fn arithmetic(&mut self, id: NodeId) -> (Ssa, Rep) {
        let node = &self.graph[id];
        match node.op {
            Op::Number(op) if node.rep == Rep::Float64 => (self.float_binary(id, op), Rep::Float64),
            Op::Number(BinaryOp::Mod) => {
                let (a, b) = self.operands(id, node.rep);
                (self.unsigned_remainder(id, a, b), node.rep)
            }
            Op::Number(op) => (self.int_binary(id, op, node.rep), node.rep),
            Op::Int32(op) => (self.int_binary(id, op, Rep::Int32), Rep::Int32),
            Op::Unary(op @ (UnaryOp::Negate | UnaryOp::Abs)) if matches!(node.rep, Rep::Int32 | Rep::Int64) => {
                let int = self.input(id, 0, node.rep);
                (if op == UnaryOp::Abs { self.ins().iabs(int) } else { self.ins().ineg(int) }, node.rep)
            }
            Op::Unary(op) => {
                let float = self.input(id, 0, Rep::Float64);
                (self.float_unary(op, float), Rep::Float64)
            }
            Op::Min | Op::Max => {
                let (a, b) = self.operands(id, node.rep);
                let value = match (node.op, node.rep) {
                    (Op::Min, Rep::Float64) => self.ins().fmin(a, b),
                    (_, Rep::Float64) => self.ins().fmax(a, b),
                    (Op::Min, _) => self.ins().smin(a, b),
                    _ => self.ins().smax(a, b),
                };
                (value, node.rep)
            }
            Op::CountLeadingZeros => {
                let int = self.input(id, 0, Rep::Int32);
                (self.ins().clz(int), Rep::Int32)
            }
            Op::Math(function) => {
                let target = self.word(match function {
                    MathFn::Unary(_, function) => function as usize,
                    MathFn::Binary(_, function) => function as usize,
                });
                let arguments: Vec<Ssa> = node.values().iter().map(|&input| self.value(input, Rep::Float64)).collect();
                (self.call_native(target, &arguments, F64), Rep::Float64)
            }
            Op::ToInt32 => (self.truncate(node.value(0)), Rep::Int32),
            Op::Unsigned => {
                let int = self.input(id, 0, Rep::Int32);
                (self.ins().uextend(I64, int), Rep::Int64)
            }
            Op::PurifyNaN => {
                let float = self.input(id, 0, Rep::Float64);
                let is_nan = self.ins().fcmp(FloatCC::Unordered, float, float);
                (self.unless(is_nan, |this| this.ins().f64const(f64::NAN), |_| float), Rep::Float64)
            }
            op => unreachable!("{op:?} is not arithmetic"),
        }
    }

    fn float_binary(&mut self, node: NodeId, op: BinaryOp) -> Ssa {
        let (a, b) = self.operands(node, Rep::Float64);
        match op {
            BinaryOp::Add => self.ins().fadd(a, b),
            BinaryOp::Sub => self.ins().fsub(a, b),
            BinaryOp::Mul => self.ins().fmul(a, b),
            BinaryOp::Div | BinaryOp::Mod => match (op, self.exact_reciprocal(node)) {
                (BinaryOp::Div, None) => self.ins().fdiv(a, b),
                (BinaryOp::Div, Some(reciprocal)) => self.ins().fmul(a, reciprocal),
                (_, None) => self.float_remainder(node, a, b),
                (_, Some(reciprocal)) => {
                    let quotient = self.ins().fmul(a, reciprocal);
                    let whole = self.ins().trunc(quotient);
                    let multiple = self.ins().fmul(whole, b);
                    let rest = self.ins().fsub(a, multiple);
                    self.ins().fcopysign(rest, a)
                }
            },
            _ => unreachable!("{op:?} has no float64 form"),
        }
    }

    /// That of a constant divisor, if it is a whole power of two.
    fn exact_reciprocal(&mut self, node: NodeId) -> Option<Ssa> {
        let divisor = self.graph[self.graph[node].value(1)].constant()?.as_number()?;
        let is_exact = (divisor as u64) as f64 == divisor && (divisor as u64).is_power_of_two();
        is_exact.then(|| self.ins().f64const(1.0 / divisor))
    }

    /// Whole operands that are not negative are by far the most common, and divide as integers.
    fn float_remainder(&mut self, node: NodeId, a: Ssa, b: Ssa) -> Ssa {
        let join = self.new_block();
        let general = self.aside(|this, _| {
            let result = this.call_preserving(RuntimeFn::Remainder, &[a, b], F64);
            this.ins().jump(join, &[result.into()]);
        });
        let mut whole = |float: Ssa, index: usize| {
            let ty = self.input_type(node, index);
            if ty.min == ty.max && ty.is(Type::range(1.0, Type::SAFE_INTEGER.max)) {
                return self.int(I64, ty.min as i64);
            }
            let (int, inexact) = self.narrow(float, I64);
            self.jump_if(inexact, general);
            // This refuses a negative number, a saturated one, and a divisor of zero.
            let least = index as i64;
            let above_least = self.ins().iadd_imm_s(int, -least);
            let outside = self.compare(IntCC::UnsignedGreaterThanOrEqual, above_least, i64::MAX - least);
            self.jump_if(outside, general);
            int
        };
        let (dividend, divisor) = (whole(a, 0), whole(b, 1));
        let remainder = self.unsigned_remainder(node, dividend, divisor);
        let result = self.ins().fcvt_from_sint(F64, remainder);
        self.ins().jump(join, &[result.into()]);
        self.begin(join);
        self.add_parameter(join, F64)
    }

    /// Cranelift multiplies or masks for a constant divisor. A 64-bit divide is slow on many processors.
    fn unsigned_remainder(&mut self, node: NodeId, a: Ssa, b: Ssa) -> Ssa {
        if self.type_of(a) == I32 || self.graph[self.graph[node].value(1)].constant().is_some() {
            return self.ins().urem(a, b);
        }
        let either = self.ins().bor(a, b);
        let high = self.ins().ushr_imm_u(either, 32);
        let narrow = |this: &mut Self| {
            let (a, b) = (this.ins().ireduce(I32, a), this.ins().ireduce(I32, b));
            let remainder = this.ins().urem(a, b);
            this.ins().uextend(I64, remainder)
        };
        self.choose(high, |this| this.ins().urem(a, b), narrow)
    }

    pub fn float_unary(&mut self, op: UnaryOp, float: Ssa) -> Ssa {
        match op {
            UnaryOp::Negate => self.ins().fneg(float),
            UnaryOp::Abs => self.ins().fabs(float),
            UnaryOp::Sqrt => self.ins().sqrt(float),
            UnaryOp::Floor => self.ins().floor(float),
            UnaryOp::Ceil => self.ins().ceil(float),
            UnaryOp::Trunc => self.ins().trunc(float),
            UnaryOp::Round => {
                let (up, half) = (self.ins().ceil(float), self.ins().f64const(0.5));
                let middle = self.ins().fsub(up, half);
                let too_high = self.ins().fcmp(FloatCC::GreaterThan, middle, float);
                // Subtracting the bit keeps minus zero, and needs no branch, which would be a coin toss.
                let step = self.convert(too_high, Rep::Bit, Rep::Float64, Type::BOOLEAN);
                self.ins().fsub(up, step)
            }
            UnaryOp::Fround => {
                let single = self.ins().fdemote(F32, float);
                self.ins().fpromote(F64, single)
            }
        }
    }

    /// On integers, or on vectors of them.
    pub fn bitwise_or_wrapping(&mut self, op: BinaryOp, a: Ssa, b: Ssa) -> Ssa {
        match op {
            BinaryOp::Add => self.ins().iadd(a, b),
            BinaryOp::Sub => self.ins().isub(a, b),
            BinaryOp::Mul => self.ins().imul(a, b),
            BinaryOp::And => self.ins().band(a, b),
            BinaryOp::Or => self.ins().bor(a, b),
            BinaryOp::Xor => self.ins().bxor(a, b),
            BinaryOp::Shl => self.ins().ishl(a, b),
            BinaryOp::Sar => self.ins().sshr(a, b),
            BinaryOp::Shr => self.ins().ushr(a, b),
            BinaryOp::Div | BinaryOp::Mod | BinaryOp::Pow => unreachable!("{op:?} is no single instruction"),
        }
    }

    pub fn int_binary(&mut self, node: NodeId, op: BinaryOp, rep: Rep) -> Ssa {
        let (a, b) = self.operands(node, rep);
        if !matches!(op, BinaryOp::Div | BinaryOp::Mod) {
            return self.bitwise_or_wrapping(op, a, b);
        }
        let divisor = self.int32_range(node, 1);
        if !divisor.has_integer(0.0) && !divisor.has_integer(-1.0) {
            return self.divide(node, op, a, b);
        }
        // Both 0 and -1 could trap. Their quotient is the product, and their remainder 0.
        let successor = self.ins().iadd_imm_s(b, 1);
        let special = self.compare(IntCC::UnsignedLessThanOrEqual, successor, 1);
        let result = |this: &mut Self| if op == BinaryOp::Div { this.ins().imul(a, b) } else { this.int(I32, 0) };
        self.unless(special, result, |this| this.divide(node, op, a, b))
    }

    /// The values that an input can have as an int32.
    fn int32_range(&self, node: NodeId, index: usize) -> Type {
        Some(self.input_type(node, index)).filter(|ty| ty.is(Type::INT32) && !ty.is_none()).unwrap_or(Type::INT32)
    }

    /// For operands that cannot trap.
    fn divide(&mut self, node: NodeId, op: BinaryOp, a: Ssa, b: Ssa) -> Ssa {
        let unsigned = self.int32_range(node, 0).min >= 0.0 && self.int32_range(node, 1).min >= 0.0;
        match (op, unsigned) {
            (BinaryOp::Div, true) => self.ins().udiv(a, b),
            (BinaryOp::Div, false) => self.ins().sdiv(a, b),
            (_, true) => self.ins().urem(a, b),
            (_, false) => self.ins().srem(a, b),
        }
    }

    fn truncate(&mut self, node: NodeId) -> Ssa {
        let ty = self.graph[node].ty;
        match self.as_is(node) {
            (float, Rep::Float64) => self.truncate_float(float, ty),
            (tagged, Rep::Tagged) if !ty.is(Type::INT32) => {
                let not_int = self.is_not_int(tagged);
                let double = |this: &mut Self| {
                    let float = this.unbox_double(tagged);
                    this.truncate_float(float, ty)
                };
                self.unless(not_int, double, |this| this.ins().ireduce(I32, tagged))
            }
            (value, rep) => self.convert(value, rep, Rep::Int32, ty),
        }
    }

    fn truncate_float(&mut self, float: Ssa, ty: Type) -> Ssa {
        let wide = self.ins().fcvt_to_sint_sat(I64, float);
        let int = self.ins().ireduce(I32, wide);
        if ty.is(Type::SAFE_INTEGER) {
            return int;
        }
        // Saturating downward leaves the low bits zero, which is wrong too for some such numbers.
        let from_limit = self.ins().iadd_imm_s(wide, i64::MIN + 1);
        let saturated = self.compare(IntCC::UnsignedLessThanOrEqual, from_limit, 1);
        self.unless(saturated, |this| this.call_preserving(RuntimeFn::ToInt32, &[float], I32), |_| int)
    }

    pub fn checked(&mut self, node: NodeId, op: BinaryOp, minus_zero: bool) -> Ssa {
        let exit = self.eager_exit(node);
        let (a, b) = self.operands(node, Rep::Int32);
        let (left, right) = (self.int32_range(node, 0), self.int32_range(node, 1));
        match op {
            BinaryOp::Add | BinaryOp::Sub => self.checked_sum(node, op, a, b, exit),
            BinaryOp::Mul => {
                let (product, overflow) = self.ins().smul_overflow(a, b);
                self.jump_if(overflow, exit);
                let may_be_minus_zero = |zero: Type, other: Type| zero.has_integer(0.0) && other.min < 0.0;
                if minus_zero && a != b && (may_be_minus_zero(left, right) || may_be_minus_zero(right, left)) {
                    let signs = self.ins().bor(a, b);
                    self.exit_if_minus_zero(product, signs, exit);
                }
                product
            }
            _ => {
                if right.has_integer(0.0) {
                    let is_zero = self.compare(IntCC::Equal, b, 0);
                    self.jump_if(is_zero, exit);
                }
                if op == BinaryOp::Mod {
                    let remainder = self.divide(node, op, a, b);
                    if minus_zero && left.min < 0.0 {
                        let is_negative = self.compare(IntCC::SignedLessThan, a, 0);
                        self.rarely(is_negative, |this| this.jump_unless(remainder, exit));
                    }
                    return remainder;
                }
                if minus_zero && left.has_integer(0.0) && right.min < 0.0 {
                    self.exit_if_minus_zero(a, b, exit);
                }
                if left.has_integer(i32::MIN.into()) && right.has_integer(-1.0) {
                    let is_least = self.compare(IntCC::Equal, a, i32::MIN.into());
                    let negates = self.compare(IntCC::Equal, b, -1);
                    self.rarely(is_least, |this| this.jump_if(negates, exit));
                }
                let quotient = self.divide(node, op, a, b);
                let back = self.ins().imul(quotient, b);
                let inexact = self.ins().icmp(IntCC::NotEqual, back, a);
                self.jump_if(inexact, exit);
                quotient
            }
        }
    }

    /// With a constant, a comparison leaves the operand intact for the exit, and needs no copy of it.
    fn checked_sum(&mut self, node: NodeId, op: BinaryOp, a: Ssa, b: Ssa, exit: Block) -> Ssa {
        let (variable, addend) = match (op, self.int_operand(node, 0), self.int_operand(node, 1)) {
            (BinaryOp::Add, _, Some(addend)) => (a, i64::from(addend)),
            (BinaryOp::Add, Some(addend), _) => (b, i64::from(addend)),
            (BinaryOp::Sub, _, Some(subtrahend)) => (a, -i64::from(subtrahend)),
            _ => {
                let (result, overflow) =
                    if op == BinaryOp::Add { self.ins().sadd_overflow(a, b) } else { self.ins().ssub_overflow(a, b) };
                self.jump_if(overflow, exit);
                return result;
            }
        };
        let overflows = if addend < 0 {
            self.compare(IntCC::SignedLessThan, variable, i64::from(i32::MIN) - addend)
        } else {
            self.compare(IntCC::SignedGreaterThan, variable, i64::from(i32::MAX) - addend)
        };
        self.jump_if(overflows, exit);
        self.ins().iadd_imm_s(variable, i64::from(addend as i32))
    }

    fn exit_if_minus_zero(&mut self, result: Ssa, sign: Ssa, exit: Block) {
        let is_zero = self.compare(IntCC::Equal, result, 0);
        self.rarely(is_zero, |this| {
            let is_negative = this.compare(IntCC::SignedLessThan, sign, 0);
            this.jump_if(is_negative, exit);
        });
    }
}
