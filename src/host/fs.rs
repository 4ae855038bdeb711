//! The `fs` module, which only reads.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use fanjet_runtime::call::{Call, NativeFn};
use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::string::MAX_STRING_LENGTH;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};

use super::errors::{text_argument, throw_unsupported};
use super::source::plain_message;
use super::{Host, set_text};

pub(super) const METHODS: &[(&str, NativeFn)] = &[("readFileSync", read_file_sync)];

pub(super) fn names_utf8(encoding: Value) -> bool {
    encoding.as_string().is_some_and(|name| matches!(&*name.to_string().to_lowercase(), "utf8" | "utf-8"))
}

fn read_file_sync(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let encoding = if call.arg(1).is_object() { vm.get_value(call.arg(1), "encoding")? } else { call.arg(1) };
    if !names_utf8(encoding) {
        return Err(throw_unsupported(vm, "fs.readFileSync without the encoding \"utf8\""));
    }
    let file: Box<dyn Read> = if call.arg(0).as_exact_int() == Some(0) {
        Box::new(io::stdin())
    } else {
        let path = text_argument(vm, call.arg(0), "path")?;
        Box::new(File::open(&path).map_err(|error| throw_io(vm, &error, "open", Some(&path)))?)
    };
    // A prompt has to be seen before its answer is awaited.
    vm.extension::<Host>().output.flush();
    let mut bytes = Vec::new();
    file.take(MAX_STRING_LENGTH as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| throw_io(vm, &error, "read", None))?;
    if bytes.len() > MAX_STRING_LENGTH {
        return Err(vm.throw_string_too_long());
    }
    vm.reserve(bytes.len())?;
    Ok(vm.new_string(&String::from_utf8_lossy(&bytes)).into())
}

fn throw_io(vm: &mut Vm, error: &io::Error, operation: &str, path: Option<&str>) -> Thrown {
    let (code, message) = match error.kind() {
        ErrorKind::NotFound => ("ENOENT", plain_message(error)),
        ErrorKind::PermissionDenied => ("EACCES", plain_message(error)),
        ErrorKind::NotADirectory => ("ENOTDIR", plain_message(error)),
        ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory".to_owned()),
        _ => ("EIO", plain_message(error)),
    };
    let subject = path.map(|path| format!(" '{path}'")).unwrap_or_default();
    let thrown = vm.new_error(Intrinsic::ErrorPrototype, &format!("{code}: {message}, {operation}{subject}"));
    let mut texts = [("code", code), ("syscall", operation)].into_iter().chain(path.map(|path| ("path", path)));
    vm.create_data_property(thrown, "errno", Value::int(-error.raw_os_error().unwrap_or(libc::EIO)))
        .and_then(|()| texts.try_for_each(|(name, text)| set_text(vm, thrown, name, text)))
        .err()
        .unwrap_or_else(|| vm.throw(thrown))
}
