//! Installed code, and finding it again from a machine address or a native frame.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use fanjet_runtime::call::Entry;
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::{Gc, Owned, Trace, Tracer};
use fanjet_runtime::interpreter::FrameRef;
use fanjet_runtime::script::Location;
use fanjet_runtime::stack_trace::{NativeExit, StackFrame};
use fanjet_runtime::value::Value;
use rustc_hash::FxHashMap;

use crate::backend::deopt_table::DeoptTable;
use crate::backend::{Executable, Site};
use crate::compiler::graph::typed_entry::TypedEntry;
use crate::compiler::graph::{InlinedFunction, Origin};

/// What is being compiled, or was.
#[derive(Clone, Copy)]
pub struct Subject {
    /// Counts an engine's compiles from 1.
    pub serial: u32,
    pub cell: Gc<FeedbackCell>,
    /// The loop header that OSR code starts at.
    pub osr_pc: Option<u32>,
}

impl Subject {
    pub fn name(&self) -> String {
        let name = self.cell.info.get().name;
        if name.is_empty() { "(anonymous)".to_owned() } else { name.to_string() }
    }

    /// That of the function, or of the loop.
    pub fn location(&self) -> Option<Location> {
        let function = self.cell.info.get();
        let pc = self.osr_pc.unwrap_or(0);
        let start = StackFrame { function, pc, is_constructor: false, closure: None }.location()?;
        Some(if self.osr_pc.is_some() { start } else { Location { offset: function.span.start, ..start } })
    }
}

/// All that is known of a compile but its machine code.
pub struct Unit {
    pub subject: Subject,
    pub validity: Rc<Validity>,
    /// Every heap object that the rest of this, or the machine code, refers to.
    pub heap_objects: Vec<Value>,
    pub own_entry: Option<Rc<TypedEntry>>,
    /// A draft's machine code counts this down.
    pub calls_left: Option<Box<Cell<u32>>>,
    /// The machine code reads their addresses.
    pub _called_entries: Vec<Rc<TypedEntry>>,
    pub functions: Vec<InlinedFunction>,
    pub origins: Vec<Origin>,
    pub deopts: DeoptTable,
    /// For each eager point, the fingerprint of the feedback that it was built from.
    pub fingerprints: Vec<u64>,
}

impl Unit {
    /// The function that an origin is in, and those that it was inlined into.
    pub fn frames(&self, origin: Origin) -> impl Iterator<Item = StackFrame> {
        origin.chain(&self.functions).map(|origin| {
            let InlinedFunction { cell, is_constructor, closure, .. } = self.functions[origin.function as usize];
            let function = cell.info.get();
            StackFrame { function, pc: origin.pc, is_constructor: is_constructor || function.kind.is_class(), closure }
        })
    }

    /// The nearest place in a script: an inlined built-in counts as the call of it.
    pub fn location(&self, origin: Origin) -> Option<Location> {
        self.frames(origin).find_map(|frame| frame.location())
    }
}

impl Trace for Unit {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.heap_objects);
    }
}

pub struct Code {
    pub unit: Unit,
    pub executable: Executable,
    /// Where the ordinary entry begins. That is 0, unless it follows a typed entry and calls that.
    pub entry_offset: usize,
    /// These two are as in `Assembly`.
    pub returns: Vec<(u32, u32)>,
    pub first_slot: u32,
    pub registry: Rc<Registry>,
}

impl Code {
    pub fn is_valid(&self) -> bool {
        !self.unit.validity.broken.get()
    }

    fn entry(&self) -> Entry {
        assert!(self.unit.subject.osr_pc.is_none());
        // SAFETY: code that is not for OSR has this signature. The cell's notes keep it alive for
        // as long as it is valid and not withdrawn, and its validity resets the entry after that.
        unsafe { std::mem::transmute::<usize, Entry>(self.executable.address() + self.entry_offset) }
    }

    pub fn is_entry(&self) -> bool {
        std::ptr::fn_addr_eq(self.unit.subject.cell.entry.get(), self.entry())
    }

