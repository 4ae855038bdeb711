//! The embedding API: an [`Engine`], the [`Value`]s that it hands out, and its [`Error`]s.

mod buffers;
mod callback;
mod class;
mod deserialize;
mod entry;
mod error;
pub(crate) mod instance;
mod limits;
mod modules;
mod promises;
mod scratch;
mod serialize;
mod typed;

use std::fmt;

use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::heap::Root;
use fanjet_runtime::object::{ValueList, get_value, set_value};
use fanjet_runtime::script::{Source, SourceKind};
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::Vm;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use buffers::Element;
pub use class::Class;
pub use entry::Engine;
use entry::Step;
pub use error::{Error, ErrorKind, Result};
pub use limits::{Interrupter, Limits};
pub use modules::{Module, ModuleLoader};
pub use promises::Resolver;
pub use typed::{Arguments, Primitive, TypedClosure, TypedFunction};

/// A handle to a JavaScript value, which it keeps alive.
///
/// It is cheap to clone and has no lifetime. Given to any engine but the one that made it, it causes an
/// [`ErrorKind::ForeignValue`] error. It may outlive its engine, but cannot leave its thread:
///
/// ```compile_fail,E0277
/// let value = fanjet::Engine::new().unwrap().global();
/// std::thread::spawn(move || drop(value));
/// ```
#[derive(Clone)]
pub struct Value(Root);

impl Value {
    fn new(vm: &Vm, raw: impl Into<Raw>) -> Value {
        Value(vm.root(raw))
    }

    #[inline]
    fn raw(&self, vm: &Vm) -> Result<Raw> {
        self.0.get(vm).ok_or_else(|| Error::of(ErrorKind::ForeignValue, "the value belongs to another engine"))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Value").finish_non_exhaustive()
    }
}

impl Engine {
    /// Makes an engine with the default [`Limits`].
    pub fn new() -> Result<Engine> {
        Engine::with_limits(Limits::default())
    }

    /// Runs `code` as a classic script, and gives the value of its last expression statement.
    ///
    /// Top-level declarations stay visible to later scripts. Only `var` and `function` make properties of the
    /// [global object](Engine::global).
    pub fn eval(&self, code: &str) -> Result<Value> {
        self.eval_named("[eval]", code)
    }

    /// As [`eval`](Engine::eval), with a file name for positions and stacks.
    pub fn eval_named(&self, name: &str, code: &str) -> Result<Value> {
        self.make(|vm| Ok(vm.evaluate(Source::new(name, code), SourceKind::Script)?))
    }

    /// Reads `object[key]`, which may run a getter. An index is given as its digits, such as `"0"`.
    pub fn get(&self, object: &Value, key: &str) -> Result<Value> {
        self.make(|vm| Ok(get_value(vm, object.raw(vm)?, key)?))
    }

    /// Assigns `object[key] = value`, as strict code does.
    pub fn set(&self, object: &Value, key: &str, value: &Value) -> Result<()> {
        self.run(|vm| {
            let key = vm.key(key);
            Ok(set_value(vm, object.raw(vm)?, key, value.raw(vm)?, true, false)?)
        })
    }

    /// Calls `function(...arguments)`.
    pub fn call(&self, function: &Value, arguments: &[Value]) -> Result<Value> {
        self.make(|vm| call(vm, function.raw(vm)?, Raw::UNDEFINED, arguments))
    }

    /// Calls `object[key](...arguments)`.
    pub fn call_method(&self, object: &Value, key: &str, arguments: &[Value]) -> Result<Value> {
        self.make(|vm| {
            let this = object.raw(vm)?;
            match get_value(vm, this, key)? {
                method if method.is_callable() => call(vm, method, this, arguments),
                _ => Err(vm.throw_type_error(format!("{key} is not a function")).into()),
            }
        })
    }

