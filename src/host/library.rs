//! The built-in modules, and the globals that come from them. Each is made when it is first used.
//!
//! A module in JavaScript is a strict file that has `module` and `require`, and is compiled as a built-in.
//! Its primitives are a module in Rust. Scripts cannot load a module whose name starts with `internal/`.
//! Two modules cannot require each other as they load.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::function::new_native;
use fanjet_runtime::object::{self, Descriptor, define_own, define_property, get_value, new_object};
use fanjet_runtime::realm::new_realm;
use fanjet_runtime::script::{Source, SourceKind};

use super::errors::{text_argument, throw_unsupported};
use super::{Host, bytes, digests, fs, namespace, system, urls, values};

#[derive(Clone, Copy)]
pub(super) enum Module {
    /// The text of a file.
    Script(&'static str),
    Native(&'static [(&'static str, NativeFn)]),
    Made(fn(&mut Vm) -> Result<Value>),
    /// Another module, and the name of one of its exports.
    Export(&'static str, &'static str),
    /// The global of the same name.
    Global,
}

macro_rules! script {
    ($name:literal) => {
        Module::Script(include_str!(concat!("library/", $name, ".js")))
    };
}

const MODULES: &[(&str, Module)] = &[
    ("assert", script!("assert")),
    ("assert/strict", Module::Export("assert", "strict")),
    ("buffer", script!("buffer")),
    ("console", Module::Global),
    ("crypto", script!("crypto")),
    ("events", script!("events")),
    ("fs", script!("fs")),
    ("fs/promises", script!("fs_promises")),
    ("os", script!("os")),
    ("path", script!("path")),
    ("path/posix", Module::Export("path", "posix")),
    ("perf_hooks", Module::Made(perf_hooks)),
    ("readline", script!("readline")),
    ("readline/promises", Module::Export("readline", "promises")),
    ("string_decoder", script!("string_decoder")),
    ("tty", Module::Native(&[("isatty", system::is_terminal)])),
    ("url", script!("url")),
    ("util", script!("util")),
    ("util/types", script!("util_types")),
    ("vm", Module::Native(&[("runInNewContext", run_in_new_context)])),
    ("internal/assert_messages", script!("assert_messages")),
    ("internal/buffer_numbers", script!("buffer_numbers")),
    ("internal/bytes", Module::Native(bytes::PRIMITIVES)),
    ("internal/deep_equal", script!("deep_equal")),
    ("internal/digests", Module::Native(digests::PRIMITIVES)),
    ("internal/dom_exception", script!("dom_exception")),
    ("internal/errors", script!("errors")),
    ("internal/files", Module::Made(fs::primitives)),
    ("internal/fs_operations", script!("fs_operations")),
    ("internal/fs_stats", script!("fs_stats")),
    ("internal/hashes", script!("hashes")),
    ("internal/parse_args", script!("parse_args")),
    ("internal/search_params", script!("search_params")),
    ("internal/source", script!("source")),
    ("internal/structured_clone", script!("structured_clone")),
    ("internal/system", Module::Native(system::PRIMITIVES)),
    ("internal/text", script!("text")),
    ("internal/urls", Module::Native(urls::PRIMITIVES)),
    ("internal/values", Module::Native(values::PRIMITIVES)),
    ("internal/web_crypto", script!("web_crypto")),
];

/// A global, and the module that exports it under that name, or that it is if the names are the same.
const GLOBALS: &[(&str, &str)] = &[
    ("Buffer", "buffer"),
    ("DOMException", "internal/dom_exception"),
    ("TextDecoder", "internal/text"),
    ("TextEncoder", "internal/text"),
    ("URL", "url"),
    ("URLSearchParams", "internal/search_params"),
    ("atob", "buffer"),
    ("btoa", "buffer"),
    ("crypto", "internal/web_crypto"),
    ("structuredClone", "internal/structured_clone"),
];

