//! Property and element accesses that missed their cache's fast path: record, cache, perform.

use super::calls::call_from;
use super::elements::indexed_length;
use super::frame::{Invocation, Link};
use super::generic::{get_keyed, has_keyed, store_keyed, store_named};
use super::{FrameRef, ensure_bytecode};
use crate::bytecode::Reg;
use crate::conversions::to_key;
use crate::feedback::{AccessCache, KeyFeedback, StoreMode, load_handler};
use crate::function::{self, Function};
use crate::object::{
    self, Class, ElementsKind, find_named, get_value, get_with_receiver, leave_dictionary_mode, set_value,
};
use crate::proxy;
use crate::vm::prelude::*;

/// A dictionary that one site has loaded from this often is probably a namespace.
const DICTIONARY_LOADS_UNTIL_FAST: u8 = 20;

/// A data property through any of the site's handlers, or else the hole.
#[inline(never)]
pub(super) fn load_polymorphic(vm: &Vm, cache: &AccessCache, object: Value, key: Key) -> Value {
    cache.find_load(vm, object, key).map_or(Value::HOLE, |hit| hit.load())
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
    cache.find_store(vm, target, key, mode).is_some_and(|hit| hit.store(vm, value))
}

/// The site's own copy of `get` or `set` of `proxy.js`, if the receiver is a proxy whose traps answer for the key.
fn proxy_access(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    (receiver, key): (Value, Key),
    name: &str,
) -> Result<Option<Gc<Function>>> {
    if key.is_private() || receiver.as_object().and_then(proxy::parts).is_none() {
        return Ok(None);
    }
    cache.note_receiver(receiver);
    if cache.proxy_access().is_none() {
        let original = proxy::member(vm, name);
        ensure_bytecode(vm, original.cell)?;
        cache.set_proxy_access(function::instantiate(vm, original.info(), original.context));
        vm.write_barrier(frame.cell());
    }
    Ok(cache.proxy_access())
}

pub(super) fn load_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    dst: Reg,
    (object, receiver): (Value, Value),
    key: Key,
) -> Result<()> {
    if let Some(callee) = proxy_access(vm, frame, cache, (object, key), "get")? {
        let call = Invocation { callee, this: object, new_target: Value::UNDEFINED, args: &[key.raw(), receiver] };
        return call_from(vm, frame, call, Link::Output(dst));
    }
    let mut pair = cache.find_load(vm, object, key).and_then(|hit| hit.accessor());
    if pair.is_none() {
        consider_fast_mode(vm, cache, object, key);
        let handler = load_handler(vm, object, key);
        cache.note_receiver(object);
        if let Some(handler) = handler {
            if !cache.install(handler) {
                vm.interpreter.loads.insert(key, StoreMode::Assign, handler);
            }
            pair = handler.matching(object).and_then(|hit| hit.accessor());
        }
    }
    if let Some(callee) = pair.and_then(|pair| pair.getter.as_function()) {
        let call = Invocation { callee, this: receiver, new_target: Value::UNDEFINED, args: &[] };
        return call_from(vm, frame, call, Link::Output(dst));
    }
    let value = match object.as_object() {
        Some(holder) => get_with_receiver(vm, holder, key, receiver)?,
        None => get_value(vm, object, key)?,
    };
    frame.finish(dst, value)
}

/// Once in a site's life, gives fields back to a dictionary that it keeps loading from.
fn consider_fast_mode(vm: &mut Vm, cache: &AccessCache, object: Value, key: Key) {
    let Some(object) = object.as_object().filter(|object| object.map().is_dictionary) else { return };
    let loads = cache.dictionary_loads.replace(cache.dictionary_loads.get().saturating_add(1));
    if loads == DICTIONARY_LOADS_UNTIL_FAST && find_named(vm, object, key).is_some() {
        let dictionary = object.map();
        leave_dictionary_mode(vm, object);
        if object.class() != Class::Array {
            cache.forget_map(dictionary);
        }
    }
}

