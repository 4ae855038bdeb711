//! Objects that Rust makes and self-hosted built-ins read: nothing but `$name` slots, all inline.

use super::{CommonMap, Realm, common_map};
use crate::intrinsic::Intrinsic;
use crate::object::{Attributes, Class, Map, Object, map_with_property, new_object_with_fields, root_map};
use crate::symbol::internal_symbol;
use crate::vm::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    ArrayIterator,
    MapIterator,
    SetIterator,
    StringIterator,
    RegExpIterator,
    /// A place in a `Map` or `Set`. Scripts never hold one, so it keeps its map, and Rust may
    /// store any value straight into its fields.
    Cursor,
    CallSite,
    AsyncFromSyncIterator,
    IteratorHelper,
    IteratorWrapper,
}

impl Record {
    pub(super) const COUNT: usize = Record::IteratorWrapper as usize + 1;

    fn layout(self) -> (Intrinsic, &'static [&'static str]) {
        match self {
            Self::ArrayIterator => (Intrinsic::ArrayIteratorPrototype, &["array", "index", "arrayKind", "isTyped"]),
            Self::MapIterator => (Intrinsic::MapIteratorPrototype, &["mapCursor", "kind"]),
            Self::SetIterator => (Intrinsic::SetIteratorPrototype, &["setCursor", "kind"]),
            Self::StringIterator => (Intrinsic::StringIteratorPrototype, &["iteratedString", "position"]),
            Self::RegExpIterator => (Intrinsic::RegExpIteratorPrototype, &["matcher", "subject", "global", "unicode"]),
            Self::Cursor => (Intrinsic::ObjectPrototype, &["collection", "table", "index", "key", "value"]),
            Self::AsyncFromSyncIterator => (Intrinsic::AsyncFromSyncIteratorPrototype, &["wrapped", "next"]),
            Self::CallSite => (Intrinsic::CallSitePrototype, &["frame"]),
            Self::IteratorHelper => {
                (Intrinsic::IteratorHelperPrototype, &["source", "step", "inner", "running", "finished"])
            }
            Self::IteratorWrapper => (Intrinsic::IteratorWrapperPrototype, &["wrapped", "next"]),
        }
    }
}

/// `first` sets the representations of the fields if the map is new.
#[inline]
pub fn record_map(vm: &mut Vm, realm: Gc<Realm>, record: Record, first: &[Value]) -> Gc<Map> {
    common_map(vm, realm, CommonMap::Records as usize + record as usize, |vm| {
        let (prototype, slots) = record.layout();
        let prototype = vm.intrinsic(prototype);
        let mut map = root_map(vm, Some(prototype), Class::Object, slots.len() as u8);
        for (slot, &value) in slots.iter().zip(first) {
            let key = internal_symbol(vm, slot);
            map = map_with_property(vm, map, key, Attributes::DEFAULT, value);
            if record == Record::Cursor {
                let field = map.property(map.property_count - 1).field;
                field.make_mutable();
                field.admit(Value::UNDEFINED);
            }
        }
        map
    })
}

/// Whether this is a record of the current realm that no script has reshaped.
#[inline]
pub(crate) fn is_record(vm: &Vm, object: Gc<Object>, record: Record) -> bool {
    vm.realm.maps[CommonMap::Records as usize + record as usize].get() == Some(object.map())
}

/// A record of the current realm, given its slots in order.
#[inline]
pub fn new_record(vm: &mut Vm, record: Record, slots: &[Value]) -> Gc<Object> {
    let map = record_map(vm, vm.realm, record, slots);
    new_object_with_fields(vm, map, slots)
}
