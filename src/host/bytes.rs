//! The primitives under `Buffer` and the text codecs.
//!
//! Bytes are copied out of a buffer before a codec sees them, so no borrow of one outlives an allocation.

use std::cell::{Cell, RefCell};

use encoding_rs::{Decoder, DecoderResult};
use fanjet_runtime::builtins::binary::{Bytes, array_buffer_from, bytes_of};
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::function::new_native;
use fanjet_runtime::heap::{Owned, Trace, Tracer, alloc_owned};
use fanjet_runtime::object::Buffer;
use fanjet_runtime::string;

use super::encoding::{Encoding, checked_string};
use super::errors::throw_wrong_type;

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("encodingName", encoding_name),
    ("encode", encode),
    ("encodeInto", encode_into),
    ("encodedLength", encoded_length),
    ("decode", decode),
    ("copyBytes", copy_bytes),
    ("compareBytes", compare_bytes),
    ("newDecoder", new_decoder),
];

/// The bytes of an argument, which has to be an `ArrayBuffer` or a view of one.
pub(super) fn bytes_argument(vm: &mut Vm, value: Value) -> Result<Bytes> {
    bytes_of(value)
        .ok_or_else(|| throw_wrong_type(vm, value, "buffer", "an instance of Buffer, TypedArray, or DataView"))
}

/// A number as an index, or 0.
pub(super) fn index(value: Value) -> usize {
    value.as_number().map_or(0, |number| number as usize)
}

/// What `write(chunk, encoding)` writes.
pub(super) fn chunk_bytes(vm: &mut Vm, chunk: Value, encoding: Value) -> Result<Vec<u8>> {
    if let Some(text) = chunk.as_string() {
        let encoding = Encoding::of(vm, if encoding.is_string() { encoding } else { Value::UNDEFINED })?;
        return Ok(encoding.encode(text.units(vm)).into_owned());
    }
    if chunk.as_object().is_some_and(|object| matches!(object.class(), Class::TypedArray | Class::DataView)) {
        return Ok(bytes_argument(vm, chunk)?.to_vec());
    }
    Err(throw_wrong_type(vm, chunk, "chunk", "of type string or an instance of Buffer, TypedArray, or DataView"))
}

/// `(name)`: its usual spelling, or `undefined` if it is unknown.
fn encoding_name(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let encoding = call.arg(0).as_string().and_then(|name| Encoding::named(name.units(vm)));
    Ok(encoding.map_or(Value::UNDEFINED, |encoding| string::intern(vm, encoding.name()).into()))
}

/// The first two arguments.
fn text_and_encoding<'a>(vm: &mut Vm, call: &Call<'a>) -> Result<(Units<'a>, Encoding)> {
    let (text, encoding) = (to_string(vm, call.arg(0))?, Encoding::of(vm, call.arg(1))?);
    Ok((text.units(vm), encoding))
}

/// `(text, encoding)`: a new `ArrayBuffer`.
fn encode(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, encoding) = text_and_encoding(vm, call)?;
    let mut bytes = encoding.encode(text).into_owned();
    bytes.shrink_to_fit();
    Ok(array_buffer_from(vm, bytes)?.into())
}

/// `(text, encoding, target, offset, length)`: how many bytes it wrote, which are whole characters.
fn encode_into(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, encoding) = text_and_encoding(vm, call)?;
    let target = bytes_argument(vm, call.arg(2))?.part(index(call.arg(3)), index(call.arg(4)));
    let bytes = encoding.encode_at_most(text, target.len());
    Ok(target.write(0, &bytes).into())
}

/// `(text, encoding)`.
fn encoded_length(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (text, encoding) = text_and_encoding(vm, call)?;
    Ok(encoding.length_of(text).into())
}

/// `(source, encoding, start, end)`.
fn decode(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let encoding = Encoding::of(vm, call.arg(1))?;
    let end = if call.arg(3).is_undefined() { usize::MAX } else { index(call.arg(3)) };
    let bytes = bytes_argument(vm, call.arg(0))?.part(0, end).part(index(call.arg(2)), usize::MAX).to_vec();
    encoding.decode(vm, &bytes)
}

/// `(source, start, end, target, offset)`: how many bytes it copied.
fn copy_bytes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let from = bytes_argument(vm, call.arg(0))?.part(0, index(call.arg(2))).part(index(call.arg(1)), usize::MAX);
    let to = bytes_argument(vm, call.arg(3))?.part(index(call.arg(4)), usize::MAX);
    let count = from.len().min(to.len());
    Buffer::copy(&to[..count], &from[..count]);
    Ok(count.into())
}

/// `(a, b)`: -1, 0 or 1.
fn compare_bytes(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const RUN: usize = 32;
    let (a, b) = (bytes_argument(vm, call.arg(0))?, bytes_argument(vm, call.arg(1))?);
    // Arrays of bytes compare as vectors, which `Cell`s do not.
    let load = |run: &[Cell<u8>; RUN]| run.each_ref().map(Cell::get);
    let same = RUN * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| load(a) == load(b)).count();
    Ok(Value::int(a[same..].cmp(&b[same..]) as i32))
}

/// The state of a `TextDecoder`.
struct Stream {
    encoding: &'static encoding_rs::Encoding,
    is_fatal: bool,
    keeps_bom: bool,
    /// It holds the unfinished character between two calls.
    decoder: RefCell<Option<Decoder>>,
}

impl Trace for Stream {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Stream {}

/// `(label, fatal, ignoreBOM)`: a `decode_stream` that is named after the encoding, or `undefined`.
fn new_decoder(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let label = to_string(vm, call.arg(0))?.to_string();
    let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) else {
        return Ok(Value::UNDEFINED);
    };
    let (is_fatal, keeps_bom) = (call.arg(1) == Value::TRUE, call.arg(2) == Value::TRUE);
    let stream = alloc_owned(vm, Stream { encoding, is_fatal, keeps_bom, decoder: RefCell::default() });
    Ok(new_native(vm, &encoding.name().to_lowercase(), 2, decode_stream, &[stream.into()]).into())
}

/// `(source, is last)`: the text, or `undefined` if that is a fatal error.
fn decode_stream(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let stream = call.state(0).cast::<Stream>().expect("it was made with a stream");
    let (bytes, is_last) = (bytes_argument(vm, call.arg(0))?.to_vec(), call.arg(1) == Value::TRUE);
    let mut decoder = match stream.decoder.take() {
        Some(decoder) => decoder,
        None if is_last && stream.encoding == encoding_rs::UTF_8 && bytes.is_ascii() => {
            return checked_string(vm, Units::Latin1(&bytes));
        }
        None if stream.keeps_bom => stream.encoding.new_decoder_without_bom_handling(),
        None => stream.encoding.new_decoder_with_bom_removal(),
    };
    let mut units = vec![0; decoder.max_utf16_buffer_length(bytes.len()).expect("no buffer is that large")];
    let written = if stream.is_fatal {
        let (result, _, written) = decoder.decode_to_utf16_without_replacement(&bytes, &mut units, is_last);
        if result != DecoderResult::InputEmpty {
            return Ok(Value::UNDEFINED);
        }
        written
    } else {
        decoder.decode_to_utf16(&bytes, &mut units, is_last).2
    };
    if !is_last {
        stream.decoder.replace(Some(decoder));
    }
    checked_string(vm, Units::Utf16(&units[..written]))
}
