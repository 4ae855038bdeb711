//! Finds the first piece of syntax that is outside the subset, before anything runs.

use fanjet_runtime::intrinsics::{Audience, RuntimeFn};
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::Refusal;

struct Checker(Option<Refusal>);

pub(super) fn check(program: &Program) -> Result<(), Refusal> {
    let mut checker = Checker(None);
    checker.visit_program(program);
    checker.0.map_or(Ok(()), Err)
}

impl Checker {
    fn refuse(&mut self, feature: &str, span: Span) {
        let message = || format!("{feature} is outside the JavaScript subset that fanjet supports");
        self.0.get_or_insert_with(|| Refusal::new(message(), span.start as usize));
    }
}

impl<'a> VisitJs<'a> for Checker {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        match it {
            Statement::WithStatement(_) => self.refuse("`with`", it.span()),
            Statement::ForOfStatement(each) if each.r#await => self.refuse("`for await`", it.span()),
            Statement::ImportDeclaration(_) => self.refuse("`import`", it.span()),
            _ if it.is_module_declaration() => self.refuse("`export`", it.span()),
            _ => walk_js::walk_statement(self, it),
        }
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        match it {
            Expression::AwaitExpression(_) => self.refuse("`await`", it.span()),
            Expression::ImportExpression(_) => self.refuse("`import()`", it.span()),
            Expression::ImportMeta(_) => self.refuse("`import.meta`", it.span()),
            Expression::BigIntLiteral(_) => self.refuse("A BigInt literal", it.span()),
            Expression::ArrowFunctionExpression(arrow) if arrow.r#async => {
                self.refuse("An `async` function", it.span())
            }
            _ => walk_js::walk_expression(self, it),
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        if it.r#async {
            self.refuse("An `async` function", it.span);
        }
        walk_js::walk_function(self, it, flags);
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        if matches!(it.kind, VariableDeclarationKind::Using | VariableDeclarationKind::AwaitUsing) {
            self.refuse("`using`", it.span);
        }
        walk_js::walk_variable_declaration(self, it);
    }

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.refuse("A decorator", it.span);
    }

    fn visit_accessor_property(&mut self, it: &AccessorProperty<'a>) {
        self.refuse("An `accessor` field", it.span);
    }

    fn visit_v8_intrinsic_expression(&mut self, it: &V8IntrinsicExpression<'a>) {
        if RuntimeFn::from_name(&it.name.name).is_none_or(|function| function.audience() != Audience::Natives) {
            self.refuse(&format!("`%{}`", it.name.name), it.span);
        }
        walk_js::walk_v8_intrinsic_expression(self, it);
    }
}
