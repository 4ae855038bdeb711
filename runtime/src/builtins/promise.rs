//! `Promise`. The methods that make closures or walk an iterable are in `promise.js`.

use super::support::{SPECIES, constructor, require_object, species_constructor, tag, throw_about, throw_incompatible};
use crate::builtins::prelude::*;
use crate::call::create_from;
use crate::error::new_error;
use crate::object::define_value;
use crate::promise::{self, Capability, Promise, new_literal};
use crate::realm::CommonMap;
use crate::realm::Member::{Method, PerSite, SelfHosted};
use crate::self_hosted::js;

pub static PROMISE: Spec = Spec::function(
    Shape::Constructor("Promise", 1, construct, Intrinsic::PromisePrototype),
    &[&[
        SelfHosted("all", 1, js!("promise.js", all)),
        SelfHosted("allSettled", 1, js!("promise.js", allSettled)),
        SelfHosted("any", 1, js!("promise.js", any)),
        Method("resolve", 1, resolve),
        Method("withResolvers", 0, |vm, call| with_resolvers(vm, call.this)),
        SelfHosted("race", 1, js!("promise.js", race)),
        Method("reject", 1, reject),
        Method("try", 1, attempt),
        SPECIES,
    ]],
);

pub static PROMISE_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Promise),
    Method("then", 2, then),
    PerSite("catch", 1, js!("promise.js", catchMethod)),
    SelfHosted("finally", 1, js!("promise.js", finallyMethod)),
    tag("Promise"),
]]);

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.new_target.is_undefined() {
        return Err(vm.throw_type_error("Promise constructor cannot be invoked without 'new'"));
    }
    let executor = call.arg(0);
    if !executor.is_callable() {
        return Err(throw_about(vm, "Promise resolver ", executor, " is not a function"));
    }
    let made = if call.new_target == call.callee.into() {
        promise::new(vm).object()
    } else {
        create_from(vm, call.new_target, Class::Promise, Intrinsic::PromisePrototype)?
    };
    let promise = Promise::of(made.into()).expect("it was made with this class");
    promise::call_with_resolvers(vm, promise, |vm, resolvers| vm.call(executor, Value::UNDEFINED, &resolvers))?;
    Ok(made.into())
}

fn then(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    match Promise::of(call.this) {
        Some(promise) => promise::then_by_species(vm, promise, call.arg(0), call.arg(1)),
        None => Err(throw_incompatible(vm, "Promise.prototype.then", call.this)),
    }
}

fn resolve(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_object(vm, call.this, "PromiseResolve")?;
    promise::coerce_with(vm, call.this, call.arg(0))
}

fn reject(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_object(vm, call.this, "PromiseReject")?;
    let capability = Capability::new(vm, call.this)?;
    capability.settle(vm, Err(call.arg(0)))?;
    Ok(capability.promise())
}

fn attempt(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_object(vm, call.this, "Promise.try")?;
    let capability = Capability::new(vm, call.this)?;
    let result = vm.call(call.arg(0), Value::UNDEFINED, call.args_from(1));
    let outcome = promise::caught(vm, result)?;
    capability.settle(vm, outcome)?;
    Ok(capability.promise())
}

/// NewPromiseCapability, as `{ promise, resolve, reject }`.
pub(crate) fn with_resolvers(vm: &mut Vm, constructor: Value) -> Result<Value> {
    let capability = Capability::new(vm, constructor)?;
    let [resolve, reject] = capability.functions();
    Ok(new_literal(vm, CommonMap::Resolvers, ["promise", "resolve", "reject"], [capability.promise(), resolve, reject]))
}

pub(crate) fn species(vm: &mut Vm, promise: Gc<Object>) -> Result<Value> {
    species_constructor(vm, promise, Intrinsic::Promise)
}

pub(crate) fn all_rejected(vm: &mut Vm, errors: Value) -> Result<Gc<Object>> {
    let error = new_error(vm, Intrinsic::AggregateErrorPrototype, "All promises were rejected");
    define_value(vm, error, "errors", errors, Attributes::HIDDEN)?;
    Ok(error)
}
