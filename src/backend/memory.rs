//! Executable memory: one reservation per engine, into which cranelift-jit installs and links all code.
//!
//! Each install has a `JITModule` of its own, because a module can only be freed whole. A page is never
//! writable and executable at once. Only the engine's thread writes, so no code runs while its page is writable.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule};
use cranelift_module::{Linkage, Module, ModuleError, ModuleReloc, ModuleResult};
use region::Protection;

use super::assembler::{Assembly, OWN_START};
use crate::compiler::Bailout;

/// As far as a near call reaches on aarch64.
const RESERVED: usize = 128 << 20;
/// Where instruction fetch likes a function to start.
pub(super) const ALIGNMENT: usize = 32;
/// What cranelift-jit asks for after the code for each aarch64 call, in case it does not reach.
const VENEER: usize = 24;
pub(super) const FULL: Bailout = Bailout("there is no room for more code");

pub struct CodeMemory {
    isa: OwnedTargetIsa,
    reservation: region::Allocation,
    /// The end of each unused range, by its start. None touches another.
    free: RefCell<BTreeMap<usize, usize>>,
}

/// Machine code, whose memory is reused once this is dropped.
pub struct Executable {
    range: Range<usize>,
    memory: Rc<CodeMemory>,
}

impl CodeMemory {
    pub fn new(isa: OwnedTargetIsa) -> Option<Rc<CodeMemory>> {
        let reservation = region::alloc(RESERVED, Protection::NONE).ok()?;
        let Range { start, end } = reservation.as_range();
        Some(Rc::new(CodeMemory { isa, reservation, free: RefCell::new([(start, end)].into()) }))
    }

    pub fn contains(&self, address: usize) -> bool {
        self.reservation.as_range().contains(&address)
    }

    /// Fails if the reservation is full, or if the system forbids executable memory.
    pub fn install(self: &Rc<Self>, assembly: &Assembly) -> Result<Executable, Bailout> {
        let veneers = assembly.near_calls.iter().filter(|call| call.kind == Reloc::Arm64Call).count();
        let size = (assembly.bytes.len() + veneers * VENEER).next_multiple_of(ALIGNMENT);
        let code = Executable { range: self.take(size).ok_or(FULL)?, memory: self.clone() };
        self.link(assembly, Room(code.range.clone())).ok_or(FULL)?;
        Ok(code)
    }

    fn link(&self, assembly: &Assembly, room: Room) -> Option<()> {
        let base = self.reservation.as_range().start;
        let own_start = (room.0.start - base) as u32;
        let mut builder = JITBuilder::with_isa(self.isa.clone(), cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(room));
        builder.symbol_lookup_fn(Box::new(move |name| Some((base + name.parse::<usize>().ok()?) as *const u8)));
        let mut module = JITModule::new(builder);
        // The bytes are final, so signatures matter no more.
        let signature = Signature::new(self.isa.default_call_conv());
        let mut relocations = Vec::new();
        for call in &assembly.near_calls {
            let target = if call.target == OWN_START { own_start } else { call.target };
            let name = module.declare_function(&target.to_string(), Linkage::Import, &signature).ok()?.into();
            relocations.push(ModuleReloc { offset: call.offset, kind: call.kind, name, addend: call.addend });
        }
        let function = module.declare_anonymous_function(&signature).ok()?;
        module.define_function_bytes(function, ALIGNMENT as u64, &assembly.bytes, &relocations).ok()?;
        module.finalize_definitions().ok()
    }

    fn take(&self, size: usize) -> Option<Range<usize>> {
        let mut free = self.free.borrow_mut();
        let (&start, &end) = free.iter().find(|&(start, end)| end - start >= size)?;
        free.remove(&start);
        if start + size < end {
            free.insert(start + size, end);
        }
        Some(start..start + size)
    }

    fn give_back(&self, range: Range<usize>) {
        let mut free = self.free.borrow_mut();
        let end = free.remove(&range.end).unwrap_or(range.end);
        let before = free.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        let start = before.map_or(range.start, |(&start, _)| start);
        free.insert(start, end);
    }
}

/// The range of an `Executable` that is being installed.
struct Room(Range<usize>);

impl JITMemoryProvider for Room {
    fn allocate(&mut self, size: usize, align: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        if size > self.0.len() || align > ALIGNMENT as u64 {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let start = self.0.start as *mut u8;
        // SAFETY: the pages are in the reservation, and none of their code runs until `finalize`.
        unsafe { region::protect(start, self.0.len(), Protection::READ_WRITE) }.map_err(io::Error::other)?;
        Ok(start)
    }

    /// The `Executable` owns the range.
    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        let (start, end) = (self.0.start as *const u8, self.0.end as *const u8);
        // SAFETY: the pages are in the reservation, and readable throughout. The flush reaches every core's cache
        // and resynchronizes this one; the thread can only get to another through the kernel, which does so there.
        let protected = unsafe {
            clear_cache::clear_cache(start, end);
            region::protect(start, self.0.len(), Protection::READ_EXECUTE)
        };
        protected.map_err(|error| ModuleError::Allocation { err: io::Error::other(error) })
    }
}

impl Executable {
    pub fn address(&self) -> usize {
        self.range.start
    }

    /// Names it as the target of a `NearCall`.
    pub(super) fn offset(&self) -> u32 {
        (self.range.start - self.memory.reservation.as_range().start) as u32
    }

    pub fn contains(&self, address: usize) -> bool {
        self.range.contains(&address)
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.memory.give_back(self.range.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Assembler;

    #[test]
    fn code_is_packed_and_freed_neighbours_merge() {
        let memory = CodeMemory::new(Assembler::new(None, false).unwrap().isa().clone()).unwrap();
        let install = |size: usize| memory.install(&Assembly { bytes: vec![0; size], ..Assembly::default() }).unwrap();
        let [a, b, c, d] = [40; 4].map(install);
        let start = a.address();
        assert_eq!(d.address(), start + 3 * 64);
        drop((a, c, b));
        assert_eq!(install(3 * 64).address(), start);
        assert_eq!(install(3 * 64 + 1).address(), start + 4 * 64);
    }
}
