//! The `Object` constructor and its functions.

mod descriptor;
mod enumerate;
mod prototype;

pub use prototype::OBJECT_PROTOTYPE;

use crate::call::Call;
use crate::heap::{Gc, ValueList};
use crate::key::Key;
use crate::object::{Attributes, Class, Descriptor, ElementsKind, Object, OwnProperty, TypedArray};
use crate::realm::Member::{Method, PerSite};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// `groupBy`, given the expression that makes its result.
#[rustfmt::skip]
macro_rules! group_by {
    ($owner:literal, $groups:literal) => {
        concat!(
            "function groupBy(items, callback) {
                if (items == null) %ThrowTypeError('", $owner, ".groupBy called on null or undefined');
                %RequireCallable(callback);
                const groups = ", $groups, ";
                let index = 0;
                for (const item of items) %AddToGroup(groups, callback(item, index++), item);
                return groups;
            }"
        )
    };
}
pub(super) use group_by;

pub static OBJECT: Spec = Spec::function(
    Shape::Constructor("Object", 1, object, Intrinsic::ObjectPrototype),
    &[&[
        Method("assign", 2, assign),
        Method("getOwnPropertyDescriptor", 2, |vm, call| {
            let object = vm.to_object(call.arg(0))?;
            vm.own_property_descriptor(object, call.arg(1))
        }),
        Method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Method("getOwnPropertyNames", 1, |vm, call| {
            let object = vm.to_object(call.arg(0))?;
            vm.own_keys_array(object, |key| key.as_symbol().is_none())
        }),
        Method("getOwnPropertySymbols", 1, |vm, call| {
            let object = vm.to_object(call.arg(0))?;
            vm.own_keys_array(object, |key| key.as_symbol().is_some())
        }),
        Method("hasOwn", 2, |vm, call| {
            let (object, key) = (vm.to_object(call.arg(0))?, vm.to_key(call.arg(1))?);
            Ok(vm.has_own(object, key).into())
        }),
        Method("is", 2, |vm, call| Ok(vm.same_value(call.arg(0), call.arg(1)).into())),
        Method("preventExtensions", 1, |vm, call| {
            call.arg(0).as_object().map_or(Ok(()), |object| vm.prevent_extensions(object)).map(|()| call.arg(0))
        }),
        Method("seal", 1, |vm, call| restrict(vm, call.arg(0), false)),
        Method("create", 2, create),
        Method("defineProperties", 2, |vm, call| {
            let object = vm.require_object(call.arg(0), "Object.defineProperties")?;
            define_properties(vm, object, call.arg(1))
        }),
        Method("defineProperty", 3, |vm, call| {
            let object = vm.require_object(call.arg(0), "Object.defineProperty")?;
            let (key, descriptor) = (vm.to_key(call.arg(1))?, vm.read_descriptor(call.arg(2))?);
            vm.define_property(object, key, &descriptor).map(|()| object.into())
        }),
        Method("freeze", 1, |vm, call| restrict(vm, call.arg(0), true)),
        Method("getPrototypeOf", 1, |vm, call| vm.to_object(call.arg(0)).map(prototype_value)),
        Method("setPrototypeOf", 2, set_prototype_of),
        Method("isExtensible", 1, |_, call| Ok(call.arg(0).as_object().is_some_and(|it| it.is_extensible()).into())),
        Method("isFrozen", 1, |vm, call| lacks(vm, call.arg(0), &[Attributes::CONFIGURABLE, Attributes::WRITABLE])),
        Method("isSealed", 1, |vm, call| lacks(vm, call.arg(0), &[Attributes::CONFIGURABLE])),
        Method("keys", 1, |vm, call| {
            let object = vm.to_object(call.arg(0))?;
            vm.enumerable_names(object).map(Value::from)
        }),
        Method("entries", 1, |vm, call| {
            list_enumerable(vm, call.arg(0), |vm, key, value| {
                let name = vm.key_to_value(key);
                vm.new_array_of_kind(ElementsKind::PackedObject, &[name, value]).into()
            })
        }),
        Method("fromEntries", 1, from_entries),
        Method("values", 1, |vm, call| list_enumerable(vm, call.arg(0), |_, _, value| value)),
        PerSite("groupBy", 2, group_by!("Object", "{ __proto__: null }")),
    ]],
);

fn object(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(Value::from(match call.new_target.as_function().filter(|&target| target != call.callee) {
        Some(subclass) => {
            let map = vm.instance_map(subclass)?;
            map.count_construction();
            vm.new_object_from_map(map)
        }
        None if call.arg(0).is_nullish() => vm.new_object(),
        None => vm.to_object(call.arg(0))?,
    }))
}

fn assign(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = vm.to_object(call.arg(0))?;
    for &source in call.args_from(1).iter().filter(|source| !source.is_nullish()) {
        let source = vm.to_object(source)?;
        if inherits_none_of(vm, target, source) && vm.try_clone_into(target, source) {
            continue;
        }
        vm.for_each_enumerable(source, true, |vm, key, value| {
            let is_ordinary = target.class() == Class::Object && target.is_extensible() && key.as_index().is_none();
            if is_ordinary && vm.lookup(target, key).is_none() {
                return vm.add_named(target, key, OwnProperty { value, attributes: Attributes::DEFAULT }, false);
            }
            vm.set(target, key, value)
        })?;
    }
    Ok(target.into())
}

