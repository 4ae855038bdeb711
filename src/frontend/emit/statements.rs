//! Statements, apart from loops and `try`.

use fanjet_runtime::bytecode::{JumpTable, Table};
use oxc_ast::ast::*;

use super::assignments::Place;
use super::patterns::Target;
use super::prelude::*;
use crate::frontend::scope::VarId;

/// With fewer cases, comparisons are as quick as a table.
const MIN_TABLE_CASES: usize = 4;
const MAX_TABLE_SLOTS_PER_CASE: i64 = 6;

impl<'a> Emitter<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) {
        self.with_resources_of(statements, |this| {
            for statement in statements {
                this.statement(statement);
            }
        });
    }

    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) {
        self.labelled_statement(statement, Vec::new());
    }

    fn labelled_statement(&mut self, statement: &'a Statement<'a>, mut labels: Vec<&'a str>) {
        if !self.reachable || !self.can_descend() {
            return;
        }
        self.position = statement.span().start;
        self.temporarily(|this| match statement {
            Statement::ExpressionStatement(it) => match this.completion {
                Some(completion) => this.expression_into(&it.expression, completion),
                None => this.effect(&it.expression),
            },
            Statement::VariableDeclaration(it) => this.declaration(it),
            Statement::FunctionDeclaration(it) => this.function_declaration(it),
            Statement::ClassDeclaration(it) => this.class_declaration(it),
            Statement::WithStatement(it) => this.with_statement(it),
            Statement::BlockStatement(it) => this.block(it),
            Statement::IfStatement(it) => this.if_statement(it),
            Statement::SwitchStatement(it) => this.switch_statement(it),
            Statement::TryStatement(it) => this.try_statement(it),
            Statement::WhileStatement(it) => this.while_loop(it, labels),
            Statement::DoWhileStatement(it) => this.do_while_loop(it, labels),
            Statement::ForStatement(it) => this.for_loop(it, labels),
            Statement::ForInStatement(it) => this.for_in_loop(it, labels),
            Statement::ForOfStatement(it) => this.for_of_loop(it, labels),
            Statement::LabeledStatement(it) => {
                labels.push(it.label.name.as_str());
                this.breakable(Some(it.label.name.as_str()), |this, _| this.labelled_statement(&it.body, labels));
            }
            Statement::BreakStatement(it) => this.break_or_continue(true, it.label.as_ref().map(|it| it.name.as_str())),
            Statement::ContinueStatement(it) => {
                this.break_or_continue(false, it.label.as_ref().map(|it| it.name.as_str()));
            }
            Statement::ReturnStatement(it) => match &it.argument {
                Some(argument) => this.return_expression(argument),
                None => {
                    let undefined = this.loaded(Value::UNDEFINED);
                    this.return_value(undefined);
                }
            },
            Statement::ThrowStatement(it) => {
                let src = this.value(&it.argument);
                this.position = it.span.start;
                this.emit(Instr::Throw { again: false, src });
            }
            Statement::EmptyStatement(_) | Statement::DebuggerStatement(_) => {}
            _ if let Some(it) = statement.as_module_declaration() => this.module_declaration(it),
            _ => this.refuse("This statement is not supported"),
        });
    }

    pub(super) fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.load(completion, Value::UNDEFINED);
        }
    }

    pub(super) fn block(&mut self, block: &'a BlockStatement<'a>) {
        self.in_scope(self.scope_of(block), |this| this.statements(&block.body));
    }

    pub(super) fn declared(&self, name: &BindingIdentifier) -> VarId {
        self.declared_as(&name.name)
    }

    pub(super) fn declared_as(&self, name: &str) -> VarId {
        self.analysis.lookup(self.scope, name).expect("the analysis declared every binding")
    }

    pub(super) fn declaration(&mut self, declaration: &'a VariableDeclaration<'a>) {
        if declaration.kind.is_using() {
            return self.using_declaration(declaration);
        }
        for declarator in &declaration.declarations {
            self.position = declarator.span.start;
            match (&declarator.id, &declarator.init) {
                (BindingPattern::BindingIdentifier(name), Some(init)) => self.declare_with(name, init),
                (BindingPattern::BindingIdentifier(name), None) if !declaration.kind.is_var() => {
                    self.initialize_with(self.declared(name), |this, dst| this.load(dst, Value::UNDEFINED));
                }
                (pattern, Some(init)) => self.destructure(Target::declared(pattern), pattern.span(), init),
                (_, None) => {}
            }
        }
    }

    fn declare_with(&mut self, name: &'a BindingIdentifier<'a>, init: &'a Expression<'a>) {
        let given = self.name_for(init, &name.name);
        self.temporarily(|this| match this.declared_place(name) {
            Place::Declared(variable) => this.initialize_with(variable, |this, dst| this.named_into(init, given, dst)),
            place => {
                let value = this.named_value(init, given);
                this.write(place, value);
            }
        });
    }

    /// The closure was made when its scope was entered. Only Annex B has anything left to do.
    fn function_declaration(&mut self, function: &Function) {
        if let (Some(outer), Some(name)) = (self.analysis[self.function_id(function)].legacy_var, &function.id) {
            let closure = self.variable(self.declared(name), name.span.start);
            self.initialize(outer, closure);
        }
    }

    fn if_statement(&mut self, mut statement: &'a IfStatement<'a>) {
        self.reset_completion();
        let end = self.label();
        loop {
            let otherwise = self.label();
            self.branch(&statement.test, false, otherwise);
            self.arm(&statement.consequent);
            self.jump(if statement.alternate.is_some() { end } else { otherwise });
            self.bind(otherwise);
            match &statement.alternate {
                Some(Statement::IfStatement(next)) => statement = next,
                Some(last) => break self.arm(last),
                None => break,
            }
        }
        self.bind(end);
    }

    fn arm(&mut self, statement: &'a Statement<'a>) {
        match statement {
            Statement::FunctionDeclaration(it) => self.in_scope(self.scope_of(&**it), |this| this.statement(statement)),
            _ => self.statement(statement),
        }
    }

    fn switch_statement(&mut self, statement: &'a SwitchStatement<'a>) {
        self.reset_completion();
        let tests = || statement.cases.iter().filter_map(|case| case.test.as_ref());
        let changes = |this: &Self, reg| tests().any(|test| this.changes_in(reg, test.span()));
        let mut subject = self.value(&statement.discriminant);
        if changes(self, subject) {
            let src = std::mem::replace(&mut subject, self.temp());
            self.copy(subject, src);
        }
        self.in_scope(self.scope_of(statement), |this| {
            this.breakable(None, |this, end| {
                let labels: Vec<Label> = statement.cases.iter().map(|_| this.label()).collect();
                let cases = || statement.cases.iter().zip(labels.iter().copied());
                let default = cases().find(|(case, _)| case.test.is_none()).map_or(end, |(_, label)| label);
                let tested: Vec<_> = cases().filter_map(|(case, label)| Some((case.test.as_ref()?, label))).collect();
                if this.jump_table(subject, &tested, default).is_none() {
                    for &(test, target) in &tested {
                        this.branch_on_case(subject, test, target);
                    }
                }
                this.jump(default);
                for (case, label) in cases() {
                    this.bind(label);
                    this.statements(&case.consequent);
                }
            });
        });
    }

    /// Dispatches through a table, if the cases are integers that lie close together.
    fn jump_table(&mut self, src: Reg, cases: &[(&Expression, Label)], default: Label) -> Option<()> {
        let values: Vec<i32> = cases.iter().map(|(test, _)| self.integer(test)).collect::<Option<_>>()?;
        let first = *values.iter().min()?;
        let slots = *values.iter().max()? as i64 - first as i64 + 1;
        if values.len() < MIN_TABLE_CASES || slots > values.len() as i64 * MAX_TABLE_SLOTS_PER_CASE {
            return None;
        }
        let mut targets = vec![default; slots as usize];
        // Backwards, so that the first of two equal cases wins.
        for (value, &(_, target)) in values.iter().zip(cases).rev() {
            targets[(value - first) as usize] = target;
        }
        self.out.tables.push(JumpTable { first, targets });
        self.emit(Instr::Switch { src, table: Table(self.out.tables.len() as u32 - 1) });
        Some(())
    }
}
