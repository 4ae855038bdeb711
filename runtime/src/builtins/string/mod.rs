//! `String`: the constructor, the methods that pick out or pad characters, and the iterator.

pub(crate) mod case;
pub(crate) mod direct;
pub(crate) mod patterns;
mod search;
pub(super) mod substitution;

use super::locale;
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, tag};
use crate::call::prototype_from;
use crate::conversions::{length_of, new_wrapper, to_int32, to_integer, to_length, to_number, to_uint32};
use crate::object;
use crate::realm::{Record, new_record};
use crate::self_hosted::js;
use crate::string::{
    self, MAX_STRING_LENGTH, StringBuilder, empty_string, is_space, string_from_units, throw_string_too_long,
    unit_string,
};

pub static STRING: Spec = Spec::function(
    Shape::Constructor("String", 1, construct, Intrinsic::StringPrototype),
    &[&[
        known(RuntimeFn::StringFromCharCode, &Member::Method("fromCharCode", 1, from_char_code)),
        Member::Method("fromCodePoint", 1, from_code_point),
        Member::Method("raw", 1, raw),
    ]],
);

pub static STRING_PROTOTYPE: Spec =
    Spec { shape: Shape::Object(Class::String), ..Spec::object(&[MEMBERS, search::MEMBERS, case::MEMBERS]) };

const MEMBERS: &[Member] = &[
    Member::Constant("length", 0.0),
    constructor(Intrinsic::String),
    Member::Method("at", 1, at),
    known(RuntimeFn::StringCharAt, &Member::Method("charAt", 1, char_at)),
    known(RuntimeFn::StringCharCodeAt, &Member::Method("charCodeAt", 1, char_code_at)),
    known(RuntimeFn::StringCodePointAt, &Member::Method("codePointAt", 1, code_point_at)),
    Member::Method("concat", 1, concat),
    Member::Method("localeCompare", 1, locale_compare),
    Member::Method("padEnd", 1, |vm, call| pad(vm, call, false)),
    Member::Method("padStart", 1, |vm, call| pad(vm, call, true)),
    Member::Method("repeat", 1, repeat),
    known(RuntimeFn::StringSlice, &Member::Method("slice", 2, |vm, call| cut(vm, call, direct::slice))),
    known(RuntimeFn::StringSubstr, &Member::Method("substr", 2, |vm, call| cut(vm, call, direct::substr))),
    known(RuntimeFn::StringSubstring, &Member::Method("substring", 2, |vm, call| cut(vm, call, direct::substring))),
    Member::Method("toString", 0, value_of),
    known(RuntimeFn::StringTrim, &Member::Method("trim", 0, |vm, call| trim(vm, call, true, true))),
    Member::Method("trimStart", 0, |vm, call| trim(vm, call, true, false)),
    Member::Alias("trimLeft", "trimStart"),
    Member::Method("trimEnd", 0, |vm, call| trim(vm, call, false, true)),
    Member::Alias("trimRight", "trimEnd"),
    Member::Method("valueOf", 0, value_of),
    Member::Method("@@iterator", 0, |vm, call| {
        let string = this_string(vm, call)?;
        Ok(new_record(vm, Record::StringIterator, &[string.into(), Value::int(0)]).into())
    }),
];

pub static STRING_ITERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    ..Spec::object(&[&[Member::PerSite("next", 0, js!("iterator.js", next)), tag("String Iterator")]])
};

/// The body of `%CharacterAt`.
pub(crate) fn character_at(vm: &mut Vm, string: Value, index: Value) -> Result<Value> {
    let (units, start) = (to_string(vm, string)?.units(vm), to_uint32(vm, index)? as usize);
    Ok(match units.code_point_at(start) {
        Some((_, length)) => string_from_units(vm, units.slice(start..start + length)).into(),
        None => Value::UNDEFINED,
    })
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = match call.arg(0).as_symbol() {
        _ if call.args.is_empty() => empty_string(vm),
        Some(symbol) if call.new_target.is_undefined() => new_string(vm, &(*symbol).to_string()),
        _ => to_string(vm, call.arg(0))?,
    };
    if call.new_target.is_undefined() {
        return Ok(string.into());
    }
    let prototype = prototype_from(vm, call.new_target, Intrinsic::StringPrototype)?;
    new_wrapper(vm, string.into(), prototype).map(Value::from)
}

