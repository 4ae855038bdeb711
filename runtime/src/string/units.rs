//! A borrowed run of UTF-16 code units, in either width.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    pub fn with_str<R>(text: &str, use_units: impl FnOnce(Units<'_>) -> R) -> R {
        if text.is_ascii() {
            use_units(Units::Latin1(text.as_bytes()))
        } else {
            use_units(Units::Utf16(&text.encode_utf16().collect::<Vec<u16>>()))
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Units::Latin1(units) => units.len(),
            Units::Utf16(units) => units.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Units::Latin1(units) => u16::from(units[index]),
            Units::Utf16(units) => units[index],
        }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        (index < self.len()).then(|| self.at(index))
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => units.iter().all(|&unit| unit < 256),
        }
    }

    #[inline]
    pub(super) fn copy_wide(self, to: &mut [u16]) {
        match self {
            Units::Latin1(units) => to.iter_mut().zip(units).for_each(|(to, &unit)| *to = u16::from(unit)),
            Units::Utf16(units) => to.copy_from_slice(units),
        }
    }

    #[inline]
    pub(super) fn copy_narrow(self, to: &mut [u8]) {
        match self {
            Units::Latin1(units) => to.copy_from_slice(units),
            Units::Utf16(units) => to.iter_mut().zip(units).for_each(|(to, &unit)| *to = unit as u8),
        }
    }

    /// 28 bits, never zero, and the same for both widths.
    pub(super) fn hash(self) -> u32 {
        let step = |hash: u64, unit: u16| (hash.rotate_left(5) ^ u64::from(unit)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = match self {
            Units::Latin1(units) => units.iter().fold(1, |hash, &unit| step(hash, u16::from(unit))),
            Units::Utf16(units) => units.iter().fold(1, |hash, &unit| step(hash, unit)),
        };
        ((hash >> 36) as u32).max(1)
    }

    /// The array index that these units spell canonically.
    #[inline]
    pub fn as_array_index(self) -> Option<u32> {
        let digit = |unit: u16| unit.checked_sub(u16::from(b'0')).filter(|&digit| digit < 10);
        if digit(self.get(0)?)? == 0 && self.len() > 1 {
            return None;
        }
        let index =
            self.iter().try_fold(0u32, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?.into()))?;
        (index != u32::MAX).then_some(index)
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a == b,
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (a, b) => a.len() == b.len() && a.iter().eq(b.iter()),
        }
    }
}

impl Eq for Units<'_> {}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            (a, b) => a.iter().cmp(b.iter()),
        }
    }
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Units::Latin1(bytes) = self
            && bytes.is_ascii()
            && let Ok(text) = std::str::from_utf8(bytes)
        {
            return f.write_str(text);
        }
        char::decode_utf16(self.iter()).try_for_each(|c| f.write_char(c.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}
