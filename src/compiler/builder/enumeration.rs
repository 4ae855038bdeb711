//! `for…in` and object spread, where an object's map says what its keys are.

use fanjet_runtime::object::outside_capacity;
use fanjet_runtime::realm::literal_map;
use smallvec::smallvec;

use super::allocation::MOST_INLINE_SLOTS;
use super::prelude::*;
use super::properties::Receivers;
use crate::compiler::graph::memory::Shape;

impl Builder<'_> {
    /// `ForInKeys` and `ForInMap`. The runtime is asked only if the map has no list of own keys.
    pub(super) fn for_in(&mut self, function: RuntimeFn, args: &[NodeId]) -> Flow {
        if !self.dependencies.is_intact(&self.vm.protectors.no_prototype_elements) {
            return self.generic(Generic::Runtime(function), args);
        }
        let own_keys = self.pinned(Op::LoadOwnKeys, &args[..1]);
        let (is_missing, mut outcomes) = (self.test(Test::Undefined, own_keys), Outcomes::new());
        self.case(is_missing, true, &mut outcomes, |builder| builder.generic(Generic::Runtime(function), args));
        self.otherwise(&mut outcomes, |builder| match function {
            RuntimeFn::ForInKeys => Ok(own_keys),
            _ => Ok(builder.pinned(Op::LoadMap, &args[..1])),
        });
        self.join(outcomes)
    }

    /// `{ ...source }`.
    pub(super) fn clone_object(&mut self, source: NodeId, capacity: u16, site: Site) -> Flow {
        let generic = |builder: &mut Self| {
            let capacity = builder.constant(i32::from(capacity));
            builder.generic(Generic::Runtime(RuntimeFn::CloneObject), &[source, capacity])
        };
        let Some(feedback) = self.access_feedback(site)?.filter(|_| self.trust() == Trust::Guesses) else {
            return generic(self);
        };
        let (maps, exhaustive) = self.likely_maps(source, &feedback);
        let empty = literal_map(self.vm, self.frame.cell.realm, capacity);
        let is_clonable = |map: &&Gc<Map>| {
            map.can_be_cloned_for(&empty) && outside_capacity(map.outside_count()) as usize <= MOST_INLINE_SLOTS
        };
        let cases: Vec<(Receivers, Gc<Map>)> =
            maps.iter().filter(is_clonable).map(|&map| (Receivers::Maps(smallvec![map]), map)).collect();
        let complete =
            exhaustive && !cases.is_empty() && cases.len() == maps.len() && feedback.primitives == Hint::NONE;
        self.dispatch(source, cases, (!complete).then_some(&generic), |builder, &map, source| builder.copy(source, map))
    }

    /// An object with the map and the fields of `source`, which must have no elements.
    fn copy(&mut self, source: NodeId, map: Gc<Map>) -> Flow {
        let elements = self.load(source, Access::ELEMENTS);
        let elements = self.check_value(elements, self.vm.empty_store)?;
        let outside = match map.outside_count() {
            0 => self.constant(Value::HOLE),
            _ => self.copy_outside(source, map, map.property_count),
        };
        let mut fields = vec![outside, elements];
        for index in 0..map.inline_count() {
            let property = map.property(index);
            let storage = Storage::of_field(self.dependencies.representation(&property.field));
            fields.push(self.load(source, Access::property(property.key, map.location(index), storage)));
        }
        map.settle_instance_size();
        Ok(self.allocate(Shape::Object(map), &fields))
    }
}
