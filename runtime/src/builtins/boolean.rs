//! `Boolean`.

use super::support::{constructor, unwrapped};
use crate::call::Call;
use crate::conversions::to_boolean;
use crate::object::Class;
use crate::realm::Member::Method;
use crate::realm::{Intrinsic, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static BOOLEAN: Spec = Spec::function(Shape::Constructor("Boolean", 1, boolean, Intrinsic::BooleanPrototype), &[]);

pub static BOOLEAN_PROTOTYPE: Spec = Spec {
    shape: Shape::Object(Class::Boolean),
    ..Spec::object(&[&[
        constructor(Intrinsic::Boolean),
        Method("toString", 0, |vm, call| {
            let value = this_boolean(vm, call, "toString")?;
            vm.to_string(value).map(Value::from)
        }),
        Method("valueOf", 0, |vm, call| this_boolean(vm, call, "valueOf")),
    ]])
};

fn boolean(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let value = to_boolean(call.arg(0)).into();
    if call.new_target.is_undefined() {
        return Ok(value);
    }
    let prototype = vm.prototype_from(call.new_target, Intrinsic::BooleanPrototype)?;
    vm.new_wrapper(value, prototype).map(Value::from)
}

fn this_boolean(vm: &mut Vm, call: &Call<'_>, method: &str) -> Result<Value> {
    let value = unwrapped(call.this, Class::Boolean).as_boolean().map(Value::from);
    value.ok_or_else(|| vm.throw_type_error(format!("Boolean.prototype.{method} requires that 'this' be a Boolean")))
}
