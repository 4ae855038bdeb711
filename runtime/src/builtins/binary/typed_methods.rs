//! The methods of typed arrays that take no callback. Converting an argument can resize or detach the buffer.

use std::ops::Range;

use super::typed_array::{
    allocate_like, copy_into, create_species, duplicate, name_of, source_length, this_typed, this_valid,
};
use super::{buffer_of, method_name, throw_detached, typed_callbacks};
use crate::builtins::array::{new_array_iterator, push_as_string};
use crate::builtins::iteration::IterationKind;
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, throw_incompatible};
use crate::conversions::{to_integer, to_relative_index};
use crate::object::{Buffer, Element, Scalar, TypedArray, get_value};
use crate::string::{self, StringBuilder, unit_string};

pub static TYPED_ARRAY_PROTOTYPE: Spec = Spec::object(&[MEMBERS, typed_callbacks::MEMBERS]);

const MEMBERS: &[Member] = &[
    constructor(Intrinsic::TypedArray),
    Member::Getter("buffer", |vm, call| read(vm, call, |array| array.buffer.into())),
    Member::Getter("byteLength", |vm, call| read(vm, call, |array| (array.length() * array.scalar().size()).into())),
    Member::Getter("byteOffset", |vm, call| {
        read(vm, call, |array| if array.is_out_of_bounds() { 0 } else { array.byte_offset }.into())
    }),
    known(
        RuntimeFn::TypedArrayGetLength,
        &Member::Getter("length", |vm, call| read(vm, call, |array| array.length().into())),
    ),
    Member::Getter("@@toStringTag", |vm, call| {
        Ok(call
            .this
            .cast::<TypedArray>()
            .map_or(Value::UNDEFINED, |array| string::intern(vm, name_of(array.scalar())).into()))
    }),
    Member::Method("entries", 0, |vm, call| open(vm, call, IterationKind::Entries)),
    Member::Method("keys", 0, |vm, call| open(vm, call, IterationKind::Keys)),
    known(RuntimeFn::TypedArrayValues, &Member::Method("values", 0, |vm, call| open(vm, call, IterationKind::Values))),
    Member::Alias("@@iterator", "values"),
    Member::Method("at", 1, at),
    Member::Method("copyWithin", 2, copy_within),
    Member::Method("fill", 1, fill),
    Member::Method("includes", 1, includes),
    Member::Method("indexOf", 1, index_of),
    Member::Method("join", 1, join),
    Member::Method("lastIndexOf", 1, last_index_of),
    Member::Method("reverse", 0, |vm, call| this_valid(vm, call).map(reverse)),
    Member::Method("set", 1, set),
    Member::Method("slice", 2, slice),
    Member::Method("subarray", 2, subarray),
    Member::Method("toReversed", 0, |vm, call| this_valid(vm, call).and_then(|it| duplicate(vm, it)).map(reverse)),
    Member::Method("with", 2, with),
    Member::Method("toLocaleString", 0, to_locale_string),
    Member::Link("toString", Intrinsic::ArrayToString, Attributes::HIDDEN),
];

#[inline]
fn read(vm: &mut Vm, call: &Call<'_>, part: impl FnOnce(Gc<TypedArray>) -> Value) -> Result<Value> {
    call.this.cast().map(part).ok_or_else(|| throw_incompatible(vm, &method_name("get TypedArray", call), call.this))
}

fn open(vm: &mut Vm, call: &Call<'_>, kind: IterationKind) -> Result<Value> {
    let array = this_valid(vm, call)?;
    Ok(new_array_iterator(vm, array.upcast(), kind).into())
}

/// The range that two arguments pick, as `slice` reads them.
fn range(vm: &mut Vm, call: &Call<'_>, first: usize, length: usize) -> Result<Range<usize>> {
    let start = to_relative_index(vm, call.arg(first), length as u64, 0)? as usize;
    let end = to_relative_index(vm, call.arg(first + 1), length as u64, length as u64)? as usize;
    Ok(start..end.max(start))
}

