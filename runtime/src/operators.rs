//! What the operators mean. The interpreter, the constant folder and slow paths all come here.

use std::cmp::Ordering;

use crate::bigint::{self, BigInt};
use crate::bytecode::{BinaryOp, CompareOp, Test};
use crate::conversions::{PrimitiveHint, parse_bigint, to_boolean, to_number, to_numeric, to_primitive, to_string};
use crate::function::BuiltinId;
use crate::object::{self, Array, Object, Unpacked, get_method};
use crate::string::{self, JsString, strings_equal};
use crate::value::double_to_int32;
use crate::vm::{RuntimeFn, prelude::*};

/// An operator of one operand, which is a number or a BigInt once it is converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum NumericOp {
    ToNumeric,
    Negate,
    BitNot,
    Increment,
    Decrement,
}

#[inline]
pub fn remainder(a: f64, b: f64) -> f64 {
    // Integer division is many times faster than the general algorithm.
    let (dividend, divisor) = (a as i64, b as i64);
    let exact = |int: i64, number: f64| (1..i64::MAX).contains(&int) && int as f64 == number;
    if exact(dividend, a) && exact(divisor, b) { (dividend % divisor) as f64 } else { a % b }
}

pub fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        // `powf` may break a tie the other way than the product that the optimizer uses.
        2.0 => base * base,
        0.5 if base > 0.0 => base.sqrt(),
        _ if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// `Math.round`.
#[inline]
pub fn round(number: f64) -> f64 {
    let up = number.ceil();
    if up - 0.5 > number { up - 1.0 } else { up }
}

#[inline(always)]
pub fn arithmetic(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Mod => remainder(a, b),
        BinaryOp::Pow => power(a, b),
        BinaryOp::And => (double_to_int32(a) & double_to_int32(b)).into(),
        BinaryOp::Or => (double_to_int32(a) | double_to_int32(b)).into(),
        BinaryOp::Xor => (double_to_int32(a) ^ double_to_int32(b)).into(),
        BinaryOp::Shl => double_to_int32(a).wrapping_shl(double_to_int32(b) as u32).into(),
        BinaryOp::Sar => double_to_int32(a).wrapping_shr(double_to_int32(b) as u32).into(),
        BinaryOp::Shr => (double_to_int32(a) as u32).wrapping_shr(double_to_int32(b) as u32).into(),
    }
}

/// Whether `op` holds of operands in this order, which is `None` if either is NaN.
#[inline(always)]
pub fn holds(op: CompareOp, order: Option<Ordering>) -> bool {
    order.is_some_and(|order| match op {
        CompareOp::Less => order.is_lt(),
        CompareOp::LessEqual => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterEqual => order.is_ge(),
        CompareOp::Equal | CompareOp::StrictEqual => order.is_eq(),
    })
}

pub fn binary(vm: &mut Vm, op: BinaryOp, mut a: Value, mut b: Value) -> Result<Value> {
    if let (Some(a), Some(b)) = (a.as_bigint(), b.as_bigint()) {
        return bigint_arithmetic(vm, op, a, b).map(Value::from);
    }
    if op == BinaryOp::Add {
        a = to_primitive(vm, a, PrimitiveHint::Default)?;
        b = to_primitive(vm, b, PrimitiveHint::Default)?;
        if a.is_string() || b.is_string() {
            let (left, right) = (to_string(vm, a)?, to_string(vm, b)?);
            return string::concat(vm, left, right).map(Value::from);
        }
    }
    let (a, b) = (to_numeric(vm, a)?, to_numeric(vm, b)?);
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => Ok(Value::number(arithmetic(op, a, b))),
        (None, None) => binary(vm, op, a, b),
        _ => Err(vm.throw_type_error("Cannot mix BigInt and other types, use explicit conversions")),
    }
}

