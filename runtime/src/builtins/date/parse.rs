//! `Date.parse`: the standard's ISO format, then the looser ones that node accepts.

use super::calendar::{self, Fields, MONTHS};
use crate::string::{Units, is_space};

/// A time as it was written, and its zone in minutes east of UTC unless it is local.
pub struct Written {
    fields: Fields<i64>,
    pub offset: Option<i64>,
}

impl Written {
    pub fn time(&self) -> f64 {
        calendar::join(self.fields.map(|field| field as f64)) - 60_000.0 * self.offset.unwrap_or(0) as f64
    }

    fn is_in_range(&self) -> bool {
        let [_, month, day, hour, minute, second, ms] = self.fields;
        let is_time = (hour < 24 && minute < 60 && second < 60) || (hour, minute, second, ms) == (24, 0, 0, 0);
        (0..12).contains(&month) && (1..=31).contains(&day) && is_time
    }
}

pub fn parse(text: Units<'_>) -> Option<Written> {
    if text.has_at(0, Units::Latin1(b"-000000")) {
        return None;
    }
    Reader { text, at: 0 }.iso().or_else(|| Reader { text, at: 0 }.loose()).filter(Written::is_in_range)
}

struct Reader<'a> {
    text: Units<'a>,
    at: usize,
}

/// What the loose format has gathered, in any order.
#[derive(Default)]
struct Parts {
    date: smallvec::SmallVec<[i64; 3]>,
    month: Option<i64>,
    clock: Option<[i64; 4]>,
    offset: Option<i64>,
    /// 0 for AM, 12 for PM.
    half_day: Option<i64>,
}

