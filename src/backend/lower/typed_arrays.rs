//! Loads and stores of typed arrays and data views.

use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value as Ssa};
use fanjet_runtime::object::{Scalar, TypedArray};

use super::Lowering;
use crate::compiler::graph::NodeId;
use crate::compiler::graph::memory::{Indexing, Rep};

fn scalar_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Int8 | Scalar::Uint8 | Scalar::Uint8Clamped => I8,
        Scalar::Int16 | Scalar::Uint16 => I16,
        Scalar::Int32 | Scalar::Uint32 => I32,
        Scalar::Float32 => F32,
        Scalar::Float64 => F64,
    }
}

/// A data view's bytes need not be aligned.
fn flags(indexing: Indexing) -> MemFlagsData {
    if indexing == Indexing::Elements { MemFlagsData::trusted() } else { MemFlagsData::new().with_notrap() }
}

impl Lowering<'_> {
    /// The bytes are outside the heap, so their address is loaded anew after anything that may collect.
    fn typed_address(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) -> Ssa {
        let data = match self.constant_cell::<TypedArray>(self.graph[node].value(0)) {
            Some(array) => self.word(array.raw_bytes().as_ptr() as usize),
            None => {
                let array = self.input(node, 0, Rep::Tagged);
                self.load(I64, (array, TypedArray::DATA_OFFSET))
            }
        };
        let index = self.input(node, 1, Rep::Int32);
        self.indexed(data, index, if indexing == Indexing::Elements { scalar.size() } else { 1 })
    }

    pub fn load_typed(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) -> (Ssa, Rep) {
        let address = self.typed_address(node, scalar, indexing);
        let raw = self.ins().load(scalar_type(scalar), flags(indexing), address, 0);
        let raw = self.in_byte_order(raw, indexing);
        match scalar {
            Scalar::Int8 | Scalar::Int16 => (self.ins().sextend(I32, raw), Rep::Int32),
            Scalar::Uint8 | Scalar::Uint8Clamped | Scalar::Uint16 => (self.ins().uextend(I32, raw), Rep::Int32),
            Scalar::Int32 => (raw, Rep::Int32),
            Scalar::Uint32 => (self.ins().uextend(I64, raw), Rep::Int64),
            Scalar::Float32 => (self.ins().fpromote(F64, raw), Rep::Float64),
            Scalar::Float64 => (raw, Rep::Float64),
        }
    }

    pub fn store_typed(&mut self, node: NodeId, scalar: Scalar, indexing: Indexing) {
        let takes_float = matches!(scalar, Scalar::Float32 | Scalar::Float64 | Scalar::Uint8Clamped);
        let value = self.input(node, 2, if takes_float { Rep::Float64 } else { Rep::Int32 });
        let raw = match scalar {
            Scalar::Float64 | Scalar::Int32 | Scalar::Uint32 => value,
            Scalar::Float32 => self.ins().fdemote(F32, value),
            Scalar::Uint8Clamped => {
                let rounded = self.ins().nearest(value);
                let int = self.ins().fcvt_to_sint_sat(I32, rounded);
                let (least, most) = (self.int(I32, 0), self.int(I32, 255));
                let int = self.ins().smax(int, least);
                let int = self.ins().smin(int, most);
                self.ins().ireduce(I8, int)
            }
            _ => self.ins().ireduce(scalar_type(scalar), value),
        };
        let (raw, address) = (self.in_byte_order(raw, indexing), self.typed_address(node, scalar, indexing));
        self.ins().store(flags(indexing), raw, address, 0);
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
