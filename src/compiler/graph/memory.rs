//! How values are held: in machine registers, and in the words of a heap object.

use std::mem::offset_of;

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::context::Context;
use fanjet_runtime::dependency::{PropertyCell, Representation};
use fanjet_runtime::function::Function;
use fanjet_runtime::heap::{Gc, Header, Kind};
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{
    Accessor, Array, Class, ElementsKind, FieldLocation, Map, Object, Scalar, Store, TypedArray,
};

use super::types::{Kinds, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    Tagged,
    Int32,
    /// For integers beyond int32 that a double still holds exactly.
    Int64,
    Float64,
    Bit,
    /// A BigInt in one word, read as signed or as unsigned.
    BigInt64,
    BigUint64,
}

impl Rep {
    pub fn of_bigint(signed: bool) -> Rep {
        if signed { Rep::BigInt64 } else { Rep::BigUint64 }
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, Rep::BigInt64 | Rep::BigUint64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Tagged,
    /// Tagged, and a heap object.
    HeapObject,
    /// In the int32 box, loaded and stored as an int32.
    Smi,
    /// Tagged: in the int32 box, or the hole.
    HoleySmi,
    /// Tagged, or the hole.
    HoleyTagged,
    /// In the double box, loaded and stored as a float64.
    Double,
    /// In either box. It is loaded tagged. It is stored as is: a float64 goes in the double box.
    Number,
    /// A raw `u32` below 2³¹.
    Length,
    /// A raw `f64`.
    Float64,
    /// A raw `f64`, or `DOUBLE_HOLE`.
    HoleyFloat64,
}

impl Storage {
    pub fn of_field(representation: Representation) -> Storage {
        match representation {
            Representation::Smi => Storage::Smi,
            Representation::Double => Storage::Double,
            Representation::Number => Storage::Number,
            Representation::HeapObject => Storage::HeapObject,
            Representation::Tagged => Storage::Tagged,
        }
    }

    pub fn of_elements(kind: ElementsKind) -> Storage {
        match kind {
            ElementsKind::PackedSmi => Storage::Smi,
            ElementsKind::HoleySmi => Storage::HoleySmi,
            ElementsKind::PackedDouble => Storage::Float64,
            ElementsKind::HoleyDouble => Storage::HoleyFloat64,
            ElementsKind::PackedObject => Storage::Tagged,
            _ => Storage::HoleyTagged,
        }
    }

    pub fn output_rep(self) -> Rep {
        match self {
            Storage::Smi | Storage::Length => Rep::Int32,
            Storage::Double | Storage::Float64 | Storage::HoleyFloat64 => Rep::Float64,
            _ => Rep::Tagged,
        }
    }

    /// `None` is as is, but never int64.
    pub fn input_rep(self) -> Option<Rep> {
        (self != Storage::Number).then(|| self.output_rep())
    }

    pub fn value_type(self) -> Type {
        match self {
            Storage::Tagged => Type::ANY,
            Storage::HeapObject => Type::of(Kinds::HEAP_OBJECT),
            Storage::Smi => Type::INT32,
            Storage::HoleySmi => Type::INT32.union(Type::of(Kinds::HOLE)),
            Storage::HoleyTagged => Type::ANY_OR_HOLE,
            Storage::Double | Storage::Number | Storage::Float64 => Type::NUMBER,
            Storage::Length => Type::range(0.0, i32::MAX.into()),
            Storage::HoleyFloat64 => Type::NUMBER.union(Type::of(Kinds::HOLE)),
        }
    }
}

/// What the index into a typed array counts: its elements, or for a data view bytes, read in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    Elements,
    LittleEndian,
    BigEndian,
}

/// How an element of a typed array is loaded.
pub fn loaded_rep(scalar: Scalar) -> Rep {
    match scalar {
        Scalar::Int8 | Scalar::Uint8 | Scalar::Uint8Clamped | Scalar::Int16 | Scalar::Uint16 | Scalar::Int32 => {
            Rep::Int32
        }
        Scalar::Uint32 => Rep::Int64,
        Scalar::Float16 | Scalar::Float32 | Scalar::Float64 => Rep::Float64,
        Scalar::BigInt64 => Rep::BigInt64,
        Scalar::BigUint64 => Rep::BigUint64,
    }
}

