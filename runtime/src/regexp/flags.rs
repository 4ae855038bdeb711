//! The letters after a pattern.

use crate::string::Units;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// In the order in which `flags` lists them.
    pub const NAMES: [(u8, &str); 8] = [
        (b'd', "hasIndices"),
        (b'g', "global"),
        (b'i', "ignoreCase"),
        (b'm', "multiline"),
        (b's', "dotAll"),
        (b'u', "unicode"),
        (b'v', "unicodeSets"),
        (b'y', "sticky"),
    ];

    #[inline(always)]
    fn bit(letter: u8) -> u8 {
        Self::NAMES.iter().position(|&(known, _)| known == letter).map_or(0, |index| 1 << index)
    }

    pub fn parse(text: Units<'_>) -> Option<Flags> {
        let mut flags = Flags(0);
        for at in 0..text.len() {
            let bit = Self::bit(text.ascii_at(at));
            if bit == 0 || flags.0 & bit != 0 {
                return None;
            }
            flags.0 |= bit;
        }
        if flags.has(b'u') && flags.has(b'v') { None } else { Some(flags) }
    }

    #[inline(always)]
    pub fn has(self, letter: u8) -> bool {
        self.0 & Self::bit(letter) != 0
    }

    #[inline(always)]
    pub fn is_unicode(self) -> bool {
        self.has(b'u') || self.has(b'v')
    }

    pub fn letters(self) -> String {
        Self::NAMES.iter().filter(|&&(letter, _)| self.has(letter)).map(|&(letter, _)| char::from(letter)).collect()
    }
}
