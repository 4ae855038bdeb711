//! `Uint8Array` to and from base64 and hexadecimal.
//!
//! The standard says how far a decoder gets in a short array and before an error, which no crate offers.

use super::{bytes_of, method_name, new_uint8_array, throw_out_of_bounds};
use crate::builtins::prelude::*;
use crate::builtins::support::{throw_about, throw_incompatible};
use crate::conversions::to_boolean;
use crate::object::{Scalar, TypedArray, create_data_property, get_value, new_object};
use crate::realm::Member::{self, Method};
use crate::string::{MAX_STRING_LENGTH, string_from_units, throw_string_too_long};

pub(super) const STATICS: &[Member] = &[
    Method("fromBase64", 1, |vm, call| decode_new(vm, call, base64_decoder)),
    Method("fromHex", 1, |vm, call| decode_new(vm, call, |_, _| Ok(Decoder::Hex))),
];

pub(super) const METHODS: &[Member] = &[
    Method("toBase64", 0, to_base64),
    Method("setFromBase64", 1, |vm, call| decode_into(vm, call, base64_decoder)),
    Method("toHex", 0, to_hex),
    Method("setFromHex", 1, |vm, call| decode_into(vm, call, |_, _| Ok(Decoder::Hex))),
];

type Alphabet = &'static [u8; 64];

const BASE64: Alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BASE64_URL: Alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

const BAD_HEX: &str = "Input string must contain hex characters in even length";
const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const CUT_SHORT: &str = "The base64 input terminates with a single character, excluding padding (=).";
const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";

#[derive(Clone, Copy, PartialEq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

enum Decoder {
    Hex,
    Base64(Alphabet, LastChunk),
}

/// The bytes so far, and how much of the text they account for.
struct Decoded {
    bytes: Vec<u8>,
    read: usize,
    room: usize,
}

/// The message of a `SyntaxError`, if there is one.
type Outcome = std::result::Result<(), &'static str>;

impl Decoded {
    fn hex(&mut self, text: Units<'_>) -> Outcome {
        if !text.len().is_multiple_of(2) {
            return Err(BAD_HEX);
        }
        while self.read < text.len() && self.bytes.len() < self.room {
            self.bytes.push(text.hex_at(self.read, 2).ok_or(BAD_HEX)? as u8);
            self.read += 2;
        }
        Ok(())
    }

