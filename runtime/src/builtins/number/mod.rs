//! `Number`.

pub(super) mod decimal;
mod format;

use super::global_functions::{PARSE_FLOAT, PARSE_INT};
use super::locale::format_number;
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, unwrapped};
use crate::call::prototype_from;
use crate::conversions::{MAX_SAFE_INTEGER, new_wrapper, number_to_string, to_integer, to_numeric};
use crate::string::string_from_units;

pub static NUMBER: Spec = Spec::function(
    Shape::Constructor("Number", 1, construct, Intrinsic::NumberPrototype),
    &[&[
        known(RuntimeFn::NumberIsFinite, &Member::Method("isFinite", 1, |_, call| test(call, f64::is_finite))),
        known(
            RuntimeFn::NumberIsInteger,
            &Member::Method("isInteger", 1, |_, call| test(call, |number| number.fract() == 0.0)),
        ),
        known(RuntimeFn::IsNaN, &Member::Method("isNaN", 1, |_, call| test(call, f64::is_nan))),
        known(
            RuntimeFn::NumberIsSafeInteger,
            &Member::Method("isSafeInteger", 1, |_, call| {
                test(call, |number| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER)
            }),
        ),
        PARSE_FLOAT,
        PARSE_INT,
        Member::Constant("MAX_VALUE", f64::MAX),
        Member::Constant("MIN_VALUE", f64::from_bits(1)),
        Member::Constant("NaN", f64::NAN),
        Member::Constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::Constant("POSITIVE_INFINITY", f64::INFINITY),
        Member::Constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
        Member::Constant("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
        Member::Constant("EPSILON", f64::EPSILON),
    ]],
);

pub static NUMBER_PROTOTYPE: Spec = Spec {
    shape: Shape::Object(Class::Number),
    ..Spec::object(&[&[
        constructor(Intrinsic::Number),
        Member::Method("toExponential", 1, to_exponential),
        Member::Method("toFixed", 1, to_fixed),
        Member::Method("toPrecision", 1, to_precision),
        Member::Method("toString", 1, to_string),
        Member::Method("valueOf", 0, |vm, call| this_number(vm, call).map(Value::from)),
        Member::Method("toLocaleString", 0, to_locale_string),
    ]])
};

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let numeric = if call.args.is_empty() { Value::int(0) } else { to_numeric(vm, call.arg(0))? };
    let number = numeric.as_bigint().map_or(numeric, |bigint| bigint.to_f64().into());
    if call.new_target.is_undefined() {
        return Ok(number);
    }
    let prototype = prototype_from(vm, call.new_target, Intrinsic::NumberPrototype)?;
    new_wrapper(vm, number, prototype).map(Value::from)
}

fn test(call: &Call<'_>, holds: impl Fn(f64) -> bool) -> Result<Value> {
    Ok(call.arg(0).as_number().is_some_and(holds).into())
}

fn this_number(vm: &mut Vm, call: &Call<'_>) -> Result<f64> {
    unwrapped(call.this, Class::Number).as_number().ok_or_else(|| {
        vm.throw_type_error(format!("Number.prototype.{} requires that 'this' be a Number", call.callee.info().name))
    })
}

/// The argument of `toString`.
pub(super) fn to_radix(vm: &mut Vm, value: Value) -> Result<u32> {
    let radix = if value.is_undefined() { 10.0 } else { to_integer(vm, value)? };
    if !(2.0..=36.0).contains(&radix) {
        return Err(vm.throw_range_error("toString() radix argument must be between 2 and 36"));
    }
    Ok(radix as u32)
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, radix) = (this_number(vm, call)?, to_radix(vm, call.arg(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(number_to_string(vm, number).into());
    }
    if f64::from(number as u32) == number {
        return Ok(string_from_units(vm, Units::Latin1(format::whole(number as u32, radix, &mut [0; 32]))).into());
    }
    Ok(new_string(vm, &format::radix(number, radix)).into())
}

fn to_fixed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, places) = (this_number(vm, call)?, to_integer(vm, call.arg(0))?);
    if !(0.0..=100.0).contains(&places) {
        return Err(vm.throw_range_error("toFixed() digits argument must be between 0 and 100"));
    }
    if number.is_nan() || number.abs() >= 1e21 {
        return Ok(number_to_string(vm, number).into());
    }
    Ok(new_string(vm, &format::fixed(number, places as usize)).into())
}

fn to_exponential(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, places) = (this_number(vm, call)?, to_integer(vm, call.arg(0))?);
    if !number.is_finite() {
        return Ok(number_to_string(vm, number).into());
    }
    if !(0.0..=100.0).contains(&places) {
        return Err(vm.throw_range_error("toExponential() argument must be between 0 and 100"));
    }
    let places = if call.arg(0).is_undefined() { None } else { Some(places as usize) };
    Ok(new_string(vm, &format::exponential(number, places)).into())
}

fn to_precision(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, digits) = (this_number(vm, call)?, to_integer(vm, call.arg(0))?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return Ok(number_to_string(vm, number).into());
    }
    if !(1.0..=100.0).contains(&digits) {
        return Err(vm.throw_range_error("toPrecision() argument must be between 1 and 100"));
    }
    Ok(new_string(vm, &format::precision(number, digits as usize)).into())
}

fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let number = this_number(vm, call)?;
    format_number(vm, call, number).map(Value::from)
}
