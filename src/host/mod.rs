//! What the command line adds to the language: `console`, `process`, `require` and a few modules.

pub(crate) mod console;
mod errors;
mod format;
mod fs;
pub(crate) mod inspect;
mod library;
pub(crate) mod modules;
mod output;
mod process;
pub(crate) mod source;
mod table;
mod watchdog;

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::OsString;
use std::sync::Arc;

use fanjet_runtime::call::{Call, NativeFn};
use fanjet_runtime::heap::{Collection, Gc, Trace, Tracer};
use fanjet_runtime::object::{Attributes, Object};
use fanjet_runtime::realm::Member;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Extension, Result, Termination, Vm};
use rustc_hash::FxHashMap;

use output::Output;
use watchdog::Watchdog;
pub(crate) use watchdog::time_limit_message;

/// Exit statuses other than the script's own.
pub(crate) mod status {
    pub const UNCAUGHT: i32 = 1;
    pub const USAGE: i32 = 2;
    pub const LIMIT: i32 = 3;
}

#[derive(Default)]
pub(crate) struct Host {
    pub output: Arc<Output>,
    pub exit_code: Cell<Option<i32>>,
    watchdog: OnceCell<Arc<Watchdog>>,
    console: RefCell<console::State>,
    clock: process::Clock,
    /// Objects that are made once, by name; see `Host::once`.
    made: RefCell<FxHashMap<&'static str, Value>>,
}

impl Trace for Host {
    fn trace(&self, tracer: &mut Tracer) {
        self.made.borrow().values().for_each(|&value| tracer.value(value));
    }
}

impl Extension for Host {}

impl Host {
    /// Starts the watchdog on first use. Until then a signal has its default effect, and loses nothing.
    pub fn watchdog(&self, vm: &Vm) -> &Watchdog {
        self.watchdog.get_or_init(|| Watchdog::start(vm.signals.clone(), self.output.clone()))
    }

    /// Writes to stdout. Once that is closed, this ends the script.
    pub fn print(&self, vm: &mut Vm, text: &str) -> Result<()> {
        if self.output.starts_buffering() {
            self.watchdog(vm);
        }
        if self.output.write_stdout(text) { Ok(()) } else { Err(vm.terminate(Termination::Exit)) }
    }

    /// The script is over: limits no longer apply, and its output comes before any report.
    pub fn wind_down(&self) {
        self.watchdog.get().inspect(|watchdog| watchdog.stand_down());
        self.output.flush();
    }

    pub fn exit(&self, status: i32) -> ! {
        let failure = self.output.failure().inspect(|message| self.output.complain(message));
        self.watchdog.get().inspect(|watchdog| watchdog.obey_signal());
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
pub(crate) fn install(vm: &mut Vm, arguments: &[OsString], expose_gc: bool) -> Result<()> {
    let global = vm.realm.global();
    let objects = [
        ("global", global),
        ("console", namespace(vm, console::METHODS)?),
        ("process", process::process(vm, arguments)?),
        ("performance", process::performance(vm)?),
    ];
    for (name, object) in objects {
        vm.define_value(global, name, object, Attributes::HIDDEN)?;
    }
    let functions =
        [Member::Method("print", 0, console::print), Member::Method("structuredClone", 1, library::structured_clone)];
    vm.install_members(global, &functions)?;
    if expose_gc {
        vm.install_members(global, &[Member::Method("gc", 0, collect)])?;
    }
    Ok(())
}

fn collect(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    vm.collect(Collection::Major);
    Ok(Value::UNDEFINED)
}

/// An object of enumerable functions, as node's modules are.
fn namespace(vm: &mut Vm, methods: &[(&str, NativeFn)]) -> Result<Gc<Object>> {
    let object = vm.new_object();
    for &(name, body) in methods {
        let function = vm.new_native(name, 0, body, &[]);
        vm.create_data_property(object, name, function)?;
    }
    Ok(object)
}

/// Sets a property to a new string.
fn set_text(vm: &mut Vm, object: Gc<Object>, name: &str, text: &str) -> Result<()> {
    let text = vm.new_string(text);
    vm.create_data_property(object, name, text)
}
