//! Builds scopes and functions, declares variables and lists every reference, as `walk` directs.

use std::ops::Range;

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::script::SourceKind;
use oxc_ast::ast::*;
use oxc_ast_visit::VisitJs;
use oxc_span::{GetSpan, Span};

use super::resolve::{Access, Reference, Referent};
use super::{
    Analysis, Code, DEFAULT_EXPORT, EVERYWHERE, FunctionData, FunctionId, Home, NOWHERE, Node, Scope, ScopeId, Special,
    Surroundings, VarId, VarRule, Variable, VariableKind,
};
use crate::frontend::names::Placement;
use crate::frontend::{COMMON_JS_PARAMETERS, Refusal};

pub(super) struct Collector<'a> {
    pub text: &'a str,
    pub source: SourceKind,
    pub analysis: Analysis<'a>,
    pub references: Vec<Reference<'a>>,
    /// Sloppy function declarations in blocks, with their variables there.
    pub block_functions: Vec<(VarId, FunctionId)>,
    /// The scopes that have a direct `eval`.
    pub eval_scopes: Vec<ScopeId>,
    pub place: Place,
    /// What the names in the pattern being visited are declared as.
    pub declaring: (VariableKind, Range<u32>),
}

/// Where in the program the walk is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub scope: ScopeId,
    pub strict: bool,
    pub loop_depth: u32,
    /// The end of the enclosing `case`, when directly inside one: later cases skip its declarations.
    pub case_end: u32,
}

/// What a function's surroundings say about it.
#[derive(Clone, Copy)]
pub(super) struct Role<'a> {
    pub kind: FunctionKind,
    pub span: Span,
    pub created_at: u32,
    pub home: Option<VarId>,
    pub fields: Option<VarId>,
    pub is_called_at_once: bool,
    pub this_name: Option<&'a str>,
}

impl Role<'_> {
    pub fn new(kind: FunctionKind, span: Span) -> Self {
        Role { kind, span, created_at: span.start, home: None, fields: None, is_called_at_once: false, this_name: None }
    }
}

pub(in crate::frontend) fn analyze_program<'a>(
    program: &'a Program<'a>,
    kind: SourceKind,
    surroundings: Option<&'a Surroundings>,
) -> Result<Analysis<'a>, Refusal> {
    let strict = kind == SourceKind::EsModule || program.has_use_strict_directive();
    let mut collector = Collector::new(program.source_text, kind, strict, surroundings);
    let role = match kind {
        // It has its caller's `this`, and its code serves each time that the text comes again.
        SourceKind::DirectEval => Role::new(FunctionKind::Arrow, program.span),
        _ => Role { is_called_at_once: true, ..Role::new(FunctionKind::Method, program.span) },
    };
    let function = collector.new_function(role, None, Code::Statements(&program.body));
    let scope = collector.analysis[function].scope;
    collector.analysis[scope].var_rule = match kind {
        SourceKind::Script => VarRule::Global,
        SourceKind::IndirectEval if !strict => VarRule::Global,
        SourceKind::DirectEval if !strict => VarRule::Passes,
        _ => VarRule::Stays,
    };
    if surroundings.is_none() {
        collector.analysis[scope].kind = ContextKind::Script;
    }
    if kind == SourceKind::CommonJs {
        for (index, name) in COMMON_JS_PARAMETERS.into_iter().enumerate() {
            let variable = collector.declare(scope, name, VariableKind::Parameter);
            collector.analysis[variable].parameter = Some(index as u32);
            collector.analysis[variable].writes.push(0);
        }
    }
    let written = program.directives.iter().rfind(|directive| !directive.span.is_empty());
    collector.analysis.last_directive = written.map(|directive| &directive.expression);
    collector.visit_statements(&program.body);
    collector.resolve()
}

/// Analyzes a source that is one function expression.
pub(in crate::frontend) fn analyze_function<'a>(
    text: &'a str,
    function: &'a Function<'a>,
    kind: SourceKind,
) -> Result<Analysis<'a>, Refusal> {
    let is_builtin = kind == SourceKind::SelfHosted;
    let mut collector = Collector::new(text, kind, is_builtin, None);
    let role = Role::new(if is_builtin { FunctionKind::Method } else { FunctionKind::Normal }, function.span);
    let id = collector.function(function, role);
    if !is_builtin {
        collector.analysis[id].own_name = None;
    }
    collector.resolve()
}

