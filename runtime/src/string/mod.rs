//! Strings: Latin-1 or UTF-16, flat or a rope.
//!
//! ```text
//!        header │ length, flags │ data  │ …
//! flat            …               ──────▶ the characters
//! slice           …               chars │ the string that owns them
//! rope            …               left  │ right
//! ```
//!
//! A rope becomes a slice when its characters are first needed. A wide string may happen to hold
//! only Latin-1 characters, so width says nothing about equality.

#![allow(unsafe_code)]

mod builder;
mod intern;
mod scan;
mod units;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

pub use builder::StringBuilder;
pub(crate) use intern::Atoms;
pub use units::Units;

use crate::heap::{CellRef, Gc, Header, Kind, Trace, Tracer, cell_layout};
use crate::vm::{Result, Thrown, Vm};

/// As in node.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// Shorter results are copied, which is cheaper than a rope or a slice and pins nothing.
const MIN_SHARED_LENGTH: usize = 24;
const MIN_HUGE_LENGTH: usize = 1 << 24;

#[repr(C)]
pub struct JsString {
    header: Header,
    length: u32,
    /// The flags below, and above them the hash, or 0 until it is known.
    flags: Cell<u32>,
    data: Cell<usize>,
}

cell_layout!(JsString, Kind::String);

impl JsString {
    pub const LENGTH_OFFSET: i32 = std::mem::offset_of!(JsString, length) as i32;
    pub const FLAGS_OFFSET: i32 = std::mem::offset_of!(JsString, flags) as i32;
    pub const DATA_OFFSET: i32 = std::mem::offset_of!(JsString, data) as i32;
    pub const WIDE: u32 = 1;
    pub const ROPE: u32 = 2;
    /// No other interned string has the same characters.
    pub const INTERNED: u32 = 4;
    const HAS_LINK: u32 = 8;
    const HASH_SHIFT: u32 = 4;

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    fn has(&self, flag: u32) -> bool {
        self.flags.get() & flag != 0
    }

    pub fn is_wide(&self) -> bool {
        self.has(Self::WIDE)
    }

    #[inline(always)]
    pub fn is_interned(&self) -> bool {
        self.has(Self::INTERNED)
    }

    /// The right half of a rope, or the owner of a slice.
    fn link(&self) -> &Cell<Gc<JsString>> {
        debug_assert!(self.has(Self::HAS_LINK));
        // SAFETY: strings with the flag are allocated with one more word, which holds a string.
        unsafe { &*(self as *const JsString).add(1).cast() }
    }

    fn halves(&self) -> Option<(Gc<JsString>, Gc<JsString>)> {
        // SAFETY: a rope's data word is its left half.
        self.has(Self::ROPE).then(|| (unsafe { CellRef::at(self.data.get()).cast_unchecked() }, self.link().get()))
    }

    /// The characters, unless this is a rope. They never move or change, and a borrow of them on
    /// the stack keeps them alive.
    #[inline(always)]
    pub fn flat_units<'a>(&self) -> Option<Units<'a>> {
        let (data, length) = (self.data.get(), self.len());
        // SAFETY: a string that is not a rope has `length` characters of its width at `data`.
        unsafe {
            match self.flags.get() & (Self::ROPE | Self::WIDE) {
                0 => Some(Units::Latin1(std::slice::from_raw_parts(data as *const u8, length))),
                Self::WIDE => Some(Units::Utf16(std::slice::from_raw_parts(data as *const u16, length))),
                _ => None,
            }
        }
    }

    /// The characters, flattening a rope first.
    #[inline(always)]
    pub fn units<'a>(&self, vm: &mut Vm) -> Units<'a> {
        self.flat_units().unwrap_or_else(|| self.flatten(vm))
    }

    /// Visits the flat pieces from last to first. Ropes mostly lean left, so the list stays short.
    fn pieces_backward(&self, mut visit: impl FnMut(Units<'_>)) {
        let mut pending = smallvec::SmallVec::<[Gc<JsString>; 16]>::new();
        let mut next = Some(Gc::of(self));
        while let Some(piece) = next {
            if let Some((left, right)) = piece.halves() {
                pending.push(left);
                next = Some(right);
            } else {
                piece.flat_units().into_iter().for_each(&mut visit);
                next = pending.pop();
            }
        }
    }

    #[inline(never)]
    fn flatten<'a>(&self, vm: &mut Vm) -> Units<'a> {
        // This cannot fail. Past the heap limit it carries on, and the script ends at its next poll.
        let _ = vm.reserve(self.len() << u32::from(self.is_wide()));
        let flat = vm.uninitialized_string(self.len(), self.is_wide());
        let mut end = self.len();
        self.pieces_backward(|piece| {
            end -= piece.len();
            flat.write(end, piece);
        });
        self.data.set(flat.data.get());
        self.link().set(flat);
        self.flags.set(self.flags.get() & !Self::ROPE);
        vm.write_barrier(Gc::of(self));
        flat.flat_units().expect("it was allocated flat")
    }

    /// Fills in part of a new string, which is wide unless every unit fits a byte.
    #[inline]
    fn write(&self, at: usize, units: Units<'_>) {
        assert!(at + units.len() <= self.len());
        // SAFETY: the range is inside the characters, and nothing has borrowed a new string's.
        unsafe {
            if self.is_wide() {
                units.copy_wide(std::slice::from_raw_parts_mut((self.data.get() as *mut u16).add(at), units.len()));
            } else {
                units.copy_narrow(std::slice::from_raw_parts_mut((self.data.get() as *mut u8).add(at), units.len()));
            }
        }
    }

    /// The hash of a string that is not a rope.
    #[inline]
    pub(crate) fn flat_hash(&self) -> u32 {
        if self.flags.get() >> Self::HASH_SHIFT == 0 {
            let hash = self.flat_units().expect("only flat strings are hashed").hash();
            self.flags.set(self.flags.get() | hash << Self::HASH_SHIFT);
        }
        self.flags.get() >> Self::HASH_SHIFT
    }

    pub fn to_utf16(&self) -> Vec<u16> {
        let mut units = vec![0; self.len()];
        let mut end = self.len();
        self.pieces_backward(|piece| {
            end -= piece.len();
            piece.copy_wide(&mut units[end..end + piece.len()]);
        });
        units
    }
}

impl Trace for JsString {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if self.has(Self::HAS_LINK) {
            tracer.option(self.halves().map(|(left, _)| left));
            tracer.cell(self.link().get());
        }
    }
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for JsString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.flat_units() {
            Some(units) => units.fmt(f),
            None => Units::Utf16(&self.to_utf16()).fmt(f),
        }
    }
}

