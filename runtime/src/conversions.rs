//! The standard's type conversions.

use crate::bigint::{self, BigInt};
use crate::call::MAX_ARGUMENTS;
use crate::heap::{Gc, Kind};
use crate::intrinsic::Intrinsic;
use crate::key::{IntoKey, Key};
use crate::object::{self, Attributes, Class, Object, Unpacked, ValueList, define_value, get_method, new_instance};
use crate::string::{JsString, Units, integer_digits, is_space, new_string, string_from_units, string_to_number};
use crate::value::{Value, double_to_int32, exact_int};
use crate::vm::{Result, Vm};

pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrimitiveHint {
    Default,
    Number,
    String,
}

#[inline]
pub fn to_boolean(value: Value) -> bool {
    match value.as_heap_ref().map(|object| object.kind()) {
        Some(Kind::String) => value.as_string().is_some_and(|text| !text.is_empty()),
        Some(Kind::BigInt) => value.as_bigint().is_some_and(|bigint| !bigint.is_zero()),
        Some(_) => true,
        None => value.as_number().map_or(value == Value::TRUE, |number| number != 0.0 && !number.is_nan()),
    }
}

/// The class and prototype of a primitive's wrapper.
pub fn wrapper_of(value: Value) -> Option<(Class, Intrinsic)> {
    match value.unpack() {
        Unpacked::Boolean(_) => Some((Class::Boolean, Intrinsic::BooleanPrototype)),
        Unpacked::Number(_) => Some((Class::Number, Intrinsic::NumberPrototype)),
        Unpacked::BigInt(_) => Some((Class::BigInt, Intrinsic::BigIntPrototype)),
        Unpacked::String(_) => Some((Class::String, Intrinsic::StringPrototype)),
        Unpacked::Symbol(_) => Some((Class::Symbol, Intrinsic::SymbolPrototype)),
        _ => None,
    }
}

#[inline]
pub fn to_primitive(vm: &mut Vm, value: Value, hint: PrimitiveHint) -> Result<Value> {
    value.as_object().map_or(Ok(value), |object| object_to_primitive(vm, object, hint))
}

fn object_to_primitive(vm: &mut Vm, object: Gc<Object>, hint: PrimitiveHint) -> Result<Value> {
    let Some(method) = get_method(vm, object.into(), vm.names.symbol_to_primitive)? else {
        return ordinary_to_primitive(vm, object, hint);
    };
    let name = match hint {
        PrimitiveHint::Default => vm.names.default,
        PrimitiveHint::Number => vm.names.number,
        PrimitiveHint::String => vm.names.string,
    };
    let result = vm.call(method, object.into(), &[name.raw()])?;
    if result.is_object() { Err(vm.throw_type_error("Cannot convert object to primitive value")) } else { Ok(result) }
}

pub fn ordinary_to_primitive(vm: &mut Vm, object: Gc<Object>, hint: PrimitiveHint) -> Result<Value> {
    let (value_of, to_string) = (vm.names.value_of, vm.names.to_string);
    for name in if hint == PrimitiveHint::String { [to_string, value_of] } else { [value_of, to_string] } {
        let method = object::get(vm, object, name)?;
        if method.is_callable() {
            let result = vm.call(method, object.into(), &[])?;
            if !result.is_object() {
                return Ok(result);
            }
        }
    }
    Err(vm.throw_type_error("Cannot convert object to primitive value"))
}

#[inline(always)]
pub fn to_number(vm: &mut Vm, value: Value) -> Result<f64> {
    value.as_number().map_or_else(|| convert_to_number(vm, value), Ok)
}

fn convert_to_number(vm: &mut Vm, value: Value) -> Result<f64> {
    match to_primitive(vm, value, PrimitiveHint::Number)?.unpack() {
        Unpacked::Number(number) => Ok(number),
        Unpacked::Null => Ok(0.0),
        Unpacked::Boolean(value) => Ok(value.into()),
        Unpacked::String(text) => Ok(string_to_number(text.units(vm))),
        Unpacked::Symbol(_) => Err(vm.throw_type_error("Cannot convert a Symbol value to a number")),
        Unpacked::BigInt(_) => Err(vm.throw_type_error("Cannot convert a BigInt value to a number")),
        _ => Ok(f64::NAN),
    }
}

