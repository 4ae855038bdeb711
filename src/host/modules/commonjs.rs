//! CommonJS: `require`, `module` and the cache.

use std::path::{Path, PathBuf};

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::conversions::argument_list;
use fanjet_runtime::function::new_native;
use fanjet_runtime::object::{
    self, create_data_property, define_value, get_value, new_instance, new_object, set_value, try_delete,
};

use super::resolve::{self, Found, Way, folder_of, resolve};
use super::{Compiled, Loaded, compile, esm, read, throw};
use crate::host::errors::text_argument;
use crate::host::{Host, library, new_texts, set_text};

/// What `module.js` is made of.
pub(in crate::host) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("requireFrom", |vm, call| {
        let path = PathBuf::from(text_argument(vm, call.arg(0), "filename")?);
        let module = new_module(vm, &path.to_string_lossy(), &path, Value::UNDEFINED)?;
        new_require(vm, module, &path)
    }),
    ("isBuiltin", |_, call| {
        Ok(call.arg(0).as_string().is_some_and(|name| library::is_builtin(&name.to_string())).into())
    }),
    ("builtinNames", |vm, _| Ok(new_texts(vm, library::names()))),
];

pub(super) fn run_main(vm: &mut Vm, path: &Path, compiled: Compiled) -> Result<Value> {
    let module = new_module(vm, ".", path, Value::NULL)?;
    vm.extension::<Loaded>().main.set(Some(module));
    run(vm, module, path, compiled)
}

/// Gives code that has no file a `require` relative to the working directory.
pub(crate) fn install_globals(vm: &mut Vm, name: &str) -> Result<()> {
    let path = resolve::absolute(name);
    let module = new_module(vm, name, &path, Value::UNDEFINED)?;
    let globals = [
        ("exports", object::get(vm, module, "exports")?),
        ("require", new_require(vm, module, &path)?),
        ("module", module.into()),
        ("__filename", new_string(vm, name).into()),
        ("__dirname", new_string(vm, ".").into()),
    ];
    for (name, value) in globals {
        define_value(vm, vm.realm.global(), name, value, Attributes::HIDDEN)?;
    }
    Ok(())
}

fn cache(vm: &mut Vm) -> Result<Gc<Object>> {
    let cache = Host::once(vm, "module cache", |vm| Ok(new_instance(vm, Class::Object, None).into()))?;
    to_object(vm, cache)
}

/// The exports so far of a file that has begun to run.
pub(super) fn cached_exports(vm: &mut Vm, path: &Path) -> Result<Option<Value>> {
    let cache = cache(vm)?;
    match object::get(vm, cache, &*path.to_string_lossy())?.as_object() {
        Some(module) => object::get(vm, module, "exports").map(Some),
        None => Ok(None),
    }
}

fn new_module(vm: &mut Vm, id: &str, path: &Path, parent: Value) -> Result<Gc<Object>> {
    let (module, exports) = (new_object(vm), new_object(vm));
    set_text(vm, module, "id", id)?;
    set_text(vm, module, "path", &folder_of(path).to_string_lossy())?;
    create_data_property(vm, module, "exports", exports)?;
    set_text(vm, module, "filename", &path.to_string_lossy())?;
    create_data_property(vm, module, "loaded", false)?;
    define_value(vm, module, "parent", parent, Attributes::HIDDEN)?;
    Ok(module)
}

fn new_require(vm: &mut Vm, module: Gc<Object>, path: &Path) -> Result<Value> {
    let state = [new_string(vm, &path.to_string_lossy()).into(), module.into()];
    let require = new_native(vm, "require", 1, require, &state).upcast();
    define_value(vm, module, "require", require, Attributes::HIDDEN)?;
    let members = [
        ("resolve", new_native(vm, "resolve", 2, require_resolve, &state).into()),
        ("main", vm.extension::<Loaded>().main.get().map_or(Value::UNDEFINED, Value::from)),
        ("cache", cache(vm)?.into()),
    ];
    for (name, value) in members {
        create_data_property(vm, require, name, value)?;
    }
    Ok(require.into())
}

