//! What `import` can load: ES modules, CommonJS, JSON, the host's modules and `data:` URLs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::conversions::argument_list;
use fanjet_runtime::function::new_native;
use fanjet_runtime::module::{self, Loader, Module, Request, Status};
use fanjet_runtime::object::{self, create_data_property, get_own, get_value, new_array};
use fanjet_runtime::script::Source;
use rustc_hash::FxHashSet;
use url::Url;

use super::resolve::{self, Format, Found, Way, folder_of, resolve};
use super::{Compiled, Loaded, Started, as_javascript, commonjs, compile, parse_json, read, throw};
use crate::frontend::commonjs_exports;
use crate::host::{event_loop, new_texts, set_text};

const ENDINGS: [&str; 7] = ["js", "mjs", "cjs", "ts", "mts", "cts", "json"];
/// The export that stands for all of a CommonJS module, in either direction.
const WHOLE: &str = "module.exports";
/// In `required.mjs`, the module that it stands in for.
const ORIGINAL: &str = "fanjet:original";

pub(super) struct NodeLoader;

impl Loader for NodeLoader {
    fn load(&self, vm: &mut Vm, referrer: &str, request: &Request) -> Result<Gc<Module>> {
        let importer = resolve::absolute(referrer);
        let mut url = locate(vm, &importer, &request.specifier)?;
        let mut file = None;
        if url.scheme() == "file" {
            let path = existing_file(vm, &url, &importer)?;
            url.set_path(file_url(&path).path());
            file = Some(path);
        }
        check_attributes(vm, &url, request)?;
        if let Some(&module) = vm.extension::<Loaded>().imported.borrow().get(url.as_str()) {
            return Ok(module);
        }
        let module = match (file, url.scheme()) {
            (Some(path), _) => load_file(vm, &path)?,
            (None, "node") => load_builtin(vm, url.as_str())?,
            (None, "data") => load_data(vm, &url)?,
            (None, scheme) => {
                let message =
                    format!("Only file:, data: and node: URLs can be imported. Received protocol '{scheme}:'");
                return Err(throw(vm, "ERR_UNSUPPORTED_ESM_URL_SCHEME", &message));
            }
        };
        Ok(register(vm, url, module))
    }

    fn initialize_meta(&self, vm: &mut Vm, module: Gc<Module>, meta: Gc<Object>) -> Result<()> {
        let loaded = vm.extension::<Loaded>();
        let url = loaded.imported.borrow().iter().find(|(_, it)| **it == module).map(|(url, _)| url.clone());
        let (url, path) = (url.unwrap_or_default(), resolve::absolute(module.name()));
        if url.starts_with("file:") {
            set_text(vm, meta, "dirname", &folder_of(&path).to_string_lossy())?;
            set_text(vm, meta, "filename", &path.to_string_lossy())?;
        }
        create_data_property(
            vm,
            meta,
            "main",
            loaded.main_path.get().is_some_and(|main| file_url(main).as_str() == url),
        )?;
        let state = [new_string(vm, module.name()).into()];
        let resolve = new_native(vm, "resolve", 1, meta_resolve, &state);
        create_data_property(vm, meta, "resolve", resolve)?;
        set_text(vm, meta, "url", &url)
    }
}

/// The module of this URL, which is `module` unless there is one already.
fn register(vm: &mut Vm, url: Url, module: Gc<Module>) -> Gc<Module> {
    *vm.extension::<Loaded>().imported.borrow_mut().entry(url.into()).or_insert(module)
}

fn file_url(path: &Path) -> Url {
    // Only a relative path has none, and that is left only if the working directory is gone.
    Url::from_file_path(Path::new("/").join(path)).expect("the path is absolute")
}

/// The URL that a specifier stands for. Only a package's file has to exist.
fn locate(vm: &mut Vm, importer: &Path, specifier: &str) -> Result<Url> {
    if specifier == ORIGINAL {
        return Ok(file_url(importer));
    }
    let is_path = matches!(specifier, "." | "..") || ["/", "./", "../"].iter().any(|it| specifier.starts_with(it));
    if let Ok(url) = if is_path { file_url(importer).join(specifier) } else { Url::parse(specifier) } {
        return Ok(url);
    }
    match resolve(vm, Way::Import, importer, specifier)? {
        Found::File(path) => Ok(file_url(&path)),
        Found::Builtin(name) => locate(vm, importer, &name),
        Found::Nothing => {
            let steps = specifier.split('/').count() - usize::from(specifier.starts_with('@'));
            let what = if steps > 1 { "module" } else { "package" };
            let message = format!("Cannot find {what} '{specifier}' imported from {}", importer.display());
            let is_private = specifier.starts_with('#');
            Err(throw(vm, if is_private { "ERR_PACKAGE_IMPORT_NOT_DEFINED" } else { "ERR_MODULE_NOT_FOUND" }, &message))
        }
    }
}

