//! Errors about arguments, with node's wording and `code`s.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::describe::constructor_name;
use fanjet_runtime::error::{new_error, outside_subset};
use fanjet_runtime::function::new_native;
use fanjet_runtime::object::{self, define_value, get_value};

use super::format::string_of;
use super::inspect::{Style, inspect};
use super::set_text;

pub(super) fn throw_coded(vm: &mut Vm, prototype: Intrinsic, code: &str, message: &str) -> Thrown {
    let error = new_error(vm, prototype, message);
    match add_code(vm, error, code) {
        Ok(()) => vm.throw(error),
        Err(thrown) => thrown,
    }
}

/// Gives a new error its `code`. One that starts with `ERR_` also shows in its stack and as a string.
pub(super) fn add_code(vm: &mut Vm, error: Gc<Object>, code: &str) -> Result<()> {
    set_text(vm, error, "code", code)?;
    if !code.starts_with("ERR_") {
        return Ok(());
    }
    let method = new_native(vm, "toString", 0, coded_text, &[]);
    define_value(vm, error, "toString", method, Attributes::HIDDEN)?;
    let (name, stack) = (object::get(vm, error, "name")?, object::get(vm, error, "stack")?);
    let (name, stack) = (string_of(vm, name)?, string_of(vm, stack)?);
    if let Some(rest) = stack.strip_prefix(&name) {
        let stack = new_string(vm, &format!("{name} [{code}]{rest}"));
        object::set(vm, error, "stack", stack)?;
    }
    Ok(())
}

fn coded_text(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut part = |name| get_value(vm, call.this, name).and_then(|value| string_of(vm, value));
    let text = format!("{} [{}]: {}", part("name")?, part("code")?, part("message")?);
    Ok(new_string(vm, &text).into())
}

/// An argument that has to be a string.
pub(super) fn text_argument(vm: &mut Vm, value: Value, name: &str) -> Result<String> {
    value.as_string().map(|text| text.to_string()).ok_or_else(|| throw_wrong_type(vm, value, name, "of type string"))
}

pub(super) fn throw_wrong_type(vm: &mut Vm, value: Value, name: &str, wanted: &str) -> Thrown {
    match received(vm, value) {
        Ok(received) => {
            let message = format!("The \"{name}\" argument must be {wanted}. Received {received}");
            throw_coded(vm, Intrinsic::TypeErrorPrototype, "ERR_INVALID_ARG_TYPE", &message)
        }
        Err(thrown) => thrown,
    }
}

/// A wrong argument, such as "type number (5)".
pub(super) fn received(vm: &mut Vm, value: Value) -> Result<String> {
    if let Some(function) = value.as_function() {
        return Ok(format!("function {}", function.info().name));
    }
    if let Some(class) = value.as_object().and_then(|object| constructor_name(vm, object)) {
        return Ok(format!("an instance of {class}"));
    }
    if let Some(text) = value.as_string()
        && text.len() > 28
    {
        return Ok(format!("type string ('{}...')", text.units(vm).slice(0..25)));
    }
    let shown = inspect(vm, value, Style { depth: -1, ..Style::default() })?;
    let kind = match value {
        _ if value.is_nullish() || value.is_object() => return Ok(shown),
        _ if value.is_number() => "number",
        _ if value.is_string() => "string",
        _ if value.as_symbol().is_some() => "symbol",
        _ if value.as_bigint().is_some() => "bigint",
        _ => "boolean",
    };
    Ok(format!("type {kind} ({shown})"))
}

/// For what node has and fanjet does not.
pub(super) fn throw_unsupported(vm: &mut Vm, what: &str) -> Thrown {
    vm.throw_type_error(outside_subset(what))
}
