//! The error constructors and their prototypes.

use super::error_stack::{CAPTURE_STACK_TRACE, PREPARE_STACK_TRACE, read_stack, write_stack};
use super::support::{constructor, throw_incompatible};
use crate::builtins::iteration::append_spread;
use crate::builtins::prelude::*;
use crate::call::create_from;
use crate::error::{DEFAULT_STACK_LIMIT, add_hidden, initialize_stack};
use crate::object::{self, create_data_property, define_value, has_property};
use crate::realm::Member::{Accessor, Custom, Method, Text};
use crate::string;

pub static ERROR: Spec = Spec::function(
    Shape::Constructor("Error", 1, error, Intrinsic::ErrorPrototype),
    &[&[
        CAPTURE_STACK_TRACE,
        Method("isError", 1, |_, call| Ok(call.arg(0).as_object().is_some_and(|it| it.class() == Class::Error).into())),
        Custom(|vm, error| create_data_property(vm, error, "stackTraceLimit", DEFAULT_STACK_LIMIT)),
        PREPARE_STACK_TRACE,
    ]],
);

pub static ERROR_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Error),
    Text("name", "Error", Attributes::HIDDEN),
    Text("message", "", Attributes::HIDDEN),
    Method("toString", 0, |vm, call| match call.this.as_object() {
        Some(error) => error_to_string(vm, error).map(Value::from),
        None => Err(throw_incompatible(vm, "Error.prototype.toString", call.this)),
    }),
]]);

/// Holds the accessor that is every error's own `stack`.
pub static ERROR_MEMBERS: Spec = Spec::object(&[&[Accessor("stack", read_stack, write_stack)]]);

macro_rules! derived_errors {
    ($($name:literal $length:literal: $constructor:ident $prototype:ident;)*) => {
        pub fn spec_of(which: Intrinsic) -> Option<&'static Spec> {
            match which {
                $(Intrinsic::$constructor => Some(&const { Spec {
                    parent: Some(Intrinsic::Error),
                    shape: Shape::Constructor($name, $length, error, Intrinsic::$prototype),
                    members: &[],
                } }),
                Intrinsic::$prototype => Some(&const { Spec {
                    parent: Some(Intrinsic::ErrorPrototype),
                    members: &[&[
                        constructor(Intrinsic::$constructor),
                        Text("name", $name, Attributes::HIDDEN),
                        Text("message", "", Attributes::HIDDEN),
                    ]],
                    ..Spec::object(&[])
                } }),)*
                _ => None,
            }
        }
    };
}

derived_errors! {
    "AggregateError" 2: AggregateError AggregateErrorPrototype;
    "EvalError" 1: EvalError EvalErrorPrototype;
    "RangeError" 1: RangeError RangeErrorPrototype;
    "ReferenceError" 1: ReferenceError ReferenceErrorPrototype;
    "SuppressedError" 3: SuppressedError SuppressedErrorPrototype;
    "SyntaxError" 1: SyntaxError SyntaxErrorPrototype;
    "TypeError" 1: TypeError TypeErrorPrototype;
    "URIError" 1: UriError UriErrorPrototype;
}

/// The body of every error constructor.
fn error(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(&Shape::Constructor(.., prototype)) = call.callee.info().builtin.map(|id| &Vm::spec_of(id.owner).shape)
    else {
        unreachable!("only error constructors have this body")
    };
    let (message, options) = match prototype {
        Intrinsic::AggregateErrorPrototype => (call.arg(1), call.arg(2)),
        Intrinsic::SuppressedErrorPrototype => (call.arg(2), Value::UNDEFINED),
        _ => (call.arg(0), call.arg(1)),
    };
    let error = create_from(vm, call.new_target, Class::Error, prototype)?;
    let subclass = call.new_target.as_function().filter(|target| !target.info().is_builtin());
    initialize_stack(vm, error, subclass);
    if !message.is_undefined() {
        let message = to_string(vm, message)?;
        add_hidden(vm, error, vm.names.message, message.into());
    }
    if let Some(options) = options.as_object()
        && has_property(vm, options, vm.names.cause)?
    {
        let cause = object::get(vm, options, vm.names.cause)?;
        add_hidden(vm, error, vm.names.cause, cause);
    }
    if prototype == Intrinsic::SuppressedErrorPrototype {
        add_suppression(vm, error, call.arg(0), call.arg(1))?;
    }
    if prototype == Intrinsic::AggregateErrorPrototype {
        let errors = object::new_array(vm, &[]);
        append_spread(vm, errors, call.arg(0), Value::UNDEFINED)?;
        define_value(vm, error, "errors", errors, Attributes::HIDDEN)?;
    }
    Ok(error.into())
}

/// The two properties of a `SuppressedError`.
pub(super) fn add_suppression(vm: &mut Vm, both: Gc<Object>, error: Value, suppressed: Value) -> Result<()> {
    define_value(vm, both, "error", error, Attributes::HIDDEN)?;
    define_value(vm, both, "suppressed", suppressed, Attributes::HIDDEN)
}

/// `Error.prototype.toString`.
pub fn error_to_string(vm: &mut Vm, error: Gc<Object>) -> Result<Gc<JsString>> {
    let keys = (vm.names.name, vm.names.message);
    let mut part = |key: Key, default: &str| match object::get(vm, error, key)? {
        Value::UNDEFINED => Ok(string::intern(vm, default)),
        value => to_string(vm, value),
    };
    let (name, message) = (part(keys.0, "Error")?, part(keys.1, "")?);
    let separator = string::intern(vm, if name.is_empty() || message.is_empty() { "" } else { ": " });
    let head = string::concat(vm, name, separator)?;
    string::concat(vm, head, message)
}
