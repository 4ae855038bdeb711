//! The inline cache of a property or element access.
//!
//! A receiver gets a handler only once the summary covers it, so a hit has nothing to record.

use std::cell::{Cell, RefCell};

use super::handler::{Hit, receiver_id};
use super::{AccessFeedback, Action, Handler, Hint, KeyFeedback, MAX_POLYMORPHISM, StoreMode};
use crate::function::Function;
use crate::heap::{Trace, Tracer};
use crate::object::{ElementsKind, Map};
use crate::vm::prelude::*;

/// A map whose existing elements a site may read or overwrite without recording anything.
#[derive(Clone, Copy)]
pub(crate) struct ElementAccess {
    pub map: u32,
    pub kind: ElementsKind,
}

const NO_ELEMENTS: ElementAccess = ElementAccess { map: Handler::EMPTY.map, kind: ElementsKind::Dictionary };

#[repr(C)]
pub(crate) struct AccessCache {
    /// The map of `first` if its action is `Inline`: the commonest case takes one comparison.
    pub inline_map: Cell<u32>,
    megamorphic: Cell<bool>,
    /// Loads from dictionaries, saturating.
    pub dictionary_loads: Cell<u8>,
    pub first: Cell<Handler>,
    /// The two that were used last.
    pub elements: [Cell<ElementAccess>; 2],
    /// The one key that a keyed site's handlers are for, or the exception sentinel.
    pub key: Cell<Value>,
    rest: RefCell<Vec<Handler>>,
    seen: RefCell<AccessFeedback>,
}

impl AccessCache {
    pub(super) fn new() -> AccessCache {
        AccessCache {
            inline_map: Cell::new(Handler::EMPTY.map),
            megamorphic: Cell::new(false),
            dictionary_loads: Cell::new(0),
            first: Cell::new(Handler::EMPTY),
            elements: [const { Cell::new(NO_ELEMENTS) }; 2],
            key: Cell::new(Value::EXCEPTION),
            rest: RefCell::default(),
            seen: RefCell::default(),
        }
    }

    pub(super) fn summary(&self) -> AccessFeedback {
        self.seen.borrow().clone()
    }

    fn drop_handlers(&self) {
        self.inline_map.set(Handler::EMPTY.map);
        self.first.set(Handler::EMPTY);
        self.rest.take();
        for access in &self.elements {
            access.set(NO_ELEMENTS);
        }
    }

    pub(super) fn clear(&self) {
        self.drop_handlers();
        self.megamorphic.set(false);
        self.key.set(Value::EXCEPTION);
        self.seen.take();
    }

    #[inline(always)]
    pub fn is_megamorphic(&self) -> bool {
        self.megamorphic.get()
    }

    pub fn make_megamorphic(&self) {
        if !self.megamorphic.replace(true) {
            self.drop_handlers();
            let mut seen = self.seen.borrow_mut();
            seen.megamorphic = true;
            seen.first_maps = seen.maps.drain(..).collect();
        }
    }

    /// The site's own handler for this receiver, or a megamorphic site's from `shared`.
    #[inline(always)]
    fn find(&self, receiver: Value, shared: impl FnOnce() -> Option<Hit>) -> Option<Hit> {
        if let Some(hit) = self.first.get().matching(receiver) {
            Some(hit)
        } else if self.is_megamorphic() && receiver.is_object() {
            shared()
        } else {
            let id = receiver_id(receiver);
            self.rest.borrow().iter().find(|handler| handler.map == id)?.matching(receiver)
        }
    }

    #[inline(always)]
    pub fn find_load(&self, vm: &Vm, receiver: Value, key: Key) -> Option<Hit> {
        self.find(receiver, || vm.interpreter.loads.find(receiver.as_object()?, key, StoreMode::Assign))
    }

    #[inline(always)]
    pub fn find_store(&self, vm: &Vm, receiver: Value, key: Key, mode: StoreMode) -> Option<Hit> {
        self.find(receiver, || vm.interpreter.stores.find(receiver.as_object()?, key, mode))
    }

