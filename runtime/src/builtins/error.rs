//! The error constructors and their prototypes.

use super::support::constructor;
use crate::call::Call;
use crate::error::{DEFAULT_STACK_LIMIT, read_stack, write_stack};
use crate::heap::Gc;
use crate::key::Key;
use crate::object::{Attributes, Class, Object};
use crate::realm::Member::{Accessor, Custom, Method, Text};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::string::JsString;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static ERROR: Spec = Spec::function(
    Shape::Constructor("Error", 1, error, Intrinsic::ErrorPrototype),
    &[&[
        Method("captureStackTrace", 2, capture_stack_trace),
        Method("isError", 1, |_, call| Ok(call.arg(0).as_object().is_some_and(|it| it.class() == Class::Error).into())),
        Custom(|vm, error| vm.create_data_property(error, "stackTraceLimit", DEFAULT_STACK_LIMIT)),
    ]],
);

pub static ERROR_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Error),
    Text("name", "Error", Attributes::HIDDEN),
    Text("message", "", Attributes::HIDDEN),
    Method("toString", 0, |vm, call| match call.this.as_object() {
        Some(error) => vm.error_to_string(error).map(Value::from),
        None => Err(vm.throw_incompatible("Error.prototype.toString", call.this)),
    }),
]]);

/// Holds the accessor that is every error's own `stack`.
pub static ERROR_MEMBERS: Spec = Spec::object(&[&[Accessor("stack", read_stack, write_stack)]]);

macro_rules! derived_errors {
    ($($name:literal $length:literal: $spec:ident $constructor:ident, $prototype_spec:ident $prototype:ident;)*) => {$(
        pub static $spec: Spec = Spec {
            parent: Some(Intrinsic::Error),
            shape: Shape::Constructor($name, $length, error, Intrinsic::$prototype),
            members: &[],
        };

        pub static $prototype_spec: Spec = Spec {
            parent: Some(Intrinsic::ErrorPrototype),
            ..Spec::object(&[&[
                constructor(Intrinsic::$constructor),
                Text("name", $name, Attributes::HIDDEN),
                Text("message", "", Attributes::HIDDEN),
            ]])
        };
    )*};
}

derived_errors! {
    "AggregateError" 2: AGGREGATE_ERROR AggregateError, AGGREGATE_ERROR_PROTOTYPE AggregateErrorPrototype;
    "EvalError" 1: EVAL_ERROR EvalError, EVAL_ERROR_PROTOTYPE EvalErrorPrototype;
    "RangeError" 1: RANGE_ERROR RangeError, RANGE_ERROR_PROTOTYPE RangeErrorPrototype;
    "ReferenceError" 1: REFERENCE_ERROR ReferenceError, REFERENCE_ERROR_PROTOTYPE ReferenceErrorPrototype;
    "SyntaxError" 1: SYNTAX_ERROR SyntaxError, SYNTAX_ERROR_PROTOTYPE SyntaxErrorPrototype;
    "TypeError" 1: TYPE_ERROR TypeError, TYPE_ERROR_PROTOTYPE TypeErrorPrototype;
    "URIError" 1: URI_ERROR UriError, URI_ERROR_PROTOTYPE UriErrorPrototype;
}

/// The body of every error constructor.
fn error(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(&Shape::Constructor(.., prototype)) = call.callee.info().builtin.map(|id| &id.owner.spec().shape) else {
        unreachable!("only error constructors have this body")
    };
    let is_aggregate = prototype == Intrinsic::AggregateErrorPrototype;
    let (message, options) = if is_aggregate { (call.arg(1), call.arg(2)) } else { (call.arg(0), call.arg(1)) };
    let error = vm.create_from(call.new_target, Class::Error, prototype)?;
    let subclass = call.new_target.as_function().filter(|target| !target.info().is_builtin());
    vm.initialize_stack(error, subclass);
    if !message.is_undefined() {
        let message = vm.to_string(message)?;
        vm.add_hidden(error, vm.names.message, message.into());
    }
    if let Some(options) = options.as_object().filter(|&options| vm.has_property(options, vm.names.cause)) {
        let cause = vm.get(options, vm.names.cause)?;
        vm.add_hidden(error, vm.names.cause, cause);
    }
    if is_aggregate {
        let errors = vm.iterable_to_array(call.arg(0))?;
        vm.define_value(error, "errors", errors, Attributes::HIDDEN)?;
    }
    Ok(error.into())
}

fn capture_stack_trace(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let target = call.arg(0).as_object().ok_or_else(|| vm.throw_about("Invalid argument ", call.arg(0), ""))?;
    vm.replace_stack(target, call.arg(1).as_function()).map(|()| Value::UNDEFINED)
}

impl Vm {
    /// `Error.prototype.toString`.
    pub fn error_to_string(&mut self, error: Gc<Object>) -> Result<Gc<JsString>> {
        let keys = (self.names.name, self.names.message);
        let mut part = |key: Key, default: &str| match self.get(error, key)? {
            Value::UNDEFINED => Ok(self.intern(default)),
            value => self.to_string(value),
        };
        let (name, message) = (part(keys.0, "Error")?, part(keys.1, "")?);
        let separator = self.intern(if name.is_empty() || message.is_empty() { "" } else { ": " });
        let head = self.concat(name, separator)?;
        self.concat(head, message)
    }
}
