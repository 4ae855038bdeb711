//! What an object is apart from its properties, and the words that this gives it.

use super::Object;
use crate::heap::Kind;

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident $raw:literal $slots:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Class {
            $($(#[$doc])* $name,)*
        }

        impl Class {
            /// Untraced words, then internal slots.
            const WORDS: &[(u32, u32)] = &[$(($raw, $slots)),*];
        }
    };
}

classes! {
    Object 0 0,
    /// See `Array`.
    Array 1 0,
    /// See `Function`.
    Function 0 3,
    /// See `TypedArray`.
    TypedArray 5 1,
    /// Its properties are in `PropertyCell`s.
    Global 0 0,
    Arguments 0 0,
    /// The captured stack, and where it was thrown.
    Error 0 2,
    /// The wrappers hold their primitive.
    Boolean 0 1,
    Number 0 1,
    String 0 1,
    Symbol 0 1,
    BigInt 0 1,
    /// The time value.
    Date 0 1,
    /// The compiled pattern, the source and the flags.
    RegExp 0 3,
    /// The collections hold a `Table`.
    Map 0 1,
    Set 0 1,
    WeakMap 0 1,
    WeakSet 0 1,
    /// A weak `Table` with one key, the target while it is kept, and the next that is kept.
    WeakRef 0 3,
    /// The callback, the entries and the tokens.
    FinalizationRegistry 0 3,
    /// Its flags, its result or first reaction, and its last reaction.
    Promise 0 3,
    /// Its coroutine, whether it is busy, and its first and last requests.
    AsyncGenerator 0 4,
    /// The stacks hold their resources.
    DisposableStack 0 1,
    AsyncDisposableStack 0 1,
    /// A `Buffer`.
    ArrayBuffer 0 1,
    /// The `ArrayBuffer`, the byte offset, the byte length, and see `TypedArray::DATA_VIEW_SLOT`.
    DataView 0 4,
}

impl Class {
    #[inline]
    pub const fn internal_slots(self) -> u32 {
        Self::WORDS[self as usize].1
    }

    /// The byte offset of an internal slot. Inline fields follow the last.
    #[inline]
    pub const fn internal_offset(self, index: u32) -> u32 {
        size_of::<Object>() as u32 + 8 * (Self::WORDS[self as usize].0 + index)
    }

    #[inline(always)]
    pub fn heap_kind(self) -> Kind {
        match self {
            Class::Array => Kind::Array,
            Class::Function => Kind::Function,
            Class::TypedArray => Kind::TypedArray,
            _ => Kind::Object,
        }
    }

    pub fn default_inline_fields(self) -> u8 {
        match self {
            Class::Object | Class::Error | Class::Arguments => 3,
            Class::RegExp => 1,
            _ => 0,
        }
    }
}
