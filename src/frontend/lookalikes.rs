//! Text that oxc accepts and JavaScript does not: pieces of TypeScript, and stray modifiers and parentheses.
//!
//! Each function gives the offset of the first wrong token of its node, if there is one.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::tokens::{next_token, skip_trivia};

/// The offset of the token after those of `words` that apply, which the text has from `start`.
fn after_words(text: &str, start: u32, words: &[(bool, &str)]) -> u32 {
    let mut at = skip_trivia(text, start);
    for &(applies, word) in words {
        if applies && text[at as usize..].starts_with(word) {
            at = skip_trivia(text, at + word.len() as u32);
        }
    }
    at
}

/// A member is its words, its key, and then one of `followers` or its end.
fn member(
    text: &str,
    span: Span,
    words: &[(bool, &str)],
    key: &PropertyKey,
    computed: bool,
    followers: &[char],
) -> Option<u32> {
    let start = after_words(text, span.start, words);
    let at_key = if computed { text[start as usize..].starts_with('[') } else { start == key.span().start };
    if !at_key {
        return Some(start);
    }
    let end = if computed { next_token(text, key.span().end) + 1 } else { key.span().end };
    let next = skip_trivia(text, end);
    if next < span.end && !text[next as usize..].starts_with(followers) {
        return Some(next);
    }
    None
}

pub(super) fn field(text: &str, it: &PropertyDefinition) -> Option<u32> {
    member(text, it.span, &[(it.r#static, "static")], &it.key, it.computed, &['=', ';'])
}

pub(super) fn method(text: &str, it: &MethodDefinition) -> Option<u32> {
    let is_accessor = it.kind.is_accessor();
    let words = [
        (it.r#static, "static"),
        (it.value.r#async && !is_accessor, "async"),
        (it.value.generator, "*"),
        (it.kind == MethodDefinitionKind::Get, "get"),
        (it.kind == MethodDefinitionKind::Set, "set"),
    ];
    member(text, it.span, &words, &it.key, it.computed, &['('])
}

pub(super) fn property(text: &str, it: &ObjectProperty) -> Option<u32> {
    let (is_async, is_generator) = match &it.value {
        Expression::FunctionExpression(function) if it.method => (function.r#async, function.generator),
        _ => (false, false),
    };
    let words = [
        (is_async, "async"),
        (is_generator, "*"),
        (it.kind == PropertyKind::Get, "get"),
        (it.kind == PropertyKind::Set, "set"),
    ];
    member(text, it.span, &words, &it.key, it.computed, &[':', '(', '='])
}

pub(super) fn arrow(text: &str, it: &ArrowFunctionExpression) -> Option<u32> {
    let start = after_words(text, it.span.start, &[(it.r#async, "async")]);
    if start == it.params.span.start { None } else { Some(start) }
}

pub(super) fn label(text: &str, it: &LabeledStatement) -> Option<u32> {
    if it.span.start == it.label.span.start { None } else { Some(next_token(text, it.label.span.end)) }
}

pub(super) fn class(it: &Class) -> Option<u32> {
    let is_signature = |element: &&ClassElement| matches!(element, ClassElement::TSIndexSignature(_));
    let type_arguments = it.heritage.as_ref().and_then(|it| it.type_arguments.as_ref()).map(|it| it.span);
    type_arguments.or(it.body.body.iter().find(is_signature).map(GetSpan::span)).map(|span| span.start)
}
