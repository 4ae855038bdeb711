//! The standard's type conversions.

use crate::function::Function;
use crate::heap::Gc;
use crate::key::{IntoKey, Key};
use crate::object::{Attributes, Class, Object};
use crate::realm::Intrinsic;
use crate::string::{JsString, Units};
use crate::value::{Unpacked, Value, exact_int};
use crate::vm::{Result, Vm};

pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrimitiveHint {
    Default,
    Number,
    String,
}

#[inline(always)]
pub fn to_int32(number: f64) -> i32 {
    const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;
    if number.abs() < TWO_TO_THE_63 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

#[inline]
pub fn to_boolean(value: Value) -> bool {
    if let Some(cell) = value.as_cell() {
        return cell.cast::<JsString>().is_none_or(|text| !text.is_empty());
    }
    value.as_number().map_or(value == Value::TRUE, |number| number != 0.0 && !number.is_nan())
}

/// White space and line terminators.
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// Digits in a radix that is a power of two, rounded once. `None` if there is any other character.
pub fn parse_binary_digits(digits: &str, radix: u32) -> Option<f64> {
    let (mut mantissa, mut dropped_bits) = (0u128, 0i32);
    for digit in digits.chars() {
        let digit = u128::from(digit.to_digit(radix)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa * u128::from(radix) + digit;
        } else {
            mantissa |= u128::from(digit != 0);
            dropped_bits = dropped_bits.saturating_add(radix.ilog2() as i32);
        }
    }
    (!digits.is_empty()).then(|| mantissa as f64 * 2f64.powi(dropped_bits))
}

pub fn string_to_number(units: Units<'_>) -> f64 {
    if let Some(index) = units.as_array_index() {
        return index.into();
    }
    let Some(start) = units.iter().position(|unit| !is_space(unit)) else { return 0.0 };
    let end = units.iter().rposition(|unit| !is_space(unit)).unwrap_or(start);
    let text = units.slice(start..end + 1).to_string();
    let number = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => parse_binary_digits(&text[2..], 16),
        [b'0', b'o' | b'O', ..] => parse_binary_digits(&text[2..], 8),
        [b'0', b'b' | b'B', ..] => parse_binary_digits(&text[2..], 2),
        b"Infinity" | b"+Infinity" => Some(f64::INFINITY),
        b"-Infinity" => Some(f64::NEG_INFINITY),
        bytes if bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')) => {
            text.parse().ok()
        }
        _ => None,
    };
    number.unwrap_or(f64::NAN)
}

