//! A function's prologue and ending, and the making of closures.

use fanjet_runtime::function::{FunctionKind, generate_bytecode};
use fanjet_runtime::runtime_functions::language::GlobalKind;
use fanjet_runtime::script::SourceKind;
use fanjet_runtime::string::empty_string;
use oxc_ast::ast::{Expression, FormalParameters};

use super::patterns::Target;
use super::prelude::*;
use crate::frontend::lazy;
use crate::frontend::scope::{Code, FunctionId, Home, Node, VariableKind};

/// What an anonymous function or class is to be called.
#[derive(Clone, Copy)]
pub(super) enum Name {
    None,
    Known(Value),
    /// A computed key.
    In(Reg),
}

impl<'a> Emitter<'a> {
    pub(super) fn function_id<T>(&self, node: &T) -> FunctionId {
        self.analysis.function_of[&Node::of(node)]
    }

    pub(super) fn closure(&mut self, id: FunctionId, name: Name, dst: Reg) {
        if !self.reachable {
            return;
        }
        let known = match name {
            Name::Known(name) => name.as_string(),
            _ => None,
        };
        let known = known.unwrap_or(empty_string(self.vm));
        let info = lazy::describe_function(self.vm, self.unit, self.script, id, known);
        // With its bytecode made now, it does not hold on to the tree.
        if self.analysis[id].is_eager() && self.failure.is_none() {
            self.failure = generate_bytecode(self.vm, info).err();
        }
        self.out.functions.push(info);
        self.emit(Instr::CreateClosure { dst, function: self.out.functions.len() as u32 - 1 });
        if let Name::In(key) = name {
            self.runtime(RuntimeFn::SetFunctionName, inputs![dst, key]);
        }
    }

    /// As `expression_into`, but an anonymous function or class takes `name`.
    pub(super) fn named_into(&mut self, expression: &'a Expression<'a>, name: Name, dst: Reg) {
        match expression {
            Expression::FunctionExpression(function) => {
                let name = function.id.as_ref().map_or(name, |own| Name::Known(self.string(&own.name)));
                self.closure(self.function_id(&**function), name, dst);
            }
            Expression::ArrowFunctionExpression(arrow) => self.closure(self.function_id(&**arrow), name, dst),
            Expression::ClassExpression(class) => self.class(class, name, dst),
            _ => self.expression_into(expression, dst),
        }
    }

    /// The name that a variable gives to its value.
    pub(super) fn name_for(&mut self, value: &Expression, variable: &str) -> Name {
        if value.is_anonymous_function_definition() { Name::Known(self.string(variable)) } else { Name::None }
    }

    pub(super) fn whole_function(&mut self) {
        self.temps(Reg::FIRST_PARAMETER.index() + self.unit.parameter_count(self.id));
        if !self.can_descend() {
            return;
        }
        if self.function.is_async {
            return self.async_function();
        }
        if self.function.kind == FunctionKind::Generator {
            self.generator_dispatch();
        }
        let rest = self.prologue();
        match self.function.kind {
            FunctionKind::Generator => self.generator_body(),
            FunctionKind::DerivedClass => self.derived_constructor_body(rest),
            _ => self.body(),
        }
    }

    pub(super) fn is_script(&self) -> bool {
        self.id == FunctionId::OUTERMOST
            && matches!(self.unit.kind, SourceKind::Script | SourceKind::IndirectEval | SourceKind::DirectEval)
    }

