//! `Map` and its iterator.

use super::cursor::{new_iterator, walkers};
use super::{construct, receiver};
use crate::builtins::iteration::IterationKind::{Entries, Keys, Values};
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::object::group_by;
use crate::builtins::support::{SPECIES, constructor, tag};
use crate::object::Class::Map;
use crate::realm::Member::{Alias, Getter, Method, PerSite};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::value::Value;

pub static MAP: Spec = Spec::function(
    Shape::Constructor("Map", 0, |vm, call| construct(vm, call, Map, Intrinsic::MapPrototype), Intrinsic::MapPrototype),
    &[&[PerSite("groupBy", 2, group_by!("Map", "new (%Intrinsic('Map'))()")), SPECIES]],
);

pub static MAP_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Map),
    Method("get", 1, |vm, call| Ok(receiver(vm, call, Map)?.get(vm, call.arg(0)).unwrap_or(Value::UNDEFINED))),
    Method("set", 2, |vm, call| receiver(vm, call, Map)?.set(vm, call.arg(0), call.arg(1)).map(|()| call.this)),
    Method("has", 1, |vm, call| Ok(receiver(vm, call, Map)?.has(vm, call.arg(0)).into())),
    Method("delete", 1, |vm, call| Ok(receiver(vm, call, Map)?.delete(vm, call.arg(0)).into())),
    Method("clear", 0, |vm, call| receiver(vm, call, Map).map(|map| map.clear(vm)).map(|()| Value::UNDEFINED)),
    Method("entries", 0, |vm, call| new_iterator(vm, call, Map, Entries)),
    PerSite("forEach", 1, walkers!(forEach "Map" "$value")),
    Method("keys", 0, |vm, call| new_iterator(vm, call, Map, Keys)),
    Getter("size", |vm, call| Ok(receiver(vm, call, Map)?.table().len().into())),
    Method("values", 0, |vm, call| new_iterator(vm, call, Map, Values)),
    tag("Map"),
    Alias("@@iterator", "entries"),
]]);

pub static MAP_ITERATOR_PROTOTYPE: Spec =
    iterator_prototype(&[&[PerSite("next", 0, walkers!(next "Map" "$mapCursor" "$value")), tag("Map Iterator")]]);