/// A number or a BigInt.
#[inline]
pub fn to_numeric(vm: &mut Vm, value: Value) -> Result<Value> {
    let value = to_primitive(vm, value, PrimitiveHint::Number)?;
    if value.is_number() || value.as_bigint().is_some() { Ok(value) } else { to_number(vm, value).map(Value::from) }
}

#[inline]
pub fn to_bigint(vm: &mut Vm, value: Value) -> Result<Gc<BigInt>> {
    value.as_bigint().map_or_else(|| convert_to_bigint(vm, value), Ok)
}

fn convert_to_bigint(vm: &mut Vm, value: Value) -> Result<Gc<BigInt>> {
    let value = to_primitive(vm, value, PrimitiveHint::Number)?;
    let converted = match value.unpack() {
        Unpacked::BigInt(bigint) => Some(bigint),
        Unpacked::Boolean(truth) => Some(bigint::from_u64(vm, truth.into())),
        Unpacked::String(text) => parse_bigint(vm, text)?,
        _ => None,
    };
    converted.ok_or_else(|| {
        let message = format!("Cannot convert {} to a BigInt", vm.describe(value));
        if value.is_string() { vm.throw_syntax_error(message) } else { vm.throw_type_error(message) }
    })
}

/// StringToBigInt.
pub fn parse_bigint(vm: &mut Vm, text: Gc<JsString>) -> Result<Option<Gc<BigInt>>> {
    let units = text.units(vm);
    let start = units.iter().position(|unit| !is_space(unit)).unwrap_or(0);
    let end = units.iter().rposition(|unit| !is_space(unit)).map_or(0, |last| last + 1);
    let text = units.slice(start..end).to_string();
    bigint::parse(vm, &text)
}

#[inline]
pub fn to_int32(vm: &mut Vm, value: Value) -> Result<i32> {
    value.as_int().map_or_else(|| to_number(vm, value).map(double_to_int32), Ok)
}

#[inline]
pub fn to_uint32(vm: &mut Vm, value: Value) -> Result<u32> {
    to_int32(vm, value).map(|int| int as u32)
}

/// ToIntegerOrInfinity.
#[inline]
pub fn to_integer(vm: &mut Vm, value: Value) -> Result<f64> {
    if let Some(int) = value.as_int() {
        return Ok(int.into());
    }
    to_number(vm, value).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
}

/// ToIndex. A `{}` in the message stands for the value.
#[inline]
pub fn to_index(vm: &mut Vm, value: Value, message: &str) -> Result<usize> {
    let index = to_integer(vm, value)?;
    if (0.0..=MAX_SAFE_INTEGER).contains(&index) {
        return Ok(index as usize);
    }
    let shown = vm.describe(value);
    Err(vm.throw_range_error(message.replace("{}", &shown)))
}

pub fn to_length(vm: &mut Vm, value: Value) -> Result<u64> {
    to_integer(vm, value).map(|integer| integer.clamp(0.0, MAX_SAFE_INTEGER) as u64)
}

/// A position as `slice` reads it: from the end if negative, clamped, `default` if `undefined`.
pub fn to_relative_index(vm: &mut Vm, value: Value, length: u64, default: u64) -> Result<u64> {
    if value.is_undefined() {
        return Ok(default);
    }
    let (index, length) = (to_integer(vm, value)?, length as f64);
    Ok((if index < 0.0 { index + length } else { index }).clamp(0.0, length) as u64)
}

/// LengthOfArrayLike.
pub fn length_of(vm: &mut Vm, object: Gc<Object>) -> Result<u64> {
    if let Some(array) = object.cast::<object::Array>() {
        return Ok(array.length().into());
    }
    let length = object::get(vm, object, vm.names.length)?;
    to_length(vm, length)
}

pub fn number_to_string(vm: &mut Vm, number: f64) -> Gc<JsString> {
    let Some(int) = exact_int(number) else { return new_string(vm, ryu_js::Buffer::new().format(number)) };
    int_to_string(vm, int)
}

