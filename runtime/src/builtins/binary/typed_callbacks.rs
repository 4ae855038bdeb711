//! The methods of typed arrays that take a callback, in JavaScript, and the runtime functions that they use.

use super::typed_array::{create, create_species, duplicate, validate};
use super::typed_methods::sort_numerically;
use crate::builtins::array::sort::sorter;
use crate::heap::Gc;
use crate::object::TypedArray;
use crate::realm::Member;
use crate::value::Value;
use crate::vm::{Result, Vm};

/// A method that has `length` and a checked `callback` in scope.
macro_rules! method {
    ($name:literal, $second:literal, $($body:expr),+) => {
        Member::PerSite($name, 1, concat!(
            "function ", $name, "(callback, ", $second, ") {
                const length = %TypedArrayLength(this, '", $name, "');
                %RequireCallable(callback);",
                $($body,)+
            "}"
        ))
    };
}

#[rustfmt::skip]
macro_rules! search {
    ($name:literal, $indices:literal, $negation:literal, $found:literal, $missing:literal) => {
        method!($name, "receiver", "
            for (", $indices, ") {
                const item = this[index];
                if (", $negation, "%Call(callback, receiver, item, index, this)) return ", $found, ";
            }
            return ", $missing, ";")
    };
}

#[rustfmt::skip]
macro_rules! reduce {
    ($name:literal, $first:literal, $within:literal, $step:literal) => {
        method!($name, "total", "
            let index = ", $first, ";
            if (total === undefined && arguments.length < 2) {
                if (length === 0) %ThrowTypeError('Reduce of empty array with no initial value');
                total = this[", $step, "];
            }
            for (; ", $within, "; ", $step, ") total = callback(total, this[index], index, this);
            return total;")
    };
}

#[rustfmt::skip]
macro_rules! sort {
    ($name:literal, $target:literal) => {
        Member::PerSite($name, 1, concat!("function ", $name, "(compare) {
            if (compare !== undefined && typeof compare !== 'function') {
                %ThrowTypeError('The comparison function must be either a function or undefined: ', compare);
            }
            const length = %TypedArrayLength(this, '", $name, "'), target = ", $target, ";
            if (compare === undefined) return %SortTypedArray(target);
            const sorted = %Call(", sorter!("toSorted", "false", "items"), ", %CollectForSort(target, length, false), compare);
            for (let index = 0; index < length; index++) target[index] = sorted[index];
            return target;
        }"))
    };
}

#[rustfmt::skip]
pub(super) const MEMBERS: &[Member] = &[
    method!("forEach", "receiver", "
        for (let index = 0; index < length; index++) %Call(callback, receiver, this[index], index, this);"),
    method!("map", "receiver", "
        const result = %TypedArraySpeciesCreate(this, length);
        for (let index = 0; index < length; index++) result[index] = %Call(callback, receiver, this[index], index, this);
        return result;"),
    method!("filter", "receiver", "
        const kept = [];
        for (let index = 0; index < length; index++) {
            const item = this[index];
            if (%Call(callback, receiver, item, index, this)) %DefineKeyed(kept, kept.length, item);
        }
        const result = %TypedArraySpeciesCreate(this, kept.length);
        for (let index = 0; index < kept.length; index++) result[index] = kept[index];
        return result;"),
    search!("every", "let index = 0; index < length; index++", "!", "false", "true"),
    search!("some", "let index = 0; index < length; index++", "", "true", "false"),
    search!("find", "let index = 0; index < length; index++", "", "item", "undefined"),
    search!("findIndex", "let index = 0; index < length; index++", "", "index", "-1"),
    search!("findLast", "let index = length - 1; index >= 0; index--", "", "item", "undefined"),
    search!("findLastIndex", "let index = length - 1; index >= 0; index--", "", "index", "-1"),
    reduce!("reduce", "0", "index < length", "index++"),
    reduce!("reduceRight", "length - 1", "index >= 0", "index--"),
    sort!("sort", "this"),
    sort!("toSorted", "%DuplicateTypedArray(this)"),
];

fn checked(args: &[Value]) -> Gc<TypedArray> {
    args[0].cast().expect("the methods validate their receiver first")
}

pub(crate) fn length(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    Ok(validate(vm, args[0], |vm| format!("%TypedArray%.prototype.{}", vm.describe(args[1])))?.length().into())
}

pub(crate) fn create_with(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    create(vm, args[0], &args[1..]).map(Value::from)
}

pub(crate) fn create_like(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    create_species(vm, checked(args), &args[1..]).map(Value::from)
}

pub(crate) fn copy(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    duplicate(vm, checked(args)).map(Value::from)
}

pub(crate) fn sort(_: &mut Vm, args: &[Value]) -> Result<Value> {
    sort_numerically(checked(args));
    Ok(args[0])
}
