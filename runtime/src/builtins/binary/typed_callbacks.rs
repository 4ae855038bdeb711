//! The methods of typed arrays that take a callback, in JavaScript, and the runtime functions that they use.

use super::typed_array::{create, create_species, duplicate, validate};
use crate::builtins::prelude::*;
use crate::object::TypedArray;
use crate::realm::Member::{self, PerSite};
use crate::self_hosted::js;

pub(super) const MEMBERS: &[Member] = &[
    PerSite("forEach", 1, js!("callbacks.js", forEach)),
    PerSite("map", 1, js!("callbacks.js", map)),
    PerSite("filter", 1, js!("callbacks.js", filter)),
    PerSite("every", 1, js!("callbacks.js", every)),
    PerSite("some", 1, js!("callbacks.js", some)),
    PerSite("find", 1, js!("callbacks.js", find)),
    PerSite("findIndex", 1, js!("callbacks.js", findIndex)),
    PerSite("findLast", 1, js!("callbacks.js", findLast)),
    PerSite("findLastIndex", 1, js!("callbacks.js", findLastIndex)),
    PerSite("reduce", 1, js!("callbacks.js", reduce)),
    PerSite("reduceRight", 1, js!("callbacks.js", reduceRight)),
    PerSite("sort", 1, js!("../array/sort.js", sortTyped)),
    PerSite("toSorted", 1, js!("../array/sort.js", toSortedTyped)),
];

fn checked(args: &[Value]) -> Gc<TypedArray> {
    args[0].cast().expect("the methods validate their receiver first")
}

pub(crate) fn length(vm: &mut Vm, value: Value, method: Value) -> Result<Value> {
    Ok(validate(vm, value, |vm| format!("%TypedArray%.prototype.{}", vm.describe(method)))?.length().into())
}

pub(crate) fn create_with(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    create(vm, args[0], &args[1..]).map(Value::from)
}

pub(crate) fn create_like(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    create_species(vm, checked(args), &args[1..]).map(Value::from)
}

pub(crate) fn copy(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    duplicate(vm, checked(args)).map(Value::from)
}

pub(crate) fn sort(_: &mut Vm, args: &[Value]) -> Result<Value> {
    checked(args).sort();
    Ok(args[0])
}
