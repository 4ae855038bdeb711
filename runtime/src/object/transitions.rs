//! The transition tree, which gives objects that were built alike the same map.
//!
//! Edges are weak. A prototype's map is outside the tree: every change gives it a new one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::elements::has_indexed_properties;
use super::properties::leave_dictionary_mode;
use super::{Attributes, Class, ElementsKind, Exotic, Map, Object, Property};
use crate::dependency::Field;
use crate::heap::{HeapRef, alloc_map};
use crate::intrinsic::Intrinsic;
use crate::vm::prelude::*;

pub const MAX_INLINE_FIELDS: u8 = 64;
/// A constructor's first instances get this much spare room, and this many of them are observed.
const TRIAL_SLACK: u8 = 8;
const TRIALS: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Edge {
    Property(Key, Attributes),
    Kind(ElementsKind),
    NotExtensible,
    Sealed { is_frozen: bool },
    FrozenLength,
    Dictionary,
    Lazy,
}

/// A prototype, a class, an elements kind and an inline capacity.
type RootKey = (Option<Gc<Object>>, Class, ElementsKind, u8);

#[derive(Default)]
pub(crate) struct Transitions {
    roots: FxHashMap<RootKey, Gc<Map>>,
    edges: FxHashMap<(Gc<Map>, Edge), Gc<Map>>,
}

impl Transitions {
    /// A live map keeps its parent, prototype and key alive, so only the targets need a look.
    pub fn forget_dead(&mut self, alive: fn(HeapRef) -> bool) {
        self.roots.retain(|_, map| alive(map.heap_ref()));
        self.edges.retain(|&(parent, _), map| {
            if !alive(map.heap_ref()) {
                parent.usage.transition_count.set(parent.usage.transition_count.get().saturating_sub(1));
            }
            alive(map.heap_ref())
        });
    }
}

/// The shared map of empty objects. That of a typed array comes from `root_map_of_kind`.
pub fn root_map(vm: &mut Vm, prototype: Option<Gc<Object>>, class: Class, inline: u8) -> Gc<Map> {
    let kind = match class {
        Class::Array => ElementsKind::PackedSmi,
        Class::String => ElementsKind::Dictionary,
        _ => ElementsKind::HoleyObject,
    };
    root_map_of_kind(vm, prototype, class, kind, inline)
}

pub fn root_map_of_kind(
    vm: &mut Vm,
    prototype: Option<Gc<Object>>,
    class: Class,
    kind: ElementsKind,
    inline: u8,
) -> Gc<Map> {
    if let Some(&map) = vm.transitions.roots.get(&(prototype, class, kind, inline)) {
        return map;
    }
    if let Some(prototype) = prototype {
        make_prototype(vm, prototype);
    }
    let is_plain_array =
        class == Class::Array && prototype.is_some_and(|it| it.map().intrinsic == Some(Intrinsic::ArrayPrototype));
    let map = alloc_map(vm, Map { is_plain_array, ..Map::root(prototype, class, kind, inline) });
    vm.transitions.roots.insert((prototype, class, kind, inline), map);
    map
}

/// A root of its own for a constructor's instances, whose size the first of them will settle.
pub fn new_instance_map(vm: &mut Vm, prototype: Gc<Object>, expected_fields: u32) -> Gc<Map> {
    make_prototype(vm, prototype);
    let inline = (expected_fields + u32::from(TRIAL_SLACK)).min(MAX_INLINE_FIELDS.into()) as u8;
    let map = Map::root(Some(prototype), Class::Object, ElementsKind::HoleyObject, inline);
    map.layout.trials_left.set(TRIALS);
    alloc_map(vm, map)
}

/// The map of an intrinsic that has not made its properties yet.
pub(crate) fn intrinsic_map(vm: &mut Vm, intrinsic: Intrinsic, prototype: Option<Gc<Object>>, class: Class) -> Gc<Map> {
    let kind = if class == Class::Array { ElementsKind::PackedSmi } else { ElementsKind::HoleyObject };
    let root = Map { validity: Some(Rc::default()), ..Map::root(prototype, class, kind, 0) };
    alloc_map(
        vm,
        Map { intrinsic: Some(intrinsic), home: Some(vm.realm.heap_ref()), is_lazy: true, is_prototype: true, ..root },
    )
}

