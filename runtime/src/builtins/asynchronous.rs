//! The constructors and prototypes of async functions, async generators and async iterators.

use super::function::dynamic_function;
use super::support::{return_this, tag, throw_incompatible};
use crate::builtins::prelude::*;
use crate::promise;
use crate::promise::async_generator::AsyncGenerator;
use crate::promise::coroutine::Mode;
use crate::realm::Member::{Link, Method, PerSite, SelfHosted};
use crate::self_hosted::js;

pub static ASYNC_FUNCTION: Spec = Spec {
    parent: Some(Intrinsic::Function),
    shape: Shape::Constructor("AsyncFunction", 1, async_function, Intrinsic::AsyncFunctionPrototype),
    members: &[],
};

pub static ASYNC_FUNCTION_PROTOTYPE: Spec = Spec::function(
    Shape::Object(Class::Object),
    &[&[Link("constructor", Intrinsic::AsyncFunction, Attributes::CONFIGURABLE), tag("AsyncFunction")]],
);

pub static ASYNC_GENERATOR_FUNCTION: Spec = Spec {
    parent: Some(Intrinsic::Function),
    shape: Shape::Constructor(
        "AsyncGeneratorFunction",
        1,
        async_generator_function,
        Intrinsic::AsyncGeneratorFunctionPrototype,
    ),
    members: &[],
};

pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Spec = Spec::function(
    Shape::Object(Class::Object),
    &[&[
        Link("prototype", Intrinsic::AsyncGeneratorPrototype, Attributes::CONFIGURABLE),
        Link("constructor", Intrinsic::AsyncGeneratorFunction, Attributes::CONFIGURABLE),
        tag("AsyncGeneratorFunction"),
    ]],
);

pub static ASYNC_GENERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::AsyncIteratorPrototype),
    ..Spec::object(&[&[
        Link("constructor", Intrinsic::AsyncGeneratorFunctionPrototype, Attributes::CONFIGURABLE),
        Method("next", 1, |vm, call| request(vm, call, Mode::Next)),
        Method("return", 1, |vm, call| request(vm, call, Mode::Return)),
        Method("throw", 1, |vm, call| request(vm, call, Mode::Throw)),
        tag("AsyncGenerator"),
    ]])
};

pub static ASYNC_ITERATOR_PROTOTYPE: Spec = Spec::object(&[&[
    Method("@@asyncIterator", 0, return_this),
    SelfHosted("@@asyncDispose", 0, js!("asynchronous.js", disposeIterator)),
]]);

/// For a synchronous iterator in `for await` or `yield*`. Scripts never get hold of one.
pub static ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE: Spec = Spec::object(&[&[
    PerSite("next", 1, js!("asynchronous.js", nextFromSync)),
    SelfHosted("return", 1, js!("asynchronous.js", returnFromSync)),
    SelfHosted("throw", 1, js!("asynchronous.js", throwFromSync)),
]]);

fn async_function(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    dynamic_function(vm, call, "async function", Intrinsic::AsyncFunctionPrototype)
}

fn async_generator_function(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    dynamic_function(vm, call, "async function*", Intrinsic::AsyncGeneratorFunctionPrototype)
}

fn request(vm: &mut Vm, call: &Call<'_>, mode: Mode) -> Result<Value> {
    if let Some(generator) = AsyncGenerator::of(call.this) {
        return generator.request(vm, mode, call.arg(0)).map(Value::from);
    }
    let rejected = promise::new(vm);
    let thrown = throw_incompatible(vm, &format!("[AsyncGenerator].prototype.{}", call.callee.info().name), call.this);
    promise::settle(vm, rejected, Err(thrown))?;
    Ok(rejected.into())
}
