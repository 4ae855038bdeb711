//! Parsing, which is oxc's work, and the words for what it refuses.

use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options, ast};

use super::Flags;
use super::spelling::{Spelling, respell};
use crate::string::Units;

const MAX_SHOWN_SOURCE: usize = 1000;

/// A part of one of oxc's messages, and what node says instead. The first that fits is taken.
const WORDING: &[(&str, &str)] = &[
    ("Unterminated capturing group name", "Invalid capture group name"),
    ("Unterminated character class", "Unterminated character class"),
    ("Unterminated nested class", "Unterminated character class"),
    ("Unterminated class string", "Invalid escape"),
    ("strings unicode property", "Negated character class may contain strings"),
    ("class operands", "Negated character class may contain strings"),
    ("nicode property", "Invalid property name"),
    ("Property name", "Invalid property name"),
    ("Unterminated", "Unterminated group"),
    ("Numbers out of order", "numbers out of order in {} quantifier"),
    ("quantifier", "Nothing to repeat"),
    ("range out of order", "Range out of order in character class"),
    ("range with invalid atom", "Invalid character class"),
    ("class atom", "Invalid escape"),
    ("atom escape", "Invalid named reference"),
    ("Group specifier", "Invalid named reference"),
    ("named reference", "Invalid named capture referenced"),
    ("unicode escape", "Invalid Unicode escape"),
    ("Duplicated modifier", "Repeated flag in flag group"),
    ("Invalid modifiers", "Repeated flag in flag group"),
    ("Empty modifiers", "Invalid flag group"),
    ("Unknown modifiers", "Invalid group"),
    ("inside of class", "Invalid set operation in character class"),
    ("class set expression", "Invalid character in character class"),
    ("the entire pattern", "Lone quantifier brackets"),
];

/// The early errors of a literal. The error is the message of a `SyntaxError`.
pub fn check(source: &str, flags: &str) -> Result<(), String> {
    let flags = Units::with_str(flags, Flags::parse).ok_or("Invalid regular expression flags")?;
    Units::with_str(source, |source| validate(source, flags).map(drop))
}

/// The error is the message of a `SyntaxError`.
pub(super) fn validate(source: Units<'_>, flags: Flags) -> Result<Spelling, String> {
    let spelling = respell(source, flags).map_err(|reason| complaint(source, flags, &reason))?;
    match parse(&Allocator::default(), &spelling.text, flags) {
        Ok(_) => Ok(spelling),
        Err(reason) => Err(complaint(source, flags, &reason)),
    }
}

pub(super) fn complaint(source: Units<'_>, flags: Flags, reason: &str) -> String {
    let shown = source.slice(0..source.len().min(MAX_SHOWN_SOURCE));
    format!("Invalid regular expression: /{shown}/{}: {reason}", flags.letters())
}

pub(super) fn parse<'a>(arena: &'a Allocator, text: &'a str, flags: Flags) -> Result<ast::Pattern<'a>, String> {
    let grammar = ["u", "v"].into_iter().find(|letter| flags.has(letter.as_bytes()[0]));
    LiteralParser::new(arena, text, grammar, Options::default()).parse().map_err(|error| {
        let reason = error.message.trim_start_matches("Invalid regular expression: ");
        WORDING.iter().find(|(part, _)| reason.contains(part)).map_or(reason, |(_, words)| words).to_owned()
    })
}
