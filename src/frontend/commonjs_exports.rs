//! The names that `import` finds in a CommonJS file.
//!
//! They are needed before the file runs, so they come from the patterns that node looks for in its text.

use fanjet_runtime::script::Source;
use fanjet_runtime::vm::Vm;
use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashMap;

use super::outline;

#[derive(Default)]
pub(crate) struct Exports {
    pub names: Vec<String>,
    /// What it requires in order to pass all of the names on.
    pub reexports: Vec<String>,
}

/// A file that does not parse has none, and running it says why.
pub(crate) fn find(vm: &Vm, source: &Source) -> Exports {
    let arena = Allocator::default();
    let found = outline::read(vm, &arena, &source.text, SourceType::cjs(), |program| {
        let mut finder = Finder { text: &source.text, exports: Exports::default(), required: FxHashMap::default() };
        finder.visit_program(program);
        finder.exports
    });
    found.unwrap_or_default()
}

struct Finder<'a> {
    text: &'a str,
    exports: Exports,
    /// The variables that hold the result of a `require`, with its argument.
    required: FxHashMap<&'a str, &'a str>,
}

fn is_exports(expression: &Expression) -> bool {
    expression.is_specific_id("exports") || expression.is_specific_member_access("module", "exports")
}

fn argument<'b, 'a>(call: &'b CallExpression<'a>, index: usize) -> Option<&'b Expression<'a>> {
    call.arguments.get(index)?.as_expression()
}

/// The `x` of `require("x")`.
fn request<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    match argument(call, 0)? {
        Expression::StringLiteral(text) if call.callee.is_specific_id("require") => Some(text.value.as_str()),
        _ => None,
    }
}

/// Whether a descriptor has a value, or a getter that only reads a variable or one of its properties.
fn is_safe_to_read(descriptor: &ObjectExpression) -> bool {
    descriptor.properties.iter().filter_map(ObjectPropertyKind::as_property).any(|property| {
        let Expression::FunctionExpression(getter) = &property.value else {
            return property.key.is_specific_id("value");
        };
        match getter.body.as_ref().map(|body| &body.statements[..]) {
            Some([Statement::ReturnStatement(result)]) if property.key.is_specific_id("get") => {
                result.argument.as_ref().is_some_and(|value| {
                    value.as_member_expression().map_or(value, MemberExpression::object).is_identifier_reference()
                })
            }
            _ => property.key.is_specific_id("value"),
        }
    })
}

impl<'a> Finder<'a> {
    fn reexport(&mut self, request: Option<&str>) {
        self.exports.reexports.extend(request.map(str::to_owned));
    }

    /// node reads `module.exports = { … }` as far as the first value that is more than one word.
    fn literal(&mut self, object: &ObjectExpression<'a>) {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        for member in &object.properties {
            let property = match member {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    self.reexport(request(&spread.argument));
                    continue;
                }
            };
            let value = &self.text[property.value.span()];
            let starts_with_word = value.starts_with(|c: char| is_word(c) && !c.is_ascii_digit());
            if property.computed || !(starts_with_word || property.method) {
                return;
            }
            self.exports.names.extend(property.key.static_name().map(String::from));
            if !value.chars().all(is_word) {
                return;
            }
        }
    }

    /// Babel writes `export *` as `Object.keys(required).forEach(…)`, with a body that copies to `exports`.
    fn copied_by_babel(&self, call: &CallExpression<'a>) -> Option<&'a str> {
        let Expression::StaticMemberExpression(method) = &call.callee else { return None };
        let Expression::CallExpression(keys) = &method.object else { return None };
        if method.property.name != "forEach" || !keys.callee.is_specific_member_access("Object", "keys") {
            return None;
        }
        let request = self.required.get(argument(keys, 0)?.get_identifier_reference()?.name.as_str())?;
        if self.text[argument(call, 0)?.span()].contains("exports") { Some(request) } else { None }
    }
}

impl<'a> VisitJs<'a> for Finder<'a> {
    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if let Some(target) = it.left.as_member_expression()
            && it.operator == AssignmentOperator::Assign
        {
            if is_exports(target.object()) {
                self.exports.names.extend(target.static_property_name().map(String::from));
            } else if target.is_specific_member_access("module", "exports") {
                self.exports.reexports.clear();
                match &it.right {
                    Expression::ObjectExpression(object) => self.literal(object),
                    value => self.reexport(request(value)),
                }
            }
        }
        walk_js::walk_assignment_expression(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        let value = match &it.init {
            Some(Expression::CallExpression(call)) if call.callee.is_specific_id("_interopRequireWildcard") => {
                argument(call, 0)
            }
            value => value.as_ref(),
        };
        if let (Some(name), Some(request)) = (it.id.get_identifier_name(), value.and_then(request)) {
            self.required.insert(name.as_str(), request);
        }
        walk_js::walk_variable_declarator(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if matches!(it.callee_name(), Some("__export" | "__exportStar")) {
            self.reexport(argument(it, 0).and_then(request));
        } else if it.callee.is_specific_member_access("Object", "defineProperty")
            && argument(it, 0).is_some_and(is_exports)
            && let Some(Expression::StringLiteral(name)) = argument(it, 1)
            && let Some(Expression::ObjectExpression(descriptor)) = argument(it, 2)
            && is_safe_to_read(descriptor)
        {
            self.exports.names.push(name.value.to_string());
        } else {
            self.reexport(self.copied_by_babel(it));
        }
        walk_js::walk_call_expression(self, it);
    }
}
