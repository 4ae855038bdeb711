//! What nearly every built-in and runtime function names.

pub use crate::call::Call;
pub use crate::conversions::{to_object, to_string};
pub use crate::heap::Gc;
pub use crate::intrinsic::Intrinsic;
pub use crate::key::Key;
pub use crate::object::{Array, Attributes, Class, Object, ValueList};
pub use crate::realm::{Member, Shape, Spec, known};
pub use crate::runtime_functions::RuntimeFn;
pub use crate::string::{JsString, Units, new_string};
pub use crate::value::Value;
pub use crate::vm::{Result, Thrown, Vm};