fn from_char_code(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut units = smallvec::SmallVec::<[u16; 16]>::from_elem(0, call.args.len());
    for (unit, &code) in units.iter_mut().zip(call.args) {
        *unit = code.as_int().map_or_else(|| to_int32(vm, code), Ok)? as u16;
    }
    Ok(string_from_units(vm, Units::Utf16(&units)).into())
}

fn from_code_point(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut out = StringBuilder::new(vm);
    for &code in call.args {
        let number = to_number(vm, code)?;
        if number.fract() != 0.0 || !(0.0..=f64::from(u32::from(char::MAX))).contains(&number) {
            let shown = vm.describe(code);
            return Err(vm.throw_range_error(format!("Invalid code point {shown}")));
        }
        out.push_code_point(number as u32);
    }
    out.finish(vm).map(Value::from)
}

fn raw(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let template = to_object(vm, call.arg(0))?;
    let pieces = object::get(vm, template, "raw")?;
    let pieces = to_object(vm, pieces)?;
    let (count, mut out) = (length_of(vm, pieces)?, StringBuilder::new(vm));
    for index in 0..count {
        let piece = object::get(vm, pieces, index)?;
        let filling = if index + 1 < count { call.args.get(index as usize + 1) } else { None };
        for &part in std::iter::once(&piece).chain(filling) {
            let text = to_string(vm, part)?;
            out.push_string(vm, text);
        }
        vm.poll()?;
        out.check(vm)?;
    }
    out.finish(vm).map(Value::from)
}

/// RequireObjectCoercible, for the receiver.
#[inline]
fn require_receiver(vm: &mut Vm, this: Value, method: impl std::fmt::Display) -> Result<()> {
    if this.is_nullish() {
        return Err(vm.throw_type_error(format!("String.prototype.{method} called on null or undefined")));
    }
    Ok(())
}

#[inline(always)]
fn this_string(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<JsString>> {
    if let Some(string) = call.this.as_string() {
        return Ok(string);
    }
    require_receiver(vm, call.this, call.callee.info().name)?;
    to_string(vm, call.this)
}

/// ToIntegerOrInfinity, unless it is `undefined`. No string is as long as the int32s that it saturates to.
#[inline]
fn position(vm: &mut Vm, value: Value) -> Result<Option<i32>> {
    if value.is_int() || value.is_undefined() { Ok(value.as_int()) } else { Ok(Some(to_integer(vm, value)? as i32)) }
}

/// The receiver's units and the first argument as an index, which is past the end if negative.
#[inline(always)]
fn units_and_index<'a>(vm: &mut Vm, call: &Call<'_>) -> Result<(Units<'a>, usize)> {
    let (string, index) = (this_string(vm, call)?, to_integer(vm, call.arg(0))?);
    Ok((string.units(vm), if index < 0.0 { string.len() } else { index as u32 as usize }))
}

fn value_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    match call.this.as_object() {
        Some(wrapper) if wrapper.class() == Class::String => Ok(wrapper.internal(0)),
        _ if call.this.is_string() => Ok(call.this),
        _ => {
            let name = call.callee.info().name;
            Err(vm.throw_type_error(format!("String.prototype.{name} requires that 'this' be a String")))
        }
    }
}

fn at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, index) = (this_string(vm, call)?, to_integer(vm, call.arg(0))?);
    let index = if index < 0.0 { index + string.len() as f64 } else { index };
    let unit = if index < 0.0 { None } else { string.units(vm).get(index as usize) };
    Ok(unit.map_or(Value::UNDEFINED, |unit| unit_string(vm, unit).into()))
}

