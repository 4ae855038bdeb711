//! Errors about arguments, with node's wording and `code`s.

use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};

use super::inspect::{Style, inspect};
use super::set_text;

pub(super) fn throw_coded(vm: &mut Vm, prototype: Intrinsic, code: &str, message: &str) -> Thrown {
    let error = vm.new_error(prototype, message);
    set_text(vm, error, "code", code).err().unwrap_or_else(|| vm.throw(error))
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
    if let Some(class) = value.as_object().and_then(|object| vm.constructor_name(object)) {
        return Ok(format!("an instance of {class}"));
    }
    let shown = inspect(vm, value, Style { depth: -1, max_characters: 28, ..Style::default() })?;
    let kind = match value {
        _ if value.is_nullish() || value.is_object() => return Ok(shown),
        _ if value.is_number() => "number",
        _ if value.is_string() => "string",
        _ if value.as_symbol().is_some() => "symbol",
        _ => "boolean",
    };
    Ok(format!("type {kind} ({shown})"))
}

/// For what node has and fanjet does not.
pub(super) fn throw_unsupported(vm: &mut Vm, what: &str) -> Thrown {
    vm.throw_type_error(format!("{what} is outside the subset that fanjet supports"))
}
