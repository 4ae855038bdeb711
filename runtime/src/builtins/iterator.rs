//! `Iterator`, and what its helpers in `iterator.js` ask of Rust.

use super::support::{require_new, require_object, tag, throw_about};
use crate::builtins::prelude::*;
use crate::call::create_from;
use crate::object::{self, create_data_property, get_method, get_own, get_value};
use crate::operators::ordinary_has_instance;
use crate::realm::Member::{Accessor, Method, PerSite, SelfHosted};
use crate::realm::{Record, new_record};
use crate::self_hosted::js;
use crate::string;

pub static ITERATOR: Spec = Spec::function(
    Shape::Constructor("Iterator", 0, iterator, Intrinsic::IteratorPrototype),
    &[&[Method("from", 1, from), SelfHosted("concat", 0, js!("iterator.js", concat))]],
);

pub static ITERATOR_PROTOTYPE: Spec = Spec::object(&[&[
    Accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
        |vm, call| shadow(vm, call, vm.names.constructor),
    ),
    PerSite("reduce", 1, js!("iterator.js", reduce)),
    PerSite("toArray", 0, js!("iterator.js", toArray)),
    PerSite("forEach", 1, js!("iterator.js", forEach)),
    PerSite("some", 1, js!("iterator.js", some)),
    PerSite("every", 1, js!("iterator.js", every)),
    PerSite("find", 1, js!("iterator.js", find)),
    PerSite("map", 1, js!("iterator.js", map)),
    PerSite("filter", 1, js!("iterator.js", filter)),
    PerSite("take", 1, js!("iterator.js", take)),
    PerSite("drop", 1, js!("iterator.js", drop)),
    PerSite("flatMap", 1, js!("iterator.js", flatMap)),
    SelfHosted("@@iterator", 0, js!("iterator.js", itself)),
    SelfHosted("@@dispose", 0, js!("iterator.js", dispose)),
    Accessor(
        "@@toStringTag",
        |vm, _| Ok(string::intern(vm, "Iterator").into()),
        |vm, call| shadow(vm, call, vm.names.symbol_to_string_tag),
    ),
]]);

pub static ITERATOR_HELPER_PROTOTYPE: Spec = iterator_prototype(&[&[
    PerSite("next", 0, js!("iterator.js", nextOfHelper)),
    SelfHosted("return", 0, js!("iterator.js", closeHelper)),
    tag("Iterator Helper"),
]]);

pub static ITERATOR_WRAPPER_PROTOTYPE: Spec = iterator_prototype(&[&[
    PerSite("next", 0, js!("iterator.js", nextOfWrapper)),
    SelfHosted("return", 0, js!("iterator.js", closeWrapper)),
]]);

/// The prototype of one sort of built-in iterator.
pub const fn iterator_prototype(members: &'static [&'static [crate::realm::Member]]) -> Spec {
    Spec { parent: Some(Intrinsic::IteratorPrototype), ..Spec::object(members) }
}

fn iterator(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, "Iterator")?;
    if call.new_target == call.callee.into() {
        return Err(vm.throw_type_error("Abstract class Iterator not directly constructable"));
    }
    create_from(vm, call.new_target, Class::Object, Intrinsic::IteratorPrototype).map(Value::from)
}

fn from(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let iterator = flattenable_iterator(vm, call.arg(0), true, "Iterator.from")?;
    let (next, constructor) = (get_value(vm, iterator, vm.names.next)?, vm.intrinsic(Intrinsic::Iterator));
    if ordinary_has_instance(vm, constructor.into(), iterator)? {
        return Ok(iterator);
    }
    Ok(new_record(vm, Record::IteratorWrapper, &[iterator, next]).into())
}

/// GetIteratorFlattenable, short of reading `next`.
pub(crate) fn flattenable_iterator(vm: &mut Vm, source: Value, allow_string: bool, caller: &str) -> Result<Value> {
    if !(allow_string && source.is_string()) {
        require_object(vm, source, caller)?;
    }
    let method = get_method(vm, source, vm.names.symbol_iterator)?;
    let iterator = method.map_or(Ok(source), |method| vm.call(method, source, &[]))?;
    require_object(vm, iterator, caller).map(Value::from)
}

/// SetterThatIgnoresPrototypeProperties: assigning acts as if the prototype lacked the accessor.
fn shadow(vm: &mut Vm, call: &Call<'_>, key: Key) -> Result<Value> {
    let receiver = require_object(vm, call.this, "A setter of Iterator.prototype")?;
    if receiver == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(throw_about(
            vm,
            &format!("Cannot assign to read only property '{key}' of object '"),
            call.this,
            "'",
        ));
    }
    match get_own(vm, receiver, key) {
        Some(_) => object::set(vm, receiver, key, call.arg(0))?,
        None => create_data_property(vm, receiver, key, call.arg(0))?,
    }
    Ok(Value::UNDEFINED)
}
