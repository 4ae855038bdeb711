//! Property descriptors as scripts write and read them, in traps and in `Object` and `Reflect`.

use crate::conversions::to_boolean;
use crate::object::{self, Attributes, Descriptor, Found, OwnProperty, add_named, find, has_property, new_object};
use crate::vm::prelude::*;

fn complain(vm: &mut Vm, complaint: &str, value: Value) -> Thrown {
    let shown = vm.describe(value);
    vm.throw_type_error(format!("{complaint}{shown}"))
}

/// ToPropertyDescriptor.
pub(crate) fn read_descriptor(vm: &mut Vm, source: Value) -> Result<Descriptor> {
    let object = source.as_object().ok_or_else(|| complain(vm, "Property description must be an object: ", source))?;
    let part = |vm: &mut Vm, key: Key| match find(vm, object, key) {
        Found::Nothing => Ok(None),
        Found::Property(_, own) if own.accessor().is_none() => Ok(Some(own.value)),
        _ if has_property(vm, object, key)? => object::get(vm, object, key).map(Some),
        _ => Ok(None),
    };
    let function = |vm: &mut Vm, key: Key, complaint: &str| match part(vm, key)? {
        Some(value) if !value.is_undefined() && !value.is_callable() => Err(complain(vm, complaint, value)),
        function => Ok(function),
    };
    let descriptor = Descriptor {
        enumerable: part(vm, vm.names.enumerable)?.map(to_boolean),
        configurable: part(vm, vm.names.configurable)?.map(to_boolean),
        value: part(vm, vm.names.value)?,
        writable: part(vm, vm.names.writable)?.map(to_boolean),
        get: function(vm, vm.names.get, "Getter must be a function: ")?,
        set: function(vm, vm.names.set, "Setter must be a function: ")?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        let complaint =
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute, ";
        return Err(complain(vm, complaint, source));
    }
    Ok(descriptor)
}

/// FromPropertyDescriptor.
pub(crate) fn descriptor_object(vm: &mut Vm, descriptor: &Descriptor) -> Result<Value> {
    let (object, names) = (new_object(vm), &vm.names);
    let parts = [
        (names.value, descriptor.value),
        (names.writable, descriptor.writable.map(Value::from)),
        (names.get, descriptor.get),
        (names.set, descriptor.set),
        (names.enumerable, descriptor.enumerable.map(Value::from)),
        (names.configurable, descriptor.configurable.map(Value::from)),
    ];
    for (key, value) in parts {
        if let Some(value) = value {
            add_named(vm, object, key, OwnProperty { value, attributes: Attributes::DEFAULT }, false)?;
        }
    }
    Ok(object.into())
}
