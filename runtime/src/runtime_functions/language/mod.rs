//! The runtime functions that bytecode calls for the rarer parts of the language.

pub(super) mod asynchronous;
pub(super) mod definitions;
pub mod generator;
pub(super) mod iteration;
pub(crate) mod properties;
pub(super) mod variables;

pub use definitions::{MethodKind, function_name, new_template_object};
pub use variables::GlobalKind;

use crate::heap::{Gc, HeapType};
use crate::value::Value;

/// An argument whose type the front end guarantees.
fn trusted<T: HeapType>(value: Value) -> Gc<T> {
    value.cast().expect("bytecode gives runtime functions the types that they list")
}
