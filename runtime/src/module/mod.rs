//! ES modules: their records, and the loader that a host supplies.
//!
//! ```text
//! parse or synthetic ─▶ link ─▶ evaluate
//!                       asks the `Loader` for each module that one imports
//! ```
//!
//! An exported variable lives in a `PropertyCell`, and linking gives the importer that very cell.
//! A function gets its bytecode only after that, so an import costs what a local variable does.

mod evaluation;
pub mod expressions;
mod linking;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use evaluation::{evaluate, evaluate_now, is_async};
pub use linking::{link, namespace};

use crate::dependency::{PropertyCell, new_property_cell};
use crate::function::Function;
use crate::heap::{Gc, Owned, Trace, Tracer, alloc_owned};
use crate::object::Object;
use crate::script::{Location, Source, SourceKind};
use crate::value::Value;
use crate::vm::{Extension, Result, Thrown, Vm};

/// What an `import` asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub specifier: String,
    /// Sorted by key.
    pub attributes: Vec<(String, String)>,
}

impl Request {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

/// How a host finds modules. It checks the attributes too.
pub trait Loader {
    /// The module that `request` means in the source named `referrer`. One file must always give one module.
    fn load(&self, vm: &mut Vm, referrer: &str, request: &Request) -> Result<Gc<Module>>;

    /// Fills in a module's `import.meta` at its first use.
    fn initialize_meta(&self, _vm: &mut Vm, _module: Gc<Module>, _meta: Gc<Object>) -> Result<()> {
        Ok(())
    }
}

/// A binding of another module.
#[derive(Clone)]
pub struct Import {
    /// An index into `Entries::requests`.
    pub request: usize,
    /// With no name, it is the module's namespace.
    pub name: Option<Rc<str>>,
    /// Where the source asks for it.
    pub offset: u32,
}

/// What a module imports and exports.
#[derive(Default)]
pub struct Entries {
    /// In the order of the source, without repeats, and each with its offset.
    pub requests: Vec<(Request, u32)>,
    /// Each with the index in `Script::cells` that its cell goes to.
    pub imports: Vec<(u32, Import)>,
    pub local_exports: FxHashMap<Rc<str>, Gc<PropertyCell>>,
    pub indirect_exports: FxHashMap<Rc<str>, Import>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
    pub has_await: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Unlinked,
    Linked,
    Evaluating,
    /// It is in a top-level `await`, or waits for a module that is.
    EvaluatingAsync,
    /// It has run to its end, or has failed.
    Evaluated,
}

/// What a synthetic module does when its turn comes. It gets the state that it was made with.
pub type Steps = fn(&mut Vm, Gc<Module>, Value) -> Result<()>;

#[derive(Clone, Copy)]
enum Body {
    Code(Gc<Function>),
    Synthetic(Steps, Value),
}

pub struct Module {
    source: Rc<Source>,
    entries: Entries,
    body: OnceCell<Body>,
    /// The modules of as many of its requests as have been loaded.
    requested: RefCell<Vec<Gc<Module>>>,
    status: Cell<Status>,
    progress: evaluation::Progress,
    /// Holds the hole until the namespace is first needed.
    namespace: Gc<PropertyCell>,
    meta: OnceCell<Gc<Object>>,
}

impl Module {
    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn status(&self) -> Status {
        self.status.get()
    }

    pub fn is_synthetic(&self) -> bool {
        matches!(self.body.get(), Some(Body::Synthetic(..)))
    }

    fn blame(&self, vm: &mut Vm, offset: u32, thrown: Thrown) -> Thrown {
        vm.blame_source(Location { source: self.source.clone(), offset });
        thrown
    }

    fn dependency(&self, request: usize) -> Gc<Module> {
        self.requested.borrow()[request]
    }
}

impl Trace for Module {
    fn trace(&self, tracer: &mut Tracer) {
        for &cell in self.entries.local_exports.values() {
            tracer.mark(cell);
        }
        match self.body.get() {
            Some(&Body::Code(function)) => tracer.mark(function),
            Some(&Body::Synthetic(_, state)) => tracer.value(state),
            None => {}
        }
        for &module in self.requested.borrow().iter() {
            tracer.mark(module);
        }
        self.progress.trace(tracer);
        tracer.mark(self.namespace);
        tracer.option(self.meta.get().copied());
    }
}

impl Owned for Module {}

/// What all modules of an engine share.
#[derive(Default)]
struct Modules {
    loader: RefCell<Option<Rc<dyn Loader>>>,
    /// How many modules have begun to evaluate asynchronously.
    async_count: Cell<u64>,
}

impl Trace for Modules {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for Modules {}

pub fn set_loader(vm: &mut Vm, loader: Rc<dyn Loader>) {
    vm.extension::<Modules>().loader.replace(Some(loader));
}

fn loader(vm: &mut Vm) -> Option<Rc<dyn Loader>> {
    vm.extension::<Modules>().loader.borrow().clone()
}

fn load(vm: &mut Vm, referrer: &str, request: &Request) -> Result<Gc<Module>> {
    match loader(vm) {
        Some(loader) => loader.load(vm, referrer, request),
        None => Err(vm.throw_type_error(format!("Cannot import '{}': this host loads no modules", request.specifier))),
    }
}

/// A module that has no body yet. Call it with collection switched off, since `entries` holds cells.
pub fn declare(vm: &mut Vm, source: Rc<Source>, entries: Entries) -> Gc<Module> {
    let namespace = new_property_cell(vm, Value::HOLE);
    alloc_owned(
        vm,
        Module {
            source,
            entries,
            body: OnceCell::new(),
            requested: RefCell::default(),
            status: Cell::new(Status::Unlinked),
            progress: evaluation::Progress::default(),
            namespace,
            meta: OnceCell::new(),
        },
    )
}

/// Compiles `source` as a module of the current realm, and reports its early errors.
pub fn parse(vm: &mut Vm, source: Rc<Source>) -> Result<Gc<Module>> {
    let function = vm.compile(source, SourceKind::EsModule)?;
    let module = function.info().script.and_then(|script| script.module.cast::<Module>());
    let module = module.expect("the front end declares each module");
    module.body.get_or_init(|| Body::Code(function));
    vm.write_barrier(module);
    Ok(module)
}

/// A module without source. Its exports are `undefined` until `steps` sets them.
pub fn synthetic(vm: &mut Vm, name: &str, exports: &[String], steps: Steps, state: Value) -> Gc<Module> {
    vm.without_gc(|vm| {
        let mut entries = Entries::default();
        for name in exports {
            entries.local_exports.insert(name.as_str().into(), new_property_cell(vm, Value::UNDEFINED));
        }
        let module = declare(vm, Source::new(name, ""), entries);
        module.body.get_or_init(|| Body::Synthetic(steps, state));
        module
    })
}

/// Sets an export that a synthetic module was made with.
pub fn set_export(vm: &mut Vm, module: Gc<Module>, name: &str, value: Value) {
    module.entries.local_exports[name].set(vm, value);
}

/// A module that exports `value` as its default, as a JSON module does.
pub fn with_default(vm: &mut Vm, name: &str, value: Value) -> Gc<Module> {
    let module = synthetic(vm, name, &["default".to_owned()], |_, _, _| Ok(()), Value::UNDEFINED);
    set_export(vm, module, "default", value);
    module
}
