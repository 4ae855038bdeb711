//! What the syntax tree does not keep, read again from the text.

use fanjet_runtime::string::parse_binary_digits;
use oxc_ast::ast::{NumberBase, NumericLiteral};

/// The offset of the first token at or after `offset`.
pub(super) fn skip_trivia(text: &str, offset: u32) -> u32 {
    let mut rest = &text[offset as usize..];
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let comment_end = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].find("*/").map(|at| at + 4),
            [b'/', b'/', ..] => rest.find(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => None,
        };
        let Some(end) = comment_end else { return (text.len() - rest.len()) as u32 };
        rest = &rest[end..];
    }
}

/// The offset of the first token at or after `offset` that is not a closing parenthesis.
pub(super) fn next_token(text: &str, offset: u32) -> u32 {
    let mut at = skip_trivia(text, offset);
    while text[at as usize..].starts_with(')') {
        at = skip_trivia(text, at + 1);
    }
    at
}

pub(super) fn is_before_parenthesis(text: &str, offset: u32) -> bool {
    text[skip_trivia(text, offset) as usize..].starts_with(')')
}

/// oxc rounds a long integer at each digit, and it must be rounded once.
pub(super) fn numeric_value(literal: &NumericLiteral) -> f64 {
    const EXACT_BELOW: f64 = (1u64 << 53) as f64;
    if literal.value < EXACT_BELOW {
        return literal.value;
    }
    let digits = literal.raw.map_or_else(String::new, |raw| raw.replace('_', ""));
    let exact = match literal.base {
        NumberBase::Decimal | NumberBase::Float => digits.parse().ok(),
        NumberBase::Hex => parse_binary_digits(&digits[2..], 16),
        NumberBase::Binary => parse_binary_digits(&digits[2..], 2),
        NumberBase::Octal => parse_binary_digits(digits.trim_start_matches(['0', 'o', 'O']), 8),
    };
    exact.unwrap_or(literal.value)
}
