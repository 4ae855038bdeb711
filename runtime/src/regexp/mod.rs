//! The regular-expression engine. `builtins/regexp` is what scripts see of it.
//!
//! ```text
//! source ─syntax─▶ oxc's tree ─tree─▶ Node ─emit─▶ Program ─┬─▶ interpreter   cold, or remembering
//!                                                           └─▶ machine code  hot, through `Tiers`
//! ```
//!
//! `search` drives a match: the `scanner` finds where one could start, and a matcher tries there.

mod alternatives;
mod case;
mod classes;
mod emit;
mod flags;
mod found;
mod interpreter;
pub mod machine;
mod memory;
pub mod peek;
pub mod program;
mod properties;
mod scanner;
mod search;
pub mod set;
mod spelling;
mod syntax;
mod text;
mod tree;

pub use flags::Flags;
pub use found::{Found, UNSET};
pub use search::{Pattern, Workspace};
pub use syntax::check;
