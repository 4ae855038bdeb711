//! The parts of iteration that bytecode does not spell out: spreading, closing and errors.

use crate::builtins::iteration::IteratorRecord;
use crate::bytecode::Test;
use crate::conversions::to_boolean;
use crate::heap::Gc;
use crate::object::{Array, Object};
use crate::value::Value;
use crate::vm::{Result, Vm};

use super::trusted;

pub fn throw_not_iterable(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let message = match args[1].as_string() {
        Some(culprit) => format!("{culprit} is not iterable"),
        None => return Err(vm.throw_not_iterable(args[0])),
    };
    Err(vm.throw_type_error(message))
}

pub fn throw_bad_iterator_result(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let shown = vm.describe(args[0]);
    Err(vm.throw_type_error(format!("Iterator result {shown} is not an object")))
}

pub(super) fn require_result(vm: &mut Vm, result: Value) -> Result<Gc<Object>> {
    result.as_object().map_or_else(|| throw_bad_iterator_result(vm, &[result]).map(trusted), Ok)
}

/// IteratorClose after a normal completion.
pub fn close_iterator(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.close_iterator(trusted(args[0])).map(|()| Value::UNDEFINED)
}

/// IteratorClose after a throw, which wins over any error here.
pub fn abandon_iterator(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    close_iterator(vm, args).or_else(|thrown| vm.catch(thrown))
}

pub fn append_items(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let array = trusted::<Array>(args[0]);
    for &item in &args[1..] {
        match item.is_hole() {
            true => vm.set(array.upcast(), vm.names.length, f64::from(array.length()) + 1.0)?,
            false => vm.array_push(array, item)?,
        }
    }
    Ok(args[0])
}

pub fn append_spread(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (array, iterable) = (trusted::<Array>(args[0]), args[1]);
    match iterable.cast::<Array>().filter(|_| vm.test(Test::PlainArray, iterable)) {
        Some(source) if vm.append_packed_array(array, source)? => {}
        Some(_) => vm.iterate(iterable, |vm, item| vm.array_push(array, item))?,
        None => {
            let method = iterator_method(vm, iterable, args[2])?;
            vm.append_iterated(array, iterable, method)?;
        }
    }
    Ok(args[0])
}

pub fn unpack(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (count, wanted) = (vm.to_uint32(args[2])? as usize, vm.to_uint32(args[3])?);
    let method = iterator_method(vm, args[0], args[1])?;
    let IteratorRecord { iterator, next } = vm.iterator_from_method(args[0], method)?;
    let mut items = [Value::UNDEFINED; u32::BITS as usize];
    for index in 0..count {
        let result = vm.call(next, iterator.into(), &[])?;
        let result = require_result(vm, result)?;
        if to_boolean(vm.get(result, vm.names.done)?) {
            return Ok(vm.new_array(&items[..count]).into());
        }
        if wanted >> index & 1 == 1 {
            items[index] = vm.get(result, vm.names.value)?;
        }
    }
    vm.close_iterator(iterator)?;
    Ok(vm.new_array(&items[..count]).into())
}

fn iterator_method(vm: &mut Vm, iterable: Value, culprit: Value) -> Result<Value> {
    let method = if iterable.is_nullish() { iterable } else { vm.get_value(iterable, vm.names.symbol_iterator)? };
    if method.is_callable() { Ok(method) } else { throw_not_iterable(vm, &[iterable, culprit]) }
}
