//! How to load or store one named property of the objects of one map.
//!
//! Sites and the megamorphic caches both hold handlers. Whoever holds one keeps its map alive, and
//! the map keeps the prototypes alive. What a handler says of prototypes holds for one epoch.

#![allow(unsafe_code)]

use std::cell::Cell;

use super::Hint;
use crate::dependency::Representation;
use crate::heap::{CellRef, Gc};
use crate::key::Key;
use crate::object::{Accessor, Array, Attributes, Class, FieldLocation, Map, Object};
use crate::string::JsString;
use crate::value::Value;
use crate::vm::Vm;

/// What a missing property reads.
static ABSENT: Value = Value::UNDEFINED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// The field at `offset` in the object.
    Inline,
    /// The field at `offset` in the outside store.
    Outside,
    /// In this `epoch`, the value at the address `target`: a prototype's field, or `undefined`.
    Prototype,
    ArrayLength,
    StringLength,
    /// As the first three, where the value is an `Accessor`.
    InlineAccessor,
    OutsideAccessor,
    PrototypeAccessor,
    /// In this `epoch`, a new field at `offset`, which leads to the map `target`.
    AddInline,
    AddOutside,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StoreMode {
    Assign,
    /// CreateDataProperty, which ignores prototypes.
    Define,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Handler {
    /// A map's id, or an odd number for a sort of primitive.
    pub map: u32,
    pub epoch: u32,
    pub offset: u32,
    pub action: Action,
    /// For stores. It may be narrower than the field's has become, which only costs a miss.
    pub representation: Representation,
    pub target: usize,
}

/// What `Handler::map` is for this receiver.
#[inline(always)]
pub(crate) fn receiver_id(receiver: Value) -> u32 {
    receiver.as_object().map_or_else(|| u32::from(Hint::of(receiver).0) << 1 | 1, |object| object.map_id())
}

impl Handler {
    /// Matches nothing.
    pub(crate) const EMPTY: Handler = Handler::new(1, Action::Inline);

    const fn new(map: u32, action: Action) -> Handler {
        Handler { map, epoch: 0, offset: 0, action, representation: Representation::Tagged, target: 0 }
    }

    fn at(map: Gc<Map>, location: FieldLocation, inline: Action, outside: Action) -> Handler {
        match location {
            FieldLocation::Inline(offset) => Handler { offset, ..Handler::new(map.id(), inline) },
            FieldLocation::Outside(offset) => Handler { offset, ..Handler::new(map.id(), outside) },
        }
    }

    fn own(map: Gc<Map>, index: u32) -> Handler {
        if map.with_property(index, |property| property.attributes.has(Attributes::ACCESSOR)) {
            Handler::at(map, map.location(index), Action::InlineAccessor, Action::OutsideAccessor)
        } else {
            Handler::at(map, map.location(index), Action::Inline, Action::Outside)
        }
    }

    #[inline(always)]
    fn target_value(&self) -> Value {
        // SAFETY: a prototype's fields move only when its map changes, which ends the epoch.
        unsafe { (*(self.target as *const Cell<Value>)).get() }
    }

    #[inline(always)]
    pub(crate) fn next_map(&self) -> Option<Gc<Map>> {
        // SAFETY: the target of these actions is a map, which the handler's holder keeps alive.
        matches!(self.action, Action::AddInline | Action::AddOutside)
            .then(|| unsafe { CellRef::at(self.target).cast_unchecked() })
    }

    /// The data property of a receiver that `map` matches, or the hole if this cannot tell.
    #[inline(always)]
    pub(crate) fn load(&self, receiver: Value, epoch: u32) -> Value {
        // SAFETY: each action is given only to maps, or primitives, of the type that it reads.
        unsafe {
            let cell = || CellRef::at(receiver.bits() as usize);
            match self.action {
                Action::Inline => cell().cast_unchecked::<Object>().field(FieldLocation::Inline(self.offset)),
                Action::Outside => cell().cast_unchecked::<Object>().field(FieldLocation::Outside(self.offset)),
                Action::Prototype if self.epoch == epoch => self.target_value(),
                Action::ArrayLength => cell().cast_unchecked::<Array>().length().into(),
                Action::StringLength => Value::int(cell().cast_unchecked::<JsString>().len() as i32),
                _ => Value::HOLE,
            }
        }
    }

    #[inline]
    pub(crate) fn accessor(&self, receiver: Value, epoch: u32) -> Option<Gc<Accessor>> {
        match self.action {
            Action::InlineAccessor => receiver.as_object()?.field(FieldLocation::Inline(self.offset)).cast(),
            Action::OutsideAccessor => receiver.as_object()?.field(FieldLocation::Outside(self.offset)).cast(),
            Action::PrototypeAccessor if self.epoch == epoch => self.target_value().cast(),
            _ => None,
        }
    }

    /// Whether it is for a property that its receivers inherit or lack.
    #[inline]
    pub(crate) fn is_inherited(&self) -> bool {
        matches!(self.action, Action::Prototype | Action::PrototypeAccessor)
    }

    /// Whether the property exists, if this load handler can tell.
    #[inline]
    pub(crate) fn exists(&self, epoch: u32) -> Option<bool> {
        (!self.is_inherited() || self.epoch == epoch).then_some(self.target != &raw const ABSENT as usize)
    }

    /// Stores a data property into an object that `map` matches, if this can.
    #[inline(always)]
    pub(crate) fn store(&self, vm: &mut Vm, object: Gc<Object>, value: Value) -> bool {
        let Some(value) = self.representation.encode(value) else { return false };
        match (self.action, self.next_map()) {
            (Action::Inline, _) => object.set_field(vm, FieldLocation::Inline(self.offset), value),
            (Action::AddInline, Some(next)) if self.epoch == vm.prototype_epoch => {
                object.set_map(next);
                object.set_field(vm, FieldLocation::Inline(self.offset), value);
            }
            (Action::Outside, _) => object.set_field(vm, FieldLocation::Outside(self.offset), value),
            (Action::AddOutside, Some(next)) if self.epoch == vm.prototype_epoch => vm.add_outside(object, next, value),
            _ => return false,
        }
        true
    }
}

impl Vm {
    #[inline(never)]
    fn add_outside(&mut self, object: Gc<Object>, next: Gc<Map>, value: Value) {
        self.add_field(object, next, value);
    }

    /// Searches from the prototype `start` for the holder and index of `key`, watching each
    /// prototype on the way. `None` if the answer could change within an epoch.
    fn search_prototypes(&mut self, start: Option<Gc<Object>>, key: Key) -> Option<Option<(Gc<Object>, u32)>> {
        let mut next = start.filter(|_| !key.is_private());
        while let Some(holder) = next {
            self.materialize(holder);
            let map = holder.map();
            if self.map_hides(map, key) {
                return None;
            }
            map.watch();
            if let Some(index) = map.find(key) {
                return Some(Some((holder, index)));
            }
            next = map.prototype;
        }
        Some(None)
    }

    fn inherited_handler(&self, id: u32, found: Option<(Gc<Object>, u32)>) -> Handler {
        let mut handler = Handler { epoch: self.prototype_epoch, ..Handler::new(id, Action::Prototype) };
        handler.target = &raw const ABSENT as usize;
        if let Some((holder, index)) = found {
            handler.target = holder.field_address(holder.map().location(index));
            if holder.map().with_property(index, |property| property.attributes.has(Attributes::ACCESSOR)) {
                handler.action = Action::PrototypeAccessor;
            }
        }
        handler
    }

    /// The handler for loading `key`, which is no index. It first materializes what it has to.
    pub(crate) fn load_handler(&mut self, receiver: Value, key: Key) -> Option<Handler> {
        let start = match receiver.as_object() {
            Some(object) => {
                if object.map().is_lazy && self.map_hides(object.map(), key) {
                    self.materialize(object);
                }
                let map = object.map();
                if map.class == Class::Array && key == self.names.length {
                    return Some(Handler::new(map.id(), Action::ArrayLength));
                }
                if self.map_hides(map, key) {
                    return None;
                }
                if let Some(index) = map.find(key) {
                    return Some(Handler::own(map, index));
                }
                map.prototype
            }
            None if receiver.is_string() && key == self.names.length => {
                return Some(Handler::new(receiver_id(receiver), Action::StringLength));
            }
            None => Some(self.lookup_start(receiver)?),
        };
        let found = self.search_prototypes(start, key).filter(|_| !key.is_private_name())?;
        Some(self.inherited_handler(receiver_id(receiver), found))
    }

    /// The handler for storing `key` into objects of `map`, as far as earlier stores have prepared
    /// the way: by making the field mutable, or by making the transition.
    pub(crate) fn store_handler(&mut self, map: Gc<Map>, key: Key, mode: StoreMode) -> Option<Handler> {
        if map.is_lazy || self.map_hides(map, key) || self.guards_array_builtins(map, key) {
            return None;
        }
        if let Some(index) = map.find(key) {
            let (attributes, constant, representation) =
                map.with_property(index, |it| (it.attributes, it.field.is_constant(), it.field.representation()));
            let usable = match mode {
                StoreMode::Assign if attributes.has(Attributes::ACCESSOR) => true,
                StoreMode::Assign => attributes.has(Attributes::WRITABLE) && !constant,
                StoreMode::Define => attributes == Attributes::DEFAULT && !constant && !key.is_private_name(),
            };
            return usable.then(|| Handler { representation, ..Handler::own(map, index) });
        }
        if mode == StoreMode::Assign
            && let Some((holder, index)) =
                self.search_prototypes(map.prototype, key).filter(|_| !key.is_private_name())?
        {
            let attributes = holder.map().with_property(index, |property| property.attributes);
            if attributes.has(Attributes::ACCESSOR) {
                return Some(self.inherited_handler(map.id(), Some((holder, index))));
            }
            attributes.has(Attributes::WRITABLE).then_some(())?;
        }
        let extensible = map.is_extensible || key.is_private();
        let next = self.existing_transition(map, key, Attributes::DEFAULT).filter(|_| extensible)?;
        self.leave_map(map);
        Some(Handler {
            epoch: self.prototype_epoch,
            representation: next.with_property(map.property_count, |property| property.field.representation()),
            target: next.address(),
            ..Handler::at(map, next.location(map.property_count), Action::AddInline, Action::AddOutside)
        })
    }
}
