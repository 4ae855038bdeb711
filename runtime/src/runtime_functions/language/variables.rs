//! Global declarations, and other things that happen to variables.

use crate::builtins::prelude::*;
use crate::conversions::to_uint32;
use crate::object::{self, Descriptor, Store, define_property, define_value, get_own, try_delete};
use crate::realm::declare_lexical;

use super::trusted;

/// How a script declares a global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Var,
    Let,
    Const,
}

fn global_attributes(is_deletable: Value) -> Attributes {
    Attributes::DEFAULT.with(Attributes::CONFIGURABLE, is_deletable == Value::TRUE)
}

/// GlobalDeclarationInstantiation: nothing is declared unless everything can be.
pub fn declare_globals(vm: &mut Vm, declarations: Gc<Store>, deletable: Value) -> Result<Value> {
    use GlobalKind::*;
    let (list, global) = (declarations, vm.realm.global());
    let declarations = (0..list.capacity()).step_by(2).map(|at| {
        (Key::from_raw(list.get(at)), [Function, Var, Let, Const][list.get(at + 1).as_int().unwrap_or(0) as usize])
    });
    for (name, kind) in declarations.clone() {
        let own = get_own(vm, global, name).map(|own| own.attributes);
        let fixed = own.filter(|own| !own.has(Attributes::CONFIGURABLE));
        if vm.realm.lexical(name).is_some() || (matches!(kind, Let | Const) && fixed.is_some()) {
            return Err(vm.throw_syntax_error(format!("Identifier '{name}' has already been declared")));
        }
        let is_assignable = |own: Attributes| own.has(Attributes::WRITABLE) && own.has(Attributes::ENUMERABLE);
        if kind == Function && !fixed.is_none_or(is_assignable) {
            return Err(vm.throw_type_error(format!("Cannot redefine property: {name}")));
        }
        if matches!(kind, Function | Var) && own.is_none() && !global.is_extensible() {
            return Err(vm.throw_type_error(format!("Cannot add property {name}, object is not extensible")));
        }
    }
    for (name, kind) in declarations {
        if matches!(kind, Let | Const) {
            declare_lexical(vm, name).read_only.set(kind == Const);
        } else if get_own(vm, global, name).is_none() {
            define_value(vm, global, name, Value::UNDEFINED, global_attributes(deletable))?;
        }
    }
    Ok(Value::UNDEFINED)
}

pub fn define_global_function(vm: &mut Vm, name: Value, function: Value, deletable: Value) -> Result<Value> {
    let (name, global) = (Key::from_raw(name), vm.realm.global());
    let descriptor = match get_own(vm, global, name) {
        Some(own) if !own.attributes.has(Attributes::CONFIGURABLE) => {
            Descriptor { value: Some(function), ..Descriptor::default() }
        }
        _ => Descriptor::data(function, global_attributes(deletable)),
    };
    define_property(vm, global, name, &descriptor)?;
    Ok(Value::UNDEFINED)
}

pub fn initialize_global(vm: &mut Vm, name: Value, value: Value) -> Result<Value> {
    vm.realm.lexical(Key::from_raw(name)).expect("the script declared it first").set(vm, value);
    Ok(Value::UNDEFINED)
}

pub fn delete_global(vm: &mut Vm, name: Value) -> Result<Value> {
    let name = Key::from_raw(name);
    Ok((vm.realm.lexical(name).is_none() && try_delete(vm, vm.realm.global(), name)?.is_ok()).into())
}

pub fn map_argument(vm: &mut Vm, arguments: Value, index: Value, context: Value, slot: Value) -> Result<Value> {
    let (index, slot) = (to_uint32(vm, index)?, to_uint32(vm, slot)?);
    object::map_argument(vm, trusted(arguments), index, context, slot)?;
    Ok(Value::UNDEFINED)
}

pub fn throw_reference_error(vm: &mut Vm, message: Value) -> Result<Value> {
    let message = vm.describe(message);
    Err(vm.throw_reference_error(message))
}
