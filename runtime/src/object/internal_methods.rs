//! The standard's internal methods, for any object, and the operations that are a few steps on top of them.
//!
//! Each goes to the exotic methods of the object's map if it has some, and else does the ordinary thing.

use super::attributes::require;
use super::elements::{has_indexed_properties, own_element};
use super::namespace::EXPORT_ATTRIBUTES;
use super::properties::{self, add_named, find_named};
use super::transitions::{self, Edge, change_map};
use super::{
    Array, Attributes, Class, Descriptor, Exotic, Lookup, Object, Outcome, OwnProperty, Place, Property, Rejection,
    ValueList, locate, ordinary,
};
use crate::key::IntoKey;
use crate::string::unit_string;
use crate::vm::prelude::*;

/// Traps can make a prototype chain endless. As in node, one with more exotic links is taken to be.
const MAX_EXOTIC_LINKS: u32 = 100 * 1024;

/// The property in a place that the object's map gave, as far as that can be told without running JavaScript.
#[inline]
fn read(vm: &mut Vm, object: Gc<Object>, key: Key, place: Place) -> Option<OwnProperty> {
    match place {
        Place::Absent => None,
        Place::Field(index, attributes) => Some(OwnProperty { value: object.field_at(index), attributes }),
        Place::ArrayLength => object.cast::<Array>().map(|array| array.length_property()),
        Place::Binding(cell) if cell.get().is_hole() => None,
        Place::Binding(cell) => Some(OwnProperty { value: cell.get(), attributes: EXPORT_ATTRIBUTES }),
        Place::Unlisted | Place::Exotic => match key.as_index() {
            Some(index) => own_element(vm, object, index),
            None => find_named(vm, object, key).map(|(_, property)| property),
        },
    }
}

/// An own property, found without running JavaScript, so a proxy seems to have none.
pub fn get_own(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey) -> Option<OwnProperty> {
    let key = vm.key(key);
    read(vm, object, key, locate(vm, object.map(), key))
}

/// Where the search for a key along a prototype chain ends.
pub enum Found {
    Nothing,
    Property(Gc<Object>, OwnProperty),
    Exotic(Gc<Object>, &'static Exotic),
}

/// A `Lookup` that goes on through the places where only an object can tell. It runs no JavaScript.
#[inline]
pub fn find(vm: &mut Vm, object: Gc<Object>, key: Key) -> Found {
    let mut lookup = Lookup::new(vm, object.map(), key);
    loop {
        let holder = lookup.holder.unwrap_or(object);
        match (lookup.place, holder.map().exotic) {
            (Place::Absent, _) => return Found::Nothing,
            (Place::Exotic | Place::Binding(_), Some(methods)) => return Found::Exotic(holder, methods),
            (place, _) => match read(vm, holder, key, place) {
                Some(property) => return Found::Property(holder, property),
                None => lookup = Lookup::inherited(vm, holder.prototype(), key),
            },
        }
    }
}

/// The nearest object on the prototype chain that has the property, as `get_own` sees them.
pub fn lookup(vm: &mut Vm, object: Gc<Object>, key: Key) -> Option<(Gc<Object>, OwnProperty)> {
    match find(vm, object, key) {
        Found::Nothing => None,
        Found::Property(holder, property) => Some((holder, property)),
        Found::Exotic(holder, _) => Some((holder, get_own(vm, holder, key)?)),
    }
}

/// The exotic methods that answer for this key, if any do.
#[inline]
fn exotic_for(vm: &Vm, object: Gc<Object>, key: Key) -> Option<&'static Exotic> {
    let methods = object.map().exotic?;
    matches!(locate(vm, object.map(), key), Place::Exotic | Place::Binding(_)).then_some(methods)
}

/// [[GetOwnProperty]].
pub fn get_own_property(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey) -> Result<Option<OwnProperty>> {
    let key = vm.key(key);
    match exotic_for(vm, object, key) {
        Some(methods) => (methods.get_own_property)(vm, object, key),
        None => Ok(get_own(vm, object, key)),
    }
}

/// Whether the object has an own enumerable property with this key.
pub fn is_enumerable(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<bool> {
    Ok(get_own_property(vm, object, key)?.is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE)))
}

/// [[HasProperty]].
pub fn has_property(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey) -> Result<bool> {
    let key = vm.key(key);
    match find(vm, object, key) {
        Found::Nothing => Ok(false),
        Found::Property(..) => Ok(true),
        Found::Exotic(holder, methods) => (methods.has_property)(vm, holder, key),
    }
}

pub fn get(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey) -> Result<Value> {
    let (key, receiver) = (vm.key(key), object.into());
    if key.as_index().is_some() {
        get_with_receiver(vm, object, key, receiver)
    } else {
        vm.get_named(receiver, key, receiver)
    }
}