    /// Makes this the code that calls of its function go to.
    pub fn become_entry(&self) {
        let (address, entry) = (self.executable.address(), self.entry());
        self.unit.subject.cell.entry.set(entry);
        let typed_entry = self.unit.own_entry.clone().inspect(|typed| typed.address.set(address));
        // Whoever owns the validity keeps the cell alive.
        let cell = self.unit.subject.cell;
        self.unit.validity.uninstall.set(Some(Box::new(move || {
            if std::ptr::fn_addr_eq(cell.entry.get(), entry) {
                cell.entry.set(fanjet_runtime::call::default_entry(&cell.info.get()));
                typed_entry.inspect(|typed| typed.address.set(0));
            }
        })));
    }

    /// Runs OSR code in the place of the frame that it was made for.
    pub fn take_over(&self, frame: FrameRef) -> Value {
        assert!(self.unit.subject.cell == frame.function().cell && self.unit.subject.osr_pc == Some(frame.pc()));
        type OsrEntry = unsafe extern "C" fn(*const Value) -> Value;
        // SAFETY: OSR code has this signature, and reads only registers that such a frame has.
        unsafe { std::mem::transmute::<usize, OsrEntry>(self.executable.address())(frame.registers()) }
    }
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        self.unit.trace(tracer);
    }
}

impl Owned for Code {
    fn outside_bytes(&self) -> usize {
        // The machine code and the tables, roughly: both grow with the number of exits.
        1024 + 256 * self.unit.deopts.points.len()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.registry.by_address.borrow_mut().remove(&self.executable.address());
        self.registry.by_serial.borrow_mut().remove(&self.unit.subject.serial);
    }
}

/// All living code. It keeps none alive.
#[derive(Default)]
pub struct Registry {
    by_address: RefCell<BTreeMap<usize, Gc<Code>>>,
    by_serial: RefCell<FxHashMap<u32, Gc<Code>>>,
}

impl Registry {
    pub fn add(&self, code: Gc<Code>) {
        self.by_address.borrow_mut().insert(code.executable.address(), code);
        self.by_serial.borrow_mut().insert(code.unit.subject.serial, code);
    }

    pub fn code_at(&self, address: usize) -> Option<Gc<Code>> {
        let (_, &code) = self.by_address.borrow().range(..=address).next_back()?;
        code.executable.contains(address).then_some(code)
    }

    pub fn running(&self, serial: u32) -> Gc<Code> {
        self.by_serial.borrow()[&serial]
    }

    /// Where the caller of an optimized frame called out, if that caller is optimized too.
    ///
    /// # Safety
    /// `frame` is the frame pointer of optimized code that is running.
    pub unsafe fn caller(&self, frame: usize) -> Option<NativeExit> {
        // SAFETY: on both targets it points at the caller's frame pointer and the return address.
        let [frame, address] = unsafe { *(frame as *const [usize; 2]) };
        let code = self.code_at(address)?;
        let offset = (address - code.executable.address()) as u32;
        if code.entry_offset != 0 && offset as usize > code.entry_offset {
            // SAFETY: that is the frame of the ordinary entry, which stands for no function.
            return unsafe { self.caller(frame) };
        }
        let (_, origin) = code.returns[code.returns.binary_search_by_key(&offset, |&(offset, _)| offset).ok()?];
        Some(NativeExit { frame, site: Site { serial: code.unit.subject.serial, origin }.pack() })
    }

    pub fn walk(&self, exit: NativeExit, frames: &mut Vec<StackFrame>, limit: usize) {
        let mut next = Some(exit);
        while let Some(exit) = next
            && frames.len() < limit
        {
            let site = Site::unpack(exit.site);
            let (code, start) = (self.running(site.serial), frames.len());
            frames.extend(code.unit.frames(code.unit.origins[site.origin as usize]));
            let closures = (exit.frame - code.first_slot as usize) as *const usize;
            for (depth, frame) in frames[start..].iter_mut().rev().enumerate() {
                // SAFETY: this is on the stack. It is stale only if the call runs no JavaScript, which could ask for it.
                frame.closure.get_or_insert_with(|| unsafe { closures.add(depth).read_volatile() });
            }
            // SAFETY: the runtime only asks about an exit while its frame waits for the call.
            next = unsafe { self.caller(exit.frame) };
        }
    }
}
