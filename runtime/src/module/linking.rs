//! Loading a graph of modules, finding the cell that each import means, and making namespaces.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Body, Import, Module, Status};
use crate::dependency::PropertyCell;
use crate::object::{self, Object, ValueList};
use crate::vm::prelude::*;

/// How many modules may import one another in a row.
const MAX_CHAIN: usize = 5_000;

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Variable(Gc<PropertyCell>),
    Namespace(Gc<Module>),
}

#[derive(Clone, Copy, PartialEq)]
enum Resolution {
    Found(Binding),
    Missing,
    Circular,
    /// Two `export *` offer different bindings.
    Ambiguous,
}

/// The exports that one resolution has asked for so far.
type Asked = FxHashSet<(Gc<Module>, Rc<str>)>;

/// Loads all that `module` leads to, and connects the imports. If that fails, nothing becomes linked.
pub fn link(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    let mut unlinked = ValueList::new();
    load_graph(vm, module, 0, &mut FxHashSet::default(), &mut unlinked)?;
    let modules = || unlinked.iter().filter_map(|module| module.cast::<Module>());
    for module in modules() {
        connect(vm, module)?;
    }
    for module in modules().filter(|module| module.status() == Status::Unlinked) {
        module.status.set(Status::Linked);
    }
    Ok(())
}

/// Adds the unlinked modules to `order`, each after those that it imports.
fn load_graph(
    vm: &mut Vm,
    module: Gc<Module>,
    depth: usize,
    seen: &mut FxHashSet<Gc<Module>>,
    order: &mut ValueList,
) -> Result<()> {
    if module.status() != Status::Unlinked || !seen.insert(module) {
        return Ok(());
    }
    vm.check_stack()?;
    if depth > MAX_CHAIN {
        return Err(vm.throw_range_error(format!("A chain of imports is longer than the limit of {MAX_CHAIN} modules")));
    }
    for (index, (request, offset)) in module.entries.requests.iter().enumerate() {
        if module.requested.borrow().len() == index {
            let loaded = super::load(vm, module.name(), request).map_err(|thrown| module.blame(vm, *offset, thrown))?;
            // The loader may have run code that linked this module meanwhile.
            if module.requested.borrow().len() == index {
                module.requested.borrow_mut().push(loaded);
                vm.write_barrier(module);
            }
        }
        load_graph(vm, module.dependency(index), depth + 1, seen, order)?;
    }
    order.push(vm, module);
    Ok(())
}

fn connect(vm: &mut Vm, module: Gc<Module>) -> Result<()> {
    let mut forwarded: Vec<_> = module.entries.indirect_exports.values().collect();
    forwarded.sort_by_key(|import| import.offset);
    for import in forwarded {
        require_binding(vm, module, import)?;
    }
    let Some(Body::Code(function)) = module.body.get() else { return Ok(()) };
    let script = function.info().script.expect("a module's code has a script");
    for (index, import) in &module.entries.imports {
        let cell = match require_binding(vm, module, import)? {
            Binding::Variable(cell) => cell,
            Binding::Namespace(exporter) => {
                namespace(vm, exporter)?;
                exporter.namespace
            }
        };
        script.cells.borrow_mut()[*index as usize] = cell;
        vm.write_barrier(script);
    }
    Ok(())
}

fn require_binding(vm: &mut Vm, module: Gc<Module>, import: &Import) -> Result<Binding> {
    let specifier = &module.entries.requests[import.request].0.specifier;
    let name = import.name.as_deref().unwrap_or_default();
    let message = match resolve_import(vm, module, import, &mut Asked::default())? {
        Resolution::Found(binding) => return Ok(binding),
        Resolution::Missing => format!("The requested module '{specifier}' does not provide an export named '{name}'"),
        Resolution::Circular => format!("Detected cycle while resolving name '{name}' in '{specifier}'"),
        Resolution::Ambiguous => {
            format!("The requested module '{specifier}' contains conflicting star exports for name '{name}'")
        }
    };
    let thrown = vm.throw_syntax_error(message);
    Err(module.blame(vm, import.offset, thrown))
}

fn resolve_import(vm: &mut Vm, importer: Gc<Module>, import: &Import, asked: &mut Asked) -> Result<Resolution> {
    let exporter = importer.dependency(import.request);
    match &import.name {
        Some(name) => resolve_export(vm, exporter, name, asked),
        None => Ok(Resolution::Found(Binding::Namespace(exporter))),
    }
}

/// ResolveExport.
fn resolve_export(vm: &mut Vm, module: Gc<Module>, name: &Rc<str>, asked: &mut Asked) -> Result<Resolution> {
    vm.check_stack()?;
    let entries = &module.entries;
    if let Some(&cell) = entries.local_exports.get(name) {
        return Ok(Resolution::Found(Binding::Variable(cell)));
    }
    let forwarded = entries.indirect_exports.get(name);
    if forwarded.is_none() && (entries.star_exports.is_empty() || &**name == "default") {
        return Ok(Resolution::Missing);
    }
    if !asked.insert((module, name.clone())) {
        return Ok(Resolution::Circular);
    }
    if let Some(import) = forwarded {
        return resolve_import(vm, module, import, asked);
    }
    let mut so_far = Resolution::Missing;
    for &request in &entries.star_exports {
        match resolve_export(vm, module.dependency(request), name, asked)? {
            Resolution::Missing | Resolution::Circular => {}
            found @ Resolution::Found(_) if so_far == Resolution::Missing || so_far == found => so_far = found,
            _ => return Ok(Resolution::Ambiguous),
        }
    }
    Ok(so_far)
}

/// The names that `module` may export, in the order of a namespace's keys.
fn exported_names(module: Gc<Module>) -> Vec<Rc<str>> {
    let (mut names, mut pending, mut seen) = (Vec::new(), vec![module], FxHashSet::default());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            names.extend(next.entries.local_exports.keys().chain(next.entries.indirect_exports.keys()).cloned());
            pending.extend(next.entries.star_exports.iter().map(|&request| next.dependency(request)));
        }
    }
    names.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    names.dedup();
    names
}

/// The namespace object of a linked module.
pub fn namespace(vm: &mut Vm, module: Gc<Module>) -> Result<Gc<Object>> {
    // A namespace can export others, and itself. It holds only their cells, so they can be made after it.
    let mut pending = vec![module];
    while let Some(next) = pending.pop() {
        if next.namespace.get().is_hole() {
            let object = vm.without_gc(|vm| make_namespace(vm, next, &mut pending))?;
            next.namespace.set(vm, object.into());
        }
    }
    Ok(module.namespace.get().as_object().expect("the loop made it"))
}

fn make_namespace(vm: &mut Vm, module: Gc<Module>, pending: &mut Vec<Gc<Module>>) -> Result<Gc<Object>> {
    let mut exports = Vec::new();
    for name in exported_names(module) {
        let cell = match resolve_export(vm, module, &name, &mut Asked::default())? {
            Resolution::Found(Binding::Variable(cell)) => cell,
            Resolution::Found(Binding::Namespace(other)) => {
                pending.push(other);
                other.namespace
            }
            Resolution::Missing | Resolution::Circular | Resolution::Ambiguous => continue,
        };
        exports.push((vm.key(&*name), cell));
    }
    object::namespace::new(vm, &exports)
}