    /// Makes a JavaScript function from a closure, which is given the engine and the call's arguments.
    ///
    /// The script chooses how many arguments there are. An `Err` is thrown into the script, which can catch it.
    /// A panic ends the script, and the call that started it fails with [`ErrorKind::Panic`].
    ///
    /// The closure is `Fn` because a script can call it again while it runs, so keep state in a `Cell` or a
    /// `RefCell`. It is dropped once its function has been collected, or with the engine.
    ///
    /// ```
    /// let (engine, count) = (fanjet::Engine::new()?, std::cell::Cell::new(0));
    /// let next = engine.function("next", move |engine, _| engine.to_value(&count.replace(count.get() + 1)))?;
    /// let twice = engine.eval("(f) => [f(), f()]")?;
    /// assert_eq!(engine.from_value::<Vec<u8>>(&engine.call(&twice, &[next])?)?, [0, 1]);
    /// # Ok::<(), fanjet::Error>(())
    /// ```
    pub fn function<F>(&self, name: &str, body: F) -> Result<Value>
    where
        F: Fn(&Engine, &[Value]) -> Result<Value> + 'static,
    {
        let closure: callback::Closure = Box::new(move |engine, _, arguments| body(engine, arguments));
        self.make(|vm| Ok(callback::new_function(vm, name, FunctionKind::Method, closure).into()))
    }

    /// Makes a [`function`](Engine::function) and sets the global of that name to it.
    pub fn register<F>(&self, name: &str, body: F) -> Result<()>
    where
        F: Fn(&Engine, &[Value]) -> Result<Value> + 'static,
    {
        self.set(&self.global(), name, &self.function(name, body)?)
    }

    /// Copies Rust data into the engine.
    ///
    /// Structs and maps become objects, sequences and tuples become arrays, `None` becomes `null` and `()`
    /// becomes `undefined`. Enums are tagged as in `serde_json`. An integer beyond ±(2⁵³ − 1) is an
    /// [`ErrorKind::Conversion`] error.
    pub fn to_value<T: Serialize + ?Sized>(&self, data: &T) -> Result<Value> {
        self.convert(data, false)
    }

    /// As [`to_value`](Engine::to_value), but an integer beyond ±(2⁵³ − 1) becomes a BigInt, and bytes a `Uint8Array`.
    ///
    /// ```
    /// let engine = fanjet::Engine::new()?;
    /// let next = engine.call(&engine.eval("(id) => id - 1n")?, &[engine.to_exact_value(&u64::MAX)?])?;
    /// assert_eq!(engine.from_value::<u64>(&next)?, u64::MAX - 1);
    /// # Ok::<(), fanjet::Error>(())
    /// ```
    pub fn to_exact_value<T: Serialize + ?Sized>(&self, data: &T) -> Result<Value> {
        self.convert(data, true)
    }

    fn convert<T: Serialize + ?Sized>(&self, data: &T, is_exact: bool) -> Result<Value> {
        self.make(|_| {
            let frame = self.state.scratch.frame();
            data.serialize(serialize::Serializer { engine: self, is_exact })?;
            Ok(self.state.scratch.get(frame.values))
        })
    }

    /// Copies a value out of the engine, as the inverse of [`to_value`](Engine::to_value).
    ///
    /// Nothing is coerced: `"1"` is not a number and `1.5` is not an integer. A typed array or a `Set` reads
    /// as a sequence, and a `Map` as a map. A value that does not fit `T`, is circular, or is nested more than
    /// 1,000 levels deep is an [`ErrorKind::Conversion`] error.
    pub fn from_value<T: DeserializeOwned>(&self, value: &Value) -> Result<T> {
        self.run(|vm| {
            let _frame = self.state.scratch.frame();
            let place = self.state.scratch.push(value.raw(vm)?);
            Ok(T::deserialize(deserialize::Deserializer::new(self, place))?)
        })
    }

    /// Runs `work` for a value, and roots that.
    fn make(&self, work: impl FnOnce(&mut Vm) -> Step<Raw>) -> Result<Value> {
        self.run(|vm| work(vm).map(|raw| Value::new(vm, raw)))
    }
}

fn call(vm: &mut Vm, function: Raw, this: Raw, arguments: &[Value]) -> Step<Raw> {
    if arguments.len() > fanjet_runtime::call::MAX_ARGUMENTS {
        return Err(vm.throw_stack_overflow().into());
    }
    let mut list = ValueList::new();
    for argument in arguments {
        let argument = argument.raw(vm)?;
        list.push(vm, argument);
    }
    Ok(vm.call(function, this, &list)?)
}