/// `int` in decimal, written at the end of `room`.
#[inline]
pub fn integer_digits(int: i32, room: &mut [u8; 11]) -> &[u8] {
    let (mut start, mut rest) = (room.len(), int.unsigned_abs());
    room.fill(b'-');
    while start == room.len() || rest != 0 {
        start -= 1;
        room[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    &room[start - usize::from(int < 0)..]
}

/// The class and prototype of a primitive's wrapper.
pub fn wrapper_of(value: Value) -> Option<(Class, Intrinsic)> {
    match value.unpack() {
        Unpacked::Boolean(_) => Some((Class::Boolean, Intrinsic::BooleanPrototype)),
        Unpacked::Number(_) => Some((Class::Number, Intrinsic::NumberPrototype)),
        Unpacked::String(_) => Some((Class::String, Intrinsic::StringPrototype)),
        Unpacked::Symbol(_) => Some((Class::Symbol, Intrinsic::SymbolPrototype)),
        _ => None,
    }
}

// These convert their argument, not the engine, and keep the standard's names.
#[allow(clippy::wrong_self_convention)]
impl Vm {
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: PrimitiveHint) -> Result<Value> {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Gc<Object>, hint: PrimitiveHint) -> Result<Value> {
        let Some(method) = self.get_method(object.into(), self.names.symbol_to_primitive)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let name = match hint {
            PrimitiveHint::Default => self.names.default,
            PrimitiveHint::Number => self.names.number,
            PrimitiveHint::String => self.names.string,
        };
        let result = self.call(method, object.into(), &[name.raw()])?;
        if result.is_object() {
            Err(self.throw_type_error("Cannot convert object to primitive value"))
        } else {
            Ok(result)
        }
    }

    pub fn ordinary_to_primitive(&mut self, object: Gc<Object>, hint: PrimitiveHint) -> Result<Value> {
        let (value_of, to_string) = (self.names.value_of, self.names.to_string);
        for name in if hint == PrimitiveHint::String { [to_string, value_of] } else { [value_of, to_string] } {
            let method = self.get(object, name)?;
            if method.is_callable() {
                let result = self.call(method, object.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.throw_type_error("Cannot convert object to primitive value"))
    }

    #[inline(always)]
    pub fn to_number(&mut self, value: Value) -> Result<f64> {
        value.as_number().map_or_else(|| self.convert_to_number(value), Ok)
    }

    fn convert_to_number(&mut self, value: Value) -> Result<f64> {
        match self.to_primitive(value, PrimitiveHint::Number)?.unpack() {
            Unpacked::Number(number) => Ok(number),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(value) => Ok(value.into()),
            Unpacked::String(text) => Ok(string_to_number(text.units(self))),
            Unpacked::Symbol(_) => Err(self.throw_type_error("Cannot convert a Symbol value to a number")),
            _ => Ok(f64::NAN),
        }
    }

    #[inline]
    pub fn to_int32(&mut self, value: Value) -> Result<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(&mut self, value: Value) -> Result<u32> {
        self.to_int32(value).map(|int| int as u32)
    }

    /// ToIntegerOrInfinity.
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> Result<f64> {
        if let Some(int) = value.as_int() {
            return Ok(int.into());
        }
        self.to_number(value).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    pub fn to_length(&mut self, value: Value) -> Result<u64> {
        self.to_integer(value).map(|integer| integer.clamp(0.0, MAX_SAFE_INTEGER) as u64)
    }

    /// A position as `slice` reads it: from the end if negative, clamped, `default` if `undefined`.
    pub fn to_relative_index(&mut self, value: Value, length: u64, default: u64) -> Result<u64> {
        if value.is_undefined() {
            return Ok(default);
        }
        let (index, length) = (self.to_integer(value)?, length as f64);
        Ok((if index < 0.0 { index + length } else { index }).clamp(0.0, length) as u64)
    }

    /// LengthOfArrayLike.
    pub fn length_of(&mut self, object: Gc<Object>) -> Result<u64> {
        let length = self.get(object, self.names.length)?;
        self.to_length(length)
    }

    pub fn number_to_string(&mut self, number: f64) -> Gc<JsString> {
        let Some(int) = exact_int(number) else { return self.new_string(ryu_js::Buffer::new().format(number)) };
        self.string_from_units(Units::Latin1(integer_digits(int, &mut [0; 11])))
    }

    #[inline]
    pub fn to_string(&mut self, value: Value) -> Result<Gc<JsString>> {
        value.as_string().map_or_else(|| self.convert_to_string(value), Ok)
    }

    fn convert_to_string(&mut self, value: Value) -> Result<Gc<JsString>> {
        let name = match self.to_primitive(value, PrimitiveHint::String)?.unpack() {
            Unpacked::String(text) => return Ok(text),
            Unpacked::Number(number) => return Ok(self.number_to_string(number)),
            Unpacked::Symbol(_) => return Err(self.throw_type_error("Cannot convert a Symbol value to a string")),
            Unpacked::Boolean(true) => self.names.true_,
            Unpacked::Boolean(false) => self.names.false_,
            Unpacked::Null => self.names.null,
            _ => self.names.undefined,
        };
        self.to_string(name.raw())
    }

    /// ToPropertyKey.
    #[inline]
    pub fn to_key(&mut self, value: Value) -> Result<Key> {
        if let Some(index @ 0..) = value.as_exact_int() {
            return Ok(Key::index(index as u32));
        }
        let primitive = self.to_primitive(value, PrimitiveHint::String)?;
        match primitive.as_symbol() {
            Some(symbol) => Ok(symbol.into()),
            None => Ok(self.to_string(primitive)?.into_key(self)),
        }
    }

    #[inline]
    pub fn to_object(&mut self, value: Value) -> Result<Gc<Object>> {
        if let Some(object) = value.as_object() {
            return Ok(object);
        }
        let Some((_, prototype)) = wrapper_of(value) else {
            return Err(self.throw_type_error("Cannot convert undefined or null to object"));
        };
        let prototype = self.intrinsic(prototype);
        self.new_wrapper(value, prototype)
    }

    /// The object form of a boolean, number, string or symbol.
    pub fn new_wrapper(&mut self, primitive: Value, prototype: Gc<Object>) -> Result<Gc<Object>> {
        let (class, _) = wrapper_of(primitive).expect("only these primitives have wrappers");
        let wrapper = self.new_instance(class, Some(prototype));
        wrapper.set_internal(self, 0, primitive);
        if let Some(text) = primitive.as_string() {
            self.define_value(wrapper, self.names.length, text.len(), Attributes::NONE)?;
        }
        Ok(wrapper)
    }

    pub fn require_callable(&mut self, value: Value) -> Result<Gc<Function>> {
        value.as_function().ok_or_else(|| {
            let shown = self.describe_quoted(value);
            self.throw_type_error(format!("{shown} is not a function"))
        })
    }

    /// A value as an error message shows it. This runs no JavaScript.
    pub fn describe(&mut self, value: Value) -> String {
        const MOST: usize = 200;
        match value.unpack() {
            Unpacked::String(text) => text.units(self).slice(0..text.len().min(MOST)).to_string(),
            Unpacked::Object(object) if matches!(object.class(), Class::Array | Class::RegExp | Class::Date) => {
                format!("[object {:?}]", object.class())
            }
            Unpacked::Object(object) => match object.cast::<Function>() {
                Some(function) => function.info().source_text().chars().take(MOST).collect(),
                None => self.constructor_name(object).map_or("[object Object]".to_owned(), |name| format!("#<{name}>")),
            },
            _ => format!("{value:?}"),
        }
    }

    /// As `describe`, with a string in quotes.
    pub fn describe_quoted(&mut self, value: Value) -> String {
        let quote = if value.is_string() { "\"" } else { "" };
        format!("{quote}{}{quote}", self.describe(value))
    }

    /// The name of the object's `constructor`, found without running JavaScript.
    pub fn constructor_name(&mut self, object: Gc<Object>) -> Option<Gc<JsString>> {
        let constructor = self.lookup(object, self.names.constructor)?.1.value.as_function()?;
        self.get_own(constructor.upcast(), self.names.name)?.value.as_string().filter(|name| !name.is_empty())
    }
}
