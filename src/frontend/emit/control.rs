//! Leaving code early: `break`, `continue`, `return` and exceptions, and what must run on the way.

use std::ops::Range;

use fanjet_runtime::bytecode::Handler;
use oxc_ast::ast::{BlockStatement, CatchClause, Expression, TryStatement};

use super::patterns::Target;
use super::prelude::*;

/// Something that a jump out of the current statement may cross or stop at.
pub(super) enum Control<'a> {
    Context,
    /// A labelled statement, or with no name a loop or a `switch`.
    Break {
        name: Option<&'a str>,
        target: Label,
    },
    Continue {
        names: Vec<&'a str>,
        target: Label,
    },
    /// Code that must run first, such as a `finally`. Each way out stops at a stub of its own.
    Cleanup {
        result: Reg,
        stubs: Vec<(Exit, Label)>,
    },
    /// Where `using` declarations put their resources. Jumps ignore it.
    Resources(Reg),
}

/// The tokens that tell a `finally` how to go on, beside the index of an exit.
const NORMAL: i32 = -1;
pub(super) const THROWN: i32 = -2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    /// `depth` is the index of the control that `target` belongs to.
    Jump {
        depth: usize,
        target: Label,
    },
    Return,
}

/// A stretch of code whose ways out are still to be emitted.
pub(super) struct Guarded {
    pub range: Range<u32>,
    /// The value that is being returned or thrown.
    pub result: Reg,
    pub stubs: Vec<(Exit, Label)>,
}

impl<'a> Emitter<'a> {
    pub(super) fn with_control(&mut self, control: Control<'a>, body: impl FnOnce(&mut Self)) {
        self.controls.push(control);
        body(self);
        self.controls.pop();
    }

    /// Runs `body` with a label after it that `break` goes to.
    pub(super) fn breakable(&mut self, name: Option<&'a str>, body: impl FnOnce(&mut Self, Label)) {
        let target = self.label();
        self.with_control(Control::Break { name, target }, |this| body(this, target));
        self.bind(target);
    }

    pub(super) fn break_or_continue(&mut self, is_break: bool, wanted: Option<&str>) {
        let exit = self.controls.iter().enumerate().rev().find_map(|(depth, control)| match *control {
            Control::Break { name, target } if is_break && name == wanted => Some(Exit::Jump { depth, target }),
            Control::Continue { ref names, target } if !is_break && wanted.is_none_or(|it| names.contains(&it)) => {
                Some(Exit::Jump { depth, target })
            }
            _ => None,
        });
        match exit {
            Some(exit) => self.leave(exit, Reg::CALLEE),
            None => self.refuse("Illegal break or continue statement"),
        }
    }

    pub(super) fn return_expression(&mut self, expression: &'a Expression<'a>) {
        if self.is_async_generator() {
            let value = self.value(expression);
            return self.await_and_return(value);
        }
        // Each arm returns for itself, which saves a move and a jump.
        let mut expression = expression;
        while let Expression::ConditionalExpression(choice) = expression {
            let otherwise = self.label();
            self.branch(&choice.test, false, otherwise);
            self.temporarily(|this| {
                let value = this.value(&choice.consequent);
                this.return_value(value);
            });
            self.bind(otherwise);
            expression = &choice.alternate;
        }
        let value = self.value(expression);
        self.return_value(value);
    }

    pub(super) fn return_value(&mut self, src: Reg) {
        self.leave(Exit::Return, src);
    }

    /// Goes as far as the next cleanup, or all the way. Only a return uses `value`.
    pub(super) fn leave(&mut self, exit: Exit, value: Reg) {
        if !self.reachable {
            return;
        }
        let depth = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        let is_cleanup = |index: &usize| matches!(self.controls[*index], Control::Cleanup { .. });
        let cleanup = (depth..self.controls.len()).rev().find(is_cleanup);
        if exit == Exit::Return && cleanup.is_none() {
            return self.emit(Instr::Return { src: value });
        }
        let stop = cleanup.unwrap_or(depth);
        let contexts = self.controls[stop..].iter().filter(|control| matches!(control, Control::Context)).count();
        for _ in 0..contexts {
            self.emit(Instr::PopContext {});
        }
        let fresh = self.label();
        match (&mut self.controls[stop], exit) {
            (&mut Control::Cleanup { result, ref mut stubs }, _) => {
                let stub = stubs.iter().find(|stub| stub.0 == exit).map_or(fresh, |stub| stub.1);
                if stub == fresh {
                    stubs.push((exit, stub));
                }
                if exit == Exit::Return {
                    self.copy(result, value);
                }
                self.jump(stub);
            }
            (_, Exit::Jump { target, .. }) => self.jump(target),
            (_, Exit::Return) => unreachable!("a return stops only at a cleanup"),
        }
    }

