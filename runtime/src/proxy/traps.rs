//! A proxy's internal methods: each calls its trap, and then checks that the answer is one the target could give.

use rustc_hash::FxHashSet;

use super::{descriptor_object, parts, read_descriptor, throw_revoked};
use crate::conversions::{length_of, to_boolean, to_key};
use crate::key::key_to_value;
use crate::object::{
    self, Attributes, Descriptor, Exotic, MAX_FAST_LENGTH, Object, Outcome, OwnProperty, Place, Rejection, ValueList,
    merge_descriptor,
};
use crate::operators::same_value;
use crate::vm::prelude::*;

pub(super) static PROXY: Exotic = Exotic {
    locate: |_, _| Some(Place::Exotic),
    get_prototype_of,
    set_prototype_of,
    is_extensible,
    prevent_extensions,
    get_own_property,
    define_own_property,
    has_property,
    get,
    set,
    delete,
    own_keys,
};

pub(super) struct Trap {
    function: Value,
    handler: Value,
}

impl Trap {
    pub fn call(&self, vm: &mut Vm, args: &[Value]) -> Result<Value> {
        vm.call(self.function, self.handler, args)
    }

    /// Calls it with the target, the key as scripts see it, and `rest`.
    fn call_keyed(&self, vm: &mut Vm, target: Gc<Object>, key: Key, rest: &[Value]) -> Result<Value> {
        let mut args = [target.into(), key_to_value(vm, key), Value::UNDEFINED, Value::UNDEFINED];
        args[2..2 + rest.len()].copy_from_slice(rest);
        self.call(vm, &args[..2 + rest.len()])
    }
}

/// The target, and the trap of this name if the handler has one.
#[inline]
pub(super) fn find_trap(vm: &mut Vm, proxy: Gc<Object>, name: Key) -> Result<(Gc<Object>, Option<Trap>)> {
    vm.check_stack()?;
    let (target, handler) = parts(proxy).expect("only proxies have these methods");
    let Some(target) = target.as_object() else { return Err(throw_revoked(vm, &name.to_string())) };
    let function = vm.get_named(handler, name, handler)?;
    Ok((target, (!function.is_nullish()).then_some(Trap { function, handler })))
}

#[cold]
fn violation(vm: &mut Vm, trap: Key, problem: &str) -> Thrown {
    vm.throw_type_error(format!("'{trap}' on proxy: {problem}"))
}

fn is_fixed(property: &OwnProperty) -> bool {
    !property.attributes.has(Attributes::CONFIGURABLE)
}

fn get_prototype_of(vm: &mut Vm, proxy: Gc<Object>) -> Result<Option<Gc<Object>>> {
    let name = vm.names.get_prototype_of;
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::get_prototype_of(vm, target) };
    let prototype = trap.call(vm, &[target.into()])?;
    if !prototype.is_object() && !prototype.is_null() {
        return Err(violation(vm, name, "trap returned neither object nor null"));
    }
    if !object::is_extensible(vm, target)? && object::get_prototype_of(vm, target)? != prototype.as_object() {
        let problem = "proxy target is non-extensible but the trap did not return its actual prototype";
        return Err(violation(vm, name, problem));
    }
    Ok(prototype.as_object())
}

fn set_prototype_of(vm: &mut Vm, proxy: Gc<Object>, prototype: Option<Gc<Object>>) -> Result<Outcome> {
    let name = vm.key("setPrototypeOf");
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::try_set_prototype(vm, target, prototype) };
    if !to_boolean(trap.call(vm, &[target.into(), prototype.map_or(Value::NULL, Value::from)])?) {
        return Ok(Err(Rejection::Trap("setPrototypeOf")));
    }
    if !object::is_extensible(vm, target)? && object::get_prototype_of(vm, target)? != prototype {
        let problem = "trap returned truish for setting a new prototype on the non-extensible proxy target";
        return Err(violation(vm, name, problem));
    }
    Ok(Ok(()))
}

fn is_extensible(vm: &mut Vm, proxy: Gc<Object>) -> Result<bool> {
    let name = vm.key("isExtensible");
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::is_extensible(vm, target) };
    let (answer, actual) = (to_boolean(trap.call(vm, &[target.into()])?), object::is_extensible(vm, target)?);
    if answer != actual {
        let problem = format!("trap result does not reflect extensibility of proxy target (which is '{actual}')");
        return Err(violation(vm, name, &problem));
    }
    Ok(answer)
}

fn prevent_extensions(vm: &mut Vm, proxy: Gc<Object>) -> Result<Outcome> {
    let name = vm.key("preventExtensions");
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::try_prevent_extensions(vm, target) };
    if !to_boolean(trap.call(vm, &[target.into()])?) {
        return Ok(Err(Rejection::Trap("preventExtensions")));
    }
    if object::is_extensible(vm, target)? {
        return Err(violation(vm, name, "trap returned truish but the proxy target is extensible"));
    }
    Ok(Ok(()))
}

