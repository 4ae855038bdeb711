//! A value taken apart by its type.

use super::Object;
use crate::bigint::BigInt;
use crate::string::JsString;
use crate::symbol::Symbol;
use crate::vm::prelude::*;

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Gc<JsString>),
    Symbol(Gc<Symbol>),
    BigInt(Gc<BigInt>),
    Object(Gc<Object>),
    /// The hole, or a heap object that scripts never see.
    Internal,
}

impl Value {
    pub fn unpack(self) -> Unpacked {
        match self {
            _ if let Some(number) = self.as_number() => Unpacked::Number(number),
            Value::UNDEFINED => Unpacked::Undefined,
            Value::NULL => Unpacked::Null,
            Value::TRUE | Value::FALSE => Unpacked::Boolean(self == Value::TRUE),
            _ if let Some(object) = self.as_object() => Unpacked::Object(object),
            _ if let Some(text) = self.as_string() => Unpacked::String(text),
            _ if let Some(symbol) = self.as_symbol() => Unpacked::Symbol(symbol),
            _ if let Some(bigint) = self.as_bigint() => Unpacked::BigInt(bigint),
            _ => Unpacked::Internal,
        }
    }
}
