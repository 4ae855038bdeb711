//! The places where oxc complains of valid code.
//!
//! In strict code it takes a read of `arguments` or `eval` for an assignment if it is anywhere inside a pattern,
//! as in `[a = arguments] = list`. And it parses the text of a direct `eval` as a script, which could use
//! no `super`, `new.target` or private name of its caller.

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashMap;

use super::scope::Surroundings;

/// By offset, a piece of the message that is excused there.
#[derive(Default)]
pub(super) struct Excuses(FxHashMap<u32, &'static str>);

/// Whose `this` applies.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Source,
    Function,
    /// A field's initializer or a static block, which has no `arguments`.
    Fields,
}

struct Finder<'s> {
    excuses: Excuses,
    surroundings: Option<&'s Surroundings>,
    receiver: Receiver,
}

impl Excuses {
    pub fn find(program: &Program, surroundings: Option<&Surroundings>) -> Excuses {
        let mut finder = Finder { excuses: Excuses::default(), surroundings, receiver: Receiver::Source };
        finder.visit_program(program);
        finder.excuses
    }

    pub fn cover(&self, message: &str, offset: u32) -> bool {
        self.0.get(&offset).is_some_and(|piece| message.contains(piece))
    }
}

impl Finder<'_> {
    fn within(&mut self, receiver: Receiver, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.receiver, receiver);
        visit(self);
        self.receiver = outer;
    }

    fn excuse_if_caller(&mut self, allows: fn(&Surroundings) -> bool, offset: u32, piece: &'static str) {
        if self.receiver == Receiver::Source && self.surroundings.is_some_and(allows) {
            self.excuses.0.insert(offset, piece);
        }
    }
}

impl<'a> VisitJs<'a> for Finder<'_> {
    /// A name that is assigned to is no expression.
    fn visit_expression(&mut self, it: &Expression<'a>) {
        if let Expression::Identifier(name) = it
            && (name.name == "eval" || (name.name == "arguments" && self.receiver != Receiver::Fields))
        {
            self.excuses.0.insert(name.span.start, "Cannot assign to");
        }
        walk_js::walk_expression(self, it);
    }

    fn visit_new_target(&mut self, it: &NewTarget) {
        self.excuse_if_caller(|caller| caller.special.new_target.is_some(), it.span.start, "new.target");
    }

    fn visit_super(&mut self, it: &Super) {
        self.excuse_if_caller(|caller| caller.special.home.is_some(), it.span.start, "can only be referenced");
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if it.callee.is_super() {
            self.excuse_if_caller(|caller| caller.special.callee.is_some(), it.span.start, "Super calls");
        } else {
            self.visit_expression(&it.callee);
        }
        self.visit_arguments(&it.arguments);
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        if self.surroundings.is_some_and(|caller| caller.has_private(&it.name)) {
            self.excuses.0.insert(it.span.start, "Private ");
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.within(Receiver::Function, |finder| walk_js::walk_function(finder, it, flags));
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.visit_property_key(&it.key);
        if let Some(value) = &it.value {
            self.within(Receiver::Fields, |finder| finder.visit_expression(value));
        }
    }

    fn visit_static_block(&mut self, it: &StaticBlock<'a>) {
        self.within(Receiver::Fields, |finder| walk_js::walk_static_block(finder, it));
    }
}