#[inline(never)]
fn int_to_string(vm: &mut Vm, int: i32) -> Gc<JsString> {
    vm.numerals.get(int as usize).copied().flatten().unwrap_or_else(|| {
        let text = string_from_units(vm, Units::Latin1(integer_digits(int, &mut [0; 11])));
        vm.numerals.get_mut(int as usize).into_iter().for_each(|known| *known = Some(text));
        text
    })
}

pub fn bigint_to_string(vm: &mut Vm, value: Gc<BigInt>, radix: u32) -> Result<Gc<JsString>> {
    let text = bigint::to_text(vm, value, radix)?;
    vm.reserve(text.len())?;
    Ok(new_string(vm, &text))
}

#[inline]
pub fn to_string(vm: &mut Vm, value: Value) -> Result<Gc<JsString>> {
    match (value.as_string(), value.as_int()) {
        (Some(text), _) => Ok(text),
        (_, Some(int)) => Ok(int_to_string(vm, int)),
        _ => convert_to_string(vm, value),
    }
}

fn convert_to_string(vm: &mut Vm, value: Value) -> Result<Gc<JsString>> {
    let name = match to_primitive(vm, value, PrimitiveHint::String)?.unpack() {
        Unpacked::String(text) => return Ok(text),
        Unpacked::Number(number) => return Ok(number_to_string(vm, number)),
        Unpacked::BigInt(bigint) => return bigint_to_string(vm, bigint, 10),
        Unpacked::Symbol(_) => return Err(vm.throw_type_error("Cannot convert a Symbol value to a string")),
        Unpacked::Boolean(true) => vm.names.true_,
        Unpacked::Boolean(false) => vm.names.false_,
        Unpacked::Null => vm.names.null,
        _ => vm.names.undefined,
    };
    to_string(vm, name.raw())
}

/// ToPropertyKey.
#[inline]
pub fn to_key(vm: &mut Vm, value: Value) -> Result<Key> {
    if let Some(index @ 0..) = value.as_exact_int() {
        return Ok(Key::index(index as u32));
    }
    let primitive = if value.is_object() { to_primitive(vm, value, PrimitiveHint::String)? } else { value };
    match primitive.as_symbol() {
        Some(symbol) => Ok(symbol.into()),
        None => Ok(to_string(vm, primitive)?.into_key(vm)),
    }
}

#[inline]
pub fn to_object(vm: &mut Vm, value: Value) -> Result<Gc<Object>> {
    if let Some(object) = value.as_object() {
        return Ok(object);
    }
    let Some((_, prototype)) = wrapper_of(value) else {
        return Err(vm.throw_type_error("Cannot convert undefined or null to object"));
    };
    let prototype = vm.intrinsic(prototype);
    new_wrapper(vm, value, prototype)
}

/// The object form of a primitive other than `null` and `undefined`.
pub fn new_wrapper(vm: &mut Vm, primitive: Value, prototype: Gc<Object>) -> Result<Gc<Object>> {
    let (class, _) = wrapper_of(primitive).expect("only these primitives have wrappers");
    let wrapper = new_instance(vm, class, Some(prototype));
    wrapper.set_internal(vm, 0, primitive);
    if let Some(text) = primitive.as_string() {
        define_value(vm, wrapper, vm.names.length, text.len(), Attributes::NONE)?;
    }
    Ok(wrapper)
}

/// CreateListFromArrayLike, for the arguments of a call.
pub fn argument_list(vm: &mut Vm, list: Value) -> Result<ValueList> {
    let Some(list) = list.as_object() else {
        return Err(vm.throw_type_error("CreateListFromArrayLike called on non-object"));
    };
    let length = length_of(vm, list)?;
    if length > MAX_ARGUMENTS as u64 {
        return Err(vm.throw_stack_overflow());
    }
    let mut values = ValueList::new();
    for index in 0..length as u32 {
        let fast = list.fast_element(index);
        let value = if fast.is_hole() { object::get(vm, list, index)? } else { fast };
        values.push(vm, value);
    }
    Ok(values)
}
