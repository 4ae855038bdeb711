//! The accessors of `DataView`, as accesses to the bytes of its hidden `Uint8Array`.

use fanjet_runtime::object::{Scalar, TypedArray};

use super::prelude::*;
use crate::compiler::graph::memory::Indexing;

impl Builder<'_> {
    /// The `byteLength` getter. It throws only once some buffer has been detached or resized.
    pub(super) fn view_length(&mut self, view: NodeId) -> Reduced {
        let maps = self.expected_maps(view).filter(|maps| maps.iter().all(|map| map.class == Class::DataView));
        let (Some(maps), Trust::Guesses) = (maps, self.trust()) else { return Ok(None) };
        if !self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers) {
            return Ok(None);
        }
        let view = self.check_maps(view, &maps)?;
        let bytes = self.load(view, Access::internal_slot(Class::DataView, TypedArray::DATA_VIEW_SLOT));
        let bytes = self.check(Condition::Is(Test::Object), bytes)?;
        Ok(Some(self.length_of_typed(bytes)))
    }

    pub(super) fn data_view(&mut self, scalar: Scalar, is_store: bool, view: NodeId, args: &[NodeId]) -> Reduced {
        let Some(maps) = self.receiver_maps_of(view, Class::DataView) else {
            return Ok(None);
        };
        let operands = 1 + usize::from(is_store);
        if args.len() < operands || self.trust() != Trust::Guesses {
            return Ok(None);
        }
        let view = self.check_maps(view, &maps)?;
        let bytes = self.load(view, Access::internal_slot(Class::DataView, TypedArray::DATA_VIEW_SLOT));
        let (bytes, index) = (self.check(Condition::Is(Test::Object), bytes)?, self.check_index(args[0])?);
        let mut value = None;
        if is_store {
            // A whole number beyond int32 is as usual here as any other.
            let given = if scalar.is_bigint() { args[1] } else { self.check(Condition::Number, args[1])? };
            value = Some(self.typed_value(given, scalar)?);
        }
        let length = self.length_of_typed(bytes);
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
