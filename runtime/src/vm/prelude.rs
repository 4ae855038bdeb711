//! What every floor from strings and keys upward names.

pub(crate) use crate::heap::Gc;
pub(crate) use crate::key::Key;
pub(crate) use crate::value::Value;
pub(crate) use crate::vm::{Result, Thrown, Vm};
