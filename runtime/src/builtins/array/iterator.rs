//! The iterator over arrays, typed arrays and anything else with a `length`.

use crate::builtins::iteration::IterationKind;
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::prelude::*;
use crate::builtins::support::tag;
use crate::object::TypedArray;
use crate::realm::Member::PerSite;
use crate::realm::{Record, new_record};
use crate::self_hosted::js;

/// `arguments` objects have the very same function.
pub static ARRAY_VALUES: Spec =
    Spec::function(Shape::Function("values", 0, |vm, call| open(vm, call, IterationKind::Values)), &[]);

pub static ARRAY_ITERATOR_PROTOTYPE: Spec =
    iterator_prototype(&[&[PerSite("next", 0, js!("access.js", next)), tag("Array Iterator")]]);

pub(super) fn open(vm: &mut Vm, call: &Call<'_>, kind: IterationKind) -> Result<Value> {
    let object = to_object(vm, call.this)?;
    Ok(new_array_iterator(vm, object, kind).into())
}

/// CreateArrayIterator.
pub fn new_array_iterator(vm: &mut Vm, array: Gc<Object>, kind: IterationKind) -> Gc<Object> {
    let is_typed = array.cast::<TypedArray>().is_some();
    new_record(vm, Record::ArrayIterator, &[array.into(), 0.into(), (kind as i32).into(), is_typed.into()])
}
