//! The statements and expressions of modules. An `import` declaration is settled by linking, and has no code.

use oxc_ast::ast::*;

use super::functions::Name;
use super::literals::Item;
use super::prelude::*;
use crate::frontend::scope::DEFAULT_EXPORT;

impl<'a> Emitter<'a> {
    pub(super) fn module_declaration(&mut self, declaration: &'a ModuleDeclaration<'a>) {
        match declaration {
            ModuleDeclaration::ExportDeclaration(it) => match &it.declaration {
                Declaration::VariableDeclaration(variables) => self.declaration(variables),
                Declaration::ClassDeclaration(class) => self.class_declaration(class),
                _ => {}
            },
            ModuleDeclaration::ExportDefaultDeclaration(it) => match &it.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(_) => {}
                ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class_declaration(class),
                value => {
                    let (value, variable) = (value.to_expression(), self.declared_as(DEFAULT_EXPORT));
                    let name = self.name_for(value, DEFAULT_EXPORT);
                    self.initialize_with(variable, |this, dst| this.named_into(value, name, dst));
                }
            },
            _ => {}
        }
    }

    /// Only a default export has no name.
    pub(super) fn class_declaration(&mut self, class: &'a Class<'a>) {
        let name = class.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str());
        let given = Name::Known(self.string(name));
        self.initialize_with(self.declared_as(name), |this, dst| this.class(class, given, dst));
    }

    pub(super) fn import_call(&mut self, it: &'a ImportExpression<'a>, dst: Reg) {
        let options = it.options.as_ref().map_or(Item::Constant(Value::UNDEFINED), Item::Value);
        let referrer = Item::Constant(self.string(&self.script.referrer.clone()));
        let args = self.item_registers(&[Item::Value(&it.source), options, referrer]);
        self.position = it.span.start;
        self.emit(Instr::Runtime { function: RuntimeFn::ImportCall, dst, args });
    }

    pub(super) fn import_meta(&mut self, dst: Reg) {
        self.runtime_into(dst, RuntimeFn::ImportMeta, inputs![self.script.module]);
    }
}
