//! The `Object` constructor and its functions.

mod enumerate;
mod prototype;

pub use enumerate::for_each_enumerable;
pub(crate) use enumerate::own_keys_array;
pub use prototype::OBJECT_PROTOTYPE;
pub(crate) use prototype::{has_own_property, object_to_string};

use crate::builtins::array;
use crate::builtins::iteration::iterate_entries;
use crate::builtins::prelude::*;
use crate::builtins::support::{direct_method, require_object, throw_about};
use crate::call::instance_map;
use crate::conversions::to_key;
use crate::interpreter::{define_named, has_own, set_named};
use crate::key::key_to_value;
use crate::object::{
    self, Descriptor, ElementsKind, OwnProperty, TypedArray, add_named, array_with_capacity, create_data_property,
    define_property, find_named, get_own_property, get_prototype_of, is_extensible, new_array_of_kind, new_instance,
    new_object, new_object_from_map, own_keys, prevent_extensions, set_prototype,
};
use crate::operators::same_value;
use crate::proxy::{descriptor_object, read_descriptor};
use crate::realm::Member::{Method, PerSite};
use crate::self_hosted::js;

pub static OBJECT: Spec = Spec::function(
    Shape::Constructor("Object", 1, object, Intrinsic::ObjectPrototype),
    &[&[
        Method("assign", 2, assign),
        Method("getOwnPropertyDescriptor", 2, |vm, call| {
            let object = to_object(vm, call.arg(0))?;
            own_property_descriptor(vm, object, call.arg(1))
        }),
        Method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Method("getOwnPropertyNames", 1, |vm, call| {
            let object = to_object(vm, call.arg(0))?;
            own_keys_array(vm, object, |key| key.as_symbol().is_none())
        }),
        Method("getOwnPropertySymbols", 1, |vm, call| {
            let object = to_object(vm, call.arg(0))?;
            own_keys_array(vm, object, |key| key.as_symbol().is_some())
        }),
        Method("hasOwn", 2, |vm, call| {
            let (object, key) = (to_object(vm, call.arg(0))?, to_key(vm, call.arg(1))?);
            has_own(vm, object, key).map(Value::from)
        }),
        direct_method!(ObjectIs, "is", 2),
        Method("preventExtensions", 1, |vm, call| {
            call.arg(0).as_object().map_or(Ok(()), |object| prevent_extensions(vm, object)).map(|()| call.arg(0))
        }),
        Method("seal", 1, |vm, call| restrict(vm, call.arg(0), false)),
        known(RuntimeFn::ObjectCreate, &Method("create", 2, create)),
        Method("defineProperties", 2, |vm, call| {
            let object = require_object(vm, call.arg(0), "Object.defineProperties")?;
            define_properties(vm, object, call.arg(1))
        }),
        Method("defineProperty", 3, |vm, call| {
            let object = require_object(vm, call.arg(0), "Object.defineProperty")?;
            let (key, descriptor) = (to_key(vm, call.arg(1))?, read_descriptor(vm, call.arg(2))?);
            define_property(vm, object, key, &descriptor).map(|()| object.into())
        }),
        Method("freeze", 1, |vm, call| restrict(vm, call.arg(0), true)),
        Method("getPrototypeOf", 1, |vm, call| prototype_value(vm, call.arg(0))),
        Method("setPrototypeOf", 2, set_prototype_of),
        Method("isExtensible", 1, |vm, call| {
            call.arg(0).as_object().map_or(Ok(false), |object| is_extensible(vm, object)).map(Value::from)
        }),
        Method("isFrozen", 1, |vm, call| lacks(vm, call.arg(0), &[Attributes::CONFIGURABLE, Attributes::WRITABLE])),
        Method("isSealed", 1, |vm, call| lacks(vm, call.arg(0), &[Attributes::CONFIGURABLE])),
        Method("keys", 1, |vm, call| {
            let object = to_object(vm, call.arg(0))?;
            object::enumerable_names(vm, object).map(Value::from)
        }),
        Method("entries", 1, |vm, call| {
            list_enumerable(vm, call.arg(0), |vm, key, value| {
                let name = key_to_value(vm, key);
                new_array_of_kind(vm, ElementsKind::PackedObject, &[name, value]).into()
            })
        }),
        Method("fromEntries", 1, from_entries),
        Method("values", 1, |vm, call| list_enumerable(vm, call.arg(0), |_, _, value| value)),
        PerSite("groupBy", 2, js!("../collections/walk.js", groupIntoObject)),
    ]],
);

fn object(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(Value::from(match call.new_target.as_function().filter(|&target| target != call.callee) {
        Some(subclass) => {
            let map = instance_map(vm, subclass)?;
            map.count_construction();
            new_object_from_map(vm, map)
        }
        None if call.arg(0).is_nullish() => new_object(vm),
        None => to_object(vm, call.arg(0))?,
    }))
}