/// How a value is given to a typed array, which keeps the low bits of an int32.
pub fn stored_rep(scalar: Scalar) -> Rep {
    match scalar {
        Scalar::Uint8Clamped => Rep::Float64,
        Scalar::Uint32 => Rep::Int32,
        _ => loaded_rep(scalar),
    }
}

/// What a word means. Words of different meanings never alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Property(Key),
    Outside,
    Elements,
    ArrayLength,
    Capacity,
    TypedLength,
    BufferLength,
    ContextParent,
    ContextSlot,
    FunctionContext,
    CellValue,
    InternalSlot,
    /// A word that is copied whatever it means. Nothing is assumed about it.
    RawWord,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub offset: i32,
    pub storage: Storage,
    pub place: Place,
    /// Once it can be read, no one writes it.
    pub immutable: bool,
}

impl Access {
    const fn mutable(offset: i32, storage: Storage, place: Place) -> Access {
        Access { offset, storage, place, immutable: false }
    }

    const fn fixed(offset: i32, storage: Storage, place: Place) -> Access {
        Access { offset, storage, place, immutable: true }
    }

    pub const OUTSIDE: Access = Access::mutable(Object::OUTSIDE_OFFSET, Storage::HeapObject, Place::Outside);
    pub const ELEMENTS: Access = Access::mutable(Object::ELEMENTS_OFFSET, Storage::HeapObject, Place::Elements);
    pub const ARRAY_LENGTH: Access = Access::mutable(Array::LENGTH_OFFSET, Storage::Length, Place::ArrayLength);
    /// That of an array with dictionary elements, which is negative from 2³¹ on.
    pub const SPARSE_LENGTH: Access = Access::mutable(Array::LENGTH_OFFSET, Storage::Smi, Place::RawWord);
    pub const CAPACITY: Access = Access::fixed(Store::CAPACITY_OFFSET, Storage::Length, Place::Capacity);
    pub const TYPED_LENGTH: Access = Access::fixed(TypedArray::LENGTH_OFFSET, Storage::Length, Place::TypedLength);
    /// Stands for the length of a typed array's buffer, which only a call can change.
    pub const BUFFER_LENGTH: Access = Access::mutable(TypedArray::STORE_OFFSET, Storage::Length, Place::BufferLength);
    pub const CONTEXT_PARENT: Access = Access::fixed(Context::PARENT_OFFSET, Storage::HeapObject, Place::ContextParent);
    pub const FUNCTION_CONTEXT: Access =
        Access::fixed(offset_of!(Function, context) as i32, Storage::HeapObject, Place::FunctionContext);
    pub const GETTER: Access = Access::fixed(offset_of!(Accessor, getter) as i32, Storage::Tagged, Place::InternalSlot);
    pub const SETTER: Access = Access::fixed(offset_of!(Accessor, setter) as i32, Storage::Tagged, Place::InternalSlot);

    pub const fn raw(offset: i32, storage: Storage) -> Access {
        Access::mutable(offset, storage, Place::RawWord)
    }

    pub fn context_slot(slot: u32) -> Access {
        Access::mutable(Context::SLOTS_OFFSET + 8 * slot as i32, Storage::HoleyTagged, Place::ContextSlot)
    }

    /// One that is set when the object is made, and never again.
    pub fn internal_slot(class: Class, index: u32) -> Access {
        Access::fixed(class.internal_offset(index) as i32, Storage::Tagged, Place::InternalSlot)
    }

    pub fn cell_value(storage: Storage) -> Access {
        Access::mutable(PropertyCell::VALUE_OFFSET, storage, Place::CellValue)
    }

