//! `WeakMap` and `WeakSet`. The collector removes the entries whose keys have died.

use super::{construct, receiver};
use crate::builtins::support::{constructor, tag};
use crate::call::Call;
use crate::object::Class::{self, WeakMap, WeakSet};
use crate::realm::Intrinsic::{self, WeakMapPrototype, WeakSetPrototype};
use crate::realm::Member::Method;
use crate::realm::{Shape, Spec};
use crate::symbol::SymbolKind;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static WEAK_MAP: Spec = Spec::function(
    Shape::Constructor("WeakMap", 0, |vm, call| construct(vm, call, WeakMap, WeakMapPrototype), WeakMapPrototype),
    &[],
);

pub static WEAK_MAP_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::WeakMap),
    Method("delete", 1, |vm, call| Ok(receiver(vm, call, WeakMap)?.delete(vm, call.arg(0)).into())),
    Method("get", 1, |vm, call| Ok(receiver(vm, call, WeakMap)?.get(vm, call.arg(0)).unwrap_or(Value::UNDEFINED))),
    Method("set", 2, |vm, call| insert(vm, call, WeakMap, call.arg(1), "Invalid value used as weak map key")),
    Method("has", 1, |vm, call| Ok(receiver(vm, call, WeakMap)?.has(vm, call.arg(0)).into())),
    tag("WeakMap"),
]]);

pub static WEAK_SET: Spec = Spec::function(
    Shape::Constructor("WeakSet", 0, |vm, call| construct(vm, call, WeakSet, WeakSetPrototype), WeakSetPrototype),
    &[],
);

pub static WEAK_SET_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::WeakSet),
    Method("delete", 1, |vm, call| Ok(receiver(vm, call, WeakSet)?.delete(vm, call.arg(0)).into())),
    Method("has", 1, |vm, call| Ok(receiver(vm, call, WeakSet)?.has(vm, call.arg(0)).into())),
    Method("add", 1, |vm, call| insert(vm, call, WeakSet, Value::UNDEFINED, "Invalid value used in weak set")),
    tag("WeakSet"),
]]);

fn insert(vm: &mut Vm, call: &Call<'_>, class: Class, value: Value, complaint: &str) -> Result<Value> {
    let (collection, key) = (receiver(vm, call, class)?, call.arg(0));
    if !key.is_object() && key.as_symbol().is_none_or(|symbol| symbol.kind == SymbolKind::Registered) {
        return Err(vm.throw_type_error(complaint));
    }
    collection.set(vm, key, value).map(|()| call.this)
}
