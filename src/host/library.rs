//! The modules that `require` finds by name, and `structuredClone`.

use fanjet_runtime::call::{Call, NativeFn};
use fanjet_runtime::key::Key;
use fanjet_runtime::script::Source;
use fanjet_runtime::stack_trace::StackFrame;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Vm};

use super::errors::{received, throw_unsupported};
use super::format::format;
use super::source::split_line;
use super::{Host, fs, inspect, namespace};

pub(super) const MODULE_NAMES: &str = "assert, console, fs, perf_hooks, process, util and vm";

const ASSERT: &[&str] = &[include_str!("deep_equal.js"), include_str!("assert_messages.js"), include_str!("assert.js")];
/// What the parts in JavaScript get.
const HELPERS: &[(&str, NativeFn)] = &[
    ("inspect", inspect::for_scripts),
    ("format", |vm, call| format(vm, call.args).map(|text| vm.new_string(&text).into())),
    ("classOf", class_of),
    ("callSite", call_site),
    ("received", |vm, call| received(vm, call.arg(0)).map(|text| vm.new_string(&text).into())),
];

/// The exports of the built-in module of this name, if there is one.
pub(super) fn builtin_module(vm: &mut Vm, request: &str) -> Result<Option<Value>> {
    let assert = |vm: &mut Vm| Host::once(vm, "assert", |vm| run_library(vm, ASSERT));
    Ok(Some(match request.strip_prefix("node:").unwrap_or(request) {
        "assert" => assert(vm)?,
        "assert/strict" => assert(vm).and_then(|assert| vm.get_value(assert, "strict"))?,
        "fs" => Host::once(vm, "fs", |vm| namespace(vm, fs::METHODS).map(Value::from))?,
        "vm" => Host::once(vm, "vm", |vm| namespace(vm, &[("runInNewContext", run_in_new_context)]).map(Value::from))?,
        "util" => {
            Host::once(vm, "util", |vm| run_library(vm, &[include_str!("deep_equal.js"), include_str!("util.js")]))?
        }
        "perf_hooks" => Host::once(vm, "perf_hooks", perf_hooks)?,
        name @ ("console" | "process") => vm.get(vm.main_realm.global(), name)?,
        _ => return Ok(None),
    }))
}

fn perf_hooks(vm: &mut Vm) -> Result<Value> {
    let (module, performance) = (vm.new_object(), vm.get(vm.main_realm.global(), "performance")?);
    vm.create_data_property(module, "performance", performance).map(|()| module.into())
}

pub(super) fn structured_clone(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let clone = Host::once(vm, "structuredClone", |vm| run_library(vm, &[include_str!("structured_clone.js")]))?;
    vm.call(clone, Value::UNDEFINED, call.args)
}

/// Runs parts of the host that are written in JavaScript, and gives the last one's exports. Each is
/// a function from the helpers, and the exports of those before it, to its own.
fn run_library(vm: &mut Vm, parts: &[&str]) -> Result<Value> {
    let (known, mut exports) = (namespace(vm, HELPERS)?, Value::UNDEFINED);
    for &text in parts {
        if let Some(earlier) = exports.as_object() {
            for key in vm.own_keys(earlier)?.iter().map(|&key| Key::from_raw(key)) {
                vm.get(earlier, key).and_then(|value| vm.create_data_property(known, key, value))?;
            }
        }
        let part = vm.compile(Source::new("[host]", text), SourceKind::SelfHosted)?;
        exports = vm.call(part, Value::UNDEFINED, &[known.into()])?;
    }
    Ok(exports)
}

/// The line that the script is on, before and after its position.
fn call_site(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    const HOST_FRAMES: usize = 8;
    let Some(location) = vm.stack_frames(HOST_FRAMES).iter().find_map(StackFrame::location) else {
        return Ok(vm.new_array(&[]).into());
    };
    let halves = <[&str; 2]>::from(split_line(&location)).map(|half| vm.new_string(half).into());
    Ok(vm.new_array(&halves).into())
}

/// The name of an object's `Class`, which no script can fake.
fn class_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let class = vm.to_object(call.arg(0))?.class();
    Ok(vm.intern(&format!("{class:?}")).into())
}

fn run_in_new_context(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let code = vm.to_string(call.arg(0))?.to_string();
    if call.args_from(1).iter().any(|extra| !extra.is_undefined()) {
        return Err(throw_unsupported(vm, "A context object or options in vm.runInNewContext"));
    }
    let realm = vm.new_realm()?;
    vm.in_realm(realm, |vm| vm.evaluate(Source::new("evalmachine.<anonymous>", code), SourceKind::Script))
}
