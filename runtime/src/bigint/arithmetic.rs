//! The operators on BigInts.
//!
//! Operands of one digit use 128-bit integers. Linear operations, and products and quotients of a few digits, read the
//! digits where they are, since copying them to num-bigint and back would cost more than the work. The rest is in `long`.

use num_traits::ToPrimitive;

use super::division::{self, Digits, join};
use super::{BigInt, MAX_BITS, build, compare_magnitudes, from_i128, from_magnitude, from_u64, from_u128};
use super::{long, throw_too_big};
use crate::vm::prelude::*;

/// Up to this many digit products, the schoolbook method is faster than num-bigint with its copies.
const SHORT_PRODUCT: usize = 4096;

/// The digits of a value in two's complement, without end.
#[inline(always)]
fn twos_complement(value: &BigInt) -> impl FnMut() -> u64 {
    let (mut digits, mut carry) = (value.digits().iter(), value.is_negative());
    let flip = if carry { u64::MAX } else { 0 };
    move || {
        let digit;
        (digit, carry) = (digits.next().unwrap_or(&0) ^ flip).overflowing_add(carry.into());
        digit
    }
}

/// Turns two's complement into a magnitude, and says if the value is negative.
#[inline(always)]
fn to_magnitude(digits: &mut [u64]) -> bool {
    if digits[digits.len() - 1].cast_signed() >= 0 {
        return false;
    }
    let mut carry = true;
    for digit in digits {
        (*digit, carry) = (!*digit).overflowing_add(carry.into());
    }
    true
}

/// Applies an operator in two's complement: `whole` to small values, or `step` to each pair of digits with a carry.
#[inline(always)]
fn digit_by_digit(
    vm: &mut Vm,
    (a, b): (Gc<BigInt>, Gc<BigInt>),
    whole: impl Fn(i128, i128) -> i128,
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) -> Result<Gc<BigInt>> {
    if let (Some(a), Some(b)) = (a.small(), b.small()) {
        return Ok(from_i128(vm, whole(a, b)));
    }
    build(vm, a.digits().len().max(b.digits().len()) + 1, |digits| {
        let (mut next_a, mut next_b, mut carry) = (twos_complement(&a), twos_complement(&b), false);
        for digit in digits.iter_mut() {
            (*digit, carry) = step(next_a(), next_b(), carry);
        }
        to_magnitude(digits)
    })
}

pub fn add(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    digit_by_digit(vm, (a, b), |a, b| a + b, u64::carrying_add)
}

pub fn subtract(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    digit_by_digit(vm, (a, b), |a, b| a - b, u64::borrowing_sub)
}

pub fn and(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    // Masking keeps no more than the mask, however long the other operand is.
    if let Some(mask) = b.to_u64() {
        return Ok(from_u64(vm, a.low_u64() & mask));
    }
    digit_by_digit(vm, (a, b), |a, b| a & b, |a, b, _| (a & b, false))
}

pub fn or(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    digit_by_digit(vm, (a, b), |a, b| a | b, |a, b, _| (a | b, false))
}

pub fn xor(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    digit_by_digit(vm, (a, b), |a, b| a ^ b, |a, b, _| (a ^ b, false))
}

pub fn multiply(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    let negative = a.is_negative() != b.is_negative();
    let (short, long) = if a.digits().len() <= b.digits().len() { (a, b) } else { (b, a) };
    let (rows, columns) = (short.digits().len(), long.digits().len());
    if columns == 1 {
        return Ok(from_u128(vm, negative, u128::from(a.digits()[0]) * u128::from(b.digits()[0])));
    }
    if rows > 8 && rows * columns > SHORT_PRODUCT {
        if a.bits() + b.bits() > MAX_BITS + 1 {
            return Err(throw_too_big(vm));
        }
        let product = long::multiply(vm, &a.magnitude(), &b.magnitude())?;
        return from_magnitude(vm, negative, &product);
    }
    build(vm, rows + columns, |digits| {
        for (row, &factor) in short.digits().iter().enumerate() {
            let mut carry = 0;
            for (sum, &digit) in digits[row..].iter_mut().zip(long.digits()) {
                (*sum, carry) = digit.carrying_mul_add(factor, *sum, carry);
            }
            digits[row + columns] = carry;
        }
        negative
    })
}

pub fn divide(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    quotient_or_remainder(vm, a, b, false)
}

pub fn remainder(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>) -> Result<Gc<BigInt>> {
    quotient_or_remainder(vm, a, b, true)
}

