//! The primitives under `process.js`, and the events that the host sends to `process`.

use std::cell::{Cell, OnceCell};
use std::ffi::OsString;
use std::time::Instant;

use fanjet_runtime::builtins::date::set_time_zone;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::interpreter::rethrow;
use fanjet_runtime::object::{create_data_property, get_value, new_array, new_object};
use fanjet_runtime::vm::{Extension, Termination};

use super::bytes::chunk_bytes;
use super::errors::text_argument;
use super::{Host, library, new_texts, set_text, status};

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("attach", attach),
    ("cwd", cwd),
    ("environment", environment),
    ("exit", exit),
    ("exitCode", |vm, _| Ok(vm.extension::<Host>().exit_code.get().map_or(Value::UNDEFINED, Value::int))),
    ("facts", facts),
    ("getBuiltinModule", get_builtin_module),
    ("memory", memory),
    ("now", now),
    ("setExitCode", set_exit_code),
    ("setTimeZone", set_zone),
    ("watchStream", watch_stream),
    ("write", write),
];

struct Process {
    started: Instant,
    /// The script and its arguments.
    arguments: OnceCell<Vec<OsString>>,
    /// `process`, once a script has touched it. Until then nothing can be listening.
    object: Cell<Option<Value>>,
    /// `process.stdout` and `process.stderr`, each with its first `write`.
    streams: [Cell<Option<[Value; 2]>>; 2],
    is_exiting: Cell<bool>,
}

impl Default for Process {
    fn default() -> Process {
        Process {
            started: Instant::now(),
            arguments: OnceCell::new(),
            object: Cell::new(None),
            streams: Default::default(),
            is_exiting: Cell::new(false),
        }
    }
}

impl Trace for Process {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(self.object.get().as_slice());
        for stream in self.streams.iter().filter_map(Cell::get) {
            tracer.values(&stream);
        }
    }
}

impl Extension for Process {}

/// Starts the clock.
pub(super) fn start(vm: &mut Vm, arguments: Vec<OsString>) {
    vm.extension::<Process>().arguments.get_or_init(|| arguments);
}

/// Tells whether the event had a listener.
pub(super) fn emit(vm: &mut Vm, event: &str, arguments: &[Value]) -> Result<bool> {
    let Some(process) = vm.extension::<Process>().object.get() else { return Ok(false) };
    let emit = get_value(vm, process, "emit")?;
    let mut all = [new_string(vm, event).into(); 3];
    all[1..=arguments.len()].copy_from_slice(arguments);
    Ok(vm.call(emit, process, &all[..=arguments.len()])? == Value::TRUE)
}

/// Gives the pending exception to the listeners for `uncaughtException`. Without one, it stays pending.
pub(super) fn offer_exception(vm: &mut Vm, thrown: Thrown, origin: &str) -> Result<()> {
    let arguments = [vm.catch(thrown)?, new_string(vm, origin).into()];
    match emit(vm, "uncaughtException", &arguments) {
        Ok(true) => Ok(()),
        Ok(false) => Err(rethrow(vm, arguments[0])),
        Err(thrown) => {
            if vm.signals.termination().is_none() {
                vm.extension::<Host>().exit_code.set(Some(status::FAILED_LISTENER));
                vm.extension::<Process>().is_exiting.set(true);
            }
            Err(thrown)
        }
    }
}

/// Emits `exit`, unless that has been done. A listener may then change the `status`.
pub(crate) fn emit_exit(vm: &mut Vm, status: Option<i32>) -> Result<()> {
    let host = vm.extension::<Host>();
    if vm.extension::<Process>().is_exiting.replace(true) {
        host.exit_code.set(host.exit_code.get().or(status));
        return Ok(());
    }
    host.exit_code.set(status.or(host.exit_code.get()));
    emit(vm, "exit", &[Value::int(host.exit_code.get().unwrap_or(0))]).map(drop)
}

/// The stream of file descriptor 1 or 2 and its `write`, if a script has replaced that.
pub(super) fn replaced_write(vm: &mut Vm, fd: i32) -> Result<Option<(Value, Value)>> {
    let Some([stream, original]) = vm.extension::<Process>().streams[usize::from(fd == 2)].get() else {
        return Ok(None);
    };
    let write = get_value(vm, stream, "write")?;
    Ok(if write == original { None } else { Some((stream, write)) })
}

/// Milliseconds since the start.
pub(super) fn now(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    Ok((vm.extension::<Process>().started.elapsed().as_secs_f64() * 1e3).into())
}

fn attach(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    vm.extension::<Process>().object.set(Some(call.arg(0)));
    Ok(Value::UNDEFINED)
}

/// `(fd, stream, write)`.
fn watch_stream(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let is_stderr = call.arg(0).as_exact_int() == Some(2);
    vm.extension::<Process>().streams[usize::from(is_stderr)].set(Some([call.arg(1), call.arg(2)]));
    Ok(Value::UNDEFINED)
}

fn facts(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let (facts, process) = (new_object(vm), vm.extension::<Process>());
    let words = std::env::args_os().take(1).chain(process.arguments.get().cloned().unwrap_or_default());
    let argv = new_texts(vm, words.map(|word| word.to_string_lossy().into_owned()));
    create_data_property(vm, facts, "argv", argv)?;
    set_text(vm, facts, "execPath", &std::env::current_exe().unwrap_or_default().to_string_lossy())?;
    set_text(vm, facts, "platform", std::env::consts::OS)?;
    set_text(vm, facts, "arch", if cfg!(target_arch = "x86_64") { "x64" } else { "arm64" })?;
    set_text(vm, facts, "version", env!("CARGO_PKG_VERSION"))?;
    create_data_property(vm, facts, "pid", Value::number(std::process::id().into()))?;
    Ok(facts.into())
}

fn environment(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let variables = new_object(vm);
    for (name, value) in std::env::vars_os() {
        set_text(vm, variables, &name.to_string_lossy(), &value.to_string_lossy())?;
    }
    Ok(variables.into())
}

fn set_zone(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    set_time_zone(vm, call.arg(0).as_string().map(|name| name.to_string()).as_deref());
    Ok(Value::UNDEFINED)
}

/// `(fd, chunk, encoding)`.
fn write(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (bytes, host) = (chunk_bytes(vm, call.arg(1), call.arg(2))?, vm.extension::<Host>());
    match call.arg(0).as_exact_int() {
        Some(1) => host.print(vm, bytes)?,
        _ => host.output.write_script_stderr(bytes),
    }
    Ok(Value::UNDEFINED)
}

fn set_exit_code(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    vm.extension::<Host>().exit_code.set(call.arg(0).as_exact_int());
    Ok(Value::UNDEFINED)
}

fn exit(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    emit_exit(vm, None)?;
    Err(vm.terminate(Termination::Exit))
}

/// The bytes that are resident, and those in the heap.
fn memory(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let resident = pages.split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(0) * region::page::size();
    let sizes = [resident, vm.heap.live_bytes()].map(|bytes| Value::number(bytes as f64));
    Ok(new_array(vm, &sizes).into())
}

fn get_builtin_module(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let name = text_argument(vm, call.arg(0), "id")?;
    Ok(library::builtin_module(vm, &name)?.unwrap_or(Value::UNDEFINED))
}

fn cwd(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let folder = std::env::current_dir().map_err(|error| vm.throw_error(format!("no working directory: {error}")))?;
    Ok(new_string(vm, &folder.to_string_lossy()).into())
}
