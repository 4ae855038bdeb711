//! A borrowed run of UTF-16 code units, in either width.

use std::borrow::Cow;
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
        if index < self.len() { Some(self.at(index)) } else { None }
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    /// As they are in memory.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Units::Latin1(units) => units,
            // SAFETY: each unit is two initialized bytes, and a byte needs no alignment.
            Units::Utf16(units) => unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), 2 * units.len()) },
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            // Without a branch for each unit, this is vectorized.
            Units::Utf16(units) => units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 256),
        }
    }

    #[inline]
    pub(super) fn copy_wide(self, to: &mut [u16]) {
        match self {
            Units::Latin1(units) => {
                for (to, &unit) in to.iter_mut().zip(units) {
                    *to = u16::from(unit);
                }
            }
            Units::Utf16(units) => to.copy_from_slice(units),
        }
    }

    #[inline(always)]
    pub(super) fn copy_narrow(self, to: &mut [u8]) {
        match self {
            Units::Latin1(units) => copy_bytes(units, to),
            Units::Utf16(units) => {
                for (to, &unit) in to.iter_mut().zip(units) {
                    *to = unit as u8;
                }
            }
        }
    }

    /// 28 bits, never zero, and the same for both widths.
    pub(super) fn hash(self) -> u32 {
        let hash = match self {
            Units::Latin1(units) => hash_of(units),
            Units::Utf16(units) => hash_of(units),
        };
        ((hash >> 36) as u32).max(1)
    }

    /// As `to_string`, without a copy of ASCII.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Units::Latin1(bytes) if bytes.is_ascii() => str::from_utf8(bytes).expect("it is ASCII").into(),
            _ => self.to_string().into(),
        }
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
        if index == u32::MAX { None } else { Some(index) }
    }
}

/// Most strings are so short that calling `memcpy` costs more than two copies that overlap.
#[inline(always)]
pub(super) fn copy_bytes(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn copy_ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    assert!(from.len() == to.len());
    match from.len() {
        0 => {}
        length @ 1..4 => (to[0], to[length / 2], to[length - 1]) = (from[0], from[length / 2], from[length - 1]),
        4..8 => copy_ends::<4>(from, to),
        8..=16 => copy_ends::<8>(from, to),
        _ => to.copy_from_slice(from),
    }
}

/// Likewise in the place of `memcmp`.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    match a.len() {
        length if length != b.len() => false,
        length @ 1..4 => [a[0], a[length / 2], a[length - 1]] == [b[0], b[length / 2], b[length - 1]],
        4..8 => same_ends::<4>(a, b),
        8..=16 => same_ends::<8>(a, b),
        _ => a == b,
    }
}

/// One multiplication takes in four units.
#[inline]
fn hash_of<U: Copy + Into<u64>>(units: &[U]) -> u64 {
    let pack = |units: &[U]| units.iter().rev().fold(0, |word, &unit| word << 16 | unit.into());
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let (words, rest) = units.as_chunks::<4>();
    let hash = words.iter().fold(0x243F_6A88_85A3_08D3, |hash, word| mix(hash, pack(word)));
    mix(hash, pack(rest) | (rest.len() as u64) << 48)
}

impl PartialEq for Units<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => same_bytes(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (Units::Latin1(narrow), Units::Utf16(wide)) | (Units::Utf16(wide), Units::Latin1(narrow)) => {
                narrow.len() == wide.len() && common_length(narrow, wide) == wide.len()
            }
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
        let common = match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => return a.cmp(b),
            (Units::Utf16(a), Units::Utf16(b)) => common_length(a, b),
            (Units::Latin1(narrow), Units::Utf16(wide)) | (Units::Utf16(wide), Units::Latin1(narrow)) => {
                common_length(narrow, wide)
            }
        };
        self.get(common).cmp(&other.get(common))
    }
}

/// How many units two runs share at their starts. Whole blocks are compared without a branch for each unit.
fn common_length<A: Copy + Into<u16>>(a: &[A], b: &[u16]) -> usize {
    const BLOCK: usize = 16;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let difference = |a: &[A; BLOCK], b: &[u16; BLOCK]| a.iter().zip(b).fold(0, |all, (&a, &b)| all | (a.into() ^ b));
    let same = BLOCK * blocks.take_while(|(a, b)| difference(a, b) == 0).count();
    same + a[same..].iter().zip(&b[same..]).take_while(|&(&a, &b)| a.into() == b).count()
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Units::Latin1(bytes) = self {
            return match std::str::from_utf8(bytes) {
                Ok(text) if text.is_ascii() => f.write_str(text),
                _ => f.write_str(&bytes.iter().copied().map(char::from).collect::<String>()),
            };
        }
        for c in char::decode_utf16(self.iter()) {
            f.write_char(c.unwrap_or(char::REPLACEMENT_CHARACTER))?;
        }
        Ok(())
    }
}
