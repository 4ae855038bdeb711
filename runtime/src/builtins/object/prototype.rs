//! `Object.prototype`.

use super::prototype_value;
use crate::builtins::support::constructor;
use crate::call::Call;
use crate::conversions::wrapper_of;
use crate::object::{Accessor as Pair, Class, Descriptor};
use crate::operators::inherits_from;
use crate::realm::Member::{Accessor, Method};
use crate::realm::{Intrinsic, Spec};
use crate::string::StringBuilder;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static OBJECT_PROTOTYPE: Spec = Spec {
    parent: None,
    ..Spec::object(&[&[
        constructor(Intrinsic::Object),
        Method("__defineGetter__", 2, |vm, call| define_half(vm, call, true)),
        Method("__defineSetter__", 2, |vm, call| define_half(vm, call, false)),
        Method("hasOwnProperty", 1, |vm, call| {
            let (key, object) = (vm.to_key(call.arg(0))?, vm.to_object(call.this)?);
            Ok(vm.has_own(object, key).into())
        }),
        Method("__lookupGetter__", 1, |vm, call| look_up_half(vm, call, |pair| pair.getter)),
        Method("__lookupSetter__", 1, |vm, call| look_up_half(vm, call, |pair| pair.setter)),
        Method("isPrototypeOf", 1, |vm, call| match call.arg(0).as_object() {
            Some(object) => Ok(inherits_from(object, vm.to_object(call.this)?).into()),
            None => Ok(Value::FALSE),
        }),
        Method("propertyIsEnumerable", 1, |vm, call| {
            let (key, object) = (vm.to_key(call.arg(0))?, vm.to_object(call.this)?);
            Ok(vm.is_enumerable(object, key).into())
        }),
        Method("toString", 0, |vm, call| vm.object_to_string(call.this)),
        Method("valueOf", 0, |vm, call| vm.to_object(call.this).map(Value::from)),
        Accessor("__proto__", |vm, call| vm.to_object(call.this).map(prototype_value), set_proto),
        Method("toLocaleString", 0, |vm, call| {
            if call.this.is_nullish() {
                return Err(vm.throw_type_error("Object.prototype.toLocaleString called on null or undefined"));
            }
            let method = vm.get_value(call.this, vm.names.to_string)?;
            vm.call(method, call.this, &[])
        }),
    ]])
};

fn define_half(vm: &mut Vm, call: &Call<'_>, is_getter: bool) -> Result<Value> {
    let (object, function) = (vm.to_object(call.this)?, call.arg(1));
    if !function.is_callable() {
        let method = call.callee.info().name;
        return Err(vm.throw_type_error(format!("Object.prototype.{method}: Expecting function")));
    }
    let (get, set) = (is_getter.then_some(function), (!is_getter).then_some(function));
    let half = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = vm.to_key(call.arg(0))?;
    vm.define_property(object, key, &half).map(|()| Value::UNDEFINED)
}

fn look_up_half(vm: &mut Vm, call: &Call<'_>, half: fn(&Pair) -> Value) -> Result<Value> {
    let (object, key) = (vm.to_object(call.this)?, vm.to_key(call.arg(0))?);
    Ok(vm
        .lookup(object, key)
        .and_then(|(_, property)| property.accessor())
        .map_or(Value::UNDEFINED, |pair| half(&pair)))
}

fn set_proto(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.this.is_nullish() {
        return Err(vm.throw_type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    let prototype = call.arg(0);
    if let Some(object) = call.this.as_object().filter(|_| prototype.is_null() || prototype.is_object()) {
        vm.require_set_prototype(object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

impl Vm {
    /// `Object.prototype.toString`.
    pub(crate) fn object_to_string(&mut self, value: Value) -> Result<Value> {
        if value.is_nullish() {
            return Ok(self.intern(if value.is_null() { "[object Null]" } else { "[object Undefined]" }).into());
        }
        if let Some(tag) = self.get_value(value, self.names.symbol_to_string_tag)?.as_string() {
            let mut text = StringBuilder::with_capacity(32);
            text.push_str("[object ");
            text.push_string(self, tag);
            text.push_str("]");
            return text.finish(self).map(Value::from);
        }
        let class = value.as_object().map(|object| object.class()).or_else(|| Some(wrapper_of(value)?.0));
        let text = match class.unwrap_or(Class::Object) {
            Class::Array => "[object Array]",
            Class::Arguments => "[object Arguments]",
            Class::Function => "[object Function]",
            Class::Error => "[object Error]",
            Class::Boolean => "[object Boolean]",
            Class::Number => "[object Number]",
            Class::String => "[object String]",
            Class::Date => "[object Date]",
            Class::RegExp => "[object RegExp]",
            _ => "[object Object]",
        };
        Ok(self.intern(text).into())
    }
}
