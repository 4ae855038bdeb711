//! `JSON`.

mod parse;
mod revive;
mod stringify;

pub use parse::parse;
pub use stringify::stringify;

use crate::builtins::prelude::*;
use crate::builtins::support::tag;
use crate::object::{create_data_property, enumerable_keys, get_own, new_instance, new_object, seal};
use crate::symbol::internal_symbol;

pub static JSON: Spec = Spec::object(&[&[
    Member::Method("parse", 2, |vm, call| {
        let text = to_string(vm, call.arg(0))?;
        if call.arg(1).is_callable() { revive::parse_and_revive(vm, text, call.arg(1)) } else { parse(vm, text) }
    }),
    Member::Method("stringify", 3, |vm, call| stringify(vm, call.arg(0), call.arg(1), call.arg(2))),
    Member::Method("rawJSON", 1, raw_json),
    Member::Method("isRawJSON", 1, |vm, call| {
        Ok(call.arg(0).as_object().and_then(|object| raw_text(vm, object)).is_some().into())
    }),
    tag("JSON"),
]]);

fn raw_json(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = to_string(vm, call.arg(0))?;
    let units = text.units(vm);
    let is_padded = |at: usize| matches!(units.get(at), None | Some(0x09 | 0x0A | 0x0D | 0x20));
    if is_padded(0) || is_padded(text.len() - 1) || parse(vm, text)?.is_object() {
        return Err(vm.throw_syntax_error("Invalid value for JSON.rawJSON"));
    }
    let (object, mark) = (new_instance(vm, Class::Object, None), internal_symbol(vm, "rawText"));
    create_data_property(vm, object, "rawJSON", text)?;
    create_data_property(vm, object, mark, text)?;
    seal(vm, object, true).map(|()| object.into())
}

/// The text of an object that `JSON.rawJSON` made.
#[inline]
fn raw_text(vm: &mut Vm, object: Gc<Object>) -> Option<Gc<JsString>> {
    if object.is_extensible() || object.prototype().is_some() {
        return None;
    }
    let mark = internal_symbol(vm, "rawText");
    get_own(vm, object, mark)?.value.as_string()
}

/// What a reviver or replacer sees as `this` for the outermost value.
fn holder_of(vm: &mut Vm, value: Value) -> Result<Gc<Object>> {
    let holder = new_object(vm);
    create_data_property(vm, holder, vm.names.empty, value).map(|()| holder)
}
