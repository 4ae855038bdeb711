//! What the operators mean. The interpreter, the constant folder and slow paths all come here.

use std::cmp::Ordering;

use crate::bytecode::{BinaryOp, CompareOp, Test};
use crate::conversions::{PrimitiveHint, to_boolean, to_int32};
use crate::heap::Gc;
use crate::object::{Array, Object};
use crate::string::JsString;
use crate::value::{Unpacked, Value};
use crate::vm::{Result, Vm};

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
        BinaryOp::And => (to_int32(a) & to_int32(b)).into(),
        BinaryOp::Or => (to_int32(a) | to_int32(b)).into(),
        BinaryOp::Xor => (to_int32(a) ^ to_int32(b)).into(),
        BinaryOp::Shl => to_int32(a).wrapping_shl(to_int32(b) as u32).into(),
        BinaryOp::Sar => to_int32(a).wrapping_shr(to_int32(b) as u32).into(),
        BinaryOp::Shr => (to_int32(a) as u32).wrapping_shr(to_int32(b) as u32).into(),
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

impl Vm {
    pub fn binary(&mut self, op: BinaryOp, mut a: Value, mut b: Value) -> Result<Value> {
        if op == BinaryOp::Add {
            a = self.to_primitive(a, PrimitiveHint::Default)?;
            b = self.to_primitive(b, PrimitiveHint::Default)?;
            if a.is_string() || b.is_string() {
                let (left, right) = (self.to_string(a)?, self.to_string(b)?);
                return self.concat(left, right).map(Value::from);
            }
        }
        Ok(Value::number(arithmetic(op, self.to_number(a)?, self.to_number(b)?)))
    }

    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Result<bool> {
        match op {
            CompareOp::StrictEqual => return Ok(self.strict_equals(a, b)),
            CompareOp::Equal => return self.loose_equals(a, b),
            _ => {}
        }
        let (a, b) = (self.to_primitive(a, PrimitiveHint::Number)?, self.to_primitive(b, PrimitiveHint::Number)?);
        let order = match (a.as_string(), b.as_string()) {
            (Some(a), Some(b)) => Some(a.units(self).cmp(&b.units(self))),
            _ => self.to_number(a)?.partial_cmp(&self.to_number(b)?),
        };
        Ok(holds(op, order))
    }

    #[inline]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> bool {
        if let Some(number) = a.as_number() {
            return b.as_number() == Some(number);
        }
        a == b || a.as_string().zip(b.as_string()).is_some_and(|(a, b)| self.strings_equal(a, b))
    }

    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        self.strict_equals(a, b) || [a, b].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => Value::double(a) == Value::double(b),
            _ => self.strict_equals(a, b),
        }
    }

    pub fn loose_equals(&mut self, a: Value, b: Value) -> Result<bool> {
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        }
        if a.is_object() != b.is_object() {
            let (a, b) = (self.to_primitive(a, PrimitiveHint::Default)?, self.to_primitive(b, PrimitiveHint::Default)?);
            return self.loose_equals(a, b);
        }
        if a.is_object() || (a.is_string() && b.is_string()) || a.as_symbol().or(b.as_symbol()).is_some() {
            return Ok(self.strict_equals(a, b));
        }
        Ok(self.to_number(a)? == self.to_number(b)?)
    }

    pub fn type_of(&self, value: Value) -> Gc<JsString> {
        let names = &self.names;
        let name = match value.unpack() {
            Unpacked::Undefined | Unpacked::Internal => names.undefined,
            Unpacked::Boolean(_) => names.boolean,
            Unpacked::Number(_) => names.number,
            Unpacked::String(_) => names.string,
            Unpacked::Symbol(_) => names.symbol,
            Unpacked::Object(_) if value.is_callable() => names.function,
            Unpacked::Object(_) | Unpacked::Null => names.object,
        };
        name.as_string().expect("these names are strings")
    }

    #[inline(always)]
    pub fn test(&self, test: Test, value: Value) -> bool {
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
            Test::Callable => value.is_callable(),
            Test::TypeofObject => value.is_null() || (value.is_object() && !value.is_callable()),
            Test::Object => value.is_object(),
            Test::Array => value.cast::<Array>().is_some(),
            Test::PlainArray => {
                value.as_object().is_some_and(|array| array.map().is_plain_array)
                    && self.protectors.array_builtins.is_intact()
            }
        }
    }

    /// InstanceofOperator.
    pub fn instance_of(&mut self, value: Value, constructor: Value) -> Result<bool> {
        if !constructor.is_object() {
            return Err(self.throw_type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match self.get_method(constructor, self.names.symbol_has_instance)? {
            Some(method) => self.call(method, constructor, &[value]).map(to_boolean),
            None if constructor.is_callable() => self.ordinary_has_instance(constructor, value),
            None => Err(self.throw_type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    pub fn ordinary_has_instance(&mut self, constructor: Value, value: Value) -> Result<bool> {
        let Some(function) = constructor.as_function() else { return Ok(false) };
        if let Some(bound) = function.bound() {
            self.check_stack()?;
            return self.instance_of(value, bound.target.into());
        }
        let Some(object) = value.as_object() else { return Ok(false) };
        let prototype = self.get(function.upcast(), self.names.prototype)?;
        let Some(prototype) = prototype.as_object() else {
            let shown = self.describe(prototype);
            return Err(
                self.throw_type_error(format!("Function has non-object prototype '{shown}' in instanceof check"))
            );
        };
        Ok(inherits_from(object, prototype))
    }
}

#[inline]
pub fn inherits_from(object: Gc<Object>, prototype: Gc<Object>) -> bool {
    std::iter::successors(object.prototype(), |link| link.prototype()).any(|link| link == prototype)
}
