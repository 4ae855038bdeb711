//! `using` and `await using`: a scope's resources, which are disposed of as if by a `finally`.

use oxc_ast::ast::{Statement, VariableDeclaration, VariableDeclarationKind};

use super::control::{Control, THROWN};
use super::patterns::Target;
use super::prelude::*;

/// How the resources of a scope are disposed of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Disposal {
    None,
    Sync,
    Async,
}

impl Disposal {
    pub(super) fn of(declaration: &VariableDeclaration) -> Disposal {
        match declaration.kind {
            VariableDeclarationKind::Using => Disposal::Sync,
            VariableDeclarationKind::AwaitUsing => Disposal::Async,
            _ => Disposal::None,
        }
    }
}

impl<'a> Emitter<'a> {
    /// Emits `body`, which is that of `statements`, and disposes of the resources that they declare.
    pub(super) fn with_resources_of(&mut self, statements: &[Statement], body: impl FnOnce(&mut Self)) {
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else { return body(self) };
        let disposals = statements.iter().map(|statement| match statement {
            Statement::VariableDeclaration(declaration) => Disposal::of(declaration),
            _ => Disposal::None,
        });
        self.with_resources(disposals.fold(Disposal::None, Ord::max), first.span().merge(last.span()), body);
    }

    pub(super) fn with_resources(&mut self, disposal: Disposal, span: Span, body: impl FnOnce(&mut Self)) {
        if disposal == Disposal::None {
            return body(self);
        }
        self.temporarily(|this| {
            let resources = this.temp();
            this.runtime_into(resources, RuntimeFn::NewResources, &[]);
            this.try_finally(
                span,
                |this| this.with_control(Control::Resources(resources), body),
                |this, token, result| {
                    let ready = this.label();
                    this.emit(Instr::JumpIfStrictEqualInt { sense: false, lhs: token, rhs: THROWN, target: ready });
                    this.runtime(RuntimeFn::AddDisposalError, inputs![resources, result]);
                    this.bind(ready);
                    this.dispose(resources, disposal);
                },
            );
        });
    }

    fn dispose(&mut self, resources: Reg, disposal: Disposal) {
        if disposal == Disposal::Sync {
            return self.runtime(RuntimeFn::Dispose, inputs![resources]);
        }
        let (pending, end) = (self.temp(), self.label());
        self.repeat(|this| {
            this.runtime_into(pending, RuntimeFn::Dispose, inputs![resources]);
            this.jump_if(Test::Undefined, true, pending, end);
            this.await_or(pending, |this, reason| {
                this.runtime(RuntimeFn::AddDisposalError, inputs![resources, reason])
            });
        });
        self.bind(end);
    }

    /// Adds `value` to the resources of the innermost scope that has any.
    pub(super) fn add_resource(&mut self, value: Reg, disposal: Disposal) {
        let resources = self.controls.iter().rev().find_map(|control| match *control {
            Control::Resources(resources) => Some(resources),
            _ => None,
        });
        let Some(resources) = resources else { return self.refuse("A 'using' declaration is not allowed here") };
        self.runtime(RuntimeFn::AddResource, inputs![resources, value, Value::boolean(disposal == Disposal::Async)]);
    }

    pub(super) fn using_declaration(&mut self, declaration: &'a VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            let (Some(name), Some(init)) = (declarator.id.get_identifier_name(), &declarator.init) else { continue };
            self.temporarily(|this| {
                let (value, name) = (this.temp(), this.name_for(init, &name));
                this.named_into(init, name, value);
                this.position = declarator.span.start;
                this.add_resource(value, Disposal::of(declaration));
                this.store_target(Target::declared(&declarator.id), value, None);
            });
        }
    }
}
