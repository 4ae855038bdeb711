//! TypeScript to JavaScript, by writing spaces over the types.
//!
//! What is left keeps its line, its column and its byte offset, so no later stage knows of TypeScript.
//! Where a gap would join two statements or end one early, a `;` goes in or a parenthesis moves.

use std::rc::Rc;

use fanjet_runtime::error::outside_subset;
use fanjet_runtime::object::create_data_property;
use fanjet_runtime::script::Source;
use fanjet_runtime::string::new_string;
use fanjet_runtime::vm::{Result, Vm};
use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, SourceType, Span};

use super::tokens::skip_trivia;
use super::{Refusal, outline};

const MODIFIERS: [&str; 5] = ["public", "private", "protected", "readonly", "override"];
const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// Throws a `SyntaxError`, with the `code` that node gives it, if the source has no JavaScript form.
pub(crate) fn erase_types(vm: &mut Vm, source: &Rc<Source>) -> Result<Rc<Source>> {
    let (arena, text) = (Allocator::default(), &*source.text);
    let erased = outline::read(vm, &arena, text, SourceType::ts(), |program| {
        let mut eraser = Eraser { text, output: text.as_bytes().to_vec(), refused: None };
        eraser.visit_program(program);
        eraser.refused.map_or(Ok(eraser.output), Err)
    });
    let (refusal, code) = match erased {
        Ok(Ok(bytes)) => {
            return Ok(Source::new(&*source.name, String::from_utf8(bytes).expect("whole characters are replaced")));
        }
        Ok(Err(refusal)) => (refusal, "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX"),
        Err(refusal) => (refusal, "ERR_INVALID_TYPESCRIPT_SYNTAX"),
    };
    let thrown = refusal.throw(vm, source);
    if let Some(error) = vm.exception.as_object() {
        let code = new_string(vm, code);
        create_data_property(vm, error, "code", code)?;
    }
    Err(thrown)
}

struct Eraser<'a> {
    text: &'a str,
    output: Vec<u8>,
    refused: Option<Refusal>,
}

/// White space with as many bytes and as many UTF-16 units as `character`.
fn space_for(character: char) -> &'static str {
    match character.len_utf8() {
        1 => " ",
        2 => "\u{a0}",
        3 => "\u{2002}",
        _ => " \u{feff}",
    }
}

impl Eraser<'_> {
    fn refuse(&mut self, syntax: &str, span: Span) {
        self.refused.get_or_insert_with(|| Refusal::new(outside_subset(syntax), span.start as usize));
    }

    fn blank(&mut self, span: Span) {
        for (at, character) in self.text[span].char_indices() {
            if !LINE_ENDS.contains(&character) {
                let (at, space) = (span.start as usize + at, space_for(character));
                self.output[at..at + space.len()].copy_from_slice(space.as_bytes());
            }
        }
    }

    /// Writes `mark` over the last space of a span that was blanked.
    fn mark_end(&mut self, span: Span, mark: u8) {
        let bytes = &mut self.output[span.start as usize..span.end as usize];
        if let Some(byte) = bytes.iter_mut().rfind(|byte| **byte == b' ' || **byte == mark) {
            *byte = mark;
        }
    }

    /// A statement or member that ended in a type must not run on into the next line.
    fn keep_apart(&mut self, span: Span) {
        let last = span.end as usize - 1;
        if self.output[last] != self.text.as_bytes()[last] {
            self.mark_end(span, b';');
        }
    }

    /// Leaves an empty statement or member.
    fn remove(&mut self, span: Span) {
        self.blank(span);
        self.mark_end(span, b';');
    }

    /// Blanks the token after `offset` if it is one of these characters.
    fn blank_next(&mut self, offset: u32, marks: &[char]) {
        let at = skip_trivia(self.text, offset);
        if self.text[at as usize..].starts_with(marks) {
            self.blank(Span::sized(at, 1));
        }
    }

    fn remove_from_list(&mut self, item: Span) {
        self.blank(item);
        self.blank_next(item.end, &[',']);
    }

    /// Blanks the modifiers before a member's key, and the `?` or `!` after it.
    fn member_head(&mut self, start: u32, key: Span, is_computed: bool) {
        let mut at = start;
        while at < key.start {
            let word = self.text[at as usize..].split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or_default();
            if word.is_empty() {
                break;
            }
            let span = Span::sized(at, word.len() as u32);
            match MODIFIERS.contains(&word) {
                // The modifier may be what ended the member before.
                true if at == start => self.remove(span),
                true => self.blank(span),
                false => {}
            }
            at = skip_trivia(self.text, span.end);
        }
        let end = if is_computed { skip_trivia(self.text, key.end) + 1 } else { key.end };
        self.blank_next(end, &['?', '!']);
    }

    fn spans_lines(&self, start: u32, end: u32) -> bool {
        self.text[Span::new(start, end)].contains(LINE_ENDS)
    }
}

fn declares_only_types(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::FunctionDeclaration(function) => function.body.is_none(),
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
        Declaration::TSImportEqualsDeclaration(import) => import.import_kind.is_type(),
        Declaration::TSNamespaceDeclaration(namespace) => namespace.declare || holds_only_types(namespace),
        _ => declaration.declare(),
    }
}

