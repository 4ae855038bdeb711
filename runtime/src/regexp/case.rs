//! Which characters the `i` flag takes for the same.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use super::set::Set;

const CASE_BIT: u32 = 0x20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    Exact,
    /// `i` without `u` or `v`.
    Uppercase,
    Unicode,
}

static UPPERCASE_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Uppercase.pairs());
static UNICODE_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Unicode.pairs());

impl Folding {
    pub fn new(ignores_case: bool, is_unicode: bool) -> Folding {
        match (ignores_case, is_unicode) {
            (false, _) => Folding::Exact,
            (true, false) => Folding::Uppercase,
            (true, true) => Folding::Unicode,
        }
    }

    /// Canonicalize.
    pub fn fold(self, code: u32) -> u32 {
        let Some(c) = char::from_u32(code) else { return code };
        match self {
            Folding::Exact => code,
            Folding::Unicode => CaseMapper::new().simple_fold(c).into(),
            Folding::Uppercase if c.is_ascii() => c.to_ascii_uppercase().into(),
            Folding::Uppercase => {
                let upper = CaseMapper::new().simple_uppercase(c);
                let stays = c.len_utf16() > 1 || c.to_uppercase().len() > 1 || upper.is_ascii();
                if stays { code } else { upper.into() }
            }
        }
    }

    /// Adds every character that folds as a member does.
    pub fn close(self, set: Set) -> Set {
        let pairs = match self {
            Folding::Exact => return set,
            Folding::Uppercase if set.last() < Some(0x80) => return close_ascii(&set),
            Folding::Uppercase => &UPPERCASE_PAIRS,
            Folding::Unicode => &UNICODE_PAIRS,
        };
        let mut ranges: Vec<_> = set.iter().collect();
        for range in set.iter() {
            let from = pairs.partition_point(|(code, _)| code < range.start());
            for &(_, other) in pairs[from..].iter().take_while(|(code, _)| range.contains(code)) {
                if !range.contains(&other) {
                    ranges.push(other..=other);
                }
            }
        }
        ranges.into_iter().collect()
    }

    /// Every two characters that fold alike, both ways round, in order.
    fn pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut folded: Vec<(u32, u32)> = cased.map(|code| (self.fold(code), code)).collect();
        folded.sort_unstable();
        let mut pairs = Vec::new();
        for alike in folded.chunk_by(|a, b| a.0 == b.0) {
            for &(_, code) in alike {
                pairs.extend(alike.iter().map(|&(_, other)| (code, other)).filter(|&(_, other)| other != code));
            }
        }
        pairs.sort_unstable();
        pairs
    }
}

/// Most patterns need only this, and so no table.
fn close_ascii(set: &Set) -> Set {
    let letters = set.iter().flatten().filter(|&code| (code as u8).is_ascii_alphabetic());
    letters.map(|code| code ^ CASE_BIT..=code ^ CASE_BIT).chain(set.iter()).collect()
}
