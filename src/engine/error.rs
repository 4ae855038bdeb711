//! What can go wrong, as plain data that can cross threads.

use std::fmt;
use std::sync::Arc;

use fanjet_runtime::conversions::to_string;
use fanjet_runtime::interpreter::throw_location;
use fanjet_runtime::object::get_value;
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::{self, Vm};

/// The result of anything that an [`Engine`](crate::Engine) does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The script threw or has a syntax error, or the error is from [`Error::new`].
    Exception,
    /// An [`Interrupter`](crate::Interrupter) stopped the script.
    Interrupted,
    /// See [`Limits::time`](crate::Limits::time).
    TimeLimit,
    /// See [`Limits::heap`](crate::Limits::heap).
    HeapLimit,
    /// Rust code that the engine called has panicked.
    Panic,
    /// A [`Value`](crate::Value) was given to an engine that did not make it.
    ForeignValue,
    /// A value does not fit the type that it was converted to.
    Conversion,
    /// The system refused memory or a thread, or a running engine was entered from another's stack.
    System,
    /// The engine, a slice or a class's value was asked for while the host already had it on loan.
    Borrowed,
}

/// An exception, a limit or a misuse. It displays as its message, such as `TypeError: f is not a function`.
///
/// It holds nothing of the engine, so it is `Send` and `Sync`. The wording of messages and stacks may change in any
/// release: tell errors apart by [`kind`](Error::kind).
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    location: Option<String>,
    stack: Option<String>,
}

impl Error {
    /// An error for a callback to return. The script sees an `Error` with this message.
    pub fn new(message: impl fmt::Display) -> Error {
        Error::of(ErrorKind::Exception, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where an exception came from, as `file:line:column`.
    pub fn location(&self) -> Option<&str> {
        self.0.location.as_deref()
    }

    /// The `stack` property of what was thrown: its message, then a line for each frame.
    pub fn stack(&self) -> Option<&str> {
        self.0.stack.as_deref()
    }

    pub(super) fn of(kind: ErrorKind, message: impl fmt::Display) -> Error {
        Error(Arc::new(Details { kind, message: message.to_string(), location: None, stack: None }))
    }

    /// This may run the script's `toString`, so it fails if the script is terminated meanwhile.
    pub(super) fn from_exception(vm: &mut Vm, exception: Raw) -> vm::Result<Error> {
        let location = throw_location(vm).map(|location| location.to_string());
        let message = match to_string(vm, exception) {
            Ok(text) => text.to_string(),
            Err(thrown) => vm.catch(thrown).map(|_| vm.describe(exception))?,
        };
        let stack = get_value(vm, exception, "stack").or_else(|thrown| vm.catch(thrown).map(|_| Raw::UNDEFINED))?;
        let stack = stack.as_string().map(|stack| stack.to_string());
        Ok(Error(Arc::new(Details { kind: ErrorKind::Exception, message, location, stack })))
    }

    /// Whether one is a clone of the other.
    pub(super) fn is(&self, other: &Error) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Error {
        Error::of(ErrorKind::Conversion, message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Error {
        Error::of(ErrorKind::Conversion, message)
    }
}
