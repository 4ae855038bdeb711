//! Property and element accesses that missed their cache's fast path: record, cache, perform.

use super::FrameRef;
use super::elements::indexed_length;
use super::frame::{Invocation, Link};
use crate::bytecode::Reg;
use crate::feedback::{AccessCache, KeyFeedback, StoreMode};
use crate::key::Key;
use crate::object::{Class, ElementsKind};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// A dictionary that one site has loaded from this often is probably a namespace.
const DICTIONARY_LOADS_UNTIL_FAST: u8 = 20;

/// A data property through any of the site's handlers, or else the hole.
#[inline(never)]
pub(super) fn load_polymorphic(vm: &Vm, cache: &AccessCache, object: Value, key: Key) -> Value {
    cache.find_load(vm, object, key).map_or(Value::HOLE, |handler| handler.load(object, vm.prototype_epoch))
}

/// Stores a data property through any of the site's handlers, if one can.
#[inline(never)]
pub(super) fn store_polymorphic(
    vm: &mut Vm,
    cache: &AccessCache,
    target: Value,
    key: Key,
    value: Value,
    mode: StoreMode,
) -> bool {
    let found = target.as_object().zip(cache.find_store(vm, target, key, mode));
    found.is_some_and(|(object, handler)| handler.store(vm, object, value))
}

impl Vm {
    pub(super) fn load_at_site(
        &mut self,
        frame: FrameRef,
        cache: &AccessCache,
        dst: Reg,
        (object, receiver): (Value, Value),
        key: Key,
    ) -> Result<()> {
        let mut handler = cache.find_load(self, object, key);
        if handler.is_none_or(|handler| handler.accessor(object, self.prototype_epoch).is_none()) {
            self.consider_fast_mode(cache, object, key);
            handler = self.load_handler(object, key);
            cache.note_receiver(object);
            if let Some(handler) = handler.filter(|&handler| !cache.install(handler)) {
                self.interpreter.loads.insert(key, StoreMode::Assign, handler);
            }
        }
        let pair = handler.and_then(|handler| handler.accessor(object, self.prototype_epoch));
        if let Some(callee) = pair.and_then(|pair| pair.getter.as_function()) {
            let call = Invocation { callee, this: receiver, new_target: Value::UNDEFINED, args: &[] };
            return self.call_from(frame, call, Link::Output(dst));
        }
        let value = match object.as_object() {
            Some(holder) => self.get_with_receiver(holder, key, receiver)?,
            None => self.get_value(object, key)?,
        };
        frame.finish(dst, value)
    }

    /// Once in a site's life, gives fields back to a dictionary that it keeps loading from.
    fn consider_fast_mode(&mut self, cache: &AccessCache, object: Value, key: Key) {
        let Some(object) = object.as_object().filter(|object| object.map().is_dictionary) else { return };
        let loads = cache.dictionary_loads.replace(cache.dictionary_loads.get().saturating_add(1));
        if loads == DICTIONARY_LOADS_UNTIL_FAST && self.find_named(object, key).is_some() {
            let dictionary = object.map();
            self.leave_dictionary_mode(object);
            if object.class() != Class::Array {
                cache.forget_map(dictionary);
            }
        }
    }

    pub(super) fn store_at_site(
        &mut self,
        frame: FrameRef,
        cache: &AccessCache,
        (target, key, src): (Value, Key, Reg),
        mode: StoreMode,
    ) -> Result<()> {
        let strict = frame.function().info().is_strict_at(frame.pc());
        let Some(object) = target.as_object() else {
            cache.note_receiver(target);
            self.set_value(target, key, frame.get(src), strict, false)?;
            return frame.advance();
        };
        let pair = cache.find_store(self, target, key, mode).and_then(|it| it.accessor(target, self.prototype_epoch));
        if let Some(callee) = pair.and_then(|pair| pair.setter.as_function()) {
            let args = frame.args(crate::bytecode::Args { first: src, count: 1 });
            let call = Invocation { callee, this: target, new_target: Value::UNDEFINED, args };
            return self.call_from(frame, call, Link::Complete);
        }
        self.materialize(object);
        let map = object.map();
        cache.note_map(map);
        self.store_named(target, key, frame.get(src), mode, strict, false)?;
        if let Some(&handler) = self.interpreter.stores.find(map.id(), key, mode) {
            cache.install(handler);
        }
        frame.advance()
    }

