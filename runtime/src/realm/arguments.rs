//! `arguments` objects, which have `length`, `callee` and an iterator as inline fields.

use super::{CommonMap, Intrinsic, Realm};
use crate::function::Function;
use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Attributes, Class, Map, Object};
use crate::value::Value;
use crate::vm::Vm;

impl Vm {
    /// The map of an `arguments` object and the values of its fields. With `poisoned`, `callee` throws.
    pub fn arguments_template(
        &mut self,
        realm: Gc<Realm>,
        callee: Value,
        poisoned: bool,
        count: u32,
    ) -> (Gc<Map>, [Value; 3]) {
        let members = self.intrinsic_of(realm, Intrinsic::ArgumentsMembers);
        let (length_key, callee_key, iterator_key) = (self.names.length, self.names.callee, self.names.symbol_iterator);
        let mut member = |key: Key| self.find_named(members, key).map_or(Value::UNDEFINED, |(_, own)| own.value);
        let values = [count.into(), if poisoned { member(callee_key) } else { callee }, member(iterator_key)];
        let which = if poisoned { CommonMap::StrictArguments } else { CommonMap::SloppyArguments };
        let map = self.common_map(realm, which as usize, |vm| {
            let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
            let map = vm.root_map(Some(prototype), Class::Arguments, 3);
            let map = vm.map_with_property(map, length_key, Attributes::HIDDEN, values[0]);
            let map = vm.map_with_property(
                map,
                callee_key,
                if poisoned { Attributes::ACCESSOR } else { Attributes::HIDDEN },
                values[1],
            );
            vm.map_with_property(map, iterator_key, Attributes::HIDDEN, values[2])
        });
        (map, values)
    }

    pub fn new_arguments(&mut self, callee: Gc<Function>, args: &[Value]) -> Gc<Object> {
        let poisoned = callee.info().has_strict_arguments;
        let (map, fields) = self.arguments_template(callee.realm(), callee.into(), poisoned, args.len() as u32);
        let store = self.store_from(args);
        let arguments = self.new_object_with_fields(map, &fields);
        arguments.set_elements(self, store);
        arguments
    }
}