/// The map of exotic objects without a prototype or elements, whose state is in these inline fields.
pub(crate) fn exotic_map(vm: &mut Vm, methods: &'static Exotic, class: Class, fields: &[(Key, Value)]) -> Gc<Map> {
    let root = Map::root(None, class, ElementsKind::Dictionary, fields.len() as u8);
    let root = alloc_map(vm, Map { exotic: Some(methods), ..root });
    fields.iter().fold(root, |map, &(key, first)| map_with_property(vm, map, key, Attributes::DEFAULT, first))
}

/// The map of closures that have not made their `length`, `name` and `prototype` yet.
pub(crate) fn lazy_function_map(vm: &mut Vm, prototype: Gc<Object>) -> Gc<Map> {
    let root = root_map(vm, Some(prototype), Class::Function, 0);
    follow(vm, root, Edge::Lazy, |map| map.is_lazy = true)
}

/// The map along `edge`, made with `alter` if it is new.
pub(super) fn follow(vm: &mut Vm, from: Gc<Map>, edge: Edge, alter: impl FnOnce(&mut Map)) -> Gc<Map> {
    if let Some(&map) = vm.transitions.edges.get(&(from, edge)) {
        return map;
    }
    let mut map = from.derive();
    alter(&mut map);
    if from.is_prototype {
        return alloc_map(vm, map);
    }
    map.parent = Some(from);
    let map = alloc_map(vm, map);
    from.usage.transition_count.set(from.usage.transition_count.get().saturating_add(1));
    vm.transitions.edges.insert((from, edge), map);
    map
}

/// The map that adding this property leads to, if some object has gone there.
pub fn existing_transition(vm: &Vm, from: Gc<Map>, key: Key, attributes: Attributes) -> Option<Gc<Map>> {
    vm.transitions.edges.get(&(from, Edge::Property(key, attributes))).copied()
}

/// `first` sets the representation of the field if it is new.
pub fn map_with_property(vm: &mut Vm, from: Gc<Map>, key: Key, attributes: Attributes, first: Value) -> Gc<Map> {
    follow(vm, from, Edge::Property(key, attributes), |map| {
        map.append(Property { key, attributes, field: Rc::new(Field::new(first)) });
    })
}

/// The sibling of `map` with another elements kind, the same whichever kinds lay between.
pub fn map_with_kind(vm: &mut Vm, map: Gc<Map>, kind: ElementsKind) -> Gc<Map> {
    let origin = map.kind_origin.unwrap_or(map);
    if origin.elements_kind == kind {
        return origin;
    }
    follow(vm, origin, Edge::Kind(kind), |sibling| {
        sibling.elements_kind = kind;
        sibling.kind_origin = if origin.is_prototype { None } else { Some(origin) };
    })
}

/// Records that an object leaves `map`, or that a cache or code is about to make some leave it.
#[inline]
pub fn leave_map(map: Gc<Map>) {
    if !map.usage.was_left.replace(true) {
        map.usage.stability_dependents.invalidate("an object left a stable map");
    }
    prototype_changed(map);
}

/// Ends the caches that rest on the prototype that has this map, if one has it.
#[inline]
pub(super) fn prototype_changed(map: Gc<Map>) {
    if let Some(cell) = &map.validity {
        cell.invalidate();
    }
}

/// The caller has given the object the fields and elements that the map says.
#[inline]
pub(super) fn change_map(object: Gc<Object>, map: Gc<Map>) {
    if object.map() != map {
        leave_map(object.map());
        // SAFETY: only this module's own operations come here.
        unsafe { object.set_map(map) };
    }
}

/// Gives an object that becomes a prototype a map of its own, so that code can depend on it.
pub fn make_prototype(vm: &mut Vm, object: Gc<Object>) {
    if object.map().intrinsic.is_none() {
        super::materialize(vm, object);
    }
    let shared = object.map();
    if shared.is_prototype {
        return;
    }
    if has_indexed_properties(object) {
        vm.protectors.no_prototype_elements.invalidate("an object with elements became a prototype");
    }
    // The fields stay shared with the old map, so what code knows of them stays true.
    let own = alloc_map(
        vm,
        Map { is_prototype: true, is_plain_array: false, validity: Some(Rc::default()), ..shared.derive() },
    );
    change_map(object, own);
    leave_dictionary_mode(vm, object);
}
