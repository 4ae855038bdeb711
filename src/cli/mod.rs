//! The `fanjet` command: runs what the arguments name, and turns its end into an exit status.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod arguments;
mod repl;
mod stats;
mod uncaught;

use std::io::Write;
use std::path::Path;

use crate::inspect::Ending;
use clap::Parser;
use fanjet_runtime::jobs;
use fanjet_runtime::promise::State;
use fanjet_runtime::script::{Source, SourceKind};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Termination, Thrown, Vm};

use crate::engine::instance::Instance;
use crate::host::modules::{self, Started};
use crate::host::{self, Host, console, event_loop, process, source, status};
use arguments::{Arguments, Program};

/// Why a program did not reach its end.
enum Failure {
    Thrown(Thrown),
    /// A message and an exit status.
    Refused(String, i32),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

impl From<source::Unreadable> for Failure {
    fn from(unreadable: source::Unreadable) -> Failure {
        Failure::Refused(unreadable.to_string(), status::USAGE)
    }
}

/// The body of the `fanjet` binary. It is not part of the library's interface.
pub fn run_command_line() -> ! {
    if std::env::args_os().skip(1).eq(["--batch"]) {
        run_batch();
    }
    // The system takes the heap back faster than dropping it would.
    run_in_new_engine(&Arguments::of_process(), |host, status| host.exit(status))
}

/// For the fuzzer, which cannot afford a process for each run. A line of stdin holds one run's arguments, with tabs
/// between them. Its output ends with the byte 0xFF, which no text has, and a byte for its status.
fn run_batch() -> ! {
    let mut line = String::new();
    while std::io::stdin().read_line(&mut line).is_ok_and(|length| length > 0) {
        let arguments = Arguments::parse_from(["fanjet"].into_iter().chain(line.trim_end().split('\t')));
        let status = run_in_new_engine(&arguments, |_, status| status);
        let _ = std::io::stdout().write_all(&[0xFF, status as u8]).and_then(|()| std::io::stdout().flush());
        line.clear();
    }
    std::process::exit(0)
}

fn run_in_new_engine<T>(arguments: &Arguments, end: impl FnOnce(&Host, i32) -> T) -> T {
    let Instance { mut vm, jit } = Instance::new(arguments.options()).unwrap_or_else(|error| {
        eprintln!("fanjet: cannot start the engine: {error}");
        std::process::exit(status::LIMIT)
    });
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::prefer_huge_pages(vm.heap.limit());
    vm.exit_without_memory = Some(|vm| {
        let host = vm.extension::<Host>();
        host.output.complain("the system has no more memory");
        host.exit(status::LIMIT)
    });
    vm.enter(|vm| {
        let host = vm.extension::<Host>();
        if arguments.engine_prints() {
            host.output.never_buffer();
        }
        if arguments.reports_at_exit() || arguments.timeout.is_some() {
            host.watchdog(vm).set_time_limit(arguments.timeout);
        }
        let outcome = run(vm, arguments);
        let ending = match (&outcome, vm.signals.termination()) {
            (Ok(()), _) => Ending::Finished,
            (Err(_), None) => Ending::Threw,
            (_, Some(Termination::Exit)) => Ending::Exited,
            (_, Some(Termination::Interrupted)) => Ending::Interrupted,
            (_, Some(Termination::TimeLimit)) => Ending::TimeLimit,
            (_, Some(Termination::HeapLimit)) => Ending::HeapLimit,
        };
        let status = match outcome {
            Ok(()) => host.exit_code.get().unwrap_or(0),
            Err(Failure::Thrown(thrown)) => fail(vm, arguments, thrown),
            Err(Failure::Refused(message, status)) => {
                host.output.complain(&message);
                status
            }
        };
        host.wind_down();
        // A report goes to stderr by itself, after what the script wrote and on a line of its own.
        host.output.write_stderr("");
        jit.finish(vm, ending);
        if let Some(format) = arguments.stats {
            host.output.write_stderr(&stats::render(format, &jit.stats(), &vm.heap.stats()));
        }
        end(&host, status)
    })
}

fn run(vm: &mut Vm, arguments: &Arguments) -> Result<(), Failure> {
    host::install(vm, arguments.script_arguments(), arguments.expose_gc)?;
    host::allow_writes(vm, &arguments.allow_fs_write);
    let started = match arguments.program() {
        Program::Module(file) => {
            let path = modules::find_main(vm, Path::new(file))?;
            let source = source::read_file(&path)?;
            modules::start_file(vm, &path, source)
        }
        Program::Scripts(files) if files.is_empty() => {
            return Err(Failure::Refused("--script needs at least one file".to_owned(), status::USAGE));
        }
        Program::Scripts(files) => {
            let sources: Result<Vec<_>, _> = files.iter().map(|file| source::read_file(Path::new(file))).collect();
            let last = sources?.into_iter().try_fold(Value::UNDEFINED, |_, it| vm.evaluate(it, SourceKind::Script));
            last.map(Started::Finished)
        }
        Program::Code { text, .. } => modules::start_code(vm, Source::new("[eval]", text)),
        Program::Stdin => modules::start_code(vm, source::read_stdin()?),
        Program::Repl => return repl::run(vm, arguments),
    };
    let started = event_loop::recover(vm, started)?;
    Ok(run_to_end(vm, started, matches!(arguments.program(), Program::Code { print: true, .. }))?)
}

fn run_to_end(vm: &mut Vm, started: Option<Started>, prints_value: bool) -> Result<(), Thrown> {
    // node runs a module from a job, so the module's jobs come before its ticks.
    if let Some(Started::Evaluating(_)) = started {
        let drained = jobs::run(vm);
        event_loop::recover(vm, drained)?;
    }
    event_loop::run(vm)?;
    let host = vm.extension::<Host>();
    match started {
        Some(Started::Finished(value)) if prints_value => drop(console::log(vm, &[value])?),
        Some(Started::Evaluating(promise))
            if matches!(promise.state(), State::Pending) && host.exit_code.get().is_none() =>
        {
            host.output.complain("a top-level await never settled, and nothing is left to wait for");
            host.exit_code.set(Some(status::UNSETTLED));
        }
        _ => {}
    }
    let emitted = process::emit_exit(vm, None);
    event_loop::recover(vm, emitted).map(drop)
}

/// Reports what ended the script. After an exception, the listeners for `exit` have the last word on the status.
fn fail(vm: &mut Vm, arguments: &Arguments, thrown: Thrown) -> i32 {
    let is_exception = vm.signals.termination().is_none();
    let status = report(vm, arguments, thrown);
    if !is_exception || status != status::UNCAUGHT {
        return status;
    }
    match process::emit_exit(vm, Some(status)) {
        Ok(()) => vm.extension::<Host>().exit_code.get().unwrap_or(status),
        Err(thrown) => report(vm, arguments, thrown),
    }
}

/// Says what ended the script, and gives the exit status for it.
fn report(vm: &mut Vm, arguments: &Arguments, thrown: Thrown) -> i32 {
    let host = vm.extension::<Host>();
    if let Ok(text) = vm.catch(thrown).and_then(|exception| uncaught::render(vm, exception)) {
        host.output.write_stderr(&text);
        return status::UNCAUGHT;
    }
    let message = match vm.take_termination() {
        Some(Termination::HeapLimit) => {
            format!("the heap limit of {} MB was exceeded (--max-heap sets it)", arguments.heap_limit() >> 20)
        }
        Some(Termination::TimeLimit) => host::time_limit_message(arguments.timeout.unwrap_or_default()),
        _ => return host.exit_code.get().unwrap_or(0),
    };
    host.output.complain(&message);
    status::LIMIT
}
