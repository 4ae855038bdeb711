//! The protocol between a generator function's bytecode and its object's `next`.
//!
//! The object is ordinary, with five internal properties. To resume it, a method sets `SENT` (and
//! `MODE`, which the body puts back) and runs `CallGenerator` on `FUNCTION` and `STORE`. The body
//! keeps `POINT` up to date: it is `RUNNING`, `FINISHED`, or the number of the `Resume` to go on
//! from. At an odd point the body is in a `yield*`, and has returned a whole iterator result.

use crate::builtins::prelude::*;
use crate::call::prototype_from;
use crate::function::Function;
use crate::object::{Map, Store, get_own, map_with_property, new_object_with_fields, root_map};
use crate::promise::coroutine::{self, Mode};
use crate::symbol::internal_symbol;

use super::trusted;

pub const POINT: &str = "point";
pub const MODE: &str = "mode";
pub const SENT: &str = "sent";
const FUNCTION: &str = "function";
const STORE: &str = "store";

pub const RUNNING: i32 = -1;
pub const FINISHED: i32 = -2;

pub(crate) fn new_generator_store(vm: &mut Vm, function: Gc<Function>) -> Result<Gc<Store>> {
    Ok(coroutine::new(vm, function))
}

pub(crate) fn new_generator(vm: &mut Vm, function: Value, store: Value) -> Result<Value> {
    let fields = [Value::int(0), Value::int(Mode::Next as i32), Value::UNDEFINED, function, store];
    let map = generator_map(vm, trusted(function), fields)?;
    Ok(new_object_with_fields(vm, map, &fields).into())
}

/// A generator function is no constructor, so its instance map is free for this.
fn generator_map(vm: &mut Vm, function: Gc<Function>, fields: [Value; 5]) -> Result<Gc<Map>> {
    let prototype = prototype_from(vm, function.into(), Intrinsic::GeneratorPrototype)?;
    if let Some(map) = function.instance_map.get().filter(|map| map.prototype == Some(prototype)) {
        return Ok(map);
    }
    let mut map = root_map(vm, Some(prototype), Class::Object, fields.len() as u8);
    for (name, value) in [POINT, MODE, SENT, FUNCTION, STORE].into_iter().zip(fields) {
        let key = internal_symbol(vm, name);
        map = map_with_property(vm, map, key, Attributes::DEFAULT, value);
    }
    function.instance_map.set(Some(map));
    vm.write_barrier(function);
    Ok(map)
}

pub(crate) fn throw_not_resumable(vm: &mut Vm, given_receiver: Value, method: Value) -> Result<Value> {
    let point = internal_symbol(vm, POINT);
    if given_receiver.as_object().is_some_and(|object| get_own(vm, object, point).is_some()) {
        return Err(vm.throw_type_error("Generator is already running"));
    }
    let (receiver, method) = (vm.describe(given_receiver), vm.describe(method));
    Err(vm
        .throw_type_error(format!("Method [Generator].prototype.{method} called on incompatible receiver {receiver}")))
}
