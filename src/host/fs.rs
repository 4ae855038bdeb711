//! The primitives under `fs`. Their callers have checked the arguments' types.
//!
//! **Invariant (permission):** whatever changes a path gets it from `writable`, and a script can write to
//! no descriptor but stdout, stderr and those that `open` gave it.

use std::cell::RefCell;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use fanjet_runtime::builtins::binary::{Bytes, array_buffer_from};
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::error::new_error;
use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::object::{create_data_property, new_array, new_object};
use fanjet_runtime::vm::Extension;
use rustc_hash::FxHashMap;

use super::bytes::{bytes_argument, index};
use super::encoding::Encoding;
use super::errors::text_argument;
use super::permission::{LastLink, require_writable};
use super::source::plain_message;
use super::{Host, namespace, set_text};

const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("open", open),
    ("close", close),
    ("read", read),
    ("readAll", read_all),
    ("write", write),
    ("fstat", fstat),
    ("stat", |vm, call| stat(vm, call, "stat", |path| path.metadata())),
    ("lstat", |vm, call| stat(vm, call, "lstat", |path| path.symlink_metadata())),
    ("exists", |vm, call| Ok(Path::new(&text_argument(vm, call.arg(0), "path")?).exists().into())),
    ("access", access),
    ("readdir", readdir),
    ("realpath", |vm, call| follow(vm, call, "realpath", Path::canonicalize)),
    ("readlink", |vm, call| follow(vm, call, "readlink", Path::read_link)),
    ("requireWritable", |vm, call| change(vm, call, "lstat", |_| Ok(()))),
    ("mkdir", |vm, call| {
        change(vm, call, "mkdir", |path| DirBuilder::new().mode(flags(call.arg(1)) as u32).create(path))
    }),
    ("mkdtemp", mkdtemp),
    ("rename", rename),
    ("unlink", |vm, call| change(vm, call, "unlink", |path| fs::remove_file(path))),
    ("rmdir", |vm, call| change(vm, call, "rmdir", |path| fs::remove_dir(path))),
    // It follows no link.
    ("removeTree", |vm, call| change(vm, call, "rm", |path| fs::remove_dir_all(path))),
];

macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i32)),*] };
}

const CONSTANTS: &[(&str, i32)] = named!(
    O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_TRUNC O_APPEND O_SYNC O_DIRECTORY O_NOFOLLOW O_NONBLOCK
    S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK
);

const ERROR_CODES: &[(&str, i32)] = named!(
    EACCES EAGAIN EBADF EBUSY EEXIST EFBIG EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENFILE ENOENT ENOMEM ENOSPC
    ENOTDIR ENOTEMPTY ENXIO EPERM EPIPE EROFS ESPIPE ETXTBSY EXDEV
);

pub(super) fn primitives(vm: &mut Vm) -> Result<Value> {
    let (module, constants) = (namespace(vm, PRIMITIVES, &[])?, new_object(vm));
    for &(name, number) in CONSTANTS {
        create_data_property(vm, constants, name, number)?;
    }
    create_data_property(vm, module, "constants", constants)?;
    Ok(module.into())
}

/// The script's descriptors. The engine's own are out of its reach.
struct OpenFiles(RefCell<FxHashMap<RawFd, Rc<File>>>);

impl Default for OpenFiles {
    fn default() -> OpenFiles {
        let mut files = FxHashMap::default();
        for standard in [io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()] {
            if let Ok(copy) = standard.try_clone_to_owned() {
                files.insert(standard.as_raw_fd(), Rc::new(copy.into()));
            }
        }
        OpenFiles(RefCell::new(files))
    }
}

impl Trace for OpenFiles {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for OpenFiles {}

fn flags(value: Value) -> i32 {
    index(value) as i32
}

/// The file of the first argument.
fn file(vm: &mut Vm, call: &Call<'_>, name: &str) -> Result<Rc<File>> {
    let file = vm.extension::<OpenFiles>().0.borrow().get(&flags(call.arg(0))).cloned();
    file.ok_or_else(|| throw_bad_descriptor(vm, name))
}

fn writable(vm: &mut Vm, path: Value, name: &str, last: LastLink) -> Result<String> {
    let path = text_argument(vm, path, "path")?;
    require_writable(vm, name, &path, last)?;
    Ok(path)
}

/// Makes or removes the folder entry that the first argument names.
fn change(vm: &mut Vm, call: &Call<'_>, name: &str, work: impl FnOnce(&str) -> io::Result<()>) -> Result<Value> {
    let path = writable(vm, call.arg(0), name, LastLink::Keep)?;
    work(&path).map_err(|error| throw_io(vm, &error, name, &[&path]))?;
    Ok(Value::UNDEFINED)
}

/// `(path, flags, mode)`.
fn open(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (bits, mode) = (flags(call.arg(1)), flags(call.arg(2)) as u32);
    let path = if bits & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) == libc::O_RDONLY {
        text_argument(vm, call.arg(0), "path")?
    } else {
        writable(vm, call.arg(0), "open", LastLink::Follow)?
    };
    let (files, access) = (vm.extension::<OpenFiles>(), bits & libc::O_ACCMODE);
    let mut options = OpenOptions::new();
    options.read(access != libc::O_WRONLY).write(access != libc::O_RDONLY).custom_flags(bits).mode(mode);
    let file = options.open(&path).map_err(|error| throw_io(vm, &error, "open", &[&path]))?;
    let fd = file.as_raw_fd();
    files.0.borrow_mut().insert(fd, Rc::new(file));
    Ok(Value::int(fd))
}

