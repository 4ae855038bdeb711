//! Turns the maps that an access has seen into the few cases that code needs for it.

use std::rc::Rc;

use fanjet_runtime::dependency::Field;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{Accessor, Attributes, Class, ElementsKind, FieldLocation, Map, Object};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;
use smallvec::{SmallVec, smallvec};

use super::dependencies::Dependencies;
use super::graph::memory::Storage;

pub type Maps = SmallVec<[Gc<Map>; 4]>;

/// Pairs of a source and a target map.
pub type MapTransitionList = Vec<(Gc<Map>, Gc<Map>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    Load,
    /// The `in` operator.
    Has,
    Store,
    /// A store that ignores the prototype chain.
    Define,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FieldAccess {
    /// The prototype that has the field, if the receiver does not.
    pub holder: Option<Gc<Object>>,
    pub location: FieldLocation,
    pub storage: Storage,
    pub is_constant: bool,
    /// The map that a store leads to, if it adds the field.
    pub transition: Option<Gc<Map>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PropertyAccess {
    NotFound,
    /// Also the answer for a `Has` that finds the property: `true`.
    DataConstant(Value),
    DataField(FieldAccess),
    /// The getter or setter.
    Accessor(Value),
    FastArrayLength,
    /// That of an array with dictionary elements.
    SparseArrayLength,
    StringLength,
}

pub struct PropertyAccessInfo {
    pub receiver_maps: Maps,
    pub access: PropertyAccess,
}

pub struct ElementAccessInfo {
    pub receiver_maps: Maps,
    pub elements_kind: ElementsKind,
    /// These run before the map check, and all end at a receiver map.
    pub transitions: MapTransitionList,
}

impl ElementAccessInfo {
    pub fn is_array(&self) -> bool {
        self.receiver_maps[0].class == Class::Array
    }
}

pub struct AccessInfoFactory<'a> {
    pub vm: &'a mut Vm,
    pub dependencies: Dependencies<'a>,
}

impl AccessInfoFactory<'_> {
    /// One info for each distinct way of doing the access, and whether they cover all the maps.
    pub fn property_infos(&mut self, maps: &[Gc<Map>], key: Key, mode: AccessMode) -> (Vec<PropertyAccessInfo>, bool) {
        let (mut infos, mut complete) = (Vec::<PropertyAccessInfo>::new(), true);
        for &map in maps {
            let Some(access) = self.property_access(map, key, mode) else {
                complete = false;
                continue;
            };
            match infos.iter_mut().find(|info| info.access == access) {
                Some(info) => info.receiver_maps.push(map),
                None => infos.push(PropertyAccessInfo { receiver_maps: smallvec![map], access }),
            }
        }
        (infos, complete)
    }

    pub fn property_access(&mut self, map: Gc<Map>, key: Key, mode: AccessMode) -> Option<PropertyAccess> {
        let writes = matches!(mode, AccessMode::Store | AccessMode::Define);
        if self.vm.map_hides(map, key) {
            let is_length = map.class == Class::Array && key == self.vm.names.length && mode == AccessMode::Load;
            return is_length.then_some(match map.elements_kind {
                ElementsKind::Dictionary => PropertyAccess::SparseArrayLength,
                _ => PropertyAccess::FastArrayLength,
            });
        }
        if writes && self.vm.guards_array_builtins(map, key) {
            return None;
        }
        if let Some(index) = map.find(key) {
            return self.own_access(map, index, mode);
        }
        if key.is_private_name() && matches!(mode, AccessMode::Load | AccessMode::Store) {
            return None;
        }
        let chain = map.prototype.filter(|_| !key.is_private() && mode != AccessMode::Define);
        match self.inherited_access(chain, key, mode)? {
            PropertyAccess::NotFound if writes => self.adding_store(map, key),
            access => Some(access),
        }
    }

    fn field_access(&self, map: Gc<Map>, index: u32, field: &Rc<Field>) -> FieldAccess {
        FieldAccess {
            holder: None,
            location: map.location(index),
            storage: Storage::of_field(self.dependencies.representation(field)),
            is_constant: self.dependencies.is_constant(field),
            transition: None,
        }
    }

    fn own_access(&mut self, map: Gc<Map>, index: u32, mode: AccessMode) -> Option<PropertyAccess> {
        let property = map.property(index);
        let allowed = match mode {
            AccessMode::Has => return Some(PropertyAccess::DataConstant(Value::TRUE)),
            // Objects of one map may have different accessors.
            AccessMode::Load => !property.attributes.has(Attributes::ACCESSOR),
            AccessMode::Store => property.attributes.has(Attributes::WRITABLE),
            AccessMode::Define => property.attributes == Attributes::DEFAULT && !property.key.is_private_name(),
        };
        if allowed && mode != AccessMode::Load {
            property.field.make_mutable();
        }
        allowed.then(|| PropertyAccess::DataField(self.field_access(map, index, &property.field)))
    }

    /// The access through a chain of prototypes. To a store, a writable data property is as good as none.
    pub fn inherited_access(
        &mut self,
        first: Option<Gc<Object>>,
        key: Key,
        mode: AccessMode,
    ) -> Option<PropertyAccess> {
        for holder in std::iter::successors(first, |link| link.prototype()) {
            let found = self.vm.find_named(holder, key);
            let map = holder.map();
            if self.vm.map_hides(map, key) || !self.dependencies.are_stable(&[map]) {
                return None;
            }
            let Some(((_, own), index)) = found.zip(map.find(key)) else { continue };
            let field = map.property(index).field;
            return match (mode, own.value.cast::<Accessor>()) {
                (AccessMode::Has, _) => Some(PropertyAccess::DataConstant(Value::TRUE)),
                (_, Some(pair)) => {
                    let function = if mode == AccessMode::Load { pair.getter } else { pair.setter };
                    (function.is_callable() && self.dependencies.is_constant(&field))
                        .then_some(PropertyAccess::Accessor(function))
                }
                (AccessMode::Load, None) if self.dependencies.is_constant(&field) => {
                    Some(PropertyAccess::DataConstant(own.value))
                }
                (AccessMode::Load, None) => Some(PropertyAccess::DataField(FieldAccess {
                    holder: Some(holder),
                    ..self.field_access(map, index, &field)
                })),
                _ => own.attributes.has(Attributes::WRITABLE).then_some(PropertyAccess::NotFound),
            };
        }
        Some(PropertyAccess::NotFound)
    }

    fn adding_store(&mut self, map: Gc<Map>, key: Key) -> Option<PropertyAccess> {
        let next =
            self.vm.existing_transition(map, key, Attributes::DEFAULT).filter(|_| map.is_extensible && !map.is_lazy)?;
        self.vm.leave_map(map);
        let access = self.field_access(next, map.property_count, &next.property(map.property_count).field);
        Some(PropertyAccess::DataField(FieldAccess { transition: Some(next), ..access }))
    }

    /// As `property_infos`, for an index. Without `transitions`, each kind is a case of its own.
    pub fn element_infos(
        &mut self,
        maps: &[Gc<Map>],
        mode: AccessMode,
        transitions: bool,
    ) -> (Vec<ElementAccessInfo>, bool) {
        let reads = matches!(mode, AccessMode::Load | AccessMode::Has);
        let supported = |map: &Gc<Map>| match map.elements_kind {
            ElementsKind::Dictionary => mode == AccessMode::Load && map.class == Class::Array && !map.is_extensible,
            ElementsKind::Typed(_) => {
                mode != AccessMode::Define && self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers)
            }
            _ => !map.is_prototype && map.class != Class::String,
        };
        let usable: Maps = maps.iter().copied().filter(supported).collect();
        let complete = usable.len() == maps.len();
        if reads && let Some(info) = general_load(&usable) {
            return (vec![info], complete);
        }
        let mut infos = Vec::<ElementAccessInfo>::new();
        for &map in &usable {
            let target = if transitions { most_general_target(map, &usable) } else { map };
            let same_case = |info: &ElementAccessInfo| {
                info.elements_kind == target.elements_kind && info.is_array() == (target.class == Class::Array)
            };
            let index = infos.iter().position(same_case).unwrap_or_else(|| {
                infos.push(ElementAccessInfo {
                    receiver_maps: smallvec![target],
                    elements_kind: target.elements_kind,
                    transitions: Vec::new(),
                });
                infos.len() - 1
            });
            if !infos[index].receiver_maps.contains(&target) {
                infos[index].receiver_maps.push(target);
            }
            if target != map {
                self.vm.leave_map(map);
                infos[index].transitions.push((map, target));
            }
        }
        (infos, complete)
    }
}

/// The most general of `candidates` that `map` can reach by changing its elements kind, or itself.
fn most_general_target(map: Gc<Map>, candidates: &[Gc<Map>]) -> Gc<Map> {
    let reachable = |other: &Gc<Map>| map.is_kind_sibling(other) && map.elements_kind.can_become(other.elements_kind);
    candidates.iter().copied().filter(reachable).max_by_key(|other| other.elements_kind.fast_index()).unwrap_or(map)
}

/// One load for all the maps, if their elements share a representation.
fn general_load(maps: &[Gc<Map>]) -> Option<ElementAccessInfo> {
    let layout =
        |map: &Gc<Map>| (map.elements_kind.is_fast(), map.elements_kind.is_double(), map.class == Class::Array);
    let first = maps
        .first()
        .filter(|first| first.elements_kind.is_fast() && maps.iter().all(|map| layout(map) == layout(first)))?;
    let elements_kind = maps.iter().fold(first.elements_kind, |kind, map| kind.join(map.elements_kind));
    Some(ElementAccessInfo { receiver_maps: maps.into(), elements_kind, transitions: Vec::new() })
}