#[inline]
pub fn bigint_arithmetic(vm: &mut Vm, op: BinaryOp, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    match op {
        BinaryOp::Add => bigint::add(vm, a, b),
        BinaryOp::Sub => bigint::subtract(vm, a, b),
        BinaryOp::Mul => bigint::multiply(vm, a, b),
        BinaryOp::Div => bigint::divide(vm, a, b),
        BinaryOp::Mod => bigint::remainder(vm, a, b),
        BinaryOp::Pow => bigint::power(vm, a, b),
        BinaryOp::And => bigint::and(vm, a, b),
        BinaryOp::Or => bigint::or(vm, a, b),
        BinaryOp::Xor => bigint::xor(vm, a, b),
        BinaryOp::Shl => bigint::shift_left(vm, a, b),
        BinaryOp::Sar => bigint::shift_right(vm, a, b),
        BinaryOp::Shr => Err(vm.throw_type_error("BigInts have no unsigned right shift, use >> instead")),
    }
}

pub fn unary(vm: &mut Vm, op: NumericOp, value: Value) -> Result<Value> {
    let value = to_numeric(vm, value)?;
    let (op, constant) = match op {
        NumericOp::ToNumeric => return Ok(value),
        NumericOp::Negate => (BinaryOp::Mul, -1),
        NumericOp::BitNot => (BinaryOp::Xor, -1),
        NumericOp::Increment => (BinaryOp::Add, 1),
        NumericOp::Decrement => (BinaryOp::Sub, 1),
    };
    let constant = if value.is_number() { Value::int(constant) } else { bigint::from_i64(vm, constant.into()).into() };
    binary(vm, op, value, constant)
}

pub fn compare(vm: &mut Vm, op: CompareOp, a: Value, b: Value) -> Result<bool> {
    match op {
        CompareOp::StrictEqual => return Ok(strict_equals(vm, a, b)),
        CompareOp::Equal => return loose_equals(vm, a, b),
        _ => {}
    }
    let (a, b) = (to_primitive(vm, a, PrimitiveHint::Number)?, to_primitive(vm, b, PrimitiveHint::Number)?);
    Ok(holds(op, order_of_primitives(vm, a, b)?))
}

fn order_of_primitives(vm: &mut Vm, a: Value, b: Value) -> Result<Option<Ordering>> {
    if let (Some(a), Some(b)) = (a.as_string(), b.as_string()) {
        return Ok(Some(a.units(vm).cmp(&b.units(vm))));
    }
    match (a.as_bigint(), b.as_bigint()) {
        (Some(a), Some(b)) => Ok(Some(bigint::compare(&a, &b))),
        (Some(a), None) => order_of_bigint(vm, a, b),
        (None, Some(b)) => Ok(order_of_bigint(vm, b, a)?.map(Ordering::reverse)),
        (None, None) => Ok(to_number(vm, a)?.partial_cmp(&to_number(vm, b)?)),
    }
}

fn order_of_bigint(vm: &mut Vm, a: Gc<BigInt>, b: Value) -> Result<Option<Ordering>> {
    if let Some(text) = b.as_string() {
        return Ok(parse_bigint(vm, text)?.map(|b| bigint::compare(&a, &b)));
    }
    let b = to_number(vm, b)?;
    Ok(bigint::compare_with_number(vm, &a, b))
}

#[inline]
pub fn strict_equals(vm: &mut Vm, a: Value, b: Value) -> bool {
    if let Some(number) = a.as_number() {
        return b.as_number() == Some(number);
    }
    if let (Some(a), Some(b)) = (a.as_string(), b.as_string()) {
        return strings_equal(vm, a, b);
    }
    a == b || a.as_bigint().zip(b.as_bigint()).is_some_and(|(a, b)| bigint::equal(&a, &b))
}

pub fn same_value_zero(vm: &mut Vm, a: Value, b: Value) -> bool {
    strict_equals(vm, a, b) || [a, b].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
}

pub fn same_value(vm: &mut Vm, a: Value, b: Value) -> bool {
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => Value::double(a) == Value::double(b),
        _ => strict_equals(vm, a, b),
    }
}

