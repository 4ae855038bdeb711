//! Rust data to JavaScript values. Each method leaves its value on top of the scratch stack.

use fanjet_runtime::bigint;
use fanjet_runtime::builtins::binary::new_uint8_array;
use fanjet_runtime::conversions::{MAX_SAFE_INTEGER, to_key};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{
    Object, array_push, create_data_property, new_array, new_object, new_object_from_map, new_object_with_fields,
};
use fanjet_runtime::realm::literal_map;
use fanjet_runtime::string::{MAX_STRING_LENGTH, new_string, throw_string_too_long};
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::Vm;
use serde::ser::{self, Error as _, Serialize};

use super::entry::Step;
use super::scratch::{Scratch, StructMap};
use super::{Engine, Error, Result};

/// A sequence's items wait on the stack, so that a short one becomes an array in one step. Each collection
/// visits the stack, so a long one goes in batches.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Serializer<'a> {
    pub engine: &'a Engine,
    /// Whether bytes become a `Uint8Array`, and integers that a number cannot hold BigInts.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
enum Form {
    /// The array or `undefined`, and then the items that wait.
    Sequence,
    /// The object, and then a key.
    Map,
    /// The values of the fields. It has the type's name, and where the names of its fields start.
    Struct(&'static str, usize),
}

/// A value that is being filled.
pub(super) struct Compound<'a> {
    serializer: Serializer<'a>,
    /// Where it starts on the stack.
    place: usize,
    form: Form,
    /// The enum variant that this is the data of.
    variant: Option<&'static str>,
}

impl<'a> Serializer<'a> {
    fn scratch(self) -> &'a Scratch {
        &self.engine.state.scratch
    }

    #[inline]
    fn primitive(self, raw: impl Into<Raw>) -> Result<()> {
        self.scratch().push(raw);
        Ok(())
    }

    /// Puts what `make` gives at `place`, as the new top of the stack.
    #[inline]
    fn put(self, place: usize, make: impl FnOnce(&mut Vm) -> Step<Raw>) -> Result<()> {
        self.engine.run(|vm| {
            let raw = make(vm)?;
            self.scratch().truncate(place);
            self.scratch().push(raw);
            Ok(())
        })
    }

    #[inline]
    fn make(self, make: impl FnOnce(&mut Vm) -> Step<Raw>) -> Result<()> {
        self.put(self.scratch().height(), make)
    }

    /// Serializes what another value holds. One that fails leaves nothing behind, in case its holder carries on.
    #[inline]
    fn nested(self, data: &(impl Serialize + ?Sized)) -> Result<()> {
        // Data can nest without end. Entering the engine gives the error.
        if !self.engine.with_vm(|vm| vm.is_on_own_stack() && vm.may_recurse()) {
            self.engine.run(|_| Ok(()))?;
        }
        let frame = self.scratch().frame();
        data.serialize(self)?;
        std::mem::forget(frame);
        Ok(())
    }

    #[inline]
    fn start_sequence(self, variant: Option<&'static str>) -> Result<Compound<'a>> {
        Ok(Compound { serializer: self, place: self.scratch().push(Raw::UNDEFINED), form: Form::Sequence, variant })
    }

    #[inline]
    fn start_struct(self, name: &'static str, variant: Option<&'static str>) -> Result<Compound<'a>> {
        let form = Form::Struct(name, self.scratch().fields.borrow().len());
        Ok(Compound { serializer: self, place: self.scratch().height(), form, variant })
    }

    /// Turns the value at `place` into `{ variant: value }`.
    fn tag(self, place: usize, variant: &str) -> Result<()> {
        self.put(place, |vm| {
            let object = new_object(vm);
            create_data_property(vm, object, variant, self.scratch().get(place))?;
            Ok(object.into())
        })
    }
}

impl Compound<'_> {
    #[inline]
    fn push(&self, item: &(impl Serialize + ?Sized)) -> Result<()> {
        self.serializer.nested(item)?;
        if self.serializer.scratch().height() > self.place + BATCH { self.store_items() } else { Ok(()) }
    }

    fn store_items(&self) -> Result<()> {
        let scratch = self.serializer.scratch();
        self.serializer.put(self.place, |vm| {
            let items = scratch.values_from(self.place + 1);
            let Some(array) = scratch.get(self.place).cast() else { return Ok(new_array(vm, &items).into()) };
            for &item in items.iter() {
                array_push(vm, array, item)?;
            }
            Ok(array.into())
        })
    }

    fn finish(self) -> Result<()> {
        let scratch = self.serializer.scratch();
        match self.form {
            Form::Sequence => self.store_items()?,
            Form::Map => scratch.truncate(self.place + 1),
            Form::Struct(name, first) => self.serializer.put(self.place, |vm| {
                let (mut fields, values) = (scratch.fields.borrow_mut(), scratch.values_from(self.place));
                let own = fields.get(first..).filter(|own| own.len() == values.len()).ok_or_else(out_of_order)?;
                let object = new_struct(vm, scratch, name, own, &values)?;
                fields.truncate(first);
                Ok(object.into())
            })?,
        }
        self.variant.map_or(Ok(()), |variant| self.serializer.tag(self.place, variant))
    }
}

