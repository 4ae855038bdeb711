//! Where a script may write: the folders of `--allow-fs-write`.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use fanjet_runtime::error::new_error;
use fanjet_runtime::heap::{Trace, Tracer};
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::vm::{Extension, Result, Thrown, Vm};

use super::fs::throw_io;
use super::set_text;

/// As in Linux.
const MOST_LINKS: u32 = 40;

/// The real paths of the folders. They are fixed before the script runs, so it cannot redirect one.
#[derive(Default)]
struct Permitted(RefCell<Vec<PathBuf>>);

impl Trace for Permitted {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for Permitted {}

/// What an operation does with a symbolic link at the end of its path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LastLink {
    Follow,
    Keep,
}

/// Opens these folders, which need not exist yet. `*` stands for everywhere.
pub(crate) fn allow_writes(vm: &mut Vm, folders: &[OsString]) {
    let permitted = vm.extension::<Permitted>();
    for folder in folders.iter().filter(|folder| !folder.is_empty()).map(Path::new) {
        let folder = match folder.file_name() {
            _ if folder == "*" => Path::new("/"),
            Some(name) if name == "*" => folder.parent().unwrap_or(folder),
            _ => folder,
        };
        // A path that leads nowhere opens nothing.
        permitted.0.borrow_mut().extend(destination(folder, LastLink::Follow));
    }
}

/// Throws unless `call` on this path can only change what is in a permitted folder.
pub(super) fn require_writable(vm: &mut Vm, call: &str, path: &str, last: LastLink) -> Result<()> {
    let permitted = vm.extension::<Permitted>();
    let folders = permitted.0.borrow();
    if folders.is_empty() {
        return Err(throw_denied(vm, path));
    }
    // With such an ending some calls follow a link and some do not, so both places must be permitted.
    let is_ambiguous = path.ends_with('/') || path.ends_with("/.");
    for last in if is_ambiguous { &[LastLink::Follow, LastLink::Keep] } else { std::slice::from_ref(&last) } {
        let real = destination(Path::new(path), *last).map_err(|error| throw_io(vm, &error, call, &[path]))?;
        if !folders.iter().any(|folder| real.starts_with(folder)) {
            return Err(throw_denied(vm, path));
        }
    }
    Ok(())
}

/// Where a path leads. Unlike `canonicalize`, this also tells for what does not exist, and for a dangling link.
fn destination(path: &Path, last: LastLink) -> io::Result<PathBuf> {
    let mut place = if path.is_absolute() { PathBuf::new() } else { std::env::current_dir()? };
    walk(&mut place, path, last, &mut 0)?;
    Ok(place)
}

fn walk(place: &mut PathBuf, path: &Path, last: LastLink, links: &mut u32) -> io::Result<()> {
    let mut steps = path.components().filter(|&step| step != Component::CurDir).peekable();
    while let Some(step) = steps.next() {
        if step == Component::ParentDir {
            place.pop();
            continue;
        }
        place.push(step);
        if steps.peek().is_none() && last == LastLink::Keep {
            break;
        }
        match place.read_link() {
            Ok(_) if *links == MOST_LINKS => return Err(io::Error::from_raw_os_error(libc::ELOOP)),
            Ok(target) => {
                *links += 1;
                place.pop();
                walk(place, &target, LastLink::Follow, links)?;
            }
            Err(error) => match error.kind() {
                ErrorKind::InvalidInput | ErrorKind::NotFound | ErrorKind::NotADirectory => {}
                // It may be a link for all we know.
                _ => return Err(error),
            },
        }
    }
    Ok(())
}

fn throw_denied(vm: &mut Vm, path: &str) -> Thrown {
    let message = "Access to this API has been restricted. Use --allow-fs-write to manage permissions.";
    let error = new_error(vm, Intrinsic::ErrorPrototype, message);
    for (name, text) in [("code", "ERR_ACCESS_DENIED"), ("permission", "FileSystemWrite"), ("resource", path)] {
        if let Err(thrown) = set_text(vm, error, name, text) {
            return thrown;
        }
    }
    vm.throw(error)
}
