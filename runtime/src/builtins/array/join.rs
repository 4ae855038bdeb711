//! Arrays as text. An array that contains itself shows as empty there, as in node.

use std::cell::RefCell;

use super::elements::{self, this_and_length};
use crate::builtins::object::object_to_string;
use crate::builtins::prelude::*;
use crate::conversions;
use crate::heap::{Trace, Tracer};
use crate::object::{self, get_value};
use crate::string::{
    MAX_STRING_LENGTH, StringBuilder, empty_string, integer_digits, throw_string_too_long, unit_string,
};
use crate::vm::Extension;

/// Typed arrays have the very same function.
pub static ARRAY_TO_STRING: Spec = Spec::function(Shape::Function("toString", 0, to_string), &[]);

/// The objects that are being joined, outermost first.
#[derive(Default)]
struct Joining(RefCell<Vec<Value>>);

impl Trace for Joining {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.0.borrow());
    }
}

impl Extension for Joining {}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let object = to_object(vm, call.this)?;
    let join = object::get(vm, object, "join")?;
    if join.is_callable() { vm.call(join, object.into(), &[]) } else { object_to_string(vm, object.into()) }
}

pub(super) fn join(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let separator = if call.arg(0).is_undefined() {
        unit_string(vm, b','.into())
    } else {
        conversions::to_string(vm, call.arg(0))?
    };
    join_once(vm, object, length, separator, push_as_string)
}

pub(super) fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), separator) = (this_and_length(vm, call)?, unit_string(vm, b','.into()));
    join_once(vm, object, length, separator, |vm, out, item| {
        let method = get_value(vm, item, "toLocaleString")?;
        let text = vm.call(method, item, &[call.arg(0), call.arg(1)])?;
        push_as_string(vm, out, text)
    })
}

fn join_once(
    vm: &mut Vm,
    object: Gc<Object>,
    length: u64,
    separator: Gc<JsString>,
    show: impl Fn(&mut Vm, &mut StringBuilder, Value) -> Result<()>,
) -> Result<Value> {
    let joining = vm.extension::<Joining>();
    if joining.0.borrow().contains(&object.into()) {
        return Ok(empty_string(vm).into());
    }
    if length.saturating_sub(1).saturating_mul(separator.len() as u64) > MAX_STRING_LENGTH as u64 {
        return Err(throw_string_too_long(vm));
    }
    joining.0.borrow_mut().push(object.into());
    let (mut text, separator) = (StringBuilder::new(vm), separator.units(vm));
    let joined = (0..length).try_for_each(|index| {
        match separator {
            _ if index == 0 || separator.is_empty() => {}
            Units::Latin1(&[byte]) => text.push_byte(byte),
            _ => text.push_units(separator),
        }
        let item = elements::element(vm, object, index)?;
        if !item.is_nullish() {
            show(vm, &mut text, item)?;
        }
        text.check(vm)
    });
    joining.0.borrow_mut().pop();
    joined.and_then(|()| text.finish(vm)).map(Value::from)
}

/// Appends ToString of a value, making no string for an integer.
#[inline]
pub(crate) fn push_as_string(vm: &mut Vm, out: &mut StringBuilder, value: Value) -> Result<()> {
    match value.as_int() {
        Some(int) => integer_digits(int, &mut [0; 11]).iter().for_each(|&digit| out.push_byte(digit)),
        None => out.push_units(conversions::to_string(vm, value)?.units(vm)),
    }
    Ok(())
}
