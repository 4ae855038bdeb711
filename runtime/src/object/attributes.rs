//! Property attributes and descriptors, and the reasons that a change can be refused.

use std::ops::BitOr;

use crate::heap::{self, Header, Kind, Trace, Tracer, heap_layout};
use crate::vm::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attributes(pub(super) u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// The property's value is an `Accessor`.
    pub const ACCESSOR: Attributes = Attributes(8);
    /// An element of a sloppy `arguments`, whose stored value is an `Accessor` naming a parameter.
    pub(super) const MAPPED: Attributes = Attributes(16);
    /// Those of an assigned property.
    pub const DEFAULT: Attributes = Attributes(7);
    /// Those of a built-in method: writable and configurable.
    pub const HIDDEN: Attributes = Attributes(5);

    #[inline(always)]
    pub fn has(self, flags: Attributes) -> bool {
        self.0 & flags.0 == flags.0
    }

    pub const fn with(self, flag: Attributes, on: bool) -> Attributes {
        Attributes(if on { self.0 | flag.0 } else { self.0 & !flag.0 })
    }
}

impl BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        self.with(other, true)
    }
}

/// A getter and a setter, each a function or `undefined`. Redefining either makes a new pair.
#[repr(C)]
pub struct Accessor {
    header: Header,
    pub getter: Value,
    pub setter: Value,
}

heap_layout!(Accessor, Kind::Accessor);

impl Trace for Accessor {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&[self.getter, self.setter]);
    }
}

#[derive(Clone, Copy)]
pub struct OwnProperty {
    pub value: Value,
    pub attributes: Attributes,
}

impl OwnProperty {
    #[inline]
    pub fn accessor(&self) -> Option<Gc<Accessor>> {
        if self.attributes.has(Attributes::ACCESSOR) { self.value.cast() } else { None }
    }

    /// The descriptor that has all its parts.
    pub fn descriptor(&self) -> Descriptor {
        let data = Descriptor::data(self.value, self.attributes);
        match self.accessor() {
            Some(pair) => {
                Descriptor { value: None, writable: None, get: Some(pair.getter), set: Some(pair.setter), ..data }
            }
            None => data,
        }
    }
}

/// The standard's property descriptor: any part may be absent.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub writable: Option<bool>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Descriptor {
            value: Some(value.into()),
            writable: Some(attributes.has(Attributes::WRITABLE)),
            enumerable: Some(attributes.has(Attributes::ENUMERABLE)),
            configurable: Some(attributes.has(Attributes::CONFIGURABLE)),
            ..Descriptor::default()
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }
}

/// Why an internal method answered "false".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    ReadOnly,
    GetterOnly,
    NotExtensible,
    Redefinition,
    NotDeletable,
    PrimitiveReceiver,
    BadTypedIndex,
    VariableLength,
    ImmutablePrototype,
    /// The object is not extensible.
    FixedPrototype,
    CyclicPrototype,
    /// A proxy's trap of this name said no.
    Trap(&'static str),
}

pub type Outcome = std::result::Result<(), Rejection>;

pub fn new_accessor(vm: &mut Vm, getter: Value, setter: Value) -> Gc<Accessor> {
    heap::alloc(vm, Accessor { header: Header::new(Kind::Accessor, 0), getter, setter })
}

/// Turns a rejection into its `TypeError`.
#[inline]
pub fn require(vm: &mut Vm, outcome: Outcome, target: impl Into<Value>, key: Key) -> Result<()> {
    outcome.map_err(|rejection| throw_rejection(vm, rejection, target.into(), key))
}

fn throw_rejection(vm: &mut Vm, rejection: Rejection, target: Value, key: Key) -> Thrown {
    let (kind, shown) = (vm.type_of(target), vm.describe(target));
    vm.throw_type_error(match rejection {
        Rejection::ReadOnly => format!("Cannot assign to read only property '{key}' of {kind} '{shown}'"),
        Rejection::GetterOnly => format!("Cannot set property {key} of {shown} which has only a getter"),
        Rejection::NotExtensible => format!("Cannot add property {key}, object is not extensible"),
        Rejection::Redefinition => format!("Cannot redefine property: {key}"),
        Rejection::NotDeletable => format!("Cannot delete property '{key}' of {shown}"),
        Rejection::PrimitiveReceiver => format!("Cannot create property '{key}' on {kind} '{shown}'"),
        Rejection::BadTypedIndex => "Invalid typed array index".to_owned(),
        Rejection::VariableLength => "Cannot prevent extensions".to_owned(),
        Rejection::ImmutablePrototype => {
            "Immutable prototype object 'Object.prototype' cannot have their prototype set".to_owned()
        }
        Rejection::FixedPrototype => format!("{shown} is not extensible"),
        Rejection::CyclicPrototype => "Cyclic __proto__ value".to_owned(),
        Rejection::Trap("preventExtensions") => "'preventExtensions' on proxy: trap returned falsish".to_owned(),
        Rejection::Trap(trap) => format!("'{trap}' on proxy: trap returned falsish for property '{key}'"),
    })
}

/// ValidateAndApplyPropertyDescriptor, up to the point of storing: what the property becomes.
pub(crate) fn merge_descriptor(
    vm: &mut Vm,
    current: Option<OwnProperty>,
    change: &Descriptor,
) -> std::result::Result<OwnProperty, Rejection> {
    let old = current.unwrap_or(OwnProperty { value: Value::UNDEFINED, attributes: Attributes::NONE });
    let pair = old.accessor();
    let (old_get, old_set) = pair.map_or((Value::UNDEFINED, Value::UNDEFINED), |pair| (pair.getter, pair.setter));
    let (get, set) = (change.get.unwrap_or(old_get), change.set.unwrap_or(old_set));
    let is_accessor = change.is_accessor() || (pair.is_some() && !change.is_data());
    let flag =
        |flag: Attributes, new: Option<bool>| Attributes::NONE.with(flag, new.unwrap_or(old.attributes.has(flag)));
    let attributes = flag(Attributes::ENUMERABLE, change.enumerable)
        | flag(Attributes::CONFIGURABLE, change.configurable)
        | if is_accessor { Attributes::ACCESSOR } else { flag(Attributes::WRITABLE, change.writable) };
    let value = match pair {
        Some(pair) if is_accessor && (get, set) == (old_get, old_set) => pair.into(),
        _ if is_accessor => new_accessor(vm, get, set).into(),
        Some(_) => change.value.unwrap_or(Value::UNDEFINED),
        None => change.value.unwrap_or(old.value),
    };
    if current.is_some() && !old.attributes.has(Attributes::CONFIGURABLE) {
        let writable = old.attributes.has(Attributes::WRITABLE);
        let allowed = attributes == old.attributes || attributes == old.attributes.with(Attributes::WRITABLE, false);
        if !allowed || !(writable || vm.same_value(value, old.value)) {
            return Err(Rejection::Redefinition);
        }
    }
    Ok(OwnProperty { value, attributes })
}