fn out_of_order() -> Error {
    Error::custom("the parts of a value came out of order")
}

/// The first object of a type finds its map key by key, and the later ones are made with that map.
fn new_struct(
    vm: &mut Vm,
    scratch: &Scratch,
    name: &'static str,
    fields: &[&'static str],
    values: &[Raw],
) -> Step<Gc<Object>> {
    let is_same =
        |known: &&StructMap| known.fields.iter().map(|it| &raw const **it).eq(fields.iter().map(|it| &raw const **it));
    let known = scratch.maps.borrow().get(&name.as_ptr().addr()).filter(is_same).map(|known| known.map);
    if let Some(map) = known {
        return Ok(new_object_with_fields(vm, map, values));
    }
    let empty = literal_map(vm, vm.realm, fields.len() as u16);
    let object = new_object_from_map(vm, empty);
    for (&field, &value) in fields.iter().zip(values) {
        create_data_property(vm, object, field, value)?;
    }
    if !object.map().is_dictionary && object.map().inline_count() as usize == fields.len() {
        scratch
            .maps
            .borrow_mut()
            .insert(name.as_ptr().addr(), StructMap { fields: fields.to_vec(), map: object.map() });
    }
    Ok(object)
}

macro_rules! integers {
    ($($method:ident $type:ty)*) => {$(
        #[inline]
        fn $method(self, integer: $type) -> Result<()> {
            let number = integer as f64;
            if number.abs() <= MAX_SAFE_INTEGER {
                return self.primitive(number);
            }
            if !self.is_exact {
                return Err(Error::custom(format!("{integer} is too large for a JavaScript number to hold exactly")));
            }
            self.make(|vm| Ok(bigint::parse(vm, &integer.to_string())?.expect("those are digits").into()))
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = ();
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

    fn serialize_bool(self, boolean: bool) -> Result<()> {
        self.primitive(boolean)
    }

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Result<()> {
        self.primitive(number)
    }

    fn serialize_char(self, character: char) -> Result<()> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Result<()> {
        self.make(|vm| {
            if text.len() > MAX_STRING_LENGTH {
                return Err(throw_string_too_long(vm).into());
            }
            vm.reserve(text.len())?;
            Ok(new_string(vm, text).into())
        })
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        if !self.is_exact {
            return self.collect_seq(bytes);
        }
        self.make(|vm| Ok(new_uint8_array(vm, bytes.to_vec())?.into()))
    }

    fn serialize_none(self) -> Result<()> {
        self.primitive(Raw::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Result<()> {
        self.nested(data)
    }

    fn serialize_unit(self) -> Result<()> {
        self.primitive(Raw::UNDEFINED)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<()> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, data: &T) -> Result<()> {
        self.nested(data)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, data: &T) -> Result<()> {
        let place = self.scratch().height();
        self.nested(data)?;
        self.tag(place, variant)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.start_sequence(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>> {
        self.start_sequence(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'a>> {
        self.start_sequence(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Compound<'a>> {
        self.start_sequence(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>> {
        let place = self.scratch().height();
        self.make(|vm| Ok(new_object(vm).into()))?;
        Ok(Compound { serializer: self, place, form: Form::Map, variant: None })
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Compound<'a>> {
        self.start_struct(name, None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Compound<'a>> {
        self.start_struct(variant, Some(variant))
    }
}

/// Implements one of serde's traits for filling a compound, given all but its `end`.
macro_rules! compound {
    ($($trait:ident),* => $methods:tt) => {$(compound!(@one $trait $methods);)*};
    (@one $trait:ident { $($methods:tt)* }) => {
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Error;

            $($methods)*

            fn end(self) -> Result<()> {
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
        self.serializer.nested(value)?;
        self.serializer.scratch().fields.borrow_mut().push(name);
        Ok(())
    }
});

compound!(SerializeMap => {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.serializer.scratch().truncate(self.place + 1);
        self.serializer.nested(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let scratch = self.serializer.scratch();
        if scratch.height() != self.place + 2 {
            return Err(Error::custom("a map's value came before its key"));
        }
        self.serializer.engine.run(|vm| {
            value.serialize(self.serializer)?;
            let (object, key) = (scratch.get(self.place).as_object().ok_or_else(out_of_order)?, scratch.get(self.place + 1));
            if key.is_object() || key.is_nullish() {
                return Err(Error::custom("a map's key must be a string, a number or a boolean").into());
            }
            let key = to_key(vm, key)?;
            Ok(create_data_property(vm, object, key, scratch.get(self.place + 2))?)
        })
    }
});