    /// The site's copy of the function that does its access on a proxy.
    pub fn proxy_access(&self) -> Option<Gc<Function>> {
        self.seen.borrow().proxy_access
    }

    /// The caller owes the write barrier.
    pub fn set_proxy_access(&self, function: Gc<Function>) {
        self.seen.borrow_mut().proxy_access = Some(function);
    }

    /// Keeps a handler whose receiver has been noted. Says no to the maps of a megamorphic site.
    pub fn install(&self, handler: Handler) -> bool {
        if handler.map & 1 == 0 && !self.seen.borrow().maps.iter().any(|map| map.id() == handler.map) {
            return false;
        }
        if [Handler::EMPTY.map, handler.map].contains(&self.first.get().map) {
            self.first.set(handler);
            self.inline_map.set(if handler.action == Action::Inline { handler.map } else { Handler::EMPTY.map });
        } else {
            let mut rest = self.rest.borrow_mut();
            rest.retain(|old| old.map != handler.map);
            rest.push(handler);
        }
        true
    }

    /// Notes the map of an object that was given an index, and makes it quick next time.
    #[inline]
    pub fn note_elements(&self, map: Gc<Map>) {
        if self.elements.iter().all(|access| access.get().map != map.id()) {
            self.note_map(map);
            // A megamorphic site keeps no map alive, so it cannot trust an id.
            if !self.is_megamorphic() {
                let access = ElementAccess { map: map.id(), kind: map.elements_kind };
                self.elements[1].set(self.elements[0].replace(access));
            }
        }
    }

    #[inline]
    pub fn note_receiver(&self, receiver: Value) {
        match receiver.as_object() {
            Some(object) => self.note_map(object.map()),
            None => self.seen.borrow_mut().primitives.0 |= Hint::of(receiver).0,
        }
    }

    #[inline]
    pub fn note_map(&self, map: Gc<Map>) {
        if !self.is_megamorphic() && !self.seen.borrow().maps.contains(&map) {
            self.add_map(map);
        }
    }

    #[inline(never)]
    fn add_map(&self, map: Gc<Map>) {
        self.seen.borrow_mut().maps.push(map);
        if count_families(&self.seen.borrow().maps) > MAX_POLYMORPHISM {
            self.make_megamorphic();
        }
    }

    /// Takes back a map that has no handler, and that its object has left.
    pub fn forget_map(&self, map: Gc<Map>) {
        self.seen.borrow_mut().maps.retain(|seen| *seen != map);
    }

    #[inline]
    pub fn has_mixed_keys(&self) -> bool {
        self.seen.borrow().key == KeyFeedback::Mixed
    }

    /// Returns whether the site now holds a new heap object.
    #[inline]
    pub fn note_key(&self, key: KeyFeedback) -> bool {
        let old = self.seen.borrow().key;
        if old == key || old == KeyFeedback::Mixed {
            return false;
        }
        let new = if old == KeyFeedback::None { key } else { KeyFeedback::Mixed };
        self.seen.borrow_mut().key = new;
        self.key.set(if let KeyFeedback::Name(name) = new { name.raw() } else { Value::EXCEPTION });
        new != KeyFeedback::Mixed
    }

    #[inline]
    pub fn note_bounds(&self, out_of_bounds: bool, saw_hole: bool) {
        let mut seen = self.seen.borrow_mut();
        seen.out_of_bounds |= out_of_bounds;
        seen.saw_hole |= saw_hole;
    }
}

/// Maps that differ only in their elements kind count as one.
fn count_families(maps: &[Gc<Map>]) -> usize {
    (0..maps.len()).filter(|&at| !maps[..at].iter().any(|earlier| earlier.is_kind_sibling(&maps[at]))).count()
}

impl Trace for AccessCache {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.value(self.key.get());
        tracer.option(self.proxy_access());
        if tracer.is_major() {
            let seen = self.seen.borrow();
            for &map in seen.maps.iter().chain(&seen.first_maps) {
                tracer.mark(map);
            }
            for handler in self.rest.borrow().iter().chain(&[self.first.get()]) {
                tracer.option(handler.next_map());
            }
        }
    }
}
