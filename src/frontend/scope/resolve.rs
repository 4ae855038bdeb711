//! Matches references with variables, then decides where each variable lives.

use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::script::SourceKind;
use oxc_span::Span;

use super::collect::Collector;
use super::{Analysis, Code, FunctionId, Home, ScopeId, VarId, VarRule, VariableKind};
use crate::frontend::Refusal;

/// Beyond this many, a function's variables go to contexts, which leaves registers for temporaries.
const MAX_REGISTER_VARIABLES: u32 = 30_000;

#[derive(Clone, Copy)]
pub(super) enum Referent<'a> {
    Name(&'a str),
    Variable(VarId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    /// A read of `arguments` that only looks at its length, or at its elements too.
    Count,
    Peek,
    Write,
    Initialize,
}

pub(super) struct Reference<'a> {
    pub referent: Referent<'a>,
    pub access: Access,
    pub position: u32,
    pub scope: ScopeId,
    pub loop_depth: u32,
}

impl<'a> Collector<'a> {
    pub(super) fn resolve(mut self) -> Result<Analysis<'a>, Refusal> {
        self.hoist_block_functions();
        if let Some(outer) = self.caller_of_vars(ScopeId::OUTERMOST) {
            self.hand_vars_to_caller(outer);
        }
        let mut objects = Vec::new();
        for reference in std::mem::take(&mut self.references) {
            let variable = match reference.referent {
                Referent::Variable(variable) => Some(variable),
                Referent::Name(name) => {
                    self.check_arguments(name, &reference);
                    self.find(reference.scope, name, &mut objects)
                }
            };
            if let Some(variable) = variable {
                self.analysis.note(variable, &reference);
            }
            for object in objects.drain(..) {
                self.analysis.note(object, &Reference { access: Access::Read, ..reference });
            }
        }
        for scope in std::mem::take(&mut self.eval_scopes) {
            self.expose_to_eval(scope);
        }
        self.analysis.expose_interface();
        for function in (0..self.analysis.functions.len() as u32).map(FunctionId) {
            self.link_body_to_parameters(function);
            self.analysis.finish_function(function);
        }
        self.analysis.assign_homes(self.source);
        match self.analysis.refusal.take() {
            Some(refusal) => Err(refusal),
            None => Ok(self.analysis),
        }
    }

    /// Where the `var`s of `scope` go, if it is that of a sloppy direct `eval`.
    fn caller_of_vars(&self, scope: ScopeId) -> Option<&'a super::Surroundings> {
        if self.analysis[scope].var_rule == VarRule::Passes { self.analysis.surroundings } else { None }
    }

    /// oxc cannot know that an `eval` is in the initializer of a field.
    fn check_arguments(&mut self, name: &str, reference: &Reference) {
        let analysis = &self.analysis;
        if analysis.surroundings.is_some_and(|outer| outer.lacks_arguments)
            && name == "arguments"
            && analysis.is_outside(analysis[analysis[reference.scope].function].receiver)
        {
            let message = "'arguments' is not allowed in class field initializer or static initialization block";
            self.refuse(message.to_owned(), reference.position);
        }
    }

    /// Annex B: a sloppy function in a block is also a `var`, unless that would be a redeclaration.
    fn hoist_block_functions(&mut self) {
        for (inner, function) in std::mem::take(&mut self.block_functions) {
            let analysis = &self.analysis;
            let (name, block) = (analysis[inner].name, analysis[inner].scope);
            let target = self.var_scope(block);
            let declares = |scope: ScopeId| analysis[scope].names.get(name).map(|&other| analysis[other].kind);
            let between = analysis.chain(block).skip(1).take_while(|&scope| scope != target);
            let conflicts = between
                .chain([target])
                .filter_map(declares)
                .any(|kind| !matches!(kind, VariableKind::Var | VariableKind::Caught));
            let conflicts = conflicts || self.caller_of_vars(target).is_some_and(|outer| outer.forbids_var(name));
            if conflicts || declares(analysis[analysis[target].function].scope) == Some(VariableKind::Parameter) {
                continue;
            }
            let outer = self.declare(target, name, VariableKind::Var);
            let (position, loop_depth) = (self.analysis[function].span.start, self.analysis[block].loop_depth);
            for (variable, access) in [(inner, Access::Read), (outer, Access::Write)] {
                let referent = Referent::Variable(variable);
                self.references.push(Reference { referent, access, position, scope: block, loop_depth });
            }
            self.analysis[function].legacy_var = Some(outer);
        }
    }

    /// Looks a name up, and adds to `objects` the variables whose objects it asks on the way.
    pub(super) fn find(&mut self, from: ScopeId, name: &'a str, objects: &mut Vec<VarId>) -> Option<VarId> {
        let mut scope = from;
        loop {
            let found = self.find_in(scope, name);
            objects.extend(self.analysis.object_before(scope, found).map(|object| object.variable));
            if found.is_some() {
                return found;
            }
            scope = self.analysis[scope].parent?;
        }
    }

    /// Declares `arguments`, a function's own name and the variables outside the source at their first use.
    fn find_in(&mut self, scope: ScopeId, name: &'a str) -> Option<VarId> {
        let found = self.analysis[scope].names.get(name).copied();
        let id = self.analysis[scope].function;
        if self.analysis.is_outside(id) {
            return found.or_else(|| self.find_outside(scope, name));
        }
        let function = &self.analysis[id];
        if function.scope != scope {
            return found;
        }
        let has_arguments = || match function.code {
            Code::Fields { .. } | Code::DefaultConstructor => false,
            _ => function.kind != FunctionKind::Arrow && self.is_function(id),
        };
        let is_plain_var = |it: VarId| self.analysis[it].kind == VariableKind::Var;
        if name == "arguments" && has_arguments() && found.is_none_or(is_plain_var) {
            let variable = self.declare(scope, name, VariableKind::Var);
            if self.analysis[id].special.arguments.replace(variable).is_none() {
                self.analysis[variable].writes.push(0);
            }
            return Some(variable);
        }
        if found.is_none() && function.own_name == Some(name) {
            let variable = self.declare(scope, name, VariableKind::OwnName);
            self.analysis[id].special.own_name = Some(variable);
            return Some(variable);
        }
        found
    }

    /// A `var` in a body with its own scope starts as the parameter of the same name.
    fn link_body_to_parameters(&mut self, function: FunctionId) {
        let (scope, body) = (self.analysis[function].scope, self.analysis[function].body_scope);
        if scope == body {
            return;
        }
        for variable in self.analysis[body].variables.clone() {
            if self.analysis[variable].name == "arguments" && self.analysis[function].receiver == function {
                self.find_in(scope, "arguments");
            }
            if let Some(parameter) = self.analysis.shadowed_parameter(variable) {
                self.analysis[parameter].read_locally = true;
                self.analysis[variable].writes.push(0);
            }
        }
    }
}