    fn base64(&mut self, text: Units<'_>, alphabet: Alphabet, last: LastChunk) -> Outcome {
        let mut values = [None; 256];
        for (&letter, value) in alphabet.iter().zip(0u8..) {
            values[usize::from(letter)] = Some(value);
        }
        let mut letters = text.iter().zip(1..).filter(|(unit, _)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
        let (mut chunk, mut count) = (0u32, 0);
        let is_padded = loop {
            if self.bytes.len() == self.room {
                return Ok(());
            }
            let Some((unit, end)) = letters.next() else { break false };
            if unit == b'='.into() {
                break true;
            }
            let value = values[usize::from(unit.min(255))].ok_or(BAD_CHARACTER)?;
            if count > self.room - self.bytes.len() {
                return Ok(());
            }
            (chunk, count) = (chunk << 6 | u32::from(value), count + 1);
            if count == 4 {
                self.bytes.extend_from_slice(&chunk.to_be_bytes()[1..]);
                (chunk, count, self.read) = (0, 0, end);
            }
        };
        if is_padded {
            let mut rest = letters.map(|(unit, _)| unit);
            match (count, rest.next(), rest.next()) {
                (2, None, _) if last == LastChunk::StopBeforePartial => return Ok(()),
                (2, Some(second), None) if second == b'='.into() => {}
                (3, None, _) => {}
                _ => return Err(BAD_CHARACTER),
            }
        } else if count > 0 && last == LastChunk::StopBeforePartial {
            return Ok(());
        } else if count == 1 || (count > 0 && last == LastChunk::Strict) {
            return Err(CUT_SHORT);
        }
        let bytes = (chunk << (6 * (4 - count))).to_be_bytes();
        if last == LastChunk::Strict && bytes[count] != 0 {
            return Err(EXTRA_BITS);
        }
        self.bytes.extend_from_slice(&bytes[1..count.max(1)]);
        self.read = text.len();
        Ok(())
    }
}

fn decode(vm: &mut Vm, text: Gc<JsString>, decoder: Decoder, room: usize) -> (Decoded, Outcome) {
    let text = text.units(vm);
    let expected = if matches!(decoder, Decoder::Hex) { text.len() / 2 } else { text.len() * 3 / 4 };
    let mut decoded = Decoded { bytes: Vec::with_capacity(room.min(expected)), read: 0, room };
    let outcome = match decoder {
        Decoder::Hex => decoded.hex(text),
        Decoder::Base64(alphabet, last) => decoded.base64(text, alphabet, last),
    };
    (decoded, outcome)
}

/// Reads a decoder's options.
type Choice = fn(&mut Vm, Value) -> Result<Decoder>;

fn decode_new(vm: &mut Vm, call: &Call<'_>, choose: Choice) -> Result<Value> {
    let (text, decoder) = (require_text(vm, call.arg(0))?, choose(vm, call.arg(1))?);
    let (decoded, outcome) = decode(vm, text, decoder, usize::MAX);
    outcome.map_err(|message| vm.throw_syntax_error(message))?;
    new_uint8_array(vm, decoded.bytes).map(Value::from)
}

fn decode_into(vm: &mut Vm, call: &Call<'_>, choose: Choice) -> Result<Value> {
    require_uint8(vm, call)?;
    let (text, decoder) = (require_text(vm, call.arg(0))?, choose(vm, call.arg(1))?);
    let target = this_bytes(vm, call)?;
    let (decoded, outcome) = decode(vm, text, decoder, target.len());
    let written = target.write(0, &decoded.bytes);
    outcome.map_err(|message| vm.throw_syntax_error(message))?;
    let result = new_object(vm);
    create_data_property(vm, result, "read", Value::from(decoded.read))?;
    create_data_property(vm, result, "written", Value::from(written))?;
    Ok(result.into())
}

fn to_hex(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_uint8(vm, call)?;
    let bytes = this_bytes(vm, call)?;
    let mut text = text_with_room(vm, 2 * bytes.len())?;
    let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
    text.extend(bytes.iter().flat_map(|byte| [digit(byte.get() >> 4), digit(byte.get() & 15)]));
    Ok(string_from_units(vm, Units::Latin1(&text)).into())
}

fn to_base64(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_uint8(vm, call)?;
    let alphabet = alphabet(vm, call.arg(0))?;
    let omits_padding = to_boolean(option(vm, call.arg(0), "omitPadding")?);
    let bytes = this_bytes(vm, call)?;
    let mut text = text_with_room(vm, 4 * bytes.len().div_ceil(3))?;
    for group in bytes.chunks(3) {
        let chunk = u32::from_be_bytes([0, 1, 2, 3].map(|index| group.get(index).map_or(0, |byte| byte.get())));
        text.extend([26, 20, 14, 8].map(|shift| alphabet[(chunk >> shift & 63) as usize]));
    }
    let letters = (4 * bytes.len()).div_ceil(3);
    text[letters..].fill(b'=');
    Ok(string_from_units(vm, Units::Latin1(if omits_padding { &text[..letters] } else { &text })).into())
}

fn text_with_room(vm: &mut Vm, length: usize) -> Result<Vec<u8>> {
    if length > MAX_STRING_LENGTH {
        return Err(throw_string_too_long(vm));
    }
    vm.reserve(length)?;
    Ok(Vec::with_capacity(length))
}

fn require_uint8(vm: &mut Vm, call: &Call<'_>) -> Result<()> {
    if call.this.cast::<TypedArray>().is_some_and(|array| array.scalar() == Scalar::Uint8) {
        return Ok(());
    }
    Err(throw_incompatible(vm, &method_name("Uint8Array", call), call.this))
}

fn this_bytes(vm: &mut Vm, call: &Call<'_>) -> Result<super::Bytes> {
    let in_bounds = call.this.cast::<TypedArray>().is_some_and(|array| !array.is_out_of_bounds());
    match bytes_of(call.this) {
        Some(bytes) if in_bounds => Ok(bytes),
        _ => Err(throw_out_of_bounds(vm, &method_name("Uint8Array", call))),
    }
}

fn require_text(vm: &mut Vm, value: Value) -> Result<Gc<JsString>> {
    value.as_string().ok_or_else(|| vm.throw_type_error("input argument must be a string"))
}

fn option(vm: &mut Vm, options: Value, name: &str) -> Result<Value> {
    match options {
        Value::UNDEFINED => Ok(options),
        _ if options.is_object() => get_value(vm, options, name),
        _ => Err(vm.throw_type_error("The options must be an object")),
    }
}

/// What the string in an option stands for. The first choice is the default.
fn choice<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let value = option(vm, options, name)?;
    let text = value.as_string().map(|text| text.to_string());
    let chosen = choices.iter().find(|(name, _)| value.is_undefined() || text.as_deref() == Some(name));
    chosen.map(|&(_, meaning)| meaning).ok_or_else(|| throw_about(vm, "invalid option ", value, ""))
}

fn alphabet(vm: &mut Vm, options: Value) -> Result<Alphabet> {
    choice(vm, options, "alphabet", &[("base64", BASE64), ("base64url", BASE64_URL)])
}

fn base64_decoder(vm: &mut Vm, options: Value) -> Result<Decoder> {
    use LastChunk::*;
    let handlings = [("loose", Loose), ("strict", Strict), ("stop-before-partial", StopBeforePartial)];
    Ok(Decoder::Base64(alphabet(vm, options)?, choice(vm, options, "lastChunkHandling", &handlings)?))
}
