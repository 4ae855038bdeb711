//! Searching and reading runs of code units.

use smallvec::SmallVec;

use super::Units;

/// Below this, setting up a vectorized search costs more than it saves.
const SHORT_SCAN: usize = 32;

impl<'a> Units<'a> {
    #[inline]
    pub fn skip(self, count: usize) -> Units<'a> {
        self.slice(count..self.len())
    }

    /// For parsers: the unit if it is ASCII, and otherwise, or past the end, a byte that is not.
    #[inline]
    pub fn ascii_at(self, index: usize) -> u8 {
        self.get(index).map_or(u8::MAX, |unit| unit.min(0x80) as u8)
    }

    /// The value of exactly `count` hexadecimal digits, at most four.
    pub fn hex_at(self, index: usize, count: usize) -> Option<u16> {
        (index..index + count)
            .try_fold(0, |sum, at| Some(sum << 4 | char::from(self.ascii_at(at)).to_digit(16)? as u16))
    }

    /// The code point that starts here, which may be a lone surrogate, and its length.
    #[inline]
    pub fn code_point_at(self, index: usize) -> Option<(u32, usize)> {
        Some(match (self.get(index)?, self.get(index + 1)) {
            (high @ 0xD800..=0xDBFF, Some(low @ 0xDC00..=0xDFFF)) => {
                (0x10000 + (u32::from(high & 0x3FF) << 10 | u32::from(low & 0x3FF)), 2)
            }
            (unit, _) => (unit.into(), 1),
        })
    }

    pub fn code_points(self) -> impl Iterator<Item = u32> + Clone + 'a {
        char::decode_utf16(self.iter()).map(|c| c.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
    }

    #[inline]
    pub fn has_at(self, index: usize, part: Units<'_>) -> bool {
        index + part.len() <= self.len() && self.slice(index..index + part.len()) == part
    }

    /// The first place from `start` on where `part` is.
    #[inline]
    pub fn find(self, part: Units<'_>, start: usize) -> Option<usize> {
        if start + part.len() > self.len() {
            return None;
        }
        let found = match (self.skip(start), part) {
            _ if part.is_empty() => Some(0),
            (Units::Latin1(text), Units::Latin1(part)) => find_bytes(text, part),
            (Units::Latin1(text), Units::Utf16(_)) => find_bytes(text, &narrowed(part)?),
            (Units::Utf16(text), _) => find_wide(text, part),
        };
        found.map(|offset| start + offset)
    }

    /// The last place up to `latest` where `part` is.
    pub fn find_last(self, part: Units<'_>, latest: usize) -> Option<usize> {
        let latest = latest.min(self.len().checked_sub(part.len())?);
        match (self, part) {
            (Units::Latin1(text), Units::Latin1(&[byte])) => memchr::memrchr(byte, &text[..=latest]),
            (Units::Latin1(text), Units::Latin1(part)) => memchr::memmem::rfind(&text[..latest + part.len()], part),
            _ if part.is_empty() => Some(latest),
            _ => (0..=latest).rfind(|&at| self.at(at) == part.at(0) && self.has_at(at, part)),
        }
    }
}

#[inline]
fn find_bytes(text: &[u8], part: &[u8]) -> Option<usize> {
    if let &[byte] = part {
        return memchr::memchr(byte, text);
    }
    let near =
        text.windows(part.len()).take(SHORT_SCAN).position(|it| it[0] == part[0] && it[1] == part[1] && it == part);
    near.or_else(|| Some(SHORT_SCAN + memchr::memmem::find(text.get(SHORT_SCAN..)?, part)?))
}

fn find_wide(text: &[u16], part: Units<'_>) -> Option<usize> {
    let first = part.at(0);
    let near = text.windows(part.len()).take(SHORT_SCAN).position(|it| it[0] == first && Units::Utf16(it) == part);
    if near.is_some() || text.len() < SHORT_SCAN + part.len() {
        return near;
    }
    let (bytes, part) = (Units::Utf16(text).bytes(), part.iter().collect::<SmallVec<[u16; 32]>>());
    let (part, mut from) = (Units::Utf16(&part).bytes(), 2 * SHORT_SCAN);
    let finder = memchr::memmem::Finder::new(part);
    loop {
        from += finder.find(bytes.get(from..)?)?;
        // At an odd offset, the bytes are halves of different units.
        if from % 2 == 0 {
            return Some(from / 2);
        }
        from += 1;
    }
}

fn narrowed(part: Units<'_>) -> Option<SmallVec<[u8; 32]>> {
    part.iter().map(|unit| u8::try_from(unit).ok()).collect()
}