fn existing_file(vm: &mut Vm, url: &Url, importer: &Path) -> Result<PathBuf> {
    let Ok(path) = url.to_file_path() else {
        return Err(throw(vm, "ERR_INVALID_FILE_URL_HOST", &format!("The file URL {url} must have no host")));
    };
    let (code, problem) = match path.canonicalize() {
        Ok(real) if !real.is_dir() => return Ok(real),
        Ok(_) => ("ERR_UNSUPPORTED_DIR_IMPORT", format!("Directory import '{}' is not supported,", path.display())),
        Err(_) => ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{}'", path.display())),
    };
    Err(throw(vm, code, &format!("{problem} imported from {}", importer.display())))
}

fn is_json(url: &Url) -> bool {
    if url.scheme() == "data" { url.path().starts_with("application/json") } else { url.path().ends_with(".json") }
}

fn check_attributes(vm: &mut Vm, url: &Url, request: &Request) -> Result<()> {
    let unknown = request.attributes.iter().find(|(key, value)| key != "type" || value != "json");
    let (code, message) = match (unknown, request.attribute("type").is_some(), is_json(url)) {
        (Some((key, value)), ..) => (
            "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED",
            format!("Import attribute \"{key}\" with value \"{value}\" is not supported"),
        ),
        (None, false, true) => {
            ("ERR_IMPORT_ATTRIBUTE_MISSING", format!("Module \"{url}\" needs an import attribute of \"type: json\""))
        }
        (None, true, false) => {
            ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", format!("Module \"{url}\" is not of type \"json\""))
        }
        _ => return Ok(()),
    };
    Err(throw(vm, code, &message))
}

fn load_file(vm: &mut Vm, path: &Path) -> Result<Gc<Module>> {
    let source = read(vm, path)?;
    if let Some(ending) = path.extension()
        && !ENDINGS.iter().any(|known| ending == *known)
    {
        let message = format!("Unknown file extension \".{}\" for {}", ending.display(), path.display());
        return Err(throw(vm, "ERR_UNKNOWN_FILE_EXTENSION", &message));
    }
    match compile(vm, path, source.clone())? {
        Compiled::Module(module) => Ok(module),
        json @ Compiled::Json(_) => {
            let value = exports_of(vm, path, json)?;
            Ok(module::with_default(vm, &source.name, value))
        }
        Compiled::CommonJs(body) => {
            let names = commonjs_names(vm, path, source.clone())?;
            let state = [body.into(), new_texts(vm, &names)];
            let state = new_array(vm, &state).into();
            let exports: Vec<_> = names.into_iter().chain(["default", WHOLE].map(String::from)).collect();
            Ok(module::synthetic(vm, &source.name, &exports, run_commonjs, state))
        }
    }
}

fn exports_of(vm: &mut Vm, path: &Path, compiled: Compiled) -> Result<Value> {
    match commonjs::cached_exports(vm, path)? {
        Some(exports) => Ok(exports),
        None => commonjs::load(vm, path, compiled, Value::UNDEFINED),
    }
}

/// The names that a CommonJS file exports, with those of the files whose exports it passes on.
fn commonjs_names(vm: &mut Vm, path: &Path, source: Rc<Source>) -> Result<FxHashSet<String>> {
    let (mut names, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([path.to_owned()]));
    let mut waiting = vec![(path.to_owned(), source)];
    while let Some((path, source)) = waiting.pop() {
        let source = as_javascript(vm, &path, source)?;
        let found = commonjs_exports::find(vm, &source);
        names.extend(found.names);
        for request in found.reexports {
            match reexported_file(vm, &path, &request) {
                Ok(Some(file)) if seen.insert(file.0.clone()) => waiting.push(file),
                Ok(_) => {}
                // The `require` may never run. If it does, it says what is wrong.
                Err(thrown) => drop(vm.catch(thrown)?),
            }
        }
    }
    Ok(names)
}

fn reexported_file(vm: &mut Vm, importer: &Path, request: &str) -> Result<Option<(PathBuf, Rc<Source>)>> {
    let Found::File(path) = resolve(vm, Way::Require, importer, request)? else { return Ok(None) };
    if matches!(resolve::format(vm, &path)?, Format::Json | Format::Module) {
        return Ok(None);
    }
    let source = read(vm, &path)?;
    Ok(Some((path, source)))
}

