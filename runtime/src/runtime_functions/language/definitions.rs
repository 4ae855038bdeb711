//! Making classes, methods and literals.

use crate::builtins::prelude::*;
use crate::conversions::to_key;
use crate::function::Function;
use crate::object::{
    self, Descriptor, define_property, define_value, make_prototype, new_array, new_instance, set_prototype,
};
use crate::string::{self, empty_string};
use crate::symbol::{SymbolKind, new_symbol};

use super::trusted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

impl MethodKind {
    /// What comes before the key in the function's name.
    pub fn prefix(self) -> &'static str {
        ["", "get ", "set "][self as usize]
    }

    fn of(value: Option<&Value>) -> MethodKind {
        [Self::Method, Self::Getter, Self::Setter][value.and_then(|kind| kind.as_exact_int()).unwrap_or(0) as usize]
    }
}

/// The name of a function that is defined under `key`.
pub fn function_name(vm: &mut Vm, key: Key, kind: MethodKind) -> Result<Gc<JsString>> {
    let name = match key.as_symbol().map(|symbol| symbol.description) {
        Some(Some(description)) => {
            let (open, close) = (string::intern(vm, "["), string::intern(vm, "]"));
            let name = string::concat(vm, open, description)?;
            string::concat(vm, name, close)?
        }
        Some(None) => empty_string(vm),
        None => to_string(vm, key.raw())?,
    };
    let prefix = string::intern(vm, kind.prefix());
    string::concat(vm, prefix, name)
}

/// GetTemplateObject.
pub fn new_template_object(vm: &mut Vm, cooked: &[Value], raw: &[Value]) -> Result<Value> {
    let (template, raw) = (new_array(vm, cooked).upcast(), new_array(vm, raw).upcast());
    object::seal(vm, raw, true)?;
    define_value(vm, template, "raw", raw, Attributes::NONE)?;
    object::seal(vm, template, true)?;
    Ok(template.into())
}

pub fn set_function_name(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let key = to_key(vm, args[1])?;
    let name = function_name(vm, key, MethodKind::of(args.get(2)))?;
    define_value(vm, trusted(args[0]), vm.names.name, name, Attributes::CONFIGURABLE)?;
    Ok(args[0])
}

pub fn define_method(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (key, function) = (to_key(vm, args[1])?, Some(args[2]));
    let common = Descriptor { enumerable: args[4].as_boolean(), configurable: Some(true), ..Descriptor::default() };
    let descriptor = match MethodKind::of(args.get(3)) {
        MethodKind::Method => Descriptor { value: function, writable: Some(true), ..common },
        MethodKind::Getter => Descriptor { get: function, ..common },
        MethodKind::Setter => Descriptor { set: function, ..common },
    };
    if key == vm.names.prototype && args[0].is_callable() {
        return Err(vm.throw_type_error("Classes may not have a static property named 'prototype'"));
    }
    define_property(vm, trusted(args[0]), key, &descriptor)?;
    Ok(Value::UNDEFINED)
}

pub fn define_class(vm: &mut Vm, constructor: Gc<Object>, heritage: Value) -> Result<Value> {
    let inherited = match heritage.as_object() {
        _ if heritage.is_hole() => Some(vm.intrinsic(Intrinsic::ObjectPrototype)),
        _ if heritage.is_null() => None,
        Some(parent) if heritage.is_constructor() => {
            let inherited = object::get(vm, parent, vm.names.prototype)?;
            if !inherited.is_object() && !inherited.is_null() {
                let shown = vm.describe(inherited);
                return Err(
                    vm.throw_type_error(format!("Class extends value does not have valid prototype property {shown}"))
                );
            }
            set_prototype(vm, constructor, Some(parent))?;
            inherited.as_object()
        }
        _ => {
            let shown = vm.describe(heritage);
            return Err(vm.throw_type_error(format!("Class extends value {shown} is not a constructor or null")));
        }
    };
    let prototype = new_instance(vm, Class::Object, inherited);
    make_prototype(vm, prototype);
    define_value(vm, prototype, vm.names.constructor, constructor, Attributes::HIDDEN)?;
    define_value(vm, constructor, vm.names.prototype, prototype, Attributes::NONE)?;
    Ok(prototype.into())
}

pub fn throw_class_call(vm: &mut Vm, constructor: Gc<Function>) -> Result<Value> {
    let name = constructor.info().name;
    Err(vm.throw_type_error(match name.is_empty() {
        true => "Class constructors cannot be invoked without 'new'".to_owned(),
        false => format!("Class constructor {name} cannot be invoked without 'new'"),
    }))
}

pub fn new_private_name(vm: &mut Vm, description: Value) -> Result<Value> {
    Ok(new_symbol(vm, SymbolKind::PrivateName, description.as_string()).into())
}

pub fn set_literal_prototype(vm: &mut Vm, object: Value, value: Value) -> Result<Value> {
    if value.is_object() || value.is_null() {
        set_prototype(vm, trusted(object), value.as_object())?;
    }
    Ok(Value::UNDEFINED)
}
