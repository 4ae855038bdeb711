//! The element types of typed arrays, and how values become their bits.

use std::cell::Cell;

use half::f16;

use crate::bigint;
use crate::value::{Value, double_to_int32};
use crate::vm::{Result, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

/// The bits of one element, at the low end. The others do not count.
#[derive(Clone, Copy)]
pub struct Element(pub u64);

pub extern "C" fn f16_to_f64(bits: u16) -> f64 {
    f16::from_bits(bits).to_f64()
}

/// Rounds once. `half` would round twice, so the step to 32 bits rounds to odd, which loses no tie.
pub extern "C" fn f64_to_f16(number: f64) -> u16 {
    const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let bits = number.to_bits();
    let odd = if bits & DROPPED == 0 { bits } else { bits & !DROPPED | (DROPPED + 1) };
    f16::from_f32(f64::from_bits(odd) as f32).to_bits()
}

impl Scalar {
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Scalar::Int8 | Scalar::Uint8 | Scalar::Uint8Clamped => 1,
            Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 => 2,
            Scalar::Int32 | Scalar::Uint32 | Scalar::Float32 => 4,
            Scalar::Float64 | Scalar::BigInt64 | Scalar::BigUint64 => 8,
        }
    }

    #[inline(always)]
    pub const fn is_bigint(self) -> bool {
        matches!(self, Scalar::BigInt64 | Scalar::BigUint64)
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        matches!(self, Scalar::Float16 | Scalar::Float32 | Scalar::Float64)
    }

    /// Reads from the start of `bytes`, little-endian.
    #[inline(always)]
    pub fn load(self, bytes: &[Cell<u8>]) -> Element {
        #[inline(always)]
        fn take<const N: usize>(bytes: &[Cell<u8>]) -> [u8; N] {
            let bytes = &bytes[..N];
            std::array::from_fn(|index| bytes[index].get())
        }
        Element(match self.size() {
            1 => bytes[0].get().into(),
            2 => u16::from_le_bytes(take(bytes)).into(),
            4 => u32::from_le_bytes(take(bytes)).into(),
            _ => u64::from_le_bytes(take(bytes)),
        })
    }

    #[inline(always)]
    pub fn store(self, bytes: &[Cell<u8>], Element(bits): Element) {
        #[inline(always)]
        fn put<const N: usize>(bytes: &[Cell<u8>], source: [u8; N]) {
            for (slot, byte) in bytes[..N].iter().zip(source) {
                slot.set(byte);
            }
        }
        match self.size() {
            1 => put(bytes, [bits as u8]),
            2 => put(bytes, (bits as u16).to_le_bytes()),
            4 => put(bytes, (bits as u32).to_le_bytes()),
            _ => put(bytes, bits.to_le_bytes()),
        }
    }

    /// The nearest number to an element.
    #[inline(always)]
    pub fn to_number(self, Element(bits): Element) -> f64 {
        match self {
            Scalar::Int8 => (bits as i8).into(),
            Scalar::Uint8 | Scalar::Uint8Clamped => (bits as u8).into(),
            Scalar::Int16 => (bits as i16).into(),
            Scalar::Uint16 => (bits as u16).into(),
            Scalar::Int32 => (bits as i32).into(),
            Scalar::Uint32 => (bits as u32).into(),
            Scalar::Float16 => f16_to_f64(bits as u16),
            Scalar::Float32 => f32::from_bits(bits as u32).into(),
            Scalar::Float64 => f64::from_bits(bits),
            Scalar::BigInt64 => bits.cast_signed() as f64,
            Scalar::BigUint64 => bits as f64,
        }
    }

    #[inline(always)]
    pub fn to_value(self, vm: &mut Vm, element: Element) -> Value {
        let bits = element.0;
        match self {
            Scalar::Int8 => Value::int((bits as i8).into()),
            Scalar::Uint8 | Scalar::Uint8Clamped => Value::int((bits as u8).into()),
            Scalar::Int16 => Value::int((bits as i16).into()),
            Scalar::Uint16 => Value::int((bits as u16).into()),
            Scalar::Int32 => Value::int(bits as i32),
            Scalar::Uint32 => (bits as u32).into(),
            Scalar::Float16 | Scalar::Float32 | Scalar::Float64 => Value::double(self.to_number(element)),
            Scalar::BigInt64 => bigint::from_i64(vm, bits.cast_signed()).into(),
            Scalar::BigUint64 => bigint::from_u64(vm, bits).into(),
        }
    }

    /// The element that stands for a number, in an array of numbers.
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> Element {
        Element(match self {
            Scalar::Uint8Clamped => (number.round_ties_even() as u8).into(),
            Scalar::Float16 => f64_to_f16(number).into(),
            Scalar::Float32 => (number as f32).to_bits().into(),
            Scalar::Float64 => number.to_bits(),
            _ => double_to_int32(number) as u64,
        })
    }

    /// The element that stands for a value, if the value needs no conversion first.
    #[inline(always)]
    pub fn encode(self, value: Value) -> Option<Element> {
        if self.is_bigint() {
            return Some(Element(value.as_bigint()?.low_u64()));
        }
        Some(self.encode_number(value.as_number()?))
    }

    /// The element that stands for any value. This may run JavaScript, which may resize or detach a buffer.
    #[inline]
    pub fn convert(self, vm: &mut Vm, value: Value) -> Result<Element> {
        if self.is_bigint() {
            return Ok(Element(vm.to_bigint(value)?.low_u64()));
        }
        Ok(self.encode_number(vm.to_number(value)?))
    }
}
