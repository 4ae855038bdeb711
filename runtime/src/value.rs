//! NaN-boxed values. Doubles never allocate, and pointers are stored as they are.
//!
//! ```text
//! 0000 0000 0000 0000   the hole          0000 0000 0000 0002 null    …000A undefined
//! 0000 pppp pppp ppp0/8 a heap object     0000 0000 0000 0006 false   …0007 true
//! 0002 … FFFC …         a double + 2^49   0000 0000 0000 0003 "an exception is pending"
//! FFFE 0000 iiii iiii   an int32
//! ```
//!
//! A whole number may be boxed either way, so compare numbers by `as_number`, not by bits.

#![allow(unsafe_code)]

use crate::heap::{Gc, HeapRef, HeapType};

/// Equality is identity of bits; JavaScript's equalities are in `operators`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const INT_TAG: u64 = 0xFFFE_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// Set in `null`, `undefined`, the booleans and the exception sentinel.
    pub const ODDBALL_BIT: u64 = 2;
    /// The one bit in which `null` and `undefined` differ.
    pub const UNDEFINED_BIT: u64 = 8;
    pub const NOT_HEAP_MASK: u64 = Self::INT_TAG | Self::ODDBALL_BIT;

    /// An absent element or an uninitialized binding. Zeroed memory is full of holes.
    pub const HOLE: Value = Value(0);
    pub const NULL: Value = Value(2);
    pub const UNDEFINED: Value = Value(10);
    pub const FALSE: Value = Value(6);
    pub const TRUE: Value = Value(7);
    /// What a native call returns when it throws.
    pub const EXCEPTION: Value = Value(3);
    pub const NAN: Value = Value::double(f64::NAN);

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// # Safety
    /// `bits` came from `Value::bits`, and any heap object in it is still alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value(Self::INT_TAG | value as u32 as u64)
    }

    /// Boxes as a double even if whole. A NaN is made canonical, so it cannot pose as a pointer.
    #[inline(always)]
    pub const fn double(value: f64) -> Value {
        Self::pure_double(if value.is_nan() { f64::NAN } else { value })
    }

    /// As `double`, for the result of arithmetic on values: its NaNs are the hardware's own.
    #[inline(always)]
    pub(crate) const fn pure_double(value: f64) -> Value {
        Value(value.to_bits().wrapping_add(Self::DOUBLE_OFFSET))
    }

    /// Boxes as an int32 where that is exact.
    #[inline(always)]
    pub fn number(value: f64) -> Value {
        exact_int(value).map_or_else(|| Value::double(value), Value::int)
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Value {
        Value(Self::FALSE.0 | value as u64)
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        self.0 >= Self::INT_TAG
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.0 & Self::INT_TAG != 0
    }

    #[inline(always)]
    pub const fn is_double(self) -> bool {
        self.is_number() && !self.is_int()
    }

    #[inline(always)]
    pub const fn is_hole(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.0 == Self::UNDEFINED.0
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0 == Self::NULL.0
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.0 & !Self::UNDEFINED_BIT == Self::NULL.0
    }

    /// Only for the int32 box. `as_exact_int` also accepts whole doubles.
    #[inline(always)]
    pub const fn as_int(self) -> Option<i32> {
        if self.is_int() { Some(self.0 as i32) } else { None }
    }

    #[inline(always)]
    pub fn as_exact_int(self) -> Option<i32> {
        self.as_int().or_else(|| exact_int(self.as_number()?))
    }

    #[inline(always)]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(self.0 as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.0.wrapping_sub(Self::DOUBLE_OFFSET)))
        } else {
            None
        }
    }

    #[inline(always)]
    pub const fn as_boolean(self) -> Option<bool> {
        if self.0 & !1 == Self::FALSE.0 { Some(self.0 & 1 != 0) } else { None }
    }

    #[inline(always)]
    pub fn as_heap_ref(self) -> Option<HeapRef> {
        // SAFETY: a value without those bits is the hole, which gives `None`, or a heap object's address.
        if self.0 & Self::NOT_HEAP_MASK == 0 { unsafe { HeapRef::from_address(self.0 as usize) } } else { None }
    }

    /// The heap object in this value, if it is a `T`.
    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<Gc<T>> {
        self.as_heap_ref()?.cast()
    }

    #[inline(always)]
    pub fn hole_to_undefined(self) -> Value {
        if self.is_hole() { Value::UNDEFINED } else { self }
    }
}

/// The int32 that equals `value`. Minus zero has none.
#[inline(always)]
pub fn exact_int(value: f64) -> Option<i32> {
    let int = value as i32;
    (f64::from(int).to_bits() == value.to_bits()).then_some(int)
}

/// ToInt32 of a number.
#[inline(always)]
pub fn double_to_int32(number: f64) -> i32 {
    const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;
    if number.abs() < TWO_TO_THE_63 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

macro_rules! value_from {
    ($($type:ty => |$it:ident| $value:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from($it: $type) -> Value {
                $value
            }
        }
    )*};
}

value_from! {
    () => |_nothing| Value::UNDEFINED;
    bool => |it| Value::boolean(it);
    i32 => |it| Value::int(it);
    f64 => |it| Value::number(it);
    u32 => |it| Value::from(u64::from(it));
    usize => |it| Value::from(it as u64);
    u64 => |it| if it <= i32::MAX as u64 { Value::int(it as i32) } else { std::hint::cold_path(); Value::pure_double(it as f64) };
    HeapRef => |it| Value(it.address() as u64);
}

impl<T: HeapType> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(object: Gc<T>) -> Value {
        object.heap_ref().into()
    }
}
