//! Sets of code points.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

const LAST_CODE_POINT: u32 = 0x10_FFFF;

/// Inclusive ranges in order. None touches another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Set(SmallVec<[(u32, u32); 2]>);

impl FromIterator<RangeInclusive<u32>> for Set {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Set {
        let mut ranges: SmallVec<[(u32, u32); 2]> = ranges.into_iter().map(RangeInclusive::into_inner).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Set(ranges)
    }
}

impl Set {
    pub fn of(code: u32) -> Set {
        Set::between(code, code)
    }

    pub fn between(first: u32, last: u32) -> Set {
        Set(SmallVec::from_slice(&[(first, last)]))
    }

    pub fn all() -> Set {
        Set::between(0, LAST_CODE_POINT)
    }

    pub fn line_terminators() -> Set {
        Set::from_iter([0x0A..=0x0A, 0x0D..=0x0D, 0x2028..=0x2029])
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.0.iter().map(|&(first, last)| first..=last)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The greatest member.
    pub fn last(&self) -> Option<u32> {
        self.0.last().map(|&(_, last)| last)
    }

    pub fn contains(&self, code: u32) -> bool {
        self.meets(code, code)
    }

    /// Whether any member is in the range.
    pub fn meets(&self, first: u32, last: u32) -> bool {
        let index = self.0.partition_point(|range| range.1 < first);
        self.0.get(index).is_some_and(|range| range.0 <= last)
    }

    pub fn overlaps(&self, other: &Set) -> bool {
        self.0.iter().any(|&(first, last)| other.meets(first, last))
    }

    pub fn complement(&self) -> Set {
        let (mut gaps, mut next) = (SmallVec::new(), 0);
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= LAST_CODE_POINT {
            gaps.push((next, LAST_CODE_POINT));
        }
        Set(gaps)
    }

    pub fn union(&self, other: &Set) -> Set {
        self.iter().chain(other.iter()).collect()
    }

    pub fn difference(&self, other: &Set) -> Set {
        self.complement().union(other).complement()
    }

    pub fn intersection(&self, other: &Set) -> Set {
        self.difference(&other.complement())
    }
}
