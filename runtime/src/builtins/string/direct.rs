//! Methods of strings, after their arguments are converted. Optimized code calls them directly.

use crate::builtins::prelude::*;
use crate::string;

/// A position within the string, or `absent`.
fn clamped(position: Option<i32>, string: Gc<JsString>, absent: usize) -> usize {
    position.map_or(absent, |position| (position.max(0) as usize).min(string.len()))
}

/// As `clamped`, counting from the end if it is negative.
fn relative(position: i32, string: Gc<JsString>) -> usize {
    clamped(Some(if position < 0 { position + string.len() as i32 } else { position }), string, 0)
}

pub fn slice(vm: &mut Vm, string: Gc<JsString>, start: i32, end: Option<i32>) -> Result<Gc<JsString>> {
    let (start, end) = (relative(start, string), end.map_or(string.len(), |end| relative(end, string)));
    Ok(string::substring(vm, string, start..end.max(start)))
}

pub fn substring(vm: &mut Vm, string: Gc<JsString>, start: i32, end: Option<i32>) -> Result<Gc<JsString>> {
    let (start, end) = (clamped(Some(start), string, 0), clamped(end, string, string.len()));
    Ok(string::substring(vm, string, start.min(end)..start.max(end)))
}

pub fn substr(vm: &mut Vm, string: Gc<JsString>, start: i32, count: Option<i32>) -> Result<Gc<JsString>> {
    let start = relative(start, string);
    let end = string.len().min(start + clamped(count, string, string.len()));
    Ok(string::substring(vm, string, start..end))
}

pub fn index_of(vm: &mut Vm, string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> Result<i32> {
    Ok(string.units(vm).find(part.units(vm), clamped(start, string, 0)).map_or(-1, |at| at as i32))
}

pub fn last_index_of(vm: &mut Vm, string: Gc<JsString>, part: Gc<JsString>, latest: Option<i32>) -> Result<i32> {
    Ok(string.units(vm).find_last(part.units(vm), clamped(latest, string, string.len())).map_or(-1, |at| at as i32))
}

pub fn includes(vm: &mut Vm, string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> Result<bool> {
    Ok(index_of(vm, string, part, start)? >= 0)
}

pub fn starts_with(vm: &mut Vm, string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> Result<bool> {
    let start = clamped(start, string, 0);
    Ok(start + part.len() <= string.len() && string.units(vm).slice(start..start + part.len()) == part.units(vm))
}

pub fn ends_with(vm: &mut Vm, string: Gc<JsString>, part: Gc<JsString>, end: Option<i32>) -> Result<bool> {
    let end = clamped(end, string, string.len());
    Ok(part.len() <= end && string.units(vm).slice(end - part.len()..end) == part.units(vm))
}

pub fn code_point_at(vm: &mut Vm, string: Gc<JsString>, index: i32) -> Result<Value> {
    Ok(string.units(vm).code_point_at(index as u32 as usize).map_or(Value::UNDEFINED, |(code, _)| code.into()))
}

pub fn trim(vm: &mut Vm, string: Gc<JsString>) -> Result<Gc<JsString>> {
    Ok(super::trimmed(vm, string, true, true))
}