/// [[Get]].
pub fn get_with_receiver(vm: &mut Vm, object: Gc<Object>, key: Key, receiver: Value) -> Result<Value> {
    match find(vm, object, key) {
        Found::Nothing if key.is_private_name() => Err(throw_missing_private(vm, key, false)),
        Found::Nothing => Ok(Value::UNDEFINED),
        Found::Property(_, property) => match property.accessor() {
            Some(pair) if pair.getter.is_undefined() => Ok(Value::UNDEFINED),
            Some(pair) => vm.call(pair.getter, receiver, &[]),
            None => Ok(property.value),
        },
        Found::Exotic(holder, methods) => (methods.get)(vm, holder, key, receiver),
    }
}

/// GetV: a property of any value.
pub fn get_value(vm: &mut Vm, value: Value, key: impl IntoKey) -> Result<Value> {
    let key = vm.key(key);
    if let Some(text) = value.as_string() {
        if key == vm.names.length {
            return Ok(text.len().into());
        }
        if let Some(unit) = key.as_index().and_then(|index| text.units(vm).get(index as usize)) {
            return Ok(unit_string(vm, unit).into());
        }
    }
    match lookup_start(vm, value) {
        Some(object) => get_with_receiver(vm, object, key, value),
        None => Err(vm.throw_type_error(format!("Cannot read properties of {value:?} (reading '{key}')"))),
    }
}

/// The object itself, or a primitive's prototype in the current realm.
pub fn lookup_start(vm: &mut Vm, value: Value) -> Option<Gc<Object>> {
    value.as_object().or_else(|| vm.prototype_of_primitive(value))
}

/// GetMethod.
pub fn get_method(vm: &mut Vm, value: Value, name: impl IntoKey) -> Result<Option<Value>> {
    let key = vm.key(name);
    let method = vm.get_named(value, key, value)?;
    if method.is_nullish() { Ok(None) } else { vm.require_callable(method).map(|_| Some(method)) }
}

fn throw_missing_private(vm: &mut Vm, key: Key, writing: bool) -> Thrown {
    let (verb, preposition) = if writing { ("write", "to") } else { ("read", "from") };
    // The brand that guards private methods is described by its class.
    vm.throw_type_error(match key.to_string() {
        field if field.starts_with('#') => {
            format!("Cannot {verb} private member {field} {preposition} an object whose class did not declare it")
        }
        class if class.starts_with("class ") => format!("Receiver must be {class}"),
        class => format!("Receiver must be an instance of class {class}"),
    })
}

/// Set(object, key, value, true).
pub fn set(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey, value: impl Into<Value>) -> Result<()> {
    let (value, key) = (value.into(), vm.key(key));
    let outcome = try_set(vm, object, key, value, object.into(), false)?;
    require(vm, outcome, object, key)
}

/// An assignment to a property of any value. `computed` is as for `add_named`.
pub fn set_value(vm: &mut Vm, target: Value, key: Key, value: Value, strict: bool, computed: bool) -> Result<()> {
    if target.is_nullish() {
        return Err(vm.throw_type_error(format!("Cannot set properties of {target:?} (setting '{key}')")));
    }
    let object = vm.to_object(target)?;
    let outcome = try_set(vm, object, key, value, target, computed)?;
    if strict { require(vm, outcome, target, key) } else { Ok(()) }
}

/// [[Set]].
pub fn try_set(
    vm: &mut Vm,
    object: Gc<Object>,
    key: Key,
    value: Value,
    receiver: Value,
    computed: bool,
) -> Result<Outcome> {
    match find(vm, object, key) {
        Found::Nothing if key.is_private_name() => Err(throw_missing_private(vm, key, true)),
        Found::Nothing if receiver == object.into() && key.as_index().is_none() && object.is_extensible() => {
            add_named(vm, object, key, OwnProperty { value, attributes: Attributes::DEFAULT }, computed).map(Ok)
        }
        Found::Nothing => set_on_receiver(vm, receiver, key, value, computed),
        Found::Property(_, property) => match property.accessor() {
            Some(pair) if pair.setter.is_undefined() => Ok(Err(Rejection::GetterOnly)),
            Some(pair) => vm.call(pair.setter, receiver, &[value]).map(|_| Ok(())),
            None if !property.attributes.has(Attributes::WRITABLE) => Ok(Err(Rejection::ReadOnly)),
            None => set_on_receiver(vm, receiver, key, value, computed),
        },
        Found::Exotic(holder, methods) => (methods.set)(vm, holder, key, value, receiver),
    }
}

