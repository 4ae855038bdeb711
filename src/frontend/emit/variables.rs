//! Entering scopes, and reading and writing variables wherever they live.

use fanjet_runtime::bytecode::Const;
use fanjet_runtime::script::SourceKind;
use oxc_ast::ast::{BindingIdentifier, IdentifierReference};

use super::assignments::Place;
use super::control::Control;
use super::functions::Name;
use super::prelude::*;
use crate::frontend::scope::{Home, Node, ScopeId, VarId, VariableKind};

/// A name that is read or assigned.
#[derive(Clone, Copy)]
pub(super) struct Identifier<'a> {
    pub text: &'a str,
    pub position: u32,
}

impl<'a> From<&IdentifierReference<'a>> for Identifier<'a> {
    fn from(name: &IdentifierReference<'a>) -> Self {
        Identifier { text: name.name.as_str(), position: name.span.start }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn scope_of<T>(&self, node: &T) -> ScopeId {
        self.analysis.scope_of[&Node::of(node)]
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self) -> T) -> T {
        self.temporarily(|this| {
            let outer = this.scope;
            this.enter_scope(scope);
            this.hoist_functions();
            let result = body(this);
            if this.analysis[scope].slots > 0 {
                this.controls.pop();
                this.emit(Instr::PopContext {});
            }
            this.scope = outer;
            result
        })
    }

    /// Makes the scope's context and registers, and puts its variables in their first state.
    pub(super) fn enter_scope(&mut self, id: ScopeId) {
        let scope = &self.analysis[id];
        self.scope = id;
        if scope.slots > 0 {
            self.emit(Instr::PushContext { kind: scope.kind, slots: scope.slots });
            self.controls.push(Control::Context);
        }
        for &id in &scope.variables {
            let variable = &self.analysis[id];
            let is_plain_var = variable.kind == VariableKind::Var
                && !variable.is_function
                && self.function.special.arguments != Some(id);
            if variable.in_register && !self.registers.contains_key(&id) {
                let is_untouched = self.holders.len() >= self.out.register_count as usize;
                let reg = self.temp();
                self.hold(id, reg);
                if variable.needs_hole {
                    self.load(reg, Value::HOLE);
                } else if is_plain_var && !is_untouched {
                    self.load(reg, Value::UNDEFINED);
                }
            }
            self.temporarily(|this| {
                if let Some(parameter) = this.analysis.shadowed_parameter(id) {
                    let value = this.variable(parameter, u32::MAX - 1);
                    this.initialize(id, value);
                } else if is_plain_var && matches!(variable.home, Home::Context { .. }) {
                    let undefined = this.loaded(Value::UNDEFINED);
                    this.store_home(id, undefined);
                }
            });
        }
        for &id in &scope.copies {
            if let Home::Context { slot, .. } = self.analysis[id].home {
                self.emit(Instr::StoreContext { src: self.registers[&id], depth: 0, slot });
            }
        }
    }

    pub(super) fn hoist_functions(&mut self) {
        let is_module = self.unit.kind == SourceKind::EsModule && self.scope == ScopeId::OUTERMOST;
        for &(variable, function) in &self.analysis[self.scope].hoisted {
            // A module's functions are in their cells before it runs, since a cycle can call them first.
            if is_module && matches!(self.analysis[variable].home, Home::Cell(_)) {
                continue;
            }
            let name = self.string(self.analysis[variable].name);
            self.temporarily(|this| {
                let closure = this.registers.get(&variable).copied().unwrap_or_else(|| this.temp());
                this.closure(function, Name::Known(name), closure);
                if this.analysis[variable].home == Home::Global {
                    this.runtime(RuntimeFn::DefineGlobalFunction, inputs![name, closure, this.globals_are_deletable()]);
                } else {
                    this.initialize(variable, closure);
                }
            });
        }
    }

    pub(super) fn hold(&mut self, variable: VarId, reg: Reg) {
        self.registers.insert(variable, reg);
        self.holders[reg.index()] = Some(variable);
    }

    /// Before its scope is entered, lets a variable keep the register that its first value is in.
    pub(super) fn adopt(&mut self, variable: VarId, reg: Reg) {
        if self.analysis[variable].in_register && !self.analysis[variable].needs_hole {
            self.hold(variable, reg);
        }
    }

    /// The variable that a name means unless an object has it. A global is none.
    fn static_variable(&self, name: &str) -> Option<VarId> {
        self.analysis.lookup(self.scope, name).filter(|&id| self.analysis[id].home != Home::Global)
    }

    /// The variable that a name always means here.
    pub(super) fn local(&self, name: &str) -> Option<VarId> {
        if self.is_dynamic(name) { None } else { self.static_variable(name) }
    }

    /// Whether a name always means a global here.
    pub(super) fn is_global(&self, name: &str) -> bool {
        !self.is_dynamic(name) && self.static_variable(name).is_none()
    }

    pub(super) fn name_place(&mut self, name: Identifier<'a>) -> Place<'a> {
        if self.is_dynamic(name.text) { Place::Resolved(self.resolve(name)) } else { Place::Name(name) }
    }

    /// Where a declaration puts its value. That of a `var` is an assignment, which may lead elsewhere.
    pub(super) fn declared_place(&mut self, name: &'a BindingIdentifier<'a>) -> Place<'a> {
        match self.analysis.lookup(self.scope, &name.name) {
            Some(id) if self.analysis[id].outer.is_none() && !self.is_dynamic(&name.name) => Place::Declared(id),
            _ => self.name_place(Identifier { text: name.name.as_str(), position: name.span.start }),
        }
    }

    /// Whether code in `span` may assign the variable in `reg`.
    pub(super) fn changes_in(&self, reg: Reg, span: Span) -> bool {
        self.holders[reg.index()].is_some_and(|variable| self.analysis[variable].is_written_in(span))
    }

    fn cell_constant(&mut self, index: u32) -> Const {
        self.constant(self.script.cell(index).into())
    }

    fn context_depth(&self, scope: ScopeId) -> u16 {
        let between = self.analysis.chain(self.scope).take_while(|&inner| inner != scope);
        between.filter(|&inner| self.analysis[inner].slots > 0).count() as u16
    }

    /// How many contexts lie between here and the one that the source's outermost function closes over.
    fn source_depth(&self) -> u16 {
        self.analysis.chain(self.scope).filter(|&scope| self.analysis[scope].slots > 0).count() as u16
    }

    pub(super) fn needs_check(&self, id: VarId, position: u32) -> bool {
        let variable = &self.analysis[id];
        // Bytecode is made at the first call, and by then most cells have their values for good.
        let is_filled = |index| !self.script.cell(index).get().is_hole();
        variable.needs_hole
            && !matches!(variable.home, Home::Cell(index) if is_filled(index))
            && self.analysis.may_be_uninitialized(id, self.id, position)
    }

    /// The register that has a variable's value: its own, or a new one.
    pub(super) fn variable(&mut self, id: VarId, position: u32) -> Reg {
        let reg = self.registers.get(&id).copied().unwrap_or_else(|| self.temp());
        self.variable_into(id, position, reg);
        reg
    }

    pub(super) fn variable_into(&mut self, id: VarId, position: u32, dst: Reg) {
        if !self.needs_check(id, position) {
            return self.unchecked_variable_into(id, dst);
        }
        let src = self.registers.get(&id).copied().unwrap_or_else(|| self.scratch(Some(dst)));
        self.unchecked_variable_into(id, src);
        let name = self.string(self.analysis[id].name);
        let name = self.constant(name);
        self.position = position;
        self.emit(Instr::CheckInitialized { src, name });
        self.copy(dst, src);
    }

    pub(super) fn unchecked_variable_into(&mut self, id: VarId, dst: Reg) {
        let variable = &self.analysis[id];
        match (self.registers.get(&id), variable.home) {
            (Some(&src), _) => self.copy(dst, src),
            (None, Home::Context { scope, slot }) => {
                let (immutable, depth) = (variable.is_fixed_in_home(), self.context_depth(scope));
                self.emit(Instr::LoadContext { immutable, dst, depth, slot });
            }
            (None, Home::Outer { depth, slot }) => {
                let depth = self.source_depth() + depth;
                self.emit(Instr::LoadContext { immutable: variable.is_immutable(), dst, depth, slot });
            }
            (None, Home::Cell(index)) => {
                let cell = self.cell_constant(index);
                self.emit(Instr::LoadCell { dst, cell });
            }
            (None, home) => unreachable!("`{}` is read, but its home is {home:?}", variable.name),
        }
    }

    pub(super) fn identifier_into(&mut self, name: Identifier<'a>, or_undefined: bool, dst: Reg) {
        self.temporarily(|this| match this.name_place(name) {
            Place::Resolved(resolved) => this.read_resolved(resolved, or_undefined, dst),
            _ => this.read_static(name, or_undefined, dst),
        });
    }

    pub(super) fn read_static(&mut self, name: Identifier, or_undefined: bool, dst: Reg) {
        if let Some(variable) = self.static_variable(name.text) {
            return self.variable_into(variable, name.position, dst);
        }
        self.position = name.position;
        let name = self.string(name.text);
        let name = self.constant(name);
        self.emit(Instr::LoadGlobal { or_undefined, dst, name, site: self.site() });
    }

    pub(super) fn this_variable(&self) -> VarId {
        self.analysis[self.function.receiver].special.this.expect("the analysis saw this use of `this`")
    }

    fn store_home(&mut self, id: VarId, src: Reg) {
        let variable = &self.analysis[id];
        match variable.home {
            // A home in another scope is the copy that each turn of a loop makes.
            Home::Context { scope, slot } if scope == variable.scope => {
                self.emit(Instr::StoreContext { src, depth: self.context_depth(scope), slot });
            }
            Home::Context { .. } | Home::None => {}
            Home::Outer { depth, slot } => {
                self.emit(Instr::StoreContext { src, depth: self.source_depth() + depth, slot })
            }
            Home::Property(holder) => self.temporarily(|this| {
                let (object, name) = (this.variable(holder, this.position), this.string(variable.name));
                this.set_named(object, name, src);
            }),
            Home::Cell(index) => {
                let cell = self.cell_constant(index);
                self.emit(Instr::StoreCell { src, cell });
            }
            Home::Global if variable.kind == VariableKind::Var => self.store_global(variable.name, src),
            Home::Global => {
                let name = self.string(variable.name);
                self.runtime(RuntimeFn::InitializeGlobal, inputs![name, src]);
            }
        }
    }

    fn store_global(&mut self, name: &str, src: Reg) {
        let name = self.string(name);
        let name = self.constant(name);
        self.emit(Instr::StoreGlobal { src, name, site: self.site() });
    }

    /// Writes a variable without any check.
    pub(super) fn initialize(&mut self, id: VarId, src: Reg) {
        if let Some(&dst) = self.registers.get(&id) {
            self.copy(dst, src);
        }
        self.store_home(id, src);
    }

    /// Initializes a variable with the value that `make` puts in the register that it is given.
    pub(super) fn initialize_with(&mut self, id: VarId, make: impl FnOnce(&mut Self, Reg)) {
        self.temporarily(|this| {
            let dst = this.registers.get(&id).copied().unwrap_or_else(|| this.temp());
            let holder = this.holders[dst.index()];
            if this.analysis[id].is_unseen_until_initialized() {
                this.holders[dst.index()] = None;
            }
            make(this, dst);
            this.holders[dst.index()] = holder;
            this.store_home(id, dst);
        });
    }

    /// The register that an assignment to `name` can write with no check.
    pub(super) fn assignable_register(&self, name: Identifier) -> Option<Reg> {
        let id = self.local(name.text)?;
        let is_constant = matches!(self.analysis[id].kind, VariableKind::Const | VariableKind::OwnName);
        if is_constant || self.needs_check(id, name.position) {
            return None;
        }
        self.registers.get(&id).copied()
    }

    pub(super) fn delete_static(&mut self, name: Identifier, dst: Reg) {
        if self.static_variable(name.text).is_some() {
            return self.load(dst, Value::FALSE);
        }
        let name = self.string(name.text);
        self.runtime_into(dst, RuntimeFn::DeleteGlobal, inputs![name]);
    }

    pub(super) fn write_static(&mut self, name: Identifier, src: Reg) {
        let Some(id) = self.static_variable(name.text) else { return self.store_global(name.text, src) };
        if self.needs_check(id, name.position) {
            self.temporarily(|this| this.variable(id, name.position));
        }
        match self.analysis[id].kind {
            VariableKind::OwnName if !self.strict => {}
            VariableKind::Const | VariableKind::OwnName => self.throw_type_error("Assignment to constant variable."),
            _ => self.initialize(id, src),
        }
    }
}
