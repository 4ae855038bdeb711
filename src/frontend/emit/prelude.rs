//! What most parts of the emitter name.

pub(super) use super::{Emitter, inputs};
pub(super) use fanjet_runtime::bytecode::{Args, Instr, Label, Reg, Test};
pub(super) use fanjet_runtime::runtime_functions::RuntimeFn;
pub(super) use fanjet_runtime::value::Value;
pub(super) use oxc_span::{GetSpan, SPAN, Span};
