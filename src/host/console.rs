//! `console` and `print`.

use std::io::IsTerminal;
use std::time::Instant;

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::conversions::to_boolean;
use fanjet_runtime::error::new_error;
use fanjet_runtime::object;
use rustc_hash::FxHashMap;

use super::format::{format, string_of};
use super::inspect::{Style, inspect};
use super::{Host, process, table};

#[derive(Default)]
pub(super) struct State {
    /// Two spaces for each open group.
    indent: String,
    pub style: Style,
    counts: FxHashMap<String, u64>,
    timers: FxHashMap<String, Instant>,
}

pub(super) const METHODS: &[(&str, NativeFn)] = &[
    ("log", |vm, call| log(vm, call.args)),
    ("info", |vm, call| log(vm, call.args)),
    ("debug", |vm, call| log(vm, call.args)),
    ("dirxml", |vm, call| log(vm, call.args)),
    ("clear", clear),
    ("warn", |vm, call| warn(vm, call.args)),
    ("error", |vm, call| warn(vm, call.args)),
    ("dir", dir),
    ("time", time),
    ("timeEnd", |vm, call| show_time(vm, call, true)),
    ("timeLog", |vm, call| show_time(vm, call, false)),
    ("trace", trace),
    ("assert", assert),
    ("count", count),
    ("countReset", count_reset),
    ("group", group),
    ("groupCollapsed", group),
    ("groupEnd", group_end),
    ("table", table),
];

/// The text as whole lines, indented by the open groups.
fn indented(host: &Host, text: String) -> String {
    match &*host.console.borrow().indent {
        "" => text + "\n",
        indent => format!("{indent}{}\n", text.replace('\n', &format!("\n{indent}"))),
    }
}

/// Writes to stdout or stderr, through the stream's `write` if the script has replaced it.
fn write_lines(vm: &mut Vm, fd: i32, text: String) -> Result<Value> {
    let host = vm.extension::<Host>();
    let text = indented(&host, text);
    if let Some((stream, write)) = process::replaced_write(vm, fd)? {
        let text = new_string(vm, &text);
        vm.call(write, stream, &[text.into()])?;
    } else if fd == libc::STDOUT_FILENO {
        host.print(vm, text)?;
    } else {
        host.output.write_script_stderr(text);
    }
    Ok(Value::UNDEFINED)
}

fn to_stdout(vm: &mut Vm, text: String) -> Result<Value> {
    write_lines(vm, libc::STDOUT_FILENO, text)
}

fn to_stderr(vm: &mut Vm, text: String) -> Result<Value> {
    write_lines(vm, libc::STDERR_FILENO, text)
}

pub(crate) fn log(vm: &mut Vm, values: &[Value]) -> Result<Value> {
    format(vm, values).and_then(|text| to_stdout(vm, text))
}

fn warn(vm: &mut Vm, values: &[Value]) -> Result<Value> {
    format(vm, values).and_then(|text| to_stderr(vm, text))
}

/// The `print` of JavaScript shells: plain strings, separated by spaces.
pub(super) fn print(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let parts = call.args.iter().map(|&value| string_of(vm, value)).collect::<Result<Vec<_>>>()?;
    vm.extension::<Host>().print(vm, &(parts.join(" ") + "\n")).map(|()| Value::UNDEFINED)
}

fn dir(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let style = Style { calls_custom: false, ..Style::current(vm) }.with_options(vm, call.arg(1))?;
    inspect(vm, call.arg(0), style).and_then(|text| to_stdout(vm, text))
}

fn clear(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let home_and_erase = if std::io::stdout().is_terminal() { "\x1b[1;1H\x1b[0J" } else { "" };
    vm.extension::<Host>().print(vm, home_and_erase).map(|()| Value::UNDEFINED)
}

fn trace(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let message = format(vm, call.args)?;
    let error = new_error(vm, Intrinsic::ErrorPrototype, "");
    let stack = object::get(vm, error, "stack").and_then(|stack| string_of(vm, stack))?;
    let frames = stack.find('\n').map_or("", |start| &stack[start..]);
    to_stderr(vm, format!("Trace{}{message}{frames}", if message.is_empty() { "" } else { ": " }))
}

fn assert(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if to_boolean(call.arg(0)) {
        return Ok(Value::UNDEFINED);
    }
    let (heading, rest) = match call.arg(1).as_string() {
        Some(first) => (format!("Assertion failed: {first}"), call.args_from(2)),
        None => ("Assertion failed".to_owned(), call.args_from(1)),
    };
    let heading = new_string(vm, &heading);
    let mut values = ValueList::from_slice(vm, &[heading.into()]);
    for &value in rest {
        values.push(vm, value);
    }
    warn(vm, &values)
}

fn label(vm: &mut Vm, call: &Call<'_>) -> Result<String> {
    if call.arg(0).is_undefined() { Ok("default".to_owned()) } else { Ok(to_string(vm, call.arg(0))?.to_string()) }
}

fn time(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (label, host) = (label(vm, call)?, vm.extension::<Host>());
    if host.console.borrow().timers.contains_key(&label) {
        return to_stderr(vm, format!("Warning: Label '{label}' already exists for console.time()"));
    }
    host.console.borrow_mut().timers.insert(label, Instant::now());
    Ok(Value::UNDEFINED)
}

fn show_time(vm: &mut Vm, call: &Call<'_>, end: bool) -> Result<Value> {
    let (label, host) = (label(vm, call)?, vm.extension::<Host>());
    let Some(start) = host.console.borrow().timers.get(&label).copied() else {
        let method = if end { "timeEnd" } else { "timeLog" };
        return to_stderr(vm, format!("Warning: No such label '{label}' for console.{method}()"));
    };
    let mut text = format!("{label}: {}", duration_text(start.elapsed().as_secs_f64()));
    if end {
        host.console.borrow_mut().timers.remove(&label);
    } else {
        for &value in call.args_from(1) {
            text = format!("{text} {}", format(vm, &[value])?);
        }
    }
    to_stdout(vm, text)
}

fn duration_text(seconds: f64) -> String {
    let minutes = (seconds / 60.0) as u64;
    match seconds {
        ..1.0 => format!("{}ms", (seconds * 1e6).round() / 1e3),
        ..60.0 => format!("{seconds:.3}s"),
        ..3600.0 => format!("{minutes}:{:06.3} (m:ss.mmm)", seconds % 60.0),
        _ => format!("{}:{:02}:{:06.3} (h:mm:ss.mmm)", minutes / 60, minutes % 60, seconds % 60.0),
    }
}

fn count(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (label, host) = (label(vm, call)?, vm.extension::<Host>());
    let count = *host.console.borrow_mut().counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    to_stdout(vm, format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (label, host) = (label(vm, call)?, vm.extension::<Host>());
    let known = host.console.borrow_mut().counts.remove(&label).is_some();
    if known { Ok(Value::UNDEFINED) } else { to_stderr(vm, format!("Warning: Count for '{label}' does not exist")) }
}

fn group(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.args.is_empty() {
        log(vm, call.args)?;
    }
    vm.extension::<Host>().console.borrow_mut().indent.push_str("  ");
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let host = vm.extension::<Host>();
    let indent = &mut host.console.borrow_mut().indent;
    indent.truncate(indent.len().saturating_sub(2));
    Ok(Value::UNDEFINED)
}

fn table(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    match call.arg(0).as_object() {
        Some(data) if !call.arg(0).is_callable() => {
            table::render(vm, data, call.arg(1)).and_then(|text| to_stdout(vm, text))
        }
        _ => log(vm, &[call.arg(0)]),
    }
}