/// Runs a file that is not in the cache, for its exports.
pub(super) fn load(vm: &mut Vm, path: &Path, compiled: Compiled, parent: Value) -> Result<Value> {
    let module = new_module(vm, &path.to_string_lossy(), path, parent)?;
    run(vm, module, path, compiled)
}

/// The module is in the cache while it runs, so that a cycle sees its exports so far.
fn run(vm: &mut Vm, module: Gc<Object>, path: &Path, compiled: Compiled) -> Result<Value> {
    let (cache, key) = (cache(vm)?, vm.key(&*path.to_string_lossy()));
    object::set(vm, cache, key, module)?;
    if let Err(thrown) = fill_exports(vm, module, path, compiled) {
        try_delete(vm, cache, key)?.ok();
        return Err(thrown);
    }
    let loaded = vm.key("loaded");
    set_value(vm, module.into(), loaded, Value::TRUE, false, false)?;
    object::get(vm, module, "exports")
}

fn fill_exports(vm: &mut Vm, module: Gc<Object>, path: &Path, compiled: Compiled) -> Result<()> {
    let exports = match compiled {
        Compiled::Json(value) => value,
        Compiled::Module(record) => esm::require(vm, path, record)?,
        Compiled::CommonJs(body) => {
            let parameters = [
                object::get(vm, module, "exports")?,
                new_require(vm, module, path)?,
                module.into(),
                new_string(vm, &path.to_string_lossy()).into(),
                new_string(vm, &folder_of(path).to_string_lossy()).into(),
            ];
            return vm.call(body, parameters[0], &parameters).map(drop);
        }
    };
    object::set(vm, module, "exports", exports)
}

fn require(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (request, parent) = (text_argument(vm, call.arg(0), "id")?, call.state(1));
    if request.is_empty() {
        return Err(throw(vm, "ERR_INVALID_ARG_VALUE", "The argument 'id' must be a non-empty string. Received ''"));
    }
    let importer = to_path(vm, call.state(0))?;
    let path = match resolve(vm, Way::Require, &importer, &request)? {
        Found::File(path) => path,
        Found::Builtin(name) => return resolve::builtin(vm, &name),
        Found::Nothing => return not_found(vm, &request, parent),
    };
    esm::refuse_cycle(vm, &path)?;
    if let Some(exports) = cached_exports(vm, &path)? {
        return Ok(exports);
    }
    let source = read(vm, &path)?;
    let compiled = compile(vm, &path, source)?;
    load(vm, &path, compiled, parent)
}

fn require_resolve(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let request = text_argument(vm, call.arg(0), "request")?;
    let folders = if call.arg(1).is_object() { get_value(vm, call.arg(1), "paths")? } else { Value::UNDEFINED };
    let mut importers = Vec::new();
    if folders.is_undefined() {
        importers.push(to_path(vm, call.state(0))?);
    } else {
        for &folder in argument_list(vm, folders)?.iter() {
            importers.push(to_path(vm, folder)?.join("[paths]"));
        }
    }
    for importer in importers {
        match resolve(vm, Way::Require, &importer, &request)? {
            Found::File(path) => return Ok(new_string(vm, &path.to_string_lossy()).into()),
            Found::Builtin(_) => return Ok(call.arg(0)),
            Found::Nothing => {}
        }
    }
    not_found(vm, &request, call.state(1))
}

/// Throws an error that lists the files of `module` and of those that required it.
fn not_found(vm: &mut Vm, request: &str, mut module: Value) -> Result<Value> {
    // A script can make the parents a cycle.
    const MOST: usize = 100;
    let mut files: Vec<String> = Vec::new();
    while let Some(object) = module.as_object()
        && files.len() < MOST
    {
        let filename = object::get(vm, object, "filename")?;
        files.push(vm.describe(filename));
        module = object::get(vm, object, "parent")?;
    }
    let message = format!("Cannot find module '{request}'\nRequire stack:\n- {}", files.join("\n- "));
    Err(throw(vm, "MODULE_NOT_FOUND", &message))
}

fn to_path(vm: &mut Vm, name: Value) -> Result<PathBuf> {
    Ok(resolve::absolute(&to_string(vm, name)?.to_string()))
}
