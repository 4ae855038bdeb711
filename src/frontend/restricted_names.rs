//! Finds where `arguments` and `eval` are validly read. In strict code oxc takes such a read for an assignment
//! if it is anywhere inside a pattern, as in `[a = arguments] = list`.

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashSet;

#[derive(Default)]
struct Reads {
    offsets: FxHashSet<u32>,
    /// A field's initializer and a static block have no `arguments`.
    lacks_arguments: bool,
}

pub(super) fn valid_reads(program: &Program) -> FxHashSet<u32> {
    let mut reads = Reads::default();
    reads.visit_program(program);
    reads.offsets
}

impl Reads {
    fn within(&mut self, lacks_arguments: bool, visit: impl FnOnce(&mut Reads)) {
        let outer = std::mem::replace(&mut self.lacks_arguments, lacks_arguments);
        visit(self);
        self.lacks_arguments = outer;
    }
}

impl<'a> VisitJs<'a> for Reads {
    /// A name that is assigned to is no expression.
    fn visit_expression(&mut self, it: &Expression<'a>) {
        if let Expression::Identifier(name) = it
            && (name.name == "eval" || (name.name == "arguments" && !self.lacks_arguments))
        {
            self.offsets.insert(name.span.start);
        }
        walk_js::walk_expression(self, it);
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.within(false, |reads| walk_js::walk_function(reads, it, flags));
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.visit_property_key(&it.key);
        self.within(true, |reads| it.value.iter().for_each(|value| reads.visit_expression(value)));
    }

    fn visit_static_block(&mut self, it: &StaticBlock<'a>) {
        self.within(true, |reads| walk_js::walk_static_block(reads, it));
    }
}
