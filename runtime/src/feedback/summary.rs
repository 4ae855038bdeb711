//! The compiler's view of feedback.

use smallvec::SmallVec;

use crate::bigint::BigInt;
use crate::dependency::Dependents;
use crate::function::Function;
use crate::heap::{HeapRef, Kind, Owned, Trace, Tracer};
use crate::object::{ElementsKind, Map};
use crate::vm::prelude::*;

/// A site with more maps or targets than this is megamorphic.
pub const MAX_POLYMORPHISM: usize = 4;

/// The sorts of value that an instruction without a `Site` has seen. Zero means it never ran.
///
/// Arithmetic, comparisons, conversions, `JumpIfTruthy` and `Switch` record their operands, and
/// `CoerceThis` its receiver. Arithmetic on int32s whose result is none also records `OVERFLOW`,
/// as does any `>>>` whose result is none, and a BigInt result that is no int64. An immediate operand counts as `INT`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hint(pub u16);

impl Hint {
    pub const NONE: Hint = Hint(0);
    pub const INT: Hint = Hint(1);
    /// A number in the double box.
    pub const DOUBLE: Hint = Hint(2);
    pub const OVERFLOW: Hint = Hint(4);
    pub const BOOLEAN: Hint = Hint(8);
    pub const NULLISH: Hint = Hint(16);
    pub const STRING: Hint = Hint(32);
    pub const OBJECT: Hint = Hint(64);
    pub const SYMBOL: Hint = Hint(128);
    /// Any BigInt. Alone, it stands for those from 0 to 2^63 - 1.
    pub const BIGINT: Hint = Hint(1 << 8);
    /// From -2^63 to -1.
    pub const BIGINT_NEGATIVE: Hint = Hint(1 << 9);
    /// From 2^63 to 2^64 - 1.
    pub const BIGINT_UNSIGNED: Hint = Hint(1 << 10);
    /// Beyond 64 bits.
    pub const BIGINT_LARGE: Hint = Hint(1 << 11);
    pub const ANY_BIGINT: Hint = Hint(15 << 8);
    /// All that `Runtime` records.
    pub const RAN: Hint = Hint::OBJECT;

    #[inline(always)]
    pub fn of(value: Value) -> Hint {
        match value.as_bigint() {
            Some(bigint) => Hint::BIGINT.or(Hint::range_of(&bigint)),
            None => Hint::of_type(value),
        }
    }

    #[inline(never)]
    fn range_of(bigint: &BigInt) -> Hint {
        match bigint.to_i64() {
            Some(0..) => Hint::NONE,
            Some(_) => Hint::BIGINT_NEGATIVE,
            None if bigint.to_u64().is_some() => Hint::BIGINT_UNSIGNED,
            None => Hint::BIGINT_LARGE,
        }
    }

    /// As `of`, without the range of a BigInt.
    #[inline(always)]
    pub fn of_type(value: Value) -> Hint {
        match value.as_heap_ref().map(HeapRef::kind) {
            Some(Kind::String) => Hint::STRING,
            Some(Kind::Symbol) => Hint::SYMBOL,
            Some(Kind::BigInt) => Hint::BIGINT,
            Some(_) => Hint::OBJECT,
            None if value.is_int() => Hint::INT,
            None if value.is_number() => Hint::DOUBLE,
            None if value.as_boolean().is_some() => Hint::BOOLEAN,
            None => Hint::NULLISH,
        }
    }

    #[inline(always)]
    pub const fn or(self, other: Hint) -> Hint {
        Hint(self.0 | other.0)
    }

    pub fn is_within(self, allowed: Hint) -> bool {
        self.0 & !allowed.0 == 0
    }

    pub fn has(self, any: Hint) -> bool {
        self.0 & any.0 != 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum KeyFeedback {
    /// A named access, or a keyed one that never ran.
    #[default]
    None,
    /// Only numbers that are int32s, in either box. A negative one also counts as out of bounds.
    Index,
    /// Only this one interned string or symbol.
    Name(Key),
    Mixed,
}

/// A property or element access. Maps are as they were before the access, but after
/// materialization. Array maps that differ only in kind count as one towards `MAX_POLYMORPHISM`,
/// and a store that changed the kind also records the map that it led to.
#[derive(Clone, Debug, Default, Hash)]
pub struct AccessFeedback {
    pub maps: SmallVec<[Gc<Map>; 2]>,
    /// Also set when a typed array was given something that it has to convert.
    pub megamorphic: bool,
    /// The maps that made it megamorphic, for reports.
    pub first_maps: Box<[Gc<Map>]>,
    /// The primitive receivers.
    pub primitives: Hint,
    pub key: KeyFeedback,
    /// An index at or past the length was read or written.
    pub out_of_bounds: bool,
    /// A hole was read within the length, or a store past the length left some.
    pub saw_hole: bool,
    /// The site's copy of the function that does the access on a proxy, once it has met one.
    pub proxy_access: Option<Gc<Function>>,
}

impl AccessFeedback {
    pub fn never_ran(&self) -> bool {
        self.maps.is_empty() && !self.megamorphic && self.primitives == Hint::NONE
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct CallTarget {
    pub function: Gc<Function>,
    /// Other closures of the same `FeedbackCell` were called too.
    pub other_closures: bool,
    /// This site's own copy of a `per_site` built-in, which it calls instead.
    pub copy: Option<Gc<Function>>,
}

/// A call, a construction, or the right side of `instanceof`.
#[derive(Clone, Debug, Default)]
pub struct CallFeedback {
    /// Executions, saturating.
    pub count: u32,
    /// Empty if the site is megamorphic or saw something that is no function.
    pub targets: SmallVec<[CallTarget; MAX_POLYMORPHISM]>,
    /// For `f.call(…)` and `f.apply(…)`: `f`, while it has always had one `FeedbackCell`.
    pub forwarded: Option<CallTarget>,
    /// For a construction, `new.target` while it has always been the same.
    pub new_target: Option<Gc<Function>>,
    /// For `Array(…)` and `new Array(…)`.
    pub allocation: Option<Gc<AllocationSite>>,
}

/// Remembers the kind that a site's arrays reached, so that later ones start there.
pub struct AllocationSite {
    /// What its arrays hold at `Array::SITE_OFFSET`.
    pub id: u32,
    pub kind: std::cell::Cell<ElementsKind>,
    /// Code that allocates with this kind.
    pub dependents: Dependents,
}

impl AllocationSite {
    /// Makes later arrays start at `kind` or above, and returns where they start.
    #[inline]
    pub fn generalize(&self, kind: ElementsKind) -> ElementsKind {
        let joined = self.kind.get().join(kind);
        if self.kind.replace(joined) != joined {
            self.dependents.invalidate("an allocation site's arrays changed their kind");
        }
        joined
    }
}

impl Trace for AllocationSite {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for AllocationSite {}
