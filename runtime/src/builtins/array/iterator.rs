//! The iterator over arrays, typed arrays and anything else with a `length`.

use crate::builtins::iteration::IterationKind;
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::support::tag;
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Object, TypedArray};
use crate::realm::Member::PerSite;
use crate::realm::{Record, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// `arguments` objects have the very same function.
pub static ARRAY_VALUES: Spec =
    Spec::function(Shape::Function("values", 0, |vm, call| open(vm, call, IterationKind::Values)), &[]);

pub static ARRAY_ITERATOR_PROTOTYPE: Spec = iterator_prototype(&[&[PerSite("next", 0, NEXT), tag("Array Iterator")]]);

/// `$index` is -1 after the end. `$fixedLength` is a typed array's, which only detaching can
/// change, and -1 for other objects.
const NEXT: &str = "function next() {
    const kind = this?.$arrayKind;
    if (kind === undefined) %ThrowIncompatible('Array Iterator.prototype.next', this);
    const array = this.$array, index = this.$index;
    let value, done = true;
    if (index >= 0) {
        let length = this.$fixedLength;
        if (length < 0) length = %ToLength(array.length);
        else if (array[0] === undefined) %RequireAttached(array);
        done = index >= length;
        this.$index = done ? -1 : index + 1;
        if (!done) value = kind === 1 ? array[index] : kind === 0 ? index : [index, array[index]];
    }
    return { value, done };
}";

pub(super) fn open(vm: &mut Vm, call: &Call<'_>, kind: IterationKind) -> Result<Value> {
    let object = vm.to_object(call.this)?;
    Ok(vm.new_array_iterator(object, kind).into())
}

impl Vm {
    /// CreateArrayIterator.
    pub fn new_array_iterator(&mut self, array: Gc<Object>, kind: IterationKind) -> Gc<Object> {
        let fixed_length = array.cast::<TypedArray>().map_or(Value::int(-1), |array| array.length().into());
        self.new_record(Record::ArrayIterator, &[array.into(), 0.into(), (kind as i32).into(), fixed_length])
    }
}
