//! Runs oxc, on a stack that is known to be deep enough, and turns its complaints into refusals.

use std::cell::LazyCell;

use corosensei::stack::DefaultStack;
use fanjet_runtime::tier::SourceKind;
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Function, Program, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::scope::{self, Analysis};
use super::{Refusal, depth, restricted_names, subset};

const MAX_SOURCE_BYTES: usize = 256 << 20;
/// The most stack that any pass here takes for one step of `depth`, with room to spare.
const STEP_BYTES: usize = 2 << 10;
const BASE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub kind: SourceKind,
    pub natives_syntax: bool,
    /// How many bytes the current stack has left.
    pub stack_room: usize,
}

/// The refusal for the first of oxc's diagnostics, whose type it does not export.
macro_rules! first_error {
    ($errors:expr) => {
        $errors.next().map(|error| {
            let primary = error.labels.iter().find(|label| label.primary());
            let offset = primary.or(error.labels.iter().max_by_key(|label| label.offset())).map(|label| label.offset());
            Refusal::new(error.message.replace('`', "'"), offset.unwrap_or(0) as usize)
        })
    };
}

impl Options {
    fn parser<'a>(self, arena: &'a Allocator, text: &'a str) -> Parser<'a> {
        let source_type = match self.kind {
            SourceKind::CommonJs => SourceType::cjs(),
            SourceKind::EsModule => SourceType::mjs(),
            _ => SourceType::script(),
        };
        Parser::new(arena, text, source_type).with_options(ParseOptions {
            parse_regular_expression: true,
            preserve_parens: false,
            allow_v8_intrinsics: self.natives_syntax || self.kind == SourceKind::SelfHosted,
            ..ParseOptions::default()
        })
    }

    /// Runs `work` with enough stack for a tree of this height.
    fn with_stack<T>(self, height: u32, work: impl FnOnce() -> T) -> Result<T, Refusal> {
        let needed = BASE_BYTES + height as usize * STEP_BYTES;
        if needed <= self.stack_room {
            return Ok(work());
        }
        let stack =
            DefaultStack::new(needed).map_err(|_| Refusal::new("Source nests too deeply for the memory left", 0))?;
        Ok(corosensei::on_stack(stack, work))
    }

    /// Whether a `/` after `prefix` opens a regular expression: if so, oxc misses its end.
    fn starts_pattern(self, prefix: &str, height: u32) -> bool {
        let (arena, text) = (Allocator::default(), format!("{prefix}/"));
        let is_unterminated = || {
            let parsed = self.parser(&arena, &text).parse();
            parsed.diagnostics.errors().any(|error| error.message.contains("Unterminated regular expression"))
        };
        self.with_stack(height, is_unterminated).unwrap_or(false)
    }
}

pub(super) fn analyze<'a>(arena: &'a Allocator, text: &'a str, options: Options) -> Result<Analysis<'a>, Refusal> {
    if options.kind == SourceKind::SelfHosted {
        return built_in(arena, text, options);
    }
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Refusal::new(format!("Source is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20), 0));
    }
    let height = depth::measure(text, options.kind == SourceKind::EsModule, |prefix, height| {
        options.starts_pattern(prefix, height)
    })?;
    options.with_stack(height, || {
        let parsed = options.parser(arena, text).parse();
        let program = &*arena.alloc(parsed.program);
        subset::check(program)?;
        first_error!(parsed.diagnostics.errors()).map_or(Ok(()), Err)?;
        let early = SemanticBuilder::new_compiler().build(program).diagnostics;
        let reads = LazyCell::new(|| restricted_names::valid_reads(program));
        let mut real = early.errors().filter(|error| {
            !(error.message.starts_with("Cannot assign to")
                && error.labels.iter().any(|label| reads.contains(&label.offset())))
        });
        first_error!(real).map_or(Ok(()), Err)?;
        match options.kind {
            SourceKind::Dynamic { body_start } => {
                Ok(scope::analyze_function(text, dynamic_function(program, body_start)?, options.kind))
            }
            kind => Ok(scope::analyze_program(program, kind)),
        }
    })?
}

/// Built-ins are trusted to be shallow and valid, which keeps their first call quick.
fn built_in<'a>(arena: &'a Allocator, text: &'a str, options: Options) -> Result<Analysis<'a>, Refusal> {
    match options.parser(arena, text).parse_expression().map(|expression| &*arena.alloc(expression)) {
        Ok(Expression::FunctionExpression(function)) => Ok(scope::analyze_function(text, function, options.kind)),
        Ok(_) => Err(Refusal::new("A built-in must be a function expression", 0)),
        Err(diagnostics) => {
            Err(first_error!(diagnostics.errors()).unwrap_or_else(|| Refusal::new("Invalid built-in", 0)))
        }
    }
}

/// The function in a `Function` constructor's source, unless its pieces closed it early.
fn dynamic_function<'a>(program: &'a Program<'a>, body_start: u32) -> Result<&'a Function<'a>, Refusal> {
    if let [Statement::ExpressionStatement(statement)] = &program.body[..]
        && let Expression::FunctionExpression(function) = &statement.expression
        && function.body.as_ref().is_some_and(|body| body.span.start == body_start)
    {
        return Ok(function);
    }
    Err(Refusal::new("The parameters and the body of a function must each be valid alone", body_start as usize))
}
