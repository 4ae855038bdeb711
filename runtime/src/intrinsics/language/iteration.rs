//! The parts of iteration that bytecode does not spell out: spreading, closing and errors.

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
        None => {
            let kind = vm.type_of(args[0]);
            let value = if args[0].is_object() || args[0].is_undefined() {
                String::new()
            } else {
                format!(" {}", vm.describe_quoted(args[0]))
            };
            format!("{kind}{value} is not iterable (cannot read property Symbol(Symbol.iterator))")
        }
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
    if let Some(method) = vm.get_method(args[0], vm.names.return_)? {
        let result = vm.call(method, args[0], &[])?;
        require_result(vm, result)?;
    }
    Ok(Value::UNDEFINED)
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
    if let Some(source) = iterable.cast::<Array>().filter(|_| vm.test(Test::PlainArray, iterable)) {
        for index in (0..).take_while(|&index| index < source.length()) {
            vm.poll()?;
            let item = vm.get(source.upcast(), index)?;
            vm.array_push(array, item)?;
        }
        return Ok(args[0]);
    }
    let iterator = Source::open(vm, iterable, args[2])?;
    while let Some(result) = iterator.step(vm)? {
        let item = vm.get(result, vm.names.value)?;
        vm.array_push(array, item)?;
    }
    Ok(args[0])
}

pub fn unpack(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (count, wanted) = (vm.to_uint32(args[2])? as usize, vm.to_uint32(args[3])?);
    let iterator = Source::open(vm, args[0], args[1])?;
    let mut items = [Value::UNDEFINED; u32::BITS as usize];
    for index in 0..count {
        let Some(result) = iterator.step(vm)? else { return Ok(vm.new_array(&items[..count]).into()) };
        if wanted >> index & 1 == 1 {
            items[index] = vm.get(result, vm.names.value)?;
        }
    }
    close_iterator(vm, &[iterator.object.into()])?;
    Ok(vm.new_array(&items[..count]).into())
}

struct Source {
    object: Gc<Object>,
    next: Value,
}

impl Source {
    fn open(vm: &mut Vm, iterable: Value, culprit: Value) -> Result<Source> {
        let method = if iterable.is_nullish() { iterable } else { vm.get_value(iterable, vm.names.symbol_iterator)? };
        if !method.is_callable() {
            throw_not_iterable(vm, &[iterable, culprit])?;
        }
        let object = vm.call(method, iterable, &[])?.as_object();
        let object =
            object.ok_or_else(|| vm.throw_type_error("Result of the Symbol.iterator method is not an object"))?;
        Ok(Source { object, next: vm.get(object, vm.names.next)? })
    }

    /// The next result, unless it says that it is done.
    fn step(&self, vm: &mut Vm) -> Result<Option<Gc<Object>>> {
        vm.poll()?;
        let result = vm.call(self.next, self.object.into(), &[])?;
        let result = require_result(vm, result)?;
        Ok((!to_boolean(vm.get(result, vm.names.done)?)).then_some(result))
    }
}
