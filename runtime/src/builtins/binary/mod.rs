//! `ArrayBuffer`, and what its views share.

pub mod data_view;
pub mod typed_array;
pub(crate) mod typed_callbacks;
pub mod typed_methods;

pub use typed_array::{name_of, prototype_of};

use crate::builtins::support::{SPECIES, constructor, tag};
use crate::call::Call;
use crate::conversions::MAX_SAFE_INTEGER;
use crate::heap::Gc;
use crate::object::{Buffer, Class, Object};
use crate::realm::{Intrinsic, Member, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

pub static ARRAY_BUFFER: Spec = Spec::function(
    Shape::Constructor("ArrayBuffer", 1, construct, Intrinsic::ArrayBufferPrototype),
    &[&[
        Member::Method("isView", 1, |_, call| {
            Ok(call
                .arg(0)
                .as_object()
                .is_some_and(|it| matches!(it.class(), Class::TypedArray | Class::DataView))
                .into())
        }),
        SPECIES,
    ]],
);

pub static ARRAY_BUFFER_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::ArrayBuffer),
    Member::Getter("byteLength", byte_length),
    Member::Method("slice", 2, slice),
    Member::Getter("maxByteLength", byte_length),
    Member::Getter("resizable", |vm, call| this_buffer(vm, call).map(|_| Value::FALSE)),
    Member::Method("transfer", 0, transfer),
    Member::Method("transferToFixedLength", 0, transfer),
    Member::Getter("detached", |vm, call| Ok(this_buffer(vm, call)?.is_detached().into())),
    tag("ArrayBuffer"),
]]);

/// The bytes of an object, if it is an `ArrayBuffer`.
#[inline]
pub fn buffer_of(object: Gc<Object>) -> Option<Gc<Buffer>> {
    if object.class() == Class::ArrayBuffer { object.internal(0).cast() } else { None }
}

pub fn new_array_buffer(vm: &mut Vm, length: usize) -> Result<Gc<Object>> {
    allocate(vm, Value::UNDEFINED, length).map(|(object, _)| object)
}

fn allocate(vm: &mut Vm, new_target: Value, length: usize) -> Result<(Gc<Object>, Gc<Buffer>)> {
    let object = vm.create_from(new_target, Class::ArrayBuffer, Intrinsic::ArrayBufferPrototype)?;
    let buffer = vm.new_buffer(length)?;
    object.set_internal(vm, 0, buffer);
    Ok((object, buffer))
}

/// ToIndex. A `{}` in the message stands for the value.
#[inline]
fn to_index(vm: &mut Vm, value: Value, message: &str) -> Result<usize> {
    let index = vm.to_integer(value)?;
    if (0.0..=MAX_SAFE_INTEGER).contains(&index) {
        return Ok(index as usize);
    }
    let shown = vm.describe(value);
    Err(vm.throw_range_error(message.replace("{}", &shown)))
}

/// The running method or getter, as messages name it.
#[cold]
fn method_name(class: &str, call: &Call<'_>) -> String {
    format!("{class}.prototype.{}", call.callee.info().builtin.map_or("", |id| id.name))
}

#[cold]
fn throw_detached(vm: &mut Vm, operation: &str) -> Thrown {
    let is_of_view = operation.starts_with("DataView.") || operation.starts_with("%TypedArray%");
    let state = if is_of_view { "detached or out-of-bounds" } else { "detached" };
    vm.throw_type_error(format!("Cannot perform {operation} on a {state} ArrayBuffer"))
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    vm.require_new(call, "ArrayBuffer")?;
    let length = to_index(vm, call.arg(0), "Array buffer allocation failed")?;
    if let Some(options) = call.arg(1).as_object()
        && !vm.get(options, "maxByteLength")?.is_undefined()
    {
        return Err(
            vm.throw_type_error("ArrayBuffer: the maxByteLength option is outside the subset that fanjet supports")
        );
    }
    Ok(allocate(vm, call.new_target, length)?.0.into())
}

fn this_buffer(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Buffer>> {
    call.this
        .as_object()
        .and_then(buffer_of)
        .ok_or_else(|| vm.throw_incompatible(&method_name("ArrayBuffer", call), call.this))
}

fn this_attached(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Buffer>> {
    let buffer = this_buffer(vm, call)?;
    if buffer.is_detached() { Err(throw_detached(vm, &method_name("ArrayBuffer", call))) } else { Ok(buffer) }
}

fn byte_length(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(this_buffer(vm, call)?.bytes().len().into())
}

fn slice(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (length, object) = (this_attached(vm, call)?.bytes().len() as u64, vm.to_object(call.this)?);
    let start = vm.to_relative_index(call.arg(0), length, 0)? as usize;
    let count = (vm.to_relative_index(call.arg(1), length, length)? as usize).saturating_sub(start);
    let constructor = vm.species_constructor(object, Intrinsic::ArrayBuffer)?;
    let result = vm.construct(constructor, &[count.into()], constructor)?;
    let target = this_attached(vm, &Call { this: result.into(), ..*call })?;
    if result == object {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned this from species constructor"));
    }
    if target.bytes().len() < count {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned a buffer that is too short"));
    }
    Buffer::copy(&target.bytes()[..count], &this_attached(vm, call)?.bytes()[start..start + count]);
    Ok(result.into())
}

fn transfer(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let old_length = this_buffer(vm, call)?.bytes().len();
    let length =
        if call.arg(0).is_undefined() { old_length } else { to_index(vm, call.arg(0), "Invalid array buffer length")? };
    let (source, (result, target)) = (this_attached(vm, call)?, allocate(vm, Value::UNDEFINED, length)?);
    Buffer::copy(&target.bytes()[..length.min(old_length)], &source.bytes()[..length.min(old_length)]);
    source.detach(vm);
    Ok(result.into())
}
