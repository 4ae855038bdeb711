//! The read-eval-print loop.

mod awaiting;

use std::path::PathBuf;

use fanjet_runtime::interpreter::rethrow;
use fanjet_runtime::object::{Attributes, define_value, get_own, get_value};
use fanjet_runtime::promise::{Promise, State};
use fanjet_runtime::script::{Source, SourceKind};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Termination, Thrown, Vm};
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use super::arguments::Arguments;
use super::{Failure, report};
use crate::host::inspect::{Style, inspect};
use crate::host::{Host, event_loop, modules, process, status, terminal};

const HELP: &str = "\
.break  Drop the unfinished input, as Ctrl-C does
.exit   Leave, as Ctrl-D does
.help   Show this
Ctrl-C stops a running script, and _ is the last value.
";

/// `FANJET_HISTORY` names the file; empty, it switches the file off.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("FANJET_HISTORY") {
        Some(path) if path.is_empty() => None,
        Some(path) => Some(path.into()),
        None => std::env::home_dir().map(|home| home.join(".fanjet_history")),
    }
}

pub(super) fn run(vm: &mut Vm, arguments: &Arguments) -> std::result::Result<(), Failure> {
    let no_terminal = |error| Failure::Refused(format!("cannot read the terminal: {error}"), status::USAGE);
    let host = vm.extension::<Host>();
    host.output.never_buffer();
    modules::install_globals(vm, "[repl]")?;
    // That mode would stay on if a signal ended the process.
    let mut editor =
        DefaultEditor::with_config(Config::builder().bracketed_paste(false).build()).map_err(no_terminal)?;
    let history = history_file();
    // History is a convenience, so a missing or read-only file is no error.
    if let Some(file) = &history {
        let _ = editor.load_history(file);
    }
    host.print(vm, concat!("fanjet ", env!("CARGO_PKG_VERSION"), ". Type .help for help.\n"))?;
    let (mut input, mut number) = (String::new(), 0);
    loop {
        host.watchdog(vm).stand_down();
        // A late Ctrl-C or time limit belongs to the last input, not to the next.
        host.watchdog(vm).forgive_interrupt();
        vm.take_termination();
        let line = match read_line(vm, arguments, &mut editor, if input.is_empty() { "> " } else { "... " }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => ".break".to_owned(),
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(no_terminal(error)),
        };
        match line.trim() {
            ".exit" => break,
            ".break" => input.clear(),
            ".help" => host.print(vm, HELP)?,
            _ => input = format!("{input}{line}\n"),
        }
        if input.trim().is_empty() {
            input.clear();
            continue;
        }
        let Some(script) = complete(vm, &input) else { continue };
        let _ = editor.add_history_entry(std::mem::take(&mut input).trim_end());
        if let Some(file) = &history {
            let _ = editor.append_history(file);
        }
        host.watchdog(vm).set_time_limit(arguments.timeout);
        number += 1;
        if let Err(thrown) = evaluate(vm, number, script) {
            survive(vm, arguments, thrown)?;
        }
    }
    Ok(process::emit_exit(vm, None)?)
}

/// Reports what stopped a script. It fails if that ends the session too.
fn survive(vm: &mut Vm, arguments: &Arguments, thrown: Thrown) -> Result<()> {
    let (host, termination) = (vm.extension::<Host>(), vm.signals.termination());
    match termination {
        Some(Termination::Exit) => return Err(thrown),
        Some(Termination::Interrupted) if !host.watchdog(vm).forgive_interrupt() => return Err(thrown),
        Some(Termination::Interrupted) => host.output.write_stderr("Interrupted\n"),
        _ => drop(report(vm, arguments, thrown)),
    }
    if termination.is_some() {
        host.watchdog(vm).stand_down();
        vm.take_termination();
        // What is queued may be what ran away.
        event_loop::clear(vm)?;
    }
    Ok(())
}

