//! Contexts: the captured variables of one scope.
//!
//! ```text
//! header (slot count) │ parent │ realm │ slots…
//! ```

#![allow(unsafe_code)]

use std::cell::Cell;

use crate::heap::{self, Header, Kind, Trace, Tracer, heap_layout, write_slot};
use crate::realm::Realm;
use crate::vm::prelude::*;

#[repr(C)]
pub struct Context {
    header: Header,
    /// `None` in a native context, the outermost one of a realm.
    pub parent: Option<Gc<Context>>,
    pub realm: Gc<Realm>,
}

heap_layout!(Context, Kind::Context);

impl Context {
    pub const PARENT_OFFSET: i32 = std::mem::offset_of!(Context, parent) as i32;
    pub const REALM_OFFSET: i32 = std::mem::offset_of!(Context, realm) as i32;
    pub const SLOTS_OFFSET: i32 = size_of::<Context>() as i32;

    #[inline(always)]
    pub fn slots(&self) -> &[Cell<Value>] {
        // SAFETY: that many initialized slots follow the fixed part.
        unsafe { std::slice::from_raw_parts((self as *const Context).add(1).cast(), self.header.low.get() as usize) }
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Value {
        self.slots()[slot as usize].get()
    }

    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, slot: u32, value: Value) {
        write_slot(vm, Gc::of(self).heap_ref(), &self.slots()[slot as usize], value);
    }

    #[inline(always)]
    pub fn ancestor(&self, depth: u16) -> Gc<Context> {
        (0..depth).fold(Gc::of(self), |context, _| context.parent.expect("the front end counted the depth"))
    }
}

impl Trace for Context {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        match self.parent {
            Some(parent) => tracer.mark(parent),
            None => tracer.mark(self.realm),
        }
        tracer.slots(self.slots());
    }
}

/// A context whose slots are all holes.
#[inline]
pub fn new_context(vm: &mut Vm, parent: Gc<Context>, slots: u32) -> Gc<Context> {
    let header = Header::new(Kind::Context, slots.into());
    // SAFETY: the slots are filled before anything else is allocated.
    let context = unsafe {
        heap::alloc_with_tail(vm, Context { header, parent: Some(parent), realm: parent.realm }, 8 * slots as usize)
    };
    for slot in context.slots() {
        slot.set(Value::HOLE);
    }
    context
}

pub(crate) fn new_native_context(vm: &mut Vm, realm: Gc<Realm>) -> Gc<Context> {
    heap::alloc(vm, Context { header: Header::new(Kind::Context, 0), parent: None, realm })
}

pub fn clone_context(vm: &mut Vm, original: Gc<Context>) -> Gc<Context> {
    let parent = original.parent.expect("a loop's context is not the native one");
    let copy = new_context(vm, parent, original.slots().len() as u32);
    for (to, from) in copy.slots().iter().zip(original.slots()) {
        to.set(from.get());
    }
    copy
}
