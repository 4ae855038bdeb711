//! Decimal digits, and rounding them. JavaScript rounds ties away from zero, where Rust's formatting rounds to even.

/// No double has more significant decimal digits.
const MAX_EXACT_DIGITS: usize = 767;

/// `d.ddd × 10^exponent`.
pub struct Decimal {
    digits: Vec<u8>,
    pub exponent: i32,
}

impl Decimal {
    /// The magnitude of an integer in text.
    pub fn from_integer(text: &str) -> Decimal {
        let digits = text.trim_start_matches('-');
        Decimal { digits: digits.into(), exponent: digits.len() as i32 - 1 }
    }

    pub fn from_scientific(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        Decimal {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// The digits of `String(number)`. Rust's own shortest form rounds a tie up, not to even.
    pub fn shortest(number: f64) -> Decimal {
        let mut decimal = Decimal::from_scientific(&format!("{number:e}"));
        let even = Decimal::from_scientific(ryu_js::Buffer::new().format_finite(number)).digits;
        if let Some(first) = even.iter().position(|&digit| digit != b'0') {
            for (digit, &even) in decimal.digits.iter_mut().zip(&even[first..]) {
                *digit = even;
            }
        }
        decimal
    }

    /// Exactly `count` digits.
    pub fn significant(number: f64, count: usize) -> Decimal {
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

    /// Negative places round to tens, hundreds and so on.
    pub fn round_to_places(&mut self, places: i32) {
        match usize::try_from(self.exponent + 1 + places) {
            Ok(count) => self.round(count),
            Err(_) => self.digits.clear(),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.iter().all(|&digit| digit == b'0')
    }

    /// The place after the point of the last digit that is not 0.
    pub fn places(&self) -> i32 {
        self.digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last as i32 - self.exponent)
    }

    pub fn plain(&self, places: usize) -> String {
        let mut text = String::new();
        for power in (-(places as i32)..=self.exponent.max(0)).rev() {
            if power == -1 {
                text.push('.');
            }
            let digit = usize::try_from(self.exponent - power).ok().and_then(|index| self.digits.get(index));
            text.push(digit.map_or('0', |&digit| digit.into()));
        }
        text
    }

    pub fn scientific(self) -> String {
        let (exponent, places) = (self.exponent, self.digits.len() - 1);
        format!("{}e{exponent:+}", Decimal { exponent: 0, ..self }.plain(places))
    }
}
