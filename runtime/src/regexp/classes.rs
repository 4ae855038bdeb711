//! What a class or a class escape matches.

use std::collections::BTreeSet;

use oxc_regular_expression::ast::{
    CharacterClass, CharacterClassContents as Item, CharacterClassContentsKind as Operation,
    CharacterClassEscapeKind as Escape, UnicodePropertyEscape,
};

use super::case::Folding;
use super::properties;
use super::set::Set;
use super::tree::Builder;

/// `\s`: white space and line terminators.
const SPACES: [std::ops::RangeInclusive<u32>; 10] = [
    0x09..=0x0D,
    0x20..=0x20,
    0xA0..=0xA0,
    0x1680..=0x1680,
    0x2000..=0x200A,
    0x2028..=0x2029,
    0x202F..=0x202F,
    0x205F..=0x205F,
    0x3000..=0x3000,
    0xFEFF..=0xFEFF,
];

#[derive(Default)]
pub struct Members {
    /// With every case of each.
    pub characters: Set,
    /// Folded. Only the `v` flag has them, and none is one character long.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<Set> for Members {
    fn from(characters: Set) -> Members {
        Members { characters, strings: BTreeSet::new() }
    }
}

impl Members {
    fn of_strings(strings: impl Iterator<Item = Vec<u32>>, folding: Folding) -> Members {
        let folded = strings.map(|string| string.into_iter().map(|code| folding.fold(code)).collect());
        let (single, strings): (BTreeSet<Vec<u32>>, _) = folded.partition(|string: &Vec<u32>| string.len() == 1);
        Members { characters: folding.close(single.iter().map(|string| string[0]..=string[0]).collect()), strings }
    }
}

pub fn word_characters(folding: Folding) -> Set {
    folding.close(Set::from_iter([0x30..=0x39, 0x41..=0x5A, 0x5F..=0x5F, 0x61..=0x7A]))
}

pub fn escape(kind: Escape, folding: Folding) -> Set {
    match kind {
        Escape::D => Set::between(0x30, 0x39),
        Escape::S => Set::from_iter(SPACES),
        Escape::W => word_characters(folding),
        Escape::NegativeD => escape(Escape::D, folding).complement(),
        Escape::NegativeS => escape(Escape::S, folding).complement(),
        Escape::NegativeW => escape(Escape::W, folding).complement(),
    }
}

impl Builder<'_> {
    pub(super) fn property(&mut self, it: &UnicodePropertyEscape<'_>, folding: Folding) -> Result<Members, String> {
        // A look-up walks the whole of a table, however few ranges it finds.
        const LOOK_UP_COST: usize = 500;
        self.spend(LOOK_UP_COST)?;
        if it.strings {
            let strings = properties::strings(&it.name);
            self.spend(strings.iter().map(Vec::len).sum())?;
            return Ok(Members::of_strings(strings.into_iter(), folding));
        }
        let set = properties::code_points(&it.name, it.value.as_deref()).ok_or("Invalid property name")?;
        self.spend(set.ranges().len())?;
        Ok(Members::from(match it.negative {
            false => folding.close(set),
            true if self.flags.has(b'v') => folding.close(set).complement(),
            true => folding.close(set.complement()),
        }))
    }

    pub(super) fn class(&mut self, class: &CharacterClass<'_>, folding: Folding) -> Result<Members, String> {
        let operands: Result<Vec<Members>, String> = class.body.iter().map(|item| self.item(item, folding)).collect();
        let operands = operands?;
        let members = match class.kind {
            Operation::Union => union(operands),
            Operation::Intersection => operands.into_iter().reduce(intersection).unwrap_or_default(),
            Operation::Subtraction => {
                let mut operands = operands.into_iter();
                let (kept, dropped) = (operands.next().unwrap_or_default(), union(operands.collect()));
                let characters = kept.characters.difference(&dropped.characters);
                Members { characters, strings: &kept.strings - &dropped.strings }
            }
        };
        Ok(if class.negative { members.characters.complement().into() } else { members })
    }

    fn item(&mut self, item: &Item<'_>, folding: Folding) -> Result<Members, String> {
        let members = match item {
            Item::Character(it) => folding.close(Set::of(it.value)).into(),
            Item::CharacterClassRange(it) => folding.close(Set::between(it.min.value, it.max.value)).into(),
            Item::CharacterClassEscape(it) => escape(it.kind, folding).into(),
            Item::UnicodePropertyEscape(it) => self.property(it, folding)?,
            Item::NestedCharacterClass(it) => self.class(it, folding)?,
            Item::ClassStringDisjunction(it) => {
                let strings = it.body.iter().map(|string| string.body.iter().map(|it| it.value).collect());
                Members::of_strings(strings, folding)
            }
        };
        self.spend(members.characters.ranges().len())?;
        Ok(members)
    }
}

fn union(operands: Vec<Members>) -> Members {
    let characters = operands.iter().flat_map(|operand| operand.characters.iter()).collect();
    Members { characters, strings: operands.into_iter().flat_map(|operand| operand.strings).collect() }
}

fn intersection(a: Members, b: Members) -> Members {
    Members { characters: a.characters.intersection(&b.characters), strings: &a.strings & &b.strings }
}
