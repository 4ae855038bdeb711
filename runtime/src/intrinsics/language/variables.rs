//! Global declarations, and other things that happen to variables.

use crate::function::Function;
use crate::key::Key;
use crate::object::{Attributes, Descriptor, Store};
use crate::value::Value;
use crate::vm::{Result, Vm};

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
pub fn declare_globals(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    use GlobalKind::*;
    let (list, global) = (trusted::<Store>(args[0]), vm.realm.global());
    let declarations = (0..list.capacity()).step_by(2).map(|at| {
        (Key::from_raw(list.get(at)), [Function, Var, Let, Const][list.get(at + 1).as_int().unwrap_or(0) as usize])
    });
    for (name, kind) in declarations.clone() {
        let own = vm.get_own(global, name).map(|own| own.attributes);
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
            vm.declare_lexical(name).read_only.set(kind == Const);
        } else if vm.get_own(global, name).is_none() {
            vm.define_value(global, name, Value::UNDEFINED, global_attributes(args[1]))?;
        }
    }
    Ok(Value::UNDEFINED)
}

pub fn define_global_function(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (name, global) = (Key::from_raw(args[0]), vm.realm.global());
    let descriptor = match vm.get_own(global, name) {
        Some(own) if !own.attributes.has(Attributes::CONFIGURABLE) => {
            Descriptor { value: Some(args[1]), ..Descriptor::default() }
        }
        _ => Descriptor::data(args[1], global_attributes(args[2])),
    };
    vm.define_property(global, name, &descriptor)?;
    Ok(Value::UNDEFINED)
}

pub fn initialize_global(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.realm.lexical(Key::from_raw(args[0])).expect("the script declared it first").set(vm, args[1]);
    Ok(Value::UNDEFINED)
}

pub fn delete_global(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let name = Key::from_raw(args[0]);
    Ok((vm.realm.lexical(name).is_none() && vm.try_delete(vm.realm.global(), name)?.is_ok()).into())
}

pub fn map_argument(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (index, slot) = (vm.to_uint32(args[1])?, vm.to_uint32(args[3])?);
    vm.map_argument(trusted(args[0]), index, trusted(args[2]), slot)?;
    Ok(Value::UNDEFINED)
}

pub fn refuse_direct_eval(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let is_eval =
        |callee: &Function| callee.realm() == vm.realm && callee.info().builtin.is_some_and(|id| id.name == "eval");
    if args[0].as_function().is_some_and(|callee| is_eval(&callee)) {
        let message =
            "Direct `eval` is outside the JavaScript subset that fanjet supports; `(0, eval)(…)` runs global code";
        return Err(vm.throw_error(message));
    }
    Ok(Value::UNDEFINED)
}

pub fn throw_reference_error(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let message = vm.describe(args[0]);
    Err(vm.throw_reference_error(message))
}
