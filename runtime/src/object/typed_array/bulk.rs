//! What is done to all the elements of a typed array at once, on their bits.

use std::ops::Range;

use super::{Element, Plain, Scalar, TypedArray};

/// Runs `$work` with the elements as unsigned integers of their size.
macro_rules! with_bits {
    ($array:expr, |$bits:ident| $work:expr) => {
        match $array.scalar().size() {
            1 => $array.with_elements(|$bits: &mut [u8]| $work),
            2 => $array.with_elements(|$bits: &mut [u16]| $work),
            4 => $array.with_elements(|$bits: &mut [u32]| $work),
            _ => $array.with_elements(|$bits: &mut [u64]| $work),
        }
    };
}

/// Runs `$work` with `$scalar` as a constant, so that each element type of numbers gets a loop of its own.
macro_rules! for_number_type {
    ($array:expr, |$scalar:ident| $work:expr) => {
        for_number_type!($array, $scalar, $work, Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64)
    };
    ($array:expr, $scalar:ident, $work:expr, $($name:ident)*) => {
        match $array.scalar() {
            $(Scalar::$name => {
                let $scalar = Scalar::$name;
                $work
            })*
            Scalar::BigInt64 | Scalar::BigUint64 => panic!("the array holds no numbers"),
        }
    };
}

impl TypedArray {
    /// Reads the elements of an array of numbers from `start` on, as far as both reach.
    pub fn read_numbers(&self, start: usize, numbers: &mut [f64]) {
        let bytes = self.slot(start).unwrap_or_default();
        for_number_type!(self, |scalar| {
            for (number, bytes) in numbers.iter_mut().zip(bytes.chunks_exact(scalar.size())) {
                *number = scalar.to_number(scalar.load(bytes));
            }
        });
    }

    /// Writes the elements of an array of numbers from `start` on, as far as both reach.
    pub fn write_numbers(&self, start: usize, numbers: &[f64]) {
        let bytes = self.slot(start).unwrap_or_default();
        for_number_type!(self, |scalar| {
            for (&number, slot) in numbers.iter().zip(bytes.chunks_exact(scalar.size())) {
                scalar.store(slot, scalar.encode_number(number));
            }
        });
    }

    /// Lends the elements as a slice. Nothing in this file reaches the buffer in another way meanwhile.
    #[inline]
    fn with_elements<T: Plain, R>(&self, work: impl FnOnce(&mut [T]) -> R) -> R {
        assert_eq!(size_of::<T>(), self.scalar().size());
        // SAFETY: buffers and offsets are aligned to the elements, any bits make a `T`, and the borrow is unique.
        work(unsafe { std::slice::from_raw_parts_mut(self.data as *mut T, self.length()) })
    }

    /// The part of `range` that exists.
    fn clip(&self, range: Range<usize>) -> Range<usize> {
        range.start.min(self.length())..range.end.min(self.length())
    }

    pub fn reverse(&self) {
        with_bits!(self, |bits| bits.reverse());
    }

    /// Fills as much of `range` as exists.
    #[allow(clippy::unnecessary_cast)]
    pub fn fill(&self, range: Range<usize>, element: Element) {
        let range = self.clip(range);
        with_bits!(self, |bits| bits[range].fill(element.0 as _));
    }

    /// The first or last index in `range` whose element has the bits of `wanted`, but for those in `ignored`.
    pub fn find(&self, range: Range<usize>, wanted: Element, ignored: u64, from_end: bool) -> Option<usize> {
        fn scan<T: Copy + Into<u64>>(bits: &[T], wanted: u64, ignored: u64, from_end: bool) -> Option<usize> {
            let mask = u64::MAX >> (64 - 8 * size_of::<T>()) & !ignored;
            let is_wanted = |&bits: &T| (bits.into() ^ wanted) & mask == 0;
            if from_end { bits.iter().rposition(is_wanted) } else { bits.iter().position(is_wanted) }
        }
        let Range { start, end } = self.clip(range);
        let offset = if self.scalar().size() == 1 && !from_end {
            self.with_elements(|bytes: &mut [u8]| memchr::memchr(wanted.0 as u8, &bytes[start..end]))
        } else {
            with_bits!(self, |bits| scan(&bits[start..end], wanted.0, ignored, from_end))
        };
        Some(start + offset?)
    }

    /// Sorts in numeric order, with -0 before 0 and every NaN last.
    pub fn sort(&self) {
        // Floats are sorted as integers that have the same order.
        macro_rules! sort_floats {
            ($int:ty, $infinity:expr) => {
                self.with_elements(|elements: &mut [$int]| {
                    let flip = |bits: $int| if bits < 0 { bits ^ <$int>::MAX } else { bits };
                    for bits in elements.iter_mut() {
                        let magnitude = *bits & <$int>::MAX;
                        *bits = if magnitude > $infinity.to_bits().cast_signed() { magnitude } else { flip(*bits) };
                    }
                    elements.sort_unstable();
                    for bits in elements {
                        *bits = flip(*bits);
                    }
                })
            };
        }
        match self.scalar() {
            Scalar::Uint8 | Scalar::Uint8Clamped => self.with_elements(<[u8]>::sort_unstable),
            Scalar::Int8 => self.with_elements(<[i8]>::sort_unstable),
            Scalar::Uint16 => self.with_elements(<[u16]>::sort_unstable),
            Scalar::Int16 => self.with_elements(<[i16]>::sort_unstable),
            Scalar::Uint32 => self.with_elements(<[u32]>::sort_unstable),
            Scalar::Int32 => self.with_elements(<[i32]>::sort_unstable),
            Scalar::BigUint64 => self.with_elements(<[u64]>::sort_unstable),
            Scalar::BigInt64 => self.with_elements(<[i64]>::sort_unstable),
            Scalar::Float16 => sort_floats!(i16, half::f16::INFINITY),
            Scalar::Float32 => sort_floats!(i32, f32::INFINITY),
            Scalar::Float64 => sort_floats!(i64, f64::INFINITY),
        }
    }
}
