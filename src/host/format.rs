//! The arguments of `console.log` as one text, with its `%` specifiers.

use fanjet_runtime::builtins::json::stringify;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Object;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Vm};

use super::inspect::{Style, inspect};

pub(super) fn format(vm: &mut Vm, values: &[Value]) -> Result<String> {
    let mut rest = values.iter().copied();
    let mut text = match rest.next() {
        Some(first) if first.is_string() && values.len() > 1 => {
            string_of(vm, first).and_then(|template| substitute(vm, &template, &mut rest))?
        }
        Some(first) => plain(vm, first)?,
        None => String::new(),
    };
    for value in rest {
        text.push(' ');
        text += &plain(vm, value)?;
    }
    Ok(text)
}

/// `String(value)`.
pub(super) fn string_of(vm: &mut Vm, value: Value) -> Result<String> {
    if let Some(symbol) = value.as_symbol() {
        return Ok(symbol.to_string());
    }
    Ok(vm.to_string(value)?.units(vm).to_string())
}

fn plain(vm: &mut Vm, value: Value) -> Result<String> {
    if value.is_string() { string_of(vm, value) } else { inspect(vm, value, Style::default()) }
}

fn substitute(vm: &mut Vm, template: &str, values: &mut impl Iterator<Item = Value>) -> Result<String> {
    let mut text = String::new();
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        let specifier = if character == '%' { characters.next() } else { None };
        let value = specifier.filter(|&letter| "sdifjoOc".contains(letter)).and_then(|_| values.next());
        match (specifier, value) {
            (Some(letter), Some(value)) => text += &specified(vm, letter, value)?,
            (Some('%') | None, _) => text.push(character),
            (Some(other), None) => text.extend(['%', other]),
        }
    }
    Ok(text)
}

fn specified(vm: &mut Vm, letter: char, value: Value) -> Result<String> {
    let (value, style) = match letter {
        'c' => return Ok(String::new()),
        'j' => return json(vm, value),
        's' if value.is_number() => (value, Style::default()),
        's' => match value.as_object() {
            Some(object) if !value.is_callable() && !has_own_text(vm, object) => {
                (value, Style { depth: 0, ..Style::default() })
            }
            _ => return string_of(vm, value),
        },
        'o' => (value, Style { depth: 4, show_hidden: true, ..Style::default() }),
        'O' => (value, Style::default()),
        _ if value.as_symbol().is_some() => (Value::NAN, Style::default()),
        'd' => (vm.to_number(value)?.into(), Style::default()),
        _ => {
            let parse = vm.get(vm.realm.global(), if letter == 'i' { "parseInt" } else { "parseFloat" })?;
            (vm.call(parse, Value::UNDEFINED, &[value])?, Style::default())
        }
    };
    inspect(vm, value, style)
}

/// Whether the script has said how the object turns into a string.
fn has_own_text(vm: &mut Vm, object: Gc<Object>) -> bool {
    [vm.names.to_string, vm.names.symbol_to_primitive].into_iter().any(|key| {
        let method = vm.lookup(object, key).and_then(|(_, own)| own.value.as_function());
        method.is_some_and(|method| !method.info().is_builtin())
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