/// IsCompatiblePropertyDescriptor.
fn is_compatible(vm: &mut Vm, is_extensible: bool, change: &Descriptor, current: Option<OwnProperty>) -> bool {
    if current.is_none() { is_extensible } else { merge_descriptor(vm, current, change).is_ok() }
}

fn get_own_property(vm: &mut Vm, proxy: Gc<Object>, key: Key) -> Result<Option<OwnProperty>> {
    let name = vm.names.get_own_property_descriptor;
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::get_own_property(vm, target, key) };
    let answer = trap.call_keyed(vm, target, key, &[])?;
    if !answer.is_object() && !answer.is_undefined() {
        return Err(violation(vm, name, &format!("trap returned neither object nor undefined for property '{key}'")));
    }
    let actual = object::get_own_property(vm, target, key)?;
    if answer.is_undefined() {
        let reason = match actual {
            Some(actual) if is_fixed(&actual) => "is non-configurable in the proxy target",
            Some(_) if !object::is_extensible(vm, target)? => "exists in the non-extensible proxy target",
            _ => return Ok(None),
        };
        return Err(violation(vm, name, &format!("trap returned undefined for property '{key}' which {reason}")));
    }
    let is_extensible = object::is_extensible(vm, target)?;
    let descriptor = read_descriptor(vm, answer)?;
    let reported = merge_descriptor(vm, None, &descriptor).expect("nothing stands in the way of a new property");
    let is_writable = |property: OwnProperty| property.attributes.has(Attributes::WRITABLE);
    let problem = if !is_compatible(vm, is_extensible, &reported.descriptor(), actual) {
        format!(
            "trap returned descriptor for property '{key}' that is incompatible with the existing property in the \
             proxy target"
        )
    } else if is_fixed(&reported) && !actual.as_ref().is_some_and(is_fixed) {
        format!(
            "trap reported non-configurability for property '{key}' which is either non-existent or configurable in \
             the proxy target"
        )
    } else if is_fixed(&reported) && !is_writable(reported) && actual.is_some_and(is_writable) {
        format!(
            "trap reported non-configurable and writable for property '{key}' which is non-configurable, \
             non-writable in the proxy target"
        )
    } else {
        return Ok(Some(reported));
    };
    Err(violation(vm, name, &problem))
}

fn define_own_property(vm: &mut Vm, proxy: Gc<Object>, key: Key, change: &Descriptor) -> Result<Outcome> {
    let name = vm.names.define_property;
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::define_own(vm, target, key, change) };
    let descriptor = descriptor_object(vm, change)?;
    if !to_boolean(trap.call_keyed(vm, target, key, &[descriptor])?) {
        return Ok(Err(Rejection::Trap("defineProperty")));
    }
    let (actual, is_extensible) = (object::get_own_property(vm, target, key)?, object::is_extensible(vm, target)?);
    let is_fixed_but_writable = actual.is_some_and(|it| is_fixed(&it) && it.attributes.has(Attributes::WRITABLE));
    let deed = if actual.is_none() && !is_extensible {
        format!("adding property '{key}'  to the non-extensible proxy target")
    } else if !is_compatible(vm, is_extensible, change, actual) {
        format!("adding property '{key}'  that is incompatible with the existing property in the proxy target")
    } else if change.configurable == Some(false) && !actual.as_ref().is_some_and(is_fixed) {
        format!(
            "defining non-configurable property '{key}' which is either non-existent or configurable in the proxy \
             target"
        )
    } else if change.writable == Some(false) && is_fixed_but_writable {
        format!(
            "defining non-configurable property '{key}' which cannot be non-writable, unless there exists a \
             corresponding non-configurable, non-writable own property of the target object."
        )
    } else {
        return Ok(Ok(()));
    };
    Err(violation(vm, name, &format!("trap returned truish for {deed}")))
}

fn has_property(vm: &mut Vm, proxy: Gc<Object>, key: Key) -> Result<bool> {
    let (target, trap) = find_trap(vm, proxy, vm.names.has)?;
    let Some(trap) = trap else { return object::has_property(vm, target, key) };
    if to_boolean(trap.call_keyed(vm, target, key, &[])?) {
        return Ok(true);
    }
    let reason = match object::get_own_property(vm, target, key)? {
        Some(actual) if is_fixed(&actual) => "which exists in the proxy target as non-configurable",
        Some(_) if !object::is_extensible(vm, target)? => "but the proxy target is not extensible",
        _ => return Ok(false),
    };
    Err(violation(vm, vm.names.has, &format!("trap returned falsish for property '{key}' {reason}")))
}

fn get(vm: &mut Vm, proxy: Gc<Object>, key: Key, receiver: Value) -> Result<Value> {
    let (target, trap) = find_trap(vm, proxy, vm.names.get)?;
    let Some(trap) = trap else { return object::get_with_receiver(vm, target, key, receiver) };
    let value = trap.call_keyed(vm, target, key, &[receiver])?;
    check_get(vm, target, key, value).map(|()| value)
}