/// Another thread waits for the line, so that timers run meanwhile.
fn read_line(
    vm: &mut Vm,
    arguments: &Arguments,
    editor: &mut DefaultEditor,
    prompt: &str,
) -> rustyline::Result<String> {
    let host = vm.extension::<Host>();
    let watchdog = host.watchdog(vm);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| terminal::while_editing(|| editor.readline(prompt)));
        let has_line = || {
            // The limit applies to each callback.
            watchdog.set_time_limit(arguments.timeout);
            reader.is_finished()
        };
        while let Err(thrown) = event_loop::run_until(vm, has_line) {
            if let Err(thrown) = survive(vm, arguments, thrown) {
                // The reader cannot be stopped, so this scope cannot be left.
                host.exit(report(vm, arguments, thrown));
            }
        }
        watchdog.stand_down();
        reader.join().expect("the editor does not panic")
    })
}

/// What to run for an input.
enum Input {
    Script(String),
    /// See `awaiting::as_script`.
    Awaiting(String),
}

fn evaluate(vm: &mut Vm, number: u64, input: Input) -> Result<()> {
    let (Input::Script(text) | Input::Awaiting(text)) = &input;
    let mut value = vm.evaluate(Source::new(format!("[repl {number}]"), text), SourceKind::Script)?;
    if let (Input::Awaiting(_), Some(promise)) = (&input, Promise::of(value)) {
        value = wait_for(vm, promise)?;
    }
    let (global, last) = (vm.realm.global(), vm.key("_"));
    // A `_` that the user declared is enumerable, and is left alone.
    if get_own(vm, global, last).is_none_or(|own| own.attributes == Attributes::HIDDEN) && global.is_extensible() {
        define_value(vm, global, last, value, Attributes::HIDDEN)?;
    }
    let shown = inspect(vm, value, Style::default())?;
    vm.extension::<Host>().print(vm, format!("{shown}\n"))?;
    event_loop::run_until(vm, || true)
}

fn wait_for(vm: &mut Vm, promise: Promise) -> Result<Value> {
    promise.mark_handled(vm);
    event_loop::run_until(vm, || !matches!(promise.state(), State::Pending))?;
    match promise.state() {
        State::Fulfilled(holder) => get_value(vm, holder, 0usize),
        State::Rejected(reason) => Err(rethrow(vm, reason)),
        State::Pending => Err(vm.throw_error("Nothing is left that could settle this await")),
    }
}

/// The script to run for `input`, or nothing if more lines could complete it.
fn complete(vm: &mut Vm, input: &str) -> Option<Input> {
    // `{ a: 1 }` is meant as an object, not as a block.
    let as_expression = format!("({input})");
    let readings = if input.trim_start().starts_with('{') { &[&as_expression, input][..] } else { &[input] };
    for &text in readings {
        // A script would take `await (x)` for a call.
        if let Some(script) = awaiting::as_script(vm, text) {
            return Some(Input::Awaiting(script));
        }
        match vm.compile(Source::new("", text), SourceKind::Script) {
            Ok(_) => return Some(Input::Script(text.to_owned())),
            Err(thrown) => drop(vm.catch(thrown)),
        }
    }
    if ends_too_soon(input) { None } else { Some(Input::Script(input.to_owned())) }
}

/// Whether the first syntax error is that the text ran out.
fn ends_too_soon(text: &str) -> bool {
    // The parser's recursion is bounded only by the length of the text.
    const LONGEST: usize = 16 << 10;
    if text.len() > LONGEST {
        return false;
    }
    let allocator = Allocator::default();
    let options = ParseOptions { allow_v8_intrinsics: true, ..ParseOptions::default() };
    let source_type = if text.contains("await") { SourceType::mjs() } else { SourceType::cjs() };
    let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
    parsed.diagnostics.first().is_some_and(|error| {
        let mut labels = error.labels.iter();
        let reaches_end = labels.any(|label| (label.offset() + label.len()) as usize >= text.len());
        let is_open_quote =
            error.labels.iter().any(|label| text[label.offset() as usize..].starts_with(['"', '\'', '/']));
        let is_open_comment = error.message.contains("comment");
        reaches_end && (!is_open_quote || is_open_comment || text.ends_with("\\\n"))
    })
}
