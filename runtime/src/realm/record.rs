//! Objects that Rust makes and self-hosted built-ins read: nothing but `$name` slots, all inline.

use super::{CommonMap, Intrinsic, Realm};
use crate::heap::Gc;
use crate::object::{Attributes, Class, Map, Object};
use crate::value::Value;
use crate::vm::Vm;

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
    IteratorHelper,
    IteratorWrapper,
}

impl Record {
    pub(super) const COUNT: usize = Record::IteratorWrapper as usize + 1;

    fn layout(self) -> (Intrinsic, &'static [&'static str]) {
        match self {
            Self::ArrayIterator => (Intrinsic::ArrayIteratorPrototype, &["array", "index", "arrayKind", "fixedLength"]),
            Self::MapIterator => (Intrinsic::MapIteratorPrototype, &["mapCursor", "kind"]),
            Self::SetIterator => (Intrinsic::SetIteratorPrototype, &["setCursor", "kind"]),
            Self::StringIterator => (Intrinsic::StringIteratorPrototype, &["iteratedString", "position"]),
            Self::RegExpIterator => (Intrinsic::RegExpIteratorPrototype, &["matcher", "subject", "global", "unicode"]),
            Self::Cursor => (Intrinsic::ObjectPrototype, &["collection", "table", "index", "key", "value"]),
            Self::IteratorHelper => {
                (Intrinsic::IteratorHelperPrototype, &["source", "step", "inner", "running", "finished"])
            }
            Self::IteratorWrapper => (Intrinsic::IteratorWrapperPrototype, &["wrapped", "next"]),
        }
    }
}

impl Vm {
    /// `first` sets the representations of the fields if the map is new.
    #[inline]
    pub fn record_map(&mut self, realm: Gc<Realm>, record: Record, first: &[Value]) -> Gc<Map> {
        self.common_map(realm, CommonMap::Records as usize + record as usize, |vm| {
            let (prototype, slots) = record.layout();
            let prototype = vm.intrinsic(prototype);
            let mut map = vm.root_map(Some(prototype), Class::Object, slots.len() as u8);
            for (slot, &value) in slots.iter().zip(first) {
                let key = vm.internal_symbol(slot);
                map = vm.map_with_property(map, key, Attributes::DEFAULT, value);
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
    pub(crate) fn is_record(&self, object: Gc<Object>, record: Record) -> bool {
        self.realm.maps[CommonMap::Records as usize + record as usize].get() == Some(object.map())
    }

    /// A record of the current realm, given its slots in order.
    #[inline]
    pub fn new_record(&mut self, record: Record, slots: &[Value]) -> Gc<Object> {
        let map = self.record_map(self.realm, record, slots);
        self.new_object_with_fields(map, slots)
    }
}
