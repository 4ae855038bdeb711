//! BigInts: a sign and a magnitude, in the heap and without a destructor.
//!
//! ```text
//! header: count << 3 | negative << 2 | 2 │ `count` 64-bit digits, least significant first
//! ```
//!
//! The last digit is not 0, except in zero itself, which has one digit and is not negative. The 2 keeps
//! the header from reading as the id of a map or of a sort of primitive.

#![allow(unsafe_code)]

mod arithmetic;
mod division;
mod long;
mod text;

use std::cmp::Ordering;

pub use arithmetic::*;
use num_bigint::BigUint;
pub use text::{parse, to_text};

use crate::heap::{self, Header, Kind, heap_layout};
use crate::vm::prelude::*;

/// As in node.
pub const MAX_BITS: u64 = 1 << 30;
const MAX_DIGITS: usize = (MAX_BITS / 64) as usize;

#[repr(C)]
pub struct BigInt {
    header: Header,
}

heap_layout!(BigInt, Kind::BigInt);

impl Value {
    #[inline(always)]
    pub fn as_bigint(self) -> Option<Gc<BigInt>> {
        self.cast()
    }
}

impl BigInt {
    pub const DIGITS_OFFSET: i32 = size_of::<BigInt>() as i32;
    /// In the header's low 32 bits.
    pub const SIGN_BIT: u32 = 4;
    /// The header's low 32 bits for one digit and no sign.
    pub const ONE_DIGIT: u32 = Self::shape(false, 1);

    const fn shape(negative: bool, count: usize) -> u32 {
        (count as u32) << 3 | (negative as u32) << 2 | 2
    }

    #[inline(always)]
    pub fn digits(&self) -> &[u64] {
        let count = self.header.low.get() as usize >> 3;
        // SAFETY: that many initialized digits follow the header, and they never change.
        unsafe { std::slice::from_raw_parts((Gc::of(self).address() + size_of::<BigInt>()) as *const u64, count) }
    }

    #[inline(always)]
    pub fn is_negative(&self) -> bool {
        self.header.low.get() & Self::SIGN_BIT != 0
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        matches!(self.digits(), [0])
    }

    /// The length of the magnitude in bits.
    pub fn bits(&self) -> u64 {
        let digits = self.digits();
        64 * digits.len() as u64 - u64::from(digits[digits.len() - 1].leading_zeros())
    }

    /// The value, if it has one digit. No sum or bitwise result of two such values overflows.
    #[inline(always)]
    pub fn small(&self) -> Option<i128> {
        let &[digit] = self.digits() else { return None };
        Some(if self.is_negative() { -i128::from(digit) } else { digit.into() })
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.small()?.try_into().ok()
    }

    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.small()?.try_into().ok()
    }

    /// The value modulo 2^64.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        if self.is_negative() { self.digits()[0].wrapping_neg() } else { self.digits()[0] }
    }

    /// The nearest double, with ties to even.
    pub fn to_f64(&self) -> f64 {
        let magnitude = match *self.digits() {
            [ref rest @ .., next, top] => {
                // At least 65 bits are kept, so the last can stand for all that are dropped.
                let inexact = rest.iter().any(|&digit| digit != 0);
                let kept = u128::from(top) << 64 | u128::from(next | u64::from(inexact));
                libm::ldexp(kept as f64, 64 * rest.len() as i32)
            }
            _ => self.digits()[0] as f64,
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// Equal for equal values.
    pub fn hash_bits(&self) -> u64 {
        let mix = |hash: u64, &digit: &u64| hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) ^ digit;
        self.digits().iter().fold(self.header.low.get().into(), mix)
    }

    fn magnitude(&self) -> BigUint {
        let digits = self.digits();
        // SAFETY: both targets are little-endian, so each digit is its two halves in order.
        BigUint::from_slice(unsafe { std::slice::from_raw_parts(digits.as_ptr().cast(), 2 * digits.len()) })
    }
}

/// Whether two values are the same integer.
#[inline]
pub fn equal(a: &BigInt, b: &BigInt) -> bool {
    a.header.low == b.header.low && a.digits().iter().eq(b.digits())
}

#[inline]
pub fn compare(a: &BigInt, b: &BigInt) -> Ordering {
    match (a.is_negative(), b.is_negative()) {
        (false, false) => compare_magnitudes(a, b),
        (true, true) => compare_magnitudes(b, a),
        (a_is_negative, b_is_negative) => b_is_negative.cmp(&a_is_negative),
    }
}

