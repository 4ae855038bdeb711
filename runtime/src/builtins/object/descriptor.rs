//! Property descriptors as scripts write and read them.

use crate::conversions::to_boolean;
use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Attributes, Descriptor, Object, OwnProperty};
use crate::value::Value;
use crate::vm::{Result, Vm};

impl Vm {
    /// ToPropertyDescriptor.
    pub(crate) fn read_descriptor(&mut self, source: Value) -> Result<Descriptor> {
        let object = source
            .as_object()
            .ok_or_else(|| self.throw_about("Property description must be an object: ", source, ""))?;
        let part = |vm: &mut Vm, key: Key| vm.has_property(object, key).then(|| vm.get(object, key)).transpose();
        let function = |vm: &mut Vm, key: Key, complaint: &str| match part(vm, key)? {
            Some(value) if !value.is_undefined() && !value.is_callable() => Err(vm.throw_about(complaint, value, "")),
            function => Ok(function),
        };
        let descriptor = Descriptor {
            enumerable: part(self, self.names.enumerable)?.map(to_boolean),
            configurable: part(self, self.names.configurable)?.map(to_boolean),
            value: part(self, self.names.value)?,
            writable: part(self, self.names.writable)?.map(to_boolean),
            get: function(self, self.names.get, "Getter must be a function: ")?,
            set: function(self, self.names.set, "Setter must be a function: ")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            let complaint =
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute, ";
            return Err(self.throw_about(complaint, source, ""));
        }
        Ok(descriptor)
    }

    /// FromPropertyDescriptor.
    pub(super) fn descriptor_object(&mut self, property: OwnProperty) -> Result<Value> {
        let (object, names) = (self.new_object(), &self.names);
        let flag = |attribute: Attributes| Value::from(property.attributes.has(attribute));
        let own = match property.accessor() {
            Some(pair) => [(names.get, pair.getter), (names.set, pair.setter)],
            None => [(names.value, property.value), (names.writable, flag(Attributes::WRITABLE))],
        };
        let common =
            [(names.enumerable, flag(Attributes::ENUMERABLE)), (names.configurable, flag(Attributes::CONFIGURABLE))];
        for (key, value) in own.into_iter().chain(common) {
            self.add_named(object, key, OwnProperty { value, attributes: Attributes::DEFAULT }, false)?;
        }
        Ok(object.into())
    }

    pub(crate) fn own_property_descriptor(&mut self, object: Gc<Object>, key: Value) -> Result<Value> {
        let key = self.to_key(key)?;
        self.get_own(object, key).map_or(Ok(Value::UNDEFINED), |property| self.descriptor_object(property))
    }
}
