//! `Reflect`: the internal methods as functions.

use super::function::applied_function;
use super::object::{prototype_argument, prototype_value};
use super::support::tag;
use crate::call::Call;
use crate::heap::Gc;
use crate::key::Key;
use crate::object::Object;
use crate::realm::Member::Method;
use crate::realm::Spec;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static REFLECT: Spec = Spec::object(&[&[
    Method("defineProperty", 3, |vm, call| {
        let ((target, key), descriptor) = (target_and_key(vm, call)?, vm.read_descriptor(call.arg(2))?);
        Ok(vm.define_own(target, key, &descriptor)?.is_ok().into())
    }),
    Method("deleteProperty", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(vm.try_delete(target, key)?.is_ok().into())
    }),
    Method("apply", 3, |vm, call| {
        let (target, args) = (applied_function(vm, call.arg(0))?, vm.argument_list(call.arg(2))?);
        vm.call(target, call.arg(1), &args)
    }),
    Method("construct", 2, |vm, call| {
        let target = vm.require_constructor(call.arg(0))?;
        let new_target = vm.require_constructor(*call.args.get(2).unwrap_or(&call.arg(0)))?;
        let args = vm.argument_list(call.arg(1))?;
        vm.construct(target, &args, new_target).map(Value::from)
    }),
    Method("get", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        vm.get_with_receiver(target, key, *call.args.get(2).unwrap_or(&call.arg(0)))
    }),
    Method("getOwnPropertyDescriptor", 2, |vm, call| {
        let target = target(vm, call)?;
        vm.own_property_descriptor(target, call.arg(1))
    }),
    Method("getPrototypeOf", 1, |vm, call| target(vm, call).map(prototype_value)),
    Method("has", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(vm.has_property(target, key).into())
    }),
    Method("isExtensible", 1, |vm, call| Ok(target(vm, call)?.is_extensible().into())),
    Method("ownKeys", 1, |vm, call| {
        let target = target(vm, call)?;
        vm.own_keys_array(target, |_| true)
    }),
    Method("preventExtensions", 1, |vm, call| {
        let target = target(vm, call)?;
        vm.prevent_extensions(target).map(|()| Value::TRUE)
    }),
    Method("set", 3, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(vm.try_set(target, key, call.arg(2), *call.args.get(3).unwrap_or(&call.arg(0)), true)?.is_ok().into())
    }),
    Method("setPrototypeOf", 2, |vm, call| {
        let (target, prototype) = (target(vm, call)?, prototype_argument(vm, call.arg(1))?);
        Ok(vm.set_prototype(target, prototype).is_ok().into())
    }),
    tag("Reflect"),
]]);

fn target(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let complain = || vm.throw_type_error(format!("Reflect.{} called on non-object", call.callee.info().name));
    call.arg(0).as_object().ok_or_else(complain)
}

fn target_and_key(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<Object>, Key)> {
    Ok((target(vm, call)?, vm.to_key(call.arg(1))?))
}
