//! How to load or store one named property of the objects of one map: a `Lookup`, packed for speed.
//!
//! Sites and the megamorphic caches both hold handlers. Whoever holds one keeps its map alive, and
//! the map keeps the prototypes alive. What a handler says of prototypes is true while its stamp holds.

#![allow(unsafe_code)]

use std::cell::Cell;

use super::Hint;
use crate::dependency::{PropertyCell, Representation};
use crate::heap::HeapRef;
use crate::object::{
    self, Accessor, Array, Attributes, FieldLocation, Lookup, Map, Object, Place, Stamp, Write, add_field, leave_map,
    lookup_start, plan_write,
};
use crate::string::JsString;
use crate::vm::prelude::*;

/// What a missing property reads.
static ABSENT: Value = Value::UNDEFINED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// The field at `offset` in the object.
    Inline,
    /// The field at `offset` in the outside store.
    Outside,
    /// While the stamp holds, the value at the address `target`: a prototype's field, or `undefined`.
    Prototype,
    /// The value of the property cell `target`.
    Binding,
    ArrayLength,
    StringLength,
    /// As the first three, where the value is an `Accessor`.
    InlineAccessor,
    OutsideAccessor,
    PrototypeAccessor,
    /// While the stamp holds, a new field at `offset`, which leads to the map `target`.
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
    pub(crate) map: u32,
    pub(crate) offset: u32,
    pub(super) action: Action,
    /// For stores. It may be narrower than the field's has become, which only costs a miss.
    representation: Representation,
    pub(super) stamp: Stamp,
    pub(super) target: usize,
}

/// What `Handler::map` is for this receiver.
#[inline(always)]
pub(crate) fn receiver_id(receiver: Value) -> u32 {
    receiver.as_object().map_or_else(|| u32::from(Hint::of_type(receiver).0) << 1 | 1, |object| object.map_id())
}

impl Handler {
    /// Matches nothing.
    pub(crate) const EMPTY: Handler = Handler::new(1, Action::Inline);

    const fn new(map: u32, action: Action) -> Handler {
        Handler { map, offset: 0, action, representation: Representation::Tagged, stamp: Stamp::ALWAYS, target: 0 }
    }

    fn at(map: Gc<Map>, location: FieldLocation, inline: Action, outside: Action) -> Handler {
        match location {
            FieldLocation::Inline(offset) => Handler { offset, ..Handler::new(map.id(), inline) },
            FieldLocation::Outside(offset) => Handler { offset, ..Handler::new(map.id(), outside) },
        }
    }

    fn own(map: Gc<Map>, index: u32, attributes: Attributes) -> Handler {
        if attributes.has(Attributes::ACCESSOR) {
            Handler::at(map, map.location(index), Action::InlineAccessor, Action::OutsideAccessor)
        } else {
            Handler::at(map, map.location(index), Action::Inline, Action::Outside)
        }
    }

    /// For a field of a prototype, or for a key that no object of the chain has.
    fn inherited(id: u32, lookup: Lookup) -> Option<Handler> {
        let (action, target) = match (lookup.place, lookup.holder) {
            (Place::Absent, _) => (Action::Prototype, &raw const ABSENT as usize),
            (Place::Field(index, attributes), Some(holder)) => {
                let is_accessor = attributes.has(Attributes::ACCESSOR);
                (if is_accessor { Action::PrototypeAccessor } else { Action::Prototype }, holder.field_address(index))
            }
            _ => return None,
        };
        Some(Handler { stamp: Stamp::watch(lookup.chain), target, ..Handler::new(id, action) })
    }

    #[inline(always)]
    pub(super) fn next_map(&self) -> Option<Gc<Map>> {
        // SAFETY: the target of these actions is a map, which the handler's holder keeps alive.
        matches!(self.action, Action::AddInline | Action::AddOutside)
            .then(|| unsafe { HeapRef::at(self.target).cast_unchecked() })
    }

    /// This for a receiver, if it is the handler for that.
    #[inline(always)]
    pub(crate) fn matching(self, receiver: Value) -> Option<Hit> {
        (self.map == receiver_id(receiver)).then_some(Hit { handler: self, receiver })
    }

    /// # Safety
    /// `map` is the receiver's id.
    #[inline(always)]
    pub(crate) unsafe fn hit(self, receiver: Value) -> Hit {
        Hit { handler: self, receiver }
    }
}

/// A handler with a receiver that it is for. It is used at once, before the receiver can change its map.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    handler: Handler,
    receiver: Value,
}

impl Hit {
    #[inline(always)]
    fn chain_holds(&self) -> bool {
        // SAFETY: the receiver keeps its prototype alive, and a site's realm keeps a primitive's.
        unsafe { self.handler.stamp.holds() }
    }

    /// The value in the place that a load or an accessor's handler names, or the hole if that has moved.
    #[inline(always)]
    fn stored(&self, action: Action) -> Value {
        let Handler { offset, target, .. } = self.handler;
        // SAFETY: each action is given only to maps, or primitives, of the type that it reads. A prototype's fields
        // move only when its map changes, which ends the stamp. A namespace's map keeps its cells alive.
        unsafe {
            let receiver = || HeapRef::at(self.receiver.bits() as usize);
            match action {
                Action::Inline => receiver().cast_unchecked::<Object>().field_unchecked(FieldLocation::Inline(offset)),
                Action::Outside => {
                    receiver().cast_unchecked::<Object>().field_unchecked(FieldLocation::Outside(offset))
                }
                Action::Prototype if self.chain_holds() => (*(target as *const Cell<Value>)).get(),
                Action::Binding => HeapRef::at(target).cast_unchecked::<PropertyCell>().get(),
                Action::ArrayLength => receiver().cast_unchecked::<Array>().length().into(),
                Action::StringLength => Value::int(receiver().cast_unchecked::<JsString>().len() as i32),
                _ => Value::HOLE,
            }
        }
    }