#[inline]
fn compare_magnitudes(a: &BigInt, b: &BigInt) -> Ordering {
    let (a, b) = (a.digits(), b.digits());
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// The exact order, or `None` for NaN.
pub fn compare_with_number(vm: &mut Vm, a: &BigInt, b: f64) -> Option<Ordering> {
    if b.is_infinite() {
        return 0.0.partial_cmp(&b);
    }
    // Rounding keeps the order, so only a tie needs a closer look, and then the number is whole.
    match a.to_f64().partial_cmp(&b)? {
        Ordering::Equal => Some(compare(a, &from_f64(vm, b))),
        order => Some(order),
    }
}

#[inline]
pub fn from_i64(vm: &mut Vm, value: i64) -> Gc<BigInt> {
    from_i128(vm, value.into())
}

#[inline]
pub fn from_u64(vm: &mut Vm, value: u64) -> Gc<BigInt> {
    from_u128(vm, false, value.into())
}

#[inline]
pub fn from_i128(vm: &mut Vm, value: i128) -> Gc<BigInt> {
    from_u128(vm, value < 0, value.unsigned_abs())
}

#[inline(always)]
fn from_u128(vm: &mut Vm, negative: bool, magnitude: u128) -> Gc<BigInt> {
    match (magnitude as u64, (magnitude >> 64) as u64) {
        (low, 0) => allocate(vm, 1, |digits| {
            digits[0] = low;
            negative
        }),
        (low, high) => allocate(vm, 2, |digits| {
            digits.copy_from_slice(&[low, high]);
            negative
        }),
    }
}

/// The whole part of a finite number.
pub fn from_f64(vm: &mut Vm, number: f64) -> Gc<BigInt> {
    let skipped_digits = (libm::ilogb(number).clamp(52, 1024) - 52) / 64;
    let top = libm::ldexp(number.abs(), -64 * skipped_digits) as u128;
    allocate(vm, skipped_digits as usize + 2, |digits| {
        digits[skipped_digits as usize..].copy_from_slice(&[top as u64, (top >> 64) as u64]);
        number < 0.0
    })
}

fn from_magnitude(vm: &mut Vm, negative: bool, magnitude: &BigUint) -> Result<Gc<BigInt>> {
    build(vm, magnitude.iter_u64_digits().len().max(1), |digits| {
        for (slot, digit) in digits.iter_mut().zip(magnitude.iter_u64_digits()) {
            *slot = digit;
        }
        negative
    })
}

/// As `allocate`, for a size that a script chose. The result may be up to two digits shorter than `count`.
#[inline(always)]
fn build(vm: &mut Vm, count: usize, fill: impl FnOnce(&mut [u64]) -> bool) -> Result<Gc<BigInt>> {
    if count > MAX_DIGITS + 2 {
        return Err(throw_too_big(vm));
    }
    vm.reserve(8 * count)?;
    let result = allocate(vm, count, fill);
    if result.digits().len() > MAX_DIGITS { Err(throw_too_big(vm)) } else { Ok(result) }
}

/// `fill` is lent `count` zeros, at least one. It writes the magnitude there, and says if the value is negative.
#[inline(always)]
fn allocate(vm: &mut Vm, mut count: usize, fill: impl FnOnce(&mut [u64]) -> bool) -> Gc<BigInt> {
    // SAFETY: the collector reads no digit, and they are written next.
    let result = unsafe { heap::alloc_with_tail(vm, BigInt { header: Header::new(Kind::BigInt, 0) }, 8 * count) };
    let start = (result.address() + size_of::<BigInt>()) as *mut u64;
    // SAFETY: the object is new and has room for the digits, and nothing else refers to them yet.
    let digits = unsafe {
        start.write_bytes(0, count);
        std::slice::from_raw_parts_mut(start, count)
    };
    let negative = fill(digits);
    while count > 1 && digits[count - 1] == 0 {
        count -= 1;
    }
    result.header.low.set(BigInt::shape(negative && digits[count - 1] != 0, count));
    result
}

#[cold]
fn throw_too_big(vm: &mut Vm) -> Thrown {
    vm.throw_range_error("Maximum BigInt size exceeded")
}
