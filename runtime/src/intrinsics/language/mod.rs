//! The runtime functions that bytecode calls for the rarer parts of the language.

pub(super) mod definitions;
pub mod generator;
pub(super) mod iteration;
pub(super) mod properties;
pub(super) mod variables;

pub use definitions::MethodKind;
pub use variables::GlobalKind;

use crate::heap::{CellType, Gc};
use crate::script::Location;
use crate::value::Value;
use crate::vm::{Thrown, Vm};

/// An argument whose type the front end guarantees.
fn trusted<T: CellType>(value: Value) -> Gc<T> {
    value.cast().expect("bytecode gives runtime functions the types that they list")
}

impl Vm {
    /// Throws an early error, whose place is in source that never ran.
    pub fn throw_syntax_error_at(&mut self, message: &str, _location: Location) -> Thrown {
        self.throw_syntax_error(message)
    }
}
