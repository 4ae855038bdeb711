//! `Number`.

mod format;

use super::global_functions::{PARSE_FLOAT, PARSE_INT};
use super::locale::require_default_locale;
use crate::builtins::support::{constructor, unwrapped};
use crate::call::Call;
use crate::conversions::MAX_SAFE_INTEGER;
use crate::object::Class;
use crate::realm::{Intrinsic, Member, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static NUMBER: Spec = Spec::function(
    Shape::Constructor("Number", 1, construct, Intrinsic::NumberPrototype),
    &[&[
        Member::Method("isFinite", 1, |_, call| test(call, f64::is_finite)),
        Member::Method("isInteger", 1, |_, call| test(call, |number| number.fract() == 0.0)),
        Member::Method("isNaN", 1, |_, call| test(call, f64::is_nan)),
        Member::Method("isSafeInteger", 1, |_, call| {
            test(call, |number| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER)
        }),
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
    let number = Value::from(if call.args.is_empty() { 0.0 } else { vm.to_number(call.arg(0))? });
    if call.new_target.is_undefined() {
        return Ok(number);
    }
    let prototype = vm.prototype_from(call.new_target, Intrinsic::NumberPrototype)?;
    vm.new_wrapper(number, prototype).map(Value::from)
}

fn test(call: &Call<'_>, holds: impl Fn(f64) -> bool) -> Result<Value> {
    Ok(call.arg(0).as_number().is_some_and(holds).into())
}

fn this_number(vm: &mut Vm, call: &Call<'_>) -> Result<f64> {
    unwrapped(call.this, Class::Number).as_number().ok_or_else(|| {
        vm.throw_type_error(format!("Number.prototype.{} requires that 'this' be a Number", call.callee.info().name))
    })
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let number = this_number(vm, call)?;
    let radix = if call.arg(0).is_undefined() { 10.0 } else { vm.to_integer(call.arg(0))? };
    if !(2.0..=36.0).contains(&radix) {
        return Err(vm.throw_range_error("toString() radix argument must be between 2 and 36"));
    }
    if radix == 10.0 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(vm.new_string(&format::radix(number, radix as u32)).into())
}

fn to_fixed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, places) = (this_number(vm, call)?, vm.to_integer(call.arg(0))?);
    if !(0.0..=100.0).contains(&places) {
        return Err(vm.throw_range_error("toFixed() digits argument must be between 0 and 100"));
    }
    if number.is_nan() || number.abs() >= 1e21 {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(vm.new_string(&format::fixed(number, places as usize)).into())
}

fn to_exponential(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, places) = (this_number(vm, call)?, vm.to_integer(call.arg(0))?);
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    if !(0.0..=100.0).contains(&places) {
        return Err(vm.throw_range_error("toExponential() argument must be between 0 and 100"));
    }
    let places = (!call.arg(0).is_undefined()).then_some(places as usize);
    Ok(vm.new_string(&format::exponential(number, places)).into())
}

fn to_precision(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (number, digits) = (this_number(vm, call)?, vm.to_integer(call.arg(0))?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    if !(1.0..=100.0).contains(&digits) {
        return Err(vm.throw_range_error("toPrecision() argument must be between 1 and 100"));
    }
    Ok(vm.new_string(&format::precision(number, digits as usize)).into())
}

fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let number = this_number(vm, call)?;
    require_default_locale(vm, call, 0)?;
    Ok(vm.new_string(&format::grouped(number)).into())
}
