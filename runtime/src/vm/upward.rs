//! Everything that a floor of the runtime needs from a floor above it.
//!
//! The language is circular: storing into an array converts a value, which may call a function. Those
//! calls go through `Vm`, and are all listed here. Code on a higher floor calls the function itself.

use super::{Result, Vm};
use crate::bigint::BigInt;
use crate::call::{self, Entry};
use crate::context::Context;
use crate::function::{FeedbackCell, Function};
use crate::heap::{Gc, Kind, KindTracer, Tracer};
use crate::intrinsic::Intrinsic;
use crate::key::Key;
use crate::object::{Accessor, Map, Object};
use crate::realm::{self, Spec};
/// The lower floors hold and compare the ids of runtime functions, and the interpreter calls them.
pub use crate::runtime_functions::RuntimeFn;
use crate::string::JsString;
use crate::value::Value;
use crate::{builtins, conversions, describe, interpreter, operators, tracers};

// The conversions convert their argument, not the engine, and keep the standard's names.
#[allow(clippy::wrong_self_convention)]
impl Vm {
    pub(crate) const TRACERS: &[KindTracer; Kind::COUNT] = &tracers::TRACERS;
    pub(crate) const INTERPRETER_ENTRY: Entry = interpreter::interpreter_entry;

    pub(crate) fn spec_of(which: Intrinsic) -> &'static Spec {
        builtins::spec_of(which)
    }

    pub(crate) fn ensure_bytecode(&mut self, cell: Gc<FeedbackCell>) -> Result<()> {
        interpreter::ensure_bytecode(self, cell)
    }

    pub(crate) fn species_constructor(&mut self, object: Gc<Object>, default: Intrinsic) -> Result<Value> {
        builtins::support::species_constructor(self, object, default)
    }

    /// Runs once all that is strongly reachable is marked.
    pub(crate) fn settle_weak(&mut self, tracer: &mut Tracer) {
        tracers::settle_weak_tables(tracer);
    }

    pub(crate) fn blame_source(&mut self, location: crate::script::Location) {
        interpreter::blame_source(self, location);
    }

    /// An intrinsic of the current realm.
    #[inline]
    pub fn intrinsic(&mut self, which: Intrinsic) -> Gc<Object> {
        realm::intrinsic_of(self, self.realm, which)
    }

    #[inline]
    pub(crate) fn empty_object_map(&mut self) -> Gc<Map> {
        realm::literal_map(self, self.realm, 0)
    }

    pub(crate) fn prototype_of_primitive(&mut self, value: Value) -> Option<Gc<Object>> {
        let (_, prototype) = conversions::wrapper_of(value)?;
        Some(self.intrinsic(prototype))
    }

    /// The parameter behind an element of a sloppy `arguments`. The pair holds its context and its slot.
    pub(crate) fn parameter(&self, pair: Gc<Accessor>) -> Option<Value> {
        Some(pair.getter.cast::<Context>()?.get(pair.setter.as_int()? as u32))
    }

    pub(crate) fn set_parameter(&mut self, pair: Gc<Accessor>, value: Value) {
        if let (Some(context), Some(slot)) = (pair.getter.cast::<Context>(), pair.setter.as_int()) {
            context.set(self, slot as u32, value);
        }
    }

    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: Value, args: &[Value]) -> Result<Value> {
        let callee = call::require_callable(self, callee.into())?;
        call::invoke(self, callee, this, args, Value::UNDEFINED)
    }

    #[inline]
    pub fn describe(&mut self, value: Value) -> String {
        describe::describe(self, value)
    }

    #[inline]
    pub(crate) fn require_callable(&mut self, value: Value) -> Result<Gc<Function>> {
        call::require_callable(self, value)
    }

    #[inline]
    pub(crate) fn to_number(&mut self, value: Value) -> Result<f64> {
        conversions::to_number(self, value)
    }

    #[inline]
    pub(crate) fn to_bigint(&mut self, value: Value) -> Result<Gc<BigInt>> {
        conversions::to_bigint(self, value)
    }

    #[inline]
    pub(crate) fn to_uint32(&mut self, value: Value) -> Result<u32> {
        conversions::to_uint32(self, value)
    }

    #[inline]
    pub(crate) fn to_object(&mut self, value: Value) -> Result<Gc<Object>> {
        conversions::to_object(self, value)
    }

    #[inline]
    pub(crate) fn number_to_string(&mut self, number: f64) -> Gc<JsString> {
        conversions::number_to_string(self, number)
    }

    #[inline]
    pub(crate) fn same_value(&mut self, a: Value, b: Value) -> bool {
        operators::same_value(self, a, b)
    }

    #[inline]
    pub(crate) fn type_of(&mut self, value: Value) -> Gc<JsString> {
        operators::type_of(self, value)
    }

    #[inline]
    pub(crate) fn populate(&mut self, object: Gc<Object>, intrinsic: Option<Intrinsic>) {
        realm::populate(self, object, intrinsic)
    }

    #[inline]
    pub(crate) fn get_named(&mut self, object: Value, key: Key, receiver: Value) -> Result<Value> {
        interpreter::get_named(self, object, key, receiver)
    }

    #[inline]
    pub(crate) fn in_activation(&mut self, call: impl FnOnce() -> Value) -> Value {
        interpreter::in_activation(self, call)
    }
}