/// The end of [[Set]], once no setter or read-only property has stood in the way.
pub(super) fn set_on_receiver(vm: &mut Vm, receiver: Value, key: Key, value: Value, computed: bool) -> Result<Outcome> {
    let Some(receiver) = receiver.as_object() else { return Ok(Err(Rejection::PrimitiveReceiver)) };
    match get_own_property(vm, receiver, key)? {
        Some(own) if !own.attributes.has(Attributes::WRITABLE) => Ok(Err(Rejection::ReadOnly)),
        Some(_) => define(vm, receiver, key, &Descriptor { value: Some(value), ..Descriptor::default() }, computed),
        None => define(vm, receiver, key, &Descriptor::data(value, Attributes::DEFAULT), computed),
    }
}

/// [[DefineOwnProperty]].
pub fn define_own(vm: &mut Vm, object: Gc<Object>, key: Key, change: &Descriptor) -> Result<Outcome> {
    define(vm, object, key, change, false)
}

fn define(vm: &mut Vm, object: Gc<Object>, key: Key, change: &Descriptor, computed: bool) -> Result<Outcome> {
    match exotic_for(vm, object, key) {
        Some(methods) => (methods.define_own_property)(vm, object, key, change),
        None => ordinary::define_own_property(vm, object, key, change, computed),
    }
}

/// DefinePropertyOrThrow.
pub fn define_property(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey, change: &Descriptor) -> Result<()> {
    let key = vm.key(key);
    let outcome = define_own(vm, object, key, change)?;
    require(vm, outcome, object, key)
}

pub fn define_value(
    vm: &mut Vm,
    object: Gc<Object>,
    key: impl IntoKey,
    value: impl Into<Value>,
    attributes: Attributes,
) -> Result<()> {
    define_property(vm, object, key, &Descriptor::data(value, attributes))
}

/// CreateDataPropertyOrThrow, or PrivateFieldAdd for a private name.
pub fn create_data_property(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey, value: impl Into<Value>) -> Result<()> {
    let (value, key) = (value.into(), vm.key(key));
    if key.is_private_name() && get_own(vm, object, key).is_some() {
        let brand = if key.to_string().starts_with('#') { "" } else { "private methods of class " };
        return Err(vm.throw_type_error(format!("Cannot initialize {brand}{key} twice on the same object")));
    }
    define_value(vm, object, key, value, Attributes::DEFAULT)
}

/// [[Delete]].
pub fn try_delete(vm: &mut Vm, object: Gc<Object>, key: Key) -> Result<Outcome> {
    exotic_for(vm, object, key).map_or(ordinary::delete as _, |methods| methods.delete)(vm, object, key)
}

/// DeletePropertyOrThrow.
pub fn delete(vm: &mut Vm, object: Gc<Object>, key: impl IntoKey) -> Result<()> {
    let key = vm.key(key);
    let outcome = try_delete(vm, object, key)?;
    require(vm, outcome, object, key)
}

/// [[OwnPropertyKeys]]. Read each back with `Key::from_raw`.
pub fn own_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    match object.map().exotic {
        Some(methods) => (methods.own_keys)(vm, object),
        None => ordinary::own_keys(vm, object),
    }
}

/// [[GetPrototypeOf]].
#[inline]
pub fn get_prototype_of(vm: &mut Vm, object: Gc<Object>) -> Result<Option<Gc<Object>>> {
    match object.map().exotic {
        Some(methods) => (methods.get_prototype_of)(vm, object),
        None => Ok(object.prototype()),
    }
}

/// Visits the object and then its prototypes, until `visit` has an answer.
#[inline]
pub fn walk_chain<R>(
    vm: &mut Vm,
    object: Gc<Object>,
    mut visit: impl FnMut(&mut Vm, Gc<Object>) -> Result<Option<R>>,
) -> Result<Option<R>> {
    let (mut next, mut exotic_links) = (Some(object), 0);
    while let Some(link) = next {
        if let Some(answer) = visit(vm, link)? {
            return Ok(Some(answer));
        }
        exotic_links += u32::from(link.map().exotic.is_some());
        if exotic_links > MAX_EXOTIC_LINKS {
            return Err(vm.throw_stack_overflow());
        }
        next = get_prototype_of(vm, link)?;
    }
    Ok(None)
}

/// As `has_in_chain`, unless the maps lead to an exotic object that may know better.
#[inline]
pub fn has_in_plain_chain(mut object: Gc<Object>, prototype: Gc<Object>) -> Option<bool> {
    while let Some(next) = object.prototype() {
        if next == prototype {
            return Some(true);
        }
        object = next;
    }
    if object.map().exotic.is_some() { None } else { Some(false) }
}

