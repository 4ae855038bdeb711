//! Arrays as text. An array that contains itself shows as empty there, as in node.

use std::cell::RefCell;

use super::elements::this_and_length;
use crate::call::Call;
use crate::conversions::integer_digits;
use crate::heap::{Gc, Trace, Tracer};
use crate::object::Object;
use crate::realm::{Shape, Spec};
use crate::string::{JsString, MAX_STRING_LENGTH, StringBuilder, Units};
use crate::value::Value;
use crate::vm::{Extension, Result, Vm};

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
    let object = vm.to_object(call.this)?;
    let join = vm.get(object, "join")?;
    if join.is_callable() { vm.call(join, object.into(), &[]) } else { vm.object_to_string(object.into()) }
}

pub(super) fn join(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (object, length) = this_and_length(vm, call)?;
    let separator = if call.arg(0).is_undefined() { vm.unit_string(b','.into()) } else { vm.to_string(call.arg(0))? };
    join_once(vm, object, length, separator, Vm::push_as_string)
}

pub(super) fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((object, length), separator) = (this_and_length(vm, call)?, vm.unit_string(b','.into()));
    join_once(vm, object, length, separator, |vm, out, item| {
        let method = vm.get_value(item, "toLocaleString")?;
        let text = vm.call(method, item, &[call.arg(0), call.arg(1)])?;
        vm.push_as_string(out, text)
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
        return Ok(vm.empty_string().into());
    }
    if length.saturating_sub(1).saturating_mul(separator.len() as u64) > MAX_STRING_LENGTH as u64 {
        return Err(vm.throw_string_too_long());
    }
    joining.0.borrow_mut().push(object.into());
    let (mut text, separator) = (StringBuilder::with_capacity(8 * length.min(128) as usize), separator.units(vm));
    let joined = (0..length).try_for_each(|index| {
        match separator {
            _ if index == 0 || separator.is_empty() => {}
            Units::Latin1(&[byte]) => text.push_byte(byte),
            _ => text.push_units(separator),
        }
        let item = vm.element(object, index)?;
        if !item.is_nullish() {
            show(vm, &mut text, item)?;
        }
        if text.is_too_long() { Err(vm.throw_string_too_long()) } else { Ok(()) }
    });
    joining.0.borrow_mut().pop();
    joined.and_then(|()| text.finish(vm)).map(Value::from)
}

impl Vm {
    /// Appends ToString of a value, making no string for an integer.
    #[inline]
    pub(crate) fn push_as_string(&mut self, out: &mut StringBuilder, value: Value) -> Result<()> {
        match value.as_int() {
            Some(int) => integer_digits(int, &mut [0; 11]).iter().for_each(|&digit| out.push_byte(digit)),
            None => out.push_units(self.to_string(value)?.units(self)),
        }
        Ok(())
    }
}
