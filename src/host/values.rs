//! The primitives that show a value, or tell what it really is.

use fanjet_runtime::builtins::collections::preview_iterator;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::error::{new_error, outside_subset};
use fanjet_runtime::object::namespace::is_namespace;
use fanjet_runtime::object::{TypedArray, get_own, new_array};
use fanjet_runtime::proxy;
use fanjet_runtime::stack_trace::{StackFrame, stack_frames};
use fanjet_runtime::string::intern;
use fanjet_runtime::symbol::internal_symbol;

use super::Host;
use super::errors::{add_code, received, text_argument};
use super::format::format_with;
use super::inspect::{self, Style};
use super::source::split_line;

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("inspect", inspect::for_scripts),
    ("format", |vm, call| format(vm, Value::UNDEFINED, call.args)),
    ("formatWithOptions", |vm, call| format(vm, call.arg(0), call.args_from(1))),
    ("defaultOptions", default_options),
    ("shownKeys", shown_keys),
    ("received", |vm, call| received(vm, call.arg(0)).map(|text| new_string(vm, &text).into())),
    ("addCode", with_code),
    ("outsideSubset", refusal),
    ("classOf", class_of),
    ("kindOf", kind_of),
    ("tracksLength", tracks_length),
    ("callSite", call_site),
];

fn format(vm: &mut Vm, options: Value, values: &[Value]) -> Result<Value> {
    let style = Style::current(vm).with_options(vm, options)?;
    let text = format_with(vm, style, values)?;
    Ok(new_string(vm, &text).into())
}

/// `(changes)`: applies them, if any, and gives all the options.
fn default_options(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let style = Style::current(vm).with_options(vm, call.arg(0))?;
    vm.extension::<Host>().console.borrow_mut().style = style;
    Ok(style.to_options(vm)?.into())
}

/// `(object)`: its enumerable keys, without its elements if it is an array.
fn shown_keys(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let object = to_object(vm, call.arg(0))?;
    let keys = inspect::shown_keys(vm, object, false)?;
    Ok(new_array(vm, &keys).into())
}

/// `(error, code)`: the error.
fn with_code(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (error, code) = (to_object(vm, call.arg(0))?, text_argument(vm, call.arg(1), "code")?);
    add_code(vm, error, &code)?;
    Ok(error.into())
}

/// `(what)`: an error to throw.
fn refusal(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let what = text_argument(vm, call.arg(0), "what")?;
    Ok(new_error(vm, Intrinsic::TypeErrorPrototype, &outside_subset(what)).into())
}

/// The object, or the `$plain` one that it passes for if it is a proxy of the host's own, such as `process.env`.
pub(super) fn undisguised(vm: &mut Vm, object: Gc<Object>) -> Gc<Object> {
    let key = proxy::parts(object).map(|_| internal_symbol(vm, "plain"));
    key.and_then(|key| get_own(vm, object, key)?.value.as_object()).unwrap_or(object)
}

/// The name of an object's `Class`, which no script can fake, or `undefined` for a primitive.
fn class_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::UNDEFINED) };
    let name = match object.class() {
        _ if proxy::parts(undisguised(vm, object)).is_some() => "Proxy",
        _ if is_namespace(object) => "Namespace",
        class => &format!("{class:?}"),
    };
    Ok(intern(vm, name).into())
}

/// The name of a function's `FunctionKind`, or the `Class` that an iterator walks, or `undefined`.
fn kind_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let Some(function) = call.arg(0).as_function() {
        return Ok(intern(vm, &format!("{:?}", function.info().kind)).into());
    }
    let preview = call.arg(0).as_object().and_then(|object| preview_iterator(vm, object));
    Ok(preview.map_or(Value::UNDEFINED, |(class, ..)| intern(vm, &format!("{class:?}")).into()))
}

/// `(typed array or DataView)`: whether its length follows that of its buffer.
fn tracks_length(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if let Some(array) = call.arg(0).cast::<TypedArray>() {
        return Ok(array.tracks_length().into());
    }
    let view = to_object(vm, call.arg(0))?;
    Ok((view.class() == Class::DataView && view.internal(2).is_undefined()).into())
}

/// The line that the script is on, before and after its position.
fn call_site(vm: &mut Vm, _: &Call<'_>) -> Result<Value> {
    const HOST_FRAMES: usize = 8;
    let Some(location) = stack_frames(vm, HOST_FRAMES).iter().find_map(StackFrame::location) else {
        return Ok(new_array(vm, &[]).into());
    };
    let halves = <[&str; 2]>::from(split_line(&location)).map(|half| new_string(vm, half).into());
    Ok(new_array(vm, &halves).into())
}
