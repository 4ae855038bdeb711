//! `WeakMap` and `WeakSet`. The collector removes the entries whose keys have died.

use super::{Collection, construct, receiver};
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, direct_method, tag};
use crate::intrinsic::Intrinsic::{self, WeakMapPrototype, WeakSetPrototype};
use crate::object::Class::{self, WeakMap, WeakSet};
use crate::realm::Member::Method;
use crate::symbol::SymbolKind;

pub static WEAK_MAP: Spec = Spec::function(
    Shape::Constructor("WeakMap", 0, |vm, call| construct(vm, call, WeakMap, WeakMapPrototype), WeakMapPrototype),
    &[],
);

pub static WEAK_MAP_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::WeakMap),
    Method("delete", 1, |vm, call| Ok(receiver(vm, call, WeakMap)?.delete(vm, call.arg(0)).into())),
    direct_method!(WeakMapGet, "get", 1),
    Method("set", 2, |vm, call| insert(vm, call, WeakMap, call.arg(1))),
    direct_method!(WeakMapHas, "has", 1),
    Method("getOrInsert", 2, |vm, call| {
        receiver_for_key(vm, call, WeakMap)?.get_or_insert(vm, call.arg(0), call.arg(1))
    }),
    Method("getOrInsertComputed", 2, |vm, call| {
        receiver_for_key(vm, call, WeakMap)?.get_or_compute(vm, call.arg(0), call.arg(1))
    }),
    tag("WeakMap"),
]]);

pub static WEAK_SET: Spec = Spec::function(
    Shape::Constructor("WeakSet", 0, |vm, call| construct(vm, call, WeakSet, WeakSetPrototype), WeakSetPrototype),
    &[],
);

pub static WEAK_SET_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::WeakSet),
    Method("delete", 1, |vm, call| Ok(receiver(vm, call, WeakSet)?.delete(vm, call.arg(0)).into())),
    direct_method!(WeakSetHas, "has", 1),
    Method("add", 1, |vm, call| insert(vm, call, WeakSet, Value::UNDEFINED)),
    tag("WeakSet"),
]]);

fn insert(vm: &mut Vm, call: &Call<'_>, class: Class, value: Value) -> Result<Value> {
    receiver_for_key(vm, call, class)?.set(vm, call.arg(0), value).map(|()| call.this)
}

/// The receiver of a method that may add its first argument as a key.
fn receiver_for_key(vm: &mut Vm, call: &Call<'_>, class: Class) -> Result<Collection> {
    let collection = receiver(vm, call, class)?;
    if !can_be_held_weakly(call.arg(0)) {
        let usage = if class == WeakMap { "as weak map key" } else { "in weak set" };
        return Err(vm.throw_type_error(format!("Invalid value used {usage}")));
    }
    Ok(collection)
}

pub(crate) fn can_be_held_weakly(value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some_and(|symbol| symbol.kind != SymbolKind::Registered)
}