fn char_at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (units, index) = units_and_index(vm, call)?;
    Ok(units.get(index).map_or(empty_string(vm), |unit| unit_string(vm, unit)).into())
}

fn char_code_at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (units, index) = units_and_index(vm, call)?;
    Ok(units.get(index).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

fn code_point_at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (units, index) = units_and_index(vm, call)?;
    Ok(units.code_point_at(index).map_or(Value::UNDEFINED, |(code_point, _)| code_point.into()))
}

fn concat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut result = this_string(vm, call)?;
    for &arg in call.args {
        let next = to_string(vm, arg)?;
        result = string::concat(vm, result, next)?;
    }
    Ok(result.into())
}

fn locale_compare(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, other) = (this_string(vm, call)?, to_string(vm, call.arg(0))?);
    Ok(Value::int(locale::compare(vm, call, string, other)? as i32))
}

/// `string` over and over, cut at `length`. Doubling makes a rope of few nodes.
fn repeated(vm: &mut Vm, string: Gc<JsString>, length: u64) -> Result<Gc<JsString>> {
    if length > MAX_STRING_LENGTH as u64 {
        return Err(throw_string_too_long(vm));
    }
    let (mut count, mut power) = (length as usize / string.len(), string);
    let mut result = string::substring(vm, string, 0..length as usize % string.len());
    while count != 0 {
        if count % 2 == 1 {
            result = string::concat(vm, power, result)?;
        }
        count /= 2;
        if count != 0 {
            power = string::concat(vm, power, power)?;
            // Short leaves would make flattening slower than copying.
            if (64..1024).contains(&power.len()) {
                power.units(vm);
            }
        }
    }
    Ok(result)
}

fn repeat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, count) = (this_string(vm, call)?, to_integer(vm, call.arg(0))?);
    if count < 0.0 || count.is_infinite() {
        let shown = vm.describe(call.arg(0));
        return Err(vm.throw_range_error(format!("Invalid count value: {shown}")));
    }
    Ok(if string.is_empty() { string } else { repeated(vm, string, (count * string.len() as f64) as u64)? }.into())
}

fn pad(vm: &mut Vm, call: &Call<'_>, at_start: bool) -> Result<Value> {
    let (string, length) = (this_string(vm, call)?, to_length(vm, call.arg(0))?);
    if length <= string.len() as u64 {
        return Ok(string.into());
    }
    let filler = if call.arg(1).is_undefined() { unit_string(vm, b' '.into()) } else { to_string(vm, call.arg(1))? };
    let padding = if filler.is_empty() { filler } else { repeated(vm, filler, length - string.len() as u64)? };
    if at_start { string::concat(vm, padding, string) } else { string::concat(vm, string, padding) }.map(Value::from)
}

/// `slice`, `substr` or `substring`.
#[inline(always)]
fn cut(
    vm: &mut Vm,
    call: &Call<'_>,
    method: impl Fn(&mut Vm, Gc<JsString>, i32, Option<i32>) -> Result<Gc<JsString>>,
) -> Result<Value> {
    let (string, start, end) = (this_string(vm, call)?, position(vm, call.arg(0))?, position(vm, call.arg(1))?);
    method(vm, string, start.unwrap_or(0), end).map(Value::from)
}

fn trim(vm: &mut Vm, call: &Call<'_>, at_start: bool, at_end: bool) -> Result<Value> {
    let string = this_string(vm, call)?;
    Ok(trimmed(vm, string, at_start, at_end).into())
}

fn trimmed(vm: &mut Vm, string: Gc<JsString>, at_start: bool, at_end: bool) -> Gc<JsString> {
    let units = string.units(vm);
    let start = units.iter().take_while(|&unit| at_start && is_space(unit)).count();
    let trailing = units.skip(start).iter().rev().take_while(|&unit| at_end && is_space(unit)).count();
    string::substring(vm, string, start..units.len() - trailing)
}
