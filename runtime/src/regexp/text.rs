//! Reading a subject of either width.

use super::UNSET;
use super::case::Folding;
use super::peek::Peek;
use crate::string::Units;

pub trait Unit: Copy + PartialEq + Into<u32> {
    const IS_WIDE: bool;

    fn units(text: &[Self]) -> Units<'_>;
}

impl Unit for u8 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }
}

impl Unit for u16 {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }
}

/// As a `Peek` has it.
#[inline(always)]
pub fn symbol_at<U: Unit>(text: &[U], at: usize) -> u32 {
    text.get(at).map_or(Peek::END, |&unit| unit.into().min(Peek::WIDE))
}

#[inline(always)]
pub fn splits_pair<U: Unit>(text: &[U], at: usize) -> bool {
    U::IS_WIDE && at > 0 && matches!(U::units(text).code_point_at(at - 1), Some((_, 2)))
}

/// The code point on one side of a position, and the position beyond it.
#[inline(always)]
pub fn step<U: Unit>(text: &[U], at: usize, is_backward: bool) -> Option<(u32, usize)> {
    if !is_backward {
        let (code, length) = U::units(text).code_point_at(at)?;
        return Some((code, at + length));
    }
    let last = at.checked_sub(1)?;
    let first = last - usize::from(splits_pair(text, last));
    Some((U::units(&text[..at]).code_point_at(first)?.0, first))
}

/// How a backreference compares.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub folding: Folding,
    pub is_backward: bool,
    pub is_unicode: bool,
}

/// The position beyond another copy of a group's text.
pub fn repeat_of<U: Unit>(text: &[U], [start, end]: [u32; 2], at: usize, how: Comparison) -> Option<usize> {
    if start == UNSET || end == UNSET {
        return Some(at);
    }
    let group = text.get(start as usize..end as usize)?;
    let beyond = if how.is_backward { at.checked_sub(group.len())? } else { at + group.len() };
    let copy = text.get(at.min(beyond)..at.max(beyond))?;
    let fold = |code: u32| how.folding.fold(code);
    let is_same = match how.folding {
        Folding::Exact => group == copy,
        Folding::Uppercase => group.iter().zip(copy).all(|(&a, &b)| fold(a.into()) == fold(b.into())),
        Folding::Unicode => U::units(group).code_points().map(fold).eq(U::units(copy).code_points().map(fold)),
    };
    if !is_same || (how.is_unicode && splits_pair(text, beyond)) {
        return None;
    }
    Some(beyond)
}
