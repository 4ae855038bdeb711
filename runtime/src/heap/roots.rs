//! Holding values where the collector would not otherwise look.

use std::cell::RefCell;
use std::rc::Rc;

use super::Tracer;
use crate::value::Value;
use crate::vm::Vm;

#[derive(Default)]
struct RootSlots {
    values: Vec<Value>,
    free: Vec<usize>,
}

#[derive(Clone, Default)]
pub(super) struct RootTable(Rc<RefCell<RootSlots>>);

impl RootTable {
    fn add(&self, value: Value) -> Root {
        let mut slots = self.0.borrow_mut();
        let index = slots.free.pop().unwrap_or_else(|| {
            slots.values.push(Value::HOLE);
            slots.values.len() - 1
        });
        slots.values[index] = value;
        Root { table: self.clone(), index }
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.0.borrow().values);
    }
}

/// Keeps a value alive from anywhere, for as long as it exists. It may outlive its engine.
pub struct Root {
    table: RootTable,
    index: usize,
}

impl Root {
    /// The value, unless it belongs to another engine.
    #[inline]
    pub fn get(&self, vm: &Vm) -> Option<Value> {
        Rc::ptr_eq(&self.table.0, &vm.heap.roots.0).then(|| self.table.0.borrow().values[self.index])
    }
}

impl Clone for Root {
    fn clone(&self) -> Root {
        let value = self.table.0.borrow().values[self.index];
        self.table.add(value)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let mut slots = self.table.0.borrow_mut();
        slots.values[self.index] = Value::HOLE;
        slots.free.push(self.index);
    }
}

impl Vm {
    pub fn root(&self, value: impl Into<Value>) -> Root {
        self.heap.roots.add(value.into())
    }
}
