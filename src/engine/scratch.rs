//! Where conversions keep values between the calls that serde makes, and what they remember of struct types.
//!
//! A `Serialize` or a visitor may keep its state anywhere, so the collector would miss a value that was handed
//! to one. They hold places on this stack instead, which costs far less than a handle for each value.

use std::cell::{Ref, RefCell};

use fanjet_runtime::heap::{Gc, Trace, Tracer};
use fanjet_runtime::object::Map;
use fanjet_runtime::value::Value as Raw;
use rustc_hash::FxHashMap;

/// The fields that a struct type last had, and the map of an object with just those.
pub(super) struct StructMap {
    pub fields: Vec<&'static str>,
    pub map: Gc<Map>,
}

#[derive(Default)]
pub(super) struct Scratch {
    pub values: RefCell<Vec<Raw>>,
    /// The names of the fields on the stack.
    pub fields: RefCell<Vec<&'static str>>,
    /// By the address of the struct's name.
    pub maps: RefCell<FxHashMap<usize, StructMap>>,
}

impl Scratch {
    #[inline]
    pub fn height(&self) -> usize {
        self.values.borrow().len()
    }

    /// Gives the value's place.
    #[inline]
    pub fn push(&self, value: impl Into<Raw>) -> usize {
        self.values.borrow_mut().push(value.into());
        self.height() - 1
    }

    /// Only code that breaks serde's protocol can ask for a place that has gone.
    #[inline]
    pub fn get(&self, place: usize) -> Raw {
        self.values.borrow().get(place).copied().unwrap_or(Raw::UNDEFINED)
    }

    /// Nothing may be pushed while this is held.
    #[inline]
    pub fn values_from(&self, place: usize) -> Ref<'_, [Raw]> {
        Ref::map(self.values.borrow(), |values| values.get(place..).unwrap_or_default())
    }

    #[inline]
    pub fn truncate(&self, height: usize) {
        self.values.borrow_mut().truncate(height);
    }

    /// Drops whatever a conversion leaves behind, however it ends.
    #[inline]
    pub fn frame(&self) -> Frame<'_> {
        Frame { scratch: self, values: self.height(), fields: self.fields.borrow().len() }
    }
}

impl Trace for Scratch {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.values.borrow());
        for known in self.maps.borrow().values() {
            tracer.mark(known.map);
        }
    }
}

pub(super) struct Frame<'a> {
    scratch: &'a Scratch,
    pub values: usize,
    fields: usize,
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.scratch.truncate(self.values);
        self.scratch.fields.borrow_mut().truncate(self.fields);
    }
}
