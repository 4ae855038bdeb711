//! What the command line adds to the language: node's module loading, its event loop and some of its modules.

mod bytes;
pub(crate) mod console;
mod digests;
mod encoding;
mod errors;
pub(crate) mod event_loop;
mod format;
mod fs;
pub(crate) mod inspect;
mod library;
pub(crate) mod modules;
mod output;
mod permission;
pub(crate) mod process;
pub(crate) mod source;
mod system;
mod table;
pub(crate) mod terminal;
mod urls;
mod values;
mod watchdog;

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::OsString;
use std::sync::Arc;

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::function::new_native;
use fanjet_runtime::heap::{Collection, Trace, Tracer};
use fanjet_runtime::object::{create_data_property, define_value, new_array, new_object};
use fanjet_runtime::promise;
use fanjet_runtime::realm::install_members;
use fanjet_runtime::vm::{Extension, Termination};
use rustc_hash::FxHashMap;

use library::Module;
use output::Output;
use watchdog::Watchdog;
pub(crate) use watchdog::time_limit_message;

/// Exit statuses other than the script's own.
pub(crate) mod status {
    pub const UNCAUGHT: i32 = 1;
    pub const USAGE: i32 = 2;
    pub const LIMIT: i32 = 3;
    /// A listener for `uncaughtException` threw.
    pub const FAILED_LISTENER: i32 = 7;
    pub const UNSETTLED: i32 = 13;
}

/// The modules and the lazy globals of the process and its event loop. `library` lists the others.
const MODULES: &[(&str, Module)] = &[
    ("module", Module::Script(include_str!("modules/module.js"))),
    ("process", Module::Script(include_str!("process/process.js"))),
    ("stream", Module::Script(include_str!("modules/stream.js"))),
    ("timers", Module::Script(include_str!("event_loop/timers.js"))),
    ("timers/promises", Module::Script(include_str!("event_loop/timers_promises.js"))),
    ("v8", Module::Script(include_str!("modules/v8.js"))),
    ("internal/event_loop", Module::Script(include_str!("event_loop/queues.js"))),
    ("internal/loop", Module::Native(event_loop::PRIMITIVES)),
    ("internal/modules", Module::Native(modules::PRIMITIVES)),
    ("internal/process", Module::Native(process::PRIMITIVES)),
];
const GLOBALS: &[(&str, &str)] = &[
    ("clearImmediate", "timers"),
    ("clearInterval", "timers"),
    ("clearTimeout", "timers"),
    ("process", "process"),
    ("setImmediate", "timers"),
    ("setInterval", "timers"),
    ("setTimeout", "timers"),
];

#[derive(Default)]
pub(crate) struct Host {
    pub output: Arc<Output>,
    pub exit_code: Cell<Option<i32>>,
    watchdog: OnceCell<Arc<Watchdog>>,
    console: RefCell<console::State>,
    /// Whether `--allow-fs-write` was given.
    may_write: Cell<bool>,
    /// Objects that are made once, by name; see `Host::once`.
    made: RefCell<FxHashMap<&'static str, Value>>,
}

impl Trace for Host {
    fn trace(&self, tracer: &mut Tracer) {
        for &value in self.made.borrow().values() {
            tracer.value(value);
        }
    }
}

impl Extension for Host {}

impl Host {
    /// Starts the watchdog on first use. Until then a signal has its default effect, and loses nothing.
    pub fn watchdog(&self, vm: &Vm) -> &Watchdog {
        self.watchdog.get_or_init(|| Watchdog::start(vm.signals.clone(), self.output.clone()))
    }

    /// Writes to stdout. Once that is closed, this ends the script.
    pub fn print(&self, vm: &mut Vm, bytes: impl AsRef<[u8]>) -> Result<()> {
        if self.output.starts_buffering() {
            self.watchdog(vm);
        }
        if self.output.write_stdout(bytes.as_ref()) { Ok(()) } else { Err(vm.terminate(Termination::Exit)) }
    }

    /// The script is over: limits no longer apply, and its output comes before any report.
    pub fn wind_down(&self) {
        if let Some(watchdog) = self.watchdog.get() {
            watchdog.stand_down();
        }
        self.output.flush();
    }

    pub fn exit(&self, status: i32) -> ! {
        let failure = self.output.failure();
        if let Some(message) = &failure {
            self.output.complain(message);
        }
        if let Some(watchdog) = self.watchdog.get() {
            watchdog.obey_signal();
        }
        std::process::exit(if failure.is_some() { status::UNCAUGHT } else { status })
    }

    /// The value of this name, which `make` gives the first time.
    fn once(vm: &mut Vm, name: &'static str, make: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<Value> {
        let host = vm.extension::<Host>();
        if let Some(&value) = host.made.borrow().get(name) {
            return Ok(value);
        }
        let value = vm.in_realm(vm.main_realm, make)?;
        host.made.borrow_mut().insert(name, value);
        Ok(value)
    }
}

/// Adds the host's globals to the current realm.
pub(crate) fn install(vm: &mut Vm, arguments: Vec<OsString>, expose_gc: bool) -> Result<()> {
    process::start(vm, arguments);
    modules::install(vm);
    promise::track_rejections(vm);
    let global = vm.realm.global();
    let objects = [
        ("global", global),
        ("console", namespace(vm, console::METHODS, &[])?),
        ("performance", namespace(vm, &[("now", process::now)], &[])?),
    ];
    for (name, object) in objects {
        define_value(vm, global, name, object, Attributes::HIDDEN)?;
    }
    let functions =
        [Member::Method("print", 0, console::print), Member::Method("queueMicrotask", 1, event_loop::queue_microtask)];
    install_members(vm, global, &functions)?;
    library::install_globals(vm)?;
    if expose_gc {
        install_members(vm, global, &[Member::Method("gc", 0, collect)])?;
    }
    Ok(())
}

pub(crate) fn allow_writes(vm: &mut Vm, folders: &[OsString]) {
    vm.extension::<Host>().may_write.set(!folders.is_empty());
    permission::allow_writes(vm, folders);
}

fn collect(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    vm.collect(Collection::Major);
    Ok(Value::UNDEFINED)
}

/// An object of enumerable functions, as node's modules are.
fn namespace(vm: &mut Vm, methods: &[(&str, NativeFn)], state: &[Value]) -> Result<Gc<Object>> {
    let object = new_object(vm);
    for &(name, body) in methods {
        let function = new_native(vm, name, 0, body, state);
        create_data_property(vm, object, name, function)?;
    }
    Ok(object)
}

/// An array of new strings.
fn new_texts(vm: &mut Vm, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let mut list = ValueList::new();
    for text in texts {
        let text = new_string(vm, text.as_ref());
        list.push(vm, text);
    }
    new_array(vm, &list).into()
}

/// Sets a property to a new string.
fn set_text(vm: &mut Vm, object: Gc<Object>, name: &str, text: &str) -> Result<()> {
    let text = new_string(vm, text);
    create_data_property(vm, object, name, text)
}