fn holds_only_types(namespace: &TSNamespaceDeclaration) -> bool {
    match &namespace.body {
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => holds_only_types(inner),
        TSNamespaceDeclarationBody::TSModuleBlock(block) => {
            block.body.iter().all(|it| is_only_types(it) || matches!(it, Statement::EmptyStatement(_)))
        }
    }
}

fn is_only_types(statement: &Statement) -> bool {
    match statement {
        Statement::ImportDeclaration(it) => it.import_kind.is_type(),
        Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportNamedDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportFromDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportDeclaration(it) => declares_only_types(&it.declaration),
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            other => matches!(other, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        Statement::TSNamespaceExportDeclaration(_) => true,
        _ => statement.as_declaration().is_some_and(declares_only_types),
    }
}

impl<'a> Visit<'a> for Eraser<'_> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        if is_only_types(it) {
            return self.remove(it.span());
        }
        walk::walk_statement(self, it);
        self.keep_apart(it.span());
    }

    fn visit_import_specifier(&mut self, it: &ImportSpecifier<'a>) {
        if it.import_kind.is_type() {
            self.remove_from_list(it.span);
        }
    }

    fn visit_export_specifier(&mut self, it: &ExportSpecifier<'a>) {
        if it.export_kind.is_type() {
            self.remove_from_list(it.span);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if it.definite {
            self.blank_next(it.id.span().end, &['!']);
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        if it.accessibility.is_some() || it.readonly || it.r#override {
            self.refuse("A TypeScript parameter property", it.span);
        }
        if it.optional {
            self.blank_next(it.pattern.span().end, &['?']);
        }
        walk::walk_formal_parameter(self, it);
    }

    /// No line may end before the `=>`, or after an `async` or a `return` that comes before the `(`.
    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        walk::walk_arrow_function_expression(self, it);
        let parameters = it.params.span;
        if let Some(generics) = &it.type_parameters
            && self.spans_lines(generics.span.start, parameters.start)
        {
            self.output.swap(generics.span.start as usize, parameters.start as usize);
        }
        if let Some(result) = &it.return_type
            && self.spans_lines(parameters.end, result.span.end)
        {
            self.blank(Span::sized(parameters.end - 1, 1));
            self.mark_end(result.span, b')');
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        walk::walk_class(self, it);
        let mut keyword = it.span.start;
        if it.r#abstract {
            let modifier = Span::sized(keyword, "abstract".len() as u32);
            self.blank(modifier);
            keyword = skip_trivia(self.text, modifier.end);
        }
        if !it.implements.is_empty() {
            let heritage = it.heritage.as_ref().map(|heritage| heritage.expression.span());
            let last_kept = heritage.or(it.id.as_ref().map(|id| id.span));
            let start = last_kept.map_or(keyword + "class".len() as u32, |span| span.end);
            self.blank(Span::new(start, it.body.span.start));
        }
    }

    fn visit_class_element(&mut self, it: &ClassElement<'a>) {
        let is_only_type = match it {
            ClassElement::MethodDefinition(method) => method.value.body.is_none(),
            ClassElement::PropertyDefinition(field) => field.declare || field.r#type.is_abstract(),
            ClassElement::AccessorProperty(field) => field.r#type.is_abstract(),
            ClassElement::TSIndexSignature(_) => true,
            ClassElement::StaticBlock(_) => false,
        };
        if is_only_type {
            return self.remove(it.span());
        }
        if let Some(key) = it.property_key() {
            self.member_head(it.span().start, key.span(), it.computed());
        }
        walk::walk_class_element(self, it);
        self.keep_apart(it.span());
    }

    fn visit_ts_as_expression(&mut self, it: &TSAsExpression<'a>) {
        self.visit_expression(&it.expression);
        self.blank(Span::new(it.expression.span().end, it.span.end));
    }

    fn visit_ts_satisfies_expression(&mut self, it: &TSSatisfiesExpression<'a>) {
        self.visit_expression(&it.expression);
        self.blank(Span::new(it.expression.span().end, it.span.end));
    }

    fn visit_ts_non_null_expression(&mut self, it: &TSNonNullExpression<'a>) {
        self.visit_expression(&it.expression);
        self.blank(Span::sized(it.span.end - 1, 1));
    }

    fn visit_ts_this_parameter(&mut self, it: &TSThisParameter<'a>) {
        self.remove_from_list(it.span);
    }

    fn visit_ts_type_annotation(&mut self, it: &TSTypeAnnotation<'a>) {
        self.blank(it.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.blank(it.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.blank(it.span);
    }

    fn visit_ts_enum_declaration(&mut self, it: &TSEnumDeclaration<'a>) {
        self.refuse("A TypeScript `enum`", it.span);
    }

    fn visit_ts_namespace_declaration(&mut self, it: &TSNamespaceDeclaration<'a>) {
        self.refuse("A TypeScript `namespace` with values", it.span);
    }

    fn visit_ts_import_equals_declaration(&mut self, it: &TSImportEqualsDeclaration<'a>) {
        self.refuse("TypeScript's `import =`", it.span);
    }

    fn visit_ts_export_assignment(&mut self, it: &TSExportAssignment<'a>) {
        self.refuse("TypeScript's `export =`", it.span);
    }

    fn visit_ts_type_assertion(&mut self, it: &TSTypeAssertion<'a>) {
        self.refuse("A TypeScript assertion in angle brackets", it.span);
    }

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.refuse("A decorator", it.span);
    }
}
