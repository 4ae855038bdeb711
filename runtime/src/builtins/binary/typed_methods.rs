//! The methods of typed arrays that take no callback. Converting an argument can detach the buffer.

use std::cell::Cell;

use super::typed_array::{copy_into, create_species, duplicate, name_of, source_length, this_attached, this_typed};
use super::{method_name, typed_callbacks};
use crate::builtins::iteration::IterationKind;
use crate::builtins::locale::require_default_locale;
use crate::builtins::support::constructor;
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Attributes, Buffer, Scalar, TypedArray};
use crate::realm::{Intrinsic, Member, Spec};
use crate::string::StringBuilder;
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static TYPED_ARRAY_PROTOTYPE: Spec = Spec::object(&[MEMBERS, typed_callbacks::MEMBERS]);

const MEMBERS: &[Member] = &[
    constructor(Intrinsic::TypedArray),
    Member::Getter("buffer", |vm, call| read(vm, call, |array| array.buffer.into())),
    Member::Getter("byteLength", |vm, call| read(vm, call, |array| (array.length() * array.scalar().size()).into())),
    Member::Getter("byteOffset", |vm, call| {
        read(vm, call, |array| if array.is_detached() { 0 } else { array.byte_offset }.into())
    }),
    Member::Getter("length", |vm, call| read(vm, call, |array| array.length().into())),
    Member::Getter("@@toStringTag", |vm, call| {
        Ok(call.this.cast::<TypedArray>().map_or(Value::UNDEFINED, |array| vm.intern(name_of(array.scalar())).into()))
    }),
    Member::Method("entries", 0, |vm, call| open(vm, call, IterationKind::Entries)),
    Member::Method("keys", 0, |vm, call| open(vm, call, IterationKind::Keys)),
    Member::Method("values", 0, |vm, call| open(vm, call, IterationKind::Values)),
    Member::Alias("@@iterator", "values"),
    Member::Method("at", 1, at),
    Member::Method("copyWithin", 2, copy_within),
    Member::Method("fill", 1, fill),
    Member::Method("includes", 1, includes),
    Member::Method("indexOf", 1, index_of),
    Member::Method("join", 1, join),
    Member::Method("lastIndexOf", 1, last_index_of),
    Member::Method("reverse", 0, |vm, call| this_attached(vm, call).map(reverse)),
    Member::Method("set", 1, set),
    Member::Method("slice", 2, slice),
    Member::Method("subarray", 2, subarray),
    Member::Method("toReversed", 0, |vm, call| this_attached(vm, call).and_then(|it| duplicate(vm, it)).map(reverse)),
    Member::Method("with", 2, with),
    Member::Method("toLocaleString", 0, to_locale_string),
    Member::Link("toString", Intrinsic::ArrayToString, Attributes::HIDDEN),
];

/// Calls `$work` with the elements as an aligned slice of unsigned integers of their size.
macro_rules! with_bits {
    ($array:expr, |$bits:ident| $work:expr) => {
        match $array.scalar().size() {
            1 => $array.with_elements(|$bits: &mut [u8]| $work),
            2 => $array.with_elements(|$bits: &mut [u16]| $work),
            4 => $array.with_elements(|$bits: &mut [u32]| $work),
            _ => $array.with_elements(|$bits: &mut [u64]| $work),
        }
    };
}

#[inline]
fn read(vm: &mut Vm, call: &Call<'_>, part: impl FnOnce(Gc<TypedArray>) -> Value) -> Result<Value> {
    call.this.cast().map(part).ok_or_else(|| vm.throw_incompatible(&method_name("get TypedArray", call), call.this))
}

fn open(vm: &mut Vm, call: &Call<'_>, kind: IterationKind) -> Result<Value> {
    let array = this_attached(vm, call)?;
    Ok(vm.new_array_iterator(array.upcast(), kind).into())
}

/// The range that two arguments pick, as `slice` reads them.
fn range(vm: &mut Vm, call: &Call<'_>, first: usize, length: usize) -> Result<std::ops::Range<usize>> {
    let start = vm.to_relative_index(call.arg(first), length as u64, 0)? as usize;
    let end = vm.to_relative_index(call.arg(first + 1), length as u64, length as u64)? as usize;
    Ok(start..end.max(start))
}

