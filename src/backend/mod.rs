//! From a scheduled graph to machine code that the engine can run.
//!
//! `lower` makes Cranelift IR on the engine's thread, the `Assembler` turns that into bytes on any
//! thread, and `CodeMemory` has cranelift-jit install and link them. Code embeds its engine's addresses,
//! so its only relocations are near calls of other code.

mod assembler;
pub mod deopt_table;
mod lower;
mod memory;
mod placement;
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
        let assembler = Assembler::new(None, verify)?;
        let memory = CodeMemory::new(assembler.isa().clone()).ok_or(Bailout("the system has no memory for code"))?;
        Ok(Backend { assembler, memory, trampolines: Trampolines::default() })
    }
}
