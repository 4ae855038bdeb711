//! The types that a row of the table may name, and how values of them are passed.

#![allow(unsafe_code)]

use crate::builtins::prelude::*;
use crate::function::Function;
use crate::heap::HeapType;
use crate::object::{Store, TypedArray};

/// What the optimizer knows of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Any,
    Undefined,
    /// A parameter is unboxed, and true only for `true`.
    Boolean,
    /// A parameter is unboxed.
    Int32,
    /// A boxed int32, or `undefined` for an argument that is absent.
    OptionalInt32,
    /// A parameter is unboxed.
    Number,
    String,
    Object,
    Array,
    Function,
    /// A heap object that scripts never see.
    Internal,
    /// All further arguments, as a `List`.
    Rest,
}

/// Values in the caller's frame: their address and their number, in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct List(*const Value, usize);

impl List {
    pub fn of(values: &[Value]) -> List {
        List(values.as_ptr(), values.len())
    }
}

pub(super) type Rest<'a> = &'a [Value];

pub(super) trait Typed {
    const TYPE: ValueType;
}

pub(super) trait Parameter: Typed {
    /// What machine code passes.
    type Raw;

    /// # Safety
    /// A list's values outlive the result.
    unsafe fn from_raw(raw: Self::Raw) -> Self;

    /// Takes the next of the boxed arguments. A missing one is `undefined`.
    fn take(args: &mut &[Value]) -> Self::Raw;
}

fn next(args: &mut &[Value]) -> Value {
    args.split_off_first().copied().unwrap_or(Value::UNDEFINED)
}

const WRONG_TYPE: &str = "callers give a runtime function the types in its row";

macro_rules! types {
    ($($type:ty => $name:ident,)*) => {$(
        impl Typed for $type {
            const TYPE: ValueType = ValueType::$name;
        }
    )*};
}

types! {
    Value => Any,
    () => Undefined,
    bool => Boolean,
    i32 => Int32,
    Option<i32> => OptionalInt32,
    u32 => Number,
    u64 => Number,
    usize => Number,
    f64 => Number,
    Gc<JsString> => String,
    Gc<Object> => Object,
    Gc<TypedArray> => Object,
    Gc<Array> => Array,
    Gc<Function> => Function,
    Gc<Store> => Internal,
    Gc<crate::context::Context> => Internal,
    Rest<'_> => Rest,
}

macro_rules! unboxed_parameters {
    ($($type:ty => |$value:ident| $unbox:expr;)*) => {$(
        impl Parameter for $type {
            type Raw = $type;

            #[inline(always)]
            unsafe fn from_raw(raw: $type) -> $type {
                raw
            }

            #[inline(always)]
            fn take(args: &mut &[Value]) -> $type {
                let $value = next(args);
                $unbox
            }
        }
    )*};
}

unboxed_parameters! {
    Value => |value| value;
    bool => |value| value == Value::TRUE;
    i32 => |value| value.as_exact_int().expect(WRONG_TYPE);
    f64 => |value| value.as_number().expect(WRONG_TYPE);
}

impl Parameter for Option<i32> {
    type Raw = Value;

    #[inline(always)]
    unsafe fn from_raw(raw: Value) -> Option<i32> {
        raw.as_exact_int()
    }

    fn take(args: &mut &[Value]) -> Value {
        next(args)
    }
}

impl<T: HeapType> Parameter for Gc<T>
where
    Gc<T>: Typed,
{
    type Raw = Value;

    #[inline(always)]
    unsafe fn from_raw(raw: Value) -> Gc<T> {
        raw.cast().expect(WRONG_TYPE)
    }

    #[inline(always)]
    fn take(args: &mut &[Value]) -> Value {
        next(args)
    }
}

impl Parameter for Rest<'_> {
    type Raw = List;

    #[inline(always)]
    unsafe fn from_raw(List(first, count): List) -> Self {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts(first, count) }
    }

    #[inline(always)]
    fn take(args: &mut &[Value]) -> List {
        List::of(std::mem::take(args))
    }
}
