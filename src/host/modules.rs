//! CommonJS: `require`, `module` and the cache.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use fanjet_runtime::builtins::json;
use fanjet_runtime::call::Call;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{Attributes, Class, Object};
use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::script::Source;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Vm};

use super::errors::{text_argument, throw_coded};
use super::source::{self, Unreadable};
use super::{Host, library, set_text};

/// The folder's `package.json`, if it has one that can be read.
fn package(folder: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&source::read_file(&folder.join("package.json")).ok()?.text).ok()
}

/// What node takes a file for, by its ending or else by the nearest `package.json`.
fn source_kind(path: &Path) -> SourceKind {
    let is_module = match path.extension().and_then(|ending| ending.to_str()) {
        Some("mjs") => true,
        Some("cjs") => false,
        _ => path.ancestors().skip(1).find_map(package).is_some_and(|package| package["type"] == "module"),
    };
    if is_module { SourceKind::EsModule } else { SourceKind::CommonJs }
}

/// The file that a path names, with the endings and folder conventions that node tries.
fn resolve(path: &Path) -> Option<PathBuf> {
    let as_file = |path: &Path| {
        let candidates = ["", ".js", ".json"]
            .map(|ending| PathBuf::from_iter([[path.as_os_str(), ending.as_ref()].join("".as_ref())]));
        candidates.into_iter().find(|file| file.metadata().is_ok_and(|metadata| !metadata.is_dir()))
    };
    let package_main = || {
        let main = path.join(package(path)?.get("main")?.as_str()?);
        as_file(&main).or_else(|| as_file(&main.join("index")))
    };
    let file = as_file(path).or_else(package_main).or_else(|| as_file(&path.join("index")))?;
    // A pipe such as /dev/stdin has no real path.
    Some(file.canonicalize().unwrap_or(file))
}

pub(crate) fn resolve_main(path: &Path) -> std::result::Result<PathBuf, Unreadable> {
    resolve(path).ok_or_else(|| {
        Unreadable::new(path.display(), &path.metadata().err().unwrap_or(std::io::ErrorKind::IsADirectory.into()))
    })
}

pub(crate) fn run_main(vm: &mut Vm, path: &Path, source: Rc<Source>) -> Result<()> {
    let module = new_module(vm, ".", path)?;
    vm.define_value(module, "parent", Value::NULL, Attributes::HIDDEN)?;
    Host::once(vm, "main module", |_| Ok(module.into()))?;
    load(vm, module, path, source)
}

/// Gives code that has no file a `require` relative to the working directory.
pub(crate) fn install_globals(vm: &mut Vm, name: &str) -> Result<()> {
    let path = std::env::current_dir().unwrap_or_default().join(name);
    let module = new_module(vm, name, &path)?;
    let [exports, require, module, ..] = parameters(vm, module, &path)?;
    let (filename, dirname) = (vm.new_string(name).into(), vm.new_string(".").into());
    let globals = [
        ("exports", exports),
        ("require", require),
        ("module", module),
        ("__filename", filename),
        ("__dirname", dirname),
    ];
    globals
        .into_iter()
        .try_for_each(|(name, value)| vm.define_value(vm.realm.global(), name, value, Attributes::HIDDEN))
}