impl fmt::Display for Gc<JsString> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Vm {
    #[inline]
    fn string_cell(&mut self, length: usize, flags: u32, extra: usize) -> Gc<JsString> {
        let header = Header::new(Kind::String, 0);
        self.alloc_cell(JsString { header, length: length as u32, flags: Cell::new(flags), data: Cell::new(0) }, extra)
    }

    #[inline]
    fn uninitialized_string(&mut self, length: usize, wide: bool) -> Gc<JsString> {
        // The spare byte keeps a pointer to the end of the characters inside the cell.
        let string = self.string_cell(length, u32::from(wide), (length << u32::from(wide)) + 1);
        string.data.set(string.address() + size_of::<JsString>());
        string
    }

    fn linked_string(&mut self, length: usize, flags: u32, data: usize, link: Gc<JsString>) -> Gc<JsString> {
        let string = self.string_cell(length, flags | JsString::HAS_LINK, 8);
        string.data.set(data);
        // SAFETY: the cell was allocated with this word.
        unsafe { (&raw const *string).add(1).cast::<Gc<JsString>>().cast_mut().write(link) };
        string
    }

    fn copy_units(&mut self, units: Units<'_>) -> Gc<JsString> {
        let string = self.uninitialized_string(units.len(), !units.fits_latin1());
        string.write(0, units);
        string
    }

    /// A string of these units, which number at most `MAX_STRING_LENGTH`.
    pub fn string_from_units(&mut self, units: Units<'_>) -> Gc<JsString> {
        match units.len() {
            0 => self.empty_string(),
            1 => self.unit_string(units.at(0)),
            _ => self.copy_units(units),
        }
    }

    pub fn new_string(&mut self, text: &str) -> Gc<JsString> {
        Units::with_str(text, |units| self.string_from_units(units))
    }

    pub fn empty_string(&self) -> Gc<JsString> {
        self.names.empty.as_string().expect("the empty name is a string")
    }

    /// The string of one code unit. Those of Latin-1 are interned.
    #[inline]
    pub fn unit_string(&mut self, unit: u16) -> Gc<JsString> {
        match self.latin1_strings.get(usize::from(unit)) {
            Some(&Some(string)) => string,
            _ => self.copy_units(Units::Utf16(&[unit])),
        }
    }

    pub fn throw_string_too_long(&mut self) -> Thrown {
        self.throw_range_error("Invalid string length")
    }

    /// Flattening cannot fail, so each time that a rope's length passes a power of two, this asks
    /// whether the system could hold its characters.
    #[cold]
    fn allows_huge_rope(&mut self, length: usize, longer_half: usize, wide: bool) -> bool {
        length <= MAX_STRING_LENGTH
            && (length.ilog2() == longer_half.ilog2() || self.system_has_room_for(length << u32::from(wide)))
    }

    pub fn concat(&mut self, left: Gc<JsString>, right: Gc<JsString>) -> Result<Gc<JsString>> {
        if left.is_empty() || right.is_empty() {
            return Ok(if left.is_empty() { right } else { left });
        }
        let length = left.len() + right.len();
        let wide = left.is_wide() || right.is_wide();
        if length >= MIN_HUGE_LENGTH && !self.allows_huge_rope(length, left.len().max(right.len()), wide) {
            return Err(self.throw_string_too_long());
        }
        if length >= MIN_SHARED_LENGTH {
            return Ok(self.linked_string(length, JsString::ROPE | u32::from(wide), left.address(), right));
        }
        let (first, second) = (left.units(self), right.units(self));
        let string = self.uninitialized_string(length, wide);
        string.write(0, first);
        string.write(first.len(), second);
        Ok(string)
    }

    pub fn substring(&mut self, string: Gc<JsString>, range: Range<usize>) -> Gc<JsString> {
        if range == (0..string.len()) {
            return string;
        }
        let units = string.units(self).slice(range.clone());
        if units.len() < MIN_SHARED_LENGTH {
            return self.string_from_units(units);
        }
        let owner = if string.has(JsString::HAS_LINK) { string.link().get() } else { string };
        let wide = u32::from(string.is_wide());
        self.linked_string(units.len(), wide, string.data.get() + (range.start << wide), owner)
    }

    #[inline]
    pub fn strings_equal(&mut self, a: Gc<JsString>, b: Gc<JsString>) -> bool {
        a == b || (a.len() == b.len() && !(a.is_interned() && b.is_interned()) && a.units(self) == b.units(self))
    }
}
