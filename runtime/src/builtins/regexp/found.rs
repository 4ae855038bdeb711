//! A match, as positions in its subject.

use std::ops::Range;

use smallvec::SmallVec;

/// The bounds of a group that took no part in the match.
pub(super) const UNSET: u32 = u32::MAX;

pub struct Found {
    /// The start and the end of each group. Group 0 is the whole match.
    pub(super) bounds: SmallVec<[u32; 24]>,
}

/// No match. It has as many unset groups as fit inline, because dropping some is cheaper than adding some.
impl Default for Found {
    #[inline]
    fn default() -> Found {
        Found { bounds: SmallVec::from_buf([UNSET; _]) }
    }
}

impl Found {
    /// Makes this many bounds, for the caller to overwrite.
    #[inline(always)]
    pub(super) fn bounds_mut(&mut self, count: usize) -> &mut [u32] {
        if count > self.bounds.len() {
            self.bounds.resize(count, UNSET);
        }
        self.bounds.truncate(count);
        &mut self.bounds
    }

    pub fn set_groups(&mut self, groups: impl IntoIterator<Item = Option<Range<usize>>>) {
        self.bounds.clear();
        for group in groups {
            self.bounds.push(group.as_ref().map_or(UNSET, |range| range.start as u32));
            self.bounds.push(group.map_or(UNSET, |range| range.end as u32));
        }
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.group(0).unwrap_or_default()
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        self.bounds.as_chunks().0.get(number).and_then(range_of)
    }

    #[inline]
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> {
        self.bounds.as_chunks().0.iter().map(range_of)
    }
}

#[inline]
fn range_of(&[start, end]: &[u32; 2]) -> Option<Range<usize>> {
    (end != UNSET).then_some(start as usize..end as usize)
}