/// Whether `prototype` is among the object's prototypes.
#[inline]
pub fn has_in_chain(vm: &mut Vm, object: Gc<Object>, prototype: Gc<Object>) -> Result<bool> {
    if let Some(answer) = has_in_plain_chain(object, prototype) {
        return Ok(answer);
    }
    let Some(first) = get_prototype_of(vm, object)? else { return Ok(false) };
    Ok(walk_chain(vm, first, |_, link| Ok((link == prototype).then_some(())))?.is_some())
}

/// [[SetPrototypeOf]].
pub fn try_set_prototype(vm: &mut Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) -> Result<Outcome> {
    match object.map().exotic {
        Some(methods) => (methods.set_prototype_of)(vm, object, prototype),
        None => ordinary::set_prototype_of(vm, object, prototype),
    }
}

pub fn set_prototype(vm: &mut Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) -> Result<()> {
    let outcome = try_set_prototype(vm, object, prototype)?;
    require(vm, outcome, object, vm.names.undefined)
}

/// [[IsExtensible]].
pub fn is_extensible(vm: &mut Vm, object: Gc<Object>) -> Result<bool> {
    match object.map().exotic {
        Some(methods) => (methods.is_extensible)(vm, object),
        None => Ok(object.is_extensible()),
    }
}

/// [[PreventExtensions]].
pub fn try_prevent_extensions(vm: &mut Vm, object: Gc<Object>) -> Result<Outcome> {
    match object.map().exotic {
        Some(methods) => (methods.prevent_extensions)(vm, object),
        None => ordinary::prevent_extensions(vm, object),
    }
}

pub fn prevent_extensions(vm: &mut Vm, object: Gc<Object>) -> Result<()> {
    let outcome = try_prevent_extensions(vm, object)?;
    require(vm, outcome, object, vm.names.undefined)
}

/// SetIntegrityLevel: seals, and with `freeze` also makes data properties read-only.
pub fn seal(vm: &mut Vm, object: Gc<Object>, freeze: bool) -> Result<()> {
    if freeze && let Some(array) = object.cast::<Array>() {
        super::array::freeze_elements(vm, array);
    }
    prevent_extensions(vm, object)?;
    if !object.map().is_dictionary && object.map().exotic.is_none() {
        seal_fields(vm, object, freeze);
        if has_only_fields_to_seal(object) {
            return Ok(());
        }
    }
    for &key in own_keys(vm, object)?.iter() {
        let key = Key::from_raw(key);
        let mut change = Descriptor { configurable: Some(false), ..Descriptor::default() };
        if freeze {
            let Some(own) = get_own_property(vm, object, key)? else { continue };
            change.writable = own.accessor().is_none().then_some(false);
        }
        define_property(vm, object, key, &change)?;
    }
    Ok(())
}

fn has_only_fields_to_seal(object: Gc<Object>) -> bool {
    object.map().elements_kind == super::ElementsKind::Frozen
        || (object.class() != Class::Array && !has_indexed_properties(object))
}

/// TestIntegrityLevel: whether no property has one of these attributes, and none can be added.
pub fn lacks_attributes(vm: &mut Vm, object: Gc<Object>, loose: &[Attributes]) -> Result<bool> {
    if is_extensible(vm, object)? {
        return Ok(false);
    }
    let (map, is_loose) = (object.map(), |own: Attributes| loose.iter().any(|&attribute| own.has(attribute)));
    if !map.is_dictionary && map.exotic.is_none() && has_only_fields_to_seal(object) {
        let is_fixed = |property: &Property| property.key.is_private() || !is_loose(property.attributes);
        return Ok((0..map.property_count).all(|index| map.with_property(index, is_fixed)));
    }
    for &key in own_keys(vm, object)?.iter() {
        if get_own_property(vm, object, Key::from_raw(key))?.is_some_and(|own| is_loose(own.attributes)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Seals all the properties that the map lists with one change of map.
fn seal_fields(vm: &mut Vm, object: Gc<Object>, freeze: bool) {
    let restrict = |key: Key, attributes: Attributes| {
        let writable = attributes.has(Attributes::WRITABLE) && !freeze;
        let sealed = attributes.with(Attributes::CONFIGURABLE, false).with(Attributes::WRITABLE, writable);
        if key.is_private() { attributes } else { sealed }
    };
    let (map, restricted) = (object.map(), |property: &Property| restrict(property.key, property.attributes));
    if map.is_prototype {
        properties::reshape(vm, object, map.prototype, |key, old| {
            Some(OwnProperty { attributes: restrict(key, old.attributes), ..old })
        });
    } else if (0..map.property_count).any(|index| map.with_property(index, |it| restricted(it) != it.attributes)) {
        let edge = Edge::Sealed { is_frozen: freeze };
        let sealed = transitions::follow(vm, map, edge, |map| map.change_attributes(restricted));
        change_map(object, sealed);
    }
}