fn cache(vm: &mut Vm) -> Result<Gc<Object>> {
    let cache = Host::once(vm, "module cache", |vm| Ok(vm.new_instance(Class::Object, None).into()))?;
    vm.to_object(cache)
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn new_module(vm: &mut Vm, id: &str, path: &Path) -> Result<Gc<Object>> {
    let (module, exports) = (vm.new_object(), vm.new_object());
    set_text(vm, module, "id", id)?;
    set_text(vm, module, "path", &folder(path).to_string_lossy())?;
    vm.create_data_property(module, "exports", exports)?;
    set_text(vm, module, "filename", &path.to_string_lossy())?;
    vm.create_data_property(module, "loaded", false)?;
    Ok(module)
}

/// `exports`, `require`, `module`, `__filename` and `__dirname`.
fn parameters(vm: &mut Vm, module: Gc<Object>, path: &Path) -> Result<[Value; 5]> {
    let filename = vm.new_string(&path.to_string_lossy()).into();
    let dirname = vm.new_string(&folder(path).to_string_lossy()).into();
    let state = [dirname, module.into()];
    let require = vm.new_native("require", 1, require, &state).upcast();
    let members = [
        ("resolve", vm.new_native("resolve", 1, require_resolve, &state).into()),
        ("main", Host::once(vm, "main module", |_| Ok(Value::UNDEFINED))?),
        ("cache", cache(vm)?.into()),
    ];
    members.into_iter().try_for_each(|(name, value)| vm.create_data_property(require, name, value))?;
    Ok([vm.get(module, "exports")?, require.into(), module.into(), filename, dirname])
}

/// The module is in the cache while it runs, so that a cycle sees its exports so far.
fn load(vm: &mut Vm, module: Gc<Object>, path: &Path, source: Rc<Source>) -> Result<()> {
    let (cache, key) = (cache(vm)?, vm.key(&*path.to_string_lossy()));
    vm.set(cache, key, module)?;
    let result = if path.extension().is_some_and(|ending| ending == "json") {
        parse_json(vm, &source).and_then(|value| vm.set(module, "exports", value))
    } else {
        run_code(vm, module, path, source)
    };
    let loaded = vm.key("loaded");
    match result {
        Ok(()) => vm.set_value(module.into(), loaded, Value::TRUE, false, false),
        Err(thrown) => vm.try_delete(cache, key).and(Err(thrown)),
    }
}

fn run_code(vm: &mut Vm, module: Gc<Object>, path: &Path, source: Rc<Source>) -> Result<()> {
    let body = vm.compile(source, source_kind(path))?;
    // The front end has the last word on whether it is an ES module, which takes nothing.
    if body.info().parameter_count == 0 {
        return vm.call(body, Value::UNDEFINED, &[]).map(drop);
    }
    let parameters = parameters(vm, module, path)?;
    vm.call(body, parameters[0], &parameters).map(drop)
}

/// As `JSON.parse`, with the file's name in its complaint.
fn parse_json(vm: &mut Vm, source: &Source) -> Result<Value> {
    let text = vm.new_string(&source.text);
    json::parse(vm, text).or_else(|thrown| {
        let error = vm.catch(thrown)?;
        let message = vm.get_value(error, "message")?;
        let message = vm.to_string(message)?;
        Err(vm.throw_syntax_error(format!("{}: {message}", source.name)))
    })
}

fn resolve_request(vm: &mut Vm, call: &Call<'_>, request: &str) -> Result<PathBuf> {
    let is_path = matches!(request, "." | "..") || ["/", "./", "../"].iter().any(|start| request.starts_with(start));
    let folder = PathBuf::from(vm.to_string(call.state(0))?.to_string());
    if let Some(path) = is_path.then(|| resolve(&folder.join(request))).flatten() {
        return Ok(path);
    }
    let detail = match is_path {
        true => require_stack(vm, call.state(1))?,
        false => format!(" (the subset that fanjet supports has paths, and the modules {})", library::MODULE_NAMES),
    };
    let message = format!("Cannot find module '{request}'{detail}");
    Err(throw_coded(vm, Intrinsic::ErrorPrototype, "MODULE_NOT_FOUND", &message))
}

/// The files of a module and of those that required it.
fn require_stack(vm: &mut Vm, mut module: Value) -> Result<String> {
    // A script can make the parents a cycle.
    const MOST: usize = 100;
    let mut text = "\nRequire stack:".to_owned();
    for _ in 0..MOST {
        let Some(object) = module.as_object() else { break };
        let filename = vm.get(object, "filename")?;
        text += &format!("\n- {}", vm.describe(filename));
        module = vm.get(object, "parent")?;
    }
    Ok(text)
}

fn require_resolve(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let request = text_argument(vm, call.arg(0), "request")?;
    if library::builtin_module(vm, &request)?.is_some() {
        return Ok(call.arg(0));
    }
    let path = resolve_request(vm, call, &request)?;
    Ok(vm.new_string(&path.to_string_lossy()).into())
}

fn require(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let request = text_argument(vm, call.arg(0), "id")?;
    if let Some(exports) = library::builtin_module(vm, &request)? {
        return Ok(exports);
    }
    let path = resolve_request(vm, call, &request)?;
    let (cache, id) = (cache(vm)?, path.to_string_lossy());
    let module = match vm.get(cache, &*id)?.as_object() {
        Some(module) => module,
        None => {
            let source = source::read_file(&path).map_err(|unreadable| vm.throw_error(unreadable.to_string()))?;
            let module = new_module(vm, &id, &path)?;
            vm.define_value(module, "parent", call.state(1), Attributes::HIDDEN)?;
            load(vm, module, &path, source)?;
            module
        }
    };
    vm.get(module, "exports")
}
