//! Types: a set of kinds of value, and a range for the integers among them.

use std::fmt;

use fanjet_runtime::bytecode::Test;
use fanjet_runtime::conversions::MAX_SAFE_INTEGER;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{Class, Map, Unpacked};
use fanjet_runtime::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kinds(u32);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    /// Finite whole numbers, but not minus zero.
    pub const INTEGER: Kinds = Kinds(1);
    /// Fractions and the infinities.
    pub const OTHER_NUMBER: Kinds = Kinds(1 << 1);
    pub const MINUS_ZERO: Kinds = Kinds(1 << 2);
    pub const NAN: Kinds = Kinds(1 << 3);
    pub const UNDEFINED: Kinds = Kinds(1 << 4);
    pub const NULL: Kinds = Kinds(1 << 5);
    pub const BOOLEAN: Kinds = Kinds(1 << 6);
    pub const STRING: Kinds = Kinds(1 << 7);
    pub const SYMBOL: Kinds = Kinds(1 << 8);
    pub const FUNCTION: Kinds = Kinds(1 << 9);
    pub const ARRAY: Kinds = Kinds(1 << 10);
    pub const OTHER_OBJECT: Kinds = Kinds(1 << 11);
    /// Heap objects that only built-ins and the engine see.
    pub const INTERNAL: Kinds = Kinds(1 << 12);
    pub const HOLE: Kinds = Kinds(1 << 13);
    /// BigInts, in five ranges that meet at -2⁶³, 0, 2⁶³ and 2⁶⁴.
    pub const BIG_BELOW: Kinds = Kinds(1 << 14);
    pub const BIG_NEGATIVE: Kinds = Kinds(1 << 15);
    pub const BIG_UINT63: Kinds = Kinds(1 << 16);
    pub const BIG_HIGH: Kinds = Kinds(1 << 17);
    pub const BIG_ABOVE: Kinds = Kinds(1 << 18);

    pub const BIG_INT64: Kinds = Self::BIG_NEGATIVE.or(Self::BIG_UINT63);
    pub const BIG_UINT64: Kinds = Self::BIG_UINT63.or(Self::BIG_HIGH);
    /// Those that fit 64 bits one way or the other.
    pub const BIG_WORD: Kinds = Self::BIG_INT64.or(Self::BIG_HIGH);
    pub const BIG_NATURAL: Kinds = Self::BIG_UINT64.or(Self::BIG_ABOVE);
    pub const BIGINT: Kinds = Self::BIG_BELOW.or(Self::BIG_NEGATIVE).or(Self::BIG_NATURAL);

    pub const NUMBER: Kinds = Kinds(0b1111);
    pub const NULLISH: Kinds = Self::UNDEFINED.or(Self::NULL);
    pub const ODDBALL: Kinds = Self::NULLISH.or(Self::BOOLEAN);
    pub const OBJECT: Kinds = Self::FUNCTION.or(Self::ARRAY).or(Self::OTHER_OBJECT);
    pub const HEAP_OBJECT: Kinds = Self::OBJECT.or(Self::STRING).or(Self::SYMBOL).or(Self::BIGINT).or(Self::INTERNAL);
    pub const ANY: Kinds = Self::NUMBER.or(Self::ODDBALL).or(Self::HEAP_OBJECT);

    const NAMES: [(Kinds, &str); 29] = [
        (Self::ANY, "Any"),
        (Self::NUMBER, "Number"),
        (Self::HEAP_OBJECT, "HeapObject"),
        (Self::OBJECT, "Object"),
        (Self::ODDBALL, "Oddball"),
        (Self::NULLISH, "Nullish"),
        (Self::INTEGER, "Integer"),
        (Self::OTHER_NUMBER, "Fraction"),
        (Self::MINUS_ZERO, "-0"),
        (Self::NAN, "NaN"),
        (Self::UNDEFINED, "Undefined"),
        (Self::NULL, "Null"),
        (Self::BOOLEAN, "Boolean"),
        (Self::STRING, "String"),
        (Self::SYMBOL, "Symbol"),
        (Self::BIGINT, "BigInt"),
        (Self::BIG_NATURAL, "BigNatural"),
        (Self::BIG_INT64, "BigInt64"),
        (Self::BIG_UINT64, "BigUint64"),
        (Self::BIG_BELOW, "BigBelow"),
        (Self::BIG_NEGATIVE, "BigNegative"),
        (Self::BIG_UINT63, "BigUint63"),
        (Self::BIG_HIGH, "BigHigh"),
        (Self::BIG_ABOVE, "BigAbove"),
        (Self::FUNCTION, "Function"),
        (Self::ARRAY, "Array"),
        (Self::OTHER_OBJECT, "OtherObject"),
        (Self::INTERNAL, "Internal"),
        (Self::HOLE, "Hole"),
    ];

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub const fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub const fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    pub fn of_map(map: Gc<Map>) -> Kinds {
        match map.class {
            Class::Function => Kinds::FUNCTION,
            Class::Array => Kinds::ARRAY,
            _ => Kinds::OTHER_OBJECT,
        }
    }

    /// Exactly the values that pass, for a test that only looks at the kind.
    pub fn of_test(test: Test) -> Option<Kinds> {
        Some(match test {
            Test::Truthy | Test::PlainArray => return None,
            Test::Undefined => Kinds::UNDEFINED,
            Test::Null => Kinds::NULL,
            Test::Nullish => Kinds::NULLISH,
            Test::Hole => Kinds::HOLE,
            Test::Boolean => Kinds::BOOLEAN,
            Test::Number => Kinds::NUMBER,
            Test::String => Kinds::STRING,
            Test::Symbol => Kinds::SYMBOL,
            Test::BigInt => Kinds::BIGINT,
            Test::Callable => Kinds::FUNCTION,
            Test::TypeofObject => Kinds::NULL.or(Kinds::ARRAY).or(Kinds::OTHER_OBJECT),
            Test::Object => Kinds::OBJECT,
            Test::Array => Kinds::ARRAY,
        })
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut left, mut names) = (*self, Vec::new());
        for (kinds, name) in Kinds::NAMES {
            if left.and(kinds) == kinds {
                left = left.without(kinds);
                names.push(name);
            }
        }
        f.write_str(&if names.is_empty() { "None".to_owned() } else { names.join("|") })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub kinds: Kinds,
    /// The bounds of the integers. Without any, `min` is above `max`.
    pub min: f64,
    pub max: f64,
}