fn close(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    file(vm, call, "close")?;
    vm.extension::<OpenFiles>().0.borrow_mut().remove(&flags(call.arg(0)));
    Ok(Value::UNDEFINED)
}

/// The arguments of `(fd, buffer, offset, length, position)`, where -1 is the file's own position.
fn transfer(vm: &mut Vm, call: &Call<'_>, name: &str) -> Result<(Rc<File>, Bytes, Option<u64>)> {
    let view = bytes_argument(vm, call.arg(1))?.part(index(call.arg(2)), index(call.arg(3)));
    let position = call.arg(4).as_number().filter(|&position| position >= 0.0).map(|position| position as u64);
    Ok((file(vm, call, name)?, view, position))
}

/// Repeats a read that a signal cut short, or that found a non-blocking pipe empty.
fn read_patiently<T>(vm: &mut Vm, mut read: impl FnMut() -> io::Result<T>) -> Result<T> {
    // A prompt has to be seen before its answer is awaited.
    vm.extension::<Host>().output.flush();
    loop {
        vm.poll()?;
        match read() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(1)),
            result => return result.map_err(|error| throw_io(vm, &error, "read", &[])),
        }
    }
}

fn read(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (file, target, position) = transfer(vm, call, "read")?;
    let mut bytes = vec![0; target.len()];
    let count = read_patiently(vm, || match position {
        Some(position) => file.read_at(&mut bytes, position),
        None => (&*file).read(&mut bytes),
    })?;
    Ok(target.write(0, &bytes[..count]).into())
}

/// `(fd, encoding)`: the rest of the file as text, or without an encoding as an `ArrayBuffer`.
fn read_all(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    // A device may never end, so the limits are checked this often.
    const STEP: usize = 8 << 20;
    let file = file(vm, call, "read")?;
    let mut bytes = Vec::with_capacity(file.metadata().map_or(0, |metadata| STEP.min(metadata.len() as usize)));
    while read_patiently(vm, || (&*file).take(STEP as u64).read_to_end(&mut bytes))? == STEP {
        vm.reserve(bytes.len())?;
    }
    if call.arg(1).is_undefined() {
        bytes.shrink_to_fit();
        return Ok(array_buffer_from(vm, bytes)?.into());
    }
    Encoding::of(vm, call.arg(1))?.decode(vm, &bytes)
}

fn write(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (file, source, position) = transfer(vm, call, "write")?;
    let (bytes, host) = (source.to_vec(), vm.extension::<Host>());
    match (flags(call.arg(0)), position) {
        // Stdin may be a file that is open for writing too.
        (libc::STDIN_FILENO, _) => return Err(throw_bad_descriptor(vm, "write")),
        (libc::STDOUT_FILENO, _) => host.print(vm, &bytes)?,
        (libc::STDERR_FILENO, _) => host.output.write_script_stderr(&bytes),
        (_, Some(position)) => {
            file.write_all_at(&bytes, position).map_err(|error| throw_io(vm, &error, "write", &[]))?
        }
        (_, None) => (&*file).write_all(&bytes).map_err(|error| throw_io(vm, &error, "write", &[]))?,
    }
    Ok(bytes.len().into())
}

fn fstat(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let metadata = file(vm, call, "fstat")?.metadata().map_err(|error| throw_io(vm, &error, "fstat", &[]))?;
    Ok(stat_numbers(vm, &metadata))
}

/// `(path, may be absent)`.
fn stat(vm: &mut Vm, call: &Call<'_>, name: &str, ask: fn(&Path) -> io::Result<Metadata>) -> Result<Value> {
    let path = text_argument(vm, call.arg(0), "path")?;
    let is_absent = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    match ask(Path::new(&path)) {
        Ok(metadata) => Ok(stat_numbers(vm, &metadata)),
        Err(error) if call.arg(1) == Value::TRUE && is_absent(&error) => Ok(Value::UNDEFINED),
        Err(error) => Err(throw_io(vm, &error, name, &[&path])),
    }
}

/// What the constructor of `Stats` takes.
fn stat_numbers(vm: &mut Vm, it: &Metadata) -> Value {
    let (mode, uid, gid) = (it.mode().into(), it.uid().into(), it.gid().into());
    let counts = [it.dev(), mode, it.nlink(), uid, gid, it.rdev(), it.blksize(), it.ino(), it.size(), it.blocks()];
    let birth = it.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let birth = (birth.as_secs() as i64, birth.subsec_nanos().into());
    let times = [(it.atime(), it.atime_nsec()), (it.mtime(), it.mtime_nsec()), (it.ctime(), it.ctime_nsec()), birth];
    let times = times.map(|(seconds, nanoseconds)| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6);
    let numbers: Vec<Value> = counts.map(|count| count as f64).into_iter().chain(times).map(Value::number).collect();
    new_array(vm, &numbers).into()
}

