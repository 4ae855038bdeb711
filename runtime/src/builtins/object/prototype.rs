//! `Object.prototype`.

use super::prototype_value;
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, direct_method};
use crate::conversions::{to_key, wrapper_of};
use crate::interpreter::{get_named, has_own};
use crate::object::{
    Accessor as Pair, Descriptor, define_property, get_own_property, get_value, has_in_chain, is_enumerable,
    set_prototype, walk_chain,
};
use crate::proxy::is_array;
use crate::realm::Member::{Accessor, Method};
use crate::string::{self, StringBuilder};

pub static OBJECT_PROTOTYPE: Spec = Spec {
    parent: None,
    ..Spec::object(&[&[
        constructor(Intrinsic::Object),
        Method("__defineGetter__", 2, |vm, call| define_half(vm, call, true)),
        Method("__defineSetter__", 2, |vm, call| define_half(vm, call, false)),
        direct_method!(HasOwnProperty, "hasOwnProperty", 1),
        Method("__lookupGetter__", 1, |vm, call| look_up_half(vm, call, |pair| pair.getter)),
        Method("__lookupSetter__", 1, |vm, call| look_up_half(vm, call, |pair| pair.setter)),
        Method("isPrototypeOf", 1, |vm, call| match call.arg(0).as_object() {
            Some(object) => {
                let prototype = to_object(vm, call.this)?;
                has_in_chain(vm, object, prototype).map(Value::from)
            }
            None => Ok(Value::FALSE),
        }),
        Method("propertyIsEnumerable", 1, |vm, call| {
            let (key, object) = (to_key(vm, call.arg(0))?, to_object(vm, call.this)?);
            is_enumerable(vm, object, key).map(Value::from)
        }),
        Method("toString", 0, |vm, call| object_to_string(vm, call.this)),
        Method("valueOf", 0, |vm, call| to_object(vm, call.this).map(Value::from)),
        Accessor("__proto__", |vm, call| prototype_value(vm, call.this), set_proto),
        Method("toLocaleString", 0, |vm, call| {
            if call.this.is_nullish() {
                return Err(vm.throw_type_error("Object.prototype.toLocaleString called on null or undefined"));
            }
            let method = get_value(vm, call.this, vm.names.to_string)?;
            vm.call(method, call.this, &[])
        }),
    ]])
};

#[inline]
pub(crate) fn has_own_property(vm: &mut Vm, this: Value, key: Value) -> Result<bool> {
    let (key, object) = (to_key(vm, key)?, to_object(vm, this)?);
    has_own(vm, object, key)
}

fn define_half(vm: &mut Vm, call: &Call<'_>, is_getter: bool) -> Result<Value> {
    let (object, function) = (to_object(vm, call.this)?, call.arg(1));
    if !function.is_callable() {
        let method = call.callee.info().name;
        return Err(vm.throw_type_error(format!("Object.prototype.{method}: Expecting function")));
    }
    let (get, set) = (is_getter.then_some(function), (!is_getter).then_some(function));
    let half = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = to_key(vm, call.arg(0))?;
    define_property(vm, object, key, &half).map(|()| Value::UNDEFINED)
}

fn look_up_half(vm: &mut Vm, call: &Call<'_>, half: fn(&Pair) -> Value) -> Result<Value> {
    let (object, key) = (to_object(vm, call.this)?, to_key(vm, call.arg(0))?);
    Ok(walk_chain(vm, object, |vm, link| get_own_property(vm, link, key))?
        .and_then(|property| property.accessor())
        .map_or(Value::UNDEFINED, |pair| half(&pair)))
}

fn set_proto(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.this.is_nullish() {
        return Err(vm.throw_type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    let prototype = call.arg(0);
    if let Some(object) = call.this.as_object()
        && (prototype.is_null() || prototype.is_object())
    {
        set_prototype(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// `Object.prototype.toString`.
pub(crate) fn object_to_string(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_nullish() {
        return Ok(string::intern(vm, if value.is_null() { "[object Null]" } else { "[object Undefined]" }).into());
    }
    let is_array = is_array(vm, value)?;
    if let Some(tag) = get_named(vm, value, vm.names.symbol_to_string_tag, value)?.as_string() {
        let mut text = StringBuilder::new(vm);
        text.push_str("[object ");
        text.push_string(vm, tag);
        text.push_str("]");
        return text.finish(vm).map(Value::from);
    }
    let class = value.as_object().map(|object| object.class()).or_else(|| Some(wrapper_of(value)?.0));
    let text = match class.unwrap_or(Class::Object) {
        _ if is_array => return Ok(vm.names.array_tag.raw()),
        Class::Arguments => "[object Arguments]",
        Class::Function => "[object Function]",
        Class::Error => "[object Error]",
        Class::Boolean => "[object Boolean]",
        Class::Number => "[object Number]",
        Class::String => "[object String]",
        Class::Date => "[object Date]",
        Class::RegExp => "[object RegExp]",
        _ => return Ok(vm.names.object_tag.raw()),
    };
    Ok(string::intern(vm, text).into())
}
