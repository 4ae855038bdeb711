//! An error's `stack`: its text, `Error.prepareStackTrace`, and the call sites that this is given.

use std::cell::Cell;

use super::error::error_to_string;
use super::iteration::iterate;
use super::support::{is_builtin, throw_about};
use crate::builtins::prelude::*;
use crate::error::{replace_stack, stack_holder};
use crate::function::Function;
use crate::heap::{Trace, Tracer, alloc_owned};
use crate::object::{self, array_push, get_own, new_array};
use crate::proxy;
use crate::realm::Member::Method;
use crate::realm::{Record, new_record};
use crate::script::LineColumn;
use crate::stack_trace::StackFrame;
use crate::string::StringBuilder;
use crate::symbol::internal_symbol;
use crate::vm::Extension;

pub(super) const CAPTURE_STACK_TRACE: Member = Method("captureStackTrace", 2, capture_stack_trace);
pub(super) const PREPARE_STACK_TRACE: Member = Method(PREPARE, 2, prepare_by_default);
const PREPARE: &str = "prepareStackTrace";
const SEPARATOR: &str = "\n    at ";

/// Set while a script's `Error.prepareStackTrace` runs, which is not asked about its own errors.
#[derive(Default)]
struct IsPreparing(Cell<bool>);

impl Trace for IsPreparing {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for IsPreparing {}

fn capture_stack_trace(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let [target, below] = [0, 1].map(|index| call.arg(index).as_object().filter(|&it| proxy::parts(it).is_none()));
    let target = target.ok_or_else(|| throw_about(vm, "Invalid argument ", call.arg(0), ""))?;
    // This function has no frame, and nothing is above it.
    let below = below.and_then(|it| it.cast::<Function>()).filter(|&it| !it.info().is_bound && it != call.callee);
    replace_stack(vm, target, below)?;
    Ok(Value::UNDEFINED)
}

pub(super) fn read_stack(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some((error, stack)) = stack_holder(vm, call.this) else { return Ok(Value::UNDEFINED) };
    if stack.value.get().is_hole() {
        // This is what a getter of `name` or `message` sees if it reads `stack` in turn.
        stack.value.set(Value::UNDEFINED);
        let prepared = prepare(vm, error, &stack.frames);
        stack.value.set(*prepared.as_ref().unwrap_or(&Value::HOLE));
        vm.write_barrier(stack);
        return prepared;
    }
    Ok(stack.value.get())
}

pub(super) fn write_stack(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let Some((_, stack)) = stack_holder(vm, call.this) {
        stack.value.set(call.arg(0));
        vm.write_barrier(stack);
    }
    Ok(Value::UNDEFINED)
}

fn prepare(vm: &mut Vm, error: Gc<Object>, frames: &[StackFrame]) -> Result<Value> {
    let (constructor, is_preparing) = (vm.intrinsic(Intrinsic::Error), vm.extension::<IsPreparing>());
    let hook = object::get(vm, constructor, PREPARE)?;
    if !hook.is_callable() || is_builtin(hook, Intrinsic::Error, PREPARE) || is_preparing.0.get() {
        return format(vm, error, frames);
    }
    let sites = new_array(vm, &[]);
    for &frame in frames {
        let frame = alloc_owned(vm, frame);
        let site = new_record(vm, Record::CallSite, &[frame.into()]);
        array_push(vm, sites, site)?;
    }
    is_preparing.0.set(true);
    let result = vm.call(hook, constructor.into(), &[error.into(), sites.into()]);
    is_preparing.0.set(false);
    result
}

/// What `Error.prepareStackTrace` is at first, for a script's own to fall back on.
fn prepare_by_default(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let error = to_object(vm, call.arg(0))?;
    let mut text = heading(vm, error)?;
    iterate(vm, call.arg(1), |vm, site| {
        let site = to_string(vm, site)?;
        text.push_str(SEPARATOR);
        text.push_string(vm, site);
        Ok(())
    })?;
    text.finish(vm).map(Value::from)
}

fn heading(vm: &mut Vm, error: Gc<Object>) -> Result<StringBuilder> {
    let (head, mut text) = (error_to_string(vm, error)?, StringBuilder::new(vm));
    text.push_string(vm, head);
    Ok(text)
}

fn format(vm: &mut Vm, error: Gc<Object>, frames: &[StackFrame]) -> Result<Value> {
    let mut text = heading(vm, error)?;
    for frame in frames {
        text.push_str(SEPARATOR);
        text.push_str(&frame.describe());
    }
    text.finish(vm).map(Value::from)
}

/// A frame keeps neither its receiver nor its function, so all are like frames of strict code.
pub static CALL_SITE_PROTOTYPE: Spec = Spec::object(&[&[
    Method("getColumnNumber", 0, |vm, call| number(vm, call, |frame| Some(position(frame)?.column))),
    Method("getEnclosingColumnNumber", 0, |vm, call| number(vm, call, |frame| Some(function_start(frame)?.column))),
    Method("getEnclosingLineNumber", 0, |vm, call| number(vm, call, |frame| Some(function_start(frame)?.line))),
    Method("getEvalOrigin", 0, |vm, call| frame_of(vm, call).map(|_| Value::UNDEFINED)),
    Method("getFileName", 0, |vm, call| text(vm, call, file_name)),
    Method("getFunction", 0, |vm, call| frame_of(vm, call).map(|_| Value::UNDEFINED)),
    Method("getFunctionName", 0, |vm, call| text(vm, call, |frame| Some(frame.function.name.to_string()))),
    Method("getLineNumber", 0, |vm, call| number(vm, call, |frame| Some(position(frame)?.line))),
    Method("getMethodName", 0, |vm, call| text(vm, call, |frame| Some(type_and_method(frame)?.1))),
    Method("getPosition", 0, |vm, call| number(vm, call, |frame| Some(frame.location().map_or(0, |it| it.offset)))),
    Method("getPromiseIndex", 0, |vm, call| frame_of(vm, call).map(|_| Value::NULL)),
    Method("getScriptNameOrSourceURL", 0, |vm, call| text(vm, call, file_name)),
    Method("getThis", 0, |vm, call| frame_of(vm, call).map(|_| Value::UNDEFINED)),
    Method("getTypeName", 0, |vm, call| text(vm, call, |frame| Some(type_and_method(frame)?.0))),
    Method("isAsync", 0, |vm, call| frame_of(vm, call).map(|_| Value::FALSE)),
    Method("isConstructor", 0, |vm, call| Ok(frame_of(vm, call)?.is_constructor.into())),
    Method("isEval", 0, |vm, call| Ok((file_name(frame_of(vm, call)?).as_deref() == Some("<anonymous>")).into())),
    Method("isNative", 0, |vm, call| frame_of(vm, call).map(|_| Value::FALSE)),
    Method("isPromiseAll", 0, |vm, call| frame_of(vm, call).map(|_| Value::FALSE)),
    Method("isToplevel", 0, |vm, call| {
        let frame = frame_of(vm, call)?;
        Ok((!frame.is_constructor && type_and_method(frame).is_none()).into())
    }),
    Method("toString", 0, |vm, call| text(vm, call, |frame| Some(frame.describe()))),
]]);

fn frame_of(vm: &mut Vm, call: &Call<'_>) -> Result<StackFrame> {
    let key = internal_symbol(vm, "frame");
    let slot = call.this.as_object().and_then(|site| get_own(vm, site, key));
    match slot.and_then(|slot| slot.value.cast::<StackFrame>()) {
        Some(frame) => Ok(*frame),
        None => {
            let method = call.callee.info().name;
            Err(vm.throw_type_error(format!("CallSite method {method} expects CallSite as receiver")))
        }
    }
}

fn number(vm: &mut Vm, call: &Call<'_>, read: fn(StackFrame) -> Option<u32>) -> Result<Value> {
    Ok(read(frame_of(vm, call)?).map_or(Value::NULL, Value::from))
}

fn text(vm: &mut Vm, call: &Call<'_>, read: fn(StackFrame) -> Option<String>) -> Result<Value> {
    match read(frame_of(vm, call)?) {
        Some(text) if !text.is_empty() => Ok(new_string(vm, &text).into()),
        _ => Ok(Value::NULL),
    }
}

fn file_name(frame: StackFrame) -> Option<String> {
    Some(frame.location()?.source.name.clone())
}

fn position(frame: StackFrame) -> Option<LineColumn> {
    let place = frame.location()?;
    Some(place.source.line_column(place.offset))
}

fn function_start(frame: StackFrame) -> Option<LineColumn> {
    Some(frame.location()?.source.line_column(frame.function.span.start))
}

/// The parts of a name such as `Type.method` or `Type.own [as method]`.
fn type_and_method(frame: StackFrame) -> Option<(String, String)> {
    let name = frame.name();
    let (owner, member) = name.split_once('.')?;
    let method = member.split_once(" [as ").map_or(member, |(_, key)| key.trim_end_matches(']'));
    Some((owner.to_owned(), method.replace("<anonymous>", "")))
}