/// An index that counts from the end if negative, and may be out of range either way.
fn position(vm: &mut Vm, index: Value, length: usize) -> Result<Option<usize>> {
    let index = to_integer(vm, index)?;
    let index = if index < 0.0 { index + length as f64 } else { index };
    Ok(if index < 0.0 { None } else { Some(index as usize) })
}

fn at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let length = array.length();
    let index = position(vm, call.arg(0), length)?.filter(|&index| index < length);
    Ok(index.and_then(|index| array.get(vm, index)).unwrap_or(Value::UNDEFINED))
}

/// The receiver, after converting the arguments. Here node says which of the two things happened to it.
fn still_valid(vm: &mut Vm, call: &Call<'_>, array: Gc<TypedArray>) -> Result<Gc<TypedArray>> {
    if !array.is_out_of_bounds() {
        return Ok(array);
    }
    let operation = method_name("%TypedArray%", call);
    if buffer_of(array.buffer).is_some_and(|buffer| buffer.is_detached()) {
        return Err(throw_detached(vm, &operation));
    }
    Err(vm.throw_type_error(format!("Cannot perform {operation} out-of-bounds of the ArrayBuffer")))
}

fn copy_within(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let length = array.length();
    let (to, from) = (to_relative_index(vm, call.arg(0), length as u64, 0)? as usize, range(vm, call, 1, length)?);
    let count = from.len().min(length - to);
    if count == 0 {
        return Ok(call.this);
    }
    let (size, bytes) = (still_valid(vm, call, array)?.scalar().size(), array.raw_bytes());
    let [to, from] = [to, from.start].map(|index| bytes.get(index * size..).unwrap_or_default());
    let count = (count * size).min(to.len()).min(from.len());
    Buffer::copy(&to[..count], &from[..count]);
    Ok(call.this)
}

fn fill(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let (length, element) = (array.length(), array.scalar().convert(vm, call.arg(0))?);
    let range = range(vm, call, 1, length)?;
    still_valid(vm, call, array)?.fill(range, element);
    Ok(call.this)
}

/// The element that is strictly equal to `value`, if there can be one.
fn exact_element(scalar: Scalar, value: Value) -> Option<Element> {
    let element = scalar.encode(value)?;
    let is_exact = match scalar {
        Scalar::BigInt64 => value.as_bigint()?.to_i64().is_some(),
        Scalar::BigUint64 => value.as_bigint()?.to_u64().is_some(),
        _ => value.as_number()? == scalar.to_number(element),
    };
    if is_exact { Some(element) } else { None }
}

/// The first or last index in `range` whose element is strictly equal to `wanted`.
fn find(array: Gc<TypedArray>, wanted: Value, range: Range<usize>, from_end: bool) -> Option<usize> {
    let scalar = array.scalar();
    // Equal numbers have equal bits, but for the sign of a floating-point zero.
    let ignored = u64::from(scalar.is_float() && wanted.as_number() == Some(0.0)) << (8 * scalar.size() - 1);
    array.find(range, exact_element(scalar, wanted)?, ignored, from_end)
}

/// The receiver, and what is left of it from the second argument on.
fn forward_range(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<TypedArray>, Range<usize>)> {
    let array = this_valid(vm, call)?;
    let length = array.length();
    let start = if length == 0 { 0 } else { to_relative_index(vm, call.arg(1), length as u64, 0)? };
    Ok((array, start as usize..length))
}

fn includes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((array, mut range), wanted) = (forward_range(vm, call)?, call.arg(0));
    let is_nan = |element: Element| array.scalar().to_number(element).is_nan();
    Ok(Value::from(match wanted {
        Value::UNDEFINED => !range.is_empty() && range.end > array.length(),
        _ if wanted.as_number().is_some_and(f64::is_nan) => range.any(|index| array.element(index).is_some_and(is_nan)),
        _ => find(array, wanted, range, false).is_some(),
    }))
}

fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (array, range) = forward_range(vm, call)?;
    Ok(find(array, call.arg(0), range, false).map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let mut end = array.length();
    if end > 0 && call.args.len() > 1 {
        end = position(vm, call.arg(1), end)?.map_or(0, |last| last.min(end - 1) + 1);
    }
    Ok(find(array, call.arg(0), 0..end, true).map_or(Value::int(-1), Value::from))
}

fn join_with(
    vm: &mut Vm,
    call: &Call<'_>,
    separator: Value,
    show: impl Fn(&mut Vm, Value) -> Result<Value>,
) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let (length, mut out) = (array.length(), StringBuilder::new(vm));
    let separator = if separator.is_undefined() { unit_string(vm, b','.into()) } else { to_string(vm, separator)? };
    for index in 0..length {
        if index > 0 {
            out.push_string(vm, separator);
        }
        if let Some(element) = array.get(vm, index) {
            let shown = show(vm, element)?;
            push_as_string(vm, &mut out, shown)?;
        }
        vm.poll()?;
        out.check(vm)?;
    }
    out.finish(vm).map(Value::from)
}

fn join(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    join_with(vm, call, call.arg(0), |_, element| Ok(element))
}

fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    join_with(vm, call, Value::UNDEFINED, |vm, element| {
        let method = get_value(vm, element, "toLocaleString")?;
        vm.call(method, element, &[call.arg(0), call.arg(1)])
    })
}

fn reverse(array: Gc<TypedArray>) -> Value {
    array.reverse();
    array.into()
}

fn set(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (array, offset) = (this_typed(vm, call)?, to_integer(vm, call.arg(1))?);
    if offset < 0.0 {
        return Err(vm.throw_range_error("offset is out of bounds"));
    }
    let (length, source) = (this_valid(vm, call)?.length(), to_object(vm, call.arg(0))?);
    let count = source_length(vm, source, "%TypedArray%.prototype.set")?;
    if offset + count as f64 > length as f64 {
        return Err(vm.throw_range_error("offset is out of bounds"));
    }
    copy_into(vm, array, offset as usize, source, count).map(|()| Value::UNDEFINED)
}

fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let range = range(vm, call, 0, array.length())?;
    let result = create_species(vm, array, &[range.len().into()])?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let range = range.start..range.end.min(this_valid(vm, call)?.length());
    let (to, from) = (result.scalar(), array.scalar());
    if to == from && result.buffer != array.buffer {
        let bytes = array.raw_bytes().get(range.start * from.size()..range.end * from.size()).unwrap_or_default();
        Buffer::copy(&result.raw_bytes()[..bytes.len()], bytes);
        return Ok(result.into());
    }
    // The standard copies forwards one at a time, which shows if the result shares the buffer.
    for (at, element) in range.filter_map(|index| array.element(index)).enumerate() {
        result.set(at, if to == from || to.is_bigint() { element } else { to.encode_number(from.to_number(element)) });
    }
    Ok(result.into())
}

fn subarray(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_typed(vm, call)?;
    let range = range(vm, call, 0, array.length())?;
    let offset = array.byte_offset + range.start * array.scalar().size();
    let args = [array.buffer.into(), offset.into(), range.len().into()];
    let keeps_tracking = array.tracks_length() && call.arg(1).is_undefined();
    create_species(vm, array, if keeps_tracking { &args[..2] } else { &args }).map(Value::from)
}

fn with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_valid(vm, call)?;
    let (length, scalar) = (array.length(), array.scalar());
    let (index, element) = (position(vm, call.arg(0), length)?, scalar.convert(vm, call.arg(1))?);
    let Some(index) = index.filter(|&index| index < array.length()) else {
        return Err(vm.throw_range_error("Invalid typed array index"));
    };
    let (result, kept) = (allocate_like(vm, array, length)?, length.min(array.length()));
    Buffer::copy(&result.raw_bytes()[..kept * scalar.size()], &array.raw_bytes()[..kept * scalar.size()]);
    if kept < length {
        result.fill(kept..length, scalar.convert(vm, Value::UNDEFINED)?);
    }
    result.set(index, element);
    Ok(result.into())
}
