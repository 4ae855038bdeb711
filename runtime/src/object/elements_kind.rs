//! The elements-kind lattice. An array only moves right or down.
//!
//! ```text
//! PackedSmi ─▶ PackedDouble ─▶ PackedObject
//!     ▼             ▼               ▼
//! HoleySmi  ─▶ HoleyDouble  ─▶ HoleyObject ─▶ Dictionary
//! ```
//!
//! Freezing an array that has no holes makes it `Frozen`: it keeps a store as `PackedObject` does, but is not fast,
//! so that nothing writes there.

use super::{DOUBLE_HOLE, Scalar};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementsKind {
    PackedSmi,
    HoleySmi,
    PackedDouble,
    HoleyDouble,
    PackedObject,
    HoleyObject,
    Frozen,
    Dictionary,
    Typed(Scalar),
}

use ElementsKind::*;

impl ElementsKind {
    pub const FAST: [ElementsKind; 6] = [PackedSmi, HoleySmi, PackedDouble, HoleyDouble, PackedObject, HoleyObject];

    /// The position in `FAST`: twice the column, plus the row.
    #[inline(always)]
    pub fn fast_index(self) -> Option<usize> {
        Some(match self {
            PackedSmi => 0,
            HoleySmi => 1,
            PackedDouble => 2,
            HoleyDouble => 3,
            PackedObject => 4,
            HoleyObject => 5,
            Frozen | Dictionary | Typed(_) => return None,
        })
    }

    #[inline(always)]
    pub fn is_fast(self) -> bool {
        self.fast_index().is_some()
    }

    /// The kind as which the elements can be read.
    #[inline(always)]
    pub fn for_reading(self) -> ElementsKind {
        if self == Frozen { PackedObject } else { self }
    }

    #[inline(always)]
    pub fn has_store(self) -> bool {
        self.for_reading().is_fast()
    }

    #[inline(always)]
    pub fn is_smi(self) -> bool {
        matches!(self, PackedSmi | HoleySmi)
    }

    #[inline(always)]
    pub fn is_double(self) -> bool {
        matches!(self, PackedDouble | HoleyDouble)
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        matches!(self, PackedObject | HoleyObject)
    }

    #[inline(always)]
    pub fn is_holey(self) -> bool {
        matches!(self, HoleySmi | HoleyDouble | HoleyObject)
    }

    /// The least kind that holds `value`.
    #[inline(always)]
    pub fn of(value: Value) -> ElementsKind {
        match value {
            _ if value.is_int() => PackedSmi,
            _ if value.is_number() => {
                if value.as_exact_int().is_some() {
                    PackedSmi
                } else {
                    PackedDouble
                }
            }
            Value::HOLE => HoleySmi,
            _ => PackedObject,
        }
    }

    #[inline]
    pub fn of_all(values: &[Value]) -> ElementsKind {
        let general = values.iter().filter(|value| !value.is_int());
        general.fold(PackedSmi, |kind, &value| kind.join(ElementsKind::of(value)))
    }

    /// The bits that a store of this kind keeps for a value that it holds, or for the hole.
    #[inline(always)]
    pub(super) fn encode(self, value: Value) -> u64 {
        match value {
            _ if self.is_double() => value.as_number().map_or(DOUBLE_HOLE, f64::to_bits),
            _ if self.is_smi() && value.is_double() => value.as_exact_int().map_or(value, Value::int).bits(),
            _ => value.bits(),
        }
    }

    /// The least kind above both.
    #[inline(always)]
    pub fn join(self, other: ElementsKind) -> ElementsKind {
        match (self.fast_index(), other.fast_index()) {
            (Some(a), Some(b)) => Self::FAST[(a & !1).max(b & !1) | (a | b) & 1],
            _ => Dictionary,
        }
    }

    pub fn holey(self) -> ElementsKind {
        self.join(HoleySmi)
    }

    /// Whether `target` is a strictly more general fast kind.
    pub fn can_become(self, target: ElementsKind) -> bool {
        self != target && target.is_fast() && self.join(target) == target
    }

    /// Whether that transition rewrites the elements, and not just the map.
    pub fn needs_rewrite(self, target: ElementsKind) -> bool {
        self.is_double() != target.is_double()
    }
}
