//! Loops. Each tests at the top and ends with its one back edge.

use oxc_ast::ast::*;

use super::control::Control;
use super::patterns::Target;
use super::prelude::*;
use super::using::Disposal;

type Labels<'a> = Vec<&'a str>;

impl<'a> Emitter<'a> {
    pub(super) fn repeat<T>(&mut self, turn: impl FnOnce(&mut Self) -> T) -> T {
        let (header, position) = (self.label(), self.position);
        if self.last_loop_header == Some(self.pc()) {
            // An instruction that does nothing keeps this header apart from the outer loop's.
            let next = self.label();
            self.jump(next);
            self.pin();
            self.bind(next);
        }
        self.last_loop_header = Some(self.pin());
        self.labels[header.0 as usize].pc = self.pc();
        let result = turn(self);
        self.position = position;
        self.emit(Instr::JumpLoop { target: header });
        result
    }

    /// Runs `body` with a label after it that `continue` goes to.
    fn continuable(&mut self, names: Labels<'a>, body: impl FnOnce(&mut Self)) {
        let target = self.label();
        self.with_control(Control::Continue { names, target }, body);
        self.bind(target);
    }

    pub(super) fn while_loop(&mut self, it: &'a WhileStatement<'a>, labels: Labels<'a>) {
        self.reset_completion();
        self.breakable(None, |this, end| {
            this.repeat(|this| {
                this.branch(&it.test, false, end);
                this.continuable(labels, |this| this.statement(&it.body));
            });
        });
    }

    pub(super) fn do_while_loop(&mut self, it: &'a DoWhileStatement<'a>, labels: Labels<'a>) {
        self.reset_completion();
        self.breakable(None, |this, end| {
            this.repeat(|this| {
                this.continuable(labels, |this| this.statement(&it.body));
                this.branch(&it.test, false, end);
            });
        });
    }

    pub(super) fn for_loop(&mut self, it: &'a ForStatement<'a>, labels: Labels<'a>) {
        self.reset_completion();
        let head = self.scope_of(it);
        let disposal = match &it.init {
            Some(ForStatementInit::VariableDeclaration(declaration)) => Disposal::of(declaration),
            _ => Disposal::None,
        };
        let slots = self.analysis[head].slots;
        self.in_scope(head, |this| this.with_resources(disposal, it.span, |this| this.for_turns(it, labels, slots)));
    }

    /// Each turn gets a copy of the context of the loop's head, if that has `slots`.
    fn for_turns(&mut self, it: &'a ForStatement<'a>, labels: Labels<'a>, slots: u32) {
        let renew = |this: &mut Self| {
            if slots > 0 {
                this.emit(Instr::CloneContext { slots });
            }
        };
        match &it.init {
            Some(ForStatementInit::VariableDeclaration(declaration)) => self.declaration(declaration),
            Some(init) => self.effect(init.to_expression()),
            None => {}
        }
        renew(self);
        self.position = it.span.start;
        self.breakable(None, |this, end| {
            this.repeat(|this| {
                if let Some(test) = &it.test {
                    this.branch(test, false, end);
                }
                this.continuable(labels, |this| {
                    this.in_scope(this.scope_of(&it.body), |this| match &it.body {
                        Statement::BlockStatement(block) => this.statements(&block.body),
                        body => this.statement(body),
                    });
                });
                renew(this);
                if let Some(update) = &it.update {
                    this.effect(update);
                }
            });
        });
    }

    /// Evaluates what a `for…in` or `for…of` loops over.
    fn subject(&mut self, subject: &'a Expression<'a>) -> Reg {
        self.reset_completion();
        let reg = self.temp();
        self.in_scope(self.scope_of(subject), |this| this.expression_into(subject, reg));
        self.position = subject.span().start;
        reg
    }

    /// Gives `value` to the loop's variable or pattern, and runs the body.
    fn turn(&mut self, left: &'a ForStatementLeft<'a>, value: Reg, body: &'a Statement<'a>, labels: Labels<'a>) {
        let scope = self.scope_of(left);
        let (target, disposal) = match left {
            ForStatementLeft::VariableDeclaration(it) => (Target::declared(&it.declarations[0].id), Disposal::of(it)),
            _ => (Target::assigned(left.to_assignment_target()), Disposal::None),
        };
        if let (Target::Declared(_), &[variable]) = (target, &self.analysis[scope].variables[..]) {
            self.adopt(variable, value);
        }
        self.continuable(labels, |this| {
            this.in_scope(scope, |this| {
                this.with_resources(disposal, body.span(), |this| {
                    this.position = left.span().start;
                    if disposal != Disposal::None {
                        this.add_resource(value, disposal);
                    }
                    this.store_target(target, value, None);
                    this.statement(body);
                });
            });
        });
    }

    pub(super) fn for_in_loop(&mut self, it: &'a ForInStatement<'a>, labels: Labels<'a>) {
        if let ForStatementLeft::VariableDeclaration(declaration) = &it.left
            && declaration.kind.is_var()
        {
            self.declaration(declaration);
        }
        let object = self.subject(&it.right);
        let [keys, map, length, index, key] = [(); 5].map(|()| self.temp());
        self.breakable(None, |this, end| {
            this.jump_if(Test::Nullish, true, object, end);
            this.runtime_into(object, RuntimeFn::ToObject, inputs![object]);
            this.runtime_into(keys, RuntimeFn::ForInKeys, inputs![object]);
            this.runtime_into(map, RuntimeFn::ForInMap, inputs![object, keys]);
            this.get_length(length, keys);
            this.load(index, Value::int(0));
            this.repeat(|this| {
                let (present, deleted) = (this.label(), this.label());
                this.emit(Instr::JumpIfLess { sense: false, lhs: index, rhs: length, target: end });
                this.take_element(key, keys, index);
                this.emit(Instr::JumpIfMap { object, map, target: present });
                this.temporarily(|this| {
                    let dst = this.temp();
                    this.runtime_into(dst, RuntimeFn::ForInHas, inputs![object, key]);
                    this.jump_if(Test::Truthy, false, dst, deleted);
                });
                this.bind(present);
                this.turn(&it.left, key, &it.body, labels);
                this.bind(deleted);
            });
        });
    }

    pub(super) fn for_of_loop(&mut self, it: &'a ForOfStatement<'a>, labels: Labels<'a>) {
        let source = self.subject(&it.right);
        let open = if it.r#await { Self::open_async_iterator } else { Self::open_iteration };
        let iteration = open(self, source, Some(&it.right));
        let value = self.temp();
        self.breakable(None, |this, end| {
            let guarded = this.repeat(|this| {
                this.step(iteration, Some(value), end);
                this.guarded(|this| this.turn(&it.left, value, &it.body, labels))
            });
            this.close_on_exits(iteration, guarded);
        });
    }
}