    /// The offset is in the object or in its outside store, as the location says.
    pub fn property(key: Key, location: FieldLocation, storage: Storage) -> Access {
        let (FieldLocation::Inline(offset) | FieldLocation::Outside(offset)) = location;
        Access::mutable(offset as i32, storage, Place::Property(key))
    }

    /// Which input of an `Allocate` this word is. The capacity is in the header, and is none.
    pub fn field_index(self) -> Option<usize> {
        (self.offset as usize / 8).checked_sub(1)
    }
}

/// A heap object that code allocates: a header, then one word for each input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `(outside, elements, internal slots…, inline fields…)`, as many as the map has. A closure has
    /// `(outside, elements, context, cell, instance map)`.
    Object(Gc<Map>),
    /// `(outside, elements, length)`. The id of the allocation site goes beside the length.
    Array(Gc<Map>, u32),
    /// `(parent, realm, slots…)`.
    Context(ContextKind, u32),
    /// That many slots, all of this storage.
    Store(Storage, u32),
}

/// The index of the property that an input of `Shape::Object` is.
fn property_at(map: Gc<Map>, input: usize) -> Option<u32> {
    let index = (input as u32).checked_sub(2 + map.class.internal_slots())?;
    (map.class != Class::Function && index < map.property_count).then_some(index)
}

impl Shape {
    pub fn map(self) -> Option<Gc<Map>> {
        match self {
            Shape::Object(map) | Shape::Array(map, _) => Some(map),
            Shape::Context(..) | Shape::Store(..) => None,
        }
    }

    pub fn with_map(self, map: Gc<Map>) -> Shape {
        match self {
            Shape::Array(_, site) => Shape::Array(map, site),
            _ => Shape::Object(map),
        }
    }

    pub fn header(self) -> u64 {
        match self {
            Shape::Object(map) | Shape::Array(map, _) => Header::word(map.class.heap_kind(), map.address() as u64),
            Shape::Context(_, slots) => Header::word(Kind::Context, slots.into()),
            Shape::Store(Storage::Float64 | Storage::HoleyFloat64, slots) => {
                Header::word(Kind::DoubleStore, slots.into())
            }
            Shape::Store(_, slots) => Header::word(Kind::Store, slots.into()),
        }
    }

    /// In bytes. It is never that of a large object, and may leave room beyond the inputs.
    pub fn size(self) -> usize {
        match self {
            Shape::Object(map) | Shape::Array(map, _) => map.instance_size(),
            Shape::Context(_, slots) => Context::SLOTS_OFFSET as usize + 8 * slots as usize,
            Shape::Store(_, slots) => Store::SLOTS_OFFSET as usize + 8 * slots as usize,
        }
    }

    /// How this input is stored. A constant hole may stand in any storage.
    pub fn storage(self, input: usize) -> Storage {
        match self {
            Shape::Array(..) if input == 2 => Storage::Length,
            Shape::Object(map) if let Some(index) = property_at(map, input) => {
                Storage::of_field(map.with_property(index, |property| property.field.representation()))
            }
            Shape::Store(storage, _) => storage,
            _ => Storage::HoleyTagged,
        }
    }

    /// What this input means, unless it is a slot of a store or nothing loads it.
    pub fn place(self, input: usize) -> Option<Place> {
        match (self, input) {
            (Shape::Store(..), _) | (Shape::Context(..), 1) => None,
            (Shape::Context(..), 0) => Some(Place::ContextParent),
            (Shape::Context(..), _) => Some(Place::ContextSlot),
            (_, 0) => Some(Place::Outside),
            (_, 1) => Some(Place::Elements),
            (Shape::Array(..), _) => Some(Place::ArrayLength),
            (Shape::Object(map), _) if map.class == Class::Function => (input == 2).then_some(Place::FunctionContext),
            (Shape::Object(map), _) => {
                Some(Place::Property(map.with_property(property_at(map, input)?, |property| property.key)))
            }
        }
    }

    pub fn value_type(self) -> Type {
        Type::of(self.map().map_or(Kinds::INTERNAL, Kinds::of_map))
    }
}
