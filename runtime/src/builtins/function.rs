//! `Function`, its prototype, and the members that `arguments` objects start with.

use super::support::constructor;
use crate::call::{Call, call_bound};
use crate::function::{Body, Function, FunctionInfo, FunctionKind};
use crate::heap::{Gc, ValueList};
use crate::object::{Attributes, Descriptor, Object};
use crate::realm::Member::{Custom, Link, Method};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::script::Source;
use crate::string::MAX_STRING_LENGTH;
use crate::tier::SourceKind;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static FUNCTION: Spec =
    Spec::function(Shape::Constructor("Function", 1, function, Intrinsic::FunctionPrototype), &[]);

pub static FUNCTION_PROTOTYPE: Spec = Spec {
    shape: Shape::Function("", 0, |_, _| Ok(Value::UNDEFINED)),
    ..Spec::object(&[&[
        constructor(Intrinsic::Function),
        Method("apply", 2, apply),
        Method("bind", 1, bind),
        Method("call", 1, |vm, call| vm.call(call.this, call.arg(0), call.args_from(1))),
        Method("toString", 0, to_string),
        Custom(|vm, prototype| poison(vm, prototype, "arguments", true)),
        Custom(|vm, prototype| poison(vm, prototype, "caller", true)),
        Method("@@hasInstance", 1, |vm, call| vm.ordinary_has_instance(call.this, call.arg(0)).map(Value::from)),
        Custom(|vm, prototype| {
            let fixed = Descriptor { writable: Some(false), configurable: Some(false), ..Descriptor::default() };
            vm.define_property(prototype, vm.names.symbol_has_instance, &fixed)
        }),
    ]])
};

pub static ARGUMENTS_MEMBERS: Spec = Spec::object(&[&[
    Custom(|vm, members| poison(vm, members, "callee", false)),
    Link("@@iterator", Intrinsic::ArrayValues, Attributes::HIDDEN),
]]);

pub static THROW_TYPE_ERROR: Spec =
    Spec::function(Shape::Function("", 0, throw_type_error), &[&[Custom(|vm, function| vm.seal(function, true))]]);

fn poison(vm: &mut Vm, object: Gc<Object>, name: &str, configurable: bool) -> Result<()> {
    let thrower = vm.intrinsic(Intrinsic::ThrowTypeError);
    // It is frozen as its properties are made, which a script must not see happen.
    vm.materialize(thrower);
    let thrower = Some(thrower.into());
    let pair = Descriptor { get: thrower, set: thrower, configurable: Some(configurable), ..Descriptor::default() };
    vm.define_property(object, name, &pair)
}

fn throw_type_error(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let info = call.this.as_function().map(|function| function.info());
    Err(vm.throw_type_error(if info.is_some_and(|info| !info.strict && info.kind == FunctionKind::Normal) {
        "The 'caller' and 'arguments' properties of functions are outside the subset that fanjet supports"
    } else {
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
         arguments objects for calls to them"
    }))
}

fn function(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    dynamic_function(vm, call, "function", Intrinsic::FunctionPrototype)
}

/// CreateDynamicFunction. The keyword is `function` or `function*`.
pub fn dynamic_function(vm: &mut Vm, call: &Call<'_>, keyword: &str, prototype: Intrinsic) -> Result<Value> {
    let (mut parts, mut length) = (Vec::new(), 0);
    for &part in call.args {
        let part = vm.to_string(part)?;
        length += part.len();
        if length > MAX_STRING_LENGTH {
            return Err(vm.throw_string_too_long());
        }
        parts.push(part.to_string());
    }
    let body = parts.pop().unwrap_or_default();
    let head = format!("({keyword} anonymous({}\n) ", parts.join(","));
    let source = Source::new("<anonymous>", format!("{head}{{\n{body}\n}})"));
    let function = vm.compile(source, SourceKind::Dynamic { body_start: head.len() as u32 })?;
    let prototype = vm.prototype_from(call.new_target, prototype)?;
    vm.require_set_prototype(function.upcast(), Some(prototype))?;
    Ok(function.into())
}

fn apply(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = applied_function(vm, call.this)?;
    let args = if call.arg(1).is_nullish() { ValueList::new() } else { vm.argument_list(call.arg(1))? };
    vm.call(target, call.arg(0), &args)
}

pub(super) fn applied_function(vm: &mut Vm, target: Value) -> Result<Gc<Function>> {
    target.as_function().ok_or_else(|| {
        let kind = match vm.type_of(target).to_string() {
            _ if target.is_nullish() => format!("{target:?}"),
            _ if target.is_object() => "an object".to_owned(),
            kind => format!("a {kind}"),
        };
        vm.throw_about(
            "Function.prototype.apply was called on ",
            target,
            &format!(", which is {kind} and not a function"),
        )
    })
}

fn bind(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = call.this.as_function().ok_or_else(|| vm.throw_type_error("Bind must be called on a function"))?;
    let (leading, prototype) = (call.args_from(1), target.prototype());
    let mut length = 0.0;
    if vm.get_own(target.upcast(), vm.names.length).is_some()
        && let Some(declared) = vm.get(target.upcast(), vm.names.length)?.as_number()
    {
        length = (declared.trunc() - leading.len() as f64).max(0.0) + 0.0;
    }
    let name = vm.get(target.upcast(), vm.names.name)?.as_string().unwrap_or(vm.empty_string());
    let prefix = vm.intern("bound ");
    let name = vm.concat(prefix, name)?;

    let kind = if call.this.is_constructor() { FunctionKind::NativeConstructor } else { FunctionKind::Method };
    let info = FunctionInfo::new(name, Body::Native(call_bound));
    let info = vm.alloc_owned(FunctionInfo { kind, length: length as u16, is_bound: true, ..info });
    let mut state = smallvec::SmallVec::<[Value; 6]>::from_slice(&[call.this, call.arg(0)]);
    state.extend_from_slice(leading);
    let context = vm.state_context(&state);
    let bound = vm.instantiate(info, context).upcast();
    if length > u16::MAX.into() {
        vm.define_value(bound, vm.names.length, length, Attributes::CONFIGURABLE)?;
    }
    vm.require_set_prototype(bound, prototype).map(|()| bound.into())
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    match call.this.as_function() {
        Some(function) => Ok(vm.new_string(&function.info().source_text()).into()),
        None => Err(vm.throw_type_error("Function.prototype.toString requires that 'this' be a Function")),
    }
}
