//! The read-eval-print loop.

use std::path::PathBuf;

use fanjet_runtime::object::Attributes;
use fanjet_runtime::script::Source;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::vm::{Result, Termination, Thrown, Vm};
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::arguments::Arguments;
use super::{Failure, report};
use crate::host::inspect::{Style, inspect};
use crate::host::{Host, modules, status};

const HELP: &str = "\
.break  Drop the unfinished input, as Ctrl-C does
.exit   Leave, as Ctrl-D does
.help   Show this
Ctrl-C stops a running script, and _ is the last value.
";

/// `FANJET_HISTORY` names the file; empty, it switches the file off.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("FANJET_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => std::env::home_dir().map(|home| home.join(".fanjet_history")),
    }
}

pub(super) fn run(vm: &mut Vm, arguments: &Arguments) -> std::result::Result<(), Failure> {
    let no_terminal = |error| Failure::Refused(format!("cannot read the terminal: {error}"), status::USAGE);
    let host = vm.extension::<Host>();
    host.output.never_buffer();
    modules::install_globals(vm, "[repl]")?;
    let mut editor = DefaultEditor::new().map_err(no_terminal)?;
    let history = history_file();
    // History is a convenience, so a missing or read-only file is no error.
    history.as_ref().map(|file| editor.load_history(file));
    host.print(vm, concat!("fanjet ", env!("CARGO_PKG_VERSION"), ". Type .help for help.\n"))?;
    let (mut input, mut number) = (String::new(), 0);
    loop {
        host.watchdog(vm).stand_down();
        // A late Ctrl-C or time limit belongs to the last input, not to the next.
        host.watchdog(vm).forgive_interrupt();
        vm.take_termination();
        let line = match editor.readline(if input.is_empty() { "> " } else { "... " }) {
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
        let Some(text) = complete(vm, &input) else { continue };
        let _ = editor.add_history_entry(std::mem::take(&mut input).trim_end());
        history.as_ref().map(|file| editor.append_history(file));
        host.watchdog(vm).set_time_limit(arguments.timeout);
        number += 1;
        if let Err(thrown) = evaluate(vm, number, text) {
            match vm.signals.termination() {
                Some(Termination::Exit) => return Err(thrown.into()),
                Some(Termination::Interrupted) if !host.watchdog(vm).forgive_interrupt() => return Err(thrown.into()),
                Some(Termination::Interrupted) => host.output.write_stderr("Interrupted\n"),
                _ => drop(report(vm, arguments, thrown)),
            }
        }
    }
    Ok(())
}

fn evaluate(vm: &mut Vm, number: u64, text: String) -> Result<()> {
    let value = vm.evaluate(Source::new(format!("[repl {number}]"), text), SourceKind::Script)?;
    let (global, last) = (vm.realm.global(), vm.key("_"));
    // A `_` that the user declared is enumerable, and is left alone.
    if vm.get_own(global, last).is_none_or(|own| own.attributes == Attributes::HIDDEN) && global.is_extensible() {
        vm.define_value(global, last, value, Attributes::HIDDEN)?;
    }
    let shown = inspect(vm, value, Style::default())?;
    vm.extension::<Host>().print(vm, &format!("{shown}\n"))
}

/// The script to run for `input`, or nothing if more lines could complete it.
fn complete(vm: &mut Vm, input: &str) -> Option<String> {
    let mut compiles = |text: &str| match vm.compile(Source::new("", text), SourceKind::Script) {
        Ok(_) => true,
        Err(thrown) => vm.catch(thrown).is_err_and(|Thrown| true),
    };
    // `{ a: 1 }` is meant as an object, not as a block.
    let as_expression = format!("({input})");
    if input.trim_start().starts_with('{') && compiles(&as_expression) {
        return Some(as_expression);
    }
    (compiles(input) || !ends_too_soon(input)).then(|| input.to_owned())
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
    let parsed = Parser::new(&allocator, text, SourceType::cjs()).with_options(options).parse();
    parsed.diagnostics.first().is_some_and(|error| {
        let mut labels = error.labels.iter();
        let reaches_end = labels.any(|label| (label.offset() + label.len()) as usize >= text.len());
        let is_open_quote =
            error.labels.iter().any(|label| text[label.offset() as usize..].starts_with(['"', '\'', '/']));
        let is_open_comment = error.message.contains("comment");
        reaches_end && (!is_open_quote || is_open_comment || text.ends_with("\\\n"))
    })
}
