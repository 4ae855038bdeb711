//! A list of values that the collector can see.

use std::ops::Deref;

use super::{Store, new_store, store_from};
use crate::vm::prelude::*;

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
        ValueList { store: Some(store_from(vm, values)), len: values.len() as u32 }
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) {
        let value = value.into();
        let store = match self.store {
            Some(store) if self.len < store.capacity() => store,
            old => {
                let grown = new_store(vm, self.len * 2 + 7);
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
        if let Some(store) = self.store {
            store.set(vm, index as u32, value);
        }
    }

    /// # Safety
    /// The slice is used only while a pointer to one of its values is on either stack.
    pub unsafe fn into_slice<'a>(self) -> &'a [Value] {
        // SAFETY: with the list gone nothing writes the store, and such a pointer keeps it alive.
        unsafe { &*std::ptr::from_ref::<[Value]>(&self) }
    }

    /// For sorting and reversing in place. `reorder` may not add values or allocate.
    pub fn reorder(&mut self, vm: &mut Vm, reorder: impl FnOnce(&mut [Value])) {
        if let Some(store) = self.store {
            // SAFETY: this list alone holds the store, and is borrowed mutably.
            reorder(unsafe { std::slice::from_raw_parts_mut(store.values().as_ptr() as *mut Value, self.len()) });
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
            Some(store) => unsafe { std::slice::from_raw_parts(store.values().as_ptr().cast(), self.len as usize) },
            None => &[],
        }
    }
}
