//! What each kind of syntax declares and refers to.

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::function::FunctionKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;
use oxc_syntax::scope::ScopeFlags;

use super::collect::{Collector, Role};
use super::resolve::{Access, Referent};
use super::{NOWHERE, Node, VariableKind, may_be_direct_eval};
use crate::frontend::names::Placement;
use crate::frontend::tokens::numeric_value;

fn is_arguments(expression: &Expression) -> bool {
    matches!(expression, Expression::Identifier(name) if name.name == "arguments")
}

fn variable_kind(declaration: &VariableDeclaration) -> VariableKind {
    match declaration.kind {
        VariableDeclarationKind::Var => VariableKind::Var,
        VariableDeclarationKind::Let => VariableKind::Let,
        _ => VariableKind::Const,
    }
}

impl<'a> Collector<'a> {
    /// A branch of an `if`, where a function declaration acts as if it had a block to itself.
    fn branch(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::FunctionDeclaration(function) => {
                let visit = |this: &mut Self| this.visit_statement(statement);
                self.scoped(Node::of(&**function), ContextKind::Block, function.span.start, visit);
            }
            _ => self.visit_statement(statement),
        }
    }

    fn for_each(&mut self, left: &ForStatementLeft<'a>, right: &Expression<'a>, body: &Statement<'a>) {
        let declaration = match left {
            ForStatementLeft::VariableDeclaration(declaration) => Some(&**declaration),
            _ => None,
        };
        let kind = declaration.map_or(VariableKind::Var, variable_kind);
        if declaration.is_some_and(|declaration| declaration.kind.is_await()) {
            self.note_await();
        }
        let declarators = declaration.map_or(&[][..], |declaration| &declaration.declarations);
        // The subject sees the loop's names, but never their values.
        self.scoped(Node::of(right), ContextKind::Block, right.span().start, |this| {
            for name in declarators.iter().flat_map(|declarator| declarator.id.get_binding_identifiers()) {
                this.declare_name(name.name.as_str(), kind, NOWHERE);
            }
            this.visit_expression(right);
        });
        if let Some(declaration) = declaration
            && declarators.iter().any(|it| it.init.is_some())
        {
            self.visit_variable_declaration(declaration);
        }
        self.in_loop(|this| {
            this.scoped(Node::of(left), ContextKind::Block, left.span().start, |this| {
                match declarators {
                    [declarator, ..] => this.pattern(&declarator.id, kind, left.span().end..u32::MAX),
                    [] => this.visit_for_statement_left(left),
                }
                this.visit_statement(body);
            })
        });
    }

    /// Visits a use that cannot write to `arguments` or let it escape.
    fn peek(&mut self, expression: &Expression<'a>, access: Access) {
        if is_arguments(expression) {
            self.refer(Referent::Name("arguments"), access, expression.span().start);
        } else {
            self.visit_expression(expression);
        }
    }

    /// Visits a callee or the operand of `delete`, where a member gives its object away.
    fn expose(&mut self, expression: &Expression<'a>) {
        match expression.as_member_expression() {
            Some(member) => self.visit_member_expression(member),
            None => self.visit_expression(expression),
        }
    }
}

