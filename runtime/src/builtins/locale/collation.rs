//! The order of `localeCompare`: ICU4X's root collation, which English uses, with a shortcut for ASCII.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Ordering;

use icu_collator::options::{CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollatorBorrowed, CollatorPreferences};

use super::Options;
use crate::builtins::prelude::*;
use crate::conversions::to_boolean;
use crate::heap::{Trace, Tracer};
use crate::vm::Extension;

/// Which differences count, besides those between letters.
#[derive(Clone, Copy)]
struct Rules {
    accents: bool,
    case: bool,
    /// Runs of digits are ordered by value.
    numeric: bool,
}

/// A collator for each set of `Rules` that has been used.
#[derive(Default)]
struct Collators([OnceCell<CollatorBorrowed<'static>>; 8]);

impl Trace for Collators {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for Collators {}

/// The ASCII characters that have a weight, in order and without capitals.
const ASCII_ORDER: &[u8] = b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// The place in `ASCII_ORDER` of each Latin-1 character, from 1. The others have 0.
const WEIGHTS: [u8; 256] = {
    let (mut weights, mut at) = ([0; 256], 0);
    while at < ASCII_ORDER.len() {
        weights[ASCII_ORDER[at] as usize] = at as u8 + 1;
        weights[ASCII_ORDER[at].to_ascii_uppercase() as usize] = at as u8 + 1;
        at += 1;
    }
    weights
};

/// `a.localeCompare(b, …)`, where `call` has the locale and the options after `b`.
pub fn compare(vm: &mut Vm, call: &Call<'_>, a: Gc<JsString>, b: Gc<JsString>) -> Result<Ordering> {
    let rules =
        if call.args.len() < 2 { Rules { accents: true, case: true, numeric: false } } else { read_rules(vm, call)? };
    let (a, b) = (a.units(vm), b.units(vm));
    if let (Units::Latin1(a), Units::Latin1(b)) = (a, b)
        && let Some(order) = compare_ascii(a, b, rules)
    {
        return Ok(order);
    }
    let collators = vm.extension::<Collators>();
    let index = usize::from(rules.accents) | usize::from(rules.case) << 1 | usize::from(rules.numeric) << 2;
    Ok(collators.0[index].get_or_init(|| new_collator(rules)).compare_utf16(&widened(a), &widened(b)))
}

#[inline(never)]
fn read_rules(vm: &mut Vm, call: &Call<'_>) -> Result<Rules> {
    let options = Options::read(vm, call, "String", 1)?;
    let defaults =
        [("usage", "sort"), ("collation", "default"), ("caseFirst", "false"), ("ignorePunctuation", "false")];
    options.require_defaults(vm, &defaults)?;
    let numeric = options.get(vm, "numeric")?.is_some_and(to_boolean);
    let sensitivity = options.choice(vm, "sensitivity", &["variant", "base", "accent", "case"], &[])?;
    let (accents, case) = (matches!(sensitivity, "variant" | "accent"), matches!(sensitivity, "variant" | "case"));
    Ok(Rules { accents, case, numeric })
}

/// The order, if plain ASCII characters decide it. No Latin-1 character changes the weight of the one before it.
#[inline]
fn compare_ascii(a: &[u8], b: &[u8], rules: Rules) -> Option<Ordering> {
    let mut by_case = Ordering::Equal;
    for (&a, &b) in a.iter().zip(b).skip_while(|(a, b)| a == b && !rules.numeric) {
        let (left, right) = (WEIGHTS[usize::from(a)], WEIGHTS[usize::from(b)]);
        if left == 0 || right == 0 || (rules.numeric && a.is_ascii_digit() && b.is_ascii_digit()) {
            return None;
        }
        if left != right {
            return Some(left.cmp(&right));
        }
        // Capitals come first in ASCII, and last here.
        by_case = by_case.then(b.cmp(&a));
    }
    match a.get(b.len()).or(b.get(a.len())) {
        Some(&next) if WEIGHTS[usize::from(next)] == 0 => None,
        Some(_) => Some(a.len().cmp(&b.len())),
        None => Some(if rules.case { by_case } else { Ordering::Equal }),
    }
}

fn new_collator(rules: Rules) -> CollatorBorrowed<'static> {
    let (mut preferences, mut options) = (CollatorPreferences::default(), CollatorOptions::default());
    if rules.numeric {
        preferences.numeric_ordering = Some(CollationNumericOrdering::True);
    }
    (options.strength, options.case_level) = match (rules.accents, rules.case) {
        (true, true) => (Some(Strength::Tertiary), None),
        (true, false) => (Some(Strength::Secondary), None),
        (false, true) => (Some(Strength::Primary), Some(CaseLevel::On)),
        (false, false) => (Some(Strength::Primary), None),
    };
    CollatorBorrowed::try_new(preferences, options).expect("the root collation is compiled in")
}

fn widened(text: Units<'_>) -> Cow<'_, [u16]> {
    match text {
        Units::Utf16(units) => units.into(),
        Units::Latin1(bytes) => bytes.iter().map(|&byte| u16::from(byte)).collect(),
    }
}
