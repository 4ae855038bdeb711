//! What a module imports and exports. Each of those variables lives in a cell.

use std::rc::Rc;

use fanjet_runtime::dependency::PropertyCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::module::{Entries, Import, Request};
use oxc_ast::ast::*;
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;

use super::collect::Collector;
use super::resolve::{Access, Referent};
use super::{Analysis, FunctionId, Home, NOWHERE, ScopeId, VarId, VariableKind};

/// The variable of a default export that has no name. Being a reserved word, it clashes with none.
pub(in crate::frontend) const DEFAULT_EXPORT: &str = "default";

#[derive(Default)]
pub(super) struct Interface<'a> {
    requests: Vec<(Request, u32)>,
    request_indices: FxHashMap<Request, usize>,
    imports: Vec<(VarId, Import)>,
    /// Each exported name, with the name of its variable.
    exports: Vec<(&'a str, &'a str)>,
    forwarded: Vec<(&'a str, Import)>,
    stars: Vec<usize>,
}

impl Interface<'_> {
    fn request(&mut self, source: &StringLiteral, clause: Option<&WithClause>) -> usize {
        let entries = clause.iter().flat_map(|clause| &clause.with_entries);
        let mut attributes: Vec<_> =
            entries.map(|entry| (entry.key.as_arena_str().to_string(), entry.value.value.to_string())).collect();
        attributes.sort();
        let request = Request { specifier: source.value.to_string(), attributes };
        *self.request_indices.entry(request.clone()).or_insert_with(|| {
            self.requests.push((request, source.span.start));
            self.requests.len() - 1
        })
    }
}

fn import_named(request: usize, name: &ModuleExportName) -> Import {
    Import { request, name: Some(name.name().as_str().into()), offset: name.span().start }
}

impl<'a> Collector<'a> {
    pub(super) fn module_declaration(&mut self, declaration: &'a ModuleDeclaration<'a>) {
        let interface = &mut self.analysis.interface;
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) => self.import(it),
            ModuleDeclaration::ExportDeclaration(it) => self.export_declaration(&it.declaration),
            ModuleDeclaration::ExportDefaultDeclaration(it) => self.export_default(it),
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                let names = it.specifiers.iter().map(|it| (it.exported.name().as_str(), it.local.name().as_str()));
                interface.exports.extend(names);
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let request = interface.request(&it.source, it.with_clause.as_deref());
                let names =
                    it.specifiers.iter().map(|it| (it.exported.name().as_str(), import_named(request, &it.local)));
                interface.forwarded.extend(names);
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let request = interface.request(&it.source, it.with_clause.as_deref());
                let namespace = Import { request, name: None, offset: it.span.start };
                match &it.exported {
                    Some(name) => interface.forwarded.push((name.name().as_str(), namespace)),
                    None => interface.stars.push(request),
                }
            }
            ModuleDeclaration::TSExportAssignment(_) | ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    fn import(&mut self, declaration: &'a ImportDeclaration<'a>) {
        let request = self.analysis.interface.request(&declaration.source, declaration.with_clause.as_deref());
        for specifier in declaration.specifiers.iter().flatten() {
            let offset = specifier.span().start;
            let import = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => import_named(request, &it.imported),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    Import { request, name: Some("default".into()), offset }
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => Import { request, name: None, offset },
            };
            let variable = self.declare_name(specifier.local().name.as_str(), VariableKind::Const, NOWHERE);
            self.analysis.interface.imports.push((variable, import));
        }
    }

    fn export_declaration(&mut self, declaration: &'a Declaration<'a>) {
        let names: Vec<_> = match declaration {
            Declaration::VariableDeclaration(it) => {
                it.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers()).collect()
            }
            _ => declaration.id().into_iter().collect(),
        };
        self.analysis.interface.exports.extend(names.iter().map(|it| (it.name.as_str(), it.name.as_str())));
        self.visit_declaration(declaration);
    }

    fn export_default(&mut self, export: &'a ExportDefaultDeclaration<'a>) {
        let name = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            _ => None,
        };
        let is_hoisted = matches!(export.declaration, ExportDefaultDeclarationKind::FunctionDeclaration(_));
        if name.is_none() && !is_hoisted {
            let variable = self.declare_name(DEFAULT_EXPORT, VariableKind::Const, export.span.end..u32::MAX);
            self.refer(Referent::Variable(variable), Access::Initialize, export.span.start);
        }
        self.analysis.interface.exports.push(("default", name.map_or(DEFAULT_EXPORT, |it| it.name.as_str())));
        self.visit_export_default_declaration_kind(&export.declaration);
    }

    /// Only a module may await outside a function, and its body is then async.
    pub(super) fn note_await(&mut self) {
        if self.current_function() == FunctionId::OUTERMOST {
            self.analysis[FunctionId::OUTERMOST].is_async = true;
        }
    }
}

impl Analysis<'_> {
    pub(super) fn expose_interface(&mut self) {
        let imported = self.interface.imports.iter().map(|&(variable, _)| variable);
        let names = &self[ScopeId::OUTERMOST].names;
        let exported = self.interface.exports.iter().filter_map(|(_, local)| names.get(local).copied());
        for variable in imported.chain(exported).collect::<Vec<_>>() {
            self[variable].expose();
        }
    }

    /// The module's entries, given the cells of its variables.
    pub fn module_entries(&self, cells: &[Gc<PropertyCell>]) -> Entries {
        let interface = &self.interface;
        let cell_index = |variable: VarId| match self[variable].home {
            Home::Cell(index) => index,
            home => unreachable!("`{}` is imported or exported, but its home is {home:?}", self[variable].name),
        };
        let mut entries = Entries {
            requests: interface.requests.clone(),
            imports: interface
                .imports
                .iter()
                .map(|(variable, import)| (cell_index(*variable), import.clone()))
                .collect(),
            indirect_exports: interface.forwarded.iter().map(|(name, it)| (Rc::from(*name), it.clone())).collect(),
            local_exports: FxHashMap::default(),
            star_exports: interface.stars.clone(),
            has_await: self[FunctionId::OUTERMOST].is_async,
        };
        let imports: FxHashMap<_, _> = interface.imports.iter().map(|(variable, import)| (*variable, import)).collect();
        for &(name, local) in &interface.exports {
            let variable = self[ScopeId::OUTERMOST].names[local];
            if let Some(&import) = imports.get(&variable) {
                entries.indirect_exports.insert(name.into(), import.clone());
            } else {
                entries.local_exports.insert(name.into(), cells[cell_index(variable) as usize]);
            }
        }
        entries
    }
}
