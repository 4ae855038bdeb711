//! Typed arrays whose memory the host and its scripts share.

#![allow(unsafe_code)]

use std::ops::Range;

use fanjet_runtime::builtins::binary::typed_array_from;
use fanjet_runtime::object::{Plain, Scalar, TypedArray};

use super::entry::State;
use super::{Engine, Error, ErrorKind, Result, Value};

mod sealed {
    pub trait Element: super::Plain {
        const SCALAR: super::Scalar;
    }
}

/// A number that a typed array can hold: `f64` for a `Float64Array`, `i64` for a `BigInt64Array`, and so on.
pub trait Element: sealed::Element {}

macro_rules! elements {
    ($($type:ty: $scalar:ident,)*) => {$(
        impl sealed::Element for $type {
            const SCALAR: Scalar = Scalar::$scalar;
        }

        impl Element for $type {}
    )*};
}

elements! {
    i8: Int8, u8: Uint8, i16: Int16, u16: Uint16, i32: Int32, u32: Uint32,
    i64: BigInt64, u64: BigUint64, f32: Float32, f64: Float64,
}

/// Keeps the engine from running while a slice is out, even if its borrower panics.
struct Loan<'a> {
    state: &'a State,
    was_borrowed: bool,
}

impl Loan<'_> {
    fn begin(state: &State, bytes: Range<usize>) -> Result<Loan<'_>> {
        if state.lent.borrow().iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
            return Err(Error::of(ErrorKind::Borrowed, "part of that typed array is already borrowed"));
        }
        state.lent.borrow_mut().push(bytes);
        Ok(Loan { state, was_borrowed: state.is_borrowed.replace(true) })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.state.lent.borrow_mut().pop();
        self.state.is_borrowed.set(self.was_borrowed);
    }
}

impl Engine {
    /// Makes a typed array that takes over the memory of `items`, which then counts toward the heap limit.
    pub fn typed_array<T: Element>(&self, items: Vec<T>) -> Result<Value> {
        self.make(|vm| Ok(typed_array_from(vm, T::SCALAR, items)?.into()))
    }

    /// Lends the elements of a typed array to `borrower`, with no copy.
    ///
    /// The slice has the length that the array has now, which is 0 if its buffer is detached. No script can run
    /// meanwhile: `borrower` may borrow other arrays, and any other use of the engine is [`ErrorKind::Borrowed`].
    ///
    /// ```
    /// let engine = fanjet::Engine::new()?;
    /// let samples = engine.typed_array(vec![1.0f32, 2.0])?;
    /// engine.call(&engine.eval("(samples) => samples.reverse()")?, &[samples.clone()])?;
    /// engine.with_slice(&samples, |samples: &mut [f32]| assert_eq!(samples, [2.0, 1.0]))?;
    /// # Ok::<(), fanjet::Error>(())
    /// ```
    pub fn with_slice<T: Element, R>(&self, array: &Value, borrower: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        let view = self.with_vm(|vm| array.raw(vm))?.cast::<TypedArray>();
        let holds =
            |scalar: Scalar| scalar == T::SCALAR || (scalar, T::SCALAR) == (Scalar::Uint8Clamped, Scalar::Uint8);
        let Some(view) = view.filter(|view| holds(view.scalar())) else {
            return Err(Error::of(ErrorKind::Conversion, format!("the value is not a {:?}Array", T::SCALAR)));
        };
        let bytes = view.raw_bytes().as_ptr_range();
        let _loan = Loan::begin(&self.state, bytes.start as usize..bytes.end as usize)?;
        // SAFETY: a view is aligned for its elements, of which any bits are valid. `array` keeps the buffer alive.
        // During the loan nothing can resize, detach or touch it, and no other slice overlaps this one.
        Ok(borrower(unsafe { std::slice::from_raw_parts_mut(bytes.start.cast_mut().cast(), view.length()) }))
    }
}
