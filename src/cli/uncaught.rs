//! How an uncaught exception is shown: its place, its line with a caret, then the value.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::error;
use fanjet_runtime::interpreter::throw_location;
use fanjet_runtime::script::Location;

use crate::host::inspect::{Style, display_width, inspect};
use crate::host::source::split_line;

/// How many characters of a long line are shown on each side of the caret.
const CONTEXT: usize = 100;

/// Fails only if the script is terminated meanwhile.
pub(super) fn render(vm: &mut Vm, exception: Value) -> Result<String> {
    // The reason of a rejection may never have been thrown.
    let location = throw_location(vm).or_else(|| error::origin(vm, exception));
    let excerpt = location.map(|location| excerpt(&location)).unwrap_or_default();
    let is_error = exception.as_object().is_some_and(|object| object.class() == Class::Error);
    let shown =
        match inspect(vm, exception, Style { depth: 5, is_uncaught: true, calls_custom: false, ..Style::default() }) {
            Ok(shown) => shown,
            Err(thrown) => vm.catch(thrown).map(|_| vm.describe(exception))?,
        };
    Ok(format!("{excerpt}{}{shown}\n", if is_error { "" } else { "Uncaught " }))
}

fn excerpt(location: &Location) -> String {
    let (before, after) = split_line(location);
    let before = match before.char_indices().nth_back(CONTEXT - 1).filter(|&(at, _)| at > 0) {
        Some((at, _)) => format!("…{}", &before[at..]),
        None => before.to_owned(),
    };
    let after = match after.char_indices().nth(CONTEXT) {
        Some((at, _)) => format!("{}…", &after[..at]),
        None => after.to_owned(),
    };
    // Tabs are kept, so that the caret lines up however wide they are drawn.
    let padding: Vec<_> = before.split('\t').map(|part| " ".repeat(display_width(part))).collect();
    format!("{location}\n{before}{after}\n{}^\n\n", padding.join("\t"))
}
