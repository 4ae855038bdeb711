//! What `with` and direct `eval` do to the scopes that can see them.
//!
//! Both put an object in the way of names: `with` its operand, and a sloppy `eval` the `var`s that it adds
//! to a function. The object is in a hidden variable, and a name asks it first. `eval` also gives every
//! variable around it a home, since the code to come may use any.

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::function::FunctionKind;
use oxc_ast::ast::{CallExpression, WithStatement};
use oxc_ast_visit::VisitJs;
use oxc_span::{GetSpan, Span};

use super::collect::Collector;
use super::outer::Surroundings;
use super::{Analysis, FunctionId, Home, Node, ScopeId, VarId, VariableKind};

/// An object whose properties are variables of a scope.
#[derive(Clone, Copy)]
pub(in crate::frontend) struct ScopeObject<V = VarId> {
    /// Holds the object. For `eval`, it is `undefined` until there is a first `var`.
    pub variable: V,
    pub is_with: bool,
}

/// What becomes of a sloppy `eval`'s `var` when it gets to a scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VarRule {
    Passes,
    Stays,
    /// It stays, but may not repeat a parameter.
    Parameters,
    Global,
}

/// Whether a call is a direct `eval`, provided that the name has its first value.
pub(in crate::frontend) fn may_be_direct_eval(call: &CallExpression) -> bool {
    call.callee.is_specific_id("eval") && !call.optional
}

impl<'a> Collector<'a> {
    pub(super) fn with_statement(&mut self, it: &WithStatement<'a>) {
        self.visit_expression(&it.object);
        self.scoped(Node::of(it), ContextKind::Block, it.body.span().start, |this| {
            this.add_object(this.place.scope, true);
            this.visit_statement(&it.body);
        });
    }

    fn add_object(&mut self, scope: ScopeId, is_with: bool) {
        let kind = if is_with { VariableKind::Hidden } else { VariableKind::Var };
        let variable = self.new_variable(scope, "an object's scope", kind);
        self.analysis[scope].object = Some(ScopeObject { variable, is_with });
        self.analysis.has_objects = true;
    }

    /// Makes the hidden variables that the code of a direct `eval` may want.
    pub(super) fn direct_eval(&mut self, span: Span) {
        self.eval_scopes.push(self.place.scope);
        let receiver = self.receiver();
        if !self.analysis.is_outside(receiver) {
            self.use_this(span.start);
            if self.analysis[receiver].kind == FunctionKind::DerivedClass {
                self.super_call(span);
            } else if self.is_function(receiver) {
                self.use_special("new.target", |special| &mut special.new_target, span.start);
            }
        }
        let scope = self.var_scope(self.place.scope);
        let takes_vars = matches!(self.analysis[scope].var_rule, VarRule::Stays | VarRule::Parameters);
        if !self.place.strict && takes_vars && self.analysis[scope].object.is_none() {
            self.add_object(scope, false);
        }
    }

    /// Lets the code of a direct `eval` in `from` read and write whatever it can name.
    pub(super) fn expose_to_eval(&mut self, from: ScopeId) {
        if let Some(arguments) = self.find(from, "arguments", &mut Vec::new()) {
            let owner = self.analysis.owner(arguments);
            self.analysis[owner].arguments_escape = true;
            self.analysis[arguments].expose_to_writes();
        }
        for scope in self.analysis.chain(from).collect::<Vec<_>>() {
            let function = self.analysis[scope].function;
            if self.analysis.is_outside(function) || std::mem::replace(&mut self.analysis[scope].sees_eval, true) {
                return;
            }
            if let Some(name) = self.analysis[function].own_name {
                self.find(self.analysis[function].scope, name, &mut Vec::new());
            }
            for variable in self.analysis[scope].variables.clone() {
                self.analysis[variable].expose_to_writes();
            }
        }
    }

    /// EvalDeclarationInstantiation: the `var`s and functions of a sloppy `eval` belong to its caller.
    /// From here on their names lead outward, and the variables only say where a declaration goes.
    pub(super) fn hand_vars_to_caller(&mut self, outer: &'a Surroundings) {
        let target = outer.scopes().find(|scope| scope.var_rule != VarRule::Passes).expect("some scope takes `var`s");
        let object = target.object.map(|object| self.stand_in("an object's scope", object.variable));
        for id in self.analysis[ScopeId::OUTERMOST].variables.clone() {
            let name = self.analysis[id].name;
            if self.analysis[id].kind != VariableKind::Var {
                continue;
            }
            if outer.forbids_var(name) {
                self.redeclared(name, 0);
            }
            self.analysis[ScopeId::OUTERMOST].names.remove(name);
            let existing = target.names.get(name).filter(|existing| existing.kind != VariableKind::OwnName);
            self.analysis[id].home = match (existing, object) {
                (Some(&existing), _) => {
                    let existing = self.stand_in(name, existing);
                    self.analysis[existing].home
                }
                (None, Some(object)) => Home::Property(object),
                (None, None) => Home::Global,
            };
        }
    }
}

impl Surroundings {
    /// Whether a `var` would cross or meet a declaration that it may not repeat.
    pub(super) fn forbids_var(&self, name: &str) -> bool {
        for scope in self.scopes() {
            let forbids = match scope.names.get(name).map(|other| other.kind) {
                None | Some(VariableKind::OwnName | VariableKind::Caught) => false,
                Some(VariableKind::Var | VariableKind::Parameter) => scope.var_rule == VarRule::Parameters,
                Some(_) => true,
            };
            if forbids || scope.var_rule != VarRule::Passes {
                return forbids;
            }
        }
        false
    }
}

impl Analysis<'_> {
    /// Whether this is the function that stands for all those around the source.
    pub fn is_outside(&self, function: FunctionId) -> bool {
        self.surroundings.is_some() && function == FunctionId::OUTSIDE
    }

    /// The objects that a name in `scope` asks, innermost first, before it means a variable or a global.
    pub fn objects_before(&self, scope: ScopeId, name: &str) -> Vec<ScopeObject> {
        let mut objects = Vec::new();
        if !self.has_objects {
            return objects;
        }
        for scope in self.chain(scope) {
            let found = self[scope].names.get(name).copied();
            objects.extend(self.object_before(scope, found));
            if found.is_some() {
                break;
            }
        }
        objects
    }

    /// The object of `scope`, unless the variable that was `found` there comes first.
    pub(super) fn object_before(&self, scope: ScopeId, found: Option<VarId>) -> Option<ScopeObject> {
        match found {
            Some(variable) if self[variable].kind != VariableKind::OwnName => None,
            _ => self[scope].object,
        }
    }
}
