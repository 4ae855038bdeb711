//! What error messages call an expression, and what stack traces call a function. Both follow V8.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

/// Stands for whatever has no short description.
const UNNAMED: &str = "(intermediate value)";
/// Beyond these, the rest of an expression is not spelled out.
const MAX_DEPTH: u32 = 16;
const MAX_ITEMS: usize = 16;
const MAX_LITERAL_BYTES: u32 = 80;

/// An expression as a message names it: on one line, and without the arguments of its calls.
pub(super) fn culprit(expression: &Expression, source: &str) -> String {
    let mut printer = Printer { source, text: String::new(), depth: 0 };
    printer.expression(expression);
    printer.text
}

/// The subject of "… is not iterable".
pub(super) fn iterable(expression: &Expression, source: &str) -> String {
    match expression {
        Expression::CallExpression(it) => culprit(&it.callee, source) + " is not a function or its return value",
        Expression::NewExpression(it) => culprit(&it.callee, source) + " is not a function or its return value",
        _ => culprit(expression, source),
    }
}

struct Printer<'a> {
    source: &'a str,
    text: String,
    depth: u32,
}

impl Printer<'_> {
    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn expression(&mut self, expression: &Expression) -> &mut Self {
        if self.depth == MAX_DEPTH {
            return self.put(UNNAMED);
        }
        self.depth += 1;
        let (source, span) = (self.source, expression.span());
        match expression {
            Expression::Identifier(it) => self.put(&it.name),
            Expression::ThisExpression(_) => self.put("this"),
            _ if let Some(member) = expression.as_member_expression() => self.member(member),
            Expression::CallExpression(it) => self.call(it),
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(call) => self.call(call),
                member => self.member(member.to_member_expression()),
            },
            Expression::BinaryExpression(it) => self.infix(&it.left, it.operator.as_str(), &it.right),
            Expression::LogicalExpression(it) => self.infix(&it.left, it.operator.as_str(), &it.right),
            Expression::UnaryExpression(it) => {
                let gap = if it.operator.is_keyword() { " " } else { "" };
                self.put("(").put(it.operator.as_str()).put(gap).expression(&it.argument).put(")")
            }
            Expression::ObjectExpression(it) if it.properties.len() <= MAX_ITEMS => {
                self.put("{").put(&UNNAMED.repeat(it.properties.len())).put("}")
            }
            _ if span.size() > MAX_LITERAL_BYTES => self.put(UNNAMED),
            Expression::UpdateExpression(_) => self.put("(").put(span.source_text(source)).put(")"),
            Expression::StringLiteral(it) => self.put("\"").put(&it.value).put("\""),
            Expression::ArrayExpression(it) => self.array(it),
            _ if expression.is_literal() => self.put(span.source_text(source)),
            _ => self.put(UNNAMED),
        };
        self.depth -= 1;
        self
    }

    fn call(&mut self, call: &CallExpression) -> &mut Self {
        self.expression(&call.callee).put("(...)")
    }

    fn infix(&mut self, left: &Expression, operator: &str, right: &Expression) -> &mut Self {
        self.put("(").expression(left).put(" ").put(operator).put(" ").expression(right).put(")")
    }

    fn array(&mut self, array: &ArrayExpression) -> &mut Self {
        self.put("[");
        for (index, element) in array.elements.iter().enumerate() {
            self.put(if index == 0 { "" } else { "," });
            match element.as_expression() {
                Some(item) => self.expression(item),
                None => self.put(UNNAMED),
            };
        }
        self.put("]")
    }

    fn member(&mut self, member: &MemberExpression) -> &mut Self {
        let (dot, bracket) = if member.optional() { ("?.", "?.[") } else { (".", "[") };
        self.expression(member.object());
        match member {
            MemberExpression::StaticMemberExpression(it) => self.put(dot).put(&it.property.name),
            MemberExpression::PrivateFieldExpression(it) => self.put(bracket).put("#").put(&it.field.name).put("]"),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => self.put(dot).put(&key.value),
                key => self.put(bracket).expression(key).put("]"),
            },
        }
    }
}

/// Where a function was put, which tells more than its own name.
#[derive(Clone, Copy)]
pub(super) enum Placement<'a> {
    /// In the class of this name, or in a literal, whose owner is "Object".
    Member { owner: &'a str, key: &'a PropertyKey<'a> },
    /// Assigned to a property, where `this` is an instance of `owner`.
    Assigned { owner: Option<&'a str>, target: &'a MemberExpression<'a> },
}

impl Placement<'_> {
    /// Such as `Stack.push`. `own` is the function's `name`, which a computed key leaves empty.
    pub fn frame_name(self, own: &str, source: &str) -> Option<String> {
        match self {
            Placement::Member { owner, key } => match key.static_name() {
                Some(key) if key == own => Some(format!("{owner}.{key}")),
                Some(key) => Some(format!("{owner}.{own} [as {key}]")),
                None if own.is_empty() => key.as_expression().map(|key| format!("[{}]", culprit(key, source))),
                None => None,
            },
            Placement::Assigned { owner, target } => {
                let object = match target.object() {
                    Expression::ThisExpression(_) => owner.map(str::to_owned),
                    Expression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                        Some(culprit(&it.object, source))
                    }
                    object => Some(culprit(object, source)),
                };
                let key = target.static_property_name().unwrap_or("<computed>");
                let name = if own.is_empty() { key } else { own };
                Some(object.map_or_else(|| name.to_owned(), |object| format!("{object}.{name}")))
            }
        }
    }
}
