//! The transition tree, which gives objects that were built alike the same map.
//!
//! Edges are weak. A prototype's map is outside the tree: every change gives it a new one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Attributes, Class, ElementsKind, Map, Object, Property};
use crate::dependency::Field;
use crate::heap::{CellRef, Gc};
use crate::key::Key;
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::Vm;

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
    pub fn forget_dead(&mut self, alive: fn(CellRef) -> bool) {
        self.roots.retain(|_, map| alive(map.cell_ref()));
        self.edges.retain(|&(parent, _), map| {
            if !alive(map.cell_ref()) {
                parent.usage.transition_count.set(parent.usage.transition_count.get().saturating_sub(1));
            }
            alive(map.cell_ref())
        });
    }
}

impl Vm {
    /// The shared map of empty objects. That of a typed array comes from `root_map_of_kind`.
    pub fn root_map(&mut self, prototype: Option<Gc<Object>>, class: Class, inline: u8) -> Gc<Map> {
        let kind = match class {
            Class::Array => ElementsKind::PackedSmi,
            Class::String => ElementsKind::Dictionary,
            _ => ElementsKind::HoleyObject,
        };
        self.root_map_of_kind(prototype, class, kind, inline)
    }

    pub fn root_map_of_kind(
        &mut self,
        prototype: Option<Gc<Object>>,
        class: Class,
        kind: ElementsKind,
        inline: u8,
    ) -> Gc<Map> {
        if let Some(&map) = self.transitions.roots.get(&(prototype, class, kind, inline)) {
            return map;
        }
        prototype.inspect(|&prototype| self.make_prototype(prototype));
        let is_plain_array =
            class == Class::Array && prototype.is_some_and(|it| it.map().intrinsic == Some(Intrinsic::ArrayPrototype));
        let map = self.alloc_map(Map { is_plain_array, ..Map::root(prototype, class, kind, inline) });
        self.transitions.roots.insert((prototype, class, kind, inline), map);
        map
    }

    /// A root of its own for a constructor's instances, whose size the first of them will settle.
    pub fn new_instance_map(&mut self, prototype: Gc<Object>, expected_fields: u32) -> Gc<Map> {
        self.make_prototype(prototype);
        let inline = (expected_fields + u32::from(TRIAL_SLACK)).min(MAX_INLINE_FIELDS.into()) as u8;
        let map = Map::root(Some(prototype), Class::Object, ElementsKind::HoleyObject, inline);
        map.layout.trials_left.set(TRIALS);
        self.alloc_map(map)
    }

    /// The map of an intrinsic that has not made its properties yet.
    pub(crate) fn intrinsic_map(
        &mut self,
        intrinsic: Intrinsic,
        prototype: Option<Gc<Object>>,
        class: Class,
    ) -> Gc<Map> {
        let kind = if class == Class::Array { ElementsKind::PackedSmi } else { ElementsKind::HoleyObject };
        let root = Map::root(prototype, class, kind, 0);
        self.alloc_map(Map {
            intrinsic: Some(intrinsic),
            home: Some(self.realm),
            is_lazy: true,
            is_prototype: true,
            ..root
        })
    }

    /// The map of closures that have not made their `length`, `name` and `prototype` yet.
    pub(crate) fn lazy_function_map(&mut self, prototype: Gc<Object>) -> Gc<Map> {
        let root = self.root_map(Some(prototype), Class::Function, 0);
        self.follow(root, Edge::Lazy, |map| map.is_lazy = true)
    }

    /// The map along `edge`, made with `alter` if it is new.
    pub(super) fn follow(&mut self, from: Gc<Map>, edge: Edge, alter: impl FnOnce(&mut Map)) -> Gc<Map> {
        if let Some(&map) = self.transitions.edges.get(&(from, edge)) {
            return map;
        }
        let mut map = from.derive();
        alter(&mut map);
        if from.is_prototype {
            return self.alloc_map(map);
        }
        map.parent = Some(from);
        let map = self.alloc_map(map);
        from.usage.transition_count.set(from.usage.transition_count.get().saturating_add(1));
        self.transitions.edges.insert((from, edge), map);
        map
    }

    /// The map that adding this property leads to, if some object has gone there.
    pub fn existing_transition(&self, from: Gc<Map>, key: Key, attributes: Attributes) -> Option<Gc<Map>> {
        self.transitions.edges.get(&(from, Edge::Property(key, attributes))).copied()
    }

    /// `first` sets the representation of the field if it is new.
    pub fn map_with_property(&mut self, from: Gc<Map>, key: Key, attributes: Attributes, first: Value) -> Gc<Map> {
        self.follow(from, Edge::Property(key, attributes), |map| {
            map.append(Property { key, attributes, field: Rc::new(Field::new(first)) });
        })
    }

    /// The sibling of `map` with another elements kind, the same whichever kinds lay between.
    pub fn map_with_kind(&mut self, map: Gc<Map>, kind: ElementsKind) -> Gc<Map> {
        let origin = map.kind_origin.unwrap_or(map);
        if origin.elements_kind == kind {
            return origin;
        }
        self.follow(origin, Edge::Kind(kind), |sibling| {
            sibling.elements_kind = kind;
            sibling.kind_origin = Some(origin).filter(|origin| !origin.is_prototype);
        })
    }

    /// Records that an object leaves `map`, or that a cache or code is about to make some leave it.
    #[inline]
    pub fn leave_map(&mut self, map: Gc<Map>) {
        if !map.usage.was_left.replace(true) {
            map.usage.stability_dependents.invalidate("an object left a stable map");
        }
        self.prototype_changed(map);
    }

    /// Ends every cache that looked through a prototype, if one looked through this.
    #[inline]
    pub(super) fn prototype_changed(&mut self, map: Gc<Map>) {
        if map.usage.watched.replace(false) {
            self.prototype_epoch = self.prototype_epoch.wrapping_add(1);
        }
    }

    #[inline]
    pub(super) fn change_map(&mut self, object: Gc<Object>, map: Gc<Map>) {
        if object.map() != map {
            self.leave_map(object.map());
            object.set_map(map);
        }
    }

    /// Gives an object that becomes a prototype a map of its own, so that code can depend on it.
    pub fn make_prototype(&mut self, object: Gc<Object>) {
        if object.map().intrinsic.is_none() {
            self.materialize(object);
        }
        let shared = object.map();
        if shared.is_prototype {
            return;
        }
        if self.has_indexed_properties(object) {
            self.protectors.no_prototype_elements.invalidate("an object with elements became a prototype");
        }
        // The fields stay shared with the old map, so what code knows of them stays true.
        let own = self.alloc_map(Map { is_prototype: true, is_plain_array: false, ..shared.derive() });
        self.change_map(object, own);
        self.leave_dictionary_mode(object);
    }
}
