//! `ArrayBuffer`.

use super::{buffer_of, method_name, throw_detached, wrap_buffer};
use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, require_new, species_constructor, tag, throw_incompatible};
use crate::call::{self, create_from};
use crate::conversions::{to_index, to_relative_index};
use crate::object::{self, Buffer, new_buffer, resize_buffer, transfer_buffer};

pub static ARRAY_BUFFER: Spec = Spec::function(
    Shape::Constructor("ArrayBuffer", 1, construct, Intrinsic::ArrayBufferPrototype),
    &[&[Member::Method("isView", 1, is_view), SPECIES]],
);

pub static ARRAY_BUFFER_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::ArrayBuffer),
    Member::Getter("byteLength", |vm, call| Ok(this_buffer(vm, call)?.bytes().len().into())),
    Member::Method("slice", 2, slice),
    Member::Getter("maxByteLength", max_byte_length),
    Member::Getter("resizable", |vm, call| Ok(this_buffer(vm, call)?.max_length().is_some().into())),
    Member::Method("resize", 1, resize),
    Member::Method("transfer", 0, |vm, call| transfer(vm, call, true)),
    Member::Method("transferToFixedLength", 0, |vm, call| transfer(vm, call, false)),
    Member::Getter("detached", |vm, call| Ok(this_buffer(vm, call)?.is_detached().into())),
    tag("ArrayBuffer"),
]]);

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const BAD_MAX_LENGTH: &str = "Invalid array buffer max length";
    require_new(vm, call, "ArrayBuffer")?;
    let length = to_index(vm, call.arg(0), "Array buffer allocation failed")?;
    let option = match call.arg(1).as_object() {
        Some(options) => object::get(vm, options, "maxByteLength")?,
        None => Value::UNDEFINED,
    };
    let max_length = if option.is_undefined() { None } else { Some(to_index(vm, option, BAD_MAX_LENGTH)?) };
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.throw_range_error(BAD_MAX_LENGTH));
    }
    let object = create_from(vm, call.new_target, Class::ArrayBuffer, Intrinsic::ArrayBufferPrototype)?;
    let buffer = new_buffer(vm, length, max_length)?;
    object.set_internal(vm, 0, buffer);
    Ok(object.into())
}

fn is_view(_: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let class = call.arg(0).as_object().map(|object| object.class());
    Ok(matches!(class, Some(Class::TypedArray | Class::DataView)).into())
}

fn this_buffer(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Buffer>> {
    let buffer = call.this.as_object().and_then(buffer_of);
    buffer.ok_or_else(|| throw_incompatible(vm, &method_name("ArrayBuffer", call), call.this))
}

fn this_attached(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Buffer>> {
    let buffer = this_buffer(vm, call)?;
    if buffer.is_detached() { Err(throw_detached(vm, &method_name("ArrayBuffer", call))) } else { Ok(buffer) }
}

fn max_byte_length(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let buffer = this_buffer(vm, call)?;
    Ok(if buffer.is_detached() { 0 } else { buffer.max_length().unwrap_or(buffer.bytes().len()) }.into())
}

fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (length, object) = (this_attached(vm, call)?.bytes().len() as u64, to_object(vm, call.this)?);
    let start = to_relative_index(vm, call.arg(0), length, 0)? as usize;
    let count = (to_relative_index(vm, call.arg(1), length, length)? as usize).saturating_sub(start);
    let constructor = species_constructor(vm, object, Intrinsic::ArrayBuffer)?;
    let result = call::construct(vm, constructor, &[count.into()], constructor)?;
    let target = this_attached(vm, &Call { this: result.into(), ..*call })?;
    if result == object {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned this from species constructor"));
    }
    if target.bytes().len() < count {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned a buffer that is too short"));
    }
    let source = this_attached(vm, call)?;
    let rest = source.bytes().get(start..).unwrap_or_default();
    let count = count.min(rest.len());
    Buffer::copy(&target.bytes()[..count], &rest[..count]);
    Ok(result.into())
}

fn resize(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const BAD_LENGTH: &str = "ArrayBuffer.prototype.resize: Invalid length parameter";
    let Some(max_length) = this_buffer(vm, call)?.max_length() else {
        return Err(throw_incompatible(vm, &method_name("ArrayBuffer", call), call.this));
    };
    let (length, buffer) = (to_index(vm, call.arg(0), BAD_LENGTH)?, this_attached(vm, call)?);
    if length > max_length {
        return Err(vm.throw_range_error(BAD_LENGTH));
    }
    resize_buffer(vm, buffer, length)?;
    Ok(Value::UNDEFINED)
}

fn transfer(vm: &mut Vm, call: &Call<'_>, stays_resizable: bool) -> Result<Value> {
    const BAD_LENGTH: &str = "Invalid array buffer length";
    let old_length = this_buffer(vm, call)?.bytes().len();
    let length = if call.arg(0).is_undefined() { old_length } else { to_index(vm, call.arg(0), BAD_LENGTH)? };
    let source = this_attached(vm, call)?;
    let max_length = if stays_resizable { source.max_length() } else { None };
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.throw_range_error(BAD_LENGTH));
    }
    let target = transfer_buffer(vm, source, length, max_length)?;
    Ok(wrap_buffer(vm, target).into())
}
