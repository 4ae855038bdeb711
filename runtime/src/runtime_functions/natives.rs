//! What `--allow-natives-syntax` offers: steering the tiers, and looking at maps.
//!
//! Scripts choose the arguments, so nothing here trusts their number or type.

use std::io::Write;

use crate::builtins::prelude::*;
use crate::call::require_callable;
use crate::interpreter;
use crate::object::{ElementsKind, Map};
use crate::tier::TierRequest;

fn arg(args: &[Value], index: usize) -> Value {
    args.get(index).copied().unwrap_or(Value::UNDEFINED)
}

fn request(vm: &mut Vm, request: TierRequest, args: &[Value]) -> Result<bool> {
    let function = require_callable(vm, arg(args, 0))?;
    interpreter::prepare(vm, function.cell)?;
    Ok(function.cell.feedback.get().is_some() && vm.tiers.clone().request(vm, request, function))
}

pub fn prepare_function(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let function = require_callable(vm, arg(args, 0))?;
    interpreter::prepare(vm, function.cell).map(|()| Value::UNDEFINED)
}

pub fn optimize_on_next_call(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::OptimizeOnNextCall, args).map(|_| Value::UNDEFINED)
}

pub fn optimize_osr(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::OptimizeOsr, args).map(|_| Value::UNDEFINED)
}

pub fn deoptimize_function(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::Deoptimize, args).map(|_| Value::UNDEFINED)
}

pub fn never_optimize(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::NeverOptimize, args).map(|_| Value::UNDEFINED)
}

pub fn clear_feedback(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    if let Some(feedback) = require_callable(vm, arg(args, 0))?.cell.feedback.get() {
        feedback.clear();
    }
    Ok(Value::UNDEFINED)
}

pub fn is_optimized(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::IsOptimized, args).map(Value::from)
}

pub fn is_draft(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    request(vm, TierRequest::IsDraft, args).map(Value::from)
}

fn map_of(args: &[Value], index: usize) -> Option<Gc<Map>> {
    arg(args, index).as_object().map(|object| object.map())
}

macro_rules! kind_tests {
    ($($name:ident $test:expr;)*) => {$(
        pub fn $name(_: &mut Vm, args: &[Value]) -> Result<Value> {
            Ok(map_of(args, 0).map(|map| map.elements_kind).is_some_and($test).into())
        }
    )*};
}

kind_tests! {
    has_smi_elements ElementsKind::is_smi;
    has_double_elements ElementsKind::is_double;
    has_object_elements ElementsKind::is_object;
    has_holey_elements ElementsKind::is_holey;
    has_dictionary_elements |kind| kind == ElementsKind::Dictionary;
}

pub fn have_same_map(_: &mut Vm, args: &[Value]) -> Result<Value> {
    Ok((map_of(args, 0).is_some() && map_of(args, 0) == map_of(args, 1)).into())
}

/// Shows a value and its map on stderr, and returns it.
pub fn debug_print(_: &mut Vm, args: &[Value]) -> Result<Value> {
    let mut text = format!("DebugPrint: {:?}\n", arg(args, 0));
    if let Some(map) = map_of(args, 0) {
        let mode = if map.is_dictionary { "dictionary" } else { "fast" };
        text += &format!("  map {:#x}, {mode} properties, {:?} elements\n", map.id(), map.elements_kind);
        for (property, index) in map.properties().into_iter().zip(0..) {
            let constness = if property.field.is_constant() { "const" } else { "mutable" };
            let (representation, location) = (property.field.representation(), map.location(index));
            text += &format!("  {}: {constness} {representation:?} at {location:?}\n", property.key);
        }
    }
    let _ = std::io::stderr().write_all(text.as_bytes());
    Ok(arg(args, 0))
}
