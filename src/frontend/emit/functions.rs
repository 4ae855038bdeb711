//! A function's prologue and ending, and the making of closures.

use std::rc::Rc;

use fanjet_runtime::bytecode::{Instr, Reg, Test};
use fanjet_runtime::function::{Body, FunctionInfo, FunctionKind};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::intrinsics::RuntimeFn;
use fanjet_runtime::intrinsics::language::GlobalKind;
use fanjet_runtime::script::Script;
use fanjet_runtime::string::JsString;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::value::Value;
use oxc_ast::ast::{Expression, FormalParameters};
use oxc_span::GetSpan;

use super::patterns::Target;
use super::{Emitter, inputs};
use crate::frontend::COMMON_JS_PARAMETERS;
use crate::frontend::scope::{Code, FunctionId, Home, Node, VariableKind};
use crate::frontend::unit::{LazyFunction, Unit};

/// What an anonymous function or class is to be called.
#[derive(Clone, Copy)]
pub(super) enum Name {
    None,
    Known(Value),
    /// A computed key.
    In(Reg),
}

fn parameter_count(unit: &Unit, id: FunctionId) -> usize {
    match unit.analysis()[id].parameters {
        Some(parameters) => parameters.items.len(),
        None if id == FunctionId::OUTERMOST && unit.kind == SourceKind::CommonJs => COMMON_JS_PARAMETERS.len(),
        None => 0,
    }
}

/// What the runtime knows of a function before it has bytecode.
pub(in crate::frontend) fn describe_function(
    unit: &Rc<Unit>,
    script: Gc<Script>,
    id: FunctionId,
    name: Gc<JsString>,
) -> FunctionInfo {
    let function = &unit.analysis()[id];
    let count = parameter_count(unit, id);
    let first_default = function.parameters.and_then(|list| list.items.iter().position(|it| it.initializer.is_some()));
    let clamp = |count: usize| count.min(u16::MAX as usize) as u16;
    FunctionInfo {
        kind: function.kind,
        strict: function.strict,
        length: clamp(first_default.unwrap_or(count)),
        parameter_count: clamp(count),
        expected_fields: clamp(function.expected_fields()),
        has_strict_arguments: function.strict || !function.has_simple_parameters(),
        script: Some(script),
        span: function.span.start..function.span.end,
        ..FunctionInfo::new(name, Body::Source(Box::new(LazyFunction { unit: unit.clone(), id })))
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn function_id<T>(&self, node: &T) -> FunctionId {
        self.analysis.function_of[&Node::of(node)]
    }

    pub(super) fn closure(&mut self, id: FunctionId, name: Name, dst: Reg) {
        let known = match name {
            Name::Known(name) => name.as_string(),
            _ => None,
        };
        let info = describe_function(self.unit, self.script, id, known.unwrap_or(self.vm.empty_string()));
        self.out.functions.push(self.vm.alloc_owned(info));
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
        self.temps(Reg::FIRST_PARAMETER.index() + parameter_count(self.unit, self.id));
        if !self.can_descend() {
            return;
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
        self.id == FunctionId::OUTERMOST && matches!(self.unit.kind, SourceKind::Script | SourceKind::IndirectEval)
    }

    /// Binds everything that the body can name. Returns the register of the rest array.
    fn prologue(&mut self) -> Option<Reg> {
        let function = self.function;
        let special = function.special;
        let arguments = special.arguments.map(|_| self.temp());
        arguments.into_iter().for_each(|dst| self.emit(Instr::CreateArguments { dst }));
        let forwards = matches!(function.code, Code::DefaultConstructor) && function.kind == FunctionKind::DerivedClass;
        let rest = (forwards || function.parameters.is_some_and(|list| list.rest.is_some())).then(|| self.temp());
        rest.into_iter().for_each(|dst| self.emit(Instr::CreateRest { dst }));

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
        let new_target =
            special.new_target.and(self.generator.as_ref()).is_some().then(|| self.loaded(Value::UNDEFINED));
        given.push((special.new_target, new_target.unwrap_or(Reg::NEW_TARGET)));
        match special.this.filter(|_| function.kind == FunctionKind::DerivedClass) {
            Some(this) if self.analysis[this].in_register => self.hold(this, Reg::THIS),
            Some(_) => {}
            None => given.push((special.this, Reg::THIS)),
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
        given().for_each(|(variable, reg)| self.adopt(variable, reg));
        self.enter_scope(function.scope);
        given().for_each(|(variable, reg)| self.initialize(variable, reg));

        if function.kind == FunctionKind::BaseClass {
            self.add_fields(Reg::THIS);
        }
        if let Some(arguments) = arguments.filter(|_| function.maps_arguments) {
            self.map_arguments(arguments);
        }
        if let Some(parameters) = function.parameters.filter(|_| !is_simple) {
            self.complex_parameters(parameters, rest);
            self.enter_scope(function.body_scope);
        }
        if self.is_script() {
            self.declare_globals();
            // Directives are expression statements too.
            let first = match self.analysis.last_directive {
                Some(it) => self.literal_string(&it.value, it.lone_surrogates),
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
        Value::boolean(self.unit.kind == SourceKind::IndirectEval)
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
