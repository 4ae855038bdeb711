//! The one search for a property. The internal methods, the inline caches and the optimizer all ask here.
//!
//! An answer holds for every object of the map, for as long as the prototypes that it looked at keep their maps.

use super::properties::protector_of;
use super::{Attributes, Class, Map, Object, existing_transition, is_unmade, materialize};
use crate::dependency::PropertyCell;
use crate::vm::prelude::*;

/// What a map says of one key.
#[derive(Clone, Copy)]
pub enum Place {
    Absent,
    /// The property with this index in the map.
    Field(u32, Attributes),
    ArrayLength,
    /// The variable behind an export of a module.
    Binding(Gc<PropertyCell>),
    /// Only the object can tell: the key is an index, or the object is a dictionary or has not made its properties.
    Unlisted,
    /// The map's exotic methods answer, and the search goes no further.
    Exotic,
}

/// Where the objects of a map have a key, leaving their prototypes aside.
#[inline]
pub fn locate(vm: &Vm, map: Gc<Map>, key: Key) -> Place {
    if let Some(exotic) = map.exotic
        && !key.is_private()
        && let Some(place) = (exotic.locate)(map, key)
    {
        return place;
    }
    if map.class == Class::Array && key == vm.names.length {
        return Place::ArrayLength;
    }
    if map.is_dictionary || key.as_index().is_some() || is_unmade(vm, map, key) {
        return Place::Unlisted;
    }
    map.find_with_attributes(key).map_or(Place::Absent, |(index, attributes)| Place::Field(index, attributes))
}

/// The first place along a prototype chain that is not `Absent`.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub place: Place,
    /// The prototype that the place is in, unless it is in the receiver or `Absent`.
    pub holder: Option<Gc<Object>>,
    /// The first prototype that was looked at, if any was.
    pub chain: Option<Gc<Object>>,
}

impl Lookup {
    /// The search from a receiver of this map. It runs no JavaScript, but materializes prototypes.
    #[inline]
    pub fn new(vm: &mut Vm, map: Gc<Map>, key: Key) -> Lookup {
        match locate(vm, map, key) {
            Place::Absent => Lookup::inherited(vm, map.prototype, key),
            place => Lookup { place, holder: None, chain: None },
        }
    }

    /// The search from a receiver that lacks the key. Private keys are not inherited.
    #[inline]
    pub fn inherited(vm: &mut Vm, prototype: Option<Gc<Object>>, key: Key) -> Lookup {
        let chain = if key.is_private() { None } else { prototype };
        let mut next = chain;
        while let Some(holder) = next {
            if key.as_index().is_none() {
                materialize(vm, holder);
            }
            match locate(vm, holder.map(), key) {
                Place::Absent => next = holder.prototype(),
                place => return Lookup { place, holder: next, chain },
            }
        }
        Lookup { place: Place::Absent, holder: None, chain }
    }

    /// The conditions of the answer: each of these prototypes keeps its map.
    pub fn prototype_maps(self) -> impl Iterator<Item = Gc<Map>> {
        let next = move |link: &Gc<Object>| if Some(*link) == self.holder { None } else { link.prototype() };
        std::iter::successors(self.chain, next).map(|link| link.map())
    }
}

/// What a store does to every object of a map.
#[derive(Clone, Copy)]
pub enum Write {
    /// It overwrites the field with this index.
    Field(u32),
    /// It calls the setter in the holder's field with this index.
    Accessor(u32),
    /// It adds the last field of this map.
    Add(Gc<Map>),
}

/// What an assignment or a definition does, if that can be done without the internal methods.
pub fn plan_write(vm: &mut Vm, map: Gc<Map>, key: Key, defines: bool) -> Option<(Lookup, Write)> {
    if protector_of(vm, map, key).is_some() {
        return None;
    }
    let own = Lookup { place: locate(vm, map, key), holder: None, chain: None };
    let lookup = if defines { own } else { Lookup::new(vm, map, key) };
    let write = match lookup.place {
        Place::Field(index, Attributes::DEFAULT) if defines && !key.is_private_name() => Write::Field(index),
        Place::Field(..) if defines => return None,
        Place::Field(index, attributes) if attributes.has(Attributes::ACCESSOR) => Write::Accessor(index),
        Place::Field(_, attributes) if !attributes.has(Attributes::WRITABLE) => return None,
        Place::Field(index, _) if lookup.holder.is_none() => Write::Field(index),
        Place::Absent if key.is_private_name() && !defines => return None,
        Place::Field(..) | Place::Absent if map.is_extensible || key.is_private() => {
            Write::Add(existing_transition(vm, map, key, Attributes::DEFAULT)?)
        }
        _ => return None,
    };
    Some((lookup, write))
}
