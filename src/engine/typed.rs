//! Calls in both directions that pass only numbers and booleans, and so need no handles.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fanjet_runtime::builtins::host_function;
use fanjet_runtime::value::Value as Raw;

use super::callback::Held;
use super::{Engine, Error, ErrorKind, Result, Value};

mod sealed {
    use super::Raw;

    pub trait Primitive: Sized {
        /// For messages.
        const NAME: &str;

        fn to_raw(self) -> Raw;
        fn from_raw(raw: Raw) -> Option<Self>;
    }

    pub trait Arguments: Sized {
        const COUNT: usize;

        fn to_raw(self) -> [Raw; 4];
        /// Fails with the number of the argument that does not fit, and what it should be.
        fn from_raw(raw: [Raw; 4]) -> Result<Self, (usize, &'static str)>;
    }

    pub trait Closure<A, R>: 'static {
        fn apply(&self, arguments: A) -> R;
    }
}

/// What a typed call can pass and return: `f64`, `i32`, `bool` or `()`.
///
/// Nothing is coerced, so `"1"` is no `f64` and `1.5` is no `i32`. Any value fits `()`.
pub trait Primitive: sealed::Primitive {}

/// A tuple of up to four [`Primitive`]s.
pub trait Arguments: sealed::Arguments {}

/// A closure that takes the members of the tuple `A`, and returns an `R`.
pub trait TypedClosure<A, R>: sealed::Closure<A, R> {}

impl<A, R, F: sealed::Closure<A, R>> TypedClosure<A, R> for F {}

macro_rules! primitives {
    ($($type:ty: $name:literal, $from_raw:expr;)*) => {$(
        impl Primitive for $type {}

        impl sealed::Primitive for $type {
            const NAME: &str = $name;

            #[inline]
            fn to_raw(self) -> Raw {
                self.into()
            }

            #[inline]
            fn from_raw(raw: Raw) -> Option<$type> {
                $from_raw(raw)
            }
        }
    )*};
}

primitives! {
    f64: "a number", Raw::as_number;
    // Minus zero is a whole number too.
    i32: "a 32-bit integer", |raw: Raw| raw.as_int().or_else(|| Raw::number(raw.as_number()? + 0.0).as_int());
    bool: "a boolean", Raw::as_boolean;
    (): "anything", |_| Some(());
}

macro_rules! tuples {
    ($($count:literal: $($type:ident $index:tt)*;)*) => {$(
        impl<$($type: Primitive),*> Arguments for ($($type,)*) {}

        #[allow(unused_mut, unused_variables)]
        impl<$($type: Primitive),*> sealed::Arguments for ($($type,)*) {
            const COUNT: usize = $count;

            #[inline]
            fn to_raw(self) -> [Raw; 4] {
                let mut raw = [Raw::UNDEFINED; 4];
                $(raw[$index] = self.$index.to_raw();)*
                raw
            }

            #[inline]
            fn from_raw(raw: [Raw; 4]) -> Result<Self, (usize, &'static str)> {
                Ok(($($type::from_raw(raw[$index]).ok_or(($index + 1, $type::NAME))?,)*))
            }
        }

        #[allow(unused_variables)]
        impl<$($type,)* R, F: Fn($($type),*) -> R + 'static> sealed::Closure<($($type,)*), R> for F {
            #[inline]
            fn apply(&self, arguments: ($($type,)*)) -> R {
                self($(arguments.$index),*)
            }
        }
    )*};
}

tuples! {
    0: ;
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
}

/// A script's function, held so that Rust can call it many times cheaply.
///
/// ```
/// use fanjet::{Engine, TypedFunction};
///
/// let engine = Engine::new()?;
/// let scale = TypedFunction::<(f64, i32), f64>::new(engine.eval("(x, times) => x * times")?);
/// assert_eq!(scale.call(&engine, (1.5, 3))?, 4.5);
/// # Ok::<(), fanjet::Error>(())
/// ```
pub struct TypedFunction<A, R> {
    function: Value,
    signature: PhantomData<fn(A) -> R>,
}

impl<A: Arguments, R: Primitive> TypedFunction<A, R> {
    /// If `function` is none, each call is a `TypeError`.
    pub fn new(function: Value) -> Self {
        TypedFunction { function, signature: PhantomData }
    }

    /// Calls it with `undefined` as `this`. A result of another type is [`ErrorKind::Conversion`].
    pub fn call(&self, engine: &Engine, arguments: A) -> Result<R> {
        engine.run(|vm| {
            let result = vm.call(self.function.raw(vm)?, Raw::UNDEFINED, &arguments.to_raw()[..A::COUNT])?;
            let misfit = || Error::of(ErrorKind::Conversion, format!("the result is not {}", R::NAME));
            Ok(R::from_raw(result).ok_or_else(misfit)?)
        })
    }
}

impl<A, R> Clone for TypedFunction<A, R> {
    fn clone(&self) -> Self {
        TypedFunction { function: self.function.clone(), signature: PhantomData }
    }
}

impl<A, R> fmt::Debug for TypedFunction<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypedFunction").finish_non_exhaustive()
    }
}

impl Engine {
    /// Makes a function of a closure over [`Primitive`]s, which optimized code calls directly.
    ///
    /// An argument of another type is a `TypeError`. The closure cannot use the engine: that is
    /// [`ErrorKind::Borrowed`].
    ///
    /// ```
    /// let engine = fanjet::Engine::new()?;
    /// engine.set(&engine.global(), "hypot", &engine.typed_function("hypot", f64::hypot)?)?;
    /// assert_eq!(engine.from_value::<f64>(&engine.eval("hypot(3, 4)")?)?, 5.0);
    /// # Ok::<(), fanjet::Error>(())
    /// ```
    pub fn typed_function<A: Arguments, R: Primitive>(
        &self,
        name: &str,
        body: impl TypedClosure<A, R>,
    ) -> Result<Value> {
        let (body, shown) = (Held::new(&self.state, body), name.to_owned());
        let closure: host_function::Closure = Box::new(move |vm, raw| {
            let arguments = A::from_raw(raw).map_err(|(number, wanted)| {
                vm.throw_type_error(format!("Argument {number} of {shown} is not {wanted}"))
            })?;
            // Optimized code relies on the call changing nothing in the heap.
            body.state.is_borrowed.set(true);
            let result = catch_unwind(AssertUnwindSafe(|| body.get().apply(arguments)));
            body.state.is_borrowed.set(false);
            result.map(R::to_raw).map_err(|panic| body.state.end_by_panic(vm, panic))
        });
        self.make(|vm| Ok(host_function::new(vm, name, A::COUNT as u16, closure).into()))
    }
}
