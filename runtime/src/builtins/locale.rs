//! The one locale, en-US: refusing any other, and ordering Latin text as it does.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::call::Call;
use crate::string::Units;
use crate::vm::{Result, Vm};

/// Throws unless the arguments from `first` on, a locale and options, ask for plain en-US.
pub fn require_default_locale(vm: &mut Vm, call: &Call<'_>, first: usize) -> Result<()> {
    let (locale, options) = (call.arg(first), call.arg(first + 1));
    let is_english = locale.as_string().is_some_and(|name| matches!(&*name.to_string(), "en" | "en-US"));
    let refused = if !locale.is_undefined() && !is_english {
        format!("the locale {} is", vm.describe_quoted(locale))
    } else if !options.is_undefined() {
        "locale options are".to_owned()
    } else {
        return Ok(());
    };
    Err(vm.throw_range_error(format!("{}: {refused} outside the subset that fanjet supports", call.callee.info().name)))
}

/// Everything that sorts before the letters of other scripts, in order.
const BASE_ORDER: &str = "\t\n\x0B\x0C\r _-‐–—,;:!¡?¿.·'‘’‹›\"“”«»()[]{}§¶@*/\\&#%`´¨^¯¸°©®+±÷×<=>¬|¦~¤¢$£¥€0123456789abcdefghijklmnopqrstuvwxyzþ";
const ACCENT_ORDER: &str =
    "\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{308}\u{30B}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}\u{335}";

/// The place of each ASCII character in `BASE_ORDER`, or 0 for one that is ignored.
const ASCII_RANKS: [u8; 128] = {
    let (mut ranks, mut at) = ([0; 128], 0);
    while at < BASE_ORDER.len() {
        if BASE_ORDER.as_bytes()[at].is_ascii() {
            ranks[BASE_ORDER.as_bytes()[at] as usize] = at as u8 + 1;
        }
        at += 1;
    }
    ranks
};

/// Letters decide first, then accents, then case.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    letters: Vec<u32>,
    accents: Vec<u32>,
    cases: Vec<u8>,
}

impl SortKey {
    fn of(text: Units<'_>) -> SortKey {
        let mut key = SortKey::default();
        for c in text.to_string().nfd().filter(|c| !c.is_control() || c.is_whitespace()) {
            let lower = c.to_lowercase().next().unwrap_or(c);
            let case = 2 * u8::from(lower != c);
            let parts = match lower {
                'ß' => "s\u{36F}s",
                'æ' => "a\u{36F}e",
                'œ' => "o\u{36F}e",
                'ø' => "o\u{338}",
                'ł' => "l\u{335}",
                'đ' => "d\u{335}",
                'ð' => "d\u{36F}",
                _ => {
                    lower.nfkd().for_each(|part| key.push(part, case + u8::from(part != lower)));
                    continue;
                }
            };
            parts.chars().for_each(|part| key.push(part, case));
        }
        key
    }

    fn push(&mut self, c: char, case: u8) {
        let rank = |order: &str| order.find(c).map_or(256 + u32::from(c), |at| at as u32 + 1);
        if is_combining_mark(c) {
            self.accents.push(rank(ACCENT_ORDER));
        } else {
            self.letters.push(rank(BASE_ORDER));
            self.accents.push(0);
            self.cases.push(case);
        }
    }
}

pub fn collate(a: Units<'_>, b: Units<'_>) -> Ordering {
    fn weights(text: &[u8]) -> impl Iterator<Item = (u8, bool)> {
        let weight = |byte: &u8| (ASCII_RANKS[usize::from(byte.to_ascii_lowercase())], byte.is_ascii_uppercase());
        text.iter().map(weight).filter(|&(rank, _)| rank != 0)
    }
    match (a, b) {
        (Units::Latin1(a), Units::Latin1(b)) if a.is_ascii() && b.is_ascii() => {
            let letters = weights(a).map(|(rank, _)| rank).cmp(weights(b).map(|(rank, _)| rank));
            letters.then_with(|| weights(a).cmp(weights(b)))
        }
        _ => SortKey::of(a).cmp(&SortKey::of(b)),
    }
}
