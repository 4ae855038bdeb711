//! `DisposableStack` and `AsyncDisposableStack`, and the list of resources that they share with `using`.

use super::support::{constructor, require_new, tag, throw_incompatible};
use crate::builtins::prelude::*;
use crate::call::{create_from, require_callable};
use crate::error::new_error;
use crate::interpreter;
use crate::object::{Store, get_method, store_from};
use crate::promise::{self, Promise};
use crate::realm::Member::{Alias, Getter, Method, SelfHosted};
use crate::self_hosted::js;

/// A DisposeCapability, and how far its disposal has got.
#[derive(Clone, Copy)]
pub(crate) struct Resources(Gc<Store>);

/// The newest resource, which is `[older, Hint, method, receiver, argument or the hole]`.
const NEWEST: u32 = 0;
/// What disposal will throw, or the hole.
const ERROR: u32 = 1;
/// An `await using` of `null` awaits once, unless something else has been awaited.
const NEEDS_AWAIT: u32 = 2;
const HAS_AWAITED: u32 = 3;

#[derive(Clone, Copy)]
enum Hint {
    Sync,
    Async,
    /// An asynchronous resource with only a `Symbol.dispose`, whose result is ignored.
    AsyncFromSync,
}

impl Resources {
    pub fn new(vm: &mut Vm) -> Resources {
        Resources(store_from(vm, &[Value::UNDEFINED, Value::HOLE, Value::FALSE, Value::FALSE]))
    }

    pub fn of(value: Value) -> Option<Resources> {
        value.cast().map(Resources)
    }

    fn push(self, vm: &mut Vm, hint: Hint, method: Value, receiver: Value, argument: Value) {
        let resource = store_from(vm, &[self.0.get(NEWEST), Value::int(hint as i32), method, receiver, argument]);
        self.0.set(vm, NEWEST, resource.into());
    }

    /// AddDisposableResource.
    pub fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> Result<()> {
        if value.is_nullish() {
            if is_async {
                self.push(vm, Hint::Async, Value::UNDEFINED, Value::UNDEFINED, Value::HOLE);
            }
            return Ok(());
        }
        if !value.is_object() {
            return Err(vm.throw_type_error("An object is expected with `using` declarations"));
        }
        if is_async && let Some(method) = get_method(vm, value, vm.names.symbol_async_dispose)? {
            self.push(vm, Hint::Async, method, value, Value::HOLE);
            return Ok(());
        }
        let Some(method) = get_method(vm, value, vm.names.symbol_dispose)? else {
            let name = if is_async { "asyncDispose" } else { "dispose" };
            return Err(vm.throw_type_error(format!("Symbol(Symbol.{name}) is not a function")));
        };
        self.push(vm, if is_async { Hint::AsyncFromSync } else { Hint::Sync }, method, value, Value::HOLE);
        Ok(())
    }

    /// A later error suppresses the one before.
    pub fn add_error(self, vm: &mut Vm, mut error: Value) -> Result<()> {
        let suppressed = self.0.get(ERROR);
        if !suppressed.is_hole() {
            let both = new_error(vm, Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal");
            super::error::add_suppression(vm, both, error, suppressed)?;
            error = both.into();
        }
        self.0.set(vm, ERROR, error);
        Ok(())
    }

    /// DisposeResources, as far as the next thing to await. The caller awaits that, gives a rejection to
    /// `add_error`, and calls again.
    pub fn dispose(self, vm: &mut Vm) -> Result<Option<Promise>> {
        while let Some(resource) = self.0.get(NEWEST).cast::<Store>() {
            let is = |hint: Hint| resource.get(1) == Value::int(hint as i32);
            if is(Hint::Sync) && self.take_owed_await(vm) {
                return promise::coerce(vm, Value::UNDEFINED).map(Some);
            }
            self.0.set(vm, NEWEST, resource.get(0));
            let (method, receiver, argument) = (resource.get(2), resource.get(3), resource.get(4));
            if method.is_undefined() {
                self.0.set(vm, NEEDS_AWAIT, Value::TRUE);
                continue;
            }
            let args: &[Value] = if argument.is_hole() { &[] } else { &[argument] };
            let mut result = vm.call(method, receiver, args);
            if is(Hint::Async) {
                result = result.and_then(|value| promise::coerce(vm, value)).map(Value::from);
            }
            let pending = match promise::caught(vm, result)? {
                Ok(value) if is(Hint::Async) => value,
                Ok(_) => Value::HOLE,
                Err(error) => self.add_error(vm, error).map(|()| Value::HOLE)?,
            };
            if !pending.is_hole() || is(Hint::AsyncFromSync) {
                self.0.set(vm, HAS_AWAITED, Value::TRUE);
                return Promise::of(pending).map_or_else(|| promise::coerce(vm, Value::UNDEFINED), Ok).map(Some);
            }
        }
        if self.take_owed_await(vm) {
            return promise::coerce(vm, Value::UNDEFINED).map(Some);
        }
        match self.0.get(ERROR) {
            Value::HOLE => Ok(None),
            error => Err(interpreter::rethrow(vm, error)),
        }
    }

    fn take_owed_await(self, vm: &mut Vm) -> bool {
        let is_owed = self.0.get(NEEDS_AWAIT) == Value::TRUE && self.0.get(HAS_AWAITED) == Value::FALSE;
        self.0.set(vm, NEEDS_AWAIT, Value::FALSE);
        is_owed
    }
}

impl From<Resources> for Value {
    fn from(resources: Resources) -> Value {
        resources.0.into()
    }
}

pub static DISPOSABLE_STACK: Spec = Spec::function(
    Shape::Constructor("DisposableStack", 0, construct::<false>, Intrinsic::DisposableStackPrototype),
    &[],
);

pub static DISPOSABLE_STACK_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::DisposableStack),
    Method("use", 1, use_resource::<false>),
    Method("dispose", 0, |vm, call| {
        take_resources::<false>(vm, call.this, "dispose")?.dispose(vm)?;
        Ok(Value::UNDEFINED)
    }),
    Method("adopt", 2, adopt::<false>),
    Method("defer", 1, defer::<false>),
    Method("move", 0, move_resources::<false>),
    Getter("disposed", is_disposed::<false>),
    Alias("@@dispose", "dispose"),
    tag("DisposableStack"),
]]);

