//! The primitives that ask the operating system, apart from those for files.

use std::io::{self, IsTerminal};

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;

use super::bytes::bytes_argument;

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("parallelism", |_, _| Ok(std::thread::available_parallelism().map_or(1, usize::from).into())),
    ("homeFolder", |vm, _| Ok(new_string(vm, &std::env::home_dir().unwrap_or_default().to_string_lossy()).into())),
    ("fillRandom", fill_view),
];

/// `(fd)`.
pub(super) fn is_terminal(_: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(Value::from(match call.arg(0).as_exact_int() {
        Some(libc::STDIN_FILENO) => io::stdin().is_terminal(),
        Some(libc::STDOUT_FILENO) => io::stdout().is_terminal(),
        Some(libc::STDERR_FILENO) => io::stderr().is_terminal(),
        _ => false,
    }))
}

pub(super) fn fill_random(vm: &mut Vm, bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| vm.throw_error(format!("The system has no random bytes: {error}")))
}

/// `(view)`: fills it with random bytes, and returns it.
fn fill_view(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const STEP: usize = 1 << 16;
    let view = bytes_argument(vm, call.arg(0))?;
    for start in (0..view.len()).step_by(STEP) {
        vm.poll()?;
        let mut bytes = vec![0; STEP.min(view.len() - start)];
        fill_random(vm, &mut bytes)?;
        view.write(start, &bytes);
    }
    Ok(call.arg(0))
}
