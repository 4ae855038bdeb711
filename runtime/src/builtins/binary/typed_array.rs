//! The constructors of typed arrays, and the ways in which their methods make new ones.

use super::{buffer_of, method_name, new_array_buffer, throw_detached, to_index};
use crate::builtins::support::{SPECIES, constructor};
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Array, Buffer, Object, Scalar, TypedArray};
use crate::realm::{Intrinsic, Member, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

const BAD_LENGTH: &str = "Invalid typed array length: {}";

pub static TYPED_ARRAY: Spec = Spec::function(
    Shape::Constructor(
        "TypedArray",
        0,
        |vm, _| Err(vm.throw_type_error("Abstract class TypedArray not directly constructable")),
        Intrinsic::TypedArrayPrototype,
    ),
    &[&[Member::Method("of", 0, of), Member::PerSite("from", 1, FROM), SPECIES]],
);

const FROM: &str = "function from(items, mapper, receiver) {
    if (!%IsConstructor(this)) %ThrowTypeError(this, ' is not a constructor');
    if (mapper !== undefined) %RequireCallable(mapper);
    if (items == null) %IterableToArray(items);
    const method = items[%Symbol('iterator')];
    if (method != null) %RequireCallable(method);
    const source = method == null ? %ToObject(items) : %IterableToArray(items, method);
    const length = %ToLength(source.length), result = %TypedArrayCreate(this, length);
    for (let index = 0; index < length; index++) {
        result[index] = mapper === undefined ? source[index] : %Call(mapper, receiver, source[index], index);
    }
    return result;
}";

