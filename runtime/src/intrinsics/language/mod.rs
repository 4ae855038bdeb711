//! The runtime functions that bytecode calls for the rarer parts of the language.

pub(super) mod definitions;
pub mod generator;
pub(super) mod iteration;
pub(crate) mod properties;
pub(super) mod variables;

pub use definitions::MethodKind;
pub use variables::GlobalKind;

use crate::heap::{CellType, Gc};
use crate::value::Value;

/// An argument whose type the front end guarantees.
fn trusted<T: CellType>(value: Value) -> Gc<T> {
    value.cast().expect("bytecode gives runtime functions the types that they list")
}
