//! Named properties: one case for each access info, chosen by the receiver's map.

use fanjet_runtime::dependency::PropertyCell;
use fanjet_runtime::feedback::{AccessFeedback, MAX_POLYMORPHISM};
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::object::{
    self, Accessor, Attributes, FieldLocation, NamedSlot, find_named, locate, materialize_for, outside_capacity,
};
use fanjet_runtime::realm::intrinsic_of;
use smallvec::smallvec;

use super::allocation::MOST_INLINE_SLOTS;
use super::arithmetic::NUMBERS;
use super::prelude::*;
use crate::compiler::access_info::{AccessMode, FieldAccess, Maps, PropertyAccess};
use crate::compiler::graph::memory::Place;
use crate::compiler::{Decision, typer};

/// What selects one case of an access.
pub(super) enum Receivers {
    Maps(Maps),
    Primitive(Test),
}

/// One access to a named property.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub mode: AccessMode,
    pub key: Key,
    pub object: NodeId,
    /// What an accessor gets as `this`.
    pub receiver: NodeId,
    /// What a store stores.
    pub value: NodeId,
}

impl Builder<'_> {
    /// Builds each case for its receivers. Any other receiver goes to `fallback`, or deoptimizes.
    pub(super) fn dispatch<Case>(
        &mut self,
        mut object: NodeId,
        cases: Vec<(Receivers, Case)>,
        fallback: Option<&dyn Fn(&mut Self) -> Flow>,
        build: impl Fn(&mut Self, &Case, NodeId) -> Flow,
    ) -> Flow {
        if cases.len() > 1 {
            self.decide(Decision::Polymorphic { cases: cases.len() });
            if fallback.is_none() && cases.iter().all(|(receivers, _)| matches!(receivers, Receivers::Maps(_))) {
                object = self.check(Condition::HeapObject, object)?;
            }
        }
        let mut outcomes = Outcomes::new();
        for (index, (receivers, case)) in cases.iter().enumerate() {
            if index + 1 == cases.len() && fallback.is_none() {
                self.otherwise(&mut outcomes, |builder| {
                    let checked = match receivers {
                        Receivers::Maps(maps) => builder.check_maps(object, maps)?,
                        Receivers::Primitive(test) => builder.check(Condition::Is(*test), object)?,
                    };
                    build(builder, case, checked)
                });
            } else if self.is_reachable() {
                let (condition, kinds) = match receivers {
                    Receivers::Maps(maps) => {
                        let list = self.graph.map_list(maps);
                        (self.pinned(Op::HasMap(list), &[object]), typer::kinds_of_maps(&self.graph, list))
                    }
                    Receivers::Primitive(test) => {
                        (self.test(*test, object), Kinds::of_test(*test).unwrap_or(Kinds::ANY))
                    }
                };
                self.case(condition, false, &mut outcomes, |builder| {
                    if let Receivers::Maps(maps) = receivers {
                        builder.expect_maps(object, maps.clone());
                    }
                    let refined = builder.refine(object, kinds);
                    build(builder, case, refined)
                });
            }
        }
        if let Some(fallback) = fallback {
            self.otherwise(&mut outcomes, fallback);
        }
        self.join(outcomes)
    }

    /// The maps to build cases for, and whether they are all that should turn up. What the graph
    /// shows of this object is better than what all the function's callers have passed.
    pub(super) fn likely_maps(&mut self, object: NodeId, feedback: &AccessFeedback) -> (Maps, bool) {
        if self.trust() == Trust::Guesses
            && let Some(expected) = self.expected_maps(object)
        {
            let seen: Maps = expected.iter().copied().filter(|map| feedback.maps.contains(map)).collect();
            return (if seen.is_empty() || feedback.megamorphic { expected } else { seen }, true);
        }
        if feedback.megamorphic {
            self.decide(Decision::Megamorphic);
            return (Maps::new(), false);
        }
        let possible = |map: &Gc<Map>| self.ty(object).maybe(Kinds::of_map(*map));
        (feedback.maps.iter().copied().filter(possible).take(3 * MAX_POLYMORPHISM).collect(), true)
    }

    pub(super) fn get_named(&mut self, object: NodeId, receiver: NodeId, key: Key, site: Site) -> Flow {
        let feedback = self.access_feedback(site)?;
        self.named(Named { mode: AccessMode::Load, key, object, receiver, value: object }, feedback.as_ref())
    }

    pub(super) fn put_named(
        &mut self,
        mode: AccessMode,
        object: NodeId,
        key: Key,
        value: NodeId,
        site: Site,
    ) -> Flow<()> {
        let feedback = self.access_feedback(site)?;
        self.named(Named { mode, key, object, receiver: object, value }, feedback.as_ref()).map(drop)
    }

    pub(super) fn named(&mut self, named: Named, feedback: Option<&AccessFeedback>) -> Flow {
        let Some(feedback) = feedback else { return self.generic_named(named) };
        if named.mode == AccessMode::Load
            && let Some(constant) = self.constant_property(named.object, named.key)
        {
            return Ok(self.constant(constant));
        }
        if let Some(cell) = self.global_object_cell(named) {
            return match named.mode {
                AccessMode::Load => self.property(named, PropertyAccess::Binding(cell)),
                _ => self.store_variable(cell.into(), named.value).map(|()| named.value),
            };
        }
        let (maps, exhaustive) = self.likely_maps(named.object, feedback);
        let (infos, covered) = self.access_infos().property_infos(&maps, named.key, named.mode, feedback.proxy_access);
        let mut cases: Vec<(Receivers, PropertyAccess)> =
            infos.into_iter().map(|info| (Receivers::Maps(info.receiver_maps), info.access)).collect();
        let complete =
            self.add_primitive_cases(named, feedback, &mut cases) && exhaustive && covered && !cases.is_empty();
        self.receiver_maps.insert(self.graph.identity(named.object), maps);
        let generic = |builder: &mut Self| builder.generic_named(named);
        self.dispatch(named.object, cases, (!complete).then_some(&generic), |builder, &access, object| {
            builder.property(
                Named {
                    object,
                    receiver: if named.receiver == named.object { object } else { named.receiver },
                    ..named
                },
                access,
            )
        })
    }

    /// The cell of the variable that `globalThis.name` loads or assigns. Deleting or redefining it ends the code.
    fn global_object_cell(&mut self, Named { mode, key, object, .. }: Named) -> Option<Gc<PropertyCell>> {
        let global = self.known(object)?.as_object().filter(|object| object.class() == Class::Global)?;
        let (NamedSlot::Cell(cell), own) = find_named(self.vm, global, key)? else { return None };
        let is_usable = match mode {
            AccessMode::Load => own.accessor().is_none(),
            AccessMode::Store => own.attributes.has(Attributes::WRITABLE),
            AccessMode::Has | AccessMode::Define => false,
        };
        if !is_usable {
            return None;
        }
        self.dependencies.representation(cell.field()?);
        Some(cell)
    }

    /// Says whether the cases now cover every primitive that the access has seen.
    fn add_primitive_cases(
        &mut self,
        named: Named,
        feedback: &AccessFeedback,
        cases: &mut Vec<(Receivers, PropertyAccess)>,
    ) -> bool {
        let mut covered = Hint::NONE;
        let primitives = [
            (Hint::STRING, Test::String, Intrinsic::StringPrototype),
            (NUMBERS, Test::Number, Intrinsic::NumberPrototype),
        ];
        for (hint, test, prototype) in primitives {
            let kinds = Kinds::of_test(test).unwrap_or(Kinds::ANY);
            let is_likely = self.ty(named.object).within(kinds)
                || (feedback.primitives.has(hint) && self.ty(named.object).maybe(kinds));
            let prototype = (is_likely && named.mode == AccessMode::Load)
                .then(|| intrinsic_of(self.vm, self.frame.cell.realm, prototype));
            let access = match prototype {
                Some(_) if test == Test::String && named.key == self.vm.names.length => {
                    Some(PropertyAccess::StringLength)
                }
                Some(prototype) if !named.key.is_private() => {
                    self.access_infos().inherited_access(prototype, named.key)
                }
                _ => None,
            };
            cases.extend(access.map(|access| (Receivers::Primitive(test), access)));
            covered = covered.or(if access.is_some() { hint } else { Hint::NONE });
        }
        feedback.primitives.is_within(covered) || self.ty(named.object).within(Kinds::OBJECT)
    }

    pub(super) fn generic_named(&mut self, Named { mode, key, object, receiver, value }: Named) -> Flow {
        let name = self.constant(key.raw());
        match mode {
            AccessMode::Load => self.generic(Generic::GetNamed(key), &[object, receiver]),
            AccessMode::Has => self.generic(Generic::HasKeyed, &[object, name]),
            AccessMode::Store => self.generic(
                Generic::SetNamed { key, strict: self.frame.info.is_strict_at(self.frame.pc) },
                &[object, value],
            ),
            AccessMode::Define => self.generic(Generic::DefineKeyed, &[object, name, value]),
        }
    }

    pub(super) fn constant_property(&mut self, object: NodeId, key: Key) -> Option<Value> {
        self.constant_field(object, key, false)
    }

    /// An own field of a constant object that no object has ever changed or lost.
    fn constant_field(&mut self, object: NodeId, key: Key, is_accessor: bool) -> Option<Value> {
        let object = self.known(object)?.as_object()?;
        materialize_for(self.vm, object, key);
        let object::Place::Field(index, attributes) = locate(self.vm, object.map(), key) else { return None };
        let is_constant = attributes.has(Attributes::ACCESSOR) == is_accessor
            && self.dependencies.is_constant(&object.map().property(index).field);
        is_constant.then(|| object.field_at(index))
    }

    /// The access, to an object that is known to suit it.
    pub(super) fn property(&mut self, named: Named, access: PropertyAccess) -> Flow {
        let Named { mode, object, .. } = named;
        Ok(match (access, mode) {
            (PropertyAccess::NotFound, AccessMode::Has) => self.constant(false),
            (PropertyAccess::NotFound, _) => self.graph.undefined(),
            (PropertyAccess::DataConstant(constant), _) => self.constant(constant),
            (PropertyAccess::Binding(cell), _) => {
                let value = self.load_variable(cell.into());
                self.check(Condition::NotHole, value)?
            }
            (PropertyAccess::Proxy(function), _) => self.through_proxy(named, function)?,
            (PropertyAccess::FastArrayLength, _) => self.load(object, Access::ARRAY_LENGTH),
            (PropertyAccess::SparseArrayLength, _) => {
                let length = self.load(object, Access::SPARSE_LENGTH);
                let length = self.pure(Op::Unsigned, &[length]);
                if self.trust() == Trust::Guesses { self.check(Condition::Int32, length)? } else { length }
            }
            (PropertyAccess::StringLength, _) => self.pure(Op::StringLength, &[object]),
            (PropertyAccess::Accessor(function), _) => {
                let function = self.constant(function);
                self.call_half(named, function)?
            }
            (PropertyAccess::OwnAccessor(field), _) => {
                let function = self.own_half(named, field)?;
                let is_present = self.test(Test::Callable, function);
                let call = |builder: &mut Self| {
                    let function = builder.refine(function, Kinds::FUNCTION);
                    builder.call_half(named, function)
                };
                self.choose(is_present, call, |builder| builder.generic_named(named))?
            }
            (PropertyAccess::DataField(field), AccessMode::Load) => {
                let holder = field.holder.map_or(object, |holder| self.constant(holder));
                let owner = self.field_owner(holder, field.location);
                self.load(
                    owner,
                    Access {
                        immutable: field.is_constant,
                        ..Access::property(named.key, field.location, field.storage)
                    },
                )
            }
            (PropertyAccess::DataField(field), _) => return self.store_field(named, field),
        })
    }

    /// The getter or the setter that the object itself has, or `undefined`.
    fn own_half(&mut self, named: Named, field: FieldAccess) -> Flow {
        let is_load = named.mode == AccessMode::Load;
        if let Some(pair) = self.constant_field(named.object, named.key, true).and_then(Value::cast::<Accessor>) {
            return Ok(self.constant(if is_load { pair.getter } else { pair.setter }));
        }
        let pair = self.property(Named { mode: AccessMode::Load, ..named }, PropertyAccess::DataField(field))?;
        Ok(self.load(pair, if is_load { Access::GETTER } else { Access::SETTER }))
    }

    fn call_half(&mut self, named: Named, callee: NodeId) -> Flow {
        let args = if named.mode == AccessMode::Load { smallvec![] } else { smallvec![named.value] };
        let new_target = self.graph.undefined();
        self.call_accessor(Invocation { callee, this: named.receiver, new_target, args })
    }

    fn field_owner(&mut self, object: NodeId, location: FieldLocation) -> NodeId {
        if let FieldLocation::Inline(_) = location { object } else { self.load(object, Access::OUTSIDE) }
    }

    fn store_field(&mut self, named: Named, field: FieldAccess) -> Flow {
        let Named { key, object, .. } = named;
        let value = self.check_storable(named.value, field.storage)?;
        let outgrown = |map: &Gc<Map>| {
            outside_capacity(map.outside_count()) > outside_capacity(map.outside_count().saturating_sub(1))
        };
        let owner = match field.transition.filter(outgrown) {
            Some(map) if outside_capacity(map.outside_count()) as usize > MOST_INLINE_SLOTS => {
                return self.generic_named(named);
            }
            Some(map) => {
                let grown = self.copy_outside(object, map, map.property_count - 1);
                self.store(object, Access::OUTSIDE, grown);
                grown
            }
            None => self.field_owner(object, field.location),
        };
        self.store(
            owner,
            Access { immutable: field.is_constant, ..Access::property(key, field.location, field.storage) },
            value,
        );
        if let Some(map) = field.transition {
            self.pinned(Op::StoreMap(map), &[object]);
            self.expect_maps(object, smallvec![map]);
        }
        Ok(value)
    }

    /// An outside store for `map`, with what `object` has for the first `count` properties.
    pub(super) fn copy_outside(&mut self, object: NodeId, map: Gc<Map>, count: u32) -> NodeId {
        let mut fields = Vec::new();
        for index in map.inline_count()..count {
            let old = self.load(object, Access::OUTSIDE);
            // As raw words, so that each field keeps the box that its representation needs.
            let access = Access::property(map.property(index).key, map.location(index), Storage::Tagged);
            fields.push(self.load(old, Access { place: Place::RawWord, ..access }));
        }
        self.allocate_store(Storage::HoleyTagged, &fields, outside_capacity(map.outside_count()) as usize)
    }

    pub(super) fn prototype_of(&mut self, object: NodeId) -> NodeId {
        match self.known(object).and_then(Value::as_object).map(|object| object.map()) {
            Some(map) if self.dependencies.are_stable(&[map]) => {
                self.constant(map.prototype.map_or(Value::NULL, Value::from))
            }
            _ => self.pinned(Op::LoadPrototype, &[object]),
        }
    }
}