impl Type {
    pub const NONE: Type = Type::of(Kinds::NONE);
    pub const INT32: Type = Type::range(i32::MIN as f64, i32::MAX as f64);
    pub const UINT32: Type = Type::range(0.0, u32::MAX as f64);
    pub const SAFE_INTEGER: Type = Type::range(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER);
    pub const NUMBER: Type = Type::of(Kinds::NUMBER);
    pub const BOOLEAN: Type = Type::of(Kinds::BOOLEAN);
    pub const STRING: Type = Type::of(Kinds::STRING);
    pub const ANY: Type = Type::of(Kinds::ANY);
    pub const ANY_OR_HOLE: Type = Type::of(Kinds::ANY.or(Kinds::HOLE));

    pub const fn of(kinds: Kinds) -> Type {
        let bound = if kinds.0 & Kinds::INTEGER.0 != 0 { f64::INFINITY } else { f64::NEG_INFINITY };
        Type { kinds, min: -bound, max: bound }
    }

    pub const fn range(min: f64, max: f64) -> Type {
        if min <= max { Type { kinds: Kinds::INTEGER, min: min + 0.0, max: max + 0.0 } } else { Type::NONE }
    }

    pub fn of_value(value: Value) -> Type {
        Type::of(match value.unpack() {
            Unpacked::Number(number) if number.is_nan() => Kinds::NAN,
            Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => Kinds::MINUS_ZERO,
            Unpacked::Number(number) if number.fract() == 0.0 => return Type::range(number, number),
            Unpacked::Number(_) => Kinds::OTHER_NUMBER,
            Unpacked::Undefined => Kinds::UNDEFINED,
            Unpacked::Null => Kinds::NULL,
            Unpacked::Boolean(_) => Kinds::BOOLEAN,
            Unpacked::String(_) => Kinds::STRING,
            Unpacked::Symbol(_) => Kinds::SYMBOL,
            Unpacked::Object(object) => Kinds::of_map(object.map()),
            Unpacked::Internal if value.is_hole() => Kinds::HOLE,
            Unpacked::Internal => Kinds::INTERNAL,
            Unpacked::BigInt(bigint) => match (bigint.to_i64(), bigint.to_u64()) {
                (Some(_), Some(_)) => Kinds::BIG_UINT63,
                (Some(_), None) => Kinds::BIG_NEGATIVE,
                (None, Some(_)) => Kinds::BIG_HIGH,
                (None, None) if bigint.is_negative() => Kinds::BIG_BELOW,
                (None, None) => Kinds::BIG_ABOVE,
            },
        })
    }

    pub fn union(self, other: Type) -> Type {
        Type { kinds: self.kinds.or(other.kinds), min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersect(self, other: Type) -> Type {
        let others = Type::of(self.kinds.and(other.kinds).without(Kinds::INTEGER));
        others.union(Type::range(self.min.max(other.min), self.max.min(other.max)))
    }

    pub fn only(self, kinds: Kinds) -> Type {
        self.intersect(Type::of(kinds))
    }

    pub fn without(self, kinds: Kinds) -> Type {
        self.only(self.kinds.without(kinds))
    }

    /// Also has these kinds, if `condition`.
    pub fn or_if(self, condition: bool, kinds: Kinds) -> Type {
        if condition { self.union(Type::of(kinds)) } else { self }
    }

    pub fn is(self, other: Type) -> bool {
        self.within(other.kinds) && (self.min > self.max || (other.min <= self.min && self.max <= other.max))
    }

    pub fn within(self, kinds: Kinds) -> bool {
        self.kinds.without(kinds) == Kinds::NONE
    }

    pub fn maybe(self, kinds: Kinds) -> bool {
        self.kinds.and(kinds) != Kinds::NONE
    }

    pub fn is_none(self) -> bool {
        self.kinds == Kinds::NONE
    }

    pub fn has_integer(self, integer: f64) -> bool {
        self.min <= integer && integer <= self.max
    }

    /// The one value that it has, if so.
    pub fn single_value(self) -> Option<Value> {
        match self.kinds {
            Kinds::INTEGER if self.min == self.max && self.min.is_finite() => Some(Value::number(self.min)),
            Kinds::UNDEFINED => Some(Value::UNDEFINED),
            Kinds::NULL => Some(Value::NULL),
            _ => None,
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (integers, others) = (self.only(Kinds::INTEGER), self.kinds.without(Kinds::INTEGER));
        match integers {
            _ if integers.is_none() || integers == Type::of(Kinds::INTEGER) => return self.kinds.fmt(f),
            _ if integers == Type::INT32 => f.write_str("Int32")?,
            _ => write!(f, "{}..{}", self.min, self.max)?,
        }
        if others == Kinds::NONE { Ok(()) } else { write!(f, "|{others:?}") }
    }
}