pub static ASYNC_DISPOSABLE_STACK: Spec = Spec::function(
    Shape::Constructor("AsyncDisposableStack", 0, construct::<true>, Intrinsic::AsyncDisposableStackPrototype),
    &[],
);

pub static ASYNC_DISPOSABLE_STACK_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::AsyncDisposableStack),
    Method("use", 1, use_resource::<true>),
    SelfHosted("disposeAsync", 0, js!("asynchronous.js", disposeAsync)),
    Method("adopt", 2, adopt::<true>),
    Method("defer", 1, defer::<true>),
    Method("move", 0, move_resources::<true>),
    Getter("disposed", is_disposed::<true>),
    Alias("@@asyncDispose", "disposeAsync"),
    tag("AsyncDisposableStack"),
]]);

/// The class, prototype and hint of each sort of stack. Its one slot has its resources until it is disposed of.
const fn sort(is_async: bool) -> (Class, Intrinsic, Hint) {
    if is_async {
        (Class::AsyncDisposableStack, Intrinsic::AsyncDisposableStackPrototype, Hint::Async)
    } else {
        (Class::DisposableStack, Intrinsic::DisposableStackPrototype, Hint::Sync)
    }
}

fn new_stack<const ASYNC: bool>(vm: &mut Vm, new_target: Value, resources: Resources) -> Result<Value> {
    let (class, prototype, _) = sort(ASYNC);
    let stack = create_from(vm, new_target, class, prototype)?;
    stack.set_internal(vm, 0, resources);
    Ok(stack.into())
}

fn construct<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, &format!("{:?}", sort(ASYNC).0))?;
    let resources = Resources::new(vm);
    new_stack::<ASYNC>(vm, call.new_target, resources)
}

fn receiver<const ASYNC: bool>(vm: &mut Vm, this: Value, method: &str) -> Result<Gc<Object>> {
    let class = sort(ASYNC).0;
    let stack = this.as_object().filter(|object| object.class() == class);
    stack.ok_or_else(|| throw_incompatible(vm, &format!("{class:?}.prototype.{method}"), this))
}

fn open_resources<const ASYNC: bool>(vm: &mut Vm, this: Value, method: &str) -> Result<Resources> {
    Resources::of(receiver::<ASYNC>(vm, this, method)?.internal(0)).ok_or_else(|| {
        let class = sort(ASYNC).0;
        vm.throw_reference_error(format!(
            "Cannot call {class:?}.prototype.{method} on an already-disposed DisposableStack"
        ))
    })
}

/// Marks the stack as disposed of, and gives what is left in it.
pub(crate) fn take_resources<const ASYNC: bool>(vm: &mut Vm, this: Value, method: &str) -> Result<Resources> {
    let stack = receiver::<ASYNC>(vm, this, method)?;
    let resources = Resources::of(stack.internal(0)).unwrap_or_else(|| Resources::new(vm));
    stack.set_internal(vm, 0, Value::UNDEFINED);
    Ok(resources)
}

fn is_disposed<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(receiver::<ASYNC>(vm, call.this, "disposed")?.internal(0).is_undefined().into())
}

fn use_resource<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    open_resources::<ASYNC>(vm, call.this, "use")?.add(vm, call.arg(0), ASYNC)?;
    Ok(call.arg(0))
}

fn adopt<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let resources = open_resources::<ASYNC>(vm, call.this, "adopt")?;
    let on_dispose = require_callable(vm, call.arg(1))?;
    resources.push(vm, sort(ASYNC).2, on_dispose.into(), Value::UNDEFINED, call.arg(0));
    Ok(call.arg(0))
}

fn defer<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let resources = open_resources::<ASYNC>(vm, call.this, "defer")?;
    let on_dispose = require_callable(vm, call.arg(0))?;
    resources.push(vm, sort(ASYNC).2, on_dispose.into(), Value::UNDEFINED, Value::HOLE);
    Ok(Value::UNDEFINED)
}

fn move_resources<const ASYNC: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    open_resources::<ASYNC>(vm, call.this, "move")?;
    let resources = take_resources::<ASYNC>(vm, call.this, "move")?;
    new_stack::<ASYNC>(vm, Value::UNDEFINED, resources)
}
