//! Finds the first piece of syntax that is outside the subset or is not JavaScript, before anything runs.

use fanjet_runtime::error::outside_subset;
use fanjet_runtime::regexp;
use fanjet_runtime::runtime_functions::{Audience, RuntimeFn};
use fanjet_runtime::script::SourceKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::{GetSpan, Span};

use super::tokens::is_before_parenthesis;
use super::{Refusal, lookalikes};

struct Checker<'a> {
    text: &'a str,
    is_module: bool,
    refusal: Option<Refusal>,
}

pub(super) fn check(program: &Program, kind: SourceKind) -> Result<(), Refusal> {
    let mut checker = Checker { text: program.source_text, is_module: kind == SourceKind::EsModule, refusal: None };
    checker.visit_program(program);
    checker.refusal.map_or(Ok(()), Err)
}

impl Checker<'_> {
    fn fail(&mut self, message: impl Into<String>, offset: u32) {
        self.refusal.get_or_insert_with(|| Refusal::new(message, offset as usize));
    }

    fn refuse(&mut self, feature: &str, span: Span) {
        self.fail(outside_subset(feature), span.start);
    }

    fn unexpected(&mut self, offset: Option<u32>) {
        if let Some(offset) = offset {
            self.fail("Unexpected token", offset);
        }
    }

    /// A host takes these messages as its sign to try the file as a module.
    fn require_module(&mut self, message: &str, span: Span) {
        if !self.is_module {
            self.fail(message, span.start);
        }
    }

    /// Whatever follows a pattern, or a target with its default, it is no closing parenthesis.
    fn require_bare(&mut self, span: Span) {
        if is_before_parenthesis(self.text, span.end) {
            self.fail("Invalid destructuring assignment target", span.start);
        }
    }

    fn refuse_phase(&mut self, phase: Option<ImportPhase>, span: Span) {
        match phase {
            Some(ImportPhase::Source) => self.refuse("A `source` import", span),
            Some(ImportPhase::Defer) => self.refuse("A `defer` import", span),
            None => {}
        }
    }
}

impl<'a> VisitJs<'a> for Checker<'_> {
    fn visit_module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        if let ModuleDeclaration::ImportDeclaration(import) = it {
            self.require_module("Cannot use import statement outside a module", import.span);
            self.refuse_phase(import.phase, import.span);
        } else {
            self.require_module("Unexpected token 'export'", it.span());
        }
        if let Some(clause) = it.with_clause()
            && clause.keyword == WithClauseKeyword::Assert
        {
            self.fail("Unexpected identifier 'assert'", clause.span.start);
        }
        walk_js::walk_module_declaration(self, it);
    }

    fn visit_import_meta(&mut self, it: &ImportMeta) {
        self.require_module("Cannot use 'import.meta' outside a module", it.span);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.refuse_phase(it.phase, it.span);
        walk_js::walk_import_expression(self, it);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.unexpected(lookalikes::arrow(self.text, it));
        walk_js::walk_arrow_function_expression(self, it);
    }

    fn visit_labeled_statement(&mut self, it: &LabeledStatement<'a>) {
        self.unexpected(lookalikes::label(self.text, it));
        self.visit_statement(&it.body);
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.unexpected(lookalikes::class(it));
        walk_js::walk_class(self, it);
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        walk_js::walk_method_definition(self, it);
        self.unexpected(lookalikes::method(self.text, it));
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        walk_js::walk_property_definition(self, it);
        self.unexpected(lookalikes::field(self.text, it));
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.unexpected(lookalikes::property(self.text, it));
        walk_js::walk_object_property(self, it);
    }

    fn visit_assignment_target_pattern(&mut self, it: &AssignmentTargetPattern<'a>) {
        self.require_bare(it.span());
        walk_js::walk_assignment_target_pattern(self, it);
    }

    fn visit_assignment_target_with_default(&mut self, it: &AssignmentTargetWithDefault<'a>) {
        self.require_bare(it.span);
        walk_js::walk_assignment_target_with_default(self, it);
    }

    fn visit_reg_exp_literal(&mut self, it: &RegExpLiteral<'a>) {
        let (pattern, flags) = it.span.source_text(self.text)[1..].rsplit_once('/').unwrap_or_default();
        if let Err(message) = regexp::check(pattern, flags) {
            self.fail(message, it.span.start);
        }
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
