//! The iterator protocol, for built-ins written in Rust.

use super::collections::NativeIterator;
use super::support::{describe_with_type, is_builtin, throw_about};
use crate::builtins::array::{self, append_packed_array, reserve_elements};
use crate::builtins::prelude::*;
use crate::bytecode::Test;
use crate::conversions::to_boolean;
use crate::interpreter::list_in_place;
use crate::object::{self, array_push, get_method, get_own};
use crate::operators;
use crate::realm::intrinsic_of;
use crate::string::string_from_units;

pub struct IteratorRecord {
    pub iterator: Gc<Object>,
    pub next: Value,
    native: Option<NativeIterator>,
}

/// What an iterator over a collection yields. Self-hosted source knows these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationKind {
    Keys = 0,
    Values = 1,
    Entries = 2,
}

/// `value`, if it is an array that iterates as the standard made it.
pub(crate) fn plain_array(vm: &mut Vm, value: Value) -> Option<Gc<Array>> {
    if operators::test(vm, Test::PlainArray, value) { value.cast() } else { None }
}

/// Visits what `for…of` would. If `visit` throws, the iterator is closed.
pub fn iterate(vm: &mut Vm, iterable: Value, mut visit: impl FnMut(&mut Vm, Value) -> Result<()>) -> Result<()> {
    let Some(array) = plain_array(vm, iterable) else {
        let method = iterator_method(vm, iterable, Value::UNDEFINED)?;
        let record = iterator_from_method(vm, iterable, method)?;
        return iterate_record(vm, &record, visit);
    };
    let mut index = 0;
    while index < array.length() {
        let item = array::element(vm, array.upcast(), index.into())?;
        visit(vm, item)?;
        index += 1;
    }
    Ok(())
}

fn iterate_record(
    vm: &mut Vm,
    record: &IteratorRecord,
    mut visit: impl FnMut(&mut Vm, Value) -> Result<()>,
) -> Result<()> {
    loop {
        vm.poll()?;
        let Some(item) = step_iterator(vm, record, true)? else { return Ok(()) };
        visit(vm, item).map_err(|thrown| close_iterator_and_rethrow(vm, record.iterator, thrown))?;
    }
}

/// Appends what `iterable` gives to a new array.
pub(crate) fn append_spread(vm: &mut Vm, array: Gc<Array>, iterable: Value, culprit: Value) -> Result<()> {
    match plain_array(vm, iterable) {
        Some(source) if append_packed_array(vm, array, source)? => Ok(()),
        Some(_) => iterate(vm, iterable, |vm, item| array_push(vm, array, item)),
        None => {
            let method = iterator_method(vm, iterable, culprit)?;
            append_iterated(vm, array, iterable, method)
        }
    }
}

/// As `append_spread`, for a caller that has already read the `Symbol.iterator` method.
pub(crate) fn append_iterated(vm: &mut Vm, array: Gc<Array>, iterable: Value, method: Value) -> Result<()> {
    if let Some(text) = iterable.as_string()
        && iterates_characters(vm, method)
    {
        let (units, mut at) = (text.units(vm), 0);
        reserve_elements(vm, array, units.len() as u64)?;
        while let Some((_, length)) = units.code_point_at(at) {
            let character = string_from_units(vm, units.slice(at..at + length));
            array::append(vm, array, character)?;
            at += length;
        }
        return Ok(());
    }
    // Such as `arguments`. Nothing can change it while it is copied.
    if method.as_object().is_some_and(|it| it.map().intrinsic == Some(Intrinsic::ArrayValues))
        && vm.protectors.array_builtins.is_intact()
        && let Some(items) = list_in_place(vm, iterable)
    {
        return items.iter().try_for_each(|&item| array::append(vm, array, item));
    }
    let record = iterator_from_method(vm, iterable, method)?;
    match &record.native {
        Some(native) => native.drain_into(vm, array),
        None => iterate_record(vm, &record, |vm, item| array::append(vm, array, item)),
    }
}

