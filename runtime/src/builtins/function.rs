//! `Function`, its prototype, and the members that `arguments` objects start with.

use super::support::{constructor, throw_about};
use crate::builtins::prelude::*;
use crate::call::{bound_cell, prototype_from};
use crate::function::{self, Function, FunctionKind, state_context};
use crate::object::{
    self, Descriptor, define_property, define_value, get_own, get_own_property, get_prototype_of, set_prototype,
};
use crate::operators::{ordinary_has_instance, type_of};
use crate::realm::Member::{Custom, Link, Method};
use crate::runtime_functions::with_arguments;
use crate::string::{self, empty_string};

pub static FUNCTION: Spec =
    Spec::function(Shape::Constructor("Function", 1, function, Intrinsic::FunctionPrototype), &[]);

pub static FUNCTION_PROTOTYPE: Spec = Spec {
    shape: Shape::Function("", 0, |_, _| Ok(Value::UNDEFINED)),
    ..Spec::object(&[&[
        constructor(Intrinsic::Function),
        known(RuntimeFn::FunctionApply, &Method("apply", 2, apply)),
        known(RuntimeFn::FunctionBind, &Method("bind", 1, bind)),
        known(
            RuntimeFn::FunctionCall,
            &Method("call", 1, |vm, call| vm.call(call.this, call.arg(0), call.args_from(1))),
        ),
        Method("toString", 0, to_string),
        Custom(|vm, prototype| poison(vm, prototype, "arguments", true)),
        Custom(|vm, prototype| poison(vm, prototype, "caller", true)),
        known(
            RuntimeFn::FunctionHasInstance,
            &Method("@@hasInstance", 1, |vm, call| ordinary_has_instance(vm, call.this, call.arg(0)).map(Value::from)),
        ),
        Custom(|vm, prototype| {
            let fixed = Descriptor { writable: Some(false), configurable: Some(false), ..Descriptor::default() };
            define_property(vm, prototype, vm.names.symbol_has_instance, &fixed)
        }),
    ]])
};

pub static ARGUMENTS_MEMBERS: Spec = Spec::object(&[&[
    Custom(|vm, members| poison(vm, members, "callee", false)),
    Link("@@iterator", Intrinsic::ArrayValues, Attributes::HIDDEN),
]]);

pub static THROW_TYPE_ERROR: Spec = Spec::function(
    Shape::Function("", 0, throw_type_error),
    &[&[Custom(|vm, function| object::seal(vm, function, true))]],
);

fn poison(vm: &mut Vm, object: Gc<Object>, name: &str, configurable: bool) -> Result<()> {
    let thrower = vm.intrinsic(Intrinsic::ThrowTypeError);
    // It is frozen as its properties are made, which a script must not see happen.
    object::materialize(vm, thrower);
    let thrower = Some(thrower.into());
    let pair = Descriptor { get: thrower, set: thrower, configurable: Some(configurable), ..Descriptor::default() };
    define_property(vm, object, name, &pair)
}

fn throw_type_error(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let info = call.this.as_function().map(|function| function.info());
    Err(vm.throw_type_error(if info.is_some_and(|info| !info.strict && info.kind == FunctionKind::Normal) {
        crate::error::outside_subset("A function's 'caller' or 'arguments' property")
    } else {
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
         arguments objects for calls to them"
            .to_owned()
    }))
}

fn function(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    dynamic_function(vm, call, "function", Intrinsic::FunctionPrototype)
}

/// CreateDynamicFunction. The keyword is `function` or `function*`.
pub fn dynamic_function(vm: &mut Vm, call: &Call<'_>, keyword: &str, prototype: Intrinsic) -> Result<Value> {
    let function = crate::eval::compile_function(vm, keyword, call.args)?;
    let prototype = prototype_from(vm, call.new_target, prototype)?;
    set_prototype(vm, function.upcast(), Some(prototype))?;
    Ok(function.into())
}

fn apply(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = applied_function(vm, call.this)?;
    let apply = |vm: &mut Vm, args: &[Value]| vm.call(target, call.arg(0), args);
    if call.arg(1).is_nullish() { apply(vm, &[]) } else { with_arguments(vm, call.arg(1), apply) }
}

pub(super) fn applied_function(vm: &mut Vm, target: Value) -> Result<Gc<Function>> {
    target.as_function().ok_or_else(|| {
        let kind = match type_of(vm, target).to_string() {
            _ if target.is_nullish() => format!("{target:?}"),
            _ if target.is_object() => "an object".to_owned(),
            kind => format!("a {kind}"),
        };
        throw_about(
            vm,
            "Function.prototype.apply was called on ",
            target,
            &format!(", which is {kind} and not a function"),
        )
    })
}

fn bind(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = call.this.as_function().ok_or_else(|| vm.throw_type_error("Bind must be called on a function"))?;
    let mut state = smallvec::SmallVec::<[Value; 6]>::from_slice(&[call.this, call.arg(0)]);
    state.extend_from_slice(call.args_from(1));
    let (cell, context) = (bound_cell(vm, target.info().kind), state_context(vm, &state));
    let bound = function::new_closure(vm, cell, context).upcast();
    if target.prototype() == bound.prototype() && is_as_declared(vm, target) {
        return Ok(bound.into());
    }
    let (target, mut length) = (target.upcast(), 0.0);
    let prototype = get_prototype_of(vm, target)?;
    if get_own_property(vm, target, vm.names.length)?.is_some()
        && let Some(declared) = object::get(vm, target, vm.names.length)?.as_number()
    {
        length = (declared.trunc() - call.args_from(1).len() as f64).max(0.0) + 0.0;
    }
    let name = object::get(vm, target, vm.names.name)?.as_string().unwrap_or(empty_string(vm));
    let prefix = string::intern(vm, "bound ");
    let name = string::concat(vm, prefix, name)?;
    // Detached from its target, it does not walk a chain of bound functions for first values that are replaced.
    context.set(vm, 0, Value::UNDEFINED);
    define_value(vm, bound, vm.names.length, Value::number(length), Attributes::CONFIGURABLE)?;
    define_value(vm, bound, vm.names.name, name, Attributes::CONFIGURABLE)?;
    context.set(vm, 0, call.this);
    set_prototype(vm, bound, prototype).map(|()| bound.into())
}

/// Whether a function has the `length` and `name` that it started with, so that a bound one can make its own later.
pub fn is_as_declared(vm: &mut Vm, function: Gc<Function>) -> bool {
    let info = function.info();
    let has =
        |vm: &mut Vm, key: Key, first: Value| get_own(vm, function.upcast(), key).is_some_and(|own| own.value == first);
    function.map().is_lazy
        || (!info.is_bound
            && has(vm, vm.names.length, i32::from(info.length).into())
            && has(vm, vm.names.name, info.name.into()))
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(info) = call.this.as_function().map(|function| function.info()) else {
        return Err(vm.throw_type_error("Function.prototype.toString requires that 'this' be a Function"));
    };
    Ok(match info.script.and_then(|script| script.source.exact_units(info.span.start..info.span.end)) {
        Some(units) => string::string_from_units(vm, Units::Utf16(&units)).into(),
        None => new_string(vm, &info.source_text()).into(),
    })
}