impl<'a> VisitJs<'a> for Collector<'a> {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.refer(Referent::Name(it.name.as_str()), Access::Read, it.span.start);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        let (kind, initialized) = self.declaring.clone();
        self.declare_name(it.name.as_str(), kind, initialized);
        self.refer(Referent::Name(it.name.as_str()), Access::Initialize, it.span.start);
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        match it {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => {
                self.refer(Referent::Name(name.name.as_str()), Access::Write, name.span.start);
            }
            SimpleAssignmentTarget::StaticMemberExpression(member) => {
                if let Expression::ThisExpression(_) = member.object {
                    let function = self.receiver();
                    self.analysis[function].assigned_fields.insert(member.property.name.as_str());
                }
                self.visit_expression(&member.object);
            }
            _ => walk_js::walk_simple_assignment_target(self, it),
        }
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        walk_js::walk_assignment_expression(self, it);
        if let Some(target) = self.alloc(it).left.as_member_expression() {
            let owner = self.analysis[self.receiver()].this_name;
            self.place_function(&it.right, Placement::Assigned { owner, target });
        }
    }

    fn visit_assignment_target_property_identifier(&mut self, it: &AssignmentTargetPropertyIdentifier<'a>) {
        self.refer(Referent::Name(it.binding.name.as_str()), Access::Write, it.span.start);
        if let Some(init) = &it.init {
            self.visit_expression(init);
        }
    }

    fn visit_this_expression(&mut self, it: &ThisExpression) {
        self.use_this(it.span.start);
    }

    fn visit_new_target(&mut self, it: &NewTarget) {
        self.use_special("new.target", |special| &mut special.new_target, it.span.start);
    }

    fn visit_super(&mut self, it: &Super) {
        self.use_this(it.span.start);
        if let Some(home) = self.analysis[self.receiver()].special.home {
            self.read(home, it.span.start);
        }
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        self.use_private(it);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        match it {
            Expression::StaticMemberExpression(member) if member.property.name == "length" => {
                self.peek(&member.object, Access::Count)
            }
            Expression::ComputedMemberExpression(member) => {
                self.peek(&member.object, Access::Peek);
                self.visit_expression(&member.expression);
            }
            Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete => {
                self.expose(&unary.argument);
            }
            Expression::TaggedTemplateExpression(tagged) => {
                self.analysis.has_tagged_template = true;
                self.expose(&tagged.tag);
                self.visit_template_literal(&tagged.quasi);
            }
            _ => walk_js::walk_expression(self, it),
        }
    }

    fn visit_await_expression(&mut self, it: &AwaitExpression<'a>) {
        self.note_await();
        self.visit_expression(&it.argument);
    }

    fn visit_module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        self.module_declaration(self.alloc(it));
    }

    fn visit_with_statement(&mut self, it: &WithStatement<'a>) {
        self.with_statement(it);
    }

    fn visit_spread_element(&mut self, it: &SpreadElement<'a>) {
        self.peek(&it.argument, Access::Peek);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if may_be_direct_eval(it) {
            self.direct_eval(it.span);
        }
        match &self.alloc(it).callee {
            Expression::Super(_) => self.super_call(it.span),
            Expression::ArrowFunctionExpression(arrow) => {
                self.arrow(arrow, Role { is_called_at_once: true, ..Role::new(FunctionKind::Arrow, arrow.span) })
            }
            Expression::FunctionExpression(function) => {
                self.function(
                    function,
                    Role { is_called_at_once: true, ..Role::new(FunctionKind::Normal, function.span) },
                );
            }
            callee => self.expose(callee),
        }
        let applies =
            matches!(&it.callee, Expression::StaticMemberExpression(member) if member.property.name == "apply");
        for (index, argument) in it.arguments.iter().enumerate() {
            match argument.as_expression() {
                Some(list) if applies && index == 1 => self.peek(list, Access::Peek),
                _ => self.visit_argument(argument),
            }
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        if it.is_declaration() {
            self.function_declaration(self.alloc(it));
        } else {
            self.function(self.alloc(it), Role::new(FunctionKind::Normal, it.span));
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.arrow(self.alloc(it), Role::new(FunctionKind::Arrow, it.span));
    }

    fn visit_object_expression(&mut self, it: &ObjectExpression<'a>) {
        self.object(self.alloc(it));
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        if it.is_declaration()
            && let Some(name) = &it.id
        {
            let variable = self.declare_name(name.name.as_str(), VariableKind::Let, it.span.end..self.place.case_end);
            self.refer(Referent::Variable(variable), Access::Initialize, name.span.start);
        }
        self.class(self.alloc(it));
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        let kind = variable_kind(it);
        if it.kind.is_await() {
            self.note_await();
        }
        for declarator in &it.declarations {
            // A function cannot run before the variable that it initializes has it.
            let start = match (&declarator.id, &declarator.init) {
                (BindingPattern::BindingIdentifier(_), Some(init)) if init.is_function() => init.span().start,
                _ => declarator.span.end,
            };
            let initialized = start..self.place.case_end;
            if let BindingPattern::BindingIdentifier(name) = &declarator.id {
                let variable = self.declare_name(name.name.as_str(), kind, initialized.clone());
                if let (VariableKind::Const, Some(Expression::NumericLiteral(number))) = (kind, &declarator.init) {
                    self.analysis[variable].number = Some(numeric_value(number));
                }
            }
            if let Some(init) = &declarator.init {
                self.pattern(&declarator.id, kind, initialized);
                self.visit_expression(init);
            }
        }
    }

    fn visit_block_statement(&mut self, it: &BlockStatement<'a>) {
        self.scoped(Node::of(it), ContextKind::Block, it.span.start, |this| this.visit_statements(&it.body));
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.visit_expression(&it.test);
        self.branch(&it.consequent);
        if let Some(alternate) = &it.alternate {
            self.branch(alternate);
        }
    }

    fn visit_while_statement(&mut self, it: &WhileStatement<'a>) {
        self.in_loop(|this| walk_js::walk_while_statement(this, it));
    }

    fn visit_do_while_statement(&mut self, it: &DoWhileStatement<'a>) {
        self.in_loop(|this| walk_js::walk_do_while_statement(this, it));
    }

    fn visit_for_statement(&mut self, it: &ForStatement<'a>) {
        // The head counts as part of the loop, since each turn has its own copy of the variables.
        self.in_loop(|this| {
            this.scoped(Node::of(it), ContextKind::Block, it.span.start, |this| {
                if let Some(init) = &it.init {
                    this.visit_for_statement_init(init);
                }
                let body = this.in_loop(|this| {
                    for expression in it.test.iter().chain(&it.update) {
                        this.visit_expression(expression);
                    }
                    this.scoped(Node::of(&it.body), ContextKind::Block, it.body.span().start, |this| match &it.body {
                        Statement::BlockStatement(block) => this.visit_statements(&block.body),
                        body => this.visit_statement(body),
                    })
                });
                this.analysis[this.place.scope].loop_body = Some((body, it.body.span()));
            })
        });
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        self.for_each(&it.left, &it.right, &it.body);
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        if it.r#await {
            self.note_await();
        }
        self.for_each(&it.left, &it.right, &it.body);
    }

    fn visit_switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.visit_expression(&it.discriminant);
        self.scoped(Node::of(it), ContextKind::Block, it.discriminant.span().end, |this| {
            for case in &it.cases {
                this.place.case_end = case.span.end;
                this.visit_switch_case(case);
            }
        });
    }

    fn visit_catch_clause(&mut self, it: &CatchClause<'a>) {
        self.scoped(Node::of(it), ContextKind::Catch, it.span.start, |this| {
            if let Some(CatchParameter { pattern, span, .. }) = &it.param {
                let kind = if pattern.is_binding_identifier() { VariableKind::Caught } else { VariableKind::Let };
                this.pattern(pattern, kind, span.end..u32::MAX);
            }
            this.visit_block_statement(&it.body);
        });
    }
}
