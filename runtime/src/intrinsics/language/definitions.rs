//! Making classes, methods and literals.

use crate::function::Function;
use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Attributes, Class, Descriptor, Object};
use crate::realm::Intrinsic;
use crate::string::JsString;
use crate::symbol::SymbolKind;
use crate::value::Value;
use crate::vm::{Result, Vm};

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

impl Vm {
    /// The name of a function that is defined under `key`.
    pub fn function_name(&mut self, key: Key, kind: MethodKind) -> Result<Gc<JsString>> {
        let name = match key.as_symbol().map(|symbol| symbol.description) {
            Some(Some(description)) => {
                let (open, close) = (self.intern("["), self.intern("]"));
                let name = self.concat(open, description)?;
                self.concat(name, close)?
            }
            Some(None) => self.empty_string(),
            None => self.to_string(key.raw())?,
        };
        let prefix = self.intern(kind.prefix());
        self.concat(prefix, name)
    }

    /// GetTemplateObject.
    pub fn new_template_object(&mut self, cooked: &[Value], raw: &[Value]) -> Result<Value> {
        let (template, raw) = (self.new_array(cooked).upcast(), self.new_array(raw).upcast());
        self.seal(raw, true)?;
        self.define_value(template, "raw", raw, Attributes::NONE)?;
        self.seal(template, true)?;
        Ok(template.into())
    }
}

pub fn set_function_name(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let key = vm.to_key(args[1])?;
    let name = vm.function_name(key, MethodKind::of(args.get(2)))?;
    vm.define_value(trusted(args[0]), vm.names.name, name, Attributes::CONFIGURABLE)?;
    Ok(args[0])
}

pub fn define_method(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (key, function) = (vm.to_key(args[1])?, Some(args[2]));
    let common = Descriptor { enumerable: args[4].as_boolean(), configurable: Some(true), ..Descriptor::default() };
    let descriptor = match MethodKind::of(args.get(3)) {
        MethodKind::Method => Descriptor { value: function, writable: Some(true), ..common },
        MethodKind::Getter => Descriptor { get: function, ..common },
        MethodKind::Setter => Descriptor { set: function, ..common },
    };
    if key == vm.names.prototype && args[0].is_callable() {
        return Err(vm.throw_type_error("Classes may not have a static property named 'prototype'"));
    }
    vm.define_property(trusted(args[0]), key, &descriptor)?;
    Ok(Value::UNDEFINED)
}

pub fn define_class(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (constructor, heritage) = (trusted::<Object>(args[0]), args[1]);
    let inherited = match heritage.as_object() {
        _ if heritage.is_hole() => Some(vm.intrinsic(Intrinsic::ObjectPrototype)),
        _ if heritage.is_null() => None,
        Some(parent) if heritage.is_constructor() => {
            let inherited = vm.get(parent, vm.names.prototype)?;
            if !inherited.is_object() && !inherited.is_null() {
                let shown = vm.describe(inherited);
                return Err(
                    vm.throw_type_error(format!("Class extends value does not have valid prototype property {shown}"))
                );
            }
            vm.set_prototype(constructor, Some(parent)).map_err(|message| vm.throw_type_error(message))?;
            inherited.as_object()
        }
        _ => {
            let shown = vm.describe(heritage);
            return Err(vm.throw_type_error(format!("Class extends value {shown} is not a constructor or null")));
        }
    };
    let prototype = vm.new_instance(Class::Object, inherited);
    vm.make_prototype(prototype);
    vm.define_value(prototype, vm.names.constructor, constructor, Attributes::HIDDEN)?;
    vm.define_value(constructor, vm.names.prototype, prototype, Attributes::NONE)?;
    Ok(prototype.into())
}

pub fn throw_class_call(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let name = trusted::<Function>(args[0]).info().name;
    Err(vm.throw_type_error(match name.is_empty() {
        true => "Class constructors cannot be invoked without 'new'".to_owned(),
        false => format!("Class constructor {name} cannot be invoked without 'new'"),
    }))
}

pub fn new_private_name(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    Ok(vm.new_symbol(SymbolKind::PrivateName, args[0].as_string()).into())
}

pub fn set_literal_prototype(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    if args[1].is_object() || args[1].is_null() {
        vm.set_prototype(trusted(args[0]), args[1].as_object()).map_err(|message| vm.throw_type_error(message))?;
    }
    Ok(Value::UNDEFINED)
}
