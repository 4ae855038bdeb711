//! Numbers as text, for the methods of `Number`.

use super::decimal::Decimal;

fn signed(number: f64, mut magnitude: String) -> String {
    if number < 0.0 {
        magnitude.insert(0, '-');
    }
    magnitude
}

/// `number` is below 10^21.
pub fn fixed(number: f64, places: usize) -> String {
    let bits = number.abs().to_bits();
    let (mantissa, shift) = (u128::from(bits & ((1 << 52) - 1) | 1 << 52), 1075 - (bits >> 52) as i32);
    // Most numbers scale exactly within 128 bits.
    if places <= 20 && (1..128).contains(&shift) {
        let scaled = (mantissa * 10u128.pow(places as u32) + (1 << (shift - 1))) >> shift;
        let mut text = format!("{scaled:0width$}", width = places + 1);
        if places > 0 {
            text.insert(text.len() - places, '.');
        }
        return signed(number, text);
    }
    // A tie is an odd multiple of 2^-(places + 1), so one more place shows it exactly.
    if libm::ldexp(number.abs(), places as i32 + 1) % 2.0 != 1.0 {
        return signed(number, format!("{:.places$}", number.abs()));
    }
    let mut decimal = Decimal::from_scientific(&format!("{:.*e}", places + 22, number));
    decimal.round_to_places(places as i32);
    signed(number, decimal.plain(places))
}

pub fn exponential(number: f64, places: Option<usize>) -> String {
    let decimal = places.map_or_else(|| Decimal::shortest(number), |places| Decimal::significant(number, places + 1));
    signed(number, decimal.scientific())
}

pub fn precision(number: f64, digits: usize) -> String {
    let decimal = Decimal::significant(number, digits);
    match usize::try_from(digits as i32 - 1 - decimal.exponent) {
        Ok(places) if decimal.exponent >= -6 => signed(number, decimal.plain(places)),
        _ => signed(number, decimal.scientific()),
    }
}

/// A finite number, with as many places as it takes to tell it from its neighbours.
pub fn radix(number: f64, radix: u32) -> String {
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let (mut whole, mut fraction) = (magnitude.trunc(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    let mut places = Vec::new();
    while fraction >= tolerance {
        (fraction, tolerance) = (fraction * base, tolerance * base);
        let digit = fraction as u32;
        fraction = fraction.fract();
        places.push(digit);
        let nearer_to_next = fraction > 0.5 || (fraction == 0.5 && digit % 2 == 1);
        if nearer_to_next && fraction + tolerance > 1.0 {
            while places.pop_if(|digit| *digit + 1 == radix).is_some() {}
            match places.last_mut() {
                Some(digit) => *digit += 1,
                None => whole += 1.0,
            }
            break;
        }
    }
    let mut digits = smallvec::SmallVec::<[u32; 32]>::new();
    // Digits below the precision of a double are written as zeros.
    while whole / base >= (1u64 << 53) as f64 {
        whole /= base;
        digits.push(0);
    }
    while whole >= (1u64 << 53) as f64 {
        digits.push((whole % base) as u32);
        whole = (whole - whole % base) / base;
    }
    let mut rest = whole as u64;
    while rest != 0 || digits.is_empty() {
        digits.push((rest % u64::from(radix)) as u32);
        rest /= u64::from(radix);
    }
    let spell = |&digit: &u32| char::from_digit(digit, radix);
    let mut text: String = digits.iter().rev().filter_map(spell).collect();
    if !places.is_empty() {
        text.push('.');
        text.extend(places.iter().filter_map(spell));
    }
    signed(number, text)
}

/// What `radix` gives for a small whole number, with no allocation.
pub fn whole(mut number: u32, radix: u32, buffer: &mut [u8; 32]) -> &[u8] {
    let mut start = buffer.len();
    while number != 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(number % radix) as usize];
        number /= radix;
    }
    &buffer[start..]
}