pub fn loose_equals(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    if a.is_nullish() || b.is_nullish() {
        return Ok(a.is_nullish() && b.is_nullish());
    }
    if a.is_object() != b.is_object() {
        let (a, b) = (to_primitive(vm, a, PrimitiveHint::Default)?, to_primitive(vm, b, PrimitiveHint::Default)?);
        return loose_equals(vm, a, b);
    }
    if a.is_object() || (a.is_string() && b.is_string()) || a.as_symbol().or(b.as_symbol()).is_some() {
        return Ok(strict_equals(vm, a, b));
    }
    Ok(order_of_primitives(vm, a, b)? == Some(Ordering::Equal))
}

pub fn type_of(vm: &Vm, value: Value) -> Gc<JsString> {
    let names = &vm.names;
    let name = match value.unpack() {
        Unpacked::Undefined | Unpacked::Internal => names.undefined,
        Unpacked::Boolean(_) => names.boolean,
        Unpacked::Number(_) => names.number,
        Unpacked::String(_) => names.string,
        Unpacked::Symbol(_) => names.symbol,
        Unpacked::BigInt(_) => names.bigint,
        Unpacked::Object(_) if value.is_callable() => names.function,
        Unpacked::Object(_) | Unpacked::Null => names.object,
    };
    name.as_string().expect("these names are strings")
}

#[inline(always)]
pub fn test(vm: &Vm, test: Test, value: Value) -> bool {
    match test {
        Test::Truthy => to_boolean(value),
        Test::Undefined => value.is_undefined(),
        Test::Null => value.is_null(),
        Test::Nullish => value.is_nullish(),
        Test::Hole => value.is_hole(),
        Test::Boolean => value.as_boolean().is_some(),
        Test::Number => value.is_number(),
        Test::String => value.is_string(),
        Test::Symbol => value.as_symbol().is_some(),
        Test::BigInt => value.as_bigint().is_some(),
        Test::Callable => value.is_callable(),
        Test::TypeofObject => value.is_null() || (value.is_object() && !value.is_callable()),
        Test::Object => value.is_object(),
        Test::Array => value.cast::<Array>().is_some(),
        Test::PlainArray => {
            value.as_object().is_some_and(|array| array.map().is_plain_array)
                && vm.protectors.array_builtins.is_intact()
        }
    }
}

/// InstanceofOperator.
pub fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Result<bool> {
    if !constructor.is_object() {
        return Err(vm.throw_type_error("Right-hand side of 'instanceof' is not an object"));
    }
    match get_method(vm, constructor, vm.names.symbol_has_instance)? {
        Some(method) if is_ordinary_has_instance(method) => ordinary_has_instance(vm, constructor, value),
        Some(method) => vm.call(method, constructor, &[value]).map(to_boolean),
        None if constructor.is_callable() => ordinary_has_instance(vm, constructor, value),
        None => Err(vm.throw_type_error("Right-hand side of 'instanceof' is not callable")),
    }
}

pub fn is_ordinary_has_instance(method: Value) -> bool {
    method.as_function().and_then(|it| it.info().builtin_id()) == Some(BuiltinId::Row(RuntimeFn::FunctionHasInstance))
}

pub fn ordinary_has_instance(vm: &mut Vm, constructor: Value, value: Value) -> Result<bool> {
    let Some(function) = constructor.as_function() else { return Ok(false) };
    if let Some(bound) = function.bound() {
        vm.check_stack()?;
        return instance_of(vm, value, bound.target.into());
    }
    let Some(object) = value.as_object() else { return Ok(false) };
    let prototype = object::get(vm, function.upcast(), vm.names.prototype)?;
    let Some(prototype) = prototype.as_object() else {
        let shown = vm.describe(prototype);
        return Err(vm.throw_type_error(format!("Function has non-object prototype '{shown}' in instanceof check")));
    };
    object::has_in_chain(vm, object, prototype)
}

/// As the maps have it: no proxy is asked.
#[inline]
pub fn inherits_from(object: Gc<Object>, prototype: Gc<Object>) -> bool {
    std::iter::successors(object.prototype(), |link| link.prototype()).any(|link| link == prototype)
}
