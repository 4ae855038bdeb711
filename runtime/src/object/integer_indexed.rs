//! The internal methods of typed arrays: a key that looks like a number is an element, or nothing.

use super::internal_methods::set_on_receiver;
use super::typed_array::is_numeric_name;
use super::{Descriptor, Exotic, Object, Outcome, Place, Rejection, TypedArray, get_own, ordinary};
use crate::vm::prelude::*;

pub(super) static TYPED_ARRAY: Exotic = Exotic {
    locate: |_, key| (key.as_index().is_some() || is_numeric_name(key)).then_some(Place::Exotic),
    get_prototype_of: ordinary::get_prototype_of,
    set_prototype_of: ordinary::set_prototype_of,
    is_extensible: ordinary::is_extensible,
    prevent_extensions,
    get_own_property: |vm, array, key| Ok(get_own(vm, array, key)),
    define_own_property,
    has_property: |vm, array, key| Ok(get_own(vm, array, key).is_some()),
    get: |vm, array, key, _| Ok(get_own(vm, array, key).map_or(Value::UNDEFINED, |element| element.value)),
    set,
    delete: |vm, array, key| Ok(get_own(vm, array, key).map_or(Ok(()), |_| Err(Rejection::NotDeletable))),
    own_keys: ordinary::own_keys,
};

/// An array whose length can grow could get more elements.
fn prevent_extensions(vm: &mut Vm, array: Gc<Object>) -> Result<Outcome> {
    if array.cast::<TypedArray>().is_some_and(|array| array.is_variable_length()) {
        return Ok(Err(Rejection::VariableLength));
    }
    ordinary::prevent_extensions(vm, array)
}

fn define_own_property(vm: &mut Vm, array: Gc<Object>, key: Key, change: &Descriptor) -> Result<Outcome> {
    if get_own(vm, array, key).is_none() {
        return Ok(Err(Rejection::BadTypedIndex));
    }
    if change.is_accessor() || [change.writable, change.enumerable, change.configurable].contains(&Some(false)) {
        return Ok(Err(Rejection::Redefinition));
    }
    change.value.map_or(Ok(Ok(())), |value| set_element(vm, array, key, value))
}

fn set(vm: &mut Vm, array: Gc<Object>, key: Key, value: Value, receiver: Value) -> Result<Outcome> {
    if receiver == array.into() {
        return set_element(vm, array, key, value);
    }
    if get_own(vm, array, key).is_none() {
        return Ok(Ok(()));
    }
    set_on_receiver(vm, receiver, key, value, true)
}

/// TypedArraySetElement. The value is converted even if there is no such element.
fn set_element(vm: &mut Vm, array: Gc<Object>, key: Key, value: Value) -> Result<Outcome> {
    let array = array.cast::<TypedArray>().expect("only typed arrays have these methods");
    let element = array.scalar().convert(vm, value)?;
    if let Some(index) = key.as_index() {
        array.set(index as usize, element);
    }
    Ok(Ok(()))
}
