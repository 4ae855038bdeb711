//! Turns the maps that an access has seen into the few cases that code needs for it.

use fanjet_runtime::dependency::PropertyCell;
use fanjet_runtime::function::Function;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{
    Accessor, Attributes, Class, ElementsKind, FieldLocation, Lookup, Map, Object, Place, Write, leave_map, plan_write,
};
use fanjet_runtime::proxy::is_proxy_map;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;
use smallvec::{SmallVec, smallvec};

use super::dependencies::Dependencies;
use super::graph::memory::Storage;

pub type Maps = SmallVec<[Gc<Map>; 4]>;

type Half = fn(&Accessor) -> Value;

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
    /// The field that holds the pair. The objects of one map may each have their own.
    OwnAccessor(FieldAccess),
    /// An export of a module, which has been initialized.
    Binding(Gc<PropertyCell>),
    /// The site's copy of the function that calls a proxy's trap.
    Proxy(Gc<Function>),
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
    pub fn property_infos(
        &mut self,
        maps: &[Gc<Map>],
        key: Key,
        mode: AccessMode,
        proxy_access: Option<Gc<Function>>,
    ) -> (Vec<PropertyAccessInfo>, bool) {
        let (mut infos, mut complete) = (Vec::<PropertyAccessInfo>::new(), true);
        for &map in maps {
            let access = match proxy_access {
                Some(function) if is_proxy_map(&map) && !key.is_private() => Some(PropertyAccess::Proxy(function)),
                _ => self.property_access(map, key, mode),
            };
            let Some(access) = access else {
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
        if matches!(mode, AccessMode::Store | AccessMode::Define) {
            let (lookup, write) = plan_write(self.vm, map, key, mode == AccessMode::Define)?;
            return self.write_access(map, lookup, write);
        }
        let lookup = Lookup::new(self.vm, map, key);
        match lookup.place {
            Place::Absent if key.is_private_name() && mode == AccessMode::Load => None,
            _ => self.read_access(map, lookup, mode),
        }
    }

    /// A load from a primitive that has this prototype.
    pub fn inherited_access(&mut self, prototype: Gc<Object>, key: Key) -> Option<PropertyAccess> {
        let lookup = Lookup::inherited(self.vm, Some(prototype), key);
        self.read_access(prototype.map(), lookup, AccessMode::Load)
    }

    /// Registers the conditions that a lookup rests on.
    fn relies_on(&self, lookup: Lookup) -> bool {
        lookup.prototype_maps().all(|map| self.dependencies.are_stable(&[map]))
    }

    fn read_access(&self, receiver: Gc<Map>, lookup: Lookup, mode: AccessMode) -> Option<PropertyAccess> {
        if matches!(lookup.place, Place::Unlisted | Place::Exotic) || !self.relies_on(lookup) {
            return None;
        }
        match (lookup.place, lookup.holder) {
            (Place::Absent, _) => Some(PropertyAccess::NotFound),
            _ if mode == AccessMode::Has => Some(PropertyAccess::DataConstant(Value::TRUE)),
            (Place::Field(index, attributes), holder) if attributes.has(Attributes::ACCESSOR) => {
                self.accessor(receiver, holder, index, |pair| pair.getter)
            }
            (Place::Field(index, _), None) => Some(PropertyAccess::DataField(self.field_access(receiver, index))),
            (Place::Field(index, _), Some(holder)) => {
                let field = self.field_access(holder.map(), index);
                Some(if field.is_constant {
                    PropertyAccess::DataConstant(holder.field_at(index))
                } else {
                    PropertyAccess::DataField(FieldAccess { holder: Some(holder), ..field })
                })
            }
            (Place::ArrayLength, None) if receiver.elements_kind.has_store() => Some(PropertyAccess::FastArrayLength),
            (Place::ArrayLength, None) => Some(PropertyAccess::SparseArrayLength),
            (Place::Binding(cell), _) if !cell.get().is_hole() => Some(PropertyAccess::Binding(cell)),
            _ => None,
        }
    }

    fn write_access(&self, receiver: Gc<Map>, lookup: Lookup, write: Write) -> Option<PropertyAccess> {
        if !self.relies_on(lookup) {
            return None;
        }
        match write {
            Write::Accessor(index) => self.accessor(receiver, lookup.holder, index, |pair| pair.setter),
            Write::Field(index) => {
                receiver.property(index).field.make_mutable();
                Some(PropertyAccess::DataField(self.field_access(receiver, index)))
            }
            Write::Add(next) => {
                leave_map(receiver);
                let field = self.field_access(next, receiver.property_count);
                Some(PropertyAccess::DataField(FieldAccess { transition: Some(next), ..field }))
            }
        }
    }

    fn field_access(&self, map: Gc<Map>, index: u32) -> FieldAccess {
        let field = map.property(index).field;
        FieldAccess {
            holder: None,
            location: map.location(index),
            storage: Storage::of_field(self.dependencies.representation(&field)),
            is_constant: self.dependencies.is_constant(&field),
            transition: None,
        }
    }

    fn accessor(&self, map: Gc<Map>, holder: Option<Gc<Object>>, index: u32, half: Half) -> Option<PropertyAccess> {
        let Some(holder) = holder else { return Some(PropertyAccess::OwnAccessor(self.field_access(map, index))) };
        let function = half(&*holder.field_at(index).cast::<Accessor>()?);
        let is_known = function.is_callable() && self.dependencies.is_constant(&holder.map().property(index).field);
        is_known.then_some(PropertyAccess::Accessor(function))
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
            ElementsKind::Dictionary => false,
            ElementsKind::Frozen => reads,
            ElementsKind::Typed(_) => mode != AccessMode::Define,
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
            let elements_kind = target.elements_kind.for_reading();
            let same_case = |info: &ElementAccessInfo| {
                info.elements_kind == elements_kind && info.is_array() == (target.class == Class::Array)
            };
            let index = infos.iter().position(same_case).unwrap_or_else(|| {
                infos.push(ElementAccessInfo {
                    receiver_maps: smallvec![target],
                    elements_kind,
                    transitions: Vec::new(),
                });
                infos.len() - 1
            });
            if !infos[index].receiver_maps.contains(&target) {
                infos[index].receiver_maps.push(target);
            }
            if target != map {
                leave_map(map);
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
    let kind_of = |map: &Gc<Map>| map.elements_kind.for_reading();
    let layout = |map: &Gc<Map>| (kind_of(map).is_fast(), kind_of(map).is_double(), map.class == Class::Array);
    let first =
        maps.first().filter(|first| kind_of(first).is_fast() && maps.iter().all(|map| layout(map) == layout(first)))?;
    let elements_kind = maps.iter().map(kind_of).fold(kind_of(first), ElementsKind::join);
    Some(ElementAccessInfo { receiver_maps: maps.into(), elements_kind, transitions: Vec::new() })
}
