//! The methods of fast arrays that become a few nodes instead of a call.

use fanjet_runtime::object::{ElementsKind, map_with_kind};

use super::prelude::*;
use super::properties::Receivers;
use crate::compiler::access_info::{AccessMode, Maps};

impl Builder<'_> {
    /// Builds `body` for each kind that a fast array has had.
    fn for_fast_array(
        &mut self,
        array: NodeId,
        maps: Maps,
        mode: AccessMode,
        body: impl Fn(&mut Self, NodeId, ElementsKind) -> Flow,
    ) -> Reduced {
        let is_fast = maps.iter().all(|map| map.elements_kind.is_fast() && !map.is_prototype);
        if !is_fast || !self.inherits_no_elements(&maps) {
            return Ok(None);
        }
        let (array, infos, _) = self.element_cases(array, &maps, mode)?;
        let cases = infos.into_iter().map(|info| (Receivers::Maps(info.receiver_maps), info.elements_kind)).collect();
        self.dispatch(array, cases, None, |builder, &kind, array| body(builder, array, kind)).map(Some)
    }

    pub(super) fn push(&mut self, array: NodeId, value: NodeId) -> Reduced {
        let Some(mut maps) = self.receiver_maps_of(array, Class::Array) else { return Ok(None) };
        // A push that widens the kind leaves no feedback, so the value's type or a failure has to say so.
        let least = match self.ty(value) {
            ty if !ty.maybe(Kinds::NUMBER) || (self.trust() != Trust::Guesses && !ty.is(Type::NUMBER)) => {
                ElementsKind::PackedObject
            }
            ty if !ty.maybe(Kinds::INTEGER) || (self.trust() != Trust::Guesses && !ty.is(Type::INT32)) => {
                ElementsKind::PackedDouble
            }
            _ => ElementsKind::PackedSmi,
        };
        for map in maps.clone().into_iter().filter(|map| map.elements_kind.is_fast() && !map.is_prototype) {
            let widened = map_with_kind(self.vm, map, map.elements_kind.join(least));
            maps.extend(Some(widened).filter(|widened| !maps.contains(widened)));
        }
        self.for_fast_array(array, maps, AccessMode::Store, |builder, array, kind| {
            let storage = Storage::of_elements(kind);
            let value = builder.check_storable(value, storage)?;
            let (store, length) = builder.elements_and_length(array, true);
            let store = builder.ensure_capacity(array, store, length)?;
            builder.pinned(Op::StoreElement { storage, barrier: true }, &[store, length, value]);
            let longer = builder.offset(length, 1);
            builder.store(array, Access::ARRAY_LENGTH, longer);
            Ok(longer)
        })
    }

    pub(super) fn pop(&mut self, array: NodeId) -> Reduced {
        let Some(maps) = self.receiver_maps_of(array, Class::Array) else { return Ok(None) };
        self.for_fast_array(array, maps, AccessMode::Load, |builder, array, kind| {
            let (store, length) = builder.elements_and_length(array, true);
            let (last, undefined, hole) =
                (builder.offset(length, -1), builder.graph.undefined(), builder.constant(Value::HOLE));
            let if_empty = |_: &mut Self| Ok(undefined);
            builder.bounded(last, length, (builder.trust() != Trust::Guesses).then_some(&if_empty), |builder, last| {
                let element = builder.pinned(Op::LoadElement(Storage::of_elements(kind)), &[store, last]);
                builder.pinned(
                    Op::StoreElement { storage: Storage::of_elements(kind.holey()), barrier: false },
                    &[store, last, hole],
                );
                builder.store(array, Access::ARRAY_LENGTH, last);
                Ok(builder.pure(Op::HoleToUndefined, &[element]))
            })
        })
    }

    /// `array.at(index)`, which is expected to be there.
    pub(super) fn element_at(&mut self, array: NodeId, index: NodeId) -> Reduced {
        let (Some(maps), Trust::Guesses) = (self.receiver_maps_of(array, Class::Array), self.trust()) else {
            return Ok(None);
        };
        self.for_fast_array(array, maps, AccessMode::Load, |builder, array, kind| {
            let ((store, length), index) = (builder.elements_and_length(array, true), builder.check_index(index)?);
            let zero = builder.constant(0);
            let is_negative = builder.pure(Op::Compare(CompareOp::Less), &[index, zero]);
            let from_end = |builder: &mut Self| Ok(builder.pure(Op::Int32(BinaryOp::Add), &[length, index]));
            let index = builder.choose(is_negative, from_end, |_| Ok(index))?;
            let index = builder.guard(Op::CheckBounds, &[index, length])?;
            let element = builder.pinned(Op::LoadElement(Storage::of_elements(kind)), &[store, index]);
            Ok(builder.pure(Op::HoleToUndefined, &[element]))
        })
    }

    /// `indexOf`, or with `as_test` `includes`, where an element equals `wanted` only if it has the same bits:
    /// for a small integer among small integers, and for an object. Also `includes` of a literal list of strings.
    pub(super) fn search(&mut self, array: NodeId, wanted: NodeId, as_test: bool) -> Reduced {
        let (Some(maps), Trust::Guesses) = (self.receiver_maps_of(array, Class::Array), self.trust()) else {
            return Ok(None);
        };
        let is_name = |item: &NodeId| self.known(*item).is_some_and(Value::is_string);
        if let Some(names) = self.untouched_elements(array).filter(|items| as_test && items.iter().all(is_name)) {
            let mut outcomes = Outcomes::new();
            for name in names {
                if self.is_reachable() {
                    let is_wanted = self.pinned(Op::StrictEqual, &[wanted, name]);
                    self.case(is_wanted, false, &mut outcomes, |builder| Ok(builder.constant(true)));
                }
            }
            self.otherwise(&mut outcomes, |builder| Ok(builder.constant(false)));
            return self.join(outcomes).map(Some);
        }
        let all = |is: fn(ElementsKind) -> bool| maps.iter().all(|map| is(map.elements_kind));
        let condition = match self.ty(wanted) {
            ty if all(ElementsKind::is_smi) && ty.maybe(Kinds::INTEGER) => Condition::Int32,
            ty if all(|kind| !kind.is_double()) && ty.within(Kinds::OBJECT) => Condition::Is(Test::Object),
            _ => return Ok(None),
        };
        self.for_fast_array(array, maps, AccessMode::Load, |builder, array, _| {
            let ((store, length), wanted) =
                (builder.elements_and_length(array, true), builder.check(condition, wanted)?);
            let operands = [builder.pinned(Op::FindIdentical, &[store, length, wanted]), builder.constant(0)];
            Ok(if as_test { builder.pure(Op::Compare(CompareOp::GreaterEqual), &operands) } else { operands[0] })
        })
    }
}
