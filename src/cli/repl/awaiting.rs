//! Input with a top-level `await`. It runs in an async function, but what it declares must outlive that.

use fanjet_runtime::vm::Vm;
use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::{GetSpan, SourceType};
use oxc_syntax::scope::ScopeFlags;

use crate::frontend::outline;

/// A script that declares the names of `input`, and gives a promise of an array with its value.
pub(super) fn as_script(vm: &Vm, input: &str) -> Option<String> {
    let script = outline::read(vm, &Allocator::default(), input, SourceType::mjs(), |program| {
        let mut finder = AwaitFinder(false);
        finder.visit_program(program);
        if finder.0 { Some(rewrite(program, input)) } else { None }
    });
    script.unwrap_or(None)
}

/// Looks for an `await` outside all functions.
struct AwaitFinder(bool);

impl<'a> VisitJs<'a> for AwaitFinder {
    fn visit_await_expression(&mut self, _: &AwaitExpression<'a>) {
        self.0 = true;
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        self.0 |= it.r#await;
        walk_js::walk_for_of_statement(self, it);
    }

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}

    fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {}
}

fn rewrite(program: &Program, input: &str) -> String {
    let (mut outside, mut inside, mut functions, mut copied) = (String::new(), String::new(), String::new(), 0);
    for (index, statement) in program.body.iter().enumerate() {
        let span = statement.span();
        inside += &input[copied..span.start as usize];
        copied = span.end as usize;
        match statement {
            Statement::VariableDeclaration(variables) if !variables.kind.is_using() => {
                let keyword = if variables.kind == VariableDeclarationKind::Var { "var" } else { "let" };
                for variable in &variables.declarations {
                    for name in variable.id.get_binding_identifiers() {
                        outside += &format!("{keyword} {}; ", name.name);
                    }
                    inside += &format!(";({});", &input[variable.span]);
                }
            }
            Statement::ClassDeclaration(class) if let Some(id) = &class.id => {
                outside += &format!("let {}; ", id.name);
                inside += &format!("{} = {};", id.name, &input[span]);
            }
            Statement::FunctionDeclaration(_) => {
                functions += &input[span];
                inside += ";";
            }
            // The array keeps a promise from being awaited in turn.
            Statement::ExpressionStatement(last) if index + 1 == program.body.len() => {
                inside += &format!("return [({})];", &input[last.expression.span()]);
            }
            _ => inside += &input[span],
        }
    }
    format!("{outside}(async () => {{ {inside}\nreturn []; }})(); {functions}")
}
