//! The methods of strings that hand over to a RegExp if they are given one. Optimized code calls them directly.

use super::require_receiver;
use super::substitution::{Replacement, Splice};
use crate::builtins::array;
use crate::builtins::prelude::*;
use crate::builtins::regexp::{self, protocol};
use crate::conversions::to_uint32;
use crate::object::{self, ElementsKind, MAX_FAST_LENGTH, array_with_capacity, get_method};
use crate::string::{self, unit_string};

/// The RegExp and the string, if no script can tell that its method is called directly.
#[inline(always)]
fn as_plain(vm: &Vm, this: Value, pattern: Value) -> Option<(Gc<Object>, Gc<JsString>)> {
    Some((regexp::as_unmodified(vm, pattern)?, this.as_string()?))
}

/// Calls the pattern's method for `symbol`, if it has one.
fn delegate(vm: &mut Vm, pattern: Value, symbol: Key, args: &[Value]) -> Result<Option<Value>> {
    if !pattern.is_object() {
        return Ok(None);
    }
    let Some(method) = get_method(vm, pattern, symbol)? else { return Ok(None) };
    vm.call(method, pattern, args).map(Some)
}

/// As `delegate`, making a RegExp of a pattern that has no such method.
#[inline(never)]
fn through_regexp(vm: &mut Vm, this: Value, pattern: Value, name: &str, symbol: Key) -> Result<Value> {
    require_receiver(vm, this, name)?;
    if let Some(result) = delegate(vm, pattern, symbol, &[this])? {
        return Ok(result);
    }
    let string = to_string(vm, this)?;
    let flags = new_string(vm, if symbol == vm.names.symbol_match_all { "g" } else { "" });
    let pattern = regexp::compile(vm, pattern, flags.into())?;
    let regexp = regexp::create(vm, pattern);
    let method = object::get(vm, regexp, symbol)?;
    vm.call(method, regexp.into(), &[string.into()])
}

fn require_global(vm: &mut Vm, pattern: Value, method: &str) -> Result<()> {
    if regexp::is_regexp(vm, pattern)? && !regexp::is_global(vm, pattern)? {
        return Err(vm.throw_type_error(format!("String.prototype.{method} called with a non-global RegExp argument")));
    }
    Ok(())
}

#[inline]
pub fn match_in(vm: &mut Vm, this: Value, pattern: Value) -> Result<Value> {
    match as_plain(vm, this, pattern) {
        Some((regexp, subject)) => protocol::match_in(vm, regexp, subject, Value::UNDEFINED),
        None => through_regexp(vm, this, pattern, "match", vm.names.symbol_match),
    }
}

pub fn match_all(vm: &mut Vm, this: Value, pattern: Value) -> Result<Value> {
    require_receiver(vm, this, "matchAll")?;
    require_global(vm, pattern, "matchAll")?;
    match as_plain(vm, this, pattern) {
        Some((regexp, subject)) => protocol::match_all(vm, regexp, subject, Value::UNDEFINED),
        None => through_regexp(vm, this, pattern, "matchAll", vm.names.symbol_match_all),
    }
}

pub fn search(vm: &mut Vm, this: Value, pattern: Value) -> Result<Value> {
    match as_plain(vm, this, pattern) {
        Some((regexp, subject)) => protocol::search(vm, regexp, subject, Value::UNDEFINED),
        None => through_regexp(vm, this, pattern, "search", vm.names.symbol_search),
    }
}

#[inline]
pub fn replace(vm: &mut Vm, this: Value, pattern: Value, with: Value) -> Result<Value> {
    if let Some((regexp, subject)) = as_plain(vm, this, pattern) {
        return protocol::replace(vm, regexp, subject, with);
    }
    require_receiver(vm, this, "replace")?;
    replace_other(vm, this, pattern, with, false)
}

pub fn replace_all(vm: &mut Vm, this: Value, pattern: Value, with: Value) -> Result<Value> {
    require_receiver(vm, this, "replaceAll")?;
    require_global(vm, pattern, "replaceAll")?;
    match as_plain(vm, this, pattern) {
        Some((regexp, subject)) => protocol::replace(vm, regexp, subject, with),
        None => replace_other(vm, this, pattern, with, true),
    }
}

#[inline(never)]
fn replace_other(vm: &mut Vm, this: Value, pattern: Value, with: Value, all: bool) -> Result<Value> {
    if let Some(result) = delegate(vm, pattern, vm.names.symbol_replace, &[this, with])? {
        return Ok(result);
    }
    let (string, matched) = (to_string(vm, this)?, to_string(vm, pattern)?);
    let with = Replacement::new(vm, with)?;
    let (text, part, mut splice, mut start) = (string.units(vm), matched.units(vm), Splice::new(vm, string), 0);
    while let Some(at) = text.find(part, start) {
        match with {
            Replacement::Plain(text) => splice.replace_plainly(vm, at..at + part.len(), text)?,
            _ => splice.replace(vm, at, &[matched.into()], Value::UNDEFINED, with)?,
        }
        if !all {
            break;
        }
        start = at + part.len().max(1);
    }
    splice.finish(vm)
}

pub fn split(vm: &mut Vm, this: Value, pattern: Value, limit: Value) -> Result<Value> {
    if let Some((regexp, subject)) = as_plain(vm, this, pattern) {
        return protocol::split(vm, regexp, subject, limit);
    }
    require_receiver(vm, this, "split")?;
    if let Some(result) = delegate(vm, pattern, vm.names.symbol_split, &[this, limit])? {
        return Ok(result);
    }
    let string = to_string(vm, this)?;
    let limit = if limit.is_undefined() { u32::MAX } else { to_uint32(vm, limit)? };
    let (separator, text) = (to_string(vm, pattern)?.units(vm), string.units(vm));
    if separator.is_empty() {
        let count = limit.min(text.len() as u32);
        vm.reserve(8 * count as usize)?;
        let pieces = array_with_capacity(vm, ElementsKind::PackedObject, count.min(MAX_FAST_LENGTH - 1));
        for unit in text.iter().take(count as usize) {
            let piece = unit_string(vm, unit);
            array::append(vm, pieces, piece)?;
        }
        return Ok(pieces.into());
    }
    let (pieces, mut start) = (array_with_capacity(vm, ElementsKind::PackedObject, 7), 0);
    while start <= text.len() && pieces.length() < limit {
        let found = if pattern.is_undefined() { None } else { text.find(separator, start) };
        let end = found.unwrap_or(text.len());
        let piece = string::substring(vm, string, start..end);
        array::append(vm, pieces, piece)?;
        start = end + separator.len();
    }
    Ok(pieces.into())
}
