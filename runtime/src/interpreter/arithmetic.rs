//! Operators on the values that need no conversion. Each records its hint, or gives `None`.

use crate::bigint;
use crate::bytecode::{BinaryOp, CompareOp};
use crate::conversions::to_boolean;
use crate::feedback::{Hint, Ip};
use crate::operators::arithmetic;
use crate::value::{Value, double_to_int32};

#[inline(always)]
fn ints(a: Value, b: Value) -> Option<(i32, i32)> {
    if a.bits() & b.bits() >= Value::INT_TAG { Some((a.bits() as i32, b.bits() as i32)) } else { None }
}

/// Two numbers that are not both int32s.
#[inline(always)]
fn doubles(ip: Ip, a: Value, b: Value) -> Option<(f64, f64)> {
    let unbox = |value: Value| f64::from_bits(value.bits().wrapping_sub(Value::DOUBLE_OFFSET));
    if !a.is_number() || !b.is_number() {
        return None;
    }
    let mixed = Hint::INT.or(Hint::DOUBLE);
    let (hint, pair) = match (a.as_int(), b.as_int()) {
        (Some(a), _) => (mixed, (a.into(), unbox(b))),
        (_, Some(b)) => (mixed, (unbox(a), b.into())),
        _ => (Hint::DOUBLE, (unbox(a), unbox(b))),
    };
    ip.note(hint);
    Some(pair)
}

/// The result, if it is an int32 that is cheap to find.
#[inline(always)]
fn int_arithmetic(op: BinaryOp, a: i32, b: i32) -> Option<i32> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0),
        BinaryOp::Div => crate::value::exact_int(f64::from(a) / f64::from(b)),
        BinaryOp::Mod if a >= 0 && b > 0 => Some((a as u32 % b as u32) as i32),
        BinaryOp::Mod | BinaryOp::Pow => None,
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Shl => Some(a.wrapping_shl(b as u32)),
        BinaryOp::Sar => Some(a.wrapping_shr(b as u32)),
        BinaryOp::Shr => i32::try_from((a as u32).wrapping_shr(b as u32)).ok(),
    }
}

#[inline(always)]
pub(super) fn binary(ip: Ip, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    use BinaryOp::*;
    if let Some((a, b)) = ints(a, b) {
        if let Some(result) = int_arithmetic(op, a, b) {
            ip.note(Hint::INT);
            return Some(Value::int(result));
        }
        std::hint::cold_path();
        let result = match op {
            Add | Sub | Mul | Div => arithmetic(op, a.into(), b.into()),
            Shr => (a as u32).into(),
            _ => return None,
        };
        ip.note(Hint::INT.or(Hint::OVERFLOW));
        return Some(Value::pure_double(result));
    }
    match op {
        Add | Sub | Mul | Div => doubles(ip, a, b).map(|(a, b)| Value::pure_double(arithmetic(op, a, b))),
        Mod | Pow => None,
        _ => Some(truncating(ip, op, a, b)).filter(|result| !result.is_hole()),
    }
}

/// A bitwise operator with a double operand. The hole stands for `None`.
#[inline(never)]
fn truncating(ip: Ip, op: BinaryOp, a: Value, b: Value) -> Value {
    let Some((a, b)) = doubles(ip, a, b).map(|(a, b)| (double_to_int32(a), double_to_int32(b))) else {
        return Value::HOLE;
    };
    int_arithmetic(op, a, b).map(Value::int).unwrap_or_else(|| {
        ip.note(Hint::OVERFLOW);
        Value::pure_double((a as u32).into())
    })
}

/// Records a result that is wider than its operands suggest.
pub(super) fn note_result(ip: Ip, operands: Hint, result: Value) -> Value {
    let overflowed = match result.as_bigint() {
        Some(bigint) => bigint.to_i64().is_none(),
        None => result.is_double() && !operands.has(Hint::DOUBLE),
    };
    if overflowed {
        ip.note(Hint::OVERFLOW);
    }
    result
}

#[inline(always)]
fn holds<T: PartialOrd>(op: CompareOp, a: T, b: T) -> bool {
    match op {
        CompareOp::Less => a < b,
        CompareOp::LessEqual => a <= b,
        CompareOp::Greater => a > b,
        CompareOp::GreaterEqual => a >= b,
        CompareOp::Equal | CompareOp::StrictEqual => a == b,
    }
}

#[inline(always)]
pub(super) fn compare(ip: Ip, op: CompareOp, a: Value, b: Value) -> Option<bool> {
    if let Some((a, b)) = ints(a, b) {
        ip.note(Hint::INT);
        return Some(holds(op, a, b));
    }
    if let Some((a, b)) = doubles(ip, a, b) {
        return Some(holds(op, a, b));
    }
    if !matches!(op, CompareOp::Equal | CompareOp::StrictEqual) {
        return None;
    }
    let hint = Hint::of(a).or(Hint::of(b));
    ip.note(hint);
    match hint {
        Hint::STRING => {
            let (a, b) = (a.as_string()?, b.as_string()?);
            let identity_decides = a == b || a.len() != b.len() || (a.is_interned() && b.is_interned());
            if identity_decides { Some(a == b) } else { None }
        }
        _ if hint.is_within(Hint::ANY_BIGINT) => Some(bigint::equal(&*a.as_bigint()?, &*b.as_bigint()?)),
        _ if op == CompareOp::StrictEqual => Some(a == b),
        Hint::OBJECT | Hint::BOOLEAN => Some(a == b),
        _ if hint.has(Hint::NULLISH) => Some(hint == Hint::NULLISH),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn truthy(ip: Ip, value: Value) -> bool {
    if let Some(outcome) = value.as_boolean() {
        ip.note(Hint::BOOLEAN);
        outcome
    } else if value.is_object() {
        ip.note(Hint::OBJECT);
        true
    } else if value.is_nullish() {
        ip.note(Hint::NULLISH);
        false
    } else if let Some(int) = value.as_int() {
        ip.note(Hint::INT);
        int != 0
    } else if let Some(number) = value.as_number() {
        ip.note(Hint::DOUBLE);
        number.abs() > 0.0
    } else {
        rarely_truthy(ip, value)
    }
}

#[inline(never)]
fn rarely_truthy(ip: Ip, value: Value) -> bool {
    ip.note(Hint::of(value));
    to_boolean(value)
}
