//! Loading files as node does: `resolve` finds one, `compile` decides what it is, and `commonjs` or `esm` runs it.

mod commonjs;
mod esm;
mod resolve;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fanjet_runtime::builtins::json;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::function::Function;
use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::interpreter::{rethrow, throw_location, throw_syntax_error_at};
use fanjet_runtime::module::{self, Module};
use fanjet_runtime::object::get_value;
use fanjet_runtime::promise::Promise;
use fanjet_runtime::script::{Source, SourceKind};
use fanjet_runtime::vm::Extension;
use rustc_hash::FxHashMap;

use super::errors::{throw_coded, throw_unsupported};
use super::source;
use crate::frontend::typescript::erase_types;
pub(super) use commonjs::PRIMITIVES;
pub(crate) use commonjs::install_globals;
pub(crate) use resolve::find_main;
use resolve::{Format, Resolvers};

/// How the errors begin that only the syntax of a module causes.
const SIGNS_OF_A_MODULE: [&str; 3] =
    ["Cannot use import statement", "Unexpected token 'export'", "Cannot use 'import.meta'"];

#[derive(Default)]
struct Loaded {
    resolvers: OnceCell<Resolvers>,
    main_path: OnceCell<PathBuf>,
    /// `require.main`.
    main: Cell<Option<Gc<Object>>>,
    /// What has been imported, by URL.
    imported: RefCell<FxHashMap<String, Gc<Module>>>,
}

impl Trace for Loaded {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.main.get());
        for &module in self.imported.borrow().values() {
            tracer.mark(module);
        }
    }
}

impl Extension for Loaded {}

#[derive(Clone, Copy)]
enum Compiled {
    CommonJs(Gc<Function>),
    Module(Gc<Module>),
    Json(Value),
}

/// How far a program has got when its first statements have run.
pub(crate) enum Started {
    /// It is a script or CommonJS, and this is its value.
    Finished(Value),
    /// It is a module, which is finished when this settles.
    Evaluating(Promise),
}

pub(super) fn install(vm: &mut Vm) {
    module::set_loader(vm, Rc::new(esm::NodeLoader));
}

pub(crate) fn start_file(vm: &mut Vm, path: &Path, source: Rc<Source>) -> Result<Started> {
    vm.extension::<Loaded>().main_path.get_or_init(|| path.to_owned());
    match compile(vm, path, source)? {
        Compiled::Module(module) => esm::start(vm, path, module),
        compiled => commonjs::run_main(vm, path, compiled).map(Started::Finished),
    }
}

/// Code that has no file is a module if it has to be, and otherwise a script with `require` among its globals.
pub(crate) fn start_code(vm: &mut Vm, source: Rc<Source>) -> Result<Started> {
    match detect(vm, source.clone(), SourceKind::Script)? {
        Compiled::Module(module) => esm::start(vm, &resolve::absolute(&source.name), module),
        Compiled::CommonJs(script) => {
            install_globals(vm, &source.name)?;
            vm.call(script, vm.realm.global().into(), &[]).map(Started::Finished)
        }
        Compiled::Json(value) => Ok(Started::Finished(value)),
    }
}

fn read(vm: &mut Vm, path: &Path) -> Result<Rc<Source>> {
    if path.extension().is_some_and(|ending| ending == "node") {
        return Err(throw_unsupported(vm, &format!("The native add-on {}", path.display())));
    }
    source::read_file(path).map_err(|unreadable| vm.throw_error(unreadable.to_string()))
}

fn is_typescript(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "ts" || ending == "mts" || ending == "cts")
}

fn as_javascript(vm: &mut Vm, path: &Path, source: Rc<Source>) -> Result<Rc<Source>> {
    if !is_typescript(path) {
        return Ok(source);
    }
    if path.iter().any(|folder| folder == "node_modules") {
        let message = format!("Types are not erased under node_modules, where {} is", path.display());
        return Err(throw(vm, "ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING", &message));
    }
    erase_types(vm, &source)
}

fn compile(vm: &mut Vm, path: &Path, source: Rc<Source>) -> Result<Compiled> {
    let source = as_javascript(vm, path, source)?;
    match resolve::format(vm, path)? {
        Format::Json => parse_json(vm, &source).map(Compiled::Json),
        Format::Module => module::parse(vm, source).map(Compiled::Module),
        Format::CommonJs => vm.compile(source, SourceKind::CommonJs).map(Compiled::CommonJs),
        Format::Undeclared => detect(vm, source, SourceKind::CommonJs),
    }
}

/// Compiles `source` as `kind`, or as a module if only that works.
fn detect(vm: &mut Vm, source: Rc<Source>, kind: SourceKind) -> Result<Compiled> {
    let error = match vm.compile(source.clone(), kind) {
        Ok(function) => return Ok(Compiled::CommonJs(function)),
        Err(thrown) => vm.catch(thrown)?,
    };
    let (message, location) = (message_of(vm, error)?, throw_location(vm));
    let thrown = match module::parse(vm, source) {
        Ok(module) => return Ok(Compiled::Module(module)),
        Err(thrown) => thrown,
    };
    // Neither works. The reading that got further is the likelier to be meant.
    let got_further = throw_location(vm).map(|it| it.offset) > location.as_ref().map(|it| it.offset);
    if got_further || SIGNS_OF_A_MODULE.iter().any(|sign| message.starts_with(sign)) {
        return Err(thrown);
    }
    vm.catch(thrown)?;
    Err(match location {
        Some(location) => throw_syntax_error_at(vm, &message, location),
        None => rethrow(vm, error),
    })
}

fn message_of(vm: &mut Vm, error: Value) -> Result<String> {
    let message = get_value(vm, error, "message")?;
    Ok(to_string(vm, message)?.to_string())
}

/// As `JSON.parse`, with the file's name in its complaint.
fn parse_json(vm: &mut Vm, source: &Source) -> Result<Value> {
    let text = new_string(vm, &source.text);
    json::parse(vm, text).or_else(|thrown| {
        let error = vm.catch(thrown)?;
        let message = message_of(vm, error)?;
        Err(vm.throw_syntax_error(format!("{}: {message}", source.name)))
    })
}

/// Throws the class of error that node has for this code.
fn throw(vm: &mut Vm, code: &str, message: &str) -> Thrown {
    const TYPE_ERRORS: [&str; 6] = [
        "ERR_IMPORT_ATTRIBUTE",
        "ERR_INVALID_ARG",
        "ERR_INVALID_FILE_URL",
        "ERR_INVALID_MODULE",
        "ERR_PACKAGE_IMPORT",
        "ERR_UNKNOWN_FILE",
    ];
    let is_type_error = TYPE_ERRORS.iter().any(|start| code.starts_with(start));
    let class = if is_type_error { Intrinsic::TypeErrorPrototype } else { Intrinsic::ErrorPrototype };
    throw_coded(vm, class, code, message)
}
