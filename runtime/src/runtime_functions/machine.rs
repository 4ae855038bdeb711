//! The bodies of the runtime functions that only machine code calls.

#![allow(unsafe_code)]

use super::signature::{List, Parameter, Rest};
use crate::builtins::prelude::*;
use crate::call::{self, REGISTER_ARGUMENTS, received_arguments};
use crate::conversions::argument_list;
use crate::interpreter::{list_in_place, throw_not_callable};
use crate::object::{ElementsKind, Store, new_array_of_kind};
use crate::string;

/// A `List` that machine code made of values that stay in its frame during the call.
#[repr(transparent)]
pub(super) struct Spilled(List);

impl std::ops::Deref for Spilled {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        // SAFETY: only machine code makes one.
        unsafe { Rest::from_raw(self.0) }
    }
}

/// What an `Entry` received, as its code lays it out in the stack buffer.
#[repr(C)]
pub(super) struct Received {
    count: u32,
    all: *const Value,
    first: [Value; REGISTER_ARGUMENTS],
}

impl Received {
    pub fn arguments(&self) -> &[Value] {
        // SAFETY: only machine code makes one of these, from what its own entry received.
        unsafe { received_arguments(self.count, &self.first, self.all) }
    }
}

#[inline(always)]
pub(super) fn concat(vm: &mut Vm, left: Value, right: Value) -> Result<Gc<JsString>> {
    let (left, right) = (to_string(vm, left)?, to_string(vm, right)?);
    string::concat(vm, left, right)
}

pub(super) fn from_site(array: Gc<Array>, site: u32) -> Gc<Array> {
    array.set_site(site);
    array
}

pub(super) fn create_array(vm: &mut Vm, items: &[Value], kind: u32, site: u32) -> Result<Gc<Array>> {
    let kind = ElementsKind::FAST[kind as usize].join(ElementsKind::of_all(items));
    Ok(from_site(new_array_of_kind(vm, kind, items), site))
}

pub(super) fn copy_array(vm: &mut Vm, store: Gc<Store>, kind: u32, site: u32) -> Result<Gc<Array>> {
    // SAFETY: nothing writes the store of a literal.
    let items = unsafe { std::slice::from_raw_parts(store.slots().as_ptr().cast(), store.slots().len()) };
    Ok(from_site(new_array_of_kind(vm, ElementsKind::FAST[kind as usize], items), site))
}

pub(super) fn construct(vm: &mut Vm, callee: Value, new_target: Value, arguments: &[Value]) -> Result<Gc<Object>> {
    if !callee.is_constructor() {
        return Err(throw_not_callable(vm, callee, true));
    }
    call::construct(vm, callee, arguments, new_target)
}

pub(super) fn call_list(vm: &mut Vm, callee: Value, this: Value, list: Value) -> Result<Value> {
    let Some(callee) = callee.as_function() else { return Err(throw_not_callable(vm, callee, false)) };
    with_arguments(vm, list, |vm, arguments| call::invoke(vm, callee, this, arguments, Value::UNDEFINED))
}

pub(super) fn construct_list(vm: &mut Vm, callee: Value, new_target: Value, list: Value) -> Result<Gc<Object>> {
    with_arguments(vm, list, |vm, arguments| construct(vm, callee, new_target, arguments))
}

pub fn with_arguments<T>(vm: &mut Vm, list: Value, call: impl FnOnce(&mut Vm, &[Value]) -> Result<T>) -> Result<T> {
    const FEW: usize = 8;
    // A copy, because the callee may change the list.
    if let Some(few) = list_in_place(vm, list).filter(|values| values.len() <= FEW) {
        let copy: [Value; FEW] = std::array::from_fn(|index| few.get(index).copied().unwrap_or(Value::UNDEFINED));
        return call(vm, &copy[..few.len()]);
    }
    let arguments = argument_list(vm, list)?;
    let result = call(vm, &arguments);
    std::hint::black_box(&arguments);
    result
}
