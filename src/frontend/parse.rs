//! Runs oxc, on a stack that is known to be deep enough, and turns its complaints into refusals.

use std::cell::LazyCell;
use std::panic::resume_unwind;
use std::thread;

use corosensei::stack::DefaultStack;
use fanjet_runtime::script::{self, MAX_SOURCE_BYTES, SourceKind};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Function, Program, Statement};
use oxc_ast_visit::VisitJsMut;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{SemanticBuilder, Stats};
use oxc_span::{SPAN, SourceType, Span};

use super::excuses::Excuses;
use super::scope::{self, Analysis, Excerpt, Surroundings};
use super::{Refusal, depth, subset};

/// The most stack that any pass here takes for one step of `depth`, with room to spare.
const STEP_BYTES: usize = 2 << 10;
/// Most of this is for checking a regular expression.
const BASE_BYTES: usize = 1280 << 10;
/// Starting a thread costs about as much as checking a tenth of this.
const LEAST_BYTES_FOR_TWO_THREADS: usize = 96 << 10;

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub kind: SourceKind,
    pub natives_syntax: bool,
    /// How many bytes the current stack has left.
    pub stack_room: usize,
}

/// Fails with the first of oxc's diagnostics that has no excuse. oxc does not export their type.
macro_rules! require_valid {
    ($diagnostics:expr, $excuses:expr) => {{
        let mut errors = $diagnostics.errors();
        let first = errors.find(|it| !it.labels.iter().any(|label| $excuses.cover(&it.message, label.offset())));
        first.map_or(Ok(()), |error| {
            let primary = error.labels.iter().find(|label| label.primary());
            let label = primary.or(error.labels.iter().max_by_key(|label| label.offset()));
            Err(Refusal::new(error.message.replace('`', "'"), label.map_or(0, |label| label.offset()) as usize))
        })
    }};
}

impl Options {
    fn parser<'a>(self, arena: &'a Allocator, text: &'a str) -> Parser<'a> {
        let source_type = match self.kind {
            SourceKind::CommonJs => SourceType::cjs(),
            SourceKind::EsModule => SourceType::mjs(),
            _ => SourceType::script(),
        };
        Parser::new(arena, text, source_type).with_options(ParseOptions {
            preserve_parens: false,
            allow_v8_intrinsics: self.natives_syntax,
            ..ParseOptions::default()
        })
    }

    /// Whether a `/` after `prefix` opens a regular expression: if so, oxc misses its end.
    fn starts_pattern(self, prefix: &str, height: u32) -> bool {
        let (arena, text) = (Allocator::default(), format!("{prefix}/"));
        let is_unterminated = || {
            let parsed = self.parser(&arena, &text).parse();
            parsed.diagnostics.errors().any(|error| error.message.contains("Unterminated regular expression"))
        };
        with_stack(self.stack_room, height, is_unterminated).unwrap_or(false)
    }
}

fn stack_bytes(height: u32) -> usize {
    BASE_BYTES + height as usize * STEP_BYTES
}

/// Runs `work` with enough stack for a tree of this height. The current stack has `stack_room` bytes left.
pub(super) fn with_stack<T>(stack_room: usize, height: u32, work: impl FnOnce() -> T) -> Result<T, Refusal> {
    let needed = stack_bytes(height);
    if needed <= stack_room {
        return Ok(work());
    }
    let stack =
        DefaultStack::new(needed).map_err(|_| Refusal::new("Source nests too deeply for the memory left", 0))?;
    Ok(corosensei::on_stack(stack, work))
}

/// The height of the tree that `text` would give, if that and its size are within the limits.
pub(super) fn measure(text: &str, options: Options) -> Result<u32, Refusal> {
    if options.kind == SourceKind::SelfHosted {
        return Ok(0);
    }
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Refusal::new(script::too_large(), 0));
    }
    depth::measure(text, options.kind == SourceKind::EsModule, |prefix, height| options.starts_pattern(prefix, height))
}

