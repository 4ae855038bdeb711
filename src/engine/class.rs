//! Rust types as JavaScript classes.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use fanjet_runtime::call::create_from;
use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::heap::alloc_owned;
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::object::{self, Attributes, Descriptor, define_property, define_value, get_own, new_object};
use fanjet_runtime::symbol::internal_symbol;
use fanjet_runtime::value::Value as Raw;

use super::callback::{Closure, Held, new_function};
use super::{Engine, Error, ErrorKind, Result, Value};

/// The property, which scripts cannot see, that holds an instance's Rust value.
const SLOT: &str = "hostValue";

#[derive(Clone, Copy)]
enum Role {
    Method,
    Getter,
    Setter,
}

/// The description of a class whose instances each own a `T`. [`Engine::class`] makes its constructor.
///
/// The `T` is dropped some time after its object is collected, or with the engine. Scripts can extend the class.
/// A member that is called on anything but an instance throws a `TypeError`, and so does one that is called while
/// another is running on the same instance.
///
/// ```
/// use fanjet::{Class, Engine};
///
/// struct Counter(u32);
///
/// let engine = Engine::new()?;
/// let class = Class::new("Counter", |_, _| Ok(Counter(0)))
///     .getter("count", |engine, counter| engine.to_value(&counter.0))
///     .method("add", |engine, counter, _| {
///         counter.0 += 1;
///         engine.to_value(&())
///     });
/// engine.set(&engine.global(), "Counter", &engine.class(class)?)?;
/// let counter = engine.eval("const counter = new Counter(); counter.add(); counter")?;
/// assert_eq!(engine.with_instance(&counter, |counter: &mut Counter| counter.0)?, 1);
/// # Ok::<(), fanjet::Error>(())
/// ```
pub struct Class<T> {
    name: String,
    constructor: Closure,
    members: Vec<(String, Role, Closure)>,
    instances: PhantomData<fn(T) -> T>,
}

impl<T: 'static> Class<T> {
    /// A class whose constructor makes a `T` of its arguments.
    pub fn new(name: &str, construct: impl Fn(&Engine, &[Value]) -> Result<T> + 'static) -> Self {
        let shown = name.to_owned();
        let constructor: Closure = Box::new(move |engine, new_target, arguments| {
            if engine.run(|vm| Ok(new_target.raw(vm)?.is_undefined()))? {
                let message = format!("Class constructor {shown} cannot be invoked without 'new'");
                return Err(Error::of(ErrorKind::Conversion, message));
            }
            engine.instance(new_target, construct(engine, arguments)?)
        });
        Class { name: name.to_owned(), constructor, members: Vec::new(), instances: PhantomData }
    }

    /// Adds a method.
    #[must_use]
    pub fn method(self, name: &str, body: impl Fn(&Engine, &mut T, &[Value]) -> Result<Value> + 'static) -> Self {
        self.member(name, Role::Method, body)
    }

    /// Adds a property that can be read.
    #[must_use]
    pub fn getter(self, name: &str, body: impl Fn(&Engine, &T) -> Result<Value> + 'static) -> Self {
        self.member(name, Role::Getter, move |engine, this, _| body(engine, this))
    }

    /// Adds a property that can be written.
    #[must_use]
    pub fn setter(self, name: &str, body: impl Fn(&Engine, &mut T, &Value) -> Result<()> + 'static) -> Self {
        self.member(name, Role::Setter, move |engine, this, arguments| {
            let undefined = engine.to_value(&())?;
            body(engine, this, arguments.first().unwrap_or(&undefined))?;
            Ok(undefined)
        })
    }

    fn member(
        mut self,
        name: &str,
        role: Role,
        body: impl Fn(&Engine, &mut T, &[Value]) -> Result<Value> + 'static,
    ) -> Self {
        let shown = format!("{}.prototype.{name}", self.name);
        let closure: Closure = Box::new(move |engine, this, arguments| {
            let outcome = engine.with_instance(this, |this| body(engine, this, arguments));
            outcome.map_err(|error| Error::of(error.kind(), format!("{shown}: {error}")))?
        });
        self.members.push((name.to_owned(), role, closure));
        self
    }
}

impl<T> fmt::Debug for Class<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Class").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Engine {
    /// Makes the constructor of a class.
    pub fn class<T>(&self, class: Class<T>) -> Result<Value> {
        self.make(|vm| {
            let constructor =
                new_function(vm, &class.name, FunctionKind::NativeConstructor, class.constructor).upcast();
            let prototype = new_object(vm);
            define_value(vm, constructor, vm.names.prototype, prototype, Attributes::NONE)?;
            define_value(vm, prototype, vm.names.constructor, constructor, Attributes::HIDDEN)?;
            for (name, role, closure) in class.members {
                let function = Raw::from(new_function(vm, &name, FunctionKind::Method, closure));
                let hidden = Descriptor { enumerable: Some(false), configurable: Some(true), ..Descriptor::default() };
                let descriptor = match role {
                    Role::Method => Descriptor::data(function, Attributes::HIDDEN),
                    Role::Getter => Descriptor { get: Some(function), ..hidden },
                    Role::Setter => Descriptor { set: Some(function), ..hidden },
                };
                define_property(vm, prototype, name.as_str(), &descriptor)?;
            }
            Ok(constructor.into())
        })
    }

    /// Makes an instance of the class with this constructor around `value`, without running the constructor.
    pub fn instance<T: 'static>(&self, constructor: &Value, value: T) -> Result<Value> {
        let held = Held::new(&self.state, RefCell::new(value));
        self.make(|vm| {
            let instance = create_from(vm, constructor.raw(vm)?, object::Class::Object, Intrinsic::ObjectPrototype)?;
            let (slot, held) = (internal_symbol(vm, SLOT), alloc_owned(vm, held));
            define_value(vm, instance, slot, held, Attributes::DEFAULT)?;
            Ok(instance.into())
        })
    }

    /// Lends the Rust value of an instance to `borrower`. Anything else is [`ErrorKind::Conversion`].
    pub fn with_instance<T: 'static, R>(&self, instance: &Value, borrower: impl FnOnce(&mut T) -> R) -> Result<R> {
        // `instance` keeps the value alive, since nothing can remove the slot.
        let held = self.run(|vm| {
            let slot = internal_symbol(vm, SLOT);
            let own = instance.raw(vm)?.as_object().and_then(|object| get_own(vm, object, slot));
            Ok(own.and_then(|own| own.value.cast::<Held<RefCell<T>>>()))
        })?;
        let held = held.ok_or_else(|| Error::of(ErrorKind::Conversion, "the value is not an instance of the class"))?;
        let mut value = held
            .get()
            .try_borrow_mut()
            .map_err(|_| Error::of(ErrorKind::Borrowed, "the instance is already in use"))?;
        Ok(borrower(&mut value))
    }
}
