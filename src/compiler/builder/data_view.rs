//! The integer accessors of `DataView`, as accesses to the bytes of its hidden `Uint8Array`.

use fanjet_runtime::bytecode::{BinaryOp, Test};
use fanjet_runtime::conversions::to_boolean;
use fanjet_runtime::object::{Class, Scalar, TypedArray};

use super::Builder;
use super::builtins::Reduced;
use super::speculation::Trust;
use crate::compiler::graph::memory::Access;
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::{NodeId, Op};

impl Builder<'_> {
    pub(super) fn data_view(&mut self, name: &str, view: NodeId, args: &[NodeId]) -> Reduced {
        let (is_store, (size, signed)) = match name.split_at_checked(3) {
            Some((verb @ ("get" | "set"), scalar)) => match scalar {
                "Int8" | "Uint8" => (verb == "set", (1, scalar == "Int8")),
                "Int16" | "Uint16" => (verb == "set", (2, scalar == "Int16")),
                "Int32" | "Uint32" => (verb == "set", (4, scalar == "Int32")),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let operands = 1 + usize::from(is_store);
        let order = args.get(operands).map_or(Some(false), |&flag| self.known(flag).map(to_boolean));
        let maps = self
            .receiver_maps_of(view, Class::DataView)
            .filter(|_| args.len() >= operands && self.trust() == Trust::Guesses);
        let Some((little_endian, maps)) =
            order.zip(maps).filter(|_| self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers))
        else {
            return Ok(None);
        };
        let view = self.check_maps(view, &maps)?;
        let bytes = self.load(view, Access::internal_slot(Class::DataView, TypedArray::DATA_VIEW_SLOT));
        let (bytes, index) = (self.check(Condition::Is(Test::Object), bytes)?, self.check_index(args[0])?);
        let value = is_store
            .then(|| self.check(Condition::Number, args[1]).map(|number| self.pure(Op::ToInt32, &[number])))
            .transpose()?;
        let length = self.load(bytes, Access::TYPED_LENGTH);

        let room = self.offset(length, 1 - size);
        let zero = self.constant(0);
        let room = self.pure(Op::Max, &[room, zero]);
        let first = self.guard(Op::CheckBounds, &[index, room])?;
        let mut bits = zero;
        for byte in 0..size {
            let (at, shift) = (self.offset(first, byte), 8 * if little_endian { byte } else { size - 1 - byte });
            if let Some(value) = value {
                let part = self.shifted(BinaryOp::Sar, value, shift);
                self.pinned(Op::StoreTyped(Scalar::Uint8), &[bytes, at, part]);
            } else {
                let scalar = if signed && shift == 8 * (size - 1) { Scalar::Int8 } else { Scalar::Uint8 };
                let part = self.pinned(Op::LoadTyped(scalar), &[bytes, at]);
                let part = self.shifted(BinaryOp::Shl, part, shift);
                bits = self.pure(Op::Int32(BinaryOp::Or), &[part, bits]);
            }
        }
        Ok(Some(match (is_store, signed) {
            (true, _) => self.graph.undefined(),
            (false, true) => bits,
            (false, false) => self.pure(Op::Unsigned, &[bits]),
        }))
    }

    fn shifted(&mut self, op: BinaryOp, value: NodeId, count: i32) -> NodeId {
        let count = self.constant(count);
        self.pure(Op::Int32(op), &[value, count])
    }
}