#[inline(always)]
fn quotient_or_remainder(vm: &mut Vm, a: Gc<BigInt>, b: Gc<BigInt>, wants_remainder: bool) -> Result<Gc<BigInt>> {
    if b.is_zero() {
        return Err(vm.throw_range_error("Division by zero"));
    }
    if compare_magnitudes(&a, &b).is_lt() {
        return Ok(if wants_remainder { a } else { from_u64(vm, 0) });
    }
    let negative = a.is_negative() != (b.is_negative() && !wants_remainder);
    if let (&[a], &[b]) = (a.digits(), b.digits()) {
        return Ok(from_u128(vm, negative, if wants_remainder { a % b } else { a / b }.into()));
    }
    let length = b.digits().len();
    if (a.digits().len() - length + 1) * length <= SHORT_PRODUCT {
        let mut work = Digits::new();
        division::divide(&mut work, a.digits(), b.digits());
        let result = if wants_remainder { &work[..length] } else { &work[length..] };
        return build(vm, result.len(), |digits| {
            digits.copy_from_slice(result);
            negative
        });
    }
    let (quotient, remainder) = long::divide(vm, &a.magnitude(), &b.magnitude())?;
    from_magnitude(vm, negative, if wants_remainder { &remainder } else { &quotient })
}

pub fn power(vm: &mut Vm, base: Gc<BigInt>, exponent: Gc<BigInt>) -> Result<Gc<BigInt>> {
    if exponent.is_negative() {
        return Err(vm.throw_range_error("Exponent must be positive"));
    }
    let negative = base.is_negative() && exponent.low_u64() & 1 == 1;
    if exponent.is_zero() || base.bits() <= 1 {
        return Ok(from_u128(vm, negative, (exponent.is_zero() || !base.is_zero()).into()));
    }
    let exponent = u32::try_from(exponent.to_u64().unwrap_or(u64::MAX)).unwrap_or(u32::MAX);
    if let &[digit] = base.digits()
        && let Some(result) = u128::from(digit).checked_pow(exponent)
    {
        return Ok(from_u128(vm, negative, result));
    }
    let (magnitude, dropped_bits) = (base.magnitude(), base.bits().saturating_sub(53));
    let logarithm = (&magnitude >> dropped_bits).to_f64().map_or(0.0, f64::log2) + dropped_bits as f64;
    if logarithm * f64::from(exponent) > MAX_BITS as f64 {
        return Err(throw_too_big(vm));
    }
    let result = long::power(vm, &magnitude, exponent)?;
    from_magnitude(vm, negative, &result)
}

pub fn shift_left(vm: &mut Vm, value: Gc<BigInt>, count: Gc<BigInt>) -> Result<Gc<BigInt>> {
    shift(vm, value, count, !count.is_negative())
}

pub fn shift_right(vm: &mut Vm, value: Gc<BigInt>, count: Gc<BigInt>) -> Result<Gc<BigInt>> {
    shift(vm, value, count, count.is_negative())
}

/// Shifts by the magnitude of `count`.
#[inline(always)]
fn shift(vm: &mut Vm, value: Gc<BigInt>, count: Gc<BigInt>, left: bool) -> Result<Gc<BigInt>> {
    let count = if count.digits().len() == 1 { count.digits()[0].min(MAX_BITS) } else { MAX_BITS };
    let (whole, part, length) = (count as usize / 64, count % 64, value.digits().len());
    match value.small() {
        Some(small) if !left || small == 0 => Ok(from_i128(vm, small >> count.min(127))),
        Some(small) if count <= 64 => Ok(from_u128(vm, small < 0, small.unsigned_abs() << count)),
        _ if left && value.bits() + count > MAX_BITS => Err(throw_too_big(vm)),
        _ if left => build(vm, whole + length + 1, |digits| {
            for (index, &digit) in value.digits().iter().enumerate() {
                let moved = u128::from(digit) << part;
                digits[whole + index] |= moved as u64;
                digits[whole + index + 1] = (moved >> 64) as u64;
            }
            value.is_negative()
        }),
        _ => build(vm, length.saturating_sub(whole) + 1, |digits| {
            let mut next = twos_complement(&value);
            let mut low = next();
            for _ in 0..whole.min(length) {
                low = next();
            }
            for digit in digits.iter_mut() {
                let high = next();
                *digit = (join(high, low) >> part) as u64;
                low = high;
            }
            to_magnitude(digits)
        }),
    }
}

/// `BigInt.asIntN` if `signed`, and else `BigInt.asUintN`.
pub fn wrap(vm: &mut Vm, bits: u64, value: Gc<BigInt>, signed: bool) -> Result<Gc<BigInt>> {
    if value.bits() + u64::from(signed) <= bits && (signed || !value.is_negative()) {
        return Ok(value);
    }
    if bits == 0 {
        return Ok(from_u64(vm, 0));
    }
    let spare = bits.wrapping_neg() % 64;
    let extend = |top: u64| {
        if signed { i128::from((top << spare).cast_signed() >> spare) } else { i128::from(top << spare >> spare) }
    };
    if bits <= 64 {
        return Ok(from_i128(vm, extend(value.low_u64())));
    }
    let count = bits.div_ceil(64) as usize;
    build(vm, count + 1, |digits| {
        digits.fill_with(twos_complement(&value));
        let top = extend(digits[count - 1]);
        digits[count - 1..].copy_from_slice(&[top as u64, (top >> 64) as u64]);
        to_magnitude(digits)
    })
}
