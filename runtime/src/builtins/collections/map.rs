//! `Map` and its iterator.

use super::cursor::new_iterator;
use super::{construct, direct, receiver};
use crate::builtins::iteration::IterationKind::{Entries, Keys, Values};
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, tag};
use crate::object::Class::Map;
use crate::realm::Member::{Alias, Getter, Method, PerSite};
use crate::self_hosted::js;

pub static MAP: Spec = Spec::function(
    Shape::Constructor("Map", 0, |vm, call| construct(vm, call, Map, Intrinsic::MapPrototype), Intrinsic::MapPrototype),
    &[&[PerSite("groupBy", 2, js!("walk.js", groupIntoMap)), SPECIES]],
);

pub static MAP_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Map),
    known(RuntimeFn::MapGet, &Method("get", 1, |vm, call| direct::map_get(vm, call.this, call.arg(0)))),
    known(RuntimeFn::MapSet, &Method("set", 2, |vm, call| direct::map_set(vm, call.this, call.arg(0), call.arg(1)))),
    known(
        RuntimeFn::MapHas,
        &Method("has", 1, |vm, call| direct::map_has(vm, call.this, call.arg(0)).map(Value::from)),
    ),
    known(
        RuntimeFn::MapDelete,
        &Method("delete", 1, |vm, call| direct::map_delete(vm, call.this, call.arg(0)).map(Value::from)),
    ),
    Method("clear", 0, |vm, call| receiver(vm, call, Map).map(|map| map.clear(vm)).map(|()| Value::UNDEFINED)),
    known(RuntimeFn::MapEntries, &Method("entries", 0, |vm, call| new_iterator(vm, call, Map, Entries))),
    PerSite("forEach", 1, js!("walk.js", forEachOfMap)),
    known(RuntimeFn::MapKeys, &Method("keys", 0, |vm, call| new_iterator(vm, call, Map, Keys))),
    known(RuntimeFn::MapSize, &Getter("size", |vm, call| direct::map_size(vm, call.this).map(Value::from))),
    known(RuntimeFn::MapValues, &Method("values", 0, |vm, call| new_iterator(vm, call, Map, Values))),
    Method("getOrInsert", 2, |vm, call| receiver(vm, call, Map)?.get_or_insert(vm, call.arg(0), call.arg(1))),
    Method("getOrInsertComputed", 2, |vm, call| receiver(vm, call, Map)?.get_or_compute(vm, call.arg(0), call.arg(1))),
    tag("Map"),
    Alias("@@iterator", "entries"),
]]);

pub static MAP_ITERATOR_PROTOTYPE: Spec =
    iterator_prototype(&[&[PerSite("next", 0, js!("walk.js", nextOfMap)), tag("Map Iterator")]]);
