//! `String`: the constructor, the methods that pick out or pad characters, and the iterator.

mod case;
mod search;
pub(super) mod substitution;

use super::locale::{collate, require_default_locale};
use crate::builtins::support::{constructor, tag};
use crate::call::Call;
use crate::conversions::is_space;
use crate::heap::Gc;
use crate::object::Class;
use crate::realm::{Intrinsic, Member, Record, Shape, Spec};
use crate::string::{JsString, MAX_STRING_LENGTH, StringBuilder, Units};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static STRING: Spec = Spec::function(
    Shape::Constructor("String", 1, construct, Intrinsic::StringPrototype),
    &[&[
        Member::Method("fromCharCode", 1, from_char_code),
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
    Member::Method("charAt", 1, char_at),
    Member::Method("charCodeAt", 1, char_code_at),
    Member::Method("codePointAt", 1, code_point_at),
    Member::Method("concat", 1, concat),
    Member::Method("localeCompare", 1, locale_compare),
    Member::Method("padEnd", 1, |vm, call| pad(vm, call, false)),
    Member::Method("padStart", 1, |vm, call| pad(vm, call, true)),
    Member::Method("repeat", 1, repeat),
    Member::Method("slice", 2, slice),
    Member::Method("substr", 2, substr),
    Member::Method("substring", 2, substring),
    Member::Method("toString", 0, value_of),
    Member::Method("trim", 0, |vm, call| trim(vm, call, true, true)),
    Member::Method("trimStart", 0, |vm, call| trim(vm, call, true, false)),
    Member::Alias("trimLeft", "trimStart"),
    Member::Method("trimEnd", 0, |vm, call| trim(vm, call, false, true)),
    Member::Alias("trimRight", "trimEnd"),
    Member::Method("valueOf", 0, value_of),
    Member::Method("@@iterator", 0, |vm, call| {
        let string = this_string(vm, call)?;
        Ok(vm.new_record(Record::StringIterator, &[string.into(), Value::int(0)]).into())
    }),
];

pub static STRING_ITERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    ..Spec::object(&[&[
        Member::PerSite(
            "next",
            0,
            r#"function () {
                const string = this?.$iteratedString;
                if (string === undefined) %ThrowIncompatible("String Iterator.prototype.next", this);
                const position = this.$position, done = position >= string.length;
                let value;
                if (!done) {
                    value = %CharacterAt(string, position);
                    this.$position = position + value.length;
                }
                return { value, done };
            }"#,
        ),
        tag("String Iterator"),
    ]])
};

/// The body of `%CharacterAt`.
pub(crate) fn character_at(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (units, start) = (vm.to_string(args[0])?.units(vm), vm.to_uint32(args[1])? as usize);
    Ok(match units.code_point_at(start) {
        Some((_, length)) => vm.string_from_units(units.slice(start..start + length)).into(),
        None => Value::UNDEFINED,
    })
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = match call.arg(0).as_symbol() {
        _ if call.args.is_empty() => vm.empty_string(),
        Some(symbol) if call.new_target.is_undefined() => vm.new_string(&(*symbol).to_string()),
        _ => vm.to_string(call.arg(0))?,
    };
    if call.new_target.is_undefined() {
        return Ok(string.into());
    }
    let prototype = vm.prototype_from(call.new_target, Intrinsic::StringPrototype)?;
    vm.new_wrapper(string.into(), prototype).map(Value::from)
}

fn from_char_code(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut units = smallvec::SmallVec::<[u16; 16]>::with_capacity(call.args.len());
    for &code in call.args {
        units.push(vm.to_int32(code)? as u16);
    }
    Ok(vm.string_from_units(Units::Utf16(&units)).into())
}

fn from_code_point(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut out = StringBuilder::new();
    for &code in call.args {
        let number = vm.to_number(code)?;
        if number.fract() != 0.0 || !(0.0..=f64::from(u32::from(char::MAX))).contains(&number) {
            let shown = vm.describe(code);
            return Err(vm.throw_range_error(format!("Invalid code point {shown}")));
        }
        out.push_code_point(number as u32);
    }
    out.finish(vm).map(Value::from)
}

fn raw(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let template = vm.to_object(call.arg(0))?;
    let pieces = vm.get(template, "raw")?;
    let pieces = vm.to_object(pieces)?;
    let (count, mut out) = (vm.length_of(pieces)?, StringBuilder::new());
    for index in 0..count {
        let piece = vm.get(pieces, index)?;
        let filling = call.args.get(index as usize + 1).filter(|_| index + 1 < count);
        for &part in std::iter::once(&piece).chain(filling) {
            let text = vm.to_string(part)?;
            out.push_string(vm, text);
        }
        vm.poll()?;
        if out.is_too_long() {
            break;
        }
    }
    out.finish(vm).map(Value::from)
}

