//! What most parts of the lowering name.

pub(super) use super::Lowering;
pub(super) use crate::compiler::graph::memory::Rep;
pub(super) use crate::compiler::graph::types::Kinds;
pub(super) use crate::compiler::graph::{NodeId, Op};
pub(super) use cranelift_codegen::ir::condcodes::IntCC;
pub(super) use cranelift_codegen::ir::types::{F64, I8, I32, I64};
pub(super) use cranelift_codegen::ir::{Block, InstBuilder, Value as Ssa};
pub(super) use fanjet_runtime::runtime_functions::RuntimeFn;
pub(super) use fanjet_runtime::value::Value;