impl Analysis<'_> {
    /// The parameter that gives a body's `var` its first value.
    pub fn shadowed_parameter(&self, variable: VarId) -> Option<VarId> {
        let function = &self[self.owner(variable)];
        let scope = self[variable].scope;
        if self[variable].kind != VariableKind::Var || scope != function.body_scope || scope == function.scope {
            return None;
        }
        let outer = self[function.scope].names.get(self[variable].name).copied();
        outer.filter(|&outer| self[outer].kind != VariableKind::OwnName)
    }

    fn note(&mut self, id: VarId, &Reference { access, position, scope, loop_depth, .. }: &Reference) {
        let (user, owner) = (self[scope].function, self.owner(id));
        let is_checked = access != Access::Initialize && self.may_be_uninitialized(id, user, position);
        let in_inner_loop = loop_depth > self[self[id].scope].loop_depth;
        if self[owner].special.arguments == Some(id) && access != Access::Count {
            self[owner].arguments_are_read = true;
            self[owner].arguments_escape |= access != Access::Peek;
        }
        let variable = &mut self[id];
        variable.needs_hole |= is_checked;
        if user == owner {
            variable.read_locally |= access != Access::Initialize;
        } else {
            let here = Span::empty(position);
            variable.captures = Some(variable.captures.map_or(here, |span| span.merge(here)));
        }
        if matches!(access, Access::Write | Access::Initialize) {
            variable.writes.push(position);
            variable.rewritten |= in_inner_loop || user != owner;
            variable.written_from_afar |= user != owner;
        }
    }

    /// Runs on parents before their children.
    fn finish_function(&mut self, id: FunctionId) {
        let function = &self[id];
        let is_parameter = |&variable: &VarId| self[variable].parameter.is_some();
        let parameters: Vec<_> = self[function.scope].variables.iter().copied().filter(is_parameter).collect();
        let maps_arguments = function.special.arguments.is_some()
            && !function.strict
            && function.has_simple_parameters()
            && (function.arguments_escape
                || (function.arguments_are_read && parameters.iter().any(|&it| !self[it].is_immutable())));
        // Through `arguments.callee` or its own name, a function can be called again.
        let runs_once = function.runs_once
            && function.special.arguments.is_none()
            && function.special.own_name.is_none()
            && function.parent.is_none_or(|parent| self[parent].runs_once);
        self[id].runs_once = runs_once;
        self[id].maps_arguments = maps_arguments && !parameters.is_empty();
        if maps_arguments {
            for parameter in parameters {
                self[parameter].expose_to_writes();
            }
        }
    }

    fn assign_homes(&mut self, source: SourceKind) {
        let mut register_counts = vec![0; self.functions.len()];
        for id in (0..self.variables.len() as u32).map(VarId) {
            self[id].writes.sort_unstable();
            let variable = &self[id];
            // What belongs to the caller of an `eval` has its home already.
            if variable.home != Home::None {
                continue;
            }
            let scope = &self[variable.scope];
            let registers = &mut register_counts[scope.function.0 as usize];
            let is_crowded = *registers >= MAX_REGISTER_VARIABLES;
            let is_global = scope.var_rule == VarRule::Global
                && match variable.kind {
                    VariableKind::Var => true,
                    VariableKind::Hidden => false,
                    _ => source == SourceKind::Script,
                };
            let (home, in_register) = if is_global {
                (Home::Global, false)
            } else if variable.captures.is_none() && !is_crowded {
                (Home::None, variable.kind != VariableKind::Hidden || variable.read_locally)
            } else if self[scope.function].runs_once && scope.loop_depth == 0 {
                self.cells.push(id);
                (Home::Cell(self.cells.len() as u32 - 1), false)
            } else if !is_crowded && let Some(body) = self.body_that_copies(id) {
                self[body].copies.push(id);
                (self.new_slot(body), true)
            } else {
                let in_register = variable.read_locally && !variable.written_from_afar && !is_crowded;
                (self.new_slot(variable.scope), in_register)
            };
            *registers += in_register as u32;
            (self[id].home, self[id].in_register) = (home, in_register);
        }
        for scope in self.scopes.iter().filter(|scope| scope.slots > 0) {
            self.functions[scope.function.0 as usize].context_starts.push(scope.start);
        }
        for function in &mut self.functions {
            function.context_starts.sort_unstable();
        }
    }

    /// A loop variable that only the body captures and only the head assigns can stay in a
    /// register, with a copy for each turn's closures. Those contexts are not chained to each other.
    fn body_that_copies(&self, id: VarId) -> Option<ScopeId> {
        let variable = &self[id];
        let (body, span) = self[variable.scope].loop_body?;
        if !span.contains_inclusive(variable.captures?) || variable.is_written_in(span) {
            return None;
        }
        Some(body)
    }

    fn new_slot(&mut self, scope: ScopeId) -> Home {
        self[scope].slots += 1;
        Home::Context { scope, slot: self[scope].slots - 1 }
    }
}