/// RequireObjectCoercible, for the receiver.
#[inline]
fn require_this(vm: &mut Vm, call: &Call<'_>) -> Result<()> {
    if call.this.is_nullish() {
        return Err(
            vm.throw_type_error(format!("String.prototype.{} called on null or undefined", call.callee.info().name))
        );
    }
    Ok(())
}

#[inline(always)]
fn this_string(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<JsString>> {
    call.this.as_string().map_or_else(|| require_this(vm, call).and_then(|()| vm.to_string(call.this)), Ok)
}

/// A position clamped to the string, or `default` if it is `undefined`.
#[inline]
fn clamped(vm: &mut Vm, position: Value, length: usize, default: usize) -> Result<usize> {
    match position.as_int() {
        Some(index) => Ok((index.max(0) as usize).min(length)),
        None if position.is_undefined() => Ok(default),
        None => Ok((vm.to_integer(position)? as usize).min(length)),
    }
}

/// The receiver's units and the first argument as an index, which is past the end if negative.
#[inline(always)]
fn units_and_index<'a>(vm: &mut Vm, call: &Call<'_>) -> Result<(Units<'a>, usize)> {
    let (string, index) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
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
    let (string, index) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
    let index = if index < 0.0 { index + string.len() as f64 } else { index };
    let unit = string.units(vm).get(index as usize).filter(|_| index >= 0.0);
    Ok(unit.map_or(Value::UNDEFINED, |unit| vm.unit_string(unit).into()))
}

fn char_at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (units, index) = units_and_index(vm, call)?;
    Ok(units.get(index).map_or(vm.empty_string(), |unit| vm.unit_string(unit)).into())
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
        let next = vm.to_string(arg)?;
        result = vm.concat(result, next)?;
    }
    Ok(result.into())
}

fn locale_compare(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, other) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    require_default_locale(vm, call, 1)?;
    Ok(Value::int(collate(string.units(vm), other.units(vm)) as i32))
}

/// `string` over and over, cut at `length`. Doubling makes a rope of few nodes.
fn repeated(vm: &mut Vm, string: Gc<JsString>, length: u64) -> Result<Gc<JsString>> {
    if length > MAX_STRING_LENGTH as u64 {
        return Err(vm.throw_string_too_long());
    }
    let (mut count, mut power) = (length as usize / string.len(), string);
    let mut result = vm.substring(string, 0..length as usize % string.len());
    while count != 0 {
        if count % 2 == 1 {
            result = vm.concat(power, result)?;
        }
        count /= 2;
        if count != 0 {
            power = vm.concat(power, power)?;
            // Short leaves would make flattening slower than copying.
            if (64..1024).contains(&power.len()) {
                power.units(vm);
            }
        }
    }
    Ok(result)
}

fn repeat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, count) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
    if count < 0.0 || count.is_infinite() {
        let shown = vm.describe(call.arg(0));
        return Err(vm.throw_range_error(format!("Invalid count value: {shown}")));
    }
    Ok(if string.is_empty() { string } else { repeated(vm, string, (count * string.len() as f64) as u64)? }.into())
}

fn pad(vm: &mut Vm, call: &Call<'_>, at_start: bool) -> Result<Value> {
    let (string, length) = (this_string(vm, call)?, vm.to_length(call.arg(0))?);
    if length <= string.len() as u64 {
        return Ok(string.into());
    }
    let filler = if call.arg(1).is_undefined() { vm.unit_string(b' '.into()) } else { vm.to_string(call.arg(1))? };
    let padding = if filler.is_empty() { filler } else { repeated(vm, filler, length - string.len() as u64)? };
    if at_start { vm.concat(padding, string) } else { vm.concat(string, padding) }.map(Value::from)
}

fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = this_string(vm, call)?;
    let length = string.len() as u64;
    let start = vm.to_relative_index(call.arg(0), length, 0)? as usize;
    let end = vm.to_relative_index(call.arg(1), length, length)? as usize;
    Ok(vm.substring(string, start..end.max(start)).into())
}

fn substr(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = this_string(vm, call)?;
    let start = vm.to_relative_index(call.arg(0), string.len() as u64, 0)? as usize;
    let count = clamped(vm, call.arg(1), string.len() - start, string.len() - start)?;
    Ok(vm.substring(string, start..start + count).into())
}

fn substring(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = this_string(vm, call)?;
    let start = clamped(vm, call.arg(0), string.len(), 0)?;
    let end = clamped(vm, call.arg(1), string.len(), string.len())?;
    Ok(vm.substring(string, start.min(end)..start.max(end)).into())
}

fn trim(vm: &mut Vm, call: &Call<'_>, at_start: bool, at_end: bool) -> Result<Value> {
    let string = this_string(vm, call)?;
    let units = string.units(vm);
    let start = units.iter().take_while(|&unit| at_start && is_space(unit)).count();
    let trailing = units.skip(start).iter().rev().take_while(|&unit| at_end && is_space(unit)).count();
    Ok(vm.substring(string, start..units.len() - trailing).into())
}
