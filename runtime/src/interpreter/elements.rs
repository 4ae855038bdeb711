//! Elements that can be read and written without looking at prototypes or running JavaScript.

use crate::feedback::{AccessCache, ElementAccess};
use crate::object::{ElementsKind, MAX_FAST_LENGTH, Object, TypedArray, inheritance_protector, put_growing};
use crate::string::unit_string;
use crate::vm::prelude::*;

/// The object and its kind, if the site has its map at hand.
#[inline(always)]
fn cached(cache: &AccessCache, object: Value) -> Option<(Gc<Object>, ElementsKind)> {
    let cell = object.as_heap_ref()?;
    let id = cell.header().low.get();
    let [first, second] = &cache.elements;
    let ElementAccess { map, kind } = if first.get().map == id { first.get() } else { second.get() };
    // SAFETY: only an object starts with a map's id.
    (map == id).then(|| (unsafe { cell.cast_unchecked() }, kind))
}

/// An element that exists, or else the hole.
///
/// # Safety
/// `kind` is the object's.
#[inline(always)]
unsafe fn load(vm: &mut Vm, object: Gc<Object>, kind: ElementsKind, index: u32) -> Value {
    // SAFETY: as the caller promises.
    if kind.has_store() { unsafe { object.element_as(kind, index) } } else { load_typed(vm, object, kind, index) }
}

#[inline(never)]
fn load_typed(vm: &mut Vm, object: Gc<Object>, kind: ElementsKind, index: u32) -> Value {
    let (ElementsKind::Typed(scalar), Some(array)) = (kind, object.cast::<TypedArray>()) else { return Value::HOLE };
    array.slot(index as usize).map_or(Value::HOLE, |bytes| scalar.to_value(vm, scalar.load(bytes)))
}

/// Overwrites an element that exists with a value that the kind holds, and says whether it could.
///
/// # Safety
/// `kind` is the object's.
#[inline(always)]
unsafe fn overwrite(vm: &mut Vm, object: Gc<Object>, kind: ElementsKind, index: u32, value: Value) -> bool {
    if !kind.is_fast() {
        return store_typed(object, kind, index, value).is_some();
    }
    // SAFETY: as the caller promises.
    unsafe { object.put_as(vm, kind, index, value, false) }
}

#[inline(never)]
fn store_typed(object: Gc<Object>, kind: ElementsKind, index: u32, value: Value) -> Option<()> {
    let ElementsKind::Typed(scalar) = kind else { return None };
    scalar.store(object.cast::<TypedArray>()?.slot(index as usize)?, scalar.encode(value)?);
    Some(())
}

#[inline(always)]
pub(super) fn load_cached(vm: &mut Vm, cache: &AccessCache, object: Value, index: i32) -> Value {
    // SAFETY: the cache has the kind of the object's map.
    cached(cache, object).map_or(Value::HOLE, |(object, kind)| unsafe { load(vm, object, kind, index as u32) })
}

#[inline(always)]
pub(super) fn store_cached(vm: &mut Vm, cache: &AccessCache, object: Value, index: i32, value: Value) -> bool {
    // SAFETY: the cache has the kind of the object's map.
    cached(cache, object).is_some_and(|(object, kind)| unsafe { overwrite(vm, object, kind, index as u32, value) })
}

/// The length that decides whether an index is out of bounds.
#[inline]
pub(super) fn indexed_length(receiver: Value) -> usize {
    match receiver.as_object() {
        Some(object) if object.map().elements_kind.has_store() => object.fast_length() as usize,
        Some(object) => object.cast::<TypedArray>().map_or(usize::MAX, |array| array.length()),
        None => receiver.as_string().map_or(0, |text| text.len()),
    }
}

/// An own element or character, or the hole if there is none or it is not at hand.
#[inline]
pub(super) fn quick_element(vm: &mut Vm, receiver: Value, index: u32) -> Value {
    if let Some(object) = receiver.as_object() {
        // SAFETY: that is its kind.
        return unsafe { load(vm, object, object.map().elements_kind, index) };
    }
    let unit = receiver.as_string().and_then(|text| text.units(vm).get(index as usize));
    unit.map_or(Value::HOLE, |unit| unit_string(vm, unit).into())
}

/// Whether an index that the fast elements lack is `undefined`, and can be added to them.
#[inline]
pub(super) fn holes_are_plain(vm: &Vm, object: Gc<Object>) -> bool {
    let map = object.map();
    map.elements_kind.is_fast() && !map.is_prototype && inheritance_protector(vm, map).is_some()
}

/// Overwrites an element, fills a hole or appends. Returns whether it could.
#[inline]
pub(super) fn quick_store(vm: &mut Vm, object: Gc<Object>, index: u32, value: Value) -> Result<bool> {
    // SAFETY: that is its kind.
    if unsafe { overwrite(vm, object, object.map().elements_kind, index, value) } {
        return Ok(true);
    }
    if !holes_are_plain(vm, object) || index > object.fast_length() || index >= MAX_FAST_LENGTH {
        return Ok(false);
    }
    put_growing(vm, object, index, value).map(|()| true)
}
