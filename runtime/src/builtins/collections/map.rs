//! `Map` and its iterator.

use super::cursor::new_iterator;
use super::{construct, direct, receiver};
use crate::builtins::iteration::IterationKind::{Entries, Keys, Values};
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, direct_method, tag};
use crate::object::Class::Map;
use crate::realm::Member::{Alias, Getter, Method, PerSite};
use crate::self_hosted::js;

pub static MAP: Spec = Spec::function(
    Shape::Constructor("Map", 0, |vm, call| construct(vm, call, Map, Intrinsic::MapPrototype), Intrinsic::MapPrototype),
    &[&[PerSite("groupBy", 2, js!("walk.js", groupIntoMap)), SPECIES]],
);

pub static MAP_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Map),
    direct_method!(MapGet, "get", 1),
    direct_method!(MapSet, "set", 2),
    direct_method!(MapHas, "has", 1),
    direct_method!(MapDelete, "delete", 1),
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
