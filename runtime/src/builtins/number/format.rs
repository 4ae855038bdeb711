//! Numbers as text. JavaScript rounds ties away from zero, where Rust's formatting rounds to even.

/// No double has more significant decimal digits.
const MAX_EXACT_DIGITS: usize = 767;

/// `d.ddd × 10^exponent`.
struct Decimal {
    digits: Vec<u8>,
    exponent: i32,
}

impl Decimal {
    fn from_scientific(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        Decimal {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// The digits of `String(number)`. Rust's own shortest form rounds a tie up, not to even.
    fn shortest(number: f64) -> Decimal {
        let mut decimal = Decimal::from_scientific(&format!("{number:e}"));
        let even = Decimal::from_scientific(ryu_js::Buffer::new().format_finite(number)).digits;
        if let Some(first) = even.iter().position(|&digit| digit != b'0') {
            decimal.digits.iter_mut().zip(&even[first..]).for_each(|(digit, &even)| *digit = even);
        }
        decimal
    }

    /// Exactly `count` digits.
    fn significant(number: f64, count: usize) -> Decimal {
        let mut decimal = Decimal::from_scientific(&format!("{number:.count$e}"));
        // Only a final 5 can have been rounded across the halfway point.
        if decimal.digits[count] == b'5' {
            decimal = Decimal::from_scientific(&format!("{number:.MAX_EXACT_DIGITS$e}"));
        }
        decimal.round(count);
        decimal.digits.truncate(count);
        decimal
    }

    /// Keeps `count` digits, or one more after a carry out of the first.
    fn round(&mut self, count: usize) {
        let up = self.digits.get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if !up {
            return;
        }
        let last = self.digits.iter().rposition(|&digit| digit != b'9');
        self.digits[last.map_or(0, |last| last + 1)..].fill(b'0');
        match last {
            Some(last) => self.digits[last] += 1,
            None => {
                self.digits.insert(0, b'1');
                self.exponent += 1;
            }
        }
    }

    fn round_to_places(&mut self, places: usize) {
        match usize::try_from(self.exponent + 1 + places as i32) {
            Ok(count) => self.round(count),
            Err(_) => self.digits.clear(),
        }
    }

    fn plain(&self, places: usize) -> String {
        let mut text = String::new();
        for power in (-(places as i32)..=self.exponent.max(0)).rev() {
            text.extend((power == -1).then_some('.'));
            let digit = usize::try_from(self.exponent - power).ok().and_then(|index| self.digits.get(index));
            text.push(digit.map_or('0', |&digit| digit.into()));
        }
        text
    }

    fn scientific(self) -> String {
        let (exponent, places) = (self.exponent, self.digits.len() - 1);
        format!("{}e{exponent:+}", Decimal { exponent: 0, ..self }.plain(places))
    }
}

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
    decimal.round_to_places(places);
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

/// As en-US writes it: commas, and at most three places.
pub fn grouped(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if !number.is_finite() {
        return if number.is_nan() { "NaN".to_owned() } else { format!("{sign}∞") };
    }
    let mut decimal = Decimal::shortest(number);
    decimal.round_to_places(3);
    let mut text = decimal.plain(3);
    for at in (1..text.len() - 4).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    format!("{sign}{}", text.trim_end_matches('0').trim_end_matches('.'))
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
    text.extend((!places.is_empty()).then_some('.').into_iter().chain(places.iter().filter_map(spell)));
    signed(number, text)
}
