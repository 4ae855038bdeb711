//! The constructors of typed arrays, and the ways in which their methods make new ones.

use super::{buffer_of, encodings, method_name, new_array_buffer, throw_detached, throw_out_of_bounds};
use crate::builtins::iteration::append_iterated;
use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, require_new, species_constructor};
use crate::call::{self, prototype_from};
use crate::conversions::{length_of, to_index};
use crate::object::{self, Buffer, Scalar, TypedArray, get_method, new_array, new_typed_array};
use crate::operators;
use crate::self_hosted::js;

const BAD_LENGTH: &str = "Invalid typed array length: {}";
/// How many numbers at a time go from one type of element to another.
const BATCH: usize = 32;

pub static TYPED_ARRAY: Spec = Spec::function(
    Shape::Constructor(
        "TypedArray",
        0,
        |vm, _| Err(vm.throw_type_error("Abstract class TypedArray not directly constructable")),
        Intrinsic::TypedArrayPrototype,
    ),
    &[&[Member::Method("of", 0, of), Member::PerSite("from", 1, js!("callbacks.js", from)), SPECIES]],
);

macro_rules! typed_arrays {
    ($($scalar:ident $constructor:ident $prototype:ident $(+ $more:ident)?,)*) => {
        pub fn spec_of(which: Intrinsic) -> Option<&'static Spec> {
            match which {
                $(Intrinsic::$constructor => Some(&const { Spec {
                    parent: Some(Intrinsic::TypedArray),
                    shape: Shape::Constructor(
                        stringify!($constructor),
                        3,
                        |vm, call| construct(vm, call, Scalar::$scalar).map(Value::from),
                        Intrinsic::$prototype,
                    ),
                    members: &[&[element_size(Scalar::$scalar)], $($more::STATICS)?],
                } }),
                Intrinsic::$prototype => Some(&const { Spec {
                    parent: Some(Intrinsic::TypedArrayPrototype),
                    members: &[&[constructor(Intrinsic::$constructor), element_size(Scalar::$scalar)], $($more::METHODS)?],
                    ..Spec::object(&[])
                } }),)*
                _ => None,
            }
        }

        pub const GLOBALS: &[Member] =
            &[$(crate::builtins::global::global(stringify!($constructor), Intrinsic::$constructor)),*];

        pub fn name_of(scalar: Scalar) -> &'static str {
            match scalar {
                $(Scalar::$scalar => stringify!($constructor),)*
            }
        }

        fn constructor_of(scalar: Scalar) -> Intrinsic {
            match scalar {
                $(Scalar::$scalar => Intrinsic::$constructor,)*
            }
        }

        pub fn prototype_of(scalar: Scalar) -> Intrinsic {
            match scalar {
                $(Scalar::$scalar => Intrinsic::$prototype,)*
            }
        }
    };
}

typed_arrays! {
    Int8 Int8Array Int8ArrayPrototype,
    Uint8 Uint8Array Uint8ArrayPrototype + encodings,
    Uint8Clamped Uint8ClampedArray Uint8ClampedArrayPrototype,
    Int16 Int16Array Int16ArrayPrototype,
    Uint16 Uint16Array Uint16ArrayPrototype,
    Int32 Int32Array Int32ArrayPrototype,
    Uint32 Uint32Array Uint32ArrayPrototype,
    Float16 Float16Array Float16ArrayPrototype,
    Float32 Float32Array Float32ArrayPrototype,
    Float64 Float64Array Float64ArrayPrototype,
    BigInt64 BigInt64Array BigInt64ArrayPrototype,
    BigUint64 BigUint64Array BigUint64ArrayPrototype,
}

const fn element_size(scalar: Scalar) -> Member {
    Member::Constant("BYTES_PER_ELEMENT", scalar.size() as f64)
}

fn allocate(vm: &mut Vm, prototype: Gc<Object>, scalar: Scalar, length: usize) -> Result<Gc<TypedArray>> {
    if length > TypedArray::MAX_LENGTH {
        return Err(vm.throw_range_error(BAD_LENGTH.replace("{}", &length.to_string())));
    }
    let buffer = new_array_buffer(vm, length * scalar.size())?;
    new_typed_array(vm, prototype, scalar, buffer, 0, Some(length))
}

/// TypedArrayCreateSameType.
pub(super) fn allocate_like(vm: &mut Vm, model: Gc<TypedArray>, length: usize) -> Result<Gc<TypedArray>> {
    let prototype = vm.intrinsic(prototype_of(model.scalar()));
    allocate(vm, prototype, model.scalar(), length)
}

