//! Constants, boxes, and changes of representation.

use cranelift_codegen::ir;
use fanjet_runtime::conversions::to_boolean;
use fanjet_runtime::heap::{Gc, HeapType};
use fanjet_runtime::object::DOUBLE_HOLE;
use fanjet_runtime::value::double_to_int32;

use super::prelude::*;
use crate::compiler::graph::memory::Storage;
use crate::compiler::graph::types::Type;

pub fn type_of(rep: Rep) -> ir::Type {
    match rep {
        Rep::Tagged | Rep::Int64 | Rep::BigInt64 | Rep::BigUint64 => I64,
        Rep::Int32 => I32,
        Rep::Float64 => F64,
        Rep::Bit => I8,
    }
}

impl Lowering<'_> {
    pub fn tagged(&mut self, value: impl Into<Value>) -> Ssa {
        self.int(I64, value.into().bits() as i64)
    }

    pub fn is_value(&mut self, tagged: Ssa, value: impl Into<Value>) -> Ssa {
        self.compare(IntCC::Equal, tagged, value.into().bits() as i64)
    }

    pub fn constant_object<T: HeapType>(&self, node: NodeId) -> Option<Gc<T>> {
        self.graph[self.graph.identity(node)].constant()?.cast()
    }

    fn constant(&mut self, value: Value, rep: Rep) -> Ssa {
        let oddball = || if value.is_undefined() { f64::NAN } else { f64::from(value == Value::TRUE) };
        let number = value.as_number().unwrap_or_else(oddball);
        match rep {
            Rep::Tagged => self.tagged(value),
            Rep::Int32 => self.int(I32, double_to_int32(number).into()),
            Rep::Int64 => self.int(I64, number as i64),
            Rep::Float64 => self.ins().f64const(if value.is_hole() { f64::from_bits(DOUBLE_HOLE) } else { number }),
            Rep::Bit => self.int(I8, to_boolean(value).into()),
            Rep::BigInt64 | Rep::BigUint64 => self.int(I64, value.as_bigint().map_or(0, |it| it.low_u64() as i64)),
        }
    }

    /// How a node is held. A constant counts as held in the narrowest way that it can be.
    pub fn rep_of(&self, node: NodeId) -> Rep {
        match self.graph[node].constant() {
            None => self.graph[node].rep,
            Some(value) if value.is_int() => Rep::Int32,
            Some(_) if self.graph[node].ty.is(Type::SAFE_INTEGER) => Rep::Int64,
            Some(value) if value.is_number() => Rep::Float64,
            Some(_) => Rep::Tagged,
        }
    }

    pub fn value(&mut self, id: NodeId, rep: Rep) -> Ssa {
        let node = &self.graph[id];
        match (node.constant(), self.values[id.index()]) {
            (Some(constant), _) => self.constant(constant, rep),
            (None, Some(value)) => self.convert(value, node.rep, rep, node.ty),
            (None, None) => unreachable!("{:?} is used before it is computed", node.op),
        }
    }

    pub fn as_is(&mut self, node: NodeId) -> (Ssa, Rep) {
        let rep = self.rep_of(node);
        (self.value(node, rep), rep)
    }

    pub fn input(&mut self, node: NodeId, index: usize, rep: Rep) -> Ssa {
        self.value(self.graph[node].value(index), rep)
    }

    pub fn input_type(&self, node: NodeId, index: usize) -> Type {
        self.graph[self.graph[node].value(index)].ty
    }

    /// Changes the representation of a value whose type allows that. Any BigInt gives its low 64 bits.
    pub fn convert(&mut self, value: Ssa, from: Rep, to: Rep, ty: Type) -> Ssa {
        use Rep::*;
        match (from, to) {
            (Tagged, Tagged) | (Int32, Int32) | (Int64, Int64) | (Float64, Float64) | (Bit, Bit) => value,
            (BigInt64 | BigUint64, BigInt64 | BigUint64) => value,
            (BigInt64 | BigUint64, Bit) => self.number_is_truthy(value),
            (Tagged, BigInt64 | BigUint64) => self.unbox_bigint(value),
            (BigInt64 | BigUint64, _) | (_, BigInt64 | BigUint64) => unreachable!("{from:?} does not become {to:?}"),
            (Int32, Tagged) => self.box_int(value),
            (Int32, Int64) => self.ins().sextend(I64, value),
            (Int32 | Int64, Float64) => self.ins().fcvt_from_sint(F64, value),
            (Int64, Int32) => self.ins().ireduce(I32, value),
            (Int64, Tagged) => self.box_int64(value, ty),
            (Float64, Int32) => self.whole_to_int32(value),
            (Float64, Int64) => self.ins().fcvt_to_sint_sat(I64, value),
            (Float64, Tagged) => self.box_float(value, ty, Value::HOLE),
            (Int32 | Int64 | Float64, Bit) => self.number_is_truthy(value),
            (Bit, Tagged) => {
                let wide = self.ins().uextend(I64, value);
                self.ins().bor_imm_u(wide, Value::FALSE.bits() as i64)
            }
            (Bit, _) => {
                let int = self.ins().uextend(I32, value);
                self.convert(int, Int32, to, ty)
            }
            (Tagged, Bit) => self.is_value(value, true),
            (Tagged, _) if ty.is(Type::INT32) => {
                let int = self.ins().ireduce(I32, value);
                self.convert(int, Int32, to, ty)
            }
            (Tagged, _) => {
                let float = self.unbox_number(value, ty);
                self.convert(float, Float64, to, ty)
            }
        }
    }

    pub fn is_not_int(&mut self, tagged: Ssa) -> Ssa {
        self.compare(IntCC::UnsignedLessThan, tagged, Value::INT_TAG as i64)
    }

    /// Whether any of these bits is set.
    pub fn has_bits(&mut self, value: Ssa, mask: u64) -> Ssa {
        let bits = self.ins().band_imm_u(value, mask as i64);
        self.compare(IntCC::NotEqual, bits, 0)
    }

    pub fn is_number(&mut self, tagged: Ssa) -> Ssa {
        self.has_bits(tagged, Value::INT_TAG)
    }

    /// The hole counts as a heap object.
    pub fn is_not_heap_object(&mut self, tagged: Ssa) -> Ssa {
        self.has_bits(tagged, Value::NOT_HEAP_MASK)
    }

    pub fn is_double_hole(&mut self, float: Ssa) -> Ssa {
        let bits = self.bitcast(I64, float);
        self.compare(IntCC::Equal, bits, DOUBLE_HOLE as i64)
    }

    pub fn box_int(&mut self, int: Ssa) -> Ssa {
        let wide = self.ins().uextend(I64, int);
        self.ins().bor_imm_u(wide, Value::INT_TAG as i64)
    }

    pub fn box_double(&mut self, float: Ssa) -> Ssa {
        let bits = self.bitcast(I64, float);
        self.ins().iadd_imm_s(bits, Value::DOUBLE_OFFSET as i64)
    }

    pub fn unbox_double(&mut self, tagged: Ssa) -> Ssa {
        let bits = self.ins().iadd_imm_s(tagged, -(Value::DOUBLE_OFFSET as i64));
        self.bitcast(F64, bits)
    }

    pub fn unbox_int_as_float(&mut self, tagged: Ssa) -> Ssa {
        let int = self.ins().ireduce(I32, tagged);
        self.ins().fcvt_from_sint(F64, int)
    }

    /// A number in either box, or the hole if the type has it, as a float64.
    pub fn unbox_number(&mut self, tagged: Ssa, ty: Type) -> Ssa {
        let (not_int, mut double) = (self.is_not_int(tagged), self.unbox_double(tagged));
        if ty.maybe(Kinds::HOLE) {
            let hole = self.constant(Value::HOLE, Rep::Float64);
            double = self.ins().select(tagged, double, hole);
        }
        // A select adds no blocks, which is what Cranelift's time goes by, and can sink to an exit.
        let converted = self.unbox_int_as_float(tagged);
        self.ins().select(not_int, double, converted)
    }

    pub fn is_number_field(&self, node: NodeId) -> bool {
        matches!(self.graph[node].op, Op::LoadField(access) if access.storage == Storage::Number)
    }

    /// Floating-point code stores the double box, so its fields hold an int32 only at first.
    pub fn unbox_likely_double(&mut self, node: NodeId) -> Ssa {
        let tagged = self.value(node, Rep::Tagged);
        let is_int = self.compare(IntCC::UnsignedGreaterThanOrEqual, tagged, Value::INT_TAG as i64);
        self.unless(is_int, |this| this.unbox_int_as_float(tagged), |this| this.unbox_double(tagged))
    }

    /// A tagged value as an int32, a float64 or itself. If it is no such thing, this goes to `otherwise`.
    pub fn unbox_or(&mut self, tagged: Ssa, rep: Rep, otherwise: Block) -> Ssa {
        match rep {
            Rep::Int32 => {
                let not_int = self.is_not_int(tagged);
                self.jump_if(not_int, otherwise);
                self.ins().ireduce(I32, tagged)
            }
            Rep::Float64 => {
                let is_number = self.is_number(tagged);
                self.jump_unless(is_number, otherwise);
                self.unbox_number(tagged, Type::NUMBER)
            }
            _ => tagged,
        }
    }

    /// Adding 1.5 × 2⁵² leaves the nearest whole number in the low bits. It is a fifth the size of x86-64's conversion.
    pub fn whole_to_int32(&mut self, float: Ssa) -> Ssa {
        let shift = self.ins().f64const((3u64 << 51) as f64);
        let shifted = self.ins().fadd(float, shift);
        let bits = self.bitcast(I64, shifted);
        self.ins().ireduce(I32, bits)
    }

    /// An int64 or a float64 as an integer of this type, and whether that is a different number.
    pub fn narrow(&mut self, number: Ssa, to: ir::Type) -> (Ssa, Ssa) {
        let (int, back, original) = if self.type_of(number) == F64 {
            let int = if to == I32 { self.whole_to_int32(number) } else { self.ins().fcvt_to_sint_sat(to, number) };
            let back = self.ins().fcvt_from_sint(F64, int);
            (int, self.bitcast(I64, back), self.bitcast(I64, number))
        } else {
            let int = self.ins().ireduce(to, number);
            (int, self.ins().sextend(I64, int), number)
        };
        (int, self.ins().icmp(IntCC::NotEqual, back, original))
    }

    fn box_int64(&mut self, wide: Ssa, ty: Type) -> Ssa {
        let (int, inexact) = self.narrow(wide, I32);
        if ty.is(Type::INT32) {
            return self.box_int(int);
        }
        let float = self.ins().fcvt_from_sint(F64, wide);
        let (double, int) = (self.box_double(float), self.box_int(int));
        self.ins().select(inexact, double, int)
    }

    /// Boxes a whole number as an int32, and `DOUBLE_HOLE` as `hole`.
    fn box_float(&mut self, float: Ssa, ty: Type, hole: Value) -> Ssa {
        let mut double = self.box_double(float);
        if ty.maybe(Kinds::HOLE) {
            let (is_hole, hole) = (self.is_double_hole(float), self.tagged(hole));
            double = self.ins().select(is_hole, hole, double);
        }
        if ty.intersect(Type::INT32).is_none() {
            return double;
        }
        let (int, inexact) = self.narrow(float, I32);
        let exact = self.not(inexact);
        self.choose(exact, |this| this.box_int(int), |_| double)
    }

    pub fn hole_to_undefined(&mut self, node: NodeId) -> Ssa {
        if let (float, Rep::Float64) = self.as_is(node) {
            return self.box_float(float, self.graph[node].ty, Value::UNDEFINED);
        }
        let (tagged, undefined) = (self.value(node, Rep::Tagged), self.tagged(Value::UNDEFINED));
        self.ins().select(tagged, tagged, undefined)
    }
}
