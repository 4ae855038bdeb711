//! An object that tells when it is freed. A stale stack word may keep any one object alive, so tests of freeing
//! make many and expect most to go.

use std::cell::Cell;
use std::rc::Rc;

use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::value::Value;
use crate::vm::Vm;

pub const MANY: usize = 1000;

/// Counts its own death.
struct Mortal(Rc<Cell<usize>>);

impl Trace for Mortal {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Mortal {}

impl Drop for Mortal {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

pub fn mortal(vm: &mut Vm, deaths: &Rc<Cell<usize>>) -> Value {
    alloc_owned(vm, Mortal(deaths.clone())).into()
}
