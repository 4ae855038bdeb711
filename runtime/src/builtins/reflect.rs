//! `Reflect`: the internal methods as functions.

use super::function::applied_function;
use super::object::{prototype_argument, prototype_value};
use super::support::tag;
use crate::builtins::object::{own_keys_array, own_property_descriptor};
use crate::builtins::prelude::*;
use crate::call::{self, require_constructor};
use crate::conversions::{argument_list, to_key};
use crate::interpreter::get_named;
use crate::object::{
    define_own, get_with_receiver, has_property, is_extensible, try_delete, try_prevent_extensions, try_set,
    try_set_prototype,
};
use crate::proxy::read_descriptor;
use crate::realm::Member::Method;

pub static REFLECT: Spec = Spec::object(&[&[
    Method("defineProperty", 3, |vm, call| {
        let ((target, key), descriptor) = (target_and_key(vm, call)?, read_descriptor(vm, call.arg(2))?);
        Ok(define_own(vm, target, key, &descriptor)?.is_ok().into())
    }),
    Method("deleteProperty", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(try_delete(vm, target, key)?.is_ok().into())
    }),
    Method("apply", 3, |vm, call| {
        let (target, args) = (applied_function(vm, call.arg(0))?, argument_list(vm, call.arg(2))?);
        vm.call(target, call.arg(1), &args)
    }),
    Method("construct", 2, |vm, call| {
        let target = require_constructor(vm, call.arg(0))?;
        let new_target = require_constructor(vm, *call.args.get(2).unwrap_or(&call.arg(0)))?;
        let args = argument_list(vm, call.arg(1))?;
        call::construct(vm, target, &args, new_target).map(Value::from)
    }),
    known(
        RuntimeFn::ReflectGet,
        &Method("get", 2, |vm, call| {
            let (target, key) = target_and_key(vm, call)?;
            let receiver = *call.args.get(2).unwrap_or(&call.arg(0));
            match key.as_index() {
                Some(_) => get_with_receiver(vm, target, key, receiver),
                None => get_named(vm, target.into(), key, receiver),
            }
        }),
    ),
    Method("getOwnPropertyDescriptor", 2, |vm, call| {
        let target = target(vm, call)?;
        own_property_descriptor(vm, target, call.arg(1))
    }),
    Method("getPrototypeOf", 1, |vm, call| {
        let target = target(vm, call)?;
        prototype_value(vm, target.into())
    }),
    Method("has", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        has_property(vm, target, key).map(Value::from)
    }),
    Method("isExtensible", 1, |vm, call| {
        let target = target(vm, call)?;
        is_extensible(vm, target).map(Value::from)
    }),
    Method("ownKeys", 1, |vm, call| {
        let target = target(vm, call)?;
        own_keys_array(vm, target, |_| true)
    }),
    Method("preventExtensions", 1, |vm, call| {
        let target = target(vm, call)?;
        Ok(try_prevent_extensions(vm, target)?.is_ok().into())
    }),
    Method("set", 3, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(try_set(vm, target, key, call.arg(2), *call.args.get(3).unwrap_or(&call.arg(0)), true)?.is_ok().into())
    }),
    Method("setPrototypeOf", 2, |vm, call| {
        let (target, prototype) = (target(vm, call)?, prototype_argument(vm, call.arg(1))?);
        Ok(try_set_prototype(vm, target, prototype)?.is_ok().into())
    }),
    tag("Reflect"),
]]);

fn target(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let complain = || vm.throw_type_error(format!("Reflect.{} called on non-object", call.callee.info().name));
    call.arg(0).as_object().ok_or_else(complain)
}

fn target_and_key(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<Object>, Key)> {
    Ok((target(vm, call)?, to_key(vm, call.arg(1))?))
}