fn construct(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Gc<TypedArray>> {
    require_new(vm, call, name_of(scalar))?;
    let Some(mut source) = call.arg(0).as_object() else {
        let length = to_index(vm, call.arg(0), BAD_LENGTH)?;
        let prototype = prototype_from(vm, call.new_target, prototype_of(scalar))?;
        return allocate(vm, prototype, scalar, length);
    };
    let prototype = prototype_from(vm, call.new_target, prototype_of(scalar))?;
    if let Some(buffer) = buffer_of(source) {
        let (offset, length) = view_range(vm, [call.arg(1), call.arg(2)], scalar, buffer)?;
        return new_typed_array(vm, prototype, scalar, source, offset, length);
    }
    // Numbers convert without running a script, so a plain array of them needs no snapshot.
    let is_numeric = source.cast::<Array>().is_some_and(|array| array.kind().is_smi() || array.kind().is_double());
    if source.cast::<TypedArray>().is_none()
        && !(is_numeric && operators::test(vm, crate::bytecode::Test::PlainArray, source.into()))
        && let Some(method) = get_method(vm, source.into(), vm.names.symbol_iterator)?
    {
        let items = new_array(vm, &[]);
        append_iterated(vm, items, source.into(), method)?;
        source = items.upcast();
    }
    let length = source_length(vm, source, "Construct")?;
    let array = allocate(vm, prototype, scalar, length)?;
    copy_into(vm, array, 0, source, length).map(|()| array)
}

/// The byte offset and the length that a constructor's arguments pick out of a buffer. No length tracks the buffer's.
fn view_range(
    vm: &mut Vm,
    [offset, length]: [Value; 2],
    scalar: Scalar,
    buffer: Gc<Buffer>,
) -> Result<(usize, Option<usize>)> {
    const BAD_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
    let (name, size, offset) = (name_of(scalar), scalar.size(), to_index(vm, offset, BAD_OFFSET)?);
    if offset % size != 0 {
        return Err(vm.throw_range_error(format!("start offset of {name} should be a multiple of {size}")));
    }
    let length = if length.is_undefined() { None } else { Some(to_index(vm, length, BAD_LENGTH)?) };
    if buffer.is_detached() {
        return Err(throw_detached(vm, "Construct"));
    }
    let bytes = buffer.bytes().len();
    let message = match length {
        Some(length) if offset + length * size <= bytes => return Ok((offset, Some(length))),
        Some(length) => BAD_LENGTH.replace("{}", &length.to_string()),
        None if buffer.max_length().is_some() && offset <= bytes => return Ok((offset, None)),
        None if !bytes.is_multiple_of(size) => format!("byte length of {name} should be a multiple of {size}"),
        None if offset > bytes => BAD_OFFSET.replace("{}", &offset.to_string()),
        None => return Ok((offset, Some((bytes - offset) / size))),
    };
    Err(vm.throw_range_error(message))
}

/// The length of something to copy from.
pub(super) fn source_length(vm: &mut Vm, source: Gc<Object>, operation: &str) -> Result<usize> {
    match source.cast::<TypedArray>() {
        Some(typed) if typed.is_out_of_bounds() => Err(throw_out_of_bounds(vm, operation)),
        Some(typed) => Ok(typed.length()),
        None => Ok(length_of(vm, source)? as usize),
    }
}

/// Copies `count` elements, for which the target has room.
pub(super) fn copy_into(
    vm: &mut Vm,
    target: Gc<TypedArray>,
    at: usize,
    source: Gc<Object>,
    count: usize,
) -> Result<()> {
    if let Some(source) = source.cast::<TypedArray>() {
        return copy_elements(vm, target, at, source);
    }
    let scalar = target.scalar();
    let done = if scalar.is_bigint() { 0 } else { copy_leading_numbers(target, at, source, count) };
    for index in done..count {
        vm.poll()?;
        let value = object::get(vm, source, index)?;
        target.set(at + index, scalar.convert(vm, value)?);
    }
    Ok(())
}

/// Copies fast elements in batches while they are numbers, and returns how many that is.
fn copy_leading_numbers(target: Gc<TypedArray>, at: usize, source: Gc<Object>, count: usize) -> usize {
    if !source.map().elements_kind.is_fast() {
        return 0;
    }
    let (count, mut numbers) = (count.min(source.fast_length() as usize), [0.0; BATCH]);
    for start in (0..count).step_by(BATCH) {
        let batch = &mut numbers[..BATCH.min(count - start)];
        for (index, number) in (start..).zip(batch.iter_mut()) {
            let Some(found) = source.fast_element(index as u32).as_number() else { return start };
            *number = found;
        }
        target.write_numbers(at + start, batch);
    }
    count
}

fn copy_elements(vm: &mut Vm, target: Gc<TypedArray>, at: usize, mut source: Gc<TypedArray>) -> Result<()> {
    let (to, from) = (target.scalar(), source.scalar());
    require_same_content(vm, to, from)?;
    let both_wrap = to.size() == from.size() && !to.is_float() && !from.is_float() && to != Scalar::Uint8Clamped;
    if to == from || both_wrap {
        Buffer::copy(&target.raw_bytes()[at * to.size()..][..source.raw_bytes().len()], source.raw_bytes());
        return Ok(());
    }
    if source.buffer == target.buffer {
        source = duplicate(vm, source)?;
    }
    let (count, mut numbers) = (source.length(), [0.0; BATCH]);
    for start in (0..count).step_by(BATCH) {
        let batch = &mut numbers[..BATCH.min(count - start)];
        source.read_numbers(start, batch);
        target.write_numbers(at + start, batch);
    }
    Ok(())
}

fn require_same_content(vm: &mut Vm, a: Scalar, b: Scalar) -> Result<()> {
    if a.is_bigint() != b.is_bigint() {
        return Err(vm.throw_type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    Ok(())
}

/// The receiver, in bounds or not.
#[inline]
pub(super) fn this_typed(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<TypedArray>> {
    call.this.cast().ok_or_else(|| vm.throw_type_error("this is not a typed array."))
}

/// ValidateTypedArray, for the receiver.
#[inline]
pub(super) fn this_valid(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<TypedArray>> {
    let array = this_typed(vm, call)?;
    if array.is_out_of_bounds() { Err(throw_out_of_bounds(vm, &method_name("%TypedArray%", call))) } else { Ok(array) }
}

/// ValidateTypedArray.
pub(crate) fn validate(vm: &mut Vm, value: Value, operation: impl FnOnce(&mut Vm) -> String) -> Result<Gc<TypedArray>> {
    match value.cast::<TypedArray>() {
        Some(array) if array.is_out_of_bounds() => {
            let operation = operation(vm);
            Err(throw_out_of_bounds(vm, &operation))
        }
        array => array.ok_or_else(|| vm.throw_type_error("this is not a typed array.")),
    }
}

/// TypedArrayCreateFromCtor. A lone argument is a length.
pub(super) fn create(vm: &mut Vm, constructor: Value, args: &[Value]) -> Result<Gc<TypedArray>> {
    let result = call::construct(vm, constructor, args, constructor)?;
    let result = validate(vm, result.into(), |_| "Construct".to_owned())?;
    if args.len() == 1 && args[0].as_number() > Some(result.length() as f64) {
        return Err(vm.throw_type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(result)
}

/// TypedArraySpeciesCreate. The arguments are a length, or the model's buffer and a range.
pub(super) fn create_species(vm: &mut Vm, model: Gc<TypedArray>, args: &[Value]) -> Result<Gc<TypedArray>> {
    let (scalar, default) = (model.scalar(), constructor_of(model.scalar()));
    let constructor = species_constructor(vm, model.upcast(), default)?;
    if constructor != vm.intrinsic(default).into() {
        let result = create(vm, constructor, args)?;
        require_same_content(vm, scalar, result.scalar())?;
        return Ok(result);
    }
    let Some(&offset) = args.get(1) else {
        let length = to_index(vm, args[0], BAD_LENGTH)?;
        return allocate_like(vm, model, length);
    };
    let buffer = buffer_of(model.buffer).expect("a typed array has a buffer");
    let (offset, length) = view_range(vm, [offset, args.get(2).copied().unwrap_or(Value::UNDEFINED)], scalar, buffer)?;
    let prototype = vm.intrinsic(prototype_of(scalar));
    new_typed_array(vm, prototype, scalar, model.buffer, offset, length)
}

/// A plain array of the same type, with the same elements.
pub(super) fn duplicate(vm: &mut Vm, model: Gc<TypedArray>) -> Result<Gc<TypedArray>> {
    let copy = allocate_like(vm, model, model.length())?;
    Buffer::copy(copy.raw_bytes(), model.raw_bytes());
    Ok(copy)
}

fn of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = create(vm, call.this, &[call.args.len().into()])?;
    for (index, &item) in call.args.iter().enumerate() {
        array.set(index, array.scalar().convert(vm, item)?);
    }
    Ok(array.into())
}
