//! JavaScript values to Rust data. What a compound holds is spread on the scratch stack while it is visited.

use std::ops::Range;

use fanjet_runtime::builtins::binary::bytes_of;
use fanjet_runtime::builtins::object::for_each_enumerable;
use fanjet_runtime::conversions::{MAX_SAFE_INTEGER, length_of};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::key::{Key, key_to_value};
use fanjet_runtime::object::{self, Class, Object, Scalar, Table, TypedArray, Unpacked};
use fanjet_runtime::proxy::is_array;
use fanjet_runtime::string::Units;
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::Vm;
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::entry::Step;
use super::scratch::Scratch;
use super::{Engine, Error, Result};

/// The result is dropped recursively, on whatever stack the embedder has. This also ends cycles.
const MOST_LEVELS: u32 = 1000;

#[derive(Clone, Copy)]
pub(super) struct Deserializer<'a> {
    engine: &'a Engine,
    /// Where the value is on the stack.
    place: usize,
    level: u32,
    /// An object's keys are strings, but may stand for numbers or booleans.
    is_key: bool,
}

/// What an object holds, as places on the stack.
enum Contents {
    Sequence(Range<usize>),
    /// Keys and values in turn.
    Map(Range<usize>),
}

fn spread(vm: &mut Vm, scratch: &Scratch, object: Gc<Object>) -> Step<Contents> {
    let start = scratch.height();
    match object.class() {
        class @ (Class::Map | Class::Set) => {
            for entry in object.internal(0).cast::<Table>().iter().flat_map(|table| table.entries()) {
                scratch.push(entry.key());
                if class == Class::Map {
                    scratch.push(entry.value());
                }
            }
            let places = start..scratch.height();
            Ok(if class == Class::Map { Contents::Map(places) } else { Contents::Sequence(places) })
        }
        class if matches!(class, Class::TypedArray | Class::Arguments) || is_array(vm, object.into())? => {
            let length = length_of(vm, object)?;
            // A sparse array's length costs the script nothing.
            vm.reserve((length as usize).saturating_mul(size_of::<Raw>()))?;
            for index in 0..length {
                vm.poll()?;
                let fast = u32::try_from(index).map_or(Raw::HOLE, |index| object.fast_element(index));
                scratch.push(if fast.is_hole() { object::get(vm, object, index)? } else { fast });
            }
            Ok(Contents::Sequence(start..scratch.height()))
        }
        Class::Object | Class::Error | Class::Global => {
            for_each_enumerable(vm, object, Key::is_name, |vm, key, value| {
                scratch.push(key_to_value(vm, key));
                scratch.push(value);
                Ok(())
            })?;
            Ok(Contents::Map(start..scratch.height()))
        }
        class => Err(Error::custom(format!("a {class:?} object cannot be converted")).into()),
    }
}

impl<'a> Deserializer<'a> {
    pub fn new(engine: &'a Engine, place: usize) -> Deserializer<'a> {
        Deserializer { engine, place, level: 0, is_key: false }
    }

    #[inline]
    fn raw(self) -> Raw {
        self.engine.state.scratch.get(self.place)
    }

    #[inline]
    fn child(self, place: usize, is_key: bool) -> Deserializer<'a> {
        Deserializer { engine: self.engine, place, level: self.level + 1, is_key }
    }

    fn map<'de>(self, places: Range<usize>) -> MapDeserializer<'de, impl Iterator<Item = (Self, Self)>, Error> {
        MapDeserializer::new(places.step_by(2).map(move |key| (self.child(key, true), self.child(key + 1, false))))
    }

    /// Gives `visit` what the object holds, which stays on the stack for that long.
    #[inline]
    fn open<T>(self, object: Gc<Object>, visit: impl FnOnce(Contents) -> Result<T>) -> Result<T> {
        if self.level >= MOST_LEVELS {
            return Err(Error::custom(format!("the value is circular, or nested more than {MOST_LEVELS} levels deep")));
        }
        let scratch = &self.engine.state.scratch;
        let _frame = scratch.frame();
        visit(self.engine.run(|vm| spread(vm, scratch, object))?)
    }

    fn visit_contents<'de, V: Visitor<'de>>(self, contents: Contents, visitor: V) -> Result<V::Value> {
        match contents {
            Contents::Sequence(places) => {
                let items = SeqDeserializer::new(places.map(|place| self.child(place, false)));
                de::Deserializer::deserialize_any(items, visitor)
            }
            Contents::Map(places) => de::Deserializer::deserialize_any(self.map(places), visitor),
        }
    }

