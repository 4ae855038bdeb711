//! `DataView`. Its internal slots are the `ArrayBuffer`, the byte offset and the byte length,
//! which is `undefined` if the view tracks the length of a resizable buffer.

use std::ops::Range;

use super::{buffer_of, method_name, prototype_of, throw_detached, throw_out_of_bounds};
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, require_new, tag, throw_incompatible};
use crate::call::create_from;
use crate::conversions::{to_boolean, to_index};
use crate::object::{Buffer, Element, Scalar, TypedArray, new_typed_array};

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";
const BAD_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
const BAD_LENGTH: &str = "Invalid DataView length {}";

pub static DATA_VIEW: Spec =
    Spec::function(Shape::Constructor("DataView", 1, construct, Intrinsic::DataViewPrototype), &[]);

macro_rules! accessors {
    ($($scalar:ident)*) => {
        &[$(
            Member::Known(
                crate::function::BuiltinId::DataViewGet(Scalar::$scalar),
                &Member::Method(concat!("get", stringify!($scalar)), 1, |vm, call| get(vm, call, Scalar::$scalar)),
            ),
            Member::Known(
                crate::function::BuiltinId::DataViewSet(Scalar::$scalar),
                &Member::Method(concat!("set", stringify!($scalar)), 2, |vm, call| set(vm, call, Scalar::$scalar)),
            ),
        )*]
    };
}

pub static DATA_VIEW_PROTOTYPE: Spec = Spec::object(&[
    &[
        constructor(Intrinsic::DataView),
        Member::Getter("buffer", |vm, call| Ok(this_view(vm, call)?.internal(0))),
        known(
            RuntimeFn::DataViewGetLength,
            &Member::Getter("byteLength", |vm, call| Ok(this_range(vm, call, "get DataView")?.1.len().into())),
        ),
        Member::Getter("byteOffset", |vm, call| Ok(this_range(vm, call, "get DataView")?.1.start.into())),
        tag("DataView"),
    ],
    accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64),
]);

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, "DataView")?;
    let Some((object, buffer)) = call.arg(0).as_object().and_then(|object| Some((object, buffer_of(object)?))) else {
        return Err(vm.throw_type_error("First argument to DataView constructor must be an ArrayBuffer"));
    };
    let offset = to_index(vm, call.arg(1), BAD_OFFSET)?;
    let room = room_from(vm, buffer, offset)?;
    let length = match call.arg(2) {
        Value::UNDEFINED if buffer.max_length().is_some() => None,
        Value::UNDEFINED => Some(room),
        length => Some(to_index(vm, length, BAD_LENGTH)?),
    };
    require_fit(vm, length, room)?;
    let view = create_from(vm, call.new_target, Class::DataView, Intrinsic::DataViewPrototype)?;
    let room = room_from(vm, buffer, offset)?;
    require_fit(vm, length, room)?;
    view.set_internal(vm, 0, object);
    view.set_internal(vm, 1, offset);
    view.set_internal(vm, 2, length.map_or(Value::UNDEFINED, Value::from));
    view.set_internal(vm, TypedArray::DATA_VIEW_SLOT, Value::UNDEFINED);
    if length.or(buffer.max_length()) <= Some(TypedArray::MAX_LENGTH) {
        let prototype = vm.intrinsic(prototype_of(Scalar::Uint8));
        let bytes = new_typed_array(vm, prototype, Scalar::Uint8, object, offset, length)?;
        view.set_internal(vm, TypedArray::DATA_VIEW_SLOT, bytes);
    }
    Ok(view.into())
}

fn room_from(vm: &mut Vm, buffer: Gc<Buffer>, offset: usize) -> Result<usize> {
    if buffer.is_detached() {
        return Err(throw_detached(vm, "DataView"));
    }
    let room = buffer.bytes().len().checked_sub(offset);
    room.ok_or_else(|| vm.throw_range_error(BAD_OFFSET.replace("{}", &offset.to_string())))
}

fn require_fit(vm: &mut Vm, length: Option<usize>, room: usize) -> Result<()> {
    match length {
        Some(length) if length > room => Err(vm.throw_range_error(BAD_LENGTH.replace("{}", &length.to_string()))),
        _ => Ok(()),
    }
}

/// The buffer of a view, and the range that it covers now unless it is out of bounds.
#[inline]
pub(super) fn viewed(view: Gc<Object>) -> (Gc<Buffer>, Option<Range<usize>>) {
    let buffer =
        view.internal_like(Class::DataView, 0).as_object().and_then(buffer_of).expect("a DataView has a buffer");
    let [offset, length] =
        [1, 2].map(|slot| view.internal_like(Class::DataView, slot).as_number().map(|number| number as usize));
    let (start, size) = (offset.unwrap_or(0), buffer.bytes().len());
    let end = length.map_or(size.max(start), |length| start + length);
    (buffer, if buffer.is_detached() || end > size { None } else { Some(start..end) })
}

#[inline]
fn this_view(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let view = call.this.as_object().filter(|object| object.class() == Class::DataView);
    view.ok_or_else(|| throw_incompatible(vm, &method_name("DataView", call), call.this))
}

#[inline]
fn this_range(vm: &mut Vm, call: &Call<'_>, class: &str) -> Result<(Gc<Buffer>, Range<usize>)> {
    match viewed(this_view(vm, call)?) {
        (buffer, Some(range)) => Ok((buffer, range)),
        _ => Err(throw_out_of_bounds(vm, &method_name(class, call))),
    }
}

/// The receiver's buffer, and the place in it of the element at `index`.
#[inline]
fn locate(vm: &mut Vm, call: &Call<'_>, index: usize, scalar: Scalar) -> Result<(Gc<Buffer>, usize)> {
    let (buffer, range) = this_range(vm, call, "DataView")?;
    if index + scalar.size() > range.len() {
        return Err(vm.throw_range_error(OUT_OF_BOUNDS));
    }
    Ok((buffer, range.start + index))
}

/// Converts between the view's order and the little-endian one of `Scalar`.
#[inline(always)]
fn reordered(scalar: Scalar, element: Element, little_endian: Value) -> Element {
    if to_boolean(little_endian) { element } else { Element(element.0.swap_bytes() >> (64 - 8 * scalar.size())) }
}

fn get(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Value> {
    this_view(vm, call)?;
    let index = to_index(vm, call.arg(0), OUT_OF_BOUNDS)?;
    let (buffer, at) = locate(vm, call, index, scalar)?;
    Ok(scalar.to_value(vm, reordered(scalar, scalar.load(&buffer.bytes()[at..]), call.arg(1))))
}

fn set(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Value> {
    this_view(vm, call)?;
    let (index, element) = (to_index(vm, call.arg(0), OUT_OF_BOUNDS)?, scalar.convert(vm, call.arg(1))?);
    let (buffer, at) = locate(vm, call, index, scalar)?;
    scalar.store(&buffer.bytes()[at..], reordered(scalar, element, call.arg(2)));
    Ok(Value::UNDEFINED)
}