fn assign(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = to_object(vm, call.arg(0))?;
    for &source in call.args_from(1).iter().filter(|source| !source.is_nullish()) {
        let source = to_object(vm, source)?;
        let set = |vm: &mut Vm, key: Key, value: Value| match key.as_index() {
            Some(_) => object::set(vm, target, key, value),
            None => set_named(vm, target.into(), key, value, true),
        };
        for_each_enumerable(vm, source, |_| true, set)?;
    }
    Ok(target.into())
}

pub(crate) fn is(vm: &mut Vm, _: Value, a: Value, b: Value) -> Result<bool> {
    Ok(same_value(vm, a, b))
}

fn create(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let prototype = prototype_argument(vm, call.arg(0))?;
    let object = new_instance(vm, Class::Object, prototype);
    if call.arg(1).is_undefined() { Ok(object.into()) } else { define_properties(vm, object, call.arg(1)) }
}

/// ObjectDefineProperties. Every descriptor is read before the first is applied.
fn define_properties(vm: &mut Vm, object: Gc<Object>, properties: Value) -> Result<Value> {
    let properties = to_object(vm, properties)?;
    let (mut changes, mut alive) = (Vec::<(Key, Descriptor)>::new(), ValueList::new());
    for_each_enumerable(
        vm,
        properties,
        |_| true,
        |vm, key, value| {
            let descriptor = read_descriptor(vm, value)?;
            let parts = [Some(key.raw()), descriptor.value, descriptor.get, descriptor.set];
            for part in parts.into_iter().flatten() {
                alive.push(vm, part);
            }
            changes.push((key, descriptor));
            Ok(())
        },
    )?;
    changes.iter().try_for_each(|(key, descriptor)| define_property(vm, object, *key, descriptor))?;
    std::hint::black_box(&alive);
    Ok(object.into())
}

pub(crate) fn own_property_descriptor(vm: &mut Vm, object: Gc<Object>, key: Value) -> Result<Value> {
    let key = to_key(vm, key)?;
    get_own_property(vm, object, key)?.map_or(Ok(Value::UNDEFINED), |own| descriptor_object(vm, &own.descriptor()))
}

fn get_own_property_descriptors(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, descriptors) = (to_object(vm, call.arg(0))?, new_object(vm));
    for &key in own_keys(vm, object)?.iter() {
        let key = Key::from_raw(key);
        if let Some(property) = get_own_property(vm, object, key)? {
            let descriptor = descriptor_object(vm, &property.descriptor())?;
            create_data_property(vm, descriptors, key, descriptor)?;
        }
    }
    Ok(descriptors.into())
}

fn from_entries(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.throw_type_error("undefined is not iterable"));
    }
    let object = new_object(vm);
    iterate_entries(vm, call.arg(0), |vm, key, value| {
        let key = to_key(vm, key)?;
        define_on_literal(vm, object, key, value, true)
    })?;
    Ok(object.into())
}

fn list_enumerable(vm: &mut Vm, object: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> Result<Value> {
    let object = to_object(vm, object)?;
    let list = array_with_capacity(vm, ElementsKind::PackedObject, object.map().property_count);
    for_each_enumerable(vm, object, Key::is_name, |vm, key, value| {
        let item = item(vm, key, value);
        array::append(vm, list, item)
    })?;
    Ok(list.into())
}

fn restrict(vm: &mut Vm, value: Value, freeze: bool) -> Result<Value> {
    let Some(object) = value.as_object() else { return Ok(value) };
    if freeze && object.cast::<TypedArray>().is_some_and(|array| array.length() != 0) {
        prevent_extensions(vm, object)?;
        return Err(vm.throw_type_error("Cannot freeze array buffer views with elements"));
    }
    object::seal(vm, object, freeze).map(|()| value)
}

fn lacks(vm: &mut Vm, value: Value, attributes: &[Attributes]) -> Result<Value> {
    value.as_object().map_or(Ok(true), |object| object::lacks_attributes(vm, object, attributes)).map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.throw_type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = prototype_argument(vm, call.arg(1))?;
    call.arg(0).as_object().map_or(Ok(()), |object| set_prototype(vm, object, prototype)).map(|()| call.arg(0))
}

pub(super) fn prototype_argument(vm: &mut Vm, value: Value) -> Result<Option<Gc<Object>>> {
    if value.is_null() || value.is_object() {
        return Ok(value.as_object());
    }
    Err(throw_about(vm, "Object prototype may only be an Object or null: ", value, ""))
}

pub(super) fn prototype_value(vm: &mut Vm, value: Value) -> Result<Value> {
    let object = to_object(vm, value)?;
    Ok(get_prototype_of(vm, object)?.map_or(Value::NULL, Value::from))
}

/// CreateDataProperty on a plain object that no script has seen. `computed` is as for `add_named`.
pub(crate) fn define_on_literal(vm: &mut Vm, object: Gc<Object>, key: Key, value: Value, computed: bool) -> Result<()> {
    if key.as_index().is_some() || (computed && find_named(vm, object, key).is_some()) {
        return create_data_property(vm, object, key, value);
    }
    if !computed {
        return define_named(vm, object.into(), key, value);
    }
    add_named(vm, object, key, OwnProperty { value, attributes: Attributes::DEFAULT }, computed)
}