    /// A number or a boolean, which a key may spell. With `whole`, a number is an integer if it can be.
    #[inline]
    fn scalar<'de, V: Visitor<'de>>(self, whole: bool, visitor: V) -> Result<V::Value> {
        if whole && let Some(integer) = self.raw().as_int() {
            return visit_integer(integer.into(), visitor);
        }
        if let Some(number) = self.raw().as_number() {
            return visit_number(number, whole, visitor);
        }
        if self.is_key
            && let Some(text) = self.raw().as_string().map(|text| text.to_string())
        {
            if whole && let Ok(integer) = text.parse() {
                return visit_integer(integer, visitor);
            }
            if let Ok(number) = text.parse() {
                return visit_number(number, whole, visitor);
            }
            if let Ok(boolean) = text.parse() {
                return visitor.visit_bool(boolean);
            }
        }
        de::Deserializer::deserialize_any(self, visitor)
    }
}

#[inline]
fn visit_number<'de, V: Visitor<'de>>(number: f64, whole: bool, visitor: V) -> Result<V::Value> {
    if !whole || number != number as i64 as f64 || number.abs() > MAX_SAFE_INTEGER {
        return visitor.visit_f64(number);
    }
    visit_integer((number as i64).into(), visitor)
}

#[inline]
fn visit_integer<'de, V: Visitor<'de>>(integer: i128, visitor: V) -> Result<V::Value> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(integer),
    }
}

impl<'de> IntoDeserializer<'de, Error> for Deserializer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An object's keys and values, for a struct. A key needs no `String` if it is one of the struct's names.
struct Fields<'a> {
    holder: Deserializer<'a>,
    places: Range<usize>,
    names: &'static [&'static str],
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(key) = self.places.next().map(|place| self.holder.child(place, true)) else { return Ok(None) };
        if let Some(text) = key.raw().as_string()
            && let Some(Units::Latin1(bytes)) = text.flat_units()
            && let Some(name) = self.names.iter().find(|name| name.as_bytes() == bytes && bytes.is_ascii())
        {
            return seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some);
        }
        seed.deserialize(key).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let place = self.places.next().ok_or_else(|| Error::custom("a value was asked for before its key"))?;
        seed.deserialize(self.holder.child(place, false))
    }
}

macro_rules! scalars {
    ($whole:literal: $($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.scalar($whole, visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_> {
    type Error = Error;

    forward_to_deserialize_any! { char str string unit unit_struct seq tuple tuple_struct map identifier }

    scalars! { true:
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }
    scalars! { false: deserialize_f32 deserialize_f64 }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.raw().unpack() {
            Unpacked::Undefined | Unpacked::Null => visitor.visit_unit(),
            Unpacked::Boolean(boolean) => visitor.visit_bool(boolean),
            Unpacked::Number(number) => visit_number(number, true, visitor),
            Unpacked::String(text) => {
                visitor.visit_string(text.flat_units().map_or_else(|| text.to_string(), |units| units.text().into()))
            }
            Unpacked::BigInt(integer) if integer.bits() > u128::BITS.into() => {
                Err(Error::custom("a BigInt of more than 128 bits cannot be converted"))
            }
            Unpacked::BigInt(integer) => match integer.to_string().parse() {
                Ok(signed) => visit_integer(signed, visitor),
                Err(_) => visitor.visit_u128(integer.to_string().parse().map_err(Error::custom)?),
            },
            Unpacked::Object(object) => self.open(object, |contents| self.visit_contents(contents, visitor)),
            Unpacked::Symbol(_) | Unpacked::Internal => Err(Error::custom("a Symbol cannot be converted")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Result<V::Value> {
        let Some(object) = self.raw().as_object() else { return self.deserialize_any(visitor) };
        self.open(object, |contents| match contents {
            Contents::Map(places) => visitor.visit_map(Fields { holder: self, places, names }),
            contents => self.visit_contents(contents, visitor),
        })
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let has_wider_elements = self.raw().cast::<TypedArray>().is_some_and(|array| array.scalar() != Scalar::Uint8);
        match bytes_of(self.raw()) {
            Some(bytes) if !has_wider_elements => visitor.visit_byte_buf(bytes.to_vec()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.raw().is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.raw().unpack() {
            Unpacked::String(variant) => visitor.visit_enum(variant.to_string().into_deserializer()),
            Unpacked::Object(object) => self.open(object, |contents| match contents {
                Contents::Map(places) if places.len() == 2 => {
                    visitor.visit_enum(MapAccessDeserializer::new(self.map(places)))
                }
                contents => self.visit_contents(contents, visitor),
            }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}
