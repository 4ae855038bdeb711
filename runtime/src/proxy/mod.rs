//! Proxies.
//!
//! A proxy's target and handler are its first two fields, under the private names `$target` and `$handler`. So
//! `builtins/proxy.js` reads them like any others, and the optimizer sees through them. A callable proxy is a `Function`.
//! The map has no prototype, which ends every search that does not ask the traps.

mod descriptors;
mod traps;

use crate::call::{Call, construct, new_function_with_fields, require_constructor, shared_cell};
use crate::function::Function;
use crate::intrinsic::Intrinsic;
use crate::object::{Array, Class, Map, Object, exotic_map, get_own, new_array, new_object_with_fields};
use crate::realm::{CommonMap, SharedCell, common_map};
use crate::symbol::internal_symbol;
use crate::vm::prelude::*;
pub(crate) use descriptors::{descriptor_object, read_descriptor};
pub(crate) use traps::{check_get, check_set};

const TARGET: u32 = 0;
const HANDLER: u32 = 1;

pub fn is_proxy_map(map: &Map) -> bool {
    map.has_methods(&traps::PROXY)
}

/// The target and the handler of a proxy. Both are `null` once it is revoked.
#[inline]
pub fn parts(object: Gc<Object>) -> Option<(Value, Value)> {
    is_proxy_map(&object.map()).then(|| (object.field_at(TARGET), object.field_at(HANDLER)))
}

/// ProxyCreate.
pub fn new_proxy(vm: &mut Vm, target: Value, handler: Value) -> Result<Gc<Object>> {
    if !target.is_object() || !handler.is_object() {
        return Err(vm.throw_type_error("Cannot create proxy with a non-object as target or handler"));
    }
    if vm.protectors.no_proxies.is_intact() {
        vm.protectors.no_proxies.invalidate("the first proxy was made");
    }
    let fields = [target, handler];
    if !target.is_callable() {
        let map = proxy_map(vm, CommonMap::Proxy, Class::Object, fields);
        return Ok(new_object_with_fields(vm, map, &fields));
    }
    let map = proxy_map(vm, CommonMap::CallableProxy, Class::Function, fields);
    let cell = shared_cell(
        vm,
        if target.is_constructor() { SharedCell::ProxyConstructor } else { SharedCell::Proxy },
        call_proxy,
    );
    Ok(new_function_with_fields(vm, cell, vm.realm.native_context(), map, &fields).upcast())
}

fn proxy_map(vm: &mut Vm, which: CommonMap, class: Class, [target, handler]: [Value; 2]) -> Gc<Map> {
    common_map(vm, vm.realm, which as usize, |vm| {
        let fields = [(internal_symbol(vm, "target"), target), (internal_symbol(vm, "handler"), handler)];
        exotic_map(vm, &traps::PROXY, class, &fields)
    })
}

/// A function of the table `ProxyMembers`.
pub(crate) fn member(vm: &mut Vm, name: &str) -> Gc<Function> {
    let members = vm.intrinsic(Intrinsic::ProxyMembers);
    get_own(vm, members, name).and_then(|own| own.value.as_function()).expect("the table has this member")
}

pub fn revoke(vm: &mut Vm, proxy: Gc<Object>) {
    assert!(is_proxy_map(&proxy.map()));
    proxy.set_field_at(vm, TARGET, Value::NULL);
    proxy.set_field_at(vm, HANDLER, Value::NULL);
}

/// IsArray.
#[inline]
pub fn is_array(vm: &mut Vm, mut value: Value) -> Result<bool> {
    while let Some((target, _)) = value.as_object().and_then(parts) {
        if target.is_null() {
            return Err(throw_revoked(vm, "IsArray"));
        }
        value = target;
    }
    Ok(value.cast::<Array>().is_some())
}

#[cold]
fn throw_revoked(vm: &mut Vm, operation: &str) -> Thrown {
    vm.throw_type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
}

/// [[Call]] and [[Construct]].
fn call_proxy(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let is_call = call.new_target.is_undefined();
    let name = if is_call { vm.names.apply } else { vm.names.construct };
    let (target, trap) = traps::find_trap(vm, call.callee.upcast(), name)?;
    let Some(trap) = trap else {
        if is_call {
            return vm.call(target, call.this, call.args);
        }
        return construct(vm, target, call.args, call.new_target).map(Value::from);
    };
    let args = new_array(vm, call.args).into();
    if is_call {
        return trap.call(vm, &[target.into(), call.this, args]);
    }
    let new_target = require_constructor(vm, call.new_target)?;
    let result = trap.call(vm, &[target.into(), args, new_target.into()])?;
    if !result.is_object() {
        let shown = vm.describe(result);
        return Err(vm.throw_type_error(format!("'construct' on proxy: trap returned non-object ('{shown}')")));
    }
    Ok(result)
}
