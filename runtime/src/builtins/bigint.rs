//! `BigInt`.

use super::locale::format_bigint;
use super::number::to_radix;
use super::support::{constructor, tag, unwrapped};
use crate::bigint::{self, BigInt};
use crate::builtins::prelude::*;
use crate::conversions::{PrimitiveHint, bigint_to_string, to_bigint, to_index, to_primitive};
use crate::realm::Member::Method;

pub static BIGINT: Spec = Spec::function(
    Shape::Constructor("BigInt", 1, convert, Intrinsic::BigIntPrototype),
    &[&[
        known(RuntimeFn::BigIntAsUintN, &Method("asUintN", 2, |vm, call| wrap(vm, call, false))),
        known(RuntimeFn::BigIntAsIntN, &Method("asIntN", 2, |vm, call| wrap(vm, call, true))),
    ]],
);

pub static BIGINT_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::BigInt),
    Method("toLocaleString", 0, to_locale_string),
    Method("toString", 0, to_string),
    Method("valueOf", 0, |vm, call| this_bigint(vm, call).map(Value::from)),
    tag("BigInt"),
]]);

fn convert(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.new_target.is_undefined() {
        return Err(vm.throw_type_error("BigInt is not a constructor"));
    }
    let value = to_primitive(vm, call.arg(0), PrimitiveHint::Number)?;
    if let Some(int) = value.as_int() {
        return Ok(bigint::from_i64(vm, int.into()).into());
    }
    let Some(number) = value.as_number() else { return to_bigint(vm, value).map(Value::from) };
    if number.fract() != 0.0 {
        let message = format!("The number {value:?} cannot be converted to a BigInt because it is not an integer");
        return Err(vm.throw_range_error(message));
    }
    Ok(bigint::from_f64(vm, number).into())
}

fn wrap(vm: &mut Vm, call: &Call<'_>, signed: bool) -> Result<Value> {
    let bits = to_index(vm, call.arg(0), "Invalid value: not (convertible to) a safe integer")?;
    let value = to_bigint(vm, call.arg(1))?;
    bigint::wrap(vm, bits as u64, value, signed).map(Value::from)
}

fn this_bigint(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<BigInt>> {
    unwrapped(call.this, Class::BigInt).as_bigint().ok_or_else(|| {
        vm.throw_type_error(format!("BigInt.prototype.{} requires that 'this' be a BigInt", call.callee.info().name))
    })
}

fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let value = this_bigint(vm, call)?;
    format_bigint(vm, call, value).map(Value::from)
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (value, radix) = (this_bigint(vm, call)?, to_radix(vm, call.arg(0))?);
    bigint_to_string(vm, value, radix).map(Value::from)
}