    /// Emits `body`, and collects the jumps that leave it.
    pub(super) fn guarded(&mut self, body: impl FnOnce(&mut Self)) -> Guarded {
        let result = self.temp();
        self.controls.push(Control::Cleanup { result, stubs: Vec::new() });
        let start = self.pin();
        self.temporarily(body);
        let Some(Control::Cleanup { stubs, .. }) = self.controls.pop() else { unreachable!("controls nest") };
        Guarded { range: start..self.pin(), result, stubs }
    }

    /// Makes exceptions in `range` continue here, where control does not otherwise arrive.
    pub(super) fn bind_handler(&mut self, range: Range<u32>, exception: Reg) {
        if !range.is_empty() {
            let target = Label(self.pin());
            self.out.handlers.push(Handler { range, target, exception });
            self.reachable = true;
        }
    }

    /// A copy of the context for a handler to restore, if the code in `span` can change it.
    fn save_context(&mut self, span: Span) -> Reg {
        let saved = if self.function.pushes_context_in(span) { self.temp() } else { Reg::CONTEXT };
        self.copy(saved, Reg::CONTEXT);
        saved
    }

    pub(super) fn try_statement(&mut self, statement: &'a TryStatement<'a>) {
        self.reset_completion();
        let attempt = |this: &mut Self| match &statement.handler {
            Some(clause) => this.try_catch(&statement.block, clause),
            None => this.block(&statement.block),
        };
        match &statement.finalizer {
            Some(finalizer) => self.try_finally(statement.span, attempt, |this, _, _| this.block(finalizer)),
            None => attempt(self),
        }
    }

    fn try_catch(&mut self, block: &'a BlockStatement<'a>, clause: &'a CatchClause<'a>) {
        let (context, end) = (self.save_context(block.span), self.label());
        let start = self.pin();
        self.block(block);
        let range = start..self.pin();
        self.jump(end);
        let exception = self.temp();
        self.bind_handler(range, exception);
        self.copy(Reg::CONTEXT, context);
        self.reset_completion();
        self.in_scope(self.scope_of(clause), |this| {
            if let Some(parameter) = &clause.param {
                this.store_target(Target::declared(&parameter.pattern), exception, None);
            }
            this.block(&clause.body);
        });
        self.bind(end);
    }

    /// Every way into the one copy of `finalizer` sets a token that says how to go on after it.
    /// It is given the registers of that token and of what is being returned or thrown.
    pub(super) fn try_finally(
        &mut self,
        span: Span,
        attempt: impl FnOnce(&mut Self),
        finalizer: impl FnOnce(&mut Self, Reg, Reg),
    ) {
        let (context, token) = (self.save_context(span), self.temp());
        let (entry, end) = (self.label(), self.label());
        let Guarded { range, result, stubs } = self.guarded(attempt);
        let enter = |this: &mut Self, how: i32, has_result: bool| {
            if !has_result {
                // Otherwise the register would look live all through the `try`.
                this.load(result, Value::UNDEFINED);
            }
            this.load(token, Value::int(how));
            this.jump(entry);
        };
        let ends_normally = self.reachable;
        enter(self, NORMAL, false);
        for (index, &(exit, stub)) in stubs.iter().enumerate() {
            self.bind(stub);
            enter(self, index as i32, exit == Exit::Return);
        }
        self.bind_handler(range, result);
        self.copy(Reg::CONTEXT, context);
        enter(self, THROWN, true);

        self.bind(entry);
        let completion = self.completion.map(|completion| (completion, self.temp()));
        if let Some((completion, saved)) = completion {
            self.copy(saved, completion);
        }
        self.reset_completion();
        finalizer(self, token, result);
        if let Some((completion, saved)) = completion {
            self.copy(completion, saved);
        }

        if ends_normally {
            self.emit(Instr::JumpIfStrictEqualInt { sense: true, lhs: token, rhs: NORMAL, target: end });
        }
        for (index, &(exit, _)) in stubs.iter().enumerate() {
            let next = self.label();
            self.emit(Instr::JumpIfStrictEqualInt { sense: false, lhs: token, rhs: index as i32, target: next });
            self.leave(exit, result);
            self.bind(next);
        }
        self.emit(Instr::Throw { again: true, src: result });
        self.bind(end);
    }
}
