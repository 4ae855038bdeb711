//! Builds a string outside the heap, staying Latin-1 for as long as it can.

use super::{JsString, MAX_STRING_LENGTH, Units};
use crate::heap::Gc;
use crate::vm::{Result, Vm};

/// Text beyond the longest string is dropped, and `finish` then throws.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Holds everything instead, once it is not empty.
    wide: Vec<u16>,
    too_long: bool,
}

impl StringBuilder {
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    pub fn with_capacity(units: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(units), ..StringBuilder::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    #[inline(always)]
    pub fn push_units(&mut self, units: Units<'_>) {
        match units {
            Units::Latin1(bytes) if self.wide.is_empty() && self.narrow.len() + bytes.len() <= MAX_STRING_LENGTH => {
                self.narrow.extend_from_slice(bytes);
            }
            _ => self.push_any(units),
        }
    }

    fn push_any(&mut self, units: Units<'_>) {
        if self.len() + units.len() > MAX_STRING_LENGTH {
            self.too_long = true;
        } else if self.wide.is_empty() && units.fits_latin1() {
            match units {
                Units::Latin1(bytes) => self.narrow.extend_from_slice(bytes),
                Units::Utf16(units) => self.narrow.extend(units.iter().map(|&unit| unit as u8)),
            }
        } else {
            self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
            match units {
                Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
                Units::Utf16(units) => self.wide.extend_from_slice(units),
            }
        }
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        if self.wide.is_empty() && self.narrow.len() < MAX_STRING_LENGTH {
            self.narrow.push(byte);
        } else {
            self.push_any(Units::Latin1(&[byte]));
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_byte(byte),
            Err(_) => self.push_any(Units::Utf16(&[unit])),
        }
    }

    /// Surrogate code points are pushed as they are.
    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            Some(rest) => {
                self.push_units(Units::Utf16(&[0xD800 | (rest >> 10) as u16, 0xDC00 | (rest & 0x3FF) as u16]))
            }
            None => self.push_unit(code_point as u16),
        }
    }

    pub fn push_str(&mut self, text: &str) {
        Units::with_str(text, |units| self.push_units(units));
    }

    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: Gc<JsString>) {
        self.push_units(string.units(vm));
    }

    pub fn finish(self, vm: &mut Vm) -> Result<Gc<JsString>> {
        if self.too_long {
            return Err(vm.throw_string_too_long());
        }
        vm.reserve(self.narrow.len() + 2 * self.wide.len())?;
        Ok(vm.string_from_units(self.units()))
    }
}
