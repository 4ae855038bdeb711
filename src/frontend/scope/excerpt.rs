//! Analyzing one function of a source again, without the rest.
//!
//! The first analysis gave a home to each variable that the function uses outside itself. The second finds
//! those in descriptions, and comes to the same results for the variables inside.

use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::script::SourceKind;
use oxc_ast::ast::Expression;
use oxc_span::Span;

use super::collect::{Collector, Role};
use super::{Analysis, Code, FunctionData, FunctionId, Special, Surroundings};
use crate::frontend::Refusal;

/// All that a function's text does not tell.
pub(in crate::frontend) struct Excerpt {
    /// The text to parse, and the words to put before it to make an expression of it.
    pub range: Span,
    pub prefix: &'static str,
    kind: FunctionKind,
    span: Span,
    own_name: Option<Box<str>>,
    this_name: Option<Box<str>>,
    surroundings: Surroundings,
}

impl FunctionData<'_> {
    /// Whether it gets bytecode along with its parent: it has no text of its own, or is about to run.
    pub fn is_eager(&self) -> bool {
        self.runs_once || matches!(self.code, Code::Fields { .. } | Code::DefaultConstructor)
    }
}

impl Analysis<'_> {
    /// Describes an inner function that is not eager.
    pub fn excerpt(&self, id: FunctionId) -> Excerpt {
        let function = &self[id];
        let scope = self[function.scope].parent.expect("an inner function is in a scope");
        let mut surroundings = self.surroundings_of(scope, function.strict);
        if function.kind != FunctionKind::Arrow {
            let inherited =
                Special { home: function.special.home, fields: function.special.fields, ..Special::default() };
            surroundings.special = inherited.filter_map(|variable| self.describe_variable(variable));
        }
        let prefix = match (function.kind, function.is_async) {
            (FunctionKind::Arrow, _) => "",
            (FunctionKind::Generator, true) => "async function*",
            (FunctionKind::Generator, false) => "function*",
            (_, true) => "async function",
            (_, false) => "function",
        };
        Excerpt {
            range: function.text,
            prefix,
            kind: function.kind,
            span: function.span,
            own_name: function.special.own_name.map(|variable| self[variable].name.into()),
            this_name: self[function.receiver].this_name.map(Box::from),
            surroundings,
        }
    }
}

/// `function` is the excerpt's text as parsed, with the positions that it has in `text`.
pub(in crate::frontend) fn analyze_excerpt<'a>(
    text: &'a str,
    function: &'a Expression<'a>,
    excerpt: &'a Excerpt,
) -> Result<Analysis<'a>, Refusal> {
    let surroundings = &excerpt.surroundings;
    let mut collector = Collector::new(text, SourceKind::Excerpt, surroundings.strict, Some(surroundings));
    let role = Role { this_name: excerpt.this_name.as_deref(), ..Role::new(excerpt.kind, excerpt.span) };
    match function {
        Expression::ArrowFunctionExpression(arrow) => collector.arrow(arrow, role),
        Expression::FunctionExpression(function) => {
            let id = collector.function(function, role);
            collector.analysis[id].own_name = excerpt.own_name.as_deref();
        }
        _ => unreachable!("an excerpt is a function"),
    }
    collector.resolve()
}
