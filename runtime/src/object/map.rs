//! Maps (hidden classes): an object's class, prototype, elements kind and named properties.
//!
//! A map never changes what it says of those, so one comparison checks them all.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::keys::Enumeration;
use super::validity::ValidityCell;
use super::{Attributes, Class, ElementsKind, Exotic, Object, Store, Table, integer_indexed};
use crate::dependency::{Dependents, Field};
use crate::heap::{Gc, HeapRef, Owned, Trace, Tracer};
use crate::intrinsic::Intrinsic;
use crate::key::Key;

/// Shorter property lists are searched in order.
const INDEXED_FROM: usize = 12;

#[derive(Clone)]
pub struct Property {
    pub key: Key,
    pub attributes: Attributes,
    pub field: Rc<Field>,
}

/// A byte offset in the object, or in its outside store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldLocation {
    Inline(u32),
    Outside(u32),
}

/// The least capacity of the outside store of an object with this many fields there.
pub fn outside_capacity(fields: u32) -> u32 {
    if fields == 0 { 0 } else { (fields + 1).next_power_of_two().max(4) - 1 }
}

/// Shared along a chain of transitions: each map sees a prefix.
#[derive(Default)]
pub(super) struct PropertyList {
    pub(super) items: Vec<Property>,
    index: FxHashMap<Key, u32>,
}

impl PropertyList {
    fn push(&mut self, property: Property) {
        self.items.push(property);
        if self.items.len() >= INDEXED_FROM {
            let known = self.index.len();
            self.index.extend(self.items[known..].iter().zip(known as u32..).map(|(item, at)| (item.key, at)));
        }
    }
}

/// Shared by the maps that descend from one root.
pub(super) struct Layout {
    /// Shrinks once, when a constructor's first instances have shown how much they use.
    pub inline_capacity: Cell<u8>,
    pub most_inline_used: Cell<u8>,
    /// Constructions left until then; 0 once it is settled.
    pub trials_left: Cell<u8>,
}

/// What has happened to one map. A map that is derived from it starts afresh.
#[derive(Default)]
pub(super) struct Usage {
    /// Whether some object has left the map.
    pub was_left: Cell<bool>,
    /// Code that assumes that none does.
    pub stability_dependents: Dependents,
    pub transition_count: Cell<u16>,
    pub enumeration: Enumeration,
}

pub struct Map {
    pub class: Class,
    pub elements_kind: ElementsKind,
    pub prototype: Option<Gc<Object>>,
    pub property_count: u32,
    pub(super) traced_start: u16,
    pub(super) traced_end: u16,
    pub is_extensible: bool,
    /// The properties are in a `Table`, and the map says nothing of them.
    pub is_dictionary: bool,
    /// The map belongs to one object, which is some object's prototype.
    pub is_prototype: bool,
    /// The properties are made when first needed; see `object::materialize`.
    pub is_lazy: bool,
    /// An array whose `length` is not writable.
    pub has_frozen_length: bool,
    /// An array whose prototype is a realm's `Array.prototype`, with no symbol or `constructor` of its own.
    pub is_plain_array: bool,
    /// The internal methods, unless they are the ordinary ones.
    pub exotic: Option<&'static Exotic>,
    /// The property cells of a module namespace, by name.
    pub(super) exports: Option<Gc<Table>>,
    /// The cell of the prototype that has this map.
    pub(super) validity: Option<Rc<ValidityCell>>,
    /// Which intrinsic has this map, if only one does.
    pub intrinsic: Option<Intrinsic>,
    /// The realm of a lazy intrinsic, which its properties must come from.
    pub(crate) home: Option<HeapRef>,
    pub(super) usage: Usage,
    /// The map that this is a transition from, kept so that the path here stays the same.
    pub(crate) parent: Option<Gc<Map>>,
    /// The map that holds the transitions to every kind, if this is one of those.
    pub(super) kind_origin: Option<Gc<Map>>,
    pub(super) layout: Rc<Layout>,
    pub(super) properties: Rc<RefCell<PropertyList>>,
}

