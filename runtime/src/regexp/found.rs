//! A match, as positions in its subject.

use std::ops::Range;

/// The bounds of a group that took no part in the match.
pub const UNSET: u32 = u32::MAX;

#[derive(Default)]
pub struct Found {
    /// The start and the end of each group, and then whatever else the matcher kept. Group 0 is the whole match.
    pub(super) registers: Vec<u32>,
    pub(super) group_count: usize,
}

impl Found {
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.group(0).unwrap_or_default()
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        if number < self.group_count { range_of(&self.registers.as_chunks().0[number]) } else { None }
    }

    #[inline]
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> {
        self.registers.as_chunks().0[..self.group_count].iter().map(range_of)
    }
}

#[inline]
fn range_of(&[start, end]: &[u32; 2]) -> Option<Range<usize>> {
    if end == UNSET { None } else { Some(start as usize..end as usize) }
}
