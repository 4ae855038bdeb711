//! `Array`: the constructor, and the table of its prototype.
//!
//! Methods that take a callback are self-hosted, so that the optimizer can inline them. The others
//! are Rust, and work on the store of a fast array before they fall back on the standard's steps.

mod copy;
mod elements;
mod iterator;
mod join;
mod mutate;
mod search;
pub(crate) mod sort;

pub(crate) use crate::object::{append_packed_array, reserve_elements};
pub(crate) use elements::append;
pub use elements::element;
pub use iterator::{ARRAY_ITERATOR_PROTOTYPE, ARRAY_VALUES, new_array_iterator};
pub use join::ARRAY_TO_STRING;
pub(crate) use join::push_as_string;

use super::iteration::IterationKind;
use super::support::{SPECIES, constructor};
pub(crate) use mutate::shift;

use crate::builtins::prelude::*;
use crate::builtins::support::{direct_method, require_species};
use crate::call::{self, create_from};
use crate::object::{
    self, ElementsKind, create_data_property, define_value, new_array, new_array_with_length, new_instance,
};
use crate::operators;
use crate::proxy::is_array;
use crate::realm::Member::{Custom, Link, Method, PerSite};
use crate::self_hosted::js;

pub static ARRAY: Spec = Spec::function(
    Shape::Constructor("Array", 1, array, Intrinsic::ArrayPrototype),
    &[&[
        known(RuntimeFn::ArrayIsArray, &Method("isArray", 1, |vm, call| is_array(vm, call.arg(0)).map(Value::from))),
        PerSite("from", 1, js!("callbacks.js", from)),
        PerSite("fromAsync", 1, js!("../asynchronous.js", fromAsync)),
        Method("of", 0, of),
        SPECIES,
    ]],
);

pub static ARRAY_PROTOTYPE: Spec = Spec {
    shape: Shape::Object(Class::Array),
    ..Spec::object(&[
        &[
            constructor(Intrinsic::Array),
            known(RuntimeFn::ArrayAt, &PerSite("at", 1, js!("access.js", at))),
            Method("concat", 1, copy::concat),
            Method("copyWithin", 2, mutate::copy_within),
            Method("fill", 1, mutate::fill),
            Method("lastIndexOf", 1, search::last_index_of),
            known(RuntimeFn::ArrayPop, &Method("pop", 0, mutate::pop)),
            known(RuntimeFn::ArrayPush, &Method("push", 1, mutate::push)),
            Method("reverse", 0, mutate::reverse),
            direct_method!(ArrayShift, "shift", 0),
            Method("unshift", 1, mutate::unshift),
            Method("slice", 2, copy::slice),
            PerSite("sort", 1, js!("sort.js", sort)),
            Method("splice", 2, mutate::splice),
            known(RuntimeFn::ArrayIncludes, &Method("includes", 1, search::includes)),
            known(RuntimeFn::ArrayIndexOf, &Method("indexOf", 1, search::index_of)),
            Method("join", 1, join::join),
            Method("keys", 0, |vm, call| iterator::open(vm, call, IterationKind::Keys)),
            known(
                RuntimeFn::ArrayEntries,
                &Method("entries", 0, |vm, call| iterator::open(vm, call, IterationKind::Entries)),
            ),
            Link("values", Intrinsic::ArrayValues, Attributes::HIDDEN),
            Method("flat", 0, copy::flat),
            Method("toReversed", 0, copy::to_reversed),
            PerSite("toSorted", 1, js!("sort.js", toSorted)),
            Method("toSpliced", 2, copy::to_spliced),
            Method("with", 2, copy::with),
            Method("toLocaleString", 0, join::to_locale_string),
            Link("toString", Intrinsic::ArrayToString, Attributes::HIDDEN),
            Link("@@iterator", Intrinsic::ArrayValues, Attributes::HIDDEN),
            Custom(add_unscopables),
        ],
        &[
            PerSite("forEach", 1, js!("callbacks.js", forEach)),
            PerSite("map", 1, js!("callbacks.js", map)),
            PerSite("filter", 1, js!("callbacks.js", filter)),
            PerSite("flatMap", 1, js!("callbacks.js", flatMap)),
            PerSite("every", 1, js!("callbacks.js", every)),
            PerSite("some", 1, js!("callbacks.js", some)),
            PerSite("find", 1, js!("callbacks.js", find)),
            PerSite("findIndex", 1, js!("callbacks.js", findIndex)),
            PerSite("findLast", 1, js!("callbacks.js", findLast)),
            PerSite("findLastIndex", 1, js!("callbacks.js", findLastIndex)),
            PerSite("reduce", 1, js!("callbacks.js", reduce)),
            PerSite("reduceRight", 1, js!("callbacks.js", reduceRight)),
        ],
    ])
};

