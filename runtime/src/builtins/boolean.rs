//! `Boolean`.

use super::support::{constructor, unwrapped};
use crate::builtins::prelude::*;
use crate::call::prototype_from;
use crate::conversions::{new_wrapper, to_boolean};
use crate::realm::Member::Method;

pub static BOOLEAN: Spec = Spec::function(Shape::Constructor("Boolean", 1, boolean, Intrinsic::BooleanPrototype), &[]);

pub static BOOLEAN_PROTOTYPE: Spec = Spec {
    shape: Shape::Object(Class::Boolean),
    ..Spec::object(&[&[
        constructor(Intrinsic::Boolean),
        Method("toString", 0, |vm, call| {
            let value = this_boolean(vm, call, "toString")?;
            to_string(vm, value).map(Value::from)
        }),
        Method("valueOf", 0, |vm, call| this_boolean(vm, call, "valueOf")),
    ]])
};

fn boolean(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let value = to_boolean(call.arg(0)).into();
    if call.new_target.is_undefined() {
        return Ok(value);
    }
    let prototype = prototype_from(vm, call.new_target, Intrinsic::BooleanPrototype)?;
    new_wrapper(vm, value, prototype).map(Value::from)
}

fn this_boolean(vm: &mut Vm, call: &Call<'_>, method: &str) -> Result<Value> {
    let value = unwrapped(call.this, Class::Boolean).as_boolean().map(Value::from);
    value.ok_or_else(|| vm.throw_type_error(format!("Boolean.prototype.{method} requires that 'this' be a Boolean")))
}