    /// Binds everything that the body can name. Returns the register of the rest array.
    pub(super) fn prologue(&mut self) -> Option<Reg> {
        let function = self.function;
        let special = function.special;
        let arguments = special.arguments.map(|_| self.temp());
        if let Some(dst) = arguments {
            self.emit(Instr::CreateArguments { dst });
        }
        let forwards = matches!(function.code, Code::DefaultConstructor) && function.kind == FunctionKind::DerivedClass;
        let has_rest = forwards || function.parameters.is_some_and(|list| list.rest.is_some());
        let rest = if has_rest { Some(self.temp()) } else { None };
        if let Some(dst) = rest {
            self.emit(Instr::CreateRest { dst });
        }

        if matches!(function.kind, FunctionKind::BaseClass | FunctionKind::DerivedClass) {
            self.when(Test::Undefined, true, Reg::NEW_TARGET, |this| {
                this.throw_with(RuntimeFn::ThrowClassCall, inputs![Reg::CALLEE]);
            });
        }
        if special.this.is_some() && !function.strict && !self.is_script() {
            self.emit(Instr::CoerceThis { dst: Reg::THIS, src: Reg::THIS });
        }
        let mut given = vec![(special.callee, Reg::CALLEE), (special.own_name, Reg::CALLEE)];
        given.extend(arguments.map(|reg| (special.arguments, reg)));
        // A resumed generator finds itself in `NEW_TARGET`.
        let is_resumable = special.new_target.is_some() && self.generator.is_some();
        given.push((special.new_target, if is_resumable { self.loaded(Value::UNDEFINED) } else { Reg::NEW_TARGET }));
        if function.kind != FunctionKind::DerivedClass {
            given.push((special.this, Reg::THIS));
        } else if let Some(this) = special.this
            && self.analysis[this].in_register
        {
            self.hold(this, Reg::THIS);
        }
        let is_simple = function.has_simple_parameters();
        for &id in &self.analysis[function.scope].variables {
            match self.analysis[id].parameter.map(parameter_register) {
                Some(reg) if is_simple => given.push((Some(id), reg)),
                Some(reg) => self.adopt(id, reg),
                None => {}
            }
        }
        let given = || given.iter().filter_map(|&(variable, reg)| Some((variable?, reg)));
        for (variable, reg) in given() {
            self.adopt(variable, reg);
        }
        self.enter_scope(function.scope);
        for (variable, reg) in given() {
            self.initialize(variable, reg);
        }

        if function.kind == FunctionKind::BaseClass {
            self.add_fields(Reg::THIS);
        }
        if function.maps_arguments
            && let Some(arguments) = arguments
        {
            self.map_arguments(arguments);
        }
        if !is_simple && let Some(parameters) = function.parameters {
            self.complex_parameters(parameters, rest);
            self.enter_scope(function.body_scope);
        }
        if self.is_script() {
            self.declare_globals();
            self.declare_eval_vars();
            // Directives are expression statements too.
            let first = match self.analysis.last_directive {
                Some(it) => self.string_literal(it),
                None => Value::UNDEFINED,
            };
            self.completion = Some(self.loaded(first));
        }
        self.hoist_functions();
        rest
    }

    fn map_arguments(&mut self, arguments: Reg) {
        for &id in &self.analysis[self.function.scope].variables {
            if let (Some(index), Home::Context { slot, .. }) = (self.analysis[id].parameter, self.analysis[id].home) {
                let (index, slot) = (Value::int(index as i32), Value::int(slot as i32));
                self.runtime(RuntimeFn::MapArgument, inputs![arguments, index, Reg::CONTEXT, slot]);
            }
        }
    }

    fn complex_parameters(&mut self, parameters: &'a FormalParameters<'a>, rest: Option<Reg>) {
        for (index, item) in parameters.items.iter().enumerate() {
            let (reg, target) = (parameter_register(index as u32), Target::declared(&item.pattern));
            self.position = item.span.start;
            self.apply_default(target, item.initializer.as_deref(), reg);
            self.store_target(target, reg, None);
        }
        if let (Some(parameter), Some(reg)) = (&parameters.rest, rest) {
            self.store_target(Target::declared(&parameter.rest.argument), reg, None);
        }
    }

    pub(super) fn globals_are_deletable(&self) -> Value {
        Value::boolean(self.unit.kind != SourceKind::Script)
    }

    fn declare_globals(&mut self) {
        let mut declarations = Vec::new();
        let variables = self.analysis[self.scope].variables.iter().map(|&id| &self.analysis[id]);
        for variable in variables.filter(|variable| variable.home == Home::Global).collect::<Vec<_>>() {
            let kind = match variable.kind {
                _ if variable.is_function => GlobalKind::Function,
                VariableKind::Var => GlobalKind::Var,
                VariableKind::Const => GlobalKind::Const,
                _ => GlobalKind::Let,
            };
            declarations.extend([self.string(variable.name), Value::int(kind as i32)]);
        }
        if !declarations.is_empty() {
            let declarations = self.store_of(&declarations);
            self.runtime(RuntimeFn::DeclareGlobals, inputs![declarations, self.globals_are_deletable()]);
        }
    }

    pub(super) fn body(&mut self) {
        match self.function.code {
            Code::Statements(statements) => self.statements(statements),
            Code::Expression(expression) => {
                self.position = expression.span().start;
                return self.return_expression(expression);
            }
            Code::DefaultConstructor => {}
            Code::Fields { class, is_static } => self.fields(class, is_static),
        }
        self.position = self.function.span.end.saturating_sub(1);
        let result = self.completion.unwrap_or_else(|| self.loaded(Value::UNDEFINED));
        self.return_value(result);
    }
}

fn parameter_register(index: u32) -> Reg {
    Reg(Reg::FIRST_PARAMETER.0 + index as u16)
}