/// Whether `target` is empty, and no setter or read-only property that it inherits is in the way of `source`'s.
fn inherits_none_of(vm: &mut Vm, target: Gc<Object>, source: Gc<Object>) -> bool {
    let (empty, map) = (target.map(), source.map());
    let mut keys = (0..map.property_count).map(|index| map.with_property(index, |property| property.key));
    empty.property_count == 0
        && map.inline_capacity() <= empty.inline_capacity()
        && keys.all(|key| vm.lookup(target, key).is_none())
}

fn create(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let prototype = prototype_argument(vm, call.arg(0))?;
    let object = vm.new_instance(Class::Object, prototype);
    if call.arg(1).is_undefined() { Ok(object.into()) } else { define_properties(vm, object, call.arg(1)) }
}

/// ObjectDefineProperties. Every descriptor is read before the first is applied.
fn define_properties(vm: &mut Vm, object: Gc<Object>, properties: Value) -> Result<Value> {
    let properties = vm.to_object(properties)?;
    let (mut changes, mut alive) = (Vec::<(Key, Descriptor)>::new(), ValueList::new());
    vm.for_each_enumerable(properties, true, |vm, key, value| {
        let descriptor = vm.read_descriptor(value)?;
        let cells = [Some(key.raw()), descriptor.value, descriptor.get, descriptor.set];
        cells.into_iter().flatten().for_each(|cell| alive.push(vm, cell));
        changes.push((key, descriptor));
        Ok(())
    })?;
    changes.iter().try_for_each(|(key, descriptor)| vm.define_property(object, *key, descriptor))?;
    std::hint::black_box(&alive);
    Ok(object.into())
}

fn get_own_property_descriptors(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, descriptors) = (vm.to_object(call.arg(0))?, vm.new_object());
    for &key in vm.own_keys(object)?.iter() {
        let key = Key::from_raw(key);
        if let Some(property) = vm.get_own(object, key) {
            let descriptor = vm.descriptor_object(property)?;
            vm.create_data_property(descriptors, key, descriptor)?;
        }
    }
    Ok(descriptors.into())
}

fn from_entries(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.throw_type_error("undefined is not iterable"));
    }
    let object = vm.new_object();
    vm.iterate_entries(call.arg(0), |vm, key, value| {
        let key = vm.to_key(key)?;
        vm.define_on_literal(object, key, value, true)
    })?;
    Ok(object.into())
}

fn list_enumerable(vm: &mut Vm, object: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> Result<Value> {
    let object = vm.to_object(object)?;
    let list = vm.array_with_capacity(ElementsKind::PackedObject, object.map().property_count);
    vm.for_each_enumerable(object, false, |vm, key, value| {
        let item = item(vm, key, value);
        vm.append(list, item)
    })?;
    Ok(list.into())
}

fn restrict(vm: &mut Vm, value: Value, freeze: bool) -> Result<Value> {
    let Some(object) = value.as_object() else { return Ok(value) };
    if freeze && object.cast::<TypedArray>().is_some_and(|array| array.length() != 0) {
        vm.prevent_extensions(object)?;
        return Err(vm.throw_type_error("Cannot freeze array buffer views with elements"));
    }
    vm.seal(object, freeze).map(|()| value)
}

/// TestIntegrityLevel: whether no property has one of these attributes, and none can be added.
fn lacks(vm: &mut Vm, value: Value, attributes: &[Attributes]) -> Result<Value> {
    let Some(object) = value.as_object() else { return Ok(Value::TRUE) };
    let is_loose = |own: OwnProperty| attributes.iter().any(|&attribute| own.attributes.has(attribute));
    let loose = object.is_extensible()
        || vm.own_keys(object)?.iter().any(|&key| vm.get_own(object, Key::from_raw(key)).is_some_and(is_loose));
    Ok((!loose).into())
}

fn set_prototype_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.throw_type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = prototype_argument(vm, call.arg(1))?;
    call.arg(0).as_object().map_or(Ok(()), |object| vm.require_set_prototype(object, prototype)).map(|()| call.arg(0))
}

pub(super) fn prototype_argument(vm: &mut Vm, value: Value) -> Result<Option<Gc<Object>>> {
    if value.is_null() || value.is_object() {
        return Ok(value.as_object());
    }
    Err(vm.throw_about("Object prototype may only be an Object or null: ", value, ""))
}

pub(super) fn prototype_value(object: Gc<Object>) -> Value {
    object.prototype().map_or(Value::NULL, Value::from)
}

impl Vm {
    /// CreateDataProperty on a plain object that no script has seen. `computed` is as for `add_named`.
    pub(crate) fn define_on_literal(
        &mut self,
        object: Gc<Object>,
        key: Key,
        value: Value,
        computed: bool,
    ) -> Result<()> {
        if key.as_index().is_some() || self.find_named(object, key).is_some() {
            return self.create_data_property(object, key, value);
        }
        self.add_named(object, key, OwnProperty { value, attributes: Attributes::DEFAULT }, computed)
    }

    pub(super) fn require_set_prototype(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>) -> Result<()> {
        self.set_prototype(object, prototype).map_err(|message| self.throw_type_error(message))
    }
}
