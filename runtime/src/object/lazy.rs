//! Properties that are made when first needed: all those of an intrinsic, and a function's `length`, `name`
//! and `prototype`. A function can be given others before that. Their fields then move, so an operation that
//! optimized code takes to only read must not materialize a function.

use super::properties::{add_named, bare_map};
use super::transitions::change_map;
use super::{Map, Object, OwnProperty, Property, ValueList};
use crate::heap::alloc_map;
use crate::vm::prelude::*;

/// Whether `materialize` could bring this key.
#[inline]
pub fn is_unmade(vm: &Vm, map: Gc<Map>, key: Key) -> bool {
    let names = &vm.names;
    map.is_lazy && (map.intrinsic.is_some() || key == names.length || key == names.name || key == names.prototype)
}

#[inline]
pub fn materialize(vm: &mut Vm, object: Gc<Object>) {
    if object.map().is_lazy {
        make_properties(vm, object);
    }
}

#[inline]
pub fn materialize_for(vm: &mut Vm, object: Gc<Object>, key: Key) {
    if is_unmade(vm, object.map(), key) {
        make_properties(vm, object);
    }
}

/// They come first in the order, so the others are added again after them.
#[inline(never)]
fn make_properties(vm: &mut Vm, object: Gc<Object>) {
    let (lazy, mut given) = (object.map(), ValueList::new());
    for index in 0..lazy.property_count {
        given.push(vm, object.field_at(index));
    }
    let made = match lazy.intrinsic {
        Some(_) => alloc_map(vm, Map { is_lazy: false, ..lazy.derive() }),
        None => bare_map(vm, lazy, lazy.prototype),
    };
    change_map(object, made);
    vm.populate(object, lazy.intrinsic);
    for (&value, index) in given.iter().zip(0..) {
        let Property { key, attributes, field } = lazy.property(index);
        field.make_mutable();
        let result = add_named(vm, object, key, OwnProperty { value, attributes }, false);
        debug_assert!(result.is_ok(), "so few properties cannot be refused");
    }
}