impl Map {
    /// A value, and a `Stamp`; see `Enumeration`.
    pub const OWN_KEYS_OFFSET: i32 = std::mem::offset_of!(Map, usage.enumeration.own_keys) as i32;
    pub const KEYS_STAMP_OFFSET: i32 = std::mem::offset_of!(Map, usage.enumeration.stamp) as i32;

    pub(super) fn root(prototype: Option<Gc<Object>>, class: Class, elements_kind: ElementsKind, inline: u8) -> Map {
        let layout =
            Layout { inline_capacity: Cell::new(inline), most_inline_used: Cell::new(0), trials_left: Cell::new(0) };
        Map {
            class,
            elements_kind,
            prototype,
            property_count: 0,
            traced_start: class.internal_offset(0) as u16,
            traced_end: class.internal_offset(class.internal_slots()) as u16,
            is_extensible: true,
            is_dictionary: false,
            is_prototype: false,
            is_lazy: false,
            has_frozen_length: false,
            is_plain_array: false,
            exotic: (class == Class::TypedArray).then_some(&integer_indexed::TYPED_ARRAY),
            exports: None,
            validity: None,
            intrinsic: None,
            home: None,
            usage: Usage::default(),
            parent: None,
            kind_origin: None,
            layout: Rc::new(layout),
            properties: Rc::default(),
        }
    }

    /// A new map that says the same as this one, for the caller to alter.
    pub(super) fn derive(&self) -> Map {
        Map {
            usage: Usage::default(),
            parent: None,
            kind_origin: None,
            validity: self.validity.clone(),
            layout: self.layout.clone(),
            properties: self.properties.clone(),
            ..*self
        }
    }

    /// Adds a property to a map that is not in the heap yet.
    pub(super) fn append(&mut self, property: Property) {
        if self.properties.borrow().items.len() != self.property_count as usize {
            let mut own = PropertyList::default();
            for property in self.properties() {
                own.push(property);
            }
            self.properties = Rc::new(RefCell::new(own));
        }
        self.is_plain_array =
            self.is_plain_array && property.key.as_symbol().is_none() && property.key.to_string() != "constructor";
        self.properties.borrow_mut().push(property);
        self.property_count += 1;
        if self.property_count <= self.inline_capacity().into() {
            self.traced_end += 8;
            self.layout.most_inline_used.set(self.layout.most_inline_used.get().max(self.property_count as u8));
        }
    }

    /// Changes the attributes in a map that is not in the heap yet. The fields stay shared.
    pub(super) fn change_attributes(&mut self, change: impl Fn(&Property) -> Attributes) {
        let mut own = PropertyList::default();
        for old in self.properties() {
            own.push(Property { attributes: change(&old), ..old });
        }
        self.properties = Rc::new(RefCell::new(own));
    }

    /// What an object's first four bytes are.
    #[inline(always)]
    pub fn id(&self) -> u32 {
        Gc::of(self).address() as u32
    }

    #[inline]
    pub fn fields_start(&self) -> u32 {
        u32::from(self.traced_start) + 8 * self.class.internal_slots()
    }

    #[inline]
    pub fn inline_count(&self) -> u32 {
        (u32::from(self.traced_end) - self.fields_start()) / 8
    }

    pub fn outside_count(&self) -> u32 {
        self.property_count - self.inline_count()
    }

    #[inline]
    pub fn inline_capacity(&self) -> u8 {
        self.layout.inline_capacity.get()
    }

    #[inline]
    pub fn instance_size(&self) -> usize {
        self.fields_start() as usize + 8 * usize::from(self.inline_capacity())
    }

    /// Fixes the instance size at what instances have used so far. Code that allocates needs this.
    pub fn settle_instance_size(&self) {
        if self.layout.trials_left.replace(0) != 0 {
            self.layout.inline_capacity.set(self.layout.most_inline_used.get());
        }
    }

