//! `Array`: the constructor, and the table of its prototype.
//!
//! Methods that take a callback are self-hosted, so that the optimizer can inline them. The others
//! are Rust, and work on the store of a fast array before they fall back on the standard's steps.

mod callbacks;
mod copy;
mod elements;
mod iterator;
mod join;
mod mutate;
mod search;
pub(crate) mod sort;

pub use iterator::{ARRAY_ITERATOR_PROTOTYPE, ARRAY_VALUES};
pub use join::ARRAY_TO_STRING;

use super::iteration::IterationKind;
use super::support::{SPECIES, constructor};
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Array, Attributes, Class, ElementsKind, Object};
use crate::realm::Member::{Custom, Link, Method, PerSite};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static ARRAY: Spec = Spec::function(
    Shape::Constructor("Array", 1, array, Intrinsic::ArrayPrototype),
    &[&[
        Method("isArray", 1, |_, call| Ok(call.arg(0).cast::<Array>().is_some().into())),
        PerSite("from", 1, callbacks::FROM),
        Method("of", 0, of),
        SPECIES,
    ]],
);

pub static ARRAY_PROTOTYPE: Spec = Spec {
    shape: Shape::Object(Class::Array),
    ..Spec::object(&[
        &[
            constructor(Intrinsic::Array),
            PerSite("at", 1, search::AT),
            Method("concat", 1, copy::concat),
            Method("copyWithin", 2, mutate::copy_within),
            Method("fill", 1, mutate::fill),
            Method("lastIndexOf", 1, search::last_index_of),
            Method("pop", 0, mutate::pop),
            Method("push", 1, mutate::push),
            Method("reverse", 0, mutate::reverse),
            Method("shift", 0, mutate::shift),
            Method("unshift", 1, mutate::unshift),
            Method("slice", 2, copy::slice),
            PerSite("sort", 1, sort::SORT),
            Method("splice", 2, mutate::splice),
            Method("includes", 1, search::includes),
            Method("indexOf", 1, search::index_of),
            Method("join", 1, join::join),
            Method("keys", 0, |vm, call| iterator::open(vm, call, IterationKind::Keys)),
            Method("entries", 0, |vm, call| iterator::open(vm, call, IterationKind::Entries)),
            Link("values", Intrinsic::ArrayValues, Attributes::HIDDEN),
            Method("flat", 0, copy::flat),
            Method("toReversed", 0, copy::to_reversed),
            PerSite("toSorted", 1, sort::TO_SORTED),
            Method("toSpliced", 2, copy::to_spliced),
            Method("with", 2, copy::with),
            Method("toLocaleString", 0, join::to_locale_string),
            Link("toString", Intrinsic::ArrayToString, Attributes::HIDDEN),
            Link("@@iterator", Intrinsic::ArrayValues, Attributes::HIDDEN),
            Custom(add_unscopables),
        ],
        callbacks::METHODS,
    ])
};

fn array(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let is_subclass = !call.new_target.is_undefined() && call.new_target != call.callee.into();
    let instance = is_subclass.then(|| vm.create_from(call.new_target, Class::Array, Intrinsic::ArrayPrototype));
    let length = match call.args {
        [length] => length.as_number(),
        _ => None,
    };
    let Some(instance) = instance.transpose()? else {
        return match length {
            Some(length) => vm.array_create(length).map(Value::from),
            None => Ok(vm.new_array(call.args).into()),
        };
    };
    match length {
        Some(length) => vm.set(instance, vm.names.length, length)?,
        None => call.args.iter().enumerate().try_for_each(|(at, &item)| vm.create_data_property(instance, at, item))?,
    }
    Ok(instance.into())
}

fn of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.this.is_constructor() || call.this == vm.intrinsic(Intrinsic::Array).into() {
        return Ok(vm.new_array(call.args).into());
    }
    let result = vm.construct(call.this, &[call.args.len().into()], call.this)?;
    call.args.iter().enumerate().try_for_each(|(index, &item)| vm.create_data_property(result, index, item))?;
    vm.set(result, vm.names.length, call.args.len()).map(|()| result.into())
}

fn add_unscopables(vm: &mut Vm, prototype: Gc<Object>) -> Result<()> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let names = vm.new_instance(Class::Object, None);
    NAMES.split(' ').try_for_each(|name| vm.create_data_property(names, name, true))?;
    vm.define_value(prototype, vm.names.symbol_unscopables, names, Attributes::CONFIGURABLE)
}

impl Vm {
    pub(crate) fn require_array_length(&mut self, length: f64) -> Result<u32> {
        if f64::from(length as u32) == length {
            Ok(length as u32)
        } else {
            Err(self.throw_range_error("Invalid array length"))
        }
    }

    /// ArrayCreate.
    fn array_create(&mut self, length: f64) -> Result<Gc<Array>> {
        let length = self.require_array_length(length)?;
        self.new_array_with_length(ElementsKind::PackedSmi, length)
    }

    /// ArraySpeciesCreate.
    pub(crate) fn array_species_create(&mut self, original: Gc<Object>, length: u64) -> Result<Gc<Object>> {
        let mut species = Value::UNDEFINED;
        if original.class() == Class::Array && !self.test(crate::bytecode::Test::PlainArray, original.into()) {
            species = self.get(original, self.names.constructor)?;
        }
        if let Some(constructor) = species.as_object() {
            let is_foreign = constructor.map().intrinsic == Some(Intrinsic::Array)
                && constructor != self.intrinsic(Intrinsic::Array);
            let chosen = if is_foreign { Value::NULL } else { self.get(constructor, self.names.symbol_species)? };
            species = if chosen.is_null() { Value::UNDEFINED } else { chosen };
        }
        if species.is_undefined() {
            return self.array_create(length as f64).map(|array| array.upcast());
        }
        let species = self.require_species(species)?;
        self.construct(species, &[length.into()], species)
    }
}
