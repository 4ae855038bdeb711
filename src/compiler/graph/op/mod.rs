//! Operators: their table, its columns, and the parameters that they take.

mod condition;
mod generic;
mod row;
mod table;

use fanjet_runtime::bytecode::Reg;

use super::memory::Rep;
pub use condition::{Condition, DeoptReason};
pub use generic::Generic;
use row::Row;
pub use row::{Edges, Input, Memory, Output};
pub use table::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Callee,
    This,
    /// `undefined` unless the caller passed one.
    NewTarget,
    /// `undefined` if it is missing.
    Argument(u16),
    /// An argument as a typed entry receives it.
    Typed(u16, Rep),
    /// A register of the interpreter frame that on-stack replacement takes over.
    Osr(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// These two are integers when the node is; the rest take a float64 and give one.
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// `operators::round`.
    Round,
    Fround,
}

/// A pure function of float64s in the runtime, such as `Math.sin`.
#[derive(Clone, Copy, Debug)]
pub enum MathFn {
    Unary(&'static str, extern "C" fn(f64) -> f64),
    Binary(&'static str, extern "C" fn(f64, f64) -> f64),
}

impl MathFn {
    pub fn name(self) -> &'static str {
        let (MathFn::Unary(name, _) | MathFn::Binary(name, _)) = self;
        name
    }
}

impl PartialEq for MathFn {
    fn eq(&self, other: &MathFn) -> bool {
        self.name() == other.name()
    }
}

impl Eq for MathFn {}

impl std::hash::Hash for MathFn {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}
