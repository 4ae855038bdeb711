//! Loads and stores of typed arrays and data views.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, I16};
use cranelift_codegen::ir::{self, MemFlagsData};
use fanjet_runtime::object::{Buffer, Scalar, TypedArray, f16_to_f64, f64_to_f16};

use super::prelude::*;
use crate::compiler::graph::memory::{Indexing, loaded_rep, stored_rep};

pub fn scalar_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Int8 | Scalar::Uint8 | Scalar::Uint8Clamped => I8,
        Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 => I16,
        Scalar::Int32 | Scalar::Uint32 => I32,
        Scalar::Float32 => F32,
        Scalar::Float64 => F64,
        Scalar::BigInt64 | Scalar::BigUint64 => I64,
    }
}

/// A data view's bytes need not be aligned.
fn flags(indexing: Indexing) -> MemFlagsData {
    if indexing == Indexing::Elements { MemFlagsData::trusted() } else { MemFlagsData::new().with_notrap() }
}

impl Lowering<'_> {
    /// The bytes are outside the heap, so their address is loaded anew after anything that may collect.
    pub fn typed_data(&mut self, array: NodeId) -> Ssa {
        if let Some(array) = self.constant_object::<TypedArray>(array) {
            return self.word(array.raw_bytes().as_ptr() as usize);
        }
        let array = self.value(array, Rep::Tagged);
        self.load(I64, (array, TypedArray::DATA_OFFSET))
    }

    fn typed_address(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) -> Ssa {
        let (data, index) = (self.typed_data(self.graph[node].value(0)), self.input(node, 1, Rep::Int32));
        self.indexed(data, index, if indexing == Indexing::Elements { scalar.size() } else { 1 })
    }

    /// As `TypedArray::length`.
    pub fn length_in_buffer(&mut self, array: NodeId) -> Ssa {
        let array = self.value(array, Rep::Tagged);
        let buffer = self.load(I64, (array, TypedArray::STORE_OFFSET));
        let (end, start) =
            (self.load(I64, (buffer, Buffer::LENGTH_OFFSET)), self.load(I64, (array, TypedArray::BYTE_OFFSET_OFFSET)));
        let [shift, least, most] =
            [TypedArray::SHIFT_OFFSET, TypedArray::LEAST_LENGTH_OFFSET, TypedArray::MOST_LENGTH_OFFSET]
                .map(|offset| self.ins().uload32(MemFlagsData::trusted(), array, offset));
        let bytes = self.ins().isub(end, start);
        let room = self.ins().sshr(bytes, shift);
        let is_outside = self.ins().icmp(IntCC::SignedLessThan, room, least);
        let (zero, inside) = (self.int(I64, 0), self.ins().smin(room, most));
        let length = self.ins().select(is_outside, zero, inside);
        self.ins().ireduce(I32, length)
    }

    pub fn load_typed(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) -> (Ssa, Rep) {
        let address = self.typed_address(node, scalar, indexing);
        let raw = self.ins().load(scalar_type(scalar), flags(indexing), address, 0);
        let raw = self.in_byte_order(raw, indexing);
        self.widen_element(raw, scalar)
    }

    pub fn widen_element(&mut self, raw: Ssa, scalar: Scalar) -> (Ssa, Rep) {
        match scalar {
            Scalar::Int8 | Scalar::Int16 => (self.ins().sextend(I32, raw), Rep::Int32),
            Scalar::Uint8 | Scalar::Uint8Clamped | Scalar::Uint16 => (self.ins().uextend(I32, raw), Rep::Int32),
            Scalar::Int32 => (raw, Rep::Int32),
            Scalar::Uint32 => (self.ins().uextend(I64, raw), Rep::Int64),
            Scalar::Float32 => (self.ins().fpromote(F64, raw), Rep::Float64),
            Scalar::Float64 => (raw, Rep::Float64),
            Scalar::BigInt64 | Scalar::BigUint64 => (raw, loaded_rep(scalar)),
            Scalar::Float16 => {
                let (widen, bits) = (self.word(f16_to_f64 as *const () as usize), self.ins().uextend(I32, raw));
                (self.call_native(widen, &[bits], F64), Rep::Float64)
            }
        }
    }

    pub fn store_typed(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) {
        let value = self.input(node, 2, stored_rep(scalar));
        let raw = match scalar {
            Scalar::Float64 | Scalar::Int32 | Scalar::Uint32 | Scalar::BigInt64 | Scalar::BigUint64 => value,
            Scalar::Float16 => {
                let narrow = self.word(f64_to_f16 as *const () as usize);
                self.call_native(narrow, &[value], I16)
            }
            Scalar::Float32 => self.ins().fdemote(F32, value),
            Scalar::Uint8Clamped => {
                let int = self.clamp_to_byte(self.graph[node].value(2), value);
                self.ins().ireduce(I8, int)
            }
            _ => self.ins().ireduce(scalar_type(scalar), value),
        };
        let (raw, address) = (self.in_byte_order(raw, indexing), self.typed_address(node, scalar, indexing));
        self.ins().store(flags(indexing), raw, address, 0);
    }

    /// `float` is the node's value. NaN gives 0, and ties go to even.
    fn clamp_to_byte(&mut self, node: NodeId, float: Ssa) -> Ssa {
        let source = if self.graph[node].op == Op::Convert { self.graph[node].value(0) } else { node };
        if self.rep_of(source) == Rep::Int32 {
            let (int, least, most) = (self.value(source, Rep::Int32), self.int(I32, 0), self.int(I32, 255));
            let raised = self.ins().smax(int, least);
            return self.ins().smin(raised, most);
        }
        let (least, most) = (self.ins().f64const(0.0), self.ins().f64const(255.0));
        let is_positive = self.ins().fcmp(FloatCC::LessThan, least, float);
        let raised = self.ins().select(is_positive, float, least);
        let fits = self.ins().fcmp(FloatCC::LessThan, raised, most);
        let lowered = self.ins().select(fits, raised, most);
        self.whole_to_int32(lowered)
    }

    /// Both architectures are little-endian.
    fn in_byte_order(&mut self, raw: Ssa, indexing: Indexing) -> Ssa {
        match self.type_of(raw) {
            ty if indexing != Indexing::BigEndian || ty == I8 => raw,
            ty if ty.is_int() => self.ins().bswap(raw),
            ty => {
                let bits = self.bitcast(ty.as_int(), raw);
                let swapped = self.ins().bswap(bits);
                self.bitcast(ty, swapped)
            }
        }
    }
}
