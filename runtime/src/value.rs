//! NaN-boxed values. Doubles never allocate, and pointers are stored as they are.
//!
//! ```text
//! 0000 0000 0000 0000   the hole          0000 0000 0000 0002 null    …000A undefined
//! 0000 pppp pppp ppp0/8 a cell            0000 0000 0000 0006 false   …0007 true
//! 0002 … FFFC …         a double + 2^49   0000 0000 0000 0003 "an exception is pending"
//! FFFE 0000 iiii iiii   an int32
//! ```
//!
//! A whole number may be boxed either way, so compare numbers by `as_number`, not by bits.

#![allow(unsafe_code)]

use std::fmt;

use crate::function::Function;
use crate::heap::{CellRef, CellType, Gc};
use crate::object::Object;
use crate::string::JsString;
use crate::symbol::Symbol;

/// Equality is identity of bits; JavaScript's equalities are in `operators`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Gc<JsString>),
    Symbol(Gc<Symbol>),
    Object(Gc<Object>),
    /// The hole, or a cell that scripts never see.
    Internal,
}

impl Value {
    pub const INT_TAG: u64 = 0xFFFE_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// Set in `null`, `undefined`, the booleans and the exception sentinel.
    pub const ODDBALL_BIT: u64 = 2;
    /// The one bit in which `null` and `undefined` differ.
    pub const UNDEFINED_BIT: u64 = 8;
    pub const NOT_CELL_MASK: u64 = Self::INT_TAG | Self::ODDBALL_BIT;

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
    /// `bits` came from `Value::bits`, and any cell in it is still alive.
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
    pub fn as_cell(self) -> Option<CellRef> {
        // SAFETY: a value without those bits is the hole, which gives `None`, or a cell's address.
        if self.0 & Self::NOT_CELL_MASK == 0 { unsafe { CellRef::from_address(self.0 as usize) } } else { None }
    }

    /// The cell in this value, if it is a `T`.
    #[inline(always)]
    pub fn cast<T: CellType>(self) -> Option<Gc<T>> {
        self.as_cell()?.cast()
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Gc<Object>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_function(self) -> Option<Gc<Function>> {
        self.cast()
    }

    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    pub fn is_callable(self) -> bool {
        self.as_function().is_some()
    }

    pub fn is_constructor(self) -> bool {
        self.as_function().is_some_and(|function| function.info().kind.is_constructor())
    }

    #[inline(always)]
    pub fn hole_to_undefined(self) -> Value {
        if self.is_hole() { Value::UNDEFINED } else { self }
    }

    pub fn unpack(self) -> Unpacked {
        if let Some(number) = self.as_number() {
            return Unpacked::Number(number);
        }
        match self {
            Value::UNDEFINED => Unpacked::Undefined,
            Value::NULL => Unpacked::Null,
            Value::TRUE | Value::FALSE => Unpacked::Boolean(self == Value::TRUE),
            _ => (self.as_object().map(Unpacked::Object))
                .or_else(|| self.as_string().map(Unpacked::String))
                .or_else(|| self.as_symbol().map(Unpacked::Symbol))
                .unwrap_or(Unpacked::Internal),
        }
    }
}

/// The int32 that equals `value`. Minus zero has none.
#[inline(always)]
pub fn exact_int(value: f64) -> Option<i32> {
    let int = value as i32;
    (f64::from(int).to_bits() == value.to_bits()).then_some(int)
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
    bool => |it| Value::boolean(it);
    i32 => |it| Value::int(it);
    f64 => |it| Value::number(it);
    u32 => |it| Value::from(u64::from(it));
    usize => |it| Value::from(it as u64);
    u64 => |it| i32::try_from(it).map_or(Value::pure_double(it as f64), Value::int);
    CellRef => |it| Value(it.address() as u64);
}

impl<T: CellType> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(cell: Gc<T>) -> Value {
        cell.cell_ref().into()
    }
}

/// A short description that runs no JavaScript, for listings and traces.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unpack() {
            Unpacked::Undefined => f.write_str("undefined"),
            Unpacked::Null => f.write_str("null"),
            Unpacked::Boolean(value) => write!(f, "{value}"),
            Unpacked::Number(value) if value == 0.0 && value.is_sign_negative() => f.write_str("-0"),
            Unpacked::Number(value) => f.write_str(ryu_js::Buffer::new().format(value)),
            Unpacked::String(text) => write!(f, "{:?}", text.to_string().chars().take(40).collect::<String>()),
            Unpacked::Symbol(symbol) => write!(f, "{}", *symbol),
            Unpacked::Object(object) => match self.as_function() {
                Some(function) => write!(f, "<function {}>", *function.info().name),
                None => write!(f, "<{:?}>", object.class()),
            },
            Unpacked::Internal => match self.as_cell() {
                Some(cell) => write!(f, "<{}>", cell.type_name()),
                None => f.write_str("<hole>"),
            },
        }
    }
}