    /// Records the key of a keyed access. Gives it back if it is the site's one name.
    #[inline]
    fn note_key(&mut self, frame: FrameRef, cache: &AccessCache, key: Value) -> Option<Key> {
        if key.as_exact_int().is_some() {
            cache.note_key(KeyFeedback::Index);
            return None;
        }
        if key != cache.key.get() {
            let name = if cache.has_mixed_keys() || key.is_object() { None } else { self.to_key(key).ok() };
            let name = name.filter(|name| name.raw() == key && name.as_index().is_none());
            if cache.note_key(name.map_or(KeyFeedback::Mixed, KeyFeedback::Name)) {
                self.write_barrier(frame.cell());
            }
        }
        (key == cache.key.get()).then(|| Key::from_raw(key))
    }

    /// Records the receiver of a keyed access, and whether it has the index that is being read.
    #[inline]
    fn note_read(&mut self, cache: &AccessCache, receiver: Value, key: Value) {
        let Some(index) = key.as_exact_int() else { return cache.note_receiver(receiver) };
        let inside = usize::try_from(index).is_ok_and(|index| index < indexed_length(receiver));
        let mut saw_hole = false;
        match receiver.as_object() {
            Some(object) => {
                cache.note_elements(object.map());
                saw_hole =
                    inside && object.map().elements_kind.is_holey() && object.fast_element(index as u32).is_hole();
            }
            None => cache.note_receiver(receiver),
        }
        cache.note_bounds(!inside, saw_hole);
    }

    #[inline(never)]
    pub(super) fn load_keyed_at_site(
        &mut self,
        frame: FrameRef,
        cache: &AccessCache,
        dst: Reg,
        object: Value,
        key: Value,
    ) -> Result<()> {
        if let Some(name) = self.note_key(frame, cache, key) {
            return self.load_at_site(frame, cache, dst, (object, object), name);
        }
        self.note_read(cache, object, key);
        frame.finish(dst, self.get_keyed(object, key)?)
    }

    pub(super) fn has_at_site(
        &mut self,
        frame: FrameRef,
        cache: &AccessCache,
        object: Value,
        key: Value,
    ) -> Result<bool> {
        if let Some((name, holder)) = self.note_key(frame, cache, key).zip(object.as_object())
            && self.map_hides(holder.map(), name)
        {
            self.materialize(holder);
        }
        self.note_read(cache, object, key);
        self.has_keyed(object, key)
    }

    #[inline(never)]
    pub(super) fn store_keyed_at_site(
        &mut self,
        frame: FrameRef,
        cache: &AccessCache,
        (target, key, src): (Value, Value, Reg),
        mode: StoreMode,
    ) -> Result<()> {
        if let Some(name) = self.note_key(frame, cache, key) {
            return self.store_at_site(frame, cache, (target, name, src), mode);
        }
        let (value, strict) = (frame.get(src), frame.function().info().is_strict_at(frame.pc()));
        let Some((object, index)) = target.as_object().zip(key.as_exact_int()) else {
            cache.note_receiver(target);
            self.store_keyed(target, key, value, mode, strict)?;
            return frame.advance();
        };
        let (map, length) = (object.map(), indexed_length(target) as u64);
        let index = u64::try_from(index).unwrap_or(u64::MAX);
        cache.note_elements(map);
        cache.note_bounds(index >= length, index > length);
        if matches!(map.elements_kind, ElementsKind::Typed(_)) && !value.is_number() {
            cache.make_megamorphic();
        }
        self.store_keyed(target, key, value, mode, strict)?;
        if object.map().elements_kind != map.elements_kind {
            cache.note_elements(object.map());
        }
        frame.advance()
    }
}
