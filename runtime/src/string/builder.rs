//! Builds a string outside the heap, staying Latin-1 for as long as it can.

use std::ops::Range;

use super::units::copy_bytes;
use super::{JsString, MAX_STRING_LENGTH, Units, string_from_units, throw_string_too_long};
use crate::vm::Termination;
use crate::vm::prelude::*;

const SHORT: usize = 16;

/// Text beyond the longest string, or beyond what the heap could take, is dropped. `check` and `finish` then fail.
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Holds everything instead, once it is not empty.
    wide: Vec<u16>,
    /// It and the finished string must both fit the heap.
    most_bytes: usize,
    /// The length that it would have had when it first dropped text.
    refused_length: Option<usize>,
}

impl StringBuilder {
    #[inline]
    pub fn new(vm: &Vm) -> StringBuilder {
        let (narrow, wide) = vm.spare_text.take();
        StringBuilder { narrow, wide, most_bytes: vm.heap.limit() / 2, refused_length: None }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Call in any loop that pushes. It also polls.
    #[inline]
    pub fn check(&self, vm: &mut Vm) -> Result<()> {
        match self.refused_length {
            None => vm.poll(),
            Some(length) if length > MAX_STRING_LENGTH => Err(throw_string_too_long(vm)),
            Some(_) => Err(vm.terminate(Termination::HeapLimit)),
        }
    }

    /// Whether this many bytes go in with no growth, and so with no look at the limits.
    #[inline(always)]
    fn has_room(&self, bytes: usize) -> bool {
        self.narrow.capacity() - self.narrow.len() >= bytes && self.wide.is_empty()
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
            Units::Latin1(bytes) if self.has_room(bytes.len()) => {
                let start = self.narrow.len();
                // SAFETY: there is room, and the new bytes are written before anything reads them.
                unsafe { self.narrow.set_len(start + bytes.len()) };
                copy_bytes(bytes, &mut self.narrow[start..]);
            }
            _ => self.push_any(units),
        }
    }

    /// Pushes a part of `text`. If it is short, a fixed number of bytes is copied, with no branch on its length.
    #[inline(always)]
    pub fn push_part(&mut self, text: Units<'_>, part: Range<usize>) {
        if let Units::Latin1(bytes) = text
            && let Some(more) = bytes[part.start..].first_chunk::<SHORT>()
            && part.len() <= SHORT
            && self.has_room(SHORT)
        {
            let length = self.narrow.len() + part.len();
            self.narrow.extend_from_slice(more);
            self.narrow.truncate(length);
        } else {
            self.push_units(text.slice(part));
        }
    }

    fn push_any(&mut self, units: Units<'_>) {
        if let Units::Utf16(units) = units
            && !self.wide.is_empty()
            && units.len() <= SHORT.min(self.wide.capacity() - self.wide.len())
        {
            return units.iter().for_each(|&unit| self.wide.push(unit));
        }
        let (length, is_narrow) = (self.len() + units.len(), self.wide.is_empty() && units.fits_latin1());
        if length > MAX_STRING_LENGTH || length << u32::from(!is_narrow) > self.most_bytes {
            self.refused_length.get_or_insert(length);
        } else if is_narrow {
            if length > self.narrow.capacity() {
                let capacity = (2 * length).max(32).min(self.most_bytes).min(MAX_STRING_LENGTH);
                self.narrow.reserve_exact(capacity - self.narrow.len());
            }
            match units {
                Units::Latin1(bytes) => self.narrow.extend_from_slice(bytes),
                Units::Utf16(units) => self.narrow.extend(units.iter().map(|&unit| unit as u8)),
            }
        } else {
            if !self.narrow.is_empty() {
                self.wide.extend(self.narrow.drain(..).map(u16::from));
            }
            match units {
                Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
                Units::Utf16(units) => self.wide.extend_from_slice(units),
            }
        }
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        if self.has_room(1) {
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

    #[inline(always)]
    pub fn push_string(&mut self, vm: &mut Vm, string: Gc<JsString>) {
        self.push_units(string.units(vm));
    }

    pub fn finish(self, vm: &mut Vm) -> Result<Gc<JsString>> {
        self.check(vm)?;
        vm.reserve(self.narrow.len() + 2 * self.wide.len())?;
        let string = string_from_units(vm, self.units());
        self.recycle(vm);
        Ok(string)
    }

    /// Leaves its buffers to the next builder.
    #[inline]
    pub fn recycle(mut self, vm: &Vm) {
        const MOST_KEPT: usize = 1 << 18;
        if self.narrow.capacity() + self.wide.capacity() <= MOST_KEPT {
            self.truncate(0);
            vm.spare_text.set((self.narrow, self.wide));
        }
    }
}