pub(super) fn analyze<'a>(
    arena: &'a Allocator,
    text: &'a str,
    options: Options,
    height: u32,
    surroundings: Option<&'a Surroundings>,
) -> Result<Analysis<'a>, Refusal> {
    if options.kind == SourceKind::SelfHosted {
        return built_in(arena, text, options);
    }
    with_stack(options.stack_room, height, || {
        let mut parsed = options.parser(arena, text).parse();
        if surroundings.is_some_and(|outer| outer.strict) {
            make_strict(arena, &mut parsed.program);
        }
        let program = &*arena.alloc(parsed.program);
        let excuses = LazyCell::new(|| Excuses::find(program, surroundings));
        let find_scopes = || match options.kind {
            SourceKind::Dynamic { body_start } => {
                scope::analyze_function(text, dynamic_function(program, body_start)?, options.kind)
            }
            kind => scope::analyze_program(program, kind, surroundings),
        };
        if let Err(refusal) = require_valid!(parsed.diagnostics, excuses) {
            return subset::check(program, options.kind).and(Err(refusal));
        }
        let (shared, is_large) = (Shared(program), text.len() >= LEAST_BYTES_FOR_TWO_THREADS);
        let check = || {
            subset::check(shared.program(), options.kind)?;
            // Without `Stats` oxc walks the tree once more, only to size its tables.
            Ok(SemanticBuilder::new_compiler().with_stats(Stats::default()).build(shared.program()).diagnostics)
        };
        thread::scope(|threads| {
            let builder = thread::Builder::new().name("fanjet-checker".to_owned()).stack_size(stack_bytes(height));
            let checker = if is_large { builder.spawn_scoped(threads, check).ok() } else { None };
            let analysis = find_scopes();
            let early = checker.map_or_else(check, |it| it.join().unwrap_or_else(|panic| resume_unwind(panic)))?;
            require_valid!(early, excuses).and(analysis)
        })
    })?
}

/// A tree that one thread checks while another finds its scopes.
struct Shared<'a>(&'a Program<'a>);

// SAFETY: a tree is not `Sync` for its `Cell`s of ids, which only oxc's pass touches, and for the arena that its
// lists point to, in which neither thread allocates.
#[allow(unsafe_code)]
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    fn program(&self) -> &'a Program<'a> {
        self.0
    }
}

/// Parses one function of `text` again. What oxc finds wrong with it now is only for want of its surroundings.
pub(super) fn analyze_excerpt<'a>(
    arena: &'a Allocator,
    text: &'a str,
    options: Options,
    height: u32,
    excerpt: &'a Excerpt,
) -> Result<Analysis<'a>, Refusal> {
    let alone = arena.alloc_concat_strs_array(["(", excerpt.prefix, excerpt.range.source_text(text), ")"]);
    let parser = options.parser(arena, alone);
    with_stack(options.stack_room, height, || {
        let program = arena.alloc(parser.parse().program);
        let [Statement::ExpressionStatement(statement)] = &mut program.body[..] else {
            unreachable!("a function that was parsed once parses again")
        };
        Shift { from: 1 + excerpt.prefix.len() as u32, to: excerpt.range.start }
            .visit_expression(&mut statement.expression);
        scope::analyze_excerpt(text, &statement.expression, excerpt)
    })?
}

/// Moves the positions in a tree.
struct Shift {
    from: u32,
    to: u32,
}

impl VisitJsMut<'_> for Shift {
    fn visit_span(&mut self, span: &mut Span) {
        let shift = |offset: u32| offset.saturating_sub(self.from) + self.to;
        *span = Span::new(shift(span.start), shift(span.end));
    }
}

/// Gives the text of a strict `eval` the directive, with no place in the source.
fn make_strict<'a>(arena: &'a Allocator, program: &mut Program<'a>) {
    for mut directive in Parser::new(arena, "'use strict'", SourceType::script()).parse().program.directives {
        (directive.span, directive.expression.span) = (SPAN, SPAN);
        program.directives.push(directive);
    }
}

/// Built-ins are trusted to be shallow and valid, which keeps their first call quick.
fn built_in<'a>(arena: &'a Allocator, text: &'a str, options: Options) -> Result<Analysis<'a>, Refusal> {
    match options.parser(arena, text).parse_expression().map(|expression| &*arena.alloc(expression)) {
        Ok(Expression::FunctionExpression(function)) => scope::analyze_function(text, function, options.kind),
        Ok(_) => Err(Refusal::new("A built-in must be a function expression", 0)),
        Err(diagnostics) => {
            require_valid!(diagnostics, Excuses::default())?;
            Err(Refusal::new("Invalid built-in", 0))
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