fn array(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let is_subclass = !call.new_target.is_undefined() && call.new_target != call.callee.into();
    let instance = is_subclass.then(|| create_from(vm, call.new_target, Class::Array, Intrinsic::ArrayPrototype));
    let length = match call.args {
        [length] => length.as_number(),
        _ => None,
    };
    let Some(instance) = instance.transpose()? else {
        return match length {
            Some(length) => array_create(vm, length).map(Value::from),
            None => Ok(new_array(vm, call.args).into()),
        };
    };
    match length {
        Some(length) => object::set(vm, instance, vm.names.length, length)?,
        None => {
            call.args.iter().enumerate().try_for_each(|(at, &item)| create_data_property(vm, instance, at, item))?
        }
    }
    Ok(instance.into())
}

fn of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.this.is_constructor() || call.this == vm.intrinsic(Intrinsic::Array).into() {
        return Ok(new_array(vm, call.args).into());
    }
    let result = call::construct(vm, call.this, &[call.args.len().into()], call.this)?;
    call.args.iter().enumerate().try_for_each(|(index, &item)| create_data_property(vm, result, index, item))?;
    object::set(vm, result, vm.names.length, call.args.len()).map(|()| result.into())
}

fn add_unscopables(vm: &mut Vm, prototype: Gc<Object>) -> Result<()> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let names = new_instance(vm, Class::Object, None);
    NAMES.split(' ').try_for_each(|name| create_data_property(vm, names, name, true))?;
    define_value(vm, prototype, vm.names.symbol_unscopables, names, Attributes::CONFIGURABLE)
}

pub(crate) fn require_array_length(vm: &mut Vm, length: f64) -> Result<u32> {
    if f64::from(length as u32) == length {
        Ok(length as u32)
    } else {
        Err(vm.throw_range_error("Invalid array length"))
    }
}

/// ArrayCreate.
fn array_create(vm: &mut Vm, length: f64) -> Result<Gc<Array>> {
    let length = require_array_length(vm, length)?;
    new_array_with_length(vm, ElementsKind::PackedSmi, length)
}

/// ArraySpeciesCreate.
pub(crate) fn array_species_create(vm: &mut Vm, original: Gc<Object>, length: u64) -> Result<Gc<Object>> {
    let mut species = Value::UNDEFINED;
    if is_array(vm, original.into())? && !operators::test(vm, crate::bytecode::Test::PlainArray, original.into()) {
        species = object::get(vm, original, vm.names.constructor)?;
    }
    if let Some(constructor) = species.as_object() {
        let is_foreign =
            constructor.map().intrinsic == Some(Intrinsic::Array) && constructor != vm.intrinsic(Intrinsic::Array);
        let chosen = if is_foreign { Value::NULL } else { object::get(vm, constructor, vm.names.symbol_species)? };
        species = if chosen.is_null() { Value::UNDEFINED } else { chosen };
    }
    if species.is_undefined() {
        return array_create(vm, length as f64).map(|array| array.upcast());
    }
    let species = require_species(vm, species)?;
    call::construct(vm, species, &[length.into()], species)
}