    #[inline]
    pub fn count_construction(&self) {
        match self.layout.trials_left.get() {
            0 => {}
            1 => self.settle_instance_size(),
            left => self.layout.trials_left.set(left - 1),
        }
    }

    /// Where the property with this index is.
    #[inline]
    pub fn location(&self, index: u32) -> FieldLocation {
        match index.checked_sub(self.inline_count()) {
            None => FieldLocation::Inline(self.fields_start() + 8 * index),
            Some(beyond) => FieldLocation::Outside(Store::SLOTS_OFFSET as u32 + 8 * beyond),
        }
    }

    /// The index of a property that the map lists. An object may have others: `locate` knows.
    #[inline]
    pub fn find(&self, key: Key) -> Option<u32> {
        self.find_with_attributes(key).map(|(index, _)| index)
    }

    #[inline]
    pub(super) fn find_with_attributes(&self, key: Key) -> Option<(u32, Attributes)> {
        let list = self.properties.borrow();
        let items = &list.items[..self.property_count as usize];
        let index = if items.len() < INDEXED_FROM {
            items.iter().position(|item| item.key == key)?
        } else {
            *list.index.get(&key)? as usize
        };
        Some((index as u32, items.get(index)?.attributes))
    }

    #[inline]
    pub fn with_property<R>(&self, index: u32, read: impl FnOnce(&Property) -> R) -> R {
        debug_assert!(index < self.property_count);
        read(&self.properties.borrow().items[index as usize])
    }

    pub fn property(&self, index: u32) -> Property {
        self.with_property(index, Property::clone)
    }

    pub fn properties(&self) -> Vec<Property> {
        self.properties.borrow().items[..self.property_count as usize].to_vec()
    }

    /// Whether no object has ever left this map.
    pub fn is_stable(&self) -> bool {
        !self.usage.was_left.get()
    }

    pub fn stability_dependents(&self) -> &Dependents {
        &self.usage.stability_dependents
    }

    /// Whether spreading an object of this map without elements into one of the map `empty` amounts to copying it.
    pub fn can_be_cloned_for(&self, empty: &Map) -> bool {
        let is_plain = |map: &Map| {
            let is_shared = !map.is_dictionary && !map.is_prototype && map.intrinsic.is_none() && map.is_extensible;
            is_shared && map.class == Class::Object && map.elements_kind.is_fast()
        };
        let is_copied = |property: &Property| property.attributes == Attributes::DEFAULT && !property.key.is_private();
        let alike = empty.property_count == 0 && self.prototype == empty.prototype && is_plain(self) && is_plain(empty);
        alike && self.properties.borrow().items[..self.property_count as usize].iter().all(is_copied)
    }

    /// Whether the maps differ at most in their elements kind, and can transition by it.
    pub fn is_kind_sibling(&self, other: &Map) -> bool {
        let origin = |map: &Map| map.kind_origin.unwrap_or_else(|| Gc::of(map));
        origin(self) == origin(other)
    }
}

impl Trace for Map {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.prototype);
        tracer.option(self.parent);
        tracer.option(self.exports);
        if let Some(home) = self.home {
            tracer.heap_ref(home);
        }
        tracer.option(self.usage.enumeration.keys.get());
        tracer.value(self.usage.enumeration.own_keys.get());
        let inherited = self.parent.map_or(0, |parent| parent.property_count);
        let list = self.properties.borrow();
        for item in &list.items[inherited as usize..self.property_count as usize] {
            tracer.value(item.key.raw());
        }
    }
}

// SAFETY: only this module makes one, and asks it nothing that needs its address before `alloc_map`.
unsafe impl crate::heap::OnlyInHeap for Map {}

impl Owned for Map {
    fn outside_bytes(&self) -> usize {
        let shared = Rc::strong_count(&self.properties) > 1;
        224 + if shared { 0 } else { self.property_count as usize * size_of::<Property>() }
    }
}
