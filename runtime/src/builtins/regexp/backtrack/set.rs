//! Sets of code units.

/// Inclusive bounds.
pub type Span = (u16, u16);

/// One answer for each Latin-1 unit, one for all wider units together, and one for the end of the text.
pub type Table = [bool; END + 1];
pub const WIDE: usize = 256;
pub const END: usize = 257;

pub const DIGITS: &[Span] = &[(0x30, 0x39)];
pub const WORD: &[Span] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
pub const LINE_ENDS: &[Span] = &[(10, 10), (13, 13), (0x2028, 0x2029)];
pub const SPACES: &[Span] = &[
    (9, 13),
    (32, 32),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

pub const IS_WORD: Table = {
    let (mut table, mut unit) = ([false; END + 1], 0u8);
    while unit.is_ascii() {
        table[unit as usize] = unit.is_ascii_alphanumeric() || unit == b'_';
        unit += 1;
    }
    table
};

/// The units outside spans that ascend, and touch neither each other nor a limit of `u16`.
pub fn complement(spans: &[Span]) -> Vec<Span> {
    let firsts = std::iter::once(0).chain(spans.iter().map(|span| span.1 + 1));
    firsts.zip(spans.iter().map(|span| span.0 - 1).chain([u16::MAX])).collect()
}

pub struct Set {
    /// At `WIDE`, whether the set may have any such unit.
    pub table: Table,
    wide: Vec<Span>,
    is_negated: bool,
}

impl Set {
    /// `ignores_case` is for ASCII letters only.
    pub fn new(spans: &[Span], is_negated: bool, ignores_case: bool) -> Set {
        let mut table = [false; END + 1];
        for &(first, last) in spans {
            table[WIDE.min(first.into())..=WIDE.min(last.into())].fill(true);
        }
        for upper in (0x41..=0x5A).filter(|_| ignores_case) {
            table[upper] |= table[upper + 32];
            table[upper + 32] = table[upper];
        }
        table[..WIDE].iter_mut().for_each(|has| *has ^= is_negated);
        table[WIDE] |= is_negated;
        Set { table, wide: spans.iter().copied().filter(|span| usize::from(span.1) >= WIDE).collect(), is_negated }
    }

    #[inline(always)]
    pub fn has(&self, unit: u16) -> bool {
        if usize::from(unit) < WIDE {
            return self.table[usize::from(unit)];
        }
        self.wide.iter().any(|span| (span.0..=span.1).contains(&unit)) != self.is_negated
    }
}
