//! The arguments of `console.log` as one text, with its `%` specifiers.

use fanjet_runtime::builtins::json::stringify;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::conversions::to_number;
use fanjet_runtime::object;

use super::inspect::{Style, inspect};

pub(super) fn format(vm: &mut Vm, values: &[Value]) -> Result<String> {
    let style = Style::current(vm);
    format_with(vm, style, values)
}

pub(super) fn format_with(vm: &mut Vm, style: Style, values: &[Value]) -> Result<String> {
    let mut rest = values.iter().copied();
    let mut text = match rest.next() {
        Some(first) if first.is_string() && values.len() > 1 => {
            string_of(vm, first).and_then(|template| substitute(vm, style, &template, &mut rest))?
        }
        Some(first) => plain(vm, style, first)?,
        None => String::new(),
    };
    for value in rest {
        text.push(' ');
        text += &plain(vm, style, value)?;
    }
    Ok(text)
}

/// `String(value)`.
pub(super) fn string_of(vm: &mut Vm, value: Value) -> Result<String> {
    if let Some(symbol) = value.as_symbol() {
        return Ok(symbol.to_string());
    }
    Ok(to_string(vm, value)?.units(vm).to_string())
}

fn plain(vm: &mut Vm, style: Style, value: Value) -> Result<String> {
    if value.is_string() { string_of(vm, value) } else { inspect(vm, value, style) }
}

fn substitute(vm: &mut Vm, style: Style, template: &str, values: &mut impl Iterator<Item = Value>) -> Result<String> {
    let mut text = String::new();
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        let specifier = if character == '%' { characters.next() } else { None };
        let value = if specifier.is_some_and(|letter| "sdifjoOc".contains(letter)) { values.next() } else { None };
        match (specifier, value) {
            (Some(letter), Some(value)) => text += &specified(vm, style, letter, value)?,
            (Some('%') | None, _) => text.push(character),
            (Some(other), None) => text.extend(['%', other]),
        }
    }
    Ok(text)
}

fn specified(vm: &mut Vm, style: Style, letter: char, value: Value) -> Result<String> {
    let (value, style) = match letter {
        'c' => return Ok(String::new()),
        'j' => return json(vm, value),
        's' if value.is_number() => (value, style),
        's' | 'd' | 'i' if value.as_bigint().is_some() => (value, style),
        's' => match value.as_object() {
            Some(object) if !value.is_callable() && !has_own_text(vm, object) => (value, Style { depth: 0, ..style }),
            _ => return string_of(vm, value),
        },
        'o' => (value, Style { depth: 4, show_hidden: true, show_proxy: true, ..style }),
        'O' => (value, style),
        _ if value.as_symbol().is_some() => (Value::NAN, style),
        'd' => (to_number(vm, value)?.into(), style),
        _ => {
            let parse = object::get(vm, vm.realm.global(), if letter == 'i' { "parseInt" } else { "parseFloat" })?;
            (vm.call(parse, Value::UNDEFINED, &[value])?, style)
        }
    };
    inspect(vm, value, style)
}

/// Whether a script or a module has said how the object turns into a string.
fn has_own_text(vm: &mut Vm, object: Gc<Object>) -> bool {
    [vm.names.to_string, vm.names.symbol_to_primitive].into_iter().any(|key| {
        let method = object::lookup(vm, object, key).and_then(|(_, own)| own.value.as_function());
        method.is_some_and(|method| method.info().builtin.is_none())
    })
}

fn json(vm: &mut Vm, value: Value) -> Result<String> {
    match stringify(vm, value, Value::UNDEFINED, Value::UNDEFINED) {
        Ok(text) => string_of(vm, text),
        Err(thrown) => {
            let error = vm.catch(thrown)?;
            let is_cycle = string_of(vm, error)?.contains("circular structure");
            if is_cycle { Ok("[Circular]".to_owned()) } else { Err(vm.throw(error)) }
        }
    }
}
