#![allow(unsafe_code)]
use crate::function::Function;
use crate::heap::{CellRef, Collection, Gc, Tracer};
use crate::value::Value;
use crate::vm::Vm;

pub struct Interpreter {}
#[derive(Clone, Copy)]
pub struct FrameRef;

impl Interpreter {
    pub(crate) fn new() -> std::io::Result<Interpreter> {
        Ok(Interpreter {})
    }
    /// The addresses of the register stack that are in use. They are scanned conservatively.
    pub(crate) fn live_words(&self) -> std::ops::Range<usize> {
        0..0
    }
    pub(crate) fn trace(&self, _: &mut Tracer) {}
    pub(crate) fn forget_dead(&mut self, _: Collection, _: fn(CellRef) -> bool) {}
}

impl Vm {
    pub(crate) fn in_activation(&mut self, call: impl FnOnce() -> Value) -> Value {
        call()
    }
}

pub(crate) unsafe extern "C" fn interpreter_entry(
    _: Gc<Function>,
    _: Value,
    _: u32,
    _: Value,
    _: Value,
    _: Value,
) -> Value {
    todo!()
}
