//! `JSON`.

mod parse;
mod stringify;

pub use parse::parse;
pub use stringify::stringify;

use crate::builtins::support::tag;
use crate::call::Call;
use crate::heap::{Gc, ValueList};
use crate::key::Key;
use crate::object::{Array, Attributes, Descriptor, Object};
use crate::realm::{Member, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static JSON: Spec = Spec::object(&[&[
    Member::Method("parse", 2, call_parse),
    Member::Method("stringify", 3, |vm, call| stringify(vm, call.arg(0), call.arg(1), call.arg(2))),
    tag("JSON"),
]]);

fn call_parse(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = vm.to_string(call.arg(0))?;
    let value = parse(vm, text)?;
    if !call.arg(1).is_callable() {
        return Ok(value);
    }
    let root = holder_of(vm, value)?;
    revive(vm, root, vm.names.empty, call.arg(1))
}

/// What a reviver or replacer sees as `this` for the outermost value.
fn holder_of(vm: &mut Vm, value: Value) -> Result<Gc<Object>> {
    let holder = vm.new_object();
    vm.create_data_property(holder, vm.names.empty, value).map(|()| holder)
}

/// EnumerableOwnProperties, as raw keys.
fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    let mut keys = ValueList::new();
    for &key in vm.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
        if vm.get_own(object, Key::from_raw(key)).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE)) {
            keys.push(vm, key);
        }
    }
    Ok(keys)
}

/// InternalizeJSONProperty.
fn revive(vm: &mut Vm, holder: Gc<Object>, key: Key, reviver: Value) -> Result<Value> {
    vm.check_stack()?;
    let value = vm.get(holder, key)?;
    if let Some(object) = value.as_object() {
        let visit = |vm: &mut Vm, key: Key| {
            // The standard ignores a refusal.
            match revive(vm, object, key, reviver)? {
                Value::UNDEFINED => vm.try_delete(object, key).map(drop),
                revived => vm.define_own(object, key, &Descriptor::data(revived, Attributes::DEFAULT)).map(drop),
            }
        };
        match object.cast::<Array>() {
            Some(array) => (0..array.length()).try_for_each(|index| visit(vm, Key::index(index)))?,
            None => enumerable_keys(vm, object)?.iter().try_for_each(|&key| visit(vm, Key::from_raw(key)))?,
        }
    }
    let name = vm.key_to_value(key);
    vm.call(reviver, holder.into(), &[name, value])
}
