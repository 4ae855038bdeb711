//! The functions of the global object that read numbers and code URIs.

mod uri;

use crate::builtins::prelude::*;
use crate::conversions::{to_int32, to_number};
use crate::string::{is_space, parse_binary_digits};

// These two are also members of `Number`, so they are intrinsics of their own.
pub static PARSE_FLOAT_FUNCTION: Spec = Spec::function(Shape::Function("parseFloat", 1, call_parse_float), &[]);
pub static PARSE_INT_FUNCTION: Spec = Spec::function(Shape::Function("parseInt", 2, call_parse_int), &[]);
pub const PARSE_FLOAT: Member = Member::Link("parseFloat", Intrinsic::ParseFloat, Attributes::HIDDEN);
pub const PARSE_INT: Member = Member::Link("parseInt", Intrinsic::ParseInt, Attributes::HIDDEN);

pub const MEMBERS: &[Member] = &[
    PARSE_FLOAT,
    PARSE_INT,
    Member::Method("isFinite", 1, |vm, call| Ok(to_number(vm, call.arg(0))?.is_finite().into())),
    known(RuntimeFn::IsNaN, &Member::Method("isNaN", 1, |vm, call| Ok(to_number(vm, call.arg(0))?.is_nan().into()))),
    Member::Method("decodeURI", 1, |vm, call| uri::code(vm, call, |text, out| uri::decode(text, out, uri::RESERVED))),
    Member::Method("decodeURIComponent", 1, |vm, call| uri::code(vm, call, |text, out| uri::decode(text, out, b""))),
    Member::Method("encodeURI", 1, |vm, call| uri::code(vm, call, |text, out| uri::encode(text, out, uri::RESERVED))),
    Member::Method("encodeURIComponent", 1, |vm, call| uri::code(vm, call, |text, out| uri::encode(text, out, b""))),
    Member::Method("escape", 1, |vm, call| uri::code(vm, call, |text, out| Some(uri::escape(text, out)))),
    Member::Method("unescape", 1, |vm, call| uri::code(vm, call, |text, out| Some(uri::unescape(text, out)))),
];

fn call_parse_float(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = to_string(vm, call.arg(0))?;
    Ok(parse_float(text.units(vm)).into())
}

fn call_parse_int(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    // A number in this range prints without an exponent, so it only loses its fraction.
    if let Some(number @ 1.0..1e21) = call.arg(0).as_number()
        && (call.arg(1).is_undefined() || call.arg(1) == Value::int(10))
    {
        return Ok(number.trunc().into());
    }
    let (text, radix) = (to_string(vm, call.arg(0))?, to_int32(vm, call.arg(1))?);
    Ok(parse_int(text.units(vm), radix).into())
}

/// The sign as a factor, and what follows it and any white space.
fn after_sign(text: Units<'_>) -> (f64, Units<'_>) {
    let start = text.iter().position(|unit| !is_space(unit)).unwrap_or(text.len());
    let sign = text.ascii_at(start);
    (if sign == b'-' { -1.0 } else { 1.0 }, text.skip(start + usize::from(matches!(sign, b'+' | b'-'))))
}

fn digits_end(text: Units<'_>, start: usize, radix: u32) -> usize {
    (start..text.len()).find(|&at| !char::from(text.ascii_at(at)).is_digit(radix)).unwrap_or(text.len())
}

/// Reads a decimal literal that the caller has delimited.
pub(super) fn read_decimal(text: Units<'_>) -> f64 {
    text.text().parse().unwrap_or(f64::NAN)
}

pub fn parse_float(text: Units<'_>) -> f64 {
    let (sign, text) = after_sign(text);
    if text.has_at(0, Units::Latin1(b"Infinity")) {
        return sign * f64::INFINITY;
    }
    let mut end = digits_end(text, 0, 10);
    if text.ascii_at(end) == b'.' {
        end = digits_end(text, end + 1, 10);
    }
    if matches!(text.ascii_at(end), b'e' | b'E') {
        let exponent = end + 1 + usize::from(matches!(text.ascii_at(end + 1), b'+' | b'-'));
        if text.ascii_at(exponent).is_ascii_digit() {
            end = digits_end(text, exponent, 10);
        }
    }
    sign * read_decimal(text.slice(0..end))
}

/// A `radix` of 0 means 10, or 16 after "0x".
pub fn parse_int(text: Units<'_>, radix: i32) -> f64 {
    if let (0 | 10, Units::Latin1(digits)) = (radix, text)
        && (1..10).contains(&digits.len())
        && digits.iter().all(u8::is_ascii_digit)
    {
        return digits.iter().fold(0, |sum, &digit| 10 * sum + u32::from(digit - b'0')).into();
    }
    let (sign, text) = after_sign(text);
    let (radix, text) = match radix {
        0 | 16 if text.ascii_at(0) == b'0' && matches!(text.ascii_at(1), b'x' | b'X') => (16, text.skip(2)),
        0 => (10, text),
        2..=36 => (radix as u32, text),
        _ => return f64::NAN,
    };
    let digits = text.slice(0..digits_end(text, 0, radix));
    let mut values = digits.iter().filter_map(|unit| char::from(unit as u8).to_digit(radix));
    let exact = values.clone().try_fold(0u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()));
    sign * match exact {
        _ if digits.is_empty() => f64::NAN,
        Some(exact) => exact as f64,
        None if radix == 10 => read_decimal(digits),
        None if radix.is_power_of_two() => parse_binary_digits(&digits.to_string(), radix).unwrap_or(f64::NAN),
        None => values.by_ref().fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)),
    }
}
