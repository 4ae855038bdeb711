//! Ways to hold values where the collector would not otherwise look.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use super::{Gc, Tracer};
use crate::object::Store;
use crate::value::Value;
use crate::vm::Vm;

/// A growable list for a local variable. Its values are in the heap, and the stack holds the list.
#[derive(Default)]
pub struct ValueList {
    store: Option<Gc<Store>>,
    len: u32,
}

impl ValueList {
    pub fn new() -> ValueList {
        ValueList::default()
    }

    pub fn from_slice(vm: &mut Vm, values: &[Value]) -> ValueList {
        ValueList { store: Some(vm.store_from(values)), len: values.len() as u32 }
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) {
        let value = value.into();
        let store = match self.store {
            Some(store) if self.len < store.capacity() => store,
            old => {
                let grown = vm.new_store(self.len * 2 + 7);
                if let Some(old) = old {
                    grown.copy_from(vm, 0, old, 0..self.len);
                }
                *self.store.insert(grown)
            }
        };
        store.set(vm, self.len, value);
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len as u32);
    }

    pub fn set(&mut self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.len());
        self.store.inspect(|store| store.set(vm, index as u32, value));
    }

    /// The values, for as long as a pointer to one of them is on either stack.
    pub fn into_slice<'a>(self) -> &'a [Value] {
        // SAFETY: with the list gone nothing writes the store, and such a pointer keeps it alive.
        unsafe { &*std::ptr::from_ref::<[Value]>(&self) }
    }

    /// For sorting and reversing in place. `reorder` may not add values or allocate.
    pub fn reorder(&mut self, vm: &mut Vm, reorder: impl FnOnce(&mut [Value])) {
        if let Some(store) = self.store {
            // SAFETY: this list alone holds the store, and is borrowed mutably.
            reorder(unsafe { std::slice::from_raw_parts_mut(store.slots().as_ptr() as *mut Value, self.len()) });
            vm.write_barrier(store);
        }
    }
}

impl Deref for ValueList {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match &self.store {
            // SAFETY: this list alone holds the store, so nothing writes it during the borrow.
            Some(store) => unsafe { std::slice::from_raw_parts(store.slots().as_ptr().cast(), self.len as usize) },
            None => &[],
        }
    }
}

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