macro_rules! typed_arrays {
    ($($scalar:ident $constructor:ident $prototype:ident $spec:ident $prototype_spec:ident,)*) => {
        $(
            pub static $spec: Spec = Spec {
                parent: Some(Intrinsic::TypedArray),
                shape: Shape::Constructor(
                    stringify!($constructor),
                    3,
                    |vm, call| construct(vm, call, Scalar::$scalar).map(Value::from),
                    Intrinsic::$prototype,
                ),
                members: &[&[element_size(Scalar::$scalar)]],
            };
            pub static $prototype_spec: Spec = Spec {
                parent: Some(Intrinsic::TypedArrayPrototype),
                ..Spec::object(&[&[constructor(Intrinsic::$constructor), element_size(Scalar::$scalar)]])
            };
        )*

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
    Int8 Int8Array Int8ArrayPrototype INT8 INT8_PROTOTYPE,
    Uint8 Uint8Array Uint8ArrayPrototype UINT8 UINT8_PROTOTYPE,
    Uint8Clamped Uint8ClampedArray Uint8ClampedArrayPrototype CLAMPED CLAMPED_PROTOTYPE,
    Int16 Int16Array Int16ArrayPrototype INT16 INT16_PROTOTYPE,
    Uint16 Uint16Array Uint16ArrayPrototype UINT16 UINT16_PROTOTYPE,
    Int32 Int32Array Int32ArrayPrototype INT32 INT32_PROTOTYPE,
    Uint32 Uint32Array Uint32ArrayPrototype UINT32 UINT32_PROTOTYPE,
    Float32 Float32Array Float32ArrayPrototype FLOAT32 FLOAT32_PROTOTYPE,
    Float64 Float64Array Float64ArrayPrototype FLOAT64 FLOAT64_PROTOTYPE,
}

const fn element_size(scalar: Scalar) -> Member {
    Member::Constant("BYTES_PER_ELEMENT", scalar.size() as f64)
}

fn allocate(vm: &mut Vm, prototype: Gc<Object>, scalar: Scalar, length: usize) -> Result<Gc<TypedArray>> {
    if length > TypedArray::MAX_LENGTH {
        return Err(vm.throw_range_error(BAD_LENGTH.replace("{}", &length.to_string())));
    }
    let buffer = new_array_buffer(vm, length * scalar.size())?;
    vm.new_typed_array(prototype, scalar, buffer, 0, length)
}

fn construct(vm: &mut Vm, call: &Call<'_>, scalar: Scalar) -> Result<Gc<TypedArray>> {
    vm.require_new(call, name_of(scalar))?;
    let Some(mut source) = call.arg(0).as_object() else {
        let length = to_index(vm, call.arg(0), BAD_LENGTH)?;
        let prototype = vm.prototype_from(call.new_target, prototype_of(scalar))?;
        return allocate(vm, prototype, scalar, length);
    };
    let prototype = vm.prototype_from(call.new_target, prototype_of(scalar))?;
    if let Some(buffer) = buffer_of(source) {
        let (offset, length) = view_range(vm, call, scalar, buffer)?;
        return vm.new_typed_array(prototype, scalar, source, offset, length);
    }
    // Numbers convert without running a script, so a plain array of them needs no snapshot.
    let is_numeric = source.cast::<Array>().is_some_and(|array| array.kind().is_smi() || array.kind().is_double());
    if source.cast::<TypedArray>().is_none()
        && !(is_numeric && vm.test(crate::bytecode::Test::PlainArray, source.into()))
        && let Some(method) = vm.get_method(source.into(), vm.names.symbol_iterator)?
    {
        let items = vm.new_array(&[]);
        vm.append_iterated(items, source.into(), method)?;
        source = items.upcast();
    }
    let length = source_length(vm, source, "Construct")?;
    let array = allocate(vm, prototype, scalar, length)?;
    copy_into(vm, array, 0, source, length).map(|()| array)
}

/// The byte offset and the length that a constructor's arguments pick out of a buffer.
fn view_range(vm: &mut Vm, call: &Call<'_>, scalar: Scalar, buffer: Gc<Buffer>) -> Result<(usize, usize)> {
    const BAD_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
    let (name, size, offset) = (name_of(scalar), scalar.size(), to_index(vm, call.arg(1), BAD_OFFSET)?);
    if offset % size != 0 {
        return Err(vm.throw_range_error(format!("start offset of {name} should be a multiple of {size}")));
    }
    let length = if call.arg(2).is_undefined() { None } else { Some(to_index(vm, call.arg(2), BAD_LENGTH)?) };
    if buffer.is_detached() {
        return Err(throw_detached(vm, "Construct"));
    }
    let bytes = buffer.bytes().len();
    let message = match length {
        Some(length) if offset + length * size <= bytes => return Ok((offset, length)),
        Some(length) => BAD_LENGTH.replace("{}", &length.to_string()),
        None if !bytes.is_multiple_of(size) => format!("byte length of {name} should be a multiple of {size}"),
        None if offset > bytes => BAD_OFFSET.replace("{}", &offset.to_string()),
        None => return Ok((offset, (bytes - offset) / size)),
    };
    Err(vm.throw_range_error(message))
}

/// The length of something to copy from.
pub(super) fn source_length(vm: &mut Vm, source: Gc<Object>, operation: &str) -> Result<usize> {
    match source.cast::<TypedArray>() {
        Some(typed) if typed.is_detached() => Err(throw_detached(vm, operation)),
        Some(typed) => Ok(typed.length()),
        None => Ok(vm.length_of(source)? as usize),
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
    if let Some(mut source) = source.cast::<TypedArray>() {
        let (to, from) = (target.scalar(), source.scalar());
        if to == from {
            Buffer::copy(&target.raw_bytes()[at * to.size()..][..count * to.size()], source.raw_bytes());
            return Ok(());
        }
        if source.buffer == target.buffer {
            source = duplicate(vm, source)?;
        }
        let slots = target.raw_bytes()[at * to.size()..].chunks_exact(to.size());
        for (slot, element) in slots.zip(source.raw_bytes().chunks_exact(from.size())) {
            to.write(slot, from.read(element).as_number().unwrap_or(f64::NAN));
        }
        return Ok(());
    }
    for index in 0..count {
        let is_fast = source.map().elements_kind.is_fast() && index < source.fast_length() as usize;
        let number = match is_fast.then(|| source.fast_element(index as u32).as_number()).flatten() {
            Some(number) => number,
            None => vm.poll().and_then(|()| vm.get(source, index)).and_then(|value| vm.to_number(value))?,
        };
        target.set(at + index, number);
    }
    Ok(())
}

/// The receiver, attached or not.
#[inline]
pub(super) fn this_typed(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<TypedArray>> {
    call.this.cast().ok_or_else(|| vm.throw_type_error("this is not a typed array."))
}

/// ValidateTypedArray, for the receiver.
#[inline]
pub(super) fn this_attached(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<TypedArray>> {
    let array = this_typed(vm, call)?;
    if array.is_detached() { Err(throw_detached(vm, &method_name("%TypedArray%", call))) } else { Ok(array) }
}

/// ValidateTypedArray.
pub(super) fn validate(vm: &mut Vm, value: Value, operation: impl FnOnce(&mut Vm) -> String) -> Result<Gc<TypedArray>> {
    match value.cast::<TypedArray>() {
        Some(array) if array.is_detached() => {
            let operation = operation(vm);
            Err(throw_detached(vm, &operation))
        }
        array => array.ok_or_else(|| vm.throw_type_error("this is not a typed array.")),
    }
}

/// TypedArrayCreateFromCtor. A lone argument is a length.
pub(super) fn create(vm: &mut Vm, constructor: Value, args: &[Value]) -> Result<Gc<TypedArray>> {
    let result = vm.construct(constructor, args, constructor)?;
    let result = validate(vm, result.into(), |_| "Construct".to_owned())?;
    if args.len() == 1 && args[0].as_number() > Some(result.length() as f64) {
        return Err(vm.throw_type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(result)
}

/// TypedArraySpeciesCreate.
pub(super) fn create_species(vm: &mut Vm, model: Gc<TypedArray>, args: &[Value]) -> Result<Gc<TypedArray>> {
    let constructor = vm.species_constructor(model.upcast(), constructor_of(model.scalar()))?;
    create(vm, constructor, args)
}

/// A plain array of the same type, with the same elements.
pub(super) fn duplicate(vm: &mut Vm, model: Gc<TypedArray>) -> Result<Gc<TypedArray>> {
    let prototype = vm.intrinsic(prototype_of(model.scalar()));
    let copy = allocate(vm, prototype, model.scalar(), model.raw_bytes().len() / model.scalar().size())?;
    Buffer::copy(copy.raw_bytes(), model.raw_bytes());
    Ok(copy)
}

fn of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let array = create(vm, call.this, &[call.args.len().into()])?;
    for (index, &item) in call.args.iter().enumerate() {
        array.set(index, vm.to_number(item)?);
    }
    Ok(array.into())
}
