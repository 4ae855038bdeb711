//! The iterator protocol, for built-ins written in Rust.

use super::collections::NativeIterator;
use super::support::is_builtin;
use crate::bytecode::Test;
use crate::conversions::to_boolean;
use crate::heap::Gc;
use crate::object::{Array, ElementsKind, Object};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

pub struct IteratorRecord {
    pub iterator: Gc<Object>,
    pub next: Value,
}

/// What an iterator over a collection yields. Self-hosted source knows these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationKind {
    Keys = 0,
    Values = 1,
    Entries = 2,
}

impl Vm {
    /// Visits what `for…of` would. If `visit` throws, the iterator is closed.
    pub fn iterate(&mut self, iterable: Value, mut visit: impl FnMut(&mut Vm, Value) -> Result<()>) -> Result<()> {
        let Some(array) = iterable.cast::<Array>().filter(|_| self.test(Test::PlainArray, iterable)) else {
            let record = self.get_iterator(iterable)?;
            return self.iterate_record(&record, visit);
        };
        let mut index = 0;
        while index < array.length() {
            let item = self.element(array.upcast(), index.into())?;
            visit(self, item)?;
            index += 1;
        }
        Ok(())
    }

    fn iterate_record(
        &mut self,
        record: &IteratorRecord,
        mut visit: impl FnMut(&mut Vm, Value) -> Result<()>,
    ) -> Result<()> {
        let native = NativeIterator::of(self, record);
        loop {
            self.poll()?;
            let item = match &native {
                Some(native) => native.step(self),
                None => self.iterator_step(record)?,
            };
            let Some(item) = item else { return Ok(()) };
            visit(self, item).map_err(|thrown| self.close_iterator_and_rethrow(record.iterator, thrown))?;
        }
    }

    /// Spreads `iterable` into a new array, for a caller that has already read the `Symbol.iterator` method.
    pub(crate) fn append_iterated(&mut self, array: Gc<Array>, iterable: Value, method: Value) -> Result<()> {
        if let Some(text) = iterable.as_string().filter(|_| self.iterates_characters(method)) {
            let (units, mut at) = (text.units(self), 0);
            self.reserve_elements(array, units.len() as u64)?;
            while let Some((_, length)) = units.code_point_at(at) {
                let character = self.string_from_units(units.slice(at..at + length));
                self.append(array, character)?;
                at += length;
            }
            return Ok(());
        }
        let record = self.iterator_from_method(iterable, method)?;
        match NativeIterator::of(self, &record) {
            Some(native) => native.drain_into(self, array),
            None => self.iterate_record(&record, |vm, item| vm.append(array, item)),
        }
    }

    /// Whether this method of a string, and the `next` of its iterators, are the original ones.
    fn iterates_characters(&mut self, method: Value) -> bool {
        method.as_function().filter(|_| is_builtin(method, Intrinsic::StringPrototype, "@@iterator")).is_some_and(
            |method| {
                let prototype = self.intrinsic_of(method.realm(), Intrinsic::StringIteratorPrototype);
                self.get_own(prototype, self.names.next)
                    .is_some_and(|next| is_builtin(next.value, Intrinsic::StringIteratorPrototype, "next"))
            },
        )
    }

    /// `[...iterable]`.
    pub fn iterable_to_array(&mut self, iterable: Value) -> Result<Gc<Array>> {
        let array = self.array_with_capacity(ElementsKind::PackedSmi, 0);
        self.iterate(iterable, |vm, item| vm.array_push(array, item)).map(|()| array)
    }

    fn iterator_method(&mut self, iterable: Value) -> Result<Value> {
        let method =
            if iterable.is_nullish() { iterable } else { self.get_value(iterable, self.names.symbol_iterator)? };
        if method.is_callable() { Ok(method) } else { Err(self.throw_not_iterable(iterable)) }
    }

    #[cold]
    pub(crate) fn throw_not_iterable(&mut self, value: Value) -> Thrown {
        let shown = self.describe_with_type(value);
        self.throw_type_error(format!("{shown} is not iterable (cannot read property Symbol(Symbol.iterator))"))
    }

    /// GetIterator.
    pub fn get_iterator(&mut self, iterable: Value) -> Result<IteratorRecord> {
        let method = self.iterator_method(iterable)?;
        self.iterator_from_method(iterable, method)
    }

    /// GetIteratorFromMethod.
    pub fn iterator_from_method(&mut self, iterable: Value, method: Value) -> Result<IteratorRecord> {
        let Some(iterator) = self.call(method, iterable, &[])?.as_object() else {
            return Err(self.throw_type_error("Result of the Symbol.iterator method is not an object"));
        };
        Ok(IteratorRecord { iterator, next: self.get(iterator, self.names.next)? })
    }

    /// IteratorStepValue.
    pub fn iterator_step(&mut self, record: &IteratorRecord) -> Result<Option<Value>> {
        let result = self.call(record.next, record.iterator.into(), &[])?;
        let result = self.iterator_result_object(result)?;
        if to_boolean(self.get(result, self.names.done)?) {
            return Ok(None);
        }
        self.get(result, self.names.value).map(Some)
    }

    fn iterator_result_object(&mut self, result: Value) -> Result<Gc<Object>> {
        result.as_object().ok_or_else(|| self.throw_about("Iterator result ", result, " is not an object"))
    }

    /// IteratorClose, after a normal completion.
    pub fn close_iterator(&mut self, iterator: Gc<Object>) -> Result<()> {
        let Some(method) = self.get_method(iterator.into(), self.names.return_)? else { return Ok(()) };
        let result = self.call(method, iterator.into(), &[])?;
        self.iterator_result_object(result).map(drop)
    }

    /// IteratorClose, after a throw: the pending exception wins over any that closing throws.
    #[cold]
    pub fn close_iterator_and_rethrow(&mut self, iterator: Gc<Object>, thrown: Thrown) -> Thrown {
        let Ok(exception) = self.catch(thrown) else { return Thrown };
        match self.close_iterator(iterator).or_else(|thrown| self.catch(thrown).map(drop)) {
            Ok(()) => self.throw(exception),
            Err(terminated) => terminated,
        }
    }

    /// Visits `[key, value]` pairs, as `new Map` and `Object.fromEntries` read them.
    pub(super) fn iterate_entries(
        &mut self,
        iterable: Value,
        mut visit: impl FnMut(&mut Vm, Value, Value) -> Result<()>,
    ) -> Result<()> {
        self.iterate(iterable, |vm, item| {
            let entry =
                item.as_object().ok_or_else(|| vm.throw_about("Iterator value ", item, " is not an entry object"))?;
            let (key, value) = (vm.element(entry, 0)?, vm.element(entry, 1)?);
            visit(vm, key, value)
        })
    }
}