impl<'a> Collector<'a> {
    pub fn new(text: &'a str, source: SourceKind, strict: bool, surroundings: Option<&'a Surroundings>) -> Self {
        Collector {
            text,
            source,
            analysis: Analysis { surroundings, ..Analysis::default() },
            references: Vec::new(),
            block_functions: Vec::new(),
            eval_scopes: Vec::new(),
            place: Place { scope: ScopeId(0), strict, loop_depth: 0, case_end: u32::MAX },
            declaring: (VariableKind::Var, EVERYWHERE),
        }
    }

    pub fn current_function(&self) -> FunctionId {
        self.analysis[self.place.scope].function
    }

    pub fn receiver(&self) -> FunctionId {
        self.analysis[self.current_function()].receiver
    }

    /// Whether it has `arguments` and `new.target`, or would if it were no arrow function.
    pub fn is_function(&self, id: FunctionId) -> bool {
        let is_whole_source = id == FunctionId::OUTERMOST && self.analysis[id].parameters.is_none();
        !self.analysis.is_outside(id) && (!is_whole_source || self.source == SourceKind::CommonJs)
    }

    pub fn refuse(&mut self, message: String, offset: u32) {
        self.analysis.refusal.get_or_insert(Refusal::new(message, offset as usize));
    }

    pub fn redeclared(&mut self, name: &str, offset: u32) {
        self.refuse(format!("Identifier '{name}' has already been declared"), offset);
    }

    pub fn new_scope(&mut self, function: FunctionId, kind: ContextKind, start: u32, loop_depth: u32) -> ScopeId {
        let scopes = &mut self.analysis.scopes;
        scopes.push(Scope {
            parent: if scopes.is_empty() { None } else { Some(self.place.scope) },
            function,
            kind,
            start,
            loop_depth,
            holds_vars: kind == ContextKind::Function,
            var_rule: if kind == ContextKind::Function { VarRule::Stays } else { VarRule::Passes },
            object: None,
            sees_eval: false,
            description: Default::default(),
            names: Default::default(),
            privates: Default::default(),
            variables: Vec::new(),
            hoisted: Vec::new(),
            loop_body: None,
            copies: Vec::new(),
            slots: 0,
        });
        ScopeId(scopes.len() as u32 - 1)
    }

    /// Runs `visit` in a new scope that belongs to `node`.
    pub fn scoped(&mut self, node: Node, kind: ContextKind, start: u32, visit: impl FnOnce(&mut Self)) -> ScopeId {
        let scope = self.new_scope(self.current_function(), kind, start, self.place.loop_depth);
        self.analysis.scope_of.insert(node, scope);
        let outer = self.place;
        self.place = Place { scope, case_end: u32::MAX, ..outer };
        visit(self);
        self.place = outer;
        scope
    }

