//! JavaScript values to Rust data. It holds only handles, since a visitor may keep its state anywhere.

use fanjet_runtime::conversions::MAX_SAFE_INTEGER;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{Attributes, Class, Object, Table};
use fanjet_runtime::value::{Unpacked, Value as Raw};
use fanjet_runtime::vm::Vm;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::entry::Step;
use super::{Engine, Error, Result, Value};

/// The result is dropped recursively, on whatever stack the embedder has. This also ends cycles.
const MOST_LEVELS: u32 = 1000;

pub(super) struct Deserializer<'a> {
    engine: &'a Engine,
    value: Value,
    level: u32,
    /// An object's keys are strings, but may stand for numbers or booleans.
    is_key: bool,
}

/// One level of a value.
enum Shape {
    Nothing,
    Boolean(bool),
    Number(f64),
    String(String),
    Sequence(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

fn shape(vm: &mut Vm, raw: Raw) -> Step<Shape> {
    Ok(match raw.unpack() {
        Unpacked::Undefined | Unpacked::Null => Shape::Nothing,
        Unpacked::Boolean(boolean) => Shape::Boolean(boolean),
        Unpacked::Number(number) => Shape::Number(number),
        Unpacked::String(text) => Shape::String(text.to_string()),
        Unpacked::Object(object) => object_shape(vm, object)?,
        Unpacked::Symbol(_) | Unpacked::Internal => return Err(Error::custom("a Symbol cannot be converted").into()),
    })
}

fn object_shape(vm: &mut Vm, object: Gc<Object>) -> Step<Shape> {
    let entries = |vm: &Vm| -> Vec<_> {
        let table = object.internal(0).cast::<Table>();
        let entries = table.iter().flat_map(|table| table.entries());
        entries.map(|entry| (Value::new(vm, entry.key()), Value::new(vm, entry.value()))).collect()
    };
    match object.class() {
        Class::Map => Ok(Shape::Map(entries(vm))),
        Class::Set => Ok(Shape::Sequence(entries(vm).into_iter().map(|(item, _)| item).collect())),
        Class::Array | Class::TypedArray | Class::Arguments => {
            let length = vm.length_of(object)?;
            // A sparse array's length costs the script nothing.
            vm.reserve((length as usize).saturating_mul(size_of::<Value>()))?;
            let item = |index| vm.poll().and_then(|()| vm.get(object, index)).map(|item| Value::new(vm, item));
            Ok(Shape::Sequence((0..length).map(item).collect::<Result<_, _>>()?))
        }
        Class::Object | Class::Error | Class::Global => {
            let mut properties = Vec::new();
            for key in
                vm.own_keys(object)?.iter().map(|&key| Key::from_raw(key)).filter(|key| key.as_symbol().is_none())
            {
                if vm.get_own(object, key).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE)) {
                    let (name, value) = (vm.key_to_value(key), vm.get(object, key)?);
                    properties.push((Value::new(vm, name), Value::new(vm, value)));
                }
            }
            Ok(Shape::Map(properties))
        }
        class => Err(Error::custom(format!("a {class:?} object cannot be converted")).into()),
    }
}

impl<'a> Deserializer<'a> {
    pub fn new(engine: &'a Engine, value: Value) -> Deserializer<'a> {
        Deserializer { engine, value, level: 0, is_key: false }
    }

    fn shape(&self) -> Result<Shape> {
        if self.level > MOST_LEVELS {
            return Err(Error::custom(format!("the value is circular, or nested more than {MOST_LEVELS} levels deep")));
        }
        self.engine.run(|vm| shape(vm, self.value.raw(vm)?))
    }

    fn child(&self, value: Value, is_key: bool) -> Deserializer<'a> {
        Deserializer { engine: self.engine, value, level: self.level + 1, is_key }
    }

    fn map<'de>(
        &self,
        entries: Vec<(Value, Value)>,
    ) -> MapDeserializer<'de, impl Iterator<Item = (Self, Self)>, Error> {
        MapDeserializer::new(entries.into_iter().map(|(key, value)| (self.child(key, true), self.child(value, false))))
    }

    fn visit<'de, V: Visitor<'de>>(&self, shape: Shape, visitor: V) -> Result<V::Value> {
        match shape {
            Shape::Nothing => visitor.visit_unit(),
            Shape::Boolean(boolean) => visitor.visit_bool(boolean),
            Shape::Number(number) if number.fract() != 0.0 || number.abs() > MAX_SAFE_INTEGER => {
                visitor.visit_f64(number)
            }
            Shape::Number(number) if number < 0.0 => visitor.visit_i64(number as i64),
            Shape::Number(number) => visitor.visit_u64(number as u64),
            Shape::String(text) => visitor.visit_string(text),
            Shape::Sequence(items) => de::Deserializer::deserialize_any(
                SeqDeserializer::new(items.into_iter().map(|item| self.child(item, false))),
                visitor,
            ),
            Shape::Map(entries) => de::Deserializer::deserialize_any(self.map(entries), visitor),
        }
    }

    /// The shape, with a key read as the number or boolean that it spells.
    fn scalar(&self) -> Result<Shape> {
        Ok(match self.shape()? {
            Shape::String(text) if self.is_key => {
                text.parse().map(Shape::Number).or(text.parse().map(Shape::Boolean)).unwrap_or(Shape::String(text))
            }
            shape => shape,
        })
    }
}

impl<'de> IntoDeserializer<'de, Error> for Deserializer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! scalars {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit(self.scalar()?, visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_> {
    type Error = Error;

    forward_to_deserialize_any! { char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier }

    scalars! {
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit(self.shape()?, visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar()? {
            Shape::Number(number) => visitor.visit_f64(number),
            shape => self.visit(shape, visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let is_nullish = self.engine.run(|vm| Ok(self.value.raw(vm)?.is_nullish()))?;
        if is_nullish { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.shape()? {
            Shape::String(variant) => visitor.visit_enum(variant.into_deserializer()),
            Shape::Map(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.map(entries)))
            }
            shape => self.visit(shape, visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}
