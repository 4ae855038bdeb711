//! What most parts of the graph builder name.

pub(super) use super::builtins::Reduced;
pub(super) use super::calls::Invocation;
pub(super) use super::environment::Outcomes;
pub(super) use super::instructions::Values;
pub(super) use super::speculation::Trust;
pub(super) use super::{Builder, Flow};
pub(super) use crate::compiler::graph::memory::{Access, Storage};
pub(super) use crate::compiler::graph::op::{Condition, Generic};
pub(super) use crate::compiler::graph::types::{Kinds, Type};
pub(super) use crate::compiler::graph::{NodeId, Op};
pub(super) use crate::options::Pass;
pub(super) use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Instr, Reg, Site, Test};
pub(super) use fanjet_runtime::feedback::Hint;
pub(super) use fanjet_runtime::function::FeedbackCell;
pub(super) use fanjet_runtime::heap::Gc;
pub(super) use fanjet_runtime::key::Key;
pub(super) use fanjet_runtime::object::{Class, Map};
pub(super) use fanjet_runtime::runtime_functions::RuntimeFn;
pub(super) use fanjet_runtime::value::Value;
