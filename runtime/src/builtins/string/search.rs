//! The methods of strings that look for other text, or hand over to a RegExp.

use super::substitution::{Replacement, Splice};
use super::{clamped, require_this, this_string};
use crate::builtins::regexp::{self, Found};
use crate::call::Call;
use crate::key::Key;
use crate::object::ElementsKind;
use crate::realm::Member;
use crate::string::Units;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub const MEMBERS: &[Member] = &[
    Member::Method("endsWith", 1, ends_with),
    Member::Method("includes", 1, includes),
    Member::Method("indexOf", 1, index_of),
    Member::Method("lastIndexOf", 1, last_index_of),
    Member::Method("match", 1, |vm, call| through_regexp(vm, call, vm.names.symbol_match, "")),
    Member::Method("matchAll", 1, match_all),
    Member::Method("replace", 2, |vm, call| replace(vm, call, false)),
    Member::Method("replaceAll", 2, |vm, call| replace(vm, call, true)),
    Member::Method("search", 1, |vm, call| through_regexp(vm, call, vm.names.symbol_search, "")),
    Member::Method("split", 2, split),
    Member::Method("startsWith", 1, starts_with),
];

/// The receiver, and a first argument that may not be a RegExp.
#[inline]
fn text_and_part<'a>(vm: &mut Vm, call: &Call<'_>) -> Result<(Units<'a>, Units<'a>)> {
    let string = this_string(vm, call)?;
    if regexp::is_regexp(vm, call.arg(0))? {
        let name = call.callee.info().name;
        return Err(
            vm.throw_type_error(format!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    Ok((string.units(vm), vm.to_string(call.arg(0))?.units(vm)))
}

fn starts_with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, part) = text_and_part(vm, call)?;
    Ok(text.has_at(clamped(vm, call.arg(1), text.len(), 0)?, part).into())
}

fn ends_with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, part) = text_and_part(vm, call)?;
    let end = clamped(vm, call.arg(1), text.len(), text.len())?;
    Ok((end >= part.len() && text.has_at(end - part.len(), part)).into())
}

fn includes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, part) = text_and_part(vm, call)?;
    Ok(text.find(part, clamped(vm, call.arg(1), text.len(), 0)?).is_some().into())
}

fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, part) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let start = clamped(vm, call.arg(1), string.len(), 0)?;
    Ok(string.units(vm).find(part.units(vm), start).map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, part, position) = (this_string(vm, call)?, vm.to_string(call.arg(0))?, vm.to_number(call.arg(1))?);
    let latest = if position.is_nan() { usize::MAX } else { position as usize };
    Ok(string.units(vm).find_last(part.units(vm), latest).map_or(Value::int(-1), Value::from))
}

/// Calls the first argument's method for `symbol`, if it has one, with the receiver and `rest`.
#[inline]
fn delegate(vm: &mut Vm, call: &Call<'_>, symbol: Key, rest: Option<Value>) -> Result<Option<Value>> {
    require_this(vm, call)?;
    if !call.arg(0).is_object() {
        return Ok(None);
    }
    let args = [call.this, rest.unwrap_or(Value::UNDEFINED)];
    let method = vm.get_method(call.arg(0), symbol)?;
    method.map(|method| vm.call(method, call.arg(0), &args[..1 + usize::from(rest.is_some())])).transpose()
}

fn through_regexp(vm: &mut Vm, call: &Call<'_>, symbol: Key, flags: &str) -> Result<Value> {
    if let Some(result) = delegate(vm, call, symbol, None)? {
        return Ok(result);
    }
    let (string, flags) = (vm.to_string(call.this)?, vm.new_string(flags));
    let regexp = regexp::create(vm, call.arg(0), flags)?;
    let method = vm.get(regexp, symbol)?;
    vm.call(method, regexp.into(), &[string.into()])
}

fn require_global(vm: &mut Vm, call: &Call<'_>) -> Result<()> {
    require_this(vm, call)?;
    if regexp::is_regexp(vm, call.arg(0))? && !regexp::is_global(vm, call.arg(0))? {
        let name = call.callee.info().name;
        return Err(vm.throw_type_error(format!("String.prototype.{name} called with a non-global RegExp argument")));
    }
    Ok(())
}

fn match_all(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_global(vm, call)?;
    through_regexp(vm, call, vm.names.symbol_match_all, "g")
}

fn replace(vm: &mut Vm, call: &Call<'_>, all: bool) -> Result<Value> {
    if all {
        require_global(vm, call)?;
    }
    if let Some(result) = delegate(vm, call, vm.names.symbol_replace, Some(call.arg(1)))? {
        return Ok(result);
    }
    let (string, part) = (vm.to_string(call.this)?, vm.to_string(call.arg(0))?);
    let replacement = Replacement::new(vm, call.arg(1))?;
    let (text, part, mut splice, mut start) = (string.units(vm), part.units(vm), Splice::new(string), 0);
    let mut found = Found::default();
    while let Some(at) = text.find(part, start) {
        found.set_groups([Some(at..at + part.len())]);
        splice.replace_found(vm, &found, Value::UNDEFINED, replacement)?;
        start = if all { at + part.len().max(1) } else { text.len() + 1 };
    }
    splice.finish(vm)
}

fn split(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let Some(result) = delegate(vm, call, vm.names.symbol_split, Some(call.arg(1)))? {
        return Ok(result);
    }
    let string = vm.to_string(call.this)?;
    let limit = if call.arg(1).is_undefined() { u32::MAX } else { vm.to_uint32(call.arg(1))? };
    let (separator, text) = (vm.to_string(call.arg(0))?.units(vm), string.units(vm));
    if separator.is_empty() {
        let count = limit.min(text.len() as u32);
        vm.reserve(8 * count as usize)?;
        let pieces = vm.array_with_capacity(ElementsKind::PackedObject, count.min(crate::object::MAX_FAST_LENGTH - 1));
        for unit in text.iter().take(count as usize) {
            let piece = vm.unit_string(unit);
            vm.append(pieces, piece)?;
        }
        return Ok(pieces.into());
    }
    let (pieces, mut start) = (vm.array_with_capacity(ElementsKind::PackedObject, 7), 0);
    while start <= text.len() && pieces.length() < limit {
        let end = text.find(separator, start).filter(|_| !call.arg(0).is_undefined()).unwrap_or(text.len());
        let piece = vm.substring(string, start..end);
        vm.append(pieces, piece)?;
        start = end + separator.len();
    }
    Ok(pieces.into())
}
