//! Rust data to JavaScript values. It holds only handles, since `Serialize` may keep its state anywhere.

use fanjet_runtime::conversions::MAX_SAFE_INTEGER;
use fanjet_runtime::string::MAX_STRING_LENGTH;
use fanjet_runtime::value::Value as Raw;
use serde::ser::{self, Error as _, Serialize};

use super::{Engine, Error, Result, Value};

#[derive(Clone, Copy)]
pub(super) struct Serializer<'a>(pub &'a Engine);

/// An array or object that is being filled.
pub(super) struct Compound<'a> {
    engine: &'a Engine,
    target: Value,
    /// A map's key, until its value comes.
    key: Option<Value>,
    /// The enum variant that the target is the data of.
    variant: Option<&'static str>,
}

impl<'a> Serializer<'a> {
    fn primitive(self, raw: impl Into<Raw>) -> Result<Value> {
        self.0.make(|_| Ok(raw.into()))
    }

    fn start(self, is_array: bool, variant: Option<&'static str>) -> Result<Compound<'a>> {
        let target = self.0.make(|vm| Ok(if is_array { vm.new_array(&[]).into() } else { vm.new_object().into() }))?;
        Ok(Compound { engine: self.0, target, key: None, variant })
    }

    /// `{ variant: data }`.
    fn tagged(self, variant: &str, data: &Value) -> Result<Value> {
        let object = self.start(false, None)?;
        object.define(&self.0.to_value(variant)?, data).map(|()| object.target)
    }
}

impl Compound<'_> {
    fn push(&self, item: &(impl Serialize + ?Sized)) -> Result<()> {
        let item = self.engine.to_value(item)?;
        self.engine
            .run(|vm| Ok(vm.array_push(self.target.raw(vm)?.cast().expect("a sequence is an array"), item.raw(vm)?)?))
    }

    fn define(&self, key: &Value, value: &Value) -> Result<()> {
        self.engine.run(|vm| {
            let (object, key) = (self.target.raw(vm)?.as_object().expect("a map is an object"), key.raw(vm)?);
            if key.is_object() || key.is_nullish() {
                return Err(Error::custom("a map's key must be a string, a number or a boolean").into());
            }
            let key = vm.to_key(key)?;
            Ok(vm.create_data_property(object, key, value.raw(vm)?)?)
        })
    }

    fn finish(self) -> Result<Value> {
        self.variant.map_or(Ok(self.target.clone()), |variant| Serializer(self.engine).tagged(variant, &self.target))
    }
}

macro_rules! integers {
    ($($method:ident $type:ty)*) => {$(
        fn $method(self, integer: $type) -> Result<Value> {
            let number = integer as f64;
            if number.abs() > MAX_SAFE_INTEGER {
                return Err(Error::custom(format!("{integer} is too large for a JavaScript number to hold exactly")));
            }
            self.serialize_f64(number)
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    integers! {
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
    }

    fn serialize_bool(self, boolean: bool) -> Result<Value> {
        self.primitive(boolean)
    }

    fn serialize_f32(self, number: f32) -> Result<Value> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<Value> {
        // Another NaN's bits could pose as a pointer.
        self.primitive(if number.is_nan() { Raw::NAN } else { Raw::number(number) })
    }

    fn serialize_char(self, character: char) -> Result<Value> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Result<Value> {
        self.0.make(|vm| {
            if text.len() > MAX_STRING_LENGTH {
                return Err(vm.throw_string_too_long().into());
            }
            vm.reserve(text.len())?;
            Ok(vm.new_string(text).into())
        })
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Value> {
        self.primitive(Raw::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Result<Value> {
        self.0.to_value(data)
    }

    fn serialize_unit(self) -> Result<Value> {
        self.primitive(Raw::UNDEFINED)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, data: &T) -> Result<Value> {
        self.0.to_value(data)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        data: &T,
    ) -> Result<Value> {
        self.tagged(variant, &self.0.to_value(data)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.start(true, None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>> {
        self.start(true, None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'a>> {
        self.start(true, None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Compound<'a>> {
        self.start(true, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.start(false, None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound<'a>> {
        self.start(false, None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Compound<'a>> {
        self.start(false, Some(variant))
    }
}

/// Implements one of serde's traits for filling a compound, given all but its `end`.
macro_rules! compound {
    ($($trait:ident),* => $methods:tt) => {$(compound!(@one $trait $methods);)*};
    (@one $trait:ident { $($methods:tt)* }) => {
        impl ser::$trait for Compound<'_> {
            type Ok = Value;
            type Error = Error;

            $($methods)*

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    };
}

compound!(SerializeSeq, SerializeTuple => {
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.push(item)
    }
});

compound!(SerializeTupleStruct, SerializeTupleVariant => {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.push(item)
    }
});

compound!(SerializeStruct, SerializeStructVariant => {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        self.define(&self.engine.to_value(name)?, &self.engine.to_value(value)?)
    }
});

compound!(SerializeMap => {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.engine.to_value(key).map(|key| self.key = Some(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = self.key.take().ok_or_else(|| Error::custom("a map's value came before its key"))?;
        self.define(&key, &self.engine.to_value(value)?)
    }
});
