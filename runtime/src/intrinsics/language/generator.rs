//! The protocol between a generator function's bytecode and its object's `next`.
//!
//! The object is ordinary, with five internal properties. To resume it, a method sets `SENT` (and
//! `MODE`, which the body puts back) and runs `CallGenerator` on `FUNCTION` and `STORE`. The body
//! keeps `POINT` up to date: it is `RUNNING`, `FINISHED`, or the number of the `Resume` to go on
//! from. At an odd point the body is in a `yield*`, and has returned a whole iterator result.

use crate::function::Function;
use crate::heap::Gc;
use crate::object::{Attributes, Class, Map};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Vm};

use super::iteration::{close_iterator, require_result};
use super::trusted;

pub const POINT: &str = "point";
pub const MODE: &str = "mode";
pub const SENT: &str = "sent";
const FUNCTION: &str = "function";
const STORE: &str = "store";

pub const RUNNING: i32 = -1;
pub const FINISHED: i32 = -2;

/// Which method resumed the generator.
#[derive(Clone, Copy)]
pub enum Mode {
    Next,
    Return,
    Throw,
}

pub(crate) fn new_generator_store(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let size = vm.to_uint32(args[0])?;
    Ok(vm.new_store(size).into())
}

pub(crate) fn new_generator(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let fields = [Value::int(0), Value::int(Mode::Next as i32), Value::UNDEFINED, args[0], args[1]];
    let map = generator_map(vm, trusted(args[0]), fields)?;
    Ok(vm.new_object_with_fields(map, &fields).into())
}

/// A generator function is no constructor, so its instance map is free for this.
fn generator_map(vm: &mut Vm, function: Gc<Function>, fields: [Value; 5]) -> Result<Gc<Map>> {
    let prototype = vm.prototype_from(function.into(), Intrinsic::GeneratorPrototype)?;
    if let Some(map) = function.instance_map.get().filter(|map| map.prototype == Some(prototype)) {
        return Ok(map);
    }
    let mut map = vm.root_map(Some(prototype), Class::Object, fields.len() as u8);
    for (name, value) in [POINT, MODE, SENT, FUNCTION, STORE].into_iter().zip(fields) {
        let key = vm.internal_symbol(name);
        map = vm.map_with_property(map, key, Attributes::DEFAULT, value);
    }
    function.instance_map.set(Some(map));
    vm.write_barrier(function);
    Ok(map)
}

pub(crate) fn interrupt_delegate(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (iterator, throws) = (args[0], args[1].as_exact_int() == Some(Mode::Throw as i32));
    match vm.get_method(iterator, if throws { vm.names.throw } else { vm.names.return_ })? {
        Some(method) => {
            let result = vm.call(method, iterator, &args[2..])?;
            require_result(vm, result).map(Value::from)
        }
        None if throws => {
            close_iterator(vm, &[iterator])?;
            Err(vm.throw_type_error("The iterator does not provide a 'throw' method"))
        }
        None => Ok(Value::UNDEFINED),
    }
}

pub(crate) fn throw_not_resumable(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let point = vm.internal_symbol(POINT);
    if args[0].as_object().is_some_and(|object| vm.get_own(object, point).is_some()) {
        return Err(vm.throw_type_error("Generator is already running"));
    }
    let (receiver, method) = (vm.describe(args[0]), vm.describe(args[1]));
    Err(vm
        .throw_type_error(format!("Method [Generator].prototype.{method} called on incompatible receiver {receiver}")))
}
