//! Values as messages and traces show them. Nothing here runs JavaScript.

use std::fmt;

use crate::call::first_length_and_name;
use crate::function::Function;
use crate::object::{self, Class, Object, Unpacked, get_own};
use crate::string::JsString;
use crate::vm::prelude::*;

/// A value as an error message shows it. This runs no JavaScript.
pub(crate) fn describe(vm: &mut Vm, value: Value) -> String {
    const MOST: usize = 200;
    match value.unpack() {
        Unpacked::String(text) => text.units(vm).slice(0..text.len().min(MOST)).to_string(),
        Unpacked::BigInt(bigint) => bigint.to_string(),
        Unpacked::Object(object) if matches!(object.class(), Class::Array | Class::RegExp | Class::Date) => {
            format!("[object {:?}]", object.class())
        }
        Unpacked::Object(object) => match object.cast::<Function>() {
            Some(function) => function.info().source_text().chars().take(MOST).collect(),
            None => constructor_name(vm, object).map_or("[object Object]".to_owned(), |name| format!("#<{name}>")),
        },
        _ => format!("{value:?}"),
    }
}

/// As `describe`, with a string in quotes.
pub fn describe_quoted(vm: &mut Vm, value: Value) -> String {
    let quote = if value.is_string() { "\"" } else { "" };
    format!("{quote}{}{quote}", vm.describe(value))
}

/// The name of the object's `constructor`, found without running JavaScript.
pub fn constructor_name(vm: &mut Vm, object: Gc<Object>) -> Option<Gc<JsString>> {
    let constructor = object::lookup(vm, object, vm.names.constructor)?.1.value.as_function()?;
    // Making its properties would move its fields, and code that calls a failing built-in does not expect that.
    let name = if constructor.map().is_lazy && constructor.map().intrinsic.is_none() {
        first_length_and_name(vm, constructor).1
    } else {
        get_own(vm, constructor.upcast(), vm.names.name)?.value.as_string()?
    };
    if name.is_empty() { None } else { Some(name) }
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
            Unpacked::BigInt(bigint) => write!(f, "{}n", *bigint),
            Unpacked::Object(object) => match self.as_function() {
                Some(function) => write!(f, "<function {}>", *function.info().name),
                None => write!(f, "<{:?}>", object.class()),
            },
            Unpacked::Internal => match self.as_heap_ref() {
                Some(object) => write!(f, "<{}>", object.type_name()),
                None => f.write_str("<hole>"),
            },
        }
    }
}
