//! Numbers from text, and the digits of integers.

use super::Units;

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
    if digits.is_empty() { None } else { Some(mantissa as f64 * 2f64.powi(dropped_bits)) }
}

pub fn string_to_number(units: Units<'_>) -> f64 {
    if let Some(index) = units.as_array_index() {
        return index.into();
    }
    let Some(start) = units.iter().position(|unit| !is_space(unit)) else { return 0.0 };
    let end = units.iter().rposition(|unit| !is_space(unit)).unwrap_or(start);
    let text = units.slice(start..end + 1).text();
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
