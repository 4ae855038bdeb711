//! BigInts to text and back. Long ones are halved by powers of the radix, so that the work can be interrupted.

use std::fmt;

use num_bigint::BigUint;

use super::long::{self, PIECE_BITS};
use super::{BigInt, MAX_BITS, from_magnitude, from_u128, throw_too_big};
use crate::string::{MAX_STRING_LENGTH, throw_string_too_long};
use crate::vm::prelude::*;

/// num-bigint takes quadratic time to parse, so it is given no more characters than this.
const PARSED_PIECE: usize = 4000;

pub fn to_text(vm: &mut Vm, value: Gc<BigInt>, radix: u32) -> Result<String> {
    if let (Some(small), 10) = (value.small(), radix) {
        return Ok(small.to_string());
    }
    if value.bits() as f64 / f64::from(radix).log2() >= MAX_STRING_LENGTH as f64 - 1.0 {
        return Err(throw_string_too_long(vm));
    }
    let mut text = String::from(if value.is_negative() { "-" } else { "" });
    write_digits(vm, &mut text, &value.magnitude(), radix, 0)?;
    Ok(text)
}

/// Appends `value`, with leading zeros up to `width`.
fn write_digits(vm: &mut Vm, text: &mut String, value: &BigUint, radix: u32, width: usize) -> Result<()> {
    if value.bits() <= PIECE_BITS || radix.is_power_of_two() {
        let digits = value.to_str_radix(radix);
        text.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
        text.push_str(&digits);
        return vm.poll();
    }
    let half = (value.bits() as f64 / f64::from(radix).log2()) as usize / 2;
    let scale = long::power(vm, &radix.into(), half as u32)?;
    let (high, low) = long::divide(vm, value, &scale)?;
    write_digits(vm, text, &high, radix, width.saturating_sub(half))?;
    write_digits(vm, text, &low, radix, half)
}

/// StringToBigInt, for text with no space around it. `None` if it is not an integer.
pub fn parse(vm: &mut Vm, text: &str) -> Result<Option<Gc<BigInt>>> {
    let (negative, radix, digits) = match text.as_bytes() {
        [] => (false, 10, "0"),
        [b'0', b'x' | b'X', ..] => (false, 16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (false, 8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (false, 2, &text[2..]),
        [sign @ (b'+' | b'-'), ..] => (*sign == b'-', 10, &text[1..]),
        _ => (false, 10, text),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Ok(None);
    }
    if let Ok(magnitude) = u128::from_str_radix(digits, radix) {
        return Ok(Some(from_u128(vm, negative, magnitude)));
    }
    let digits = digits.trim_start_matches('0');
    if (digits.len() - 1) as f64 * f64::from(radix).log2() >= MAX_BITS as f64 {
        return Err(throw_too_big(vm));
    }
    let magnitude = read_digits(vm, digits, radix)?;
    from_magnitude(vm, negative, &magnitude).map(Some)
}

fn read_digits(vm: &mut Vm, digits: &str, radix: u32) -> Result<BigUint> {
    if digits.len() <= PARSED_PIECE || radix.is_power_of_two() {
        return Ok(BigUint::parse_bytes(digits.as_bytes(), radix).expect("the digits were checked"));
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = long::power(vm, &radix.into(), low.len() as u32)?;
    let high = read_digits(vm, high, radix)?;
    Ok(long::multiply(vm, &high, &scale)? + read_digits(vm, low, radix)?)
}

/// For messages and listings, which cannot be interrupted: a huge value gives only its size.
impl fmt::Display for BigInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bits() > PIECE_BITS {
            return write!(f, "<a BigInt of {} bits>", self.bits());
        }
        write!(f, "{}{}", if self.is_negative() { "-" } else { "" }, self.magnitude())
    }
}