/// The invariants of a `get` trap that returned `value`.
pub(crate) fn check_get(vm: &mut Vm, target: Gc<Object>, key: Key, value: Value) -> Result<()> {
    let Some(actual) = object::get_own_property(vm, target, key)?.filter(is_fixed) else { return Ok(()) };
    let problem = match actual.accessor() {
        Some(pair) if pair.getter.is_undefined() && !value.is_undefined() => format!(
            "property '{key}' is a non-configurable accessor property on the proxy target and does not have a getter \
             function, but the trap did not return 'undefined' (got '{}')",
            vm.describe(value)
        ),
        None if !actual.attributes.has(Attributes::WRITABLE) && !same_value(vm, value, actual.value) => format!(
            "property '{key}' is a read-only and non-configurable data property on the proxy target but the proxy did \
             not return its actual value (expected '{}' but got '{}')",
            vm.describe(actual.value),
            vm.describe(value)
        ),
        _ => return Ok(()),
    };
    Err(violation(vm, vm.names.get, &problem))
}

fn set(vm: &mut Vm, proxy: Gc<Object>, key: Key, value: Value, receiver: Value) -> Result<Outcome> {
    let (target, trap) = find_trap(vm, proxy, vm.names.set)?;
    let Some(trap) = trap else { return object::try_set(vm, target, key, value, receiver, true) };
    if !to_boolean(trap.call_keyed(vm, target, key, &[value, receiver])?) {
        return Ok(Err(Rejection::Trap("set")));
    }
    check_set(vm, target, key, value).map(Ok)
}

/// The invariants of a `set` trap that accepted `value`.
pub(crate) fn check_set(vm: &mut Vm, target: Gc<Object>, key: Key, value: Value) -> Result<()> {
    let Some(actual) = object::get_own_property(vm, target, key)?.filter(is_fixed) else { return Ok(()) };
    let sort = match actual.accessor() {
        Some(pair) if pair.setter.is_undefined() => "accessor property without a setter",
        None if !actual.attributes.has(Attributes::WRITABLE) && !same_value(vm, value, actual.value) => {
            "data property with a different value"
        }
        _ => return Ok(()),
    };
    let problem = format!(
        "trap returned truish for property '{key}' which exists in the proxy target as a non-configurable and \
         non-writable {sort}"
    );
    Err(violation(vm, vm.names.set, &problem))
}

fn delete(vm: &mut Vm, proxy: Gc<Object>, key: Key) -> Result<Outcome> {
    let name = vm.names.delete_property;
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::try_delete(vm, target, key) };
    if !to_boolean(trap.call_keyed(vm, target, key, &[])?) {
        return Ok(Err(Rejection::Trap("deleteProperty")));
    }
    let reason = match object::get_own_property(vm, target, key)? {
        Some(actual) if is_fixed(&actual) => "which is non-configurable in the proxy target",
        Some(_) if !object::is_extensible(vm, target)? => "but the proxy target is non-extensible",
        _ => return Ok(Ok(())),
    };
    Err(violation(vm, name, &format!("trap returned truish for property '{key}' {reason}")))
}

fn own_keys(vm: &mut Vm, proxy: Gc<Object>) -> Result<ValueList> {
    let name = vm.names.own_keys;
    let (target, trap) = find_trap(vm, proxy, name)?;
    let Some(trap) = trap else { return object::own_keys(vm, target) };
    let list = trap.call(vm, &[target.into()])?;
    let keys = key_list(vm, list)?;
    let mut unmatched = FxHashSet::default();
    if !keys.iter().all(|&key| unmatched.insert(Key::from_raw(key))) {
        return Err(violation(vm, name, "trap returned duplicate entries"));
    }
    let is_extensible = object::is_extensible(vm, target)?;
    // Every property is asked for before the first complaint.
    let mut missing = None;
    for key in object::own_keys(vm, target)?.iter().map(|&key| Key::from_raw(key)) {
        let is_required = object::get_own_property(vm, target, key)?.as_ref().is_some_and(is_fixed) || !is_extensible;
        if !unmatched.remove(&key) && is_required {
            missing = missing.or(Some(key));
        }
    }
    match missing {
        Some(key) => Err(violation(vm, name, &format!("trap result did not include '{key}'"))),
        None if !is_extensible && !unmatched.is_empty() => {
            Err(violation(vm, name, "trap returned extra keys but proxy target is non-extensible"))
        }
        None => Ok(keys),
    }
}

/// CreateListFromArrayLike, for property keys.
fn key_list(vm: &mut Vm, list: Value) -> Result<ValueList> {
    let Some(list) = list.as_object() else {
        return Err(vm.throw_type_error("CreateListFromArrayLike called on non-object"));
    };
    let (length, mut keys) = (length_of(vm, list)?, ValueList::new());
    if length > MAX_FAST_LENGTH.into() {
        return Err(vm.throw_range_error("Invalid array length"));
    }
    for index in 0..length {
        vm.poll()?;
        let item = object::get(vm, list, index)?;
        if !item.is_string() && item.as_symbol().is_none() {
            let shown = vm.describe(item);
            return Err(vm.throw_type_error(format!("{shown} is not a valid property name")));
        }
        let key = to_key(vm, item)?;
        keys.push(vm, key.raw());
    }
    Ok(keys)
}
