//! Property keys, and the names that the engine itself uses often.

use std::fmt;

use crate::heap::{Gc, Trace, Tracer};
use crate::string::{self, JsString, Units, intern_string, intern_units};
use crate::symbol::{Symbol, SymbolKind, new_symbol};
use crate::value::Value;
use crate::vm::Vm;

/// An array index, a symbol, or an interned string that is not an index. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// `index` is below `u32::MAX`.
    #[inline(always)]
    pub const fn index(index: u32) -> Key {
        Key(Value::int(index as i32))
    }

    /// From what `raw` gave, or a bytecode's name constant.
    #[inline(always)]
    pub const fn from_raw(raw: Value) -> Key {
        Key(raw)
    }

    /// For keeping in a `ValueList` or a table. Scripts get `key_to_value`.
    #[inline(always)]
    pub const fn raw(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.0.as_string()
    }

    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.0.as_symbol()
    }

    /// Whether it is a string or an index.
    pub fn is_name(self) -> bool {
        self.as_symbol().is_none()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.is_private())
    }

    pub fn is_private_name(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.kind == SymbolKind::PrivateName)
    }
}

impl From<Gc<Symbol>> for Key {
    fn from(symbol: Gc<Symbol>) -> Key {
        Key(symbol.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_index(), self.as_string()) {
            (Some(index), _) => write!(f, "{index}"),
            (_, Some(name)) => write!(f, "{name}"),
            _ => write!(f, "{:?}", self.0),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What the object operations accept as a key.
pub trait IntoKey {
    fn into_key(self, vm: &mut Vm) -> Key;
}

macro_rules! into_key {
    ($($type:ty => |$it:ident, $vm:pat_param| $key:expr;)*) => {$(
        impl IntoKey for $type {
            #[inline]
            fn into_key(self, $vm: &mut Vm) -> Key {
                let $it = self;
                $key
            }
        }
    )*};
}

into_key! {
    Key => |key, _| key;
    Gc<Symbol> => |symbol, _| symbol.into();
    &str => |text, vm| Units::with_str(text, |units| units.into_key(vm));
    Units<'_> => |units, vm| units.as_array_index().map_or_else(|| Key(intern_units(vm, units).into()), Key::index);
    Gc<JsString> => |text, vm| text.units(vm).as_array_index().map_or_else(|| Key(intern_string(vm, text).into()), Key::index);
    u32 => |index, vm| u64::from(index).into_key(vm);
    usize => |index, vm| (index as u64).into_key(vm);
    u64 => |index, vm| if index < u32::MAX.into() { Key::index(index as u32) } else { index.to_string().into_key(vm) };
}

impl Vm {
    pub fn key(&mut self, key: impl IntoKey) -> Key {
        key.into_key(self)
    }
}

/// The string or symbol that a script sees.
pub fn key_to_value(vm: &mut Vm, key: Key) -> Value {
    key.as_index().map_or(key.0, |index| vm.number_to_string(index.into()).into())
}

macro_rules! names {
    (strings { $($name:ident $text:literal)* } symbols { $($symbol:ident $known:literal)* }) => {
        /// Keys that would be too slow to look up by text each time, and the well-known symbols.
        pub struct Names {
            $(pub $name: Key,)*
            $(pub $symbol: Key,)*
        }

        impl Names {
            /// What follows `Symbol.` for each well-known symbol.
            pub const WELL_KNOWN: &[&str] = &[$($known),*];

            pub(crate) const UNSET: Names = Names { $($name: Key::index(0),)* $($symbol: Key::index(0),)* };

            pub(crate) fn new(vm: &mut Vm) -> Names {
                let symbol = |vm: &mut Vm, description: &str| -> Key {
                    let description = string::intern(vm, description);
                    new_symbol(vm, SymbolKind::Public, Some(description)).into()
                };
                Names { $($name: vm.key($text),)* $($symbol: symbol(vm, concat!("Symbol.", $known)),)* }
            }

            pub fn well_known(&self, name: &str) -> Option<Key> {
                match name {
                    $($known => Some(self.$symbol),)*
                    _ => None,
                }
            }
        }

        impl Trace for Names {
            fn trace(&self, tracer: &mut Tracer) {
                tracer.values(&[$(self.$name.0,)* $(self.$symbol.0,)*]);
            }
        }
    };
}

names! {
    strings {
        empty "" length "length" name "name" prototype "prototype" constructor "constructor" callee "callee"
        value "value" done "done" next "next" return_ "return" throw "throw"
        get "get" set "set" writable "writable" enumerable "enumerable" configurable "configurable"
        to_string "toString" value_of "valueOf" to_json "toJSON" message "message" stack "stack" cause "cause"
        has "has" apply "apply" construct "construct" own_keys "ownKeys" get_prototype_of "getPrototypeOf"
        get_own_property_descriptor "getOwnPropertyDescriptor" define_property "defineProperty"
        delete_property "deleteProperty" proxy "proxy" revoke "revoke"
        object_tag "[object Object]" array_tag "[object Array]"
        last_index "lastIndex" index "index" input "input" groups "groups" exec "exec" flags "flags"
        undefined "undefined" null "null" true_ "true" false_ "false" default "default"
        object "object" function "function" boolean "boolean" number "number" string "string" symbol "symbol"
        bigint "bigint" then "then"
    }
    symbols {
        symbol_iterator "iterator" symbol_async_iterator "asyncIterator" symbol_has_instance "hasInstance"
        symbol_is_concat_spreadable "isConcatSpreadable" symbol_match "match" symbol_match_all "matchAll"
        symbol_replace "replace" symbol_search "search" symbol_species "species" symbol_split "split"
        symbol_to_primitive "toPrimitive" symbol_to_string_tag "toStringTag" symbol_unscopables "unscopables"
        symbol_dispose "dispose" symbol_async_dispose "asyncDispose"
    }
}
