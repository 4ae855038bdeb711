//! Keyed accesses, and the insertion of elements-kind transitions before them.

use fanjet_runtime::conversions::to_key;
use fanjet_runtime::feedback::{AccessFeedback, KeyFeedback};
use fanjet_runtime::object::{ElementsKind, MAX_FAST_LENGTH, Scalar, inheritance_protector};

use super::prelude::*;
use super::properties::{Named, Receivers};
use crate::compiler::access_info::{AccessMode, ElementAccessInfo};
use crate::compiler::graph::listing::map_name;
use crate::compiler::graph::memory::{Indexing, Rep, stored_rep};
use crate::compiler::graph::op::DeoptReason;
use crate::compiler::{Decision, Guess};

/// A store may leave this many holes beyond the capacity, or have any index below the second.
/// Past that, the runtime decides whether the elements become a dictionary.
const MOST_GAP: i32 = 16;
const ALWAYS_FAST_LENGTH: i32 = 4096;

#[derive(Clone, Copy)]
struct Indexed {
    mode: AccessMode,
    object: NodeId,
    index: NodeId,
    value: NodeId,
    out_of_bounds: bool,
    saw_hole: bool,
}

impl Builder<'_> {
    pub(super) fn keyed(&mut self, mode: AccessMode, object: NodeId, key: NodeId, value: NodeId, site: Site) -> Flow {
        let Some(feedback) = self.access_feedback(site)? else { return self.generic_keyed(mode, object, key, value) };
        let constant = self
            .known(key)
            .filter(|key| key.as_symbol().is_some() || key.is_string())
            .and_then(|key| to_key(self.vm, key).ok());
        let name = |key: Key| Named { mode, key, object, receiver: object, value };
        match (constant.filter(|key| key.as_index().is_none()), feedback.key) {
            (Some(key), _) => self.named(name(key), Some(&feedback)),
            (_, KeyFeedback::Name(seen)) if self.trust() == Trust::Guesses => {
                self.check_value(key, seen.raw())?;
                self.named(name(seen), Some(&feedback))
            }
            (_, KeyFeedback::Index) => self.indexed(mode, object, key, value, &feedback),
            _ => self.generic_keyed(mode, object, key, value),
        }
    }

    fn generic_keyed(&mut self, mode: AccessMode, object: NodeId, key: NodeId, value: NodeId) -> Flow {
        match mode {
            AccessMode::Load => self.generic(Generic::GetKeyed, &[object, key]),
            AccessMode::Has => self.generic(Generic::HasKeyed, &[object, key]),
            AccessMode::Store => self.generic(
                Generic::SetKeyed { strict: self.frame.info.is_strict_at(self.frame.pc) },
                &[object, key, value],
            ),
            AccessMode::Define => self.generic(Generic::DefineKeyed, &[object, key, value]),
        }
    }

    /// The cases for these maps, and whether they cover them all. Their transitions are emitted here,
    /// before any map check, so that a receiver of a less general kind joins a case instead of having one.
    pub(super) fn element_cases(
        &mut self,
        object: NodeId,
        maps: &[Gc<Map>],
        mode: AccessMode,
    ) -> Flow<(NodeId, Vec<ElementAccessInfo>, bool)> {
        let inserts = self.runs(Pass::TransitionInsertion) && self.ty(object).maybe(Kinds::OBJECT);
        let (infos, complete) = self.access_infos().element_infos(maps, mode, inserts);
        let mut object = object;
        for (info, &(from, to)) in infos.iter().flat_map(|info| info.transitions.iter().map(move |maps| (info, maps))) {
            object = self.check(Condition::HeapObject, object)?;
            let node = self.pinned(Op::TransitionElementsKind { from, to }, &[object]);
            let maps = format!("{} → {}", map_name(from), map_name(to));
            let access = format!("{mode:?} of {:?} elements", info.elements_kind);
            self.decide(Decision::TransitionInserted { node, maps, access });
            self.env.expected_maps.retain(|(_, expected)| !expected.contains(&from));
            self.summary.transitions_inserted += 1;
        }
        Ok((object, infos, complete))
    }

    fn indexed(
        &mut self,
        mode: AccessMode,
        object: NodeId,
        key: NodeId,
        value: NodeId,
        feedback: &AccessFeedback,
    ) -> Flow {
        let (mut maps, exhaustive) = self.likely_maps(object, feedback);
        if matches!(mode, AccessMode::Store | AccessMode::Define) {
            // The value may need a more general kind than the receiver is expected to have.
            let wider = |seen: &&Gc<Map>| {
                !maps.contains(seen)
                    && maps
                        .iter()
                        .any(|map| map.is_kind_sibling(seen) && map.elements_kind.can_become(seen.elements_kind))
            };
            maps.extend(feedback.maps.iter().filter(wider).copied().collect::<Vec<Gc<Map>>>());
        }
        let reads_text =
            feedback.primitives == Hint::STRING && mode == AccessMode::Load && self.ty(object).maybe(Kinds::STRING);
        let has_other_primitives =
            feedback.primitives != Hint::NONE && !reads_text && !self.ty(object).within(Kinds::OBJECT);
        let out_of_bounds = feedback.out_of_bounds || self.has_given_up(Guess::InBounds);
        let needs_protector = out_of_bounds
            || feedback.saw_hole
            || (mode != AccessMode::Load && maps.iter().any(|map| map.elements_kind.is_holey()));
        let string_inherits = || reads_text && !self.dependencies.is_intact(&self.vm.protectors.no_prototype_elements);
        if has_other_primitives || (needs_protector && (!self.inherits_no_elements(&maps) || string_inherits())) {
            return self.generic_keyed(mode, object, key, value);
        }
        let (object, infos, covered) = self.element_cases(object, &maps, mode)?;
        let mut cases: Vec<(Receivers, Option<ElementAccessInfo>)> =
            infos.into_iter().map(|info| (Receivers::Maps(info.receiver_maps.clone()), Some(info))).collect();
        cases.extend(reads_text.then_some((Receivers::Primitive(Test::String), None)));
        if cases.is_empty() {
            return self.generic_keyed(mode, object, key, value);
        }
        let index = self.check_index(key)?;
        let access = Indexed { mode, object, index, value, out_of_bounds, saw_hole: feedback.saw_hole };
        let generic = |builder: &mut Self| builder.generic_keyed(mode, object, index, value);
        self.dispatch(object, cases, (!(covered && exhaustive)).then_some(&generic), |builder, info, object| {
            let access = Indexed { object, ..access };
            match info.as_ref().map(|info| (info.elements_kind, info.is_array())) {
                None => builder.read_character(access),
                Some((ElementsKind::Typed(scalar), _)) => builder.typed_element(access, scalar),
                Some((kind, is_array)) if matches!(mode, AccessMode::Load | AccessMode::Has) => {
                    builder.read_element(access, kind, is_array)
                }
                Some((kind, is_array)) => builder.write_element(access, kind, is_array),
            }
        })
    }

    /// Minus zero is as good an index as zero, which `Math.floor` and a product often leave possible.
    pub(super) fn check_index(&mut self, key: NodeId) -> Flow {
        if self.ty(key).is(Type::INT32.or_if(true, Kinds::MINUS_ZERO)) {
            Ok(self.pure(Op::ToInt32, &[key]))
        } else {
            self.check(Condition::Int32, key)
        }
    }

    /// Builds `within` for an index below `length`. Any other gives `beyond`, or deoptimizes.
    pub(super) fn bounded(
        &mut self,
        index: NodeId,
        length: NodeId,
        beyond: Option<&dyn Fn(&mut Self) -> Flow>,
        within: impl FnOnce(&mut Self, NodeId) -> Flow,
    ) -> Flow {
        let Some(beyond) = beyond else {
            let checked = self.guard(Op::CheckBounds, &[index, length])?;
            if self.known(index).is_none() && self.runs(Pass::RangeAnalysis) {
                self.refine_registers(index, checked);
            }
            return within(self, checked);
        };
        let is_below = self.pure(Op::Below, &[index, length]);
        self.choose(is_below, |builder| within(builder, index), beyond)
    }

    /// What an ordinary object gives past its end. A negative index is a name, which it may have.
    fn missing_element(&mut self, access: Indexed) -> Flow {
        let (zero, absent) = (self.constant(0), self.absent(access.mode));
        let is_negative = self.pure(Op::Compare(CompareOp::Less), &[access.index, zero]);
        if self.trust() == Trust::Guesses {
            return self.check_that(is_negative, false, DeoptReason::OutOfBounds).map(|()| absent);
        }
        self.choose(
            is_negative,
            |builder| builder.generic_keyed(access.mode, access.object, access.index, access.value),
            |_| Ok(absent),
        )
    }

    fn absent(&mut self, mode: AccessMode) -> NodeId {
        if mode == AccessMode::Has { self.constant(false) } else { self.graph.undefined() }
    }

    fn read_character(&mut self, access: Indexed) -> Flow {
        let length = self.pure(Op::StringLength, &[access.object]);
        let beyond = |builder: &mut Self| builder.missing_element(access);
        self.bounded(access.index, length, access.out_of_bounds.then_some(&beyond), |builder, index| {
            let unit = builder.pinned(Op::CharCodeAt, &[access.object, index]);
            Ok(builder.pinned(Op::StringFromCharCode, &[unit]))
        })
    }

    /// The `length` getter, whose call is built in a case that has just checked the maps.
    pub(super) fn typed_length(&mut self, array: NodeId) -> Reduced {
        let Some(maps) = self.expected_maps(array) else { return Ok(None) };
        if maps.iter().any(|map| map.class != Class::TypedArray) {
            return Ok(None);
        }
        let array = self.check_maps(array, &maps)?;
        Ok(Some(self.length_of_typed(array)))
    }

    pub(super) fn length_of_typed(&mut self, array: NodeId) -> NodeId {
        if self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers) {
            self.load(array, Access::TYPED_LENGTH)
        } else {
            self.pinned(Op::LengthInBuffer, &[array])
        }
    }

    /// A value as `StoreTyped` takes it, checked so that converting it runs no JavaScript.
    pub(super) fn typed_value(&mut self, value: NodeId, scalar: Scalar) -> Flow {
        if scalar.is_bigint() {
            let bigint = self.check(Condition::Is(Test::BigInt), value)?;
            return Ok(self.pure(Op::ToBigInt64 { signed: scalar == Scalar::BigInt64 }, &[bigint]));
        }
        if stored_rep(scalar) == Rep::Float64 {
            self.check(Condition::NumberOrOddball, value)
        } else {
            self.int32_operand(value)
        }
    }

    fn typed_element(&mut self, access: Indexed, scalar: Scalar) -> Flow {
        let Indexed { mode, object, mut value, .. } = access;
        if mode == AccessMode::Store {
            value = self.typed_value(value, scalar)?;
        }
        let (length, absent) = (self.length_of_typed(object), self.absent(mode));
        let beyond = |_: &mut Self| Ok(absent);
        self.bounded(access.index, length, access.out_of_bounds.then_some(&beyond), |builder, index| {
            match mode {
                AccessMode::Load => {
                    return Ok(builder.pinned(Op::LoadTyped(scalar, Indexing::Elements), &[object, index]));
                }
                AccessMode::Has => return Ok(builder.constant(true)),
                _ => builder.pinned(Op::StoreTyped(scalar, Indexing::Elements), &[object, index, value]),
            };
            Ok(absent)
        })
    }

    /// Whether the code can rely on objects of these maps inheriting no elements.
    pub(super) fn inherits_no_elements(&self, maps: &[Gc<Map>]) -> bool {
        let holds =
            |&map: &Gc<Map>| inheritance_protector(self.vm, map).is_some_and(|it| self.dependencies.is_intact(it));
        maps.iter().all(holds)
    }

    pub(super) fn elements_and_length(&mut self, object: NodeId, is_array: bool) -> (NodeId, NodeId) {
        let store = self.load(object, Access::ELEMENTS);
        (store, if is_array { self.load(object, Access::ARRAY_LENGTH) } else { self.load(store, Access::CAPACITY) })
    }

    fn read_element(&mut self, access: Indexed, kind: ElementsKind, is_array: bool) -> Flow {
        let (store, length) = self.elements_and_length(access.object, is_array);
        let beyond = |builder: &mut Self| builder.missing_element(access);
        // Only an array tells a hole from an index past its end.
        let expects_holes = access.saw_hole || (access.out_of_bounds && !is_array);
        let expects_beyond = access.out_of_bounds || (access.saw_hole && !is_array);
        self.bounded(access.index, length, expects_beyond.then_some(&beyond), |builder, index| {
            if access.mode == AccessMode::Has && !kind.is_holey() {
                return Ok(builder.constant(true));
            }
            let element = builder.pinned(Op::LoadElement(Storage::of_elements(kind)), &[store, index]);
            match access.mode {
                AccessMode::Has => {
                    let is_hole = builder.test(Test::Hole, element);
                    Ok(builder.pure(Op::Not, &[is_hole]))
                }
                _ if expects_holes => Ok(builder.pure(Op::HoleToUndefined, &[element])),
                _ => builder.check(Condition::NotHole, element),
            }
        })
    }

    fn write_element(&mut self, access: Indexed, kind: ElementsKind, is_array: bool) -> Flow {
        let Indexed { object, mut index, .. } = access;
        let storage = Storage::of_elements(kind);
        let value = self.check_storable(access.value, storage)?;
        let (mut store, length) = self.elements_and_length(object, is_array);
        if access.out_of_bounds {
            let limit = if kind.is_holey() {
                let capacity = self.load(store, Access::CAPACITY);
                let limits = [self.offset(capacity, MOST_GAP), self.constant(ALWAYS_FAST_LENGTH)];
                self.pure(Op::Max, &limits)
            } else {
                self.offset(length, 1)
            };
            index = self.guard(Op::CheckBounds, &[index, limit])?;
            store = self.ensure_capacity(object, store, index)?;
        } else {
            index = self.bounded(index, length, None, |_, index| Ok(index))?;
        }
        self.pinned(Op::StoreElement { storage, barrier: true }, &[store, index, value]);
        if access.out_of_bounds && is_array {
            let end = self.offset(index, 1);
            let new_length = self.pure(Op::Max, &[length, end]);
            self.store(object, Access::ARRAY_LENGTH, new_length);
        }
        Ok(value)
    }

    /// A length or an index, plus a little.
    pub(super) fn offset(&mut self, int: NodeId, by: i32) -> NodeId {
        let by = self.constant(by);
        self.pure(Op::Number(BinaryOp::Add), &[int, by])
    }

    /// The object's store, grown if need be to have this index.
    pub(super) fn ensure_capacity(&mut self, object: NodeId, store: NodeId, index: NodeId) -> Flow {
        let capacity = self.load(store, Access::CAPACITY);
        let is_full = self.pure(Op::Compare(CompareOp::GreaterEqual), &[index, capacity]);
        let mut outcomes = Outcomes::new();
        self.case(is_full, true, &mut outcomes, |builder| {
            let limit = builder.constant(MAX_FAST_LENGTH);
            let index = builder.guard(Op::CheckBounds, &[index, limit])?;
            Ok(builder.pinned(Op::GrowElements, &[object, store, index]))
        });
        self.finish(&mut outcomes, Ok(store));
        self.join(outcomes)
    }
}