pub(super) fn store_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    (target, key, src): (Value, Key, Reg),
    mode: StoreMode,
) -> Result<()> {
    let strict = frame.function().info().is_strict_at(frame.pc());
    let Some(object) = target.as_object() else {
        cache.note_receiver(target);
        set_value(vm, target, key, frame.get(src), strict, false)?;
        return frame.advance();
    };
    if mode == StoreMode::Assign
        && let Some(callee) = proxy_access(vm, frame, cache, (target, key), "set")?
    {
        let args = &[key.raw(), frame.get(src), strict.into()];
        return call_from(
            vm,
            frame,
            Invocation { callee, this: target, new_target: Value::UNDEFINED, args },
            Link::Complete,
        );
    }
    let pair = cache.find_store(vm, target, key, mode).and_then(|hit| hit.accessor());
    if let Some(callee) = pair.and_then(|pair| pair.setter.as_function()) {
        let args = frame.args(crate::bytecode::Args { first: src, count: 1 });
        let call = Invocation { callee, this: target, new_target: Value::UNDEFINED, args };
        return call_from(vm, frame, call, Link::Complete);
    }
    object::materialize_for(vm, object, key);
    let map = object.map();
    cache.note_map(map);
    store_named(vm, target, key, frame.get(src), mode, strict, false)?;
    if let Some(handler) = vm.interpreter.stores.handler(map.id(), key, mode) {
        cache.install(handler);
    }
    frame.advance()
}

/// Records the key of a keyed access. Gives it back if it is the site's one name.
#[inline]
fn note_key(vm: &mut Vm, frame: FrameRef, cache: &AccessCache, key: Value) -> Option<Key> {
    if key.as_exact_int().is_some() {
        cache.note_key(KeyFeedback::Index);
        return None;
    }
    if key != cache.key.get() {
        let name = if cache.has_mixed_keys() || key.is_object() { None } else { to_key(vm, key).ok() };
        let name = name.filter(|name| name.raw() == key && name.as_index().is_none());
        if cache.note_key(name.map_or(KeyFeedback::Mixed, KeyFeedback::Name)) {
            vm.write_barrier(frame.cell());
        }
    }
    (key == cache.key.get()).then(|| Key::from_raw(key))
}

/// Records the receiver of a keyed access, and whether it has the index that is being read.
#[inline]
fn note_read(cache: &AccessCache, receiver: Value, key: Value) {
    let Some(index) = key.as_exact_int() else { return cache.note_receiver(receiver) };
    let inside = usize::try_from(index).is_ok_and(|index| index < indexed_length(receiver));
    let mut saw_hole = false;
    match receiver.as_object() {
        Some(object) => {
            cache.note_elements(object.map());
            saw_hole = inside && object.map().elements_kind.is_holey() && object.fast_element(index as u32).is_hole();
        }
        None => cache.note_receiver(receiver),
    }
    cache.note_bounds(!inside, saw_hole);
}

#[inline(never)]
pub(super) fn load_keyed_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    dst: Reg,
    object: Value,
    key: Value,
) -> Result<()> {
    if let Some(name) = note_key(vm, frame, cache, key) {
        return load_at_site(vm, frame, cache, dst, (object, object), name);
    }
    note_read(cache, object, key);
    frame.finish(dst, get_keyed(vm, object, key)?)
}

pub(super) fn has_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    object: Value,
    key: Value,
) -> Result<bool> {
    if let Some((name, holder)) = note_key(vm, frame, cache, key).zip(object.as_object()) {
        object::materialize_for(vm, holder, name);
    }
    note_read(cache, object, key);
    has_keyed(vm, object, key)
}

#[inline(never)]
pub(super) fn store_keyed_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &AccessCache,
    (target, key, src): (Value, Value, Reg),
    mode: StoreMode,
) -> Result<()> {
    if let Some(name) = note_key(vm, frame, cache, key) {
        return store_at_site(vm, frame, cache, (target, name, src), mode);
    }
    let (value, strict) = (frame.get(src), frame.function().info().is_strict_at(frame.pc()));
    let Some((object, index)) = target.as_object().zip(key.as_exact_int()) else {
        cache.note_receiver(target);
        store_keyed(vm, target, key, value, mode, strict)?;
        return frame.advance();
    };
    let (map, length) = (object.map(), indexed_length(target) as u64);
    let index = u64::try_from(index).unwrap_or(u64::MAX);
    cache.note_elements(map);
    cache.note_bounds(index >= length, index > length);
    if matches!(map.elements_kind, ElementsKind::Typed(scalar) if scalar.encode(value).is_none()) {
        cache.make_megamorphic();
    }
    store_keyed(vm, target, key, value, mode, strict)?;
    if object.map().elements_kind != map.elements_kind {
        cache.note_elements(object.map());
    }
    frame.advance()
}
