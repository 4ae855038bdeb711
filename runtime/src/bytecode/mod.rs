//! Register bytecode: what the front end makes, the interpreter runs and the compiler reads.
//!
//! ```text
//! r0 CALLEE │ r1 CONTEXT │ r2 NEW_TARGET │ r3 THIS │ parameters… │ locals and temporaries…
//! ```
//!
//! Missing parameters and all locals start as `undefined`. In a derived constructor `THIS` starts
//! as the hole; for any other constructor the caller allocates it, and substitutes it for a
//! result that is not an object. The current context is an ordinary register, so a handler or a
//! jump out of a scope restores it with `Move` or `PopContext`.

mod forms;
mod instr;
mod listing;

use std::ops::Range;

pub use forms::{BinaryForm, BranchForm, Rhs};
pub use instr::{Instr, Operand};

use crate::function::FunctionInfo;
use crate::heap::{Gc, Trace, Tracer};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    pub const CALLEE: Reg = Reg(0);
    pub const CONTEXT: Reg = Reg(1);
    pub const NEW_TARGET: Reg = Reg(2);
    pub const THIS: Reg = Reg(3);
    pub const FIRST_PARAMETER: Reg = Reg(4);

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Args {
    pub first: Reg,
    pub count: u16,
}

impl Args {
    pub fn regs(self) -> impl ExactSizeIterator<Item = Reg> {
        (self.first.0..self.first.0 + self.count).map(Reg)
    }
}

/// The index of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// An index into `Bytecode::constants`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Const(pub u32);

/// The index of an inline cache. Each belongs to one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site(pub u32);

/// An index into `Bytecode::tables`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContextKind {
    Function,
    Block,
    Catch,
    /// The outermost scope of a script or module.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum CompareOp {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    StrictEqual,
}

/// A question about one value that runs no JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Test {
    Truthy,
    Undefined,
    Null,
    Nullish,
    Hole,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    /// `typeof x === "function"`.
    Callable,
    /// `typeof x === "object"`.
    TypeofObject,
    /// Any object, functions included.
    Object,
    Array,
    /// An array that iterates as the standard's iterator would, so that counting up to its
    /// `length` can stand in for the protocol.
    PlainArray,
}

impl Test {
    /// The test for a result of `typeof`.
    pub fn of_typeof(name: &str) -> Option<Test> {
        Some(match name {
            "undefined" => Test::Undefined,
            "boolean" => Test::Boolean,
            "number" => Test::Number,
            "string" => Test::String,
            "symbol" => Test::Symbol,
            "bigint" => Test::BigInt,
            "function" => Test::Callable,
            "object" => Test::TypeofObject,
            _ => return None,
        })
    }
}

/// Instructions in `range` that throw continue at `target`, with the exception in `exception`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub range: Range<u32>,
    pub target: Label,
    pub exception: Reg,
}

/// `targets[i]` handles the value `first + i`.
#[derive(Clone, Debug)]
pub struct JumpTable {
    pub first: i32,
    pub targets: Vec<Label>,
}

#[derive(Default)]
pub struct Bytecode {
    pub code: Vec<Instr>,
    pub register_count: u16,
    pub site_count: u32,
    pub constants: Vec<Value>,
    pub functions: Vec<Gc<FunctionInfo>>,
    /// Innermost first. A handler's target follows its range, outside any loop inside the range.
    pub handlers: Vec<Handler>,
    pub tables: Vec<JumpTable>,
    /// The source byte offset of each instruction.
    pub positions: Vec<u32>,
    /// For calls and constructions, what an error message calls the callee. Sorted by instruction.
    pub culprits: Vec<(u32, Box<str>)>,
    /// The instructions that are strict in a sloppy function: those that define its classes.
    pub strict_ranges: Vec<Range<u32>>,
}

impl Bytecode {
    pub fn constant(&self, index: Const) -> Value {
        self.constants[index.0 as usize]
    }

    /// Roughly.
    pub fn outside_bytes(&self) -> usize {
        self.code.capacity() * (size_of::<Instr>() + 4) + 8 * self.constants.len() + 48 * self.culprits.len() + 256
    }

    pub fn handler_at(&self, pc: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.range.contains(&pc))
    }

    /// Whether the function reads arguments beyond its parameters.
    pub fn reads_all_arguments(&self) -> bool {
        let reads = |instr: &Instr| matches!(instr, Instr::CreateArguments { .. } | Instr::CreateRest { .. });
        self.code.iter().any(reads)
    }
}

impl Trace for Bytecode {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.constants);
        for &function in &self.functions {
            tracer.mark(function);
        }
    }
}
