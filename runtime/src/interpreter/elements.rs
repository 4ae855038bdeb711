//! Elements that can be read and written without looking at prototypes or running JavaScript.

use crate::feedback::{AccessCache, ElementAccess};
use crate::heap::{CellRef, Gc};
use crate::object::{DOUBLE_HOLE, ElementsKind, MAX_FAST_LENGTH, Object, Scalar, TypedArray};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// The object and its kind, if the site has its map at hand.
#[inline(always)]
fn cached(cache: &AccessCache, object: Value) -> Option<(Gc<Object>, ElementsKind)> {
    let cell = object.as_cell()?;
    let id = cell.header().low.get();
    let [first, second] = &cache.elements;
    let ElementAccess { map, kind } = if first.get().map == id { first.get() } else { second.get() };
    // SAFETY: only an object starts with a map's id.
    (map == id).then(|| (unsafe { cell.cast_unchecked() }, kind))
}

/// The bytes from an element of a typed array on, if it exists and no buffer was ever detached.
#[inline(always)]
fn typed_bytes<'a>(vm: &Vm, object: Gc<Object>, scalar: Scalar, index: u32) -> Option<&'a [std::cell::Cell<u8>]> {
    // SAFETY: only typed arrays have a typed kind. The element is inside the view, whose buffer
    // the object keeps alive, and no caller reads or writes more than one element.
    unsafe {
        let (data, length) = CellRef::at(object.address()).cast_unchecked::<TypedArray>().raw_parts();
        ((index as usize) < length && vm.protectors.no_detached_buffers.is_intact())
            .then(|| std::slice::from_raw_parts((data + index as usize * scalar.size()) as *const _, scalar.size()))
    }
}

/// An element that exists, or else the hole.
#[inline(always)]
fn load(vm: &Vm, object: Gc<Object>, kind: ElementsKind, index: u32) -> Value {
    if kind.is_smi() || kind.is_object() {
        object.store().element(index, false)
    } else if kind.is_double() {
        object.store().element(index, true)
    } else {
        load_typed(vm, object, kind, index)
    }
}

#[inline(never)]
fn load_typed(vm: &Vm, object: Gc<Object>, kind: ElementsKind, index: u32) -> Value {
    let ElementsKind::Typed(scalar) = kind else { return Value::HOLE };
    typed_bytes(vm, object, scalar, index).map_or(Value::HOLE, |bytes| scalar.read(bytes))
}

/// Overwrites an element that exists with a value that the kind holds.
#[inline(always)]
fn overwrite(vm: &mut Vm, object: Gc<Object>, kind: ElementsKind, index: u32, value: Value) -> Option<()> {
    if kind.is_object() || (kind.is_smi() && value.is_int()) {
        let store = object.store();
        let slot = store.slots().get(index as usize).filter(|slot| !slot.get().is_hole())?;
        vm.write_slot(store.cell_ref(), slot, value);
    } else if kind.is_double() {
        let store = object.store();
        store.doubles().get(index as usize).filter(|slot| slot.get() != DOUBLE_HOLE)?.set(value.as_number()?.to_bits());
    } else {
        store_typed(vm, object, kind, index, value)?;
    }
    Some(())
}

#[inline(never)]
fn store_typed(vm: &Vm, object: Gc<Object>, kind: ElementsKind, index: u32, value: Value) -> Option<()> {
    let ElementsKind::Typed(scalar) = kind else { return None };
    scalar.write(typed_bytes(vm, object, scalar, index)?, value.as_number()?);
    Some(())
}

#[inline(always)]
pub(super) fn load_cached(vm: &Vm, cache: &AccessCache, object: Value, index: i32) -> Value {
    cached(cache, object).map_or(Value::HOLE, |(object, kind)| load(vm, object, kind, index as u32))
}

#[inline(always)]
pub(super) fn store_cached(vm: &mut Vm, cache: &AccessCache, object: Value, index: i32, value: Value) -> bool {
    cached(cache, object).and_then(|(object, kind)| overwrite(vm, object, kind, index as u32, value)).is_some()
}

/// The length that decides whether an index is out of bounds.
#[inline]
pub(super) fn indexed_length(receiver: Value) -> usize {
    match receiver.as_object() {
        Some(object) if object.map().elements_kind.is_fast() => object.fast_length() as usize,
        Some(object) => object.cast::<TypedArray>().map_or(usize::MAX, |array| array.length()),
        None => receiver.as_string().map_or(0, |text| text.len()),
    }
}

impl Vm {
    /// An own element or character, or the hole if there is none or it is not at hand.
    #[inline]
    pub(super) fn quick_element(&mut self, receiver: Value, index: u32) -> Value {
        if let Some(object) = receiver.as_object() {
            return load(self, object, object.map().elements_kind, index);
        }
        let unit = receiver.as_string().and_then(|text| text.units(self).get(index as usize));
        unit.map_or(Value::HOLE, |unit| self.unit_string(unit).into())
    }

    /// Whether an index that the fast elements lack is `undefined`, and can be added to them.
    #[inline]
    pub(super) fn holes_are_plain(&self, object: Gc<Object>) -> bool {
        let map = object.map();
        map.elements_kind.is_fast() && !map.is_prototype && self.protectors.no_prototype_elements.is_intact()
    }

    /// Overwrites an element, fills a hole or appends. Returns whether it could.
    #[inline]
    pub(super) fn quick_store(&mut self, object: Gc<Object>, index: u32, value: Value) -> Result<bool> {
        let kind = object.map().elements_kind;
        if overwrite(self, object, kind, index, value).is_some() {
            return Ok(true);
        }
        if !self.holes_are_plain(object) || index > object.fast_length() || index >= MAX_FAST_LENGTH {
            return Ok(false);
        }
        self.put_growing(object, index, value).map(|()| true)
    }
}
