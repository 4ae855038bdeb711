//! The methods of strings that look for other text.

use super::patterns::{match_all, match_in, replace, replace_all, search, split};
use super::{clamped, this_string};
use crate::builtins::prelude::*;
use crate::builtins::regexp;
use crate::conversions::to_number;

pub const MEMBERS: &[Member] = &[
    known(RuntimeFn::StringEndsWith, &Member::Method("endsWith", 1, ends_with)),
    known(RuntimeFn::StringIncludes, &Member::Method("includes", 1, includes)),
    known(RuntimeFn::StringIndexOf, &Member::Method("indexOf", 1, index_of)),
    known(RuntimeFn::StringLastIndexOf, &Member::Method("lastIndexOf", 1, last_index_of)),
    known(RuntimeFn::StringMatch, &Member::Method("match", 1, |vm, call| match_in(vm, call.this, call.arg(0)))),
    known(RuntimeFn::StringMatchAll, &Member::Method("matchAll", 1, |vm, call| match_all(vm, call.this, call.arg(0)))),
    known(RuntimeFn::StringReplace, &Member::Method("replace", 2, |vm, call| with_two(vm, call, replace))),
    known(RuntimeFn::StringReplaceAll, &Member::Method("replaceAll", 2, |vm, call| with_two(vm, call, replace_all))),
    known(RuntimeFn::StringSearch, &Member::Method("search", 1, |vm, call| search(vm, call.this, call.arg(0)))),
    known(RuntimeFn::StringSplit, &Member::Method("split", 2, |vm, call| with_two(vm, call, split))),
    known(RuntimeFn::StringStartsWith, &Member::Method("startsWith", 1, starts_with)),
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
    Ok((string.units(vm), to_string(vm, call.arg(0))?.units(vm)))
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
    let (string, part) = (this_string(vm, call)?, to_string(vm, call.arg(0))?);
    let start = clamped(vm, call.arg(1), string.len(), 0)?;
    Ok(string.units(vm).find(part.units(vm), start).map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, part, position) = (this_string(vm, call)?, to_string(vm, call.arg(0))?, to_number(vm, call.arg(1))?);
    let latest = if position.is_nan() { usize::MAX } else { position as usize };
    Ok(string.units(vm).find_last(part.units(vm), latest).map_or(Value::int(-1), Value::from))
}

#[inline(always)]
fn with_two(vm: &mut Vm, call: &Call<'_>, method: fn(&mut Vm, Value, Value, Value) -> Result<Value>) -> Result<Value> {
    method(vm, call.this, call.arg(0), call.arg(1))
}
