//! Percent coding. `None` means that the URI is malformed.

use crate::builtins::prelude::*;
use crate::string::StringBuilder;

/// What separates the components of a URI.
pub const RESERVED: &[u8] = b";/?:@&=+$,#";

pub fn code(
    vm: &mut Vm,
    call: &Call<'_>,
    convert: fn(Units<'_>, StringBuilder) -> Option<StringBuilder>,
) -> Result<Value> {
    let text = to_string(vm, call.arg(0))?;
    let converted =
        convert(text.units(vm), StringBuilder::new(vm)).ok_or_else(|| vm.throw_uri_error("URI malformed"))?;
    converted.finish(vm).map(Value::from)
}

fn push_percent(out: &mut StringBuilder, byte: u8) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.push_units(Units::Latin1(&[b'%', digit(byte >> 4), digit(byte & 15)]));
}

fn percent_at(text: Units<'_>, at: usize) -> Option<u8> {
    if text.ascii_at(at) == b'%' { Some(text.hex_at(at + 1, 2)? as u8) } else { None }
}

pub fn encode(text: Units<'_>, mut out: StringBuilder, kept: &[u8]) -> Option<StringBuilder> {
    for c in char::decode_utf16(text.iter()) {
        for byte in c.ok()?.encode_utf8(&mut [0; 4]).bytes() {
            if byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte) || kept.contains(&byte) {
                out.push_unit(byte.into());
            } else {
                push_percent(&mut out, byte);
            }
        }
    }
    Some(out)
}

pub fn decode(text: Units<'_>, mut out: StringBuilder, kept: &[u8]) -> Option<StringBuilder> {
    let mut at = 0;
    while let Some(percent) = text.find(Units::Latin1(b"%"), at) {
        out.push_units(text.slice(at..percent));
        let mut bytes = [percent_at(text, percent)?; 4];
        let count = (bytes[0].leading_ones() as usize).clamp(1, 4);
        for (index, byte) in bytes.iter_mut().enumerate().take(count).skip(1) {
            *byte = percent_at(text, percent + 3 * index)?;
        }
        at = percent + 3 * count;
        if kept.contains(&bytes[0]) {
            out.push_units(text.slice(percent..at));
        } else {
            out.push_code_point(std::str::from_utf8(&bytes[..count]).ok()?.chars().next()?.into());
        }
    }
    out.push_units(text.skip(at));
    Some(out)
}

pub fn escape(text: Units<'_>, mut out: StringBuilder) -> StringBuilder {
    for unit in text.iter() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => out.push_unit(unit),
            Ok(byte) => push_percent(&mut out, byte),
            Err(_) => out.push_str(&format!("%u{unit:04X}")),
        }
    }
    out
}

pub fn unescape(text: Units<'_>, mut out: StringBuilder) -> StringBuilder {
    let mut at = 0;
    while at < text.len() {
        let (unit, length) = match percent_at(text, at) {
            Some(byte) => (byte.into(), 3),
            None if text.has_at(at, Units::Latin1(b"%u"))
                && let Some(unit) = text.hex_at(at + 2, 4) =>
            {
                (unit, 6)
            }
            None => (text.at(at), 1),
        };
        out.push_unit(unit);
        at += length;
    }
    out
}
