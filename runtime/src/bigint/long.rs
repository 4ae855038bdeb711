//! The operations that take more than linear time, on num-bigint.
//!
//! Nothing can interrupt the crate, so a large problem is split until each piece takes it milliseconds,
//! with a poll between pieces. The splits are Karatsuba's and a recursive division, so they cost little.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use crate::vm::{Result, Vm};

/// The most bits in an operand that num-bigint is given.
pub(super) const PIECE_BITS: u64 = 1 << 20;
/// Beside an operand this short, an operation is nearly linear in the other.
const SHORT_BITS: u64 = 256;

/// The bits from `at` up, and those below.
fn split(value: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = value >> at;
    let low = value - (&high << at);
    (high, low)
}

pub(super) fn multiply(vm: &mut Vm, a: &BigUint, b: &BigUint) -> Result<BigUint> {
    vm.poll()?;
    let (short, long) = if a.bits() <= b.bits() { (a, b) } else { (b, a) };
    if long.bits() <= PIECE_BITS || short.bits() <= SHORT_BITS {
        return Ok(a * b);
    }
    let half = long.bits() / 2;
    let (long_high, long_low) = split(long, half);
    if short.bits() <= half {
        return Ok((multiply(vm, &long_high, short)? << half) + multiply(vm, &long_low, short)?);
    }
    let (short_high, short_low) = split(short, half);
    let (high, low) = (multiply(vm, &long_high, &short_high)?, multiply(vm, &long_low, &short_low)?);
    let middle = multiply(vm, &(long_high + long_low), &(short_high + short_low))? - &high - &low;
    Ok((high << (2 * half)) + (middle << half) + low)
}

/// The quotient and the remainder.
pub(super) fn divide(vm: &mut Vm, a: &BigUint, b: &BigUint) -> Result<(BigUint, BigUint)> {
    vm.poll()?;
    if a.bits() <= PIECE_BITS || b.bits() <= 64 || a < b {
        return Ok(a.div_rem(b));
    }
    let quotient_bits = a.bits() - b.bits() + 1;
    let ignored = b.bits().saturating_sub(quotient_bits + 64);
    if ignored == 0 {
        let half = quotient_bits / 2;
        let (high, low) = split(a, half);
        let (quotient_high, rest) = divide(vm, &high, b)?;
        let (quotient_low, remainder) = divide(vm, &((rest << half) + low), b)?;
        return Ok(((quotient_high << half) + quotient_low, remainder));
    }
    // The divisor is longer than the quotient, so its top bits give the quotient or one more.
    let (estimate, _) = divide(vm, &(a >> ignored), &(b >> ignored))?;
    let product = multiply(vm, &estimate, b)?;
    Ok(if product > *a { (estimate - 1u8, a + b - product) } else { (estimate, a - product) })
}

pub(super) fn power(vm: &mut Vm, base: &BigUint, exponent: u32) -> Result<BigUint> {
    let twos = base.trailing_zeros().unwrap_or(0);
    let (odd, mut result) = (base >> twos, BigUint::one());
    for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
        result = multiply(vm, &result, &result)?;
        if exponent >> bit & 1 == 1 {
            result = multiply(vm, &result, &odd)?;
        }
    }
    Ok(result << (twos * u64::from(exponent)))
}
