//! The strings of literals, lone surrogates included.
//!
//! oxc reads UTF-8, so a lone surrogate that stood in an `eval`'s text reaches it as U+FFFD. `Source` knows better.

use super::prelude::*;
use std::ops::Range;

use fanjet_runtime::string::{Units, intern_units};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, StringLiteral, TemplateElement};
use oxc_parser::Parser;
use oxc_span::SourceType;

/// oxc writes an escaped lone surrogate, and U+FFFD beside one, as U+FFFD and four hexadecimal digits.
fn decode_surrogates(text: &str) -> Vec<u16> {
    let mut pieces = text.split('\u{fffd}');
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let escaped =
            piece.split_at_checked(4).and_then(|(code, rest)| Some((u16::from_str_radix(code, 16).ok()?, rest)));
        let (unit, rest) = escaped.unwrap_or((0xfffd, piece));
        units.push(unit);
        units.extend(rest.encode_utf16());
    }
    units
}

/// The text of a literal with each lone surrogate written as an escape.
fn escape_surrogates(units: &[u16]) -> String {
    let (mut text, mut after_backslash) = (String::new(), false);
    for decoded in char::decode_utf16(units.iter().copied()) {
        match &decoded {
            Ok(character) => text.push(*character),
            Err(lone) => {
                text += &format!("{}u{:x}", if after_backslash { "" } else { "\\" }, lone.unpaired_surrogate())
            }
        }
        after_backslash = !after_backslash && decoded == Ok('\\');
    }
    text
}

impl Emitter<'_> {
    fn units(&mut self, units: &[u16]) -> Value {
        intern_units(self.vm, Units::Utf16(units)).into()
    }

    fn decoded(&mut self, text: &str, has_lone_surrogates: bool) -> Value {
        if has_lone_surrogates { self.units(&decode_surrogates(text)) } else { self.string(text) }
    }

    /// The value of a string or a plain template.
    fn parsed_again(&mut self, literal: &str) -> Value {
        let arena = Allocator::default();
        match Parser::new(&arena, literal, SourceType::script()).parse_expression() {
            Ok(Expression::StringLiteral(it)) => self.decoded(&it.value, it.lone_surrogates),
            Ok(Expression::TemplateLiteral(it)) if let Some(text) = it.quasis[0].value.cooked => {
                self.decoded(&text, it.quasis[0].lone_surrogates)
            }
            _ => Value::UNDEFINED,
        }
    }

    pub(super) fn string_literal(&mut self, it: &StringLiteral) -> Value {
        match self.script.source.exact_units(it.span.start..it.span.end) {
            Some(units) => self.parsed_again(&escape_surrogates(&units)),
            None => self.decoded(&it.value, it.lone_surrogates),
        }
    }

    pub(super) fn cooked(&mut self, piece: &TemplateElement) -> Value {
        match self.script.source.exact_units(piece.span.start..piece.span.end) {
            Some(units) => self.parsed_again(&format!("`{}`", escape_surrogates(&units))),
            None => piece.value.cooked.map_or(Value::UNDEFINED, |text| self.decoded(&text, piece.lone_surrogates)),
        }
    }

    pub(super) fn raw(&mut self, piece: &TemplateElement) -> Value {
        let Some(exact) = self.script.source.exact_units(piece.span.start..piece.span.end) else {
            return self.string(&piece.value.raw);
        };
        // The two differ in their line ends, but have their surrogates in the same order.
        let is_in_doubt = |unit: u16| char::from_u32(unit.into()).is_none_or(|it| it == char::REPLACEMENT_CHARACTER);
        let mut originals = exact.into_iter().filter(|&unit| is_in_doubt(unit));
        let restore = |unit| if is_in_doubt(unit) { originals.next().unwrap_or(unit) } else { unit };
        self.units(&piece.value.raw.encode_utf16().map(restore).collect::<Vec<_>>())
    }

    pub(super) fn verbatim(&mut self, range: Range<u32>) -> Value {
        match self.script.source.exact_units(range.clone()) {
            Some(units) => self.units(&units),
            None => self.string(&self.text()[range.start as usize..range.end as usize]),
        }
    }
}
