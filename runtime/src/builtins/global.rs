//! The global object's members.

use super::{binary, global_functions};
use crate::builtins::prelude::*;
use crate::object::define_value;
use crate::realm::Member::{self, Constant, Custom, Link, Method};
use crate::script::{Source, SourceKind};

pub static GLOBAL_MEMBERS: Spec = Spec::object(&[MEMBERS, global_functions::MEMBERS, binary::typed_array::GLOBALS]);

const MEMBERS: &[Member] = &[
    Custom(|vm, global| define_value(vm, global, "globalThis", global, Attributes::HIDDEN)),
    Custom(|vm, global| define_value(vm, global, vm.names.undefined, Value::UNDEFINED, Attributes::NONE)),
    Constant("NaN", f64::NAN),
    Constant("Infinity", f64::INFINITY),
    Method("eval", 1, eval),
    global("Object", Intrinsic::Object),
    global("Function", Intrinsic::Function),
    global("Array", Intrinsic::Array),
    global("Boolean", Intrinsic::Boolean),
    global("Symbol", Intrinsic::Symbol),
    global("Error", Intrinsic::Error),
    global("AggregateError", Intrinsic::AggregateError),
    global("EvalError", Intrinsic::EvalError),
    global("RangeError", Intrinsic::RangeError),
    global("ReferenceError", Intrinsic::ReferenceError),
    global("SyntaxError", Intrinsic::SyntaxError),
    global("TypeError", Intrinsic::TypeError),
    global("URIError", Intrinsic::UriError),
    global("SuppressedError", Intrinsic::SuppressedError),
    global("Promise", Intrinsic::Promise),
    global("DisposableStack", Intrinsic::DisposableStack),
    global("AsyncDisposableStack", Intrinsic::AsyncDisposableStack),
    global("WeakRef", Intrinsic::WeakRef),
    global("FinalizationRegistry", Intrinsic::FinalizationRegistry),
    global("Map", Intrinsic::Map),
    global("Set", Intrinsic::Set),
    global("WeakMap", Intrinsic::WeakMap),
    global("WeakSet", Intrinsic::WeakSet),
    global("Proxy", Intrinsic::Proxy),
    global("Reflect", Intrinsic::Reflect),
    global("Iterator", Intrinsic::Iterator),
    global("Number", Intrinsic::Number),
    global("BigInt", Intrinsic::BigInt),
    global("String", Intrinsic::String),
    global("RegExp", Intrinsic::RegExp),
    global("Date", Intrinsic::Date),
    global("Math", Intrinsic::Math),
    global("JSON", Intrinsic::Json),
    global("ArrayBuffer", Intrinsic::ArrayBuffer),
    global("DataView", Intrinsic::DataView),
];

pub static HOST_MEMBERS: Spec = Spec::object(&[]);

pub(super) const fn global(name: &'static str, which: Intrinsic) -> Member {
    Link(name, which, Attributes::HIDDEN)
}

/// Only indirect calls get here.
fn eval(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(text) = call.arg(0).as_string() else { return Ok(call.arg(0)) };
    let source = Source::from_string(vm, text)?;
    vm.evaluate(source, SourceKind::IndirectEval)
}
