//! A RegExp object's slots. Every match reads them, so one with the initial map has them at fixed places.

#![allow(unsafe_code)]

use std::cell::Cell;

use crate::builtins::prelude::*;
use crate::object::{self, Map, map_with_property, new_object_with_fields, root_map};
use crate::realm::{CommonMap, common_map};
use crate::regexp::Pattern;

#[repr(C)]
struct Initial {
    object: Object,
    pattern: Cell<Gc<Pattern>>,
    _source_and_flags: [Cell<Value>; 2],
    last_index: Cell<Value>,
}

/// RegExpCreate.
#[inline]
pub fn create(vm: &mut Vm, pattern: Gc<Pattern>) -> Gc<Object> {
    let map = initial_map(vm);
    let regexp = new_object_with_fields(vm, map, &[Value::int(0)]);
    set_pattern(vm, regexp, pattern);
    regexp
}

pub(super) fn map_for(vm: &mut Vm, prototype: Gc<Object>) -> Gc<Map> {
    let root = root_map(vm, Some(prototype), Class::RegExp, 1);
    let map = map_with_property(vm, root, vm.names.last_index, Attributes::WRITABLE, Value::int(0));
    map.with_property(0, |last_index| last_index.field.make_mutable());
    assert!(map.instance_size() == size_of::<Initial>());
    map
}

#[inline]
pub fn initial_map(vm: &mut Vm) -> Gc<Map> {
    common_map(vm, vm.realm, CommonMap::RegExp as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
        map_for(vm, prototype)
    })
}

#[inline(always)]
fn as_initial<'a>(vm: &Vm, object: &'a Object) -> Option<&'a Initial> {
    let is_initial = vm.realm.made_map(CommonMap::RegExp)?.id() == object.map_id();
    // SAFETY: `map_for` made that map, with this layout, and no script sees a RegExp before it has a pattern.
    is_initial.then(|| unsafe { &*std::ptr::from_ref(object).cast::<Initial>() })
}

/// Whether no script can tell if the standard's steps for this object are skipped.
#[inline(always)]
pub(super) fn is_unmodified(vm: &Vm, object: Gc<Object>) -> bool {
    as_initial(vm, &object).is_some_and(|it| it.last_index.get().is_number())
        && vm.protectors.regexp_builtins.is_intact()
}

#[inline(always)]
pub fn as_unmodified(vm: &Vm, value: Value) -> Option<Gc<Object>> {
    value.as_object().filter(|&object| is_unmodified(vm, object))
}

/// The pattern, if a search by it starts at 0 and has nothing to do with `lastIndex`.
#[inline(always)]
pub(super) fn unmoving_pattern(vm: &Vm, object: Gc<Object>) -> Option<Gc<Pattern>> {
    let pattern = as_initial(vm, &object).filter(|it| it.last_index.get().is_number())?.pattern.get();
    (!pattern.flags.has(b'g') && !pattern.flags.has(b'y')).then_some(pattern)
}

#[inline(always)]
pub(super) fn pattern_of(regexp: Gc<Object>) -> Gc<Pattern> {
    assert!(regexp.class() == Class::RegExp);
    let pattern =
        regexp.internal_like(Class::RegExp, 0).as_heap_ref().expect("no script sees a RegExp before it has a pattern");
    // SAFETY: only `set_pattern` and the optimizer's copy of `create` write that slot.
    unsafe { pattern.cast_unchecked() }
}

#[inline]
pub(super) fn set_pattern(vm: &mut Vm, regexp: Gc<Object>, pattern: Gc<Pattern>) {
    regexp.set_internal(vm, 0, pattern);
    regexp.set_internal(vm, 1, pattern.source);
    regexp.set_internal(vm, 2, pattern.letters);
}

#[inline(always)]
pub(super) fn last_index(vm: &mut Vm, regexp: Gc<Object>) -> Result<Value> {
    match as_initial(vm, &regexp) {
        Some(initial) => Ok(initial.last_index.get()),
        None => object::get(vm, regexp, vm.names.last_index),
    }
}

#[inline(always)]
pub(super) fn set_last_index(vm: &mut Vm, regexp: Gc<Object>, index: Value) -> Result<()> {
    match as_initial(vm, &regexp).map(|initial| &initial.last_index) {
        // The field is not constant, and a representation that holds one int32 holds any.
        Some(field) if field.get().is_int() && index.is_int() => field.set(index),
        _ => object::set(vm, regexp, vm.names.last_index, index)?,
    }
    Ok(())
}
