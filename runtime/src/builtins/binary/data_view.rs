//! `DataView`. Its internal slots are the `ArrayBuffer`, the byte offset and the byte length.

use std::cell::Cell;

use super::{buffer_of, method_name, throw_detached, to_index};
use crate::builtins::support::{constructor, tag};
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Class, Object, Scalar, TypedArray};
use crate::realm::{Intrinsic, Member, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

pub static DATA_VIEW: Spec =
    Spec::function(Shape::Constructor("DataView", 1, construct, Intrinsic::DataViewPrototype), &[]);

macro_rules! accessors {
    ($($scalar:ident)*) => {
        &[$(
            Member::Method(concat!("get", stringify!($scalar)), 1, |vm, call| get(vm, call, Scalar::$scalar)),
            Member::Method(concat!("set", stringify!($scalar)), 2, |vm, call| set(vm, call, Scalar::$scalar)),
        )*]
    };
}

pub static DATA_VIEW_PROTOTYPE: Spec = Spec::object(&[
    &[
        constructor(Intrinsic::DataView),
        Member::Getter("buffer", |vm, call| Ok(this_view(vm, call)?.internal(0))),
        Member::Getter("byteLength", |vm, call| attached_slot(vm, call, 2)),
        Member::Getter("byteOffset", |vm, call| attached_slot(vm, call, 1)),
        tag("DataView"),
    ],
    accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float32 Float64),
]);

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const BAD_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
    const BAD_LENGTH: &str = "Invalid DataView length {}";
    vm.require_new(call, "DataView")?;
    let buffer = (call.arg(0).as_object().and_then(buffer_of))
        .ok_or_else(|| vm.throw_type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let require_attached =
        |vm: &mut Vm| if buffer.is_detached() { Err(throw_detached(vm, "DataView")) } else { Ok(()) };
    let offset = to_index(vm, call.arg(1), BAD_OFFSET)?;
    require_attached(vm)?;
    let room = (buffer.bytes().len().checked_sub(offset))
        .ok_or_else(|| vm.throw_range_error(BAD_OFFSET.replace("{}", &offset.to_string())))?;
    let length = if call.arg(2).is_undefined() { room } else { to_index(vm, call.arg(2), BAD_LENGTH)? };
    if length > room {
        return Err(vm.throw_range_error(BAD_LENGTH.replace("{}", &length.to_string())));
    }
    let view = vm.create_from(call.new_target, Class::DataView, Intrinsic::DataViewPrototype)?;
    require_attached(vm)?;
    for (value, slot) in [call.arg(0), offset.into(), length.into()].into_iter().zip(0..) {
        view.set_internal(vm, slot, value);
    }
    let bytes = match call.arg(0).as_object().filter(|_| length <= TypedArray::MAX_LENGTH) {
        Some(buffer) => {
            let prototype = vm.intrinsic(super::prototype_of(Scalar::Uint8));
            vm.new_typed_array(prototype, Scalar::Uint8, buffer, offset, length)?.into()
        }
        None => Value::UNDEFINED,
    };
    view.set_internal(vm, TypedArray::DATA_VIEW_SLOT, bytes);
    Ok(view.into())
}

#[inline]
fn this_view(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let view = call.this.as_object().filter(|object| object.class() == Class::DataView);
    view.ok_or_else(|| vm.throw_incompatible(&method_name("DataView", call), call.this))
}

fn attached_slot(vm: &mut Vm, call: &Call<'_>, slot: u32) -> Result<Value> {
    let view = this_view(vm, call)?;
    with_bytes(vm, call, view, 0, 0, |_| view.internal(slot))
}

#[inline(always)]
fn with_bytes(
    vm: &mut Vm,
    call: &Call<'_>,
    view: Gc<Object>,
    index: usize,
    count: usize,
    access: impl FnOnce(&[Cell<u8>]) -> Value,
) -> Result<Value> {
    let Some(buffer) = view.internal(0).as_object().and_then(buffer_of).filter(|buffer| !buffer.is_detached()) else {
        return Err(throw_detached(vm, &method_name("DataView", call)));
    };
    let [offset, length] = [1, 2].map(|slot| view.internal(slot).as_number().map_or(0, |number| number as usize));
    if index + count > length {
        return Err(vm.throw_range_error(OUT_OF_BOUNDS));
    }
    Ok(access(&buffer.bytes()[offset + index..][..count]))
}

/// Copies between the view's order and the little-endian one of `Scalar`.
#[inline(always)]
fn copy_ordered(to: &[Cell<u8>], from: &[Cell<u8>], little_endian: Value) {
    let copy = |(to, from): (&Cell<u8>, &Cell<u8>)| to.set(from.get());
    if crate::conversions::to_boolean(little_endian) {
        to.iter().zip(from).for_each(copy);
    } else {
        to.iter().zip(from.iter().rev()).for_each(copy);
    }
}

#[inline(always)]
fn get(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Value> {
    let (view, index) = (this_view(vm, call)?, to_index(vm, call.arg(0), OUT_OF_BOUNDS)?);
    with_bytes(vm, call, view, index, scalar.size(), |bytes| {
        let ordered = [const { Cell::new(0) }; 8];
        copy_ordered(&ordered, bytes, call.arg(1));
        scalar.read(&ordered)
    })
}

#[inline(always)]
fn set(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Value> {
    let (view, index) = (this_view(vm, call)?, to_index(vm, call.arg(0), OUT_OF_BOUNDS)?);
    let ordered = [const { Cell::new(0) }; 8];
    scalar.write(&ordered, vm.to_number(call.arg(1))?);
    with_bytes(vm, call, view, index, scalar.size(), |bytes| {
        copy_ordered(bytes, &ordered[..scalar.size()], call.arg(2));
        Value::UNDEFINED
    })
}
