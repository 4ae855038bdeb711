//! The front end: source text to register bytecode.
//!
//! ```text
//! depth ─▶ oxc ─▶ subset ─▶ early errors ─▶ scope ─▶ emit     once for the source
//!          oxc ───────────────────────────▶ scope ─▶ emit     for each function, at its first call
//! ```

pub(crate) mod commonjs_exports;
mod depth;
mod emit;
mod eval;
mod excuses;
mod lazy;
mod lookalikes;
mod names;
pub(crate) mod outline;
mod parse;
mod scope;
mod subset;
mod tokens;
pub(crate) mod typescript;
mod unit;

use std::rc::Rc;

use fanjet_runtime::dependency::new_property_cell;
use fanjet_runtime::function::{self, FunctionInfo};
use fanjet_runtime::heap::{Gc, alloc_owned};
use fanjet_runtime::interpreter::throw_syntax_error_at;
use fanjet_runtime::script::{Location, Script, Source, SourceKind};
use fanjet_runtime::stack_trace::stack_frames;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};
use fanjet_runtime::{module, string};

use scope::{FunctionId, Home, ScopeId, Surroundings, VarId};
use unit::Unit;

const COMMON_JS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// Why a source is not run, and the byte offset of the cause.
pub(crate) struct Refusal {
    message: String,
    offset: u32,
}

impl Refusal {
    fn new(message: impl Into<String>, offset: usize) -> Refusal {
        Refusal { message: message.into(), offset: offset as u32 }
    }

    fn throw(self, vm: &mut Vm, source: &Rc<Source>) -> Thrown {
        throw_syntax_error_at(vm, &self.message, Location { source: source.clone(), offset: self.offset })
    }
}

/// Checks all of `source`, and describes its outermost function. `caller` is where a direct `eval` is called.
pub(crate) fn compile(
    vm: &mut Vm,
    source: Rc<Source>,
    kind: SourceKind,
    natives_syntax: bool,
    caller: Option<(Gc<Script>, Rc<Surroundings>)>,
) -> Result<Gc<FunctionInfo>> {
    let (caller, surroundings) = caller.unzip();
    let options = parse::Options { kind, natives_syntax, stack_room: vm.stack_room() };
    // A bundle's tree outlasts the small sources that it loads.
    let latest = vm.extension::<lazy::LatestTree>();
    latest.0.borrow_mut().take_if(|old| old.text().len() <= 8 * source.text.len());
    let unit = Unit::of_source(source.clone(), vm.realm, options, surroundings);
    let unit = Rc::new(unit.map_err(|refusal| refusal.throw(vm, &source))?);
    latest.0.borrow_mut().get_or_insert_with(|| unit.clone());
    Ok(compile_unit(vm, unit, caller))
}

/// Makes the script of a whole source, and describes its outermost function.
fn compile_unit(vm: &mut Vm, unit: Rc<Unit>, caller: Option<Gc<Script>>) -> Gc<FunctionInfo> {
    vm.without_gc(|vm| {
        let (analysis, source, kind) = (unit.analysis(), unit.file.source.clone(), unit.kind);
        let initial = |variable: VarId| if analysis[variable].needs_hole { Value::HOLE } else { Value::UNDEFINED };
        // Linking replaces the cells of imports.
        let cells: Vec<_> = analysis.cells.iter().map(|&it| new_property_cell(vm, initial(it))).collect();
        let module = match kind {
            SourceKind::EsModule => module::declare(vm, source.clone(), analysis.module_entries(&cells)).into(),
            _ => Value::UNDEFINED,
        };
        let script = Script {
            is_builtin: kind == SourceKind::SelfHosted,
            cells: cells.into(),
            file: caller.map(|caller| caller.file.unwrap_or(caller)),
            module,
            referrer: caller.map_or_else(|| referrer(vm, &source), |caller| caller.referrer.clone()),
            has_tagged_template: analysis.has_tagged_template,
            source,
        };
        let script = alloc_owned(vm, script);
        if kind == SourceKind::EsModule {
            hoist_module_functions(vm, &unit, script);
        }
        let name = string::intern(vm, if matches!(kind, SourceKind::Dynamic { .. }) { "anonymous" } else { "" });
        lazy::describe_function(vm, &unit, script, FunctionId::OUTERMOST, name)
    })
}

/// Text that a script made imports as that script does.
fn referrer(vm: &Vm, source: &Source) -> String {
    const MAX_FRAMES: usize = 16;
    if source.name != Source::ANONYMOUS || !source.text.contains("import") {
        return source.name.clone();
    }
    let mut scripts = stack_frames(vm, MAX_FRAMES).into_iter().filter_map(|frame| frame.function.script);
    let maker = scripts.find(|script| !script.is_builtin && script.referrer != Source::ANONYMOUS);
    maker.map_or_else(|| source.name.clone(), |script| script.referrer.clone())
}

/// All that these functions capture is in cells, so they need no context of the module's.
fn hoist_module_functions(vm: &mut Vm, unit: &Rc<Unit>, script: Gc<Script>) {
    let analysis = unit.analysis();
    for &(variable, function) in &analysis[ScopeId::OUTERMOST].hoisted {
        let Home::Cell(index) = analysis[variable].home else { continue };
        let name = string::intern(vm, analysis[variable].name);
        let info = lazy::describe_function(vm, unit, script, function, name);
        let closure = function::instantiate(vm, info, vm.realm.native_context());
        script.cell(index).set(vm, closure.into());
    }
}
