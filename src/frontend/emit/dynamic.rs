//! `with`, direct `eval`, and the names that have to ask an object first.
//!
//! Asking is `HasKeyed` and `GetNamed`, whose caches and optimizations apply as anywhere else.

use oxc_ast::ast::WithStatement;

use super::calls::Arguments;
use super::literals::Property;
use super::prelude::*;
use super::variables::Identifier;
use crate::frontend::eval::EvalSite;
use crate::frontend::scope::{Home, VarId};

/// A name whose objects have been asked.
#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    name: Identifier<'a>,
    /// The object that has the name, or `undefined`.
    base: Reg,
    /// The same, if the object is that of a `with`.
    pub receiver: Reg,
}

impl<'a> Emitter<'a> {
    pub(super) fn with_statement(&mut self, it: &'a WithStatement<'a>) {
        let (scope, object) = (self.scope_of(it), self.temp());
        self.expression_into(&it.object, object);
        self.position = it.span.start;
        self.runtime_into(object, RuntimeFn::ToObject, inputs![object]);
        self.reset_completion();
        let variable = self.analysis[scope].object.expect("the scope of a `with` has an object").variable;
        self.adopt(variable, object);
        self.in_scope(scope, |this| {
            this.initialize(variable, object);
            this.statement(&it.body);
        });
    }

    pub(super) fn is_dynamic(&self, name: &str) -> bool {
        !self.analysis.objects_before(self.scope, name).is_empty()
    }

    /// ResolveBinding.
    pub(super) fn resolve(&mut self, name: Identifier<'a>) -> Resolved<'a> {
        let objects = self.analysis.objects_before(self.scope, name.text);
        let (base, found) = (self.temp(), self.label());
        let only_with = objects.iter().all(|object| object.is_with);
        let receiver = if only_with { base } else { self.loaded(Value::UNDEFINED) };
        self.position = name.position;
        for object in objects {
            let absent = self.label();
            self.unchecked_variable_into(object.variable, base);
            if !object.is_with {
                self.jump_if(Test::Undefined, true, base, absent);
            }
            self.jump_unless_has(base, name, absent);
            if object.is_with {
                self.jump_if_unscopable(base, name, absent);
                self.copy(receiver, base);
            }
            self.jump(found);
            self.bind(absent);
        }
        self.load(base, Value::UNDEFINED);
        self.bind(found);
        Resolved { name, base, receiver }
    }

    fn jump_unless_has(&mut self, object: Reg, name: Identifier, target: Label) {
        self.temporarily(|this| {
            let name = this.string(name.text);
            let key = this.loaded(name);
            this.emit(Instr::HasKeyed { dst: key, object, key, site: this.site() });
            this.jump_if(Test::Truthy, false, key, target);
        });
    }

    fn jump_if_unscopable(&mut self, object: Reg, name: Identifier, target: Label) {
        self.temporarily(|this| {
            let (hidden, name) = (this.temp(), this.string(name.text));
            this.get_named(hidden, object, this.vm.names.symbol_unscopables.raw());
            this.when(Test::Object, true, hidden, |this| {
                this.get_named(hidden, hidden, name);
                this.jump_if(Test::Truthy, true, hidden, target);
            });
        });
    }

    /// Emits `on_object` for a name that an object has, and `otherwise` for one that none has.
    fn either(&mut self, it: Resolved, on_object: impl FnOnce(&mut Self, Value), otherwise: impl FnOnce(&mut Self)) {
        let (end, key) = (self.label(), self.string(it.name.text));
        self.when(Test::Undefined, false, it.base, |this| {
            if this.strict {
                let (gone, present) = (this.label(), this.label());
                this.jump_unless_has(it.base, it.name, gone);
                this.jump(present);
                this.bind(gone);
                this.throw_reference_error(&format!("{} is not defined", it.name.text));
                this.bind(present);
            }
            on_object(this, key);
            this.jump(end);
        });
        self.temporarily(otherwise);
        self.bind(end);
    }

    pub(super) fn read_resolved(&mut self, it: Resolved<'a>, or_undefined: bool, dst: Reg) {
        let get = |this: &mut Self, key| this.get_named(dst, it.base, key);
        self.either(it, get, |this| this.read_static(it.name, or_undefined, dst));
    }

    pub(super) fn write_resolved(&mut self, it: Resolved<'a>, src: Reg) {
        self.either(it, |this, key| this.set_named(it.base, key, src), |this| this.write_static(it.name, src));
    }

    pub(super) fn delete_resolved(&mut self, it: Resolved<'a>, dst: Reg) {
        let delete = |this: &mut Self, key: Value| {
            this.runtime_into(dst, RuntimeFn::Delete, inputs![it.base, key, Value::FALSE]);
        };
        self.either(it, delete, |this| this.delete_static(it.name, dst));
    }

    /// The function to call in place of `callee`: the compiled code, if this turns out to be a direct `eval`.
    pub(super) fn resolve_eval(&mut self, callee: Reg, arguments: Arguments) -> Reg {
        let text = match arguments {
            Arguments::Registers(args) if args.count == 0 => return callee,
            Arguments::Registers(args) => args.first,
            Arguments::List(list) => {
                let first = self.loaded(Value::int(0));
                self.get_property(first, list, Property::Keyed(first));
                first
            }
        };
        let surroundings = self.analysis.surroundings_of(self.scope, self.strict);
        let site = EvalSite::create(self.vm, self.script, surroundings, self.unit.file.options.natives_syntax);
        let function = self.temp();
        self.runtime_into(function, RuntimeFn::ResolveEval, inputs![callee, text, site, Reg::CONTEXT]);
        function
    }

    /// Adds the `var`s of a sloppy `eval` that its caller lacks to the caller's object.
    pub(super) fn declare_eval_vars(&mut self) {
        let (mut names, mut holder) = (Vec::new(), None::<VarId>);
        for &id in &self.analysis[self.scope].variables {
            if let Home::Property(object) = self.analysis[id].home {
                names.push(self.string(self.analysis[id].name));
                holder = Some(object);
            }
        }
        let Some(holder) = holder else { return };
        let names = self.store_of(&names);
        self.initialize_with(holder, |this, object| {
            this.unchecked_variable_into(holder, object);
            this.runtime_into(object, RuntimeFn::DeclareEvalVars, inputs![object, names]);
        });
    }
}
