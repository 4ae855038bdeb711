//! Parsing for those who only read a source's tree, and compile nothing from it.

use fanjet_runtime::vm::Vm;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::parse::with_stack;
use super::{Refusal, depth};

/// What lets a type nest without the brackets and operators that `depth` counts.
const TYPE_OPERATORS: [&str; 7] = ["<", "keyof", "readonly", "extends", "infer", "unique", " is "];
const STEPS_FOR_TYPE_OPERATOR: usize = 2;

/// Gives the tree of `text` to `reader`, on a stack that is deep enough for both.
pub(crate) fn read<'a, T>(
    vm: &Vm,
    arena: &'a Allocator,
    text: &'a str,
    source_type: SourceType,
    reader: impl FnOnce(&Program<'a>) -> T,
) -> Result<T, Refusal> {
    let options = ParseOptions { allow_return_outside_function: true, allow_v8_intrinsics: true, ..Default::default() };
    let mut type_steps = 0;
    if source_type.is_typescript() {
        let count: usize = TYPE_OPERATORS.iter().map(|operator| text.matches(operator).count()).sum();
        type_steps = (count * STEPS_FOR_TYPE_OPERATOR) as u32;
    }
    let starts_pattern = |prefix: &str, height| {
        let (arena, text) = (Allocator::default(), format!("{prefix}/"));
        let is_unterminated = || {
            let parsed = Parser::new(&arena, &text, source_type).with_options(options).parse();
            parsed.diagnostics.errors().any(|error| error.message.contains("Unterminated regular expression"))
        };
        with_stack(vm.stack_room(), height + type_steps, is_unterminated).unwrap_or(false)
    };
    let height = depth::measure(text, !source_type.is_commonjs(), starts_pattern)?;
    with_stack(vm.stack_room(), height + type_steps, || {
        let parsed = Parser::new(arena, text, source_type).with_options(options).parse();
        if let Some(error) = parsed.diagnostics.errors().next() {
            let offset = error.labels.iter().map(|label| label.offset()).max().unwrap_or(0);
            return Err(Refusal::new(error.message.replace('`', "'"), offset as usize));
        }
        Ok(reader(&parsed.program))
    })?
}