/// `(path, mode)`.
#[allow(unsafe_code)]
fn access(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let path = text_argument(vm, call.arg(0), "path")?;
    let terminated = format!("{path}\0");
    // SAFETY: the path ends in a NUL, and is only read.
    if unsafe { libc::access(terminated.as_ptr().cast(), flags(call.arg(1))) } != 0 {
        return Err(throw_io(vm, &io::Error::last_os_error(), "access", &[&path]));
    }
    Ok(Value::UNDEFINED)
}

/// `(path)`: pairs of a name and the type bits of a mode, sorted.
fn readdir(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let path = text_argument(vm, call.arg(0), "path")?;
    let entries = fs::read_dir(&path).and_then(Iterator::collect);
    let mut entries: Vec<fs::DirEntry> = entries.map_err(|error| throw_io(vm, &error, "scandir", &[&path]))?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut pairs = ValueList::new();
    for entry in entries {
        let mode = match entry.file_type() {
            Ok(kind) if kind.is_file() => libc::S_IFREG,
            Ok(kind) if kind.is_dir() => libc::S_IFDIR,
            _ => entry.metadata().map_or(0, |metadata| metadata.mode() as libc::mode_t),
        };
        let name = new_string(vm, &entry.file_name().to_string_lossy());
        let pair = new_array(vm, &[name.into(), Value::int(mode as i32)]);
        pairs.push(vm, pair);
    }
    Ok(new_array(vm, &pairs).into())
}

fn follow(vm: &mut Vm, call: &Call<'_>, name: &str, ask: fn(&Path) -> io::Result<PathBuf>) -> Result<Value> {
    let path = text_argument(vm, call.arg(0), "path")?;
    let target = ask(Path::new(&path)).map_err(|error| throw_io(vm, &error, name, &[&path]))?;
    Ok(new_string(vm, &target.to_string_lossy()).into())
}

/// `(prefix)`.
fn mkdtemp(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let prefix = text_argument(vm, call.arg(0), "prefix")?;
    loop {
        let mut random = [0; 6];
        super::system::fill_random(vm, &mut random)?;
        let suffix = String::from_iter(random.map(|byte| char::from(LETTERS[usize::from(byte) % LETTERS.len()])));
        let name = new_string(vm, &format!("{prefix}{suffix}")).into();
        let path = writable(vm, name, "mkdtemp", LastLink::Keep)?;
        match DirBuilder::new().mode(0o700).create(path) {
            Ok(()) => return Ok(name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => vm.poll()?,
            Err(error) => return Err(throw_io(vm, &error, "mkdtemp", &[&format!("{prefix}XXXXXX")])),
        }
    }
}

/// `(from, to)`.
fn rename(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let from = writable(vm, call.arg(0), "rename", LastLink::Keep)?;
    let to = writable(vm, call.arg(1), "rename", LastLink::Keep)?;
    fs::rename(&from, &to).map_err(|error| throw_io(vm, &error, "rename", &[&from, &to]))?;
    Ok(Value::UNDEFINED)
}

fn throw_bad_descriptor(vm: &mut Vm, name: &str) -> Thrown {
    throw_io(vm, &io::Error::from_raw_os_error(libc::EBADF), name, &[])
}

/// The error of a system call on no, one or two paths.
pub(super) fn throw_io(vm: &mut Vm, error: &io::Error, name: &str, paths: &[&str]) -> Thrown {
    let number = error.raw_os_error().unwrap_or(libc::EINVAL);
    let code = ERROR_CODES.iter().find(|&&(_, known)| known == number).map_or("UNKNOWN", |&(code, _)| code);
    // Where node's wording is not the system's.
    let message = match number {
        libc::EEXIST => "file already exists",
        libc::EISDIR => "illegal operation on a directory",
        libc::ELOOP => "too many symbolic links encountered",
        libc::ENAMETOOLONG => "name too long",
        libc::EXDEV => "cross-device link not permitted",
        _ => &plain_message(error),
    };
    let subject = if paths.is_empty() { String::new() } else { format!(" '{}'", paths.join("' -> '")) };
    let error = new_error(vm, Intrinsic::ErrorPrototype, &format!("{code}: {message}, {name}{subject}"));
    let mut describe = || {
        create_data_property(vm, error, "errno", -number)?;
        for (key, text) in ["code", "syscall", "path", "dest"].iter().zip([code, name].iter().chain(paths)) {
            set_text(vm, error, key, text)?;
        }
        Ok(())
    };
    match describe() {
        Ok(()) => vm.throw(error),
        Err(thrown) => thrown,
    }
}