    /// The data property, or the hole if this cannot tell.
    #[inline(always)]
    pub(crate) fn load(&self) -> Value {
        self.stored(self.handler.action)
    }

    #[inline]
    pub(crate) fn accessor(&self) -> Option<Gc<Accessor>> {
        match self.handler.action {
            Action::InlineAccessor => self.stored(Action::Inline).cast(),
            Action::OutsideAccessor => self.stored(Action::Outside).cast(),
            Action::PrototypeAccessor => self.stored(Action::Prototype).cast(),
            _ => None,
        }
    }

    /// Whether the receiver has the property itself, if this load handler can tell.
    #[inline]
    pub(crate) fn is_own(&self) -> Option<bool> {
        match self.handler.action {
            Action::Binding => None,
            action => Some(!matches!(action, Action::Prototype | Action::PrototypeAccessor)),
        }
    }

    /// Whether the property exists, if this load handler can tell.
    #[inline]
    pub(crate) fn exists(&self) -> Option<bool> {
        self.chain_holds().then_some(self.handler.target != &raw const ABSENT as usize)
    }

    /// Stores a data property, if this store handler can.
    #[inline(always)]
    pub(crate) fn store(&self, vm: &mut Vm, value: Value) -> bool {
        let Handler { action, offset, representation, .. } = self.handler;
        let Some(value) = representation.encode(value) else { return false };
        // SAFETY: these actions are given only to maps that have or can add that field, and the value is encoded.
        unsafe {
            let object = || HeapRef::at(self.receiver.bits() as usize).cast_unchecked::<Object>();
            match (action, self.handler.next_map()) {
                (Action::Inline, _) => object().set_field_unchecked(vm, FieldLocation::Inline(offset), value),
                (Action::AddInline, Some(next)) if self.chain_holds() => {
                    object().set_map(next);
                    object().set_field_unchecked(vm, FieldLocation::Inline(offset), value);
                }
                (Action::Outside, _) => object().set_field_unchecked(vm, FieldLocation::Outside(offset), value),
                (Action::AddOutside, Some(next)) if self.chain_holds() => add_field(vm, object(), next, value),
                _ => return false,
            }
        }
        true
    }
}

/// The handler for loading `key`, which is no index. It first materializes what it has to.
pub(crate) fn load_handler(vm: &mut Vm, receiver: Value, key: Key) -> Option<Handler> {
    let Some(object) = receiver.as_object() else {
        if receiver.is_string() && key == vm.names.length {
            return Some(Handler::new(receiver_id(receiver), Action::StringLength));
        }
        if key.is_private_name() {
            return None;
        }
        let prototype = lookup_start(vm, receiver)?;
        return Handler::inherited(receiver_id(receiver), Lookup::inherited(vm, Some(prototype), key));
    };
    object::materialize_for(vm, object, key);
    let map = object.map();
    let lookup = Lookup::new(vm, map, key);
    match (lookup.place, lookup.holder) {
        (Place::Field(index, attributes), None) => Some(Handler::own(map, index, attributes)),
        (Place::ArrayLength, None) => Some(Handler::new(map.id(), Action::ArrayLength)),
        (Place::Binding(cell), None) => {
            Some(Handler { target: cell.address(), ..Handler::new(map.id(), Action::Binding) })
        }
        (Place::Absent, _) if key.is_private_name() => None,
        _ => Handler::inherited(map.id(), lookup),
    }
}

/// The handler for storing `key` into objects of `map`, as far as earlier stores have prepared
/// the way: by making the field mutable, or by making the transition.
pub(crate) fn store_handler(vm: &mut Vm, map: Gc<Map>, key: Key, mode: StoreMode) -> Option<Handler> {
    let (lookup, write) = plan_write(vm, map, key, mode == StoreMode::Define)?;
    let representation = |map: Gc<Map>, index: u32| map.with_property(index, |it| it.field.representation());
    match write {
        Write::Field(index) if map.with_property(index, |property| property.field.is_constant()) => None,
        Write::Field(index) => Some(Handler {
            representation: representation(map, index),
            ..Handler::own(map, index, Attributes::DEFAULT)
        }),
        Write::Accessor(index) if lookup.holder.is_none() => Some(Handler::own(map, index, Attributes::ACCESSOR)),
        Write::Accessor(_) => Handler::inherited(map.id(), lookup),
        Write::Add(next) => {
            leave_map(map);
            Some(Handler {
                stamp: Stamp::watch(lookup.chain),
                representation: representation(next, map.property_count),
                target: next.address(),
                ..Handler::at(map, next.location(map.property_count), Action::AddInline, Action::AddOutside)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::load_handler;
    use crate::object::{self, Class, new_instance, new_object};
    use crate::testing::with_vm;
    use crate::value::Value;

    #[test]
    fn changing_a_prototype_ends_the_handlers_below_it_and_no_others() {
        with_vm(|vm| {
            let key = vm.key("x");
            let [changed, unrelated] = [1, 2].map(|value| {
                let base = new_object(vm);
                object::set(vm, base, key, value).unwrap();
                let middle = new_instance(vm, Class::Object, Some(base));
                let receiver = Value::from(new_instance(vm, Class::Object, Some(middle)));
                (base, load_handler(vm, receiver, key).unwrap().matching(receiver).unwrap())
            });
            assert_eq!([changed.1.load(), unrelated.1.load()], [Value::int(1), Value::int(2)]);
            object::set(vm, changed.0, "y", 0).unwrap();
            assert_eq!([changed.1.load(), unrelated.1.load()], [Value::HOLE, Value::int(2)]);
        });
    }
}
