//! The parts of iteration that bytecode does not spell out: spreading, unpacking and closing.

use crate::builtins::iteration::{self, iterator_from_method, iterator_method, step_iterator};
use crate::builtins::prelude::*;
use crate::conversions::to_uint32;
use crate::object::{self, array_push, new_array};

use super::trusted;

/// IteratorClose after a throw, which wins over any error here.
pub fn abandon_iterator(vm: &mut Vm, iterator: Gc<Object>) -> Result<()> {
    iteration::close_iterator(vm, iterator).or_else(|thrown| vm.catch(thrown).map(drop))
}

pub fn append_items(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let array = trusted::<Array>(args[0]);
    for &item in &args[1..] {
        match item.is_hole() {
            true => object::set(vm, array.upcast(), vm.names.length, f64::from(array.length()) + 1.0)?,
            false => array_push(vm, array, item)?,
        }
    }
    Ok(args[0])
}

pub fn append_spread(vm: &mut Vm, given_array: Value, iterable: Value, culprit: Value) -> Result<Value> {
    iteration::append_spread(vm, trusted(given_array), iterable, culprit)?;
    Ok(given_array)
}

pub fn unpack(vm: &mut Vm, iterable: Value, culprit: Value, count: Value, wanted: Value) -> Result<Value> {
    let (count, wanted) = (to_uint32(vm, count)? as usize, to_uint32(vm, wanted)?);
    let method = iterator_method(vm, iterable, culprit)?;
    let record = iterator_from_method(vm, iterable, method)?;
    let mut items = [Value::UNDEFINED; u32::BITS as usize];
    for index in 0..count {
        match step_iterator(vm, &record, wanted >> index & 1 == 1)? {
            Some(item) => items[index] = item,
            None => return Ok(new_array(vm, &items[..count]).into()),
        }
    }
    iteration::close_iterator(vm, record.iterator)?;
    Ok(new_array(vm, &items[..count]).into())
}