/// Whether this method of a string, and the `next` of its iterators, are the original ones.
fn iterates_characters(vm: &mut Vm, method: Value) -> bool {
    let Some(function) = method.as_function() else { return false };
    if !is_builtin(method, Intrinsic::StringPrototype, "@@iterator") {
        return false;
    }
    let prototype = intrinsic_of(vm, function.realm(), Intrinsic::StringIteratorPrototype);
    let next = get_own(vm, prototype, vm.names.next);
    next.is_some_and(|next| is_builtin(next.value, Intrinsic::StringIteratorPrototype, "next"))
}

/// `culprit` is the iterable's source text, or `undefined`.
pub(crate) fn iterator_method(vm: &mut Vm, iterable: Value, culprit: Value) -> Result<Value> {
    let method =
        if iterable.is_nullish() { iterable } else { vm.get_named(iterable, vm.names.symbol_iterator, iterable)? };
    if method.is_callable() { Ok(method) } else { throw_not_iterable(vm, iterable, culprit) }
}

#[cold]
pub(crate) fn throw_not_iterable(vm: &mut Vm, value: Value, culprit: Value) -> Result<Value> {
    if let Some(culprit) = culprit.as_string() {
        return Err(vm.throw_type_error(format!("{culprit} is not iterable")));
    }
    let shown = describe_with_type(vm, value);
    Err(vm.throw_type_error(format!("{shown} is not iterable (cannot read property Symbol(Symbol.iterator))")))
}

/// GetIteratorFromMethod.
pub fn iterator_from_method(vm: &mut Vm, iterable: Value, method: Value) -> Result<IteratorRecord> {
    let Some(iterator) = vm.call(method, iterable, &[])?.as_object() else {
        return Err(vm.throw_type_error("Result of the Symbol.iterator method is not an object"));
    };
    let next = object::get(vm, iterator, vm.names.next)?;
    Ok(IteratorRecord { iterator, next, native: NativeIterator::of(vm, iterator, next) })
}

/// IteratorStepValue. Unless it `reads_value`, a result's `value` is left alone.
#[inline]
pub fn step_iterator(vm: &mut Vm, record: &IteratorRecord, reads_value: bool) -> Result<Option<Value>> {
    if let Some(native) = &record.native {
        return Ok(native.step(vm));
    }
    let result = vm.call(record.next, record.iterator.into(), &[])?;
    let result = require_result(vm, result)?;
    if to_boolean(object::get(vm, result, vm.names.done)?) {
        return Ok(None);
    }
    Ok(Some(if reads_value { object::get(vm, result, vm.names.value)? } else { Value::UNDEFINED }))
}

pub(crate) fn require_result(vm: &mut Vm, result: Value) -> Result<Gc<Object>> {
    result.as_object().ok_or_else(|| throw_about(vm, "Iterator result ", result, " is not an object"))
}

/// IteratorClose, after a normal completion.
pub fn close_iterator(vm: &mut Vm, iterator: Gc<Object>) -> Result<()> {
    let Some(method) = get_method(vm, iterator.into(), vm.names.return_)? else { return Ok(()) };
    let result = vm.call(method, iterator.into(), &[])?;
    require_result(vm, result).map(drop)
}

/// IteratorClose, after a throw: the pending exception wins over any that closing throws.
#[cold]
pub fn close_iterator_and_rethrow(vm: &mut Vm, iterator: Gc<Object>, thrown: Thrown) -> Thrown {
    let Ok(exception) = vm.catch(thrown) else { return Thrown };
    match close_iterator(vm, iterator).or_else(|thrown| vm.catch(thrown).map(drop)) {
        Ok(()) => vm.throw(exception),
        Err(terminated) => terminated,
    }
}

/// Visits `[key, value]` pairs, as `new Map` and `Object.fromEntries` read them.
pub(super) fn iterate_entries(
    vm: &mut Vm,
    iterable: Value,
    mut visit: impl FnMut(&mut Vm, Value, Value) -> Result<()>,
) -> Result<()> {
    iterate(vm, iterable, |vm, item| {
        let entry =
            item.as_object().ok_or_else(|| throw_about(vm, "Iterator value ", item, " is not an entry object"))?;
        let (key, value) = (array::element(vm, entry, 0)?, array::element(vm, entry, 1)?);
        visit(vm, key, value)
    })
}
