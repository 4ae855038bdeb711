//! The modules that `require` finds by name, and `structuredClone`.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use fanjet_runtime::call::Call;
use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::script::Source;
use fanjet_runtime::string::MAX_STRING_LENGTH;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};

use super::inspect::{Style, inspect};
use super::source::plain_message;
use super::{Host, namespace, text_argument, throw_coded, throw_unsupported};

/// The exports of the built-in module of this name, if there is one.
pub(super) fn builtin_module(vm: &mut Vm, request: &str) -> Result<Option<Value>> {
    let assert = |vm: &mut Vm| Host::once(vm, "assert", |vm| run_library(vm, include_str!("assert.js")));
    Ok(Some(match request.strip_prefix("node:").unwrap_or(request) {
        "assert" => assert(vm)?,
        "assert/strict" => assert(vm).and_then(|assert| vm.get_value(assert, "strict"))?,
        "fs" => Host::once(vm, "fs", |vm| namespace(vm, &[("readFileSync", read_file_sync)]).map(Value::from))?,
        "vm" => Host::once(vm, "vm", |vm| namespace(vm, &[("runInNewContext", run_in_new_context)]).map(Value::from))?,
        "process" => vm.get(vm.main_realm.global(), "process")?,
        _ => return Ok(None),
    }))
}

pub(super) fn structured_clone(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let clone = Host::once(vm, "structuredClone", |vm| run_library(vm, include_str!("structured_clone.js")))?;
    vm.call(clone, Value::UNDEFINED, call.args)
}

/// Runs a part of the host that is written in JavaScript: a function from these helpers to its exports.
fn run_library(vm: &mut Vm, text: &str) -> Result<Value> {
    let helpers = namespace(vm, &[("classOf", class_of), ("inspect", inspect_deeply)])?;
    let library = vm.compile(Source::new("[host]", text), SourceKind::SelfHosted)?;
    vm.call(library, Value::UNDEFINED, &[helpers.into()])
}

/// The name of an object's `Class`, which no script can fake.
fn class_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let class = vm.to_object(call.arg(0))?.class();
    Ok(vm.intern(&format!("{class:?}")).into())
}

fn inspect_deeply(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let shown = inspect(vm, call.arg(0), Style { depth: 1000, one_per_line: true, ..Style::default() })?;
    Ok(vm.new_string(&shown).into())
}

fn run_in_new_context(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let code = vm.to_string(call.arg(0))?.to_string();
    if call.args_from(1).iter().any(|extra| !extra.is_undefined()) {
        return Err(throw_unsupported(vm, "A context object or options in vm.runInNewContext"));
    }
    let realm = vm.new_realm()?;
    vm.in_realm(realm, |vm| vm.evaluate(Source::new("evalmachine.<anonymous>", code), SourceKind::Script))
}

pub(super) fn names_utf8(encoding: Value) -> bool {
    encoding.as_string().is_some_and(|name| matches!(&*name.to_string().to_lowercase(), "utf8" | "utf-8"))
}

fn read_file_sync(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let encoding = if call.arg(1).is_object() { vm.get_value(call.arg(1), "encoding")? } else { call.arg(1) };
    if !names_utf8(encoding) {
        return Err(throw_unsupported(vm, "fs.readFileSync without the encoding \"utf8\""));
    }
    let file: Box<dyn Read> = if call.arg(0).as_exact_int() == Some(0) {
        Box::new(io::stdin())
    } else {
        let path = text_argument(vm, call.arg(0), "path")?;
        Box::new(File::open(&path).map_err(|error| throw_io(vm, &error, &format!("open '{path}'")))?)
    };
    // A prompt has to be seen before its answer is awaited.
    vm.extension::<Host>().output.flush();
    let mut bytes = Vec::new();
    file.take(MAX_STRING_LENGTH as u64 + 1).read_to_end(&mut bytes).map_err(|error| throw_io(vm, &error, "read"))?;
    if bytes.len() > MAX_STRING_LENGTH {
        return Err(vm.throw_string_too_long());
    }
    vm.reserve(bytes.len())?;
    Ok(vm.new_string(&String::from_utf8_lossy(&bytes)).into())
}

fn throw_io(vm: &mut Vm, error: &io::Error, operation: &str) -> Thrown {
    let (code, message) = match error.kind() {
        ErrorKind::NotFound => ("ENOENT", plain_message(error)),
        ErrorKind::PermissionDenied => ("EACCES", plain_message(error)),
        ErrorKind::NotADirectory => ("ENOTDIR", plain_message(error)),
        ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory".to_owned()),
        _ => ("EIO", plain_message(error)),
    };
    throw_coded(vm, Intrinsic::ErrorPrototype, code, &format!("{code}: {message}, {operation}"))
}
