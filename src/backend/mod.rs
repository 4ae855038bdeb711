//! From a scheduled graph to machine code that the engine can run.
//!
//! `lower` makes Cranelift IR on the engine's thread, the `Assembler` turns that into bytes on any
//! thread, and `CodeMemory` makes them executable. Code embeds its engine's addresses, so it has
//! no relocations.

mod assembler;
pub mod deopt_table;
mod helpers;
mod lower;
mod memory;
mod relayout;
mod trampolines;

use std::rc::Rc;

pub use assembler::{Assembler, Assembly};
pub use lower::{Environment, Site};
pub use memory::{CodeMemory, Executable};
use trampolines::Trampolines;

use crate::compiler::Bailout;

/// One engine's code generator.
pub struct Backend {
    pub assembler: Assembler,
    pub memory: Rc<CodeMemory>,
    trampolines: Trampolines,
}

impl Backend {
    pub fn new(verify: bool) -> Result<Backend, Bailout> {
        let memory = CodeMemory::new().ok_or(Bailout("the system has no memory for code"))?;
        Ok(Backend { assembler: Assembler::new(None, verify)?, memory, trampolines: Trampolines::default() })
    }
}