/// The state is the file's function and the names of its exports.
fn run_commonjs(vm: &mut Vm, module: Gc<Module>, state: Value) -> Result<()> {
    let body = get_value(vm, state, 0usize)?.as_function().expect("`load_file` made the state");
    let exports = exports_of(vm, Path::new(module.name()), Compiled::CommonJs(body))?;
    let names = get_value(vm, state, 1usize)?;
    for &name in argument_list(vm, names)?.iter() {
        let name = to_string(vm, name)?.to_string();
        let Some(holder) = exports.as_object() else { break };
        let key = vm.key(&*name);
        if object::get_own_property(vm, holder, key)?.is_some() {
            let value = object::get(vm, holder, key).or_else(|thrown| vm.catch(thrown).map(|_| Value::UNDEFINED))?;
            module::set_export(vm, module, &name, value);
        }
    }
    module::set_export(vm, module, "default", exports);
    module::set_export(vm, module, WHOLE, exports);
    Ok(())
}

fn load_builtin(vm: &mut Vm, name: &str) -> Result<Gc<Module>> {
    let exports = resolve::builtin(vm, name)?;
    let holder = exports.as_object().expect("the host's modules are objects");
    let mut names = Vec::new();
    for &key in object::own_keys(vm, holder)?.iter() {
        let is_listed =
            get_own(vm, holder, Key::from_raw(key)).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE));
        if is_listed && let Some(name) = key.as_string() {
            names.push(name.to_string());
        }
    }
    let all = [&names[..], &["default".to_owned()]].concat();
    let module = module::synthetic(vm, name, &all, |_, _, _| Ok(()), Value::UNDEFINED);
    for name in &names {
        let value = object::get(vm, holder, &**name)?;
        module::set_export(vm, module, name, value);
    }
    module::set_export(vm, module, "default", exports);
    Ok(module)
}

fn load_data(vm: &mut Vm, url: &Url) -> Result<Gc<Module>> {
    let (kind, encoded) = url[url::Position::BeforePath..url::Position::AfterQuery].split_once(',').unwrap_or_default();
    let mut bytes: Vec<u8> = percent_encoding::percent_decode_str(encoded).collect();
    if kind.ends_with(";base64") {
        let decoded = base64::prelude::BASE64_STANDARD.decode(&bytes);
        bytes = decoded.map_err(|error| throw(vm, "ERR_INVALID_URL", &format!("Invalid data: URL ({error})")))?;
    }
    let source = Source::new(url.as_str(), String::from_utf8_lossy(&bytes));
    match kind.split(';').next() {
        Some("text/javascript" | "application/javascript") => module::parse(vm, source),
        Some("application/json") => parse_json(vm, &source).map(|value| module::with_default(vm, url.as_str(), value)),
        _ => Err(throw(vm, "ERR_UNKNOWN_MODULE_FORMAT", &format!("Unknown module format: {kind} for URL {url}"))),
    }
}

fn meta_resolve(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let importer = resolve::absolute(&to_string(vm, call.state(0))?.to_string());
    let specifier = to_string(vm, call.arg(0))?.to_string();
    let url = locate(vm, &importer, &specifier)?;
    Ok(new_string(vm, url.as_str()).into())
}

pub(super) fn start(vm: &mut Vm, path: &Path, module: Gc<Module>) -> Result<Started> {
    vm.extension::<Loaded>().main_path.get_or_init(|| path.to_owned());
    register(vm, file_url(path), module);
    module::link(vm, module)?;
    let promise = module::evaluate(vm, module)?;
    event_loop::throw_if_rejected(vm, promise);
    Ok(Started::Evaluating(promise))
}

/// A module that is still running has no exports to give `require`, unless it is CommonJS.
pub(super) fn refuse_cycle(vm: &mut Vm, path: &Path) -> Result<()> {
    let loaded = vm.extension::<Loaded>();
    let module = loaded.imported.borrow().get(file_url(path).as_str()).copied();
    match module {
        Some(module) if module.status() == Status::Evaluating && !module.is_synthetic() => {
            let message = format!("Cannot require() ES Module {} in a cycle.", path.display());
            Err(throw(vm, "ERR_REQUIRE_CYCLE_MODULE", &message))
        }
        _ => Ok(()),
    }
}

/// What `require` gives for an ES module.
pub(super) fn require(vm: &mut Vm, path: &Path, module: Gc<Module>) -> Result<Value> {
    let module = register(vm, file_url(path), module);
    module::link(vm, module)?;
    if module::is_async(module) {
        let message = format!("require() cannot load {}, which needs top-level await. Use import()", path.display());
        return Err(throw(vm, "ERR_REQUIRE_ASYNC_MODULE", &message));
    }
    module::evaluate_now(vm, module)?;
    let namespace = module::namespace(vm, module)?;
    let [whole, default, marker] = [WHOLE, "default", "__esModule"].map(|name| get_own(vm, namespace, name));
    if whole.is_some() {
        return object::get(vm, namespace, WHOLE);
    }
    if default.is_none() || marker.is_some() {
        return Ok(namespace.into());
    }
    let marked = module::parse(vm, Source::new(module.name(), include_str!("required.mjs")))?;
    module::link(vm, marked)?;
    module::evaluate_now(vm, marked)?;
    Ok(module::namespace(vm, marked)?.into())
}
