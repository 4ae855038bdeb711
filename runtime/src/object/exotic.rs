//! The internal methods that a kind of exotic object supplies.

use super::{Descriptor, Map, Object, Outcome, OwnProperty, Place, ValueList};
use crate::vm::prelude::*;

type Method<R> = fn(&mut Vm, Gc<Object>) -> Result<R>;
type Keyed<R> = fn(&mut Vm, Gc<Object>, Key) -> Result<R>;
type Prototype = Option<Gc<Object>>;

/// A map points to one of these. Any method may throw or run JavaScript; `ordinary` has the usual ones.
///
/// The methods that take a key are called only for the keys that `locate` gives a place.
pub struct Exotic {
    /// `Exotic` or `Binding`, or `None` for a key that is an ordinary property. Private keys always are.
    pub locate: fn(Gc<Map>, Key) -> Option<Place>,
    /// One that does not answer with the map's prototype needs a map that has none.
    pub get_prototype_of: Method<Prototype>,
    pub set_prototype_of: fn(&mut Vm, Gc<Object>, Prototype) -> Result<Outcome>,
    pub is_extensible: Method<bool>,
    pub prevent_extensions: Method<Outcome>,
    pub get_own_property: Keyed<Option<OwnProperty>>,
    pub define_own_property: fn(&mut Vm, Gc<Object>, Key, &Descriptor) -> Result<Outcome>,
    pub has_property: Keyed<bool>,
    /// The last parameter is the receiver.
    pub get: fn(&mut Vm, Gc<Object>, Key, Value) -> Result<Value>,
    /// The last parameters are the value and the receiver.
    pub set: fn(&mut Vm, Gc<Object>, Key, Value, Value) -> Result<Outcome>,
    pub delete: Keyed<Outcome>,
    pub own_keys: Method<ValueList>,
}

impl Map {
    pub fn has_methods(&self, methods: &'static Exotic) -> bool {
        self.exotic.is_some_and(|own| std::ptr::eq(own, methods))
    }
}
