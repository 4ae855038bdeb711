//! Machine code that is no JavaScript function's, such as a regular expression's. It assumes nothing of the heap.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_codegen::ir;
use cranelift_codegen::isa::TargetIsa;

use super::Jit;
use super::worker::Ticket;
use crate::backend::{CodeMemory, Executable};
use crate::inspect::{Event, Inspector};
use crate::options::JitMode;

/// Dropping it cancels the compile, or frees the code.
pub struct Routine {
    name: String,
    ticket: Ticket,
    /// `None` inside if it could not be compiled or installed.
    code: OnceCell<Option<Executable>>,
    memory: Rc<CodeMemory>,
    inspector: Rc<Inspector>,
}

impl Jit {
    /// `build` runs on the compile thread, or at once in the synchronous modes. `name` is for profilers.
    pub fn compile_routine(
        &self,
        name: String,
        build: impl FnOnce(&dyn TargetIsa) -> ir::Function + Send + 'static,
    ) -> Option<Routine> {
        if self.options.jit == JitMode::Off {
            return None;
        }
        let backend = self.backend().ok()?;
        let ticket = self.submit(backend, Box::new(build), self.options.jit == JitMode::Default);
        let (memory, inspector) = (backend.memory.clone(), self.inspector.clone());
        Some(Routine { name, ticket, code: OnceCell::new(), memory, inspector })
    }
}

impl Routine {
    /// Where the code starts, once it is ready. This installs it when it has arrived.
    pub fn address(&self) -> Option<usize> {
        if self.code.get().is_none() {
            let finished = self.ticket.take()?;
            self.code.get_or_init(|| {
                let assembly = finished.assembly.ok()?;
                let code = self.memory.install(&assembly).ok()?;
                let (address, size) = (code.address(), assembly.bytes.len());
                self.inspector.observe(Event::RoutineInstalled { name: &self.name, address, size });
                Some(code)
            });
        }
        self.code.get()?.as_ref().map(Executable::address)
    }
}