/// An index that counts from the end if negative, and may be out of range either way.
fn position(vm: &mut Vm, index: Value, length: usize) -> Result<Option<usize>> {
    let index = vm.to_integer(index)?;
    let index = if index < 0.0 { index + length as f64 } else { index };
    Ok((index >= 0.0).then_some(index as usize))
}

fn at(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
    Ok(position(vm, call.arg(0), array.length())?.and_then(|index| array.get(index)).unwrap_or(Value::UNDEFINED))
}

fn copy_within(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
    let length = array.length();
    let (to, from) = (vm.to_relative_index(call.arg(0), length as u64, 0)? as usize, range(vm, call, 1, length)?);
    let count = from.len().min(length - to);
    if count > 0 {
        this_attached(vm, call)?;
        with_bits!(array, |bits| bits.copy_within(from.start..from.start + count, to));
    }
    Ok(call.this)
}

fn fill(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
    let (length, number) = (array.length(), vm.to_number(call.arg(0))?);
    let range = range(vm, call, 1, length)?;
    if array.is_detached() {
        return Err(vm.throw_type_error("Cannot perform %TypedArray%.prototype.fill on a detached ArrayBuffer"));
    }
    if !range.is_empty() {
        array.set(range.start, number);
        with_bits!(array, |bits| {
            let first = bits[range.start];
            bits[range].fill(first)
        });
    }
    Ok(call.this)
}

/// The first or last index in `range` whose element is strictly equal to `wanted`.
fn find(array: Gc<TypedArray>, wanted: Value, range: std::ops::Range<usize>, from_end: bool) -> Option<usize> {
    let (wanted, scalar) = (wanted.as_number()?, array.scalar());
    let encoded = [const { Cell::new(0) }; 8];
    scalar.write(&encoded, wanted);
    if array.is_detached() || scalar.read(&encoded).as_number() != Some(wanted) {
        return None;
    }
    // Equal numbers have equal bits, but for the sign of a floating-point zero.
    let is_float = matches!(scalar, Scalar::Float32 | Scalar::Float64);
    let mask = !(u64::from(is_float && wanted == 0.0) << (8 * scalar.size() - 1));
    let wanted = u64::from_le_bytes(encoded.map(Cell::into_inner)) & mask;
    fn scan<T: Copy + Into<u64>>(bits: &[T], wanted: u64, mask: u64, from_end: bool) -> Option<usize> {
        let is_wanted = |&bits: &T| bits.into() & mask == wanted;
        if from_end { bits.iter().rposition(is_wanted) } else { bits.iter().position(is_wanted) }
    }
    with_bits!(array, |bits| scan(&bits[range.clone()], wanted, mask, from_end)).map(|offset| range.start + offset)
}

/// The receiver, and what is left of it from the second argument on.
fn forward_range(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<TypedArray>, std::ops::Range<usize>)> {
    let array = this_attached(vm, call)?;
    let length = array.length();
    let start = if length == 0 { 0 } else { vm.to_relative_index(call.arg(1), length as u64, 0)? };
    Ok((array, start as usize..length))
}

fn includes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((array, mut range), wanted) = (forward_range(vm, call)?, call.arg(0));
    let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
    Ok(Value::from(match wanted {
        Value::UNDEFINED => array.is_detached() && !range.is_empty(),
        _ if is_nan(wanted) => range.any(|index| array.get(index).is_some_and(is_nan)),
        _ => find(array, wanted, range, false).is_some(),
    }))
}

fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (array, range) = forward_range(vm, call)?;
    Ok(find(array, call.arg(0), range, false).map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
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
    show: fn(&mut Vm, Value) -> Result<Value>,
) -> Result<Value> {
    let array = this_attached(vm, call)?;
    let (length, mut out) = (array.length(), StringBuilder::new());
    let separator = if separator.is_undefined() { vm.unit_string(b','.into()) } else { vm.to_string(separator)? };
    for index in 0..length {
        if index > 0 {
            out.push_string(vm, separator);
        }
        if let Some(element) = array.get(index) {
            let shown = show(vm, element)?;
            vm.push_as_string(&mut out, shown)?;
        }
        vm.poll()?;
        if out.is_too_long() {
            break;
        }
    }
    out.finish(vm).map(Value::from)
}