impl Reader<'_> {
    fn peek(&self) -> u8 {
        self.text.ascii_at(self.at).to_ascii_uppercase()
    }

    fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(b'+') {
            return Some(1);
        }
        if self.eat(b'-') { Some(-1) } else { None }
    }

    /// The value of a run of digits, which stops growing once it is too big for any field, and its length.
    fn number(&mut self) -> (i64, usize) {
        let (start, mut value) = (self.at, 0);
        while self.peek().is_ascii_digit() {
            value = (10 * value + i64::from(self.peek() - b'0')).min(i32::MAX.into());
            self.at += 1;
        }
        (value, self.at - start)
    }

    fn digits(&mut self, count: usize) -> Option<i64> {
        let (value, length) = self.number();
        if length == count { Some(value) } else { None }
    }

    fn two_digits_after(&mut self, mark: u8) -> Option<i64> {
        if self.eat(mark) { self.digits(2) } else { None }
    }

    fn milliseconds(&mut self) -> Option<i64> {
        let (start, (_, length)) = (self.at, self.number());
        let digit = |place: usize| if place < length { i64::from(self.text.ascii_at(start + place) - b'0') } else { 0 };
        if length == 0 { None } else { Some(100 * digit(0) + 10 * digit(1) + digit(2)) }
    }

    fn iso(&mut self) -> Option<Written> {
        let year = match self.sign() {
            Some(sign) => sign * self.digits(6)?,
            None => self.digits(4)?,
        };
        let month = if self.eat(b'-') { self.digits(2)? } else { 1 };
        let day = if self.eat(b'-') { self.digits(2)? } else { 1 };
        if self.is_done() {
            return Some(Written { fields: [year, month - 1, day, 0, 0, 0, 0], offset: Some(0) });
        }
        let (hour, minute) = (self.two_digits_after(b'T')?, self.two_digits_after(b':')?);
        let second = if self.eat(b':') { Some(self.digits(2)?) } else { None };
        let ms = if second.is_some() && self.eat(b'.') { self.milliseconds()? } else { 0 };
        let offset = match self.sign() {
            Some(sign) => Some(sign * self.iso_offset()?),
            None if self.eat(b'Z') => Some(0),
            None => None,
        };
        if !self.is_done() {
            return None;
        }
        Some(Written { fields: [year, month - 1, day, hour, minute, second.unwrap_or(0), ms], offset })
    }

    fn iso_offset(&mut self) -> Option<i64> {
        let (hours, minutes) = match self.number() {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.eat(b':') => (hours, self.digits(2)?),
            _ => return None,
        };
        if hours < 24 && minutes < 60 { Some(60 * hours + minutes) } else { None }
    }

    fn loose(&mut self) -> Option<Written> {
        let mut parts = Parts::default();
        while !self.is_done() {
            let has_number = !parts.date.is_empty() || parts.clock.is_some();
            match self.peek() {
                b'0'..=b'9' => self.loose_number(&mut parts)?,
                _ if self.is_at_letter() => self.loose_word(&mut parts, has_number)?,
                b'+' | b'-' if parts.offset == Some(0) || parts.clock.is_some() => {
                    let sign = self.sign()?;
                    let (hours, minutes) = match self.number() {
                        (hours, _) if self.eat(b':') => (hours, self.number().0),
                        (hours, 1 | 2) => (hours, 0),
                        (both, 3 | 4) => (both / 100, both % 100),
                        _ => return None,
                    };
                    parts.offset = Some(sign * (60 * hours + minutes));
                }
                b'+' | b'-' | b')' if has_number => return None,
                b'(' => self.skip_comment(),
                _ => self.at += 1,
            }
        }
        parts.finish()
    }

    fn is_at_letter(&self) -> bool {
        self.text.get(self.at).is_some_and(|unit| unit >= b'A'.into() && !is_space(unit))
    }

    fn skip_comment(&mut self) {
        let mut depth = 0;
        while !self.is_done() {
            depth += i32::from(self.peek() == b'(') - i32::from(self.peek() == b')');
            self.at += 1;
            if depth == 0 {
                break;
            }
        }
    }

    fn loose_number(&mut self, parts: &mut Parts) -> Option<()> {
        let (first, _) = self.number();
        if !self.eat(b':') {
            parts.date.push(first);
            self.eat(b'-');
            return if parts.date.len() > 3 { None } else { Some(()) };
        }
        let minute = self.number().0;
        let second = if self.eat(b':') { Some(self.number().0) } else { None };
        let ms = if second.is_some() && self.eat(b'.') { self.milliseconds()? } else { 0 };
        let ends_well = self.text.get(self.at).is_none_or(is_space) || b"Z+-".contains(&self.peek());
        if parts.clock.is_some() || !ends_well {
            return None;
        }
        parts.clock = Some([first, minute, second.unwrap_or(0), ms]);
        Some(())
    }

    fn loose_word(&mut self, parts: &mut Parts, has_number: bool) -> Option<()> {
        let mut word = Vec::new();
        while self.is_at_letter() {
            word.push(self.peek());
            self.at += 1;
        }
        let month =
            MONTHS.iter().position(|name| word.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes())));
        match word[..] {
            _ if let Some(month) = month => {
                parts.month = Some(month as i64 + 1);
                self.eat(b'-');
            }
            [half @ (b'A' | b'P'), b'M'] if parts.clock.is_some() => {
                parts.half_day = Some(12 * i64::from(half == b'P'))
            }
            [b'Z'] | [b'U', b'T'] | [b'U', b'T', b'C'] | [b'G', b'M', b'T'] if has_number => parts.offset = Some(0),
            [zone @ (b'E' | b'C' | b'M' | b'P'), season @ (b'S' | b'D'), b'T'] if has_number => {
                let hours_west = 5 + b"ECMP".iter().position(|&known| known == zone)? as i64;
                parts.offset = Some(60 * (i64::from(season == b'D') - hours_west));
            }
            // Any other word, such as a weekday, may only come before the numbers and apart from them.
            _ if has_number || self.peek().is_ascii_digit() => return None,
            _ => {}
        }
        Some(())
    }
}

impl Parts {
    fn finish(self) -> Option<Written> {
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).copied().unwrap_or(1));
        let (year, month, day) = match (self.month, (1..=31).contains(&first)) {
            (None, true) => (third, first, second),
            (None, false) => (first, second, third),
            (Some(month), true) => (second, month, first),
            (Some(month), false) => (first, month, second),
        };
        let year = year + if year < 50 { 2000 } else { 1900 * i64::from(year < 100) };
        let [mut hour, minute, second, ms] = self.clock.unwrap_or_default();
        if let Some(half_day) = self.half_day {
            if hour > 12 {
                return None;
            }
            hour = hour % 12 + half_day;
        }
        Some(Written { fields: [year, month - 1, day, hour, minute, second, ms], offset: self.offset })
    }
}
