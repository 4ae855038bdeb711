//! `process` and `performance`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::fd::AsRawFd;
use std::time::Instant;

use fanjet_runtime::call::{Call, NativeFn};
use fanjet_runtime::heap::{Gc, ValueList};
use fanjet_runtime::object::{Attributes, Object, TypedArray};
use fanjet_runtime::realm::{Intrinsic, Member};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Termination, Vm};

use super::errors::{text_argument, throw_coded, throw_unsupported, throw_wrong_type};
use super::fs::names_utf8;
use super::{Host, namespace, set_text};

/// When the run began.
pub(super) struct Clock(Instant);

impl Default for Clock {
    fn default() -> Clock {
        Clock(Instant::now())
    }
}

pub(super) fn performance(vm: &mut Vm) -> Result<Gc<Object>> {
    namespace(vm, &[("now", |vm, _| Ok((uptime(vm) * 1e3).into()))])
}

fn uptime(vm: &mut Vm) -> f64 {
    vm.extension::<Host>().clock.0.elapsed().as_secs_f64()
}

pub(super) fn process(vm: &mut Vm, arguments: &[OsString]) -> Result<Gc<Object>> {
    let process = namespace(vm, &[("exit", exit), ("hrtime", hrtime), ("cwd", cwd)])?;
    let mut argv = ValueList::new();
    for argument in std::env::args_os().take(1).chain(arguments.iter().cloned()) {
        let argument = vm.new_string(&argument.to_string_lossy());
        argv.push(vm, argument);
    }
    let argv = vm.new_array(&argv);
    vm.create_data_property(process, "argv", argv)?;
    vm.install_members(process, LAZY_MEMBERS)?;
    Ok(process)
}

const LAZY_MEMBERS: &[Member] = &[
    Member::Accessor("env", |vm, _| Host::once(vm, "env", environment), replace_environment),
    Member::Accessor("exitCode", exit_code, set_exit_code),
    Member::Getter("platform", |vm, _| Ok(vm.intern(std::env::consts::OS).into())),
    Member::Getter("arch", |vm, _| Ok(vm.intern(if cfg!(target_arch = "x86_64") { "x64" } else { "arm64" }).into())),
    Member::Getter("pid", |_, _| Ok(Value::number(std::process::id().into()))),
    Member::Method("uptime", 0, |vm, _| Ok(uptime(vm).into())),
    Member::Getter("stdin", |vm, _| Host::once(vm, "stdin", |vm| stream(vm, &[], std::io::stdin()))),
    Member::Getter("stdout", |vm, _| {
        Host::once(vm, "stdout", |vm| stream(vm, &[("write", write_stdout)], std::io::stdout()))
    }),
    Member::Getter("stderr", |vm, _| {
        Host::once(vm, "stderr", |vm| stream(vm, &[("write", write_stderr)], std::io::stderr()))
    }),
];

fn environment(vm: &mut Vm) -> Result<Value> {
    let variables = vm.new_object();
    for (name, value) in std::env::vars_os() {
        set_text(vm, variables, &name.to_string_lossy(), &value.to_string_lossy())?;
    }
    Ok(variables.into())
}

fn replace_environment(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let process = vm.to_object(call.this)?;
    vm.define_value(process, "env", call.arg(0), Attributes::DEFAULT).map(|()| Value::UNDEFINED)
}

fn stream(vm: &mut Vm, methods: &[(&str, NativeFn)], file: impl IsTerminal + AsRawFd) -> Result<Value> {
    let stream = namespace(vm, methods)?;
    vm.create_data_property(stream, "fd", Value::int(file.as_raw_fd()))?;
    if file.is_terminal() {
        vm.create_data_property(stream, "isTTY", true)?;
    }
    Ok(stream.into())
}

fn chunk(vm: &mut Vm, call: &Call<'_>) -> Result<String> {
    if call.arg(0).cast::<TypedArray>().is_some() {
        return Err(throw_unsupported(vm, "Writing bytes to a stream"));
    }
    if !call.args_from(1).iter().all(|&extra| extra.is_nullish() || names_utf8(extra)) {
        return Err(throw_unsupported(vm, "A callback or an encoding other than UTF-8 in write()"));
    }
    text_argument(vm, call.arg(0), "chunk")
}

fn write_stdout(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = chunk(vm, call)?;
    vm.extension::<Host>().print(vm, &text).map(|()| Value::TRUE)
}

fn write_stderr(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = chunk(vm, call)?;
    vm.extension::<Host>().output.write_script_stderr(&text);
    Ok(Value::TRUE)
}

fn exit_code(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    Ok(vm.extension::<Host>().exit_code.get().map_or(Value::UNDEFINED, Value::int))
}

fn set_exit_code(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let given = call.arg(0);
    let is_numeric = given.is_number() || given.as_string().is_some_and(|text| !text.is_empty());
    let code = match if is_numeric { vm.to_number(given)? } else { f64::NAN } {
        _ if given.is_nullish() => None,
        number if number.fract() == 0.0 => Some(vm.to_int32(number.into())?),
        number if number.is_nan() && !given.is_number() => {
            return Err(throw_wrong_type(vm, given, "code", "of type number"));
        }
        _ => {
            let shown = vm.describe(given);
            let message = format!("The value of \"code\" is out of range. It must be an integer. Received {shown}");
            return Err(throw_coded(vm, Intrinsic::RangeErrorPrototype, "ERR_OUT_OF_RANGE", &message));
        }
    };
    vm.extension::<Host>().exit_code.set(code);
    Ok(Value::UNDEFINED)
}

fn exit(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.arg(0).is_undefined() {
        set_exit_code(vm, call)?;
    }
    Err(vm.terminate(Termination::Exit))
}

/// Seconds and nanoseconds, since the start or since an earlier result.
fn hrtime(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let elapsed = vm.extension::<Host>().clock.0.elapsed();
    let mut time = [elapsed.as_secs() as f64, elapsed.subsec_nanos().into()];
    if !call.arg(0).is_undefined() {
        let earlier =
            call.arg(0).as_object().ok_or_else(|| throw_wrong_type(vm, call.arg(0), "time", "an instance of Array"))?;
        for (index, part) in time.iter_mut().enumerate() {
            let value = vm.get(earlier, index)?;
            *part -= vm.to_number(value)?;
        }
        if time[1] < 0.0 {
            time = [time[0] - 1.0, time[1] + 1e9];
        }
    }
    Ok(vm.new_array(&time.map(Value::number)).into())
}

fn cwd(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    let folder = std::env::current_dir().map_err(|error| vm.throw_error(format!("no working directory: {error}")))?;
    Ok(vm.new_string(&folder.to_string_lossy()).into())
}