fn join(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    join_with(vm, call, call.arg(0), |_, element| Ok(element))
}

fn to_locale_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_default_locale(vm, call, 0)?;
    join_with(vm, call, Value::UNDEFINED, |vm, element| {
        let method = vm.get_value(element, "toLocaleString")?;
        vm.call(method, element, &[])
    })
}

fn reverse(array: Gc<TypedArray>) -> Value {
    with_bits!(array, |bits| bits.reverse());
    array.into()
}

pub(super) fn sort_numerically(array: Gc<TypedArray>) {
    // Floats are sorted as integers that have the same order, with every NaN last.
    macro_rules! sort_floats {
        ($float:ty, $int:ty) => {
            array.with_elements(|bits: &mut [$int]| {
                let flip = |bits: $int| if bits < 0 { bits ^ <$int>::MAX } else { bits };
                let is_nan = |bits: $int| <$float>::from_bits(bits.cast_unsigned()).is_nan();
                bits.iter_mut().for_each(|it| *it = if is_nan(*it) { *it & <$int>::MAX } else { flip(*it) });
                bits.sort_unstable();
                bits.iter_mut().for_each(|it| *it = flip(*it));
            })
        };
    }
    match array.scalar() {
        Scalar::Uint8 | Scalar::Uint8Clamped => array.with_elements(<[u8]>::sort_unstable),
        Scalar::Int8 => array.with_elements(<[i8]>::sort_unstable),
        Scalar::Uint16 => array.with_elements(<[u16]>::sort_unstable),
        Scalar::Int16 => array.with_elements(<[i16]>::sort_unstable),
        Scalar::Uint32 => array.with_elements(<[u32]>::sort_unstable),
        Scalar::Int32 => array.with_elements(<[i32]>::sort_unstable),
        Scalar::Float32 => sort_floats!(f32, i32),
        Scalar::Float64 => sort_floats!(f64, i64),
    }
}

fn set(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (array, offset) = (this_typed(vm, call)?, vm.to_integer(call.arg(1))?);
    if offset < 0.0 {
        return Err(vm.throw_range_error("offset is out of bounds"));
    }
    let (length, source) = (this_attached(vm, call)?.length(), vm.to_object(call.arg(0))?);
    let count = source_length(vm, source, "%TypedArray%.prototype.set")?;
    if offset + count as f64 > length as f64 {
        return Err(vm.throw_range_error("offset is out of bounds"));
    }
    copy_into(vm, array, offset as usize, source, count).map(|()| Value::UNDEFINED)
}

fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
    let range = range(vm, call, 0, array.length())?;
    let result = create_species(vm, array, &[range.len().into()])?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let size = this_attached(vm, call)?.scalar().size();
    // The standard copies forwards one at a time, which shows if the result shares the buffer.
    if result.scalar() == array.scalar() && result.buffer != array.buffer {
        Buffer::copy(
            &result.raw_bytes()[..range.len() * size],
            &array.raw_bytes()[range.start * size..range.end * size],
        );
    } else {
        for (to, from) in range.enumerate() {
            result.set(to, array.get(from).and_then(Value::as_number).unwrap_or(f64::NAN));
        }
    }
    Ok(result.into())
}

fn subarray(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_typed(vm, call)?;
    let range = range(vm, call, 0, array.length())?;
    let offset = array.byte_offset + range.start * array.scalar().size();
    create_species(vm, array, &[array.buffer.into(), offset.into(), range.len().into()]).map(Value::from)
}

fn with(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = this_attached(vm, call)?;
    let (index, number) = (position(vm, call.arg(0), array.length())?, vm.to_number(call.arg(1))?);
    let index = index
        .filter(|&index| index < array.length())
        .ok_or_else(|| vm.throw_range_error("Invalid typed array index"))?;
    let result = duplicate(vm, array)?;
    result.set(index, number);
    Ok(result.into())
}