fn modules() -> impl Iterator<Item = (&'static str, Module)> {
    MODULES.iter().chain(super::MODULES).copied()
}

fn globals() -> impl Iterator<Item = (&'static str, &'static str)> {
    GLOBALS.iter().chain(super::GLOBALS).copied()
}

/// The modules that a script can load.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    modules().map(|(name, _)| name).filter(|name| !name.starts_with("internal/"))
}

fn public_name(request: &str) -> Option<&'static str> {
    let wanted = request.strip_prefix("node:").unwrap_or(request);
    names().find(|&name| name == wanted)
}

pub(super) fn is_builtin(request: &str) -> bool {
    public_name(request).is_some()
}

/// The exports of the built-in module that a script asks for, if there is one.
pub(super) fn builtin_module(vm: &mut Vm, request: &str) -> Result<Option<Value>> {
    public_name(request).map(|name| require(vm, name)).transpose()
}

/// The exports of any module of the tables.
pub(super) fn require(vm: &mut Vm, wanted: &str) -> Result<Value> {
    let Some((name, module)) = modules().find(|&(name, _)| name == wanted) else {
        return Err(throw_unsupported(vm, &format!("The module {wanted}")));
    };
    Host::once(vm, name, |vm| match module {
        Module::Script(text) => run_script(vm, name, text),
        Module::Native(functions) => Ok(namespace(vm, functions, &[])?.into()),
        Module::Made(make) => make(vm),
        Module::Export(module, export) => require(vm, module).and_then(|exports| get_value(vm, exports, export)),
        Module::Global => object::get(vm, vm.realm.global(), name),
    })
}

fn run_script(vm: &mut Vm, name: &str, text: &str) -> Result<Value> {
    let source = Source::new(format!("node:{name}"), format!("(function (module, require) {{{text}}})"));
    let (body, module) = (vm.compile(source, SourceKind::SelfHosted)?, new_object(vm));
    let require = new_native(vm, "require", 1, require_for_modules, &[]);
    vm.call(body, Value::UNDEFINED, &[module.into(), require.into()])?;
    object::get(vm, module, "exports")
}

fn require_for_modules(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let name = text_argument(vm, call.arg(0), "id")?;
    require(vm, &name)
}

/// Each global starts as an accessor, which a read or a write turns into a plain property.
pub(super) fn install_globals(vm: &mut Vm) -> Result<()> {
    for (index, (name, _)) in globals().enumerate() {
        let access = Some(new_native(vm, name, 0, settle_global, &[index.into()]).into());
        let lazy = Descriptor { get: access, set: access, configurable: Some(true), ..Descriptor::default() };
        define_property(vm, vm.realm.global(), name, &lazy)?;
    }
    Ok(())
}

fn settle_global(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (name, module) = globals().nth(bytes::index(call.state(0))).expect("it was made for a row");
    let value = match call.args.first() {
        Some(&assigned) => assigned,
        None if name == module => require(vm, module)?,
        None => require(vm, module).and_then(|exports| get_value(vm, exports, name))?,
    };
    // A frozen global object keeps the accessor.
    let key = vm.key(name);
    define_own(vm, vm.main_realm.global(), key, &Descriptor::data(value, Attributes::HIDDEN))?.ok();
    Ok(value)
}

fn perf_hooks(vm: &mut Vm) -> Result<Value> {
    let (module, performance) = (new_object(vm), object::get(vm, vm.realm.global(), "performance")?);
    object::create_data_property(vm, module, "performance", performance)?;
    Ok(module.into())
}

fn run_in_new_context(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let code = to_string(vm, call.arg(0))?.to_string();
    if call.args_from(1).iter().any(|extra| !extra.is_undefined()) {
        return Err(throw_unsupported(vm, "A context object or options in vm.runInNewContext"));
    }
    let realm = new_realm(vm)?;
    vm.in_realm(realm, |vm| vm.evaluate(Source::new("evalmachine.<anonymous>", code), SourceKind::Script))
}
