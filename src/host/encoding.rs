//! The encodings that `Buffer` knows, and their codecs.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::{NO_PAD, PAD, PAD_INDIFFERENT};
use encoding_rs::mem;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::string::{MAX_STRING_LENGTH, string_from_units};

use super::errors::throw_coded;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Hex,
    Base64,
    Base64Url,
}

/// The first name of each is its usual one.
const NAMES: &[(&str, Encoding)] = &[
    ("utf8", Encoding::Utf8),
    ("hex", Encoding::Hex),
    ("base64", Encoding::Base64),
    ("latin1", Encoding::Latin1),
    ("ascii", Encoding::Ascii),
    ("utf16le", Encoding::Utf16),
    ("base64url", Encoding::Base64Url),
    ("utf-8", Encoding::Utf8),
    ("binary", Encoding::Latin1),
    ("utf-16le", Encoding::Utf16),
    ("ucs2", Encoding::Utf16),
    ("ucs-2", Encoding::Utf16),
];

static BASE64: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));
static BASE64_URL: LazyLock<Simd> = LazyLock::new(|| Simd::url_safe(NO_PAD));
static LENIENT_BASE64: LazyLock<Simd> =
    LazyLock::new(|| Simd::standard(PAD_INDIFFERENT.with_decode_allow_trailing_bits(true)));

impl Encoding {
    pub fn named(name: Units<'_>) -> Option<Encoding> {
        let name = low_bytes(name);
        NAMES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(_, encoding)| encoding)
    }

    /// The encoding that an argument names. The default is UTF-8.
    pub fn of(vm: &mut Vm, name: Value) -> Result<Encoding> {
        if name.is_undefined() {
            return Ok(Encoding::Utf8);
        }
        let name = to_string(vm, name)?;
        Encoding::named(name.units(vm)).ok_or_else(|| {
            throw_coded(vm, Intrinsic::TypeErrorPrototype, "ERR_UNKNOWN_ENCODING", &format!("Unknown encoding: {name}"))
        })
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|&&(_, encoding)| encoding == self).expect("each has a name").0
    }

    pub fn encode(self, text: Units<'_>) -> Cow<'_, [u8]> {
        match self {
            Encoding::Utf8 => to_utf8(text),
            Encoding::Utf16 => text.iter().flat_map(u16::to_le_bytes).collect(),
            Encoding::Latin1 | Encoding::Ascii => low_bytes(text),
            Encoding::Hex => from_hex(&low_bytes(text)).into(),
            Encoding::Base64 | Encoding::Base64Url => from_base64(&low_bytes(text)).into(),
        }
    }

    /// As many whole characters as fit.
    pub fn encode_at_most(self, mut text: Units<'_>, room: usize) -> Cow<'_, [u8]> {
        if !matches!(self, Encoding::Hex | Encoding::Base64 | Encoding::Base64Url) {
            // A unit takes at least a byte. The extra one keeps the last surrogate pair together.
            text = text.slice(0..text.len().min(room + 1));
        }
        let bytes = self.encode(text);
        if bytes.len() <= room {
            return bytes;
        }
        let end = match self {
            Encoding::Utf8 => bytes[..=room].iter().rposition(|byte| byte & 0xC0 != 0x80).unwrap_or(0),
            Encoding::Utf16 => room & !1,
            _ => room,
        };
        bytes[..end].to_vec().into()
    }

    /// As in node, this takes hex and base64 to be valid.
    pub fn length_of(self, text: Units<'_>) -> usize {
        match self {
            Encoding::Utf8 => to_utf8(text).len(),
            Encoding::Utf16 => text.len() * 2,
            Encoding::Latin1 | Encoding::Ascii => text.len(),
            Encoding::Hex => text.len() / 2,
            Encoding::Base64 | Encoding::Base64Url => {
                let padding = text.iter().rev().take(2).take_while(|&unit| unit == u16::from(b'=')).count();
                (text.len() - padding) * 3 / 4
            }
        }
    }

    pub fn decode(self, vm: &mut Vm, bytes: &[u8]) -> Result<Value> {
        let narrow: Cow<'_, [u8]> = match self {
            Encoding::Utf8 if !bytes.is_ascii() => {
                let mut units = vec![0; bytes.len() + 1];
                let length = mem::convert_utf8_to_utf16(bytes, &mut units);
                return checked_string(vm, Units::Utf16(&units[..length]));
            }
            Encoding::Utf16 => {
                let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
                return checked_string(vm, Units::Utf16(&units));
            }
            Encoding::Utf8 | Encoding::Latin1 => bytes.into(),
            Encoding::Ascii => bytes.iter().map(|byte| byte & 0x7F).collect(),
            Encoding::Hex => to_hex(bytes).into(),
            Encoding::Base64 => BASE64.encode(bytes).into_bytes().into(),
            Encoding::Base64Url => BASE64_URL.encode(bytes).into_bytes().into(),
        };
        checked_string(vm, Units::Latin1(&narrow))
    }
}

/// A string whose length a script chose.
pub(super) fn checked_string(vm: &mut Vm, units: Units<'_>) -> Result<Value> {
    if units.len() > MAX_STRING_LENGTH {
        let message = format!("Cannot create a string longer than {MAX_STRING_LENGTH:#x} characters");
        return Err(throw_coded(vm, Intrinsic::ErrorPrototype, "ERR_STRING_TOO_LONG", &message));
    }
    vm.reserve(units.len())?;
    Ok(string_from_units(vm, units).into())
}

fn low_bytes(text: Units<'_>) -> Cow<'_, [u8]> {
    match text {
        Units::Latin1(bytes) => bytes.into(),
        Units::Utf16(units) => units.iter().map(|&unit| unit as u8).collect(),
    }
}

fn to_utf8(text: Units<'_>) -> Cow<'_, [u8]> {
    if let Units::Latin1(bytes) = text
        && bytes.is_ascii()
    {
        return bytes.into();
    }
    let mut bytes = vec![0; text.len() * 3];
    let length = match text {
        Units::Latin1(units) => mem::convert_latin1_to_utf8(units, &mut bytes),
        Units::Utf16(units) => mem::convert_utf16_to_utf8(units, &mut bytes),
    };
    bytes.truncate(length);
    bytes.into()
}

fn to_hex(bytes: &[u8]) -> Vec<u8> {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    bytes.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect::<Vec<_>>().into_flattened()
}

/// It stops at the first pair that is not hex.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let pairs = text.as_chunks().0.iter();
    let valid = pairs.take_while(|[high, low]| high.is_ascii_hexdigit() & low.is_ascii_hexdigit()).count();
    // Letters of either case have bit 6 set, and count from 1 in their low bits.
    let nibble = |digit: u8| (digit & 15) + 9 * (digit >> 6);
    text.as_chunks().0[..valid].iter().map(|&[high, low]| nibble(high) << 4 | nibble(low)).collect()
}

/// As in node, it takes both alphabets, skips other characters and stops at padding.
fn from_base64(text: &[u8]) -> Vec<u8> {
    if let Ok(bytes) = LENIENT_BASE64.decode(text) {
        return bytes;
    }
    let standard = |&character: &u8| match character {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => Some(character),
        _ => None,
    };
    let mut digits: Vec<u8> = text.iter().take_while(|&&character| character != b'=').filter_map(standard).collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT_BASE64.decode(digits).expect("only whole bytes of valid digits are left")
}
