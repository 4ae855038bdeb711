//! Runtime functions: what bytecode, built-ins written in JavaScript and machine code call in Rust.
//!
//! `table` has one row for each, and for each built-in that the optimizer knows.

mod collections;
mod conformance;
mod define;
pub mod language;
mod machine;
mod natives;
mod signature;
mod table;

pub(crate) use machine::with_arguments;
pub use signature::ValueType;
pub use table::RuntimeFn;

/// Who may call a runtime function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Bytecode, and self-hosted built-ins as `$Name(…)`.
    Engine,
    /// Those, and scripts as `%Name(…)` under `--allow-natives-syntax`.
    Natives,
    /// Optimized code, in place of the built-in with this id. It is the built-in's direct entry, which takes
    /// the receiver and then the arguments once the code has checked their types.
    Builtin,
    /// Only machine code.
    Machine,
}

/// What the optimizer must assume of a runtime function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// It may allocate or throw. It runs no JavaScript, breaks no assumption, and changes no field,
    /// element or map that optimized code can read.
    Reads,
    Anything,
    /// It always throws.
    Throws,
}

impl RuntimeFn {
    pub fn effects(self) -> Effects {
        self.signature().map_or(Effects::Reads, |signature| signature.effects)
    }

    pub fn audience(self) -> Audience {
        self.signature().map_or(Audience::Machine, |signature| signature.audience)
    }
}

/// What a row says of a function that takes a realm and may throw.
#[derive(Clone, Copy)]
pub struct Signature {
    /// Empty for `Audience::Machine`, whose callers pass raw words.
    pub parameters: &'static [ValueType],
    pub result: ValueType,
    pub audience: Audience,
    pub effects: Effects,
}