    pub fn in_loop<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.place.loop_depth += 1;
        let result = visit(self);
        self.place.loop_depth -= 1;
        result
    }

    /// A variable that no name refers to.
    pub fn new_variable(&mut self, scope: ScopeId, name: &'a str, kind: VariableKind) -> VarId {
        let id = VarId(self.analysis.variables.len() as u32);
        self.analysis.variables.push(Variable {
            name,
            kind,
            scope,
            home: Home::None,
            in_register: false,
            needs_hole: false,
            parameter: None,
            number: None,
            is_function: false,
            initialized: EVERYWHERE,
            writes: Vec::new(),
            rewritten: false,
            written_from_afar: false,
            read_locally: false,
            captures: None,
            outer: None,
        });
        self.analysis[scope].variables.push(id);
        id
    }

    /// Declares `name`, or finds its earlier declaration.
    pub fn declare(&mut self, scope: ScopeId, name: &'a str, kind: VariableKind) -> VarId {
        if let Some(&old) = self.analysis[scope].names.get(name) {
            // oxc does not know the parameters of a CommonJS file.
            if self.analysis[old].kind == VariableKind::Parameter
                && matches!(kind, VariableKind::Let | VariableKind::Const)
            {
                self.redeclared(name, 0);
            }
            return old;
        }
        let id = self.new_variable(scope, name, kind);
        self.analysis[scope].names.insert(name, id);
        id
    }

    pub fn var_scope(&self, scope: ScopeId) -> ScopeId {
        self.analysis.chain(scope).find(|&scope| self.analysis[scope].holds_vars).unwrap_or(scope)
    }

    pub fn refer(&mut self, referent: Referent<'a>, access: Access, position: u32) {
        let Place { scope, loop_depth, .. } = self.place;
        self.references.push(Reference { referent, access, position, scope, loop_depth });
    }

    pub fn read(&mut self, variable: VarId, position: u32) {
        self.refer(Referent::Variable(variable), Access::Read, position);
    }

    /// Uses `this`, `new.target` or the callee of the nearest function that is not an arrow.
    pub fn use_special(&mut self, name: &'a str, pick: fn(&mut Special) -> &mut Option<VarId>, position: u32) -> VarId {
        let function = self.receiver();
        let variable = pick(&mut self.analysis[function].special)
            .unwrap_or_else(|| self.new_variable(self.analysis[function].scope, name, VariableKind::Hidden));
        *pick(&mut self.analysis[function].special) = Some(variable);
        self.read(variable, position);
        variable
    }

    pub fn use_this(&mut self, position: u32) -> VarId {
        self.use_special("this", |special| &mut special.this, position)
    }

    pub fn super_call(&mut self, span: Span) {
        let this = self.use_this(span.start);
        self.refer(Referent::Variable(this), Access::Initialize, span.start);
        self.use_special("new.target", |special| &mut special.new_target, span.start);
        self.use_special("callee", |special| &mut special.callee, span.start);
        if let Some(fields) = self.analysis[self.receiver()].special.fields {
            self.read(fields, span.start);
        }
    }

    /// Adds a function and its scope, without entering them.
    pub fn new_function(
        &mut self,
        role: Role<'a>,
        parameters: Option<&'a FormalParameters<'a>>,
        code: Code<'a>,
    ) -> FunctionId {
        let id = FunctionId(self.analysis.functions.len() as u32);
        let parent = if id == FunctionId::OUTERMOST { None } else { Some(self.current_function()) };
        let scope = self.new_scope(id, ContextKind::Function, role.span.start, 0);
        self.analysis.functions.push(FunctionData {
            kind: role.kind,
            is_async: false,
            strict: self.place.strict,
            span: role.span,
            text: role.span,
            parameters,
            code,
            scope,
            body_scope: scope,
            parent,
            receiver: if role.kind == FunctionKind::Arrow && parent.is_some() { self.receiver() } else { id },
            created_at: role.created_at,
            runs_once: role.is_called_at_once && self.place.loop_depth == 0,
            own_name: None,
            this_name: role.this_name,
            placement: None,
            special: Special { home: role.home, fields: role.fields, ..Special::default() },
            maps_arguments: false,
            arguments_are_read: false,
            arguments_escape: false,
            legacy_var: None,
            assigned_fields: Default::default(),
            declared_fields: 0,
            context_starts: Vec::new(),
        });
        if let (None, Some(surroundings)) = (parent, self.analysis.surroundings) {
            self.surround(surroundings);
        }
        id
    }

    pub fn inside(&mut self, function: FunctionId, visit: impl FnOnce(&mut Self)) {
        let FunctionData { scope, strict, .. } = self.analysis[function];
        let outer = std::mem::replace(&mut self.place, Place { scope, strict, loop_depth: 0, case_end: u32::MAX });
        visit(self);
        self.place = outer;
    }

    pub fn function(&mut self, function: &'a Function<'a>, mut role: Role<'a>) -> FunctionId {
        if function.generator {
            (role.kind, role.is_called_at_once) = (FunctionKind::Generator, false);
        }
        role.this_name = role.this_name.or(function.id.as_ref().map(|id| id.name.as_str()));
        let statements = function.body.as_ref().map_or(&[][..], |body| &body.statements);
        let id = self.new_function(role, Some(&function.params), Code::Statements(statements));
        self.analysis.function_of.insert(Node::of(function), id);
        self.analysis[id].text = Span::new(function.params.span.start, function.span.end);
        self.analysis[id].is_async = function.r#async;
        self.analysis[id].strict |= function.has_use_strict_directive();
        if function.is_expression() {
            self.analysis[id].own_name = function.id.as_ref().map(|id| id.name.as_str());
        }
        self.function_body(id);
        id
    }

    /// Notes where `value` is put, if it is a function that has been visited.
    pub fn place_function(&mut self, value: &Expression<'a>, placement: Placement<'a>) {
        let node = match value {
            Expression::FunctionExpression(function) => Node::of(&**function),
            Expression::ArrowFunctionExpression(arrow) => Node::of(&**arrow),
            _ => return,
        };
        let id = self.analysis.function_of[&node];
        self.analysis[id].placement = Some(placement);
    }

    pub fn arrow(&mut self, arrow: &'a ArrowFunctionExpression<'a>, role: Role<'a>) {
        let code = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Code::Statements(&body.statements),
            body => Code::Expression(body.to_expression()),
        };
        let id = self.new_function(role, Some(&arrow.params), code);
        self.analysis.function_of.insert(Node::of(arrow), id);
        self.analysis[id].is_async = arrow.r#async;
        self.analysis[id].strict |= arrow.has_use_strict_directive();
        self.function_body(id);
    }

    pub fn function_body(&mut self, id: FunctionId) {
        let FunctionData { kind, span, parameters, code, special, .. } = self.analysis[id];
        self.inside(id, |this| {
            if let Some(parameters) = parameters {
                this.parameters(id, parameters);
            }
            match code {
                Code::Statements(statements) => {
                    for statement in statements {
                        this.visit_statement(statement);
                    }
                }
                Code::Expression(expression) => this.visit_expression(expression),
                Code::DefaultConstructor if kind == FunctionKind::DerivedClass => this.super_call(span),
                Code::DefaultConstructor => {}
                Code::Fields { .. } => _ = this.use_this(span.start),
            }
            if kind == FunctionKind::DerivedClass {
                let variable = this.use_this(span.end);
                this.analysis[variable].initialized = after_super_call(code);
            } else if let Some(fields) = special.fields {
                this.read(fields, span.start);
            }
        });
    }

    /// Declares the parameters, and leaves the walk in the scope of the body.
    fn parameters(&mut self, id: FunctionId, parameters: &'a FormalParameters<'a>) {
        let is_simple = self.analysis[id].has_simple_parameters();
        let scope = self.place.scope;
        if !is_simple {
            self.analysis[scope].var_rule = VarRule::Parameters;
        }
        for (index, item) in parameters.items.iter().enumerate() {
            let initialized = if is_simple { EVERYWHERE } else { item.span.end..u32::MAX };
            self.pattern(&item.pattern, VariableKind::Parameter, initialized);
            if let BindingPattern::BindingIdentifier(name) = &item.pattern {
                let variable = self.declare(scope, name.name.as_str(), VariableKind::Parameter);
                self.analysis[variable].parameter = Some(index as u32);
            }
            if let Some(initializer) = &item.initializer {
                self.visit_expression(initializer);
            }
        }
        if let Some(rest) = &parameters.rest {
            self.pattern(&rest.rest.argument, VariableKind::Parameter, rest.span.end..u32::MAX);
        }
        if !is_simple {
            self.place.scope = self.new_scope(id, ContextKind::Function, parameters.span.end, 0);
            self.analysis[id].body_scope = self.place.scope;
        }
    }

    /// Declares the names in a pattern that gets a value.
    pub fn pattern(&mut self, pattern: &BindingPattern<'a>, kind: VariableKind, initialized: Range<u32>) {
        let outer = std::mem::replace(&mut self.declaring, (kind, initialized));
        self.visit_binding_pattern(pattern);
        self.declaring = outer;
    }

    pub fn declare_name(&mut self, name: &'a str, kind: VariableKind, initialized: Range<u32>) -> VarId {
        let scope = if kind == VariableKind::Var { self.var_scope(self.place.scope) } else { self.place.scope };
        let variable = self.declare(scope, name, kind);
        if kind != VariableKind::Var {
            self.analysis[variable].initialized = initialized;
        }
        variable
    }

    pub fn function_declaration(&mut self, function: &'a Function<'a>) {
        let name = function.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str());
        let scope = self.place.scope;
        let in_block = !self.analysis[scope].holds_vars;
        let kind = if in_block { VariableKind::Let } else { VariableKind::Var };
        let variable = self.declare(scope, name, kind);
        self.analysis[variable].is_function = true;
        let start = self.analysis[scope].start;
        self.refer(Referent::Variable(variable), Access::Initialize, start);
        let id = self.function(function, Role { created_at: start, ..Role::new(FunctionKind::Normal, function.span) });
        self.analysis[scope].hoisted.push((variable, id));
        if in_block && !self.place.strict && !function.generator && !function.r#async {
            self.block_functions.push((variable, id));
        }
    }
}

/// The part of a derived constructor that follows a `super(…);` statement of its own.
fn after_super_call(code: Code) -> Range<u32> {
    let Code::Statements(statements) = code else { return NOWHERE };
    let calls_super = |statement: &&Statement| match statement {
        Statement::ExpressionStatement(statement) => statement.expression.is_super_call_expression(),
        _ => false,
    };
    statements.iter().find(calls_super).map_or(NOWHERE, |statement| statement.span().end..u32::MAX)
}
