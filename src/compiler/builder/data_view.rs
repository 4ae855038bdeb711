//! The accessors of `DataView`, as accesses to the bytes of its hidden `Uint8Array`.

use fanjet_runtime::bytecode::Test;
use fanjet_runtime::object::{Class, Scalar, TypedArray};

use super::Builder;
use super::builtins::Reduced;
use super::speculation::Trust;
use crate::compiler::graph::memory::{Access, Indexing};
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::{NodeId, Op};

/// Whether a method stores, and what.
fn accessor(name: &str) -> Option<(bool, Scalar)> {
    use Scalar::*;
    let (verb, scalar) = name.split_at_checked(3).filter(|(verb, _)| matches!(*verb, "get" | "set"))?;
    let scalars = [Int8, Uint8, Int16, Uint16, Int32, Uint32, Float32, Float64];
    Some((verb == "set", scalars.into_iter().find(|it| format!("{it:?}") == scalar)?))
}

impl Builder<'_> {
    pub(super) fn data_view(&mut self, name: &str, view: NodeId, args: &[NodeId]) -> Reduced {
        let Some(((is_store, scalar), maps)) = accessor(name).zip(self.receiver_maps_of(view, Class::DataView)) else {
            return Ok(None);
        };
        let operands = 1 + usize::from(is_store);
        if args.len() < operands
            || self.trust() != Trust::Guesses
            || !self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers)
        {
            return Ok(None);
        }
        let view = self.check_maps(view, &maps)?;
        let bytes = self.load(view, Access::internal_slot(Class::DataView, TypedArray::DATA_VIEW_SLOT));
        let (bytes, index) = (self.check(Condition::Is(Test::Object), bytes)?, self.check_index(args[0])?);
        let mut value = is_store.then(|| self.check(Condition::Number, args[1])).transpose()?;
        if !matches!(scalar, Scalar::Float32 | Scalar::Float64) {
            value = value.map(|number| self.pure(Op::ToInt32, &[number]));
        }
        let length = self.load(bytes, Access::TYPED_LENGTH);
        let room = [self.offset(length, 1 - scalar.size() as i32), self.constant(0)];
        let room = self.pure(Op::Max, &room);
        let index = self.guard(Op::CheckBounds, &[index, room])?;

        let flag = args.get(operands).copied().unwrap_or_else(|| self.constant(false));
        let is_little_endian = self.test(Test::Truthy, flag);
        let access = |builder: &mut Self, indexing: Indexing| match value {
            Some(value) => {
                builder.pinned(Op::StoreTyped(scalar, indexing), &[bytes, index, value]);
                Ok(builder.graph.undefined())
            }
            None => Ok(builder.pinned(Op::LoadTyped(scalar, indexing), &[bytes, index])),
        };
        self.choose(is_little_endian, |it| access(it, Indexing::LittleEndian), |it| access(it, Indexing::BigEndian))
            .map(Some)
    }
}
