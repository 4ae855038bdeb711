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
mod numeric;
mod scan;
mod units;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

pub use builder::StringBuilder;
pub(crate) use intern::Atoms;
pub use intern::{intern, intern_string, intern_units};
pub use numeric::{integer_digits, is_space, parse_binary_digits, string_to_number};
pub use units::Units;

use crate::heap::{self, Header, HeapRef, Kind, Trace, Tracer, heap_layout};
use crate::vm::prelude::*;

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

heap_layout!(JsString, Kind::String);

impl Value {
    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.cast()
    }

    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }
}

impl JsString {
    pub const LENGTH_OFFSET: i32 = std::mem::offset_of!(JsString, length) as i32;
    pub const FLAGS_OFFSET: i32 = std::mem::offset_of!(JsString, flags) as i32;
    pub const DATA_OFFSET: i32 = std::mem::offset_of!(JsString, data) as i32;
    pub const WIDE: u32 = 1;
    pub const ROPE: u32 = 2;
    /// No other interned string has the same characters.
    pub const INTERNED: u32 = 4;
    const HAS_LINK: u32 = 8;
    pub const HASH_SHIFT: u32 = 4;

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
        if !self.has(Self::ROPE) {
            return None;
        }
        // SAFETY: a rope's data word is its left half.
        Some((unsafe { HeapRef::at(self.data.get()).cast_unchecked() }, self.link().get()))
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

    /// Visits the flat pieces from last to first. Ropes mostly lean left, so the list is seldom used.
    #[inline(always)]
    fn pieces_backward(&self, mut visit: impl FnMut(Units<'_>)) {
        let mut pending = smallvec::SmallVec::<[Gc<JsString>; 16]>::new();
        let mut piece = Gc::of(self);
        loop {
            if let Some((left, right)) = piece.halves() {
                match right.flat_units() {
                    Some(units) => visit(units),
                    None => {
                        pending.push(left);
                        piece = right;
                        continue;
                    }
                }
                piece = left;
            } else {
                visit(piece.flat_units().expect("it is no rope"));
                let Some(earlier) = pending.pop() else { return };
                piece = earlier;
            }
        }
    }

    #[inline(never)]
    fn flatten<'a>(&self, vm: &mut Vm) -> Units<'a> {
        // This cannot fail. Past the heap limit it carries on, and the script ends at its next poll.
        let _ = vm.reserve(self.len() << u32::from(self.is_wide()));
        let flat = uninitialized_string(vm, self.len(), self.is_wide());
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
    #[inline(always)]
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
    pub fn flat_hash(&self) -> u32 {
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
            tracer.mark(self.link().get());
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

#[inline(always)]
fn string_object(vm: &mut Vm, length: usize, flags: u32, extra: usize) -> Gc<JsString> {
    let header = Header::new(Kind::String, 0);
    // SAFETY: the caller writes the characters or the link before it allocates again.
    unsafe {
        heap::alloc_with_tail(
            vm,
            JsString { header, length: length as u32, flags: Cell::new(flags), data: Cell::new(0) },
            extra,
        )
    }
}

#[inline(always)]
fn uninitialized_string(vm: &mut Vm, length: usize, wide: bool) -> Gc<JsString> {
    // The spare byte keeps a pointer to the end of the characters inside the string.
    let string = string_object(vm, length, u32::from(wide), (length << u32::from(wide)) + 1);
    string.data.set(string.address() + size_of::<JsString>());
    string
}

#[inline(always)]
fn linked_string(vm: &mut Vm, length: usize, flags: u32, data: usize, link: Gc<JsString>) -> Gc<JsString> {
    let string = string_object(vm, length, flags | JsString::HAS_LINK, 8);
    string.data.set(data);
    // SAFETY: the string was allocated with this word.
    unsafe { (&raw const *string).add(1).cast::<Gc<JsString>>().cast_mut().write(link) };
    string
}

fn copy_units(vm: &mut Vm, units: Units<'_>) -> Gc<JsString> {
    let string = uninitialized_string(vm, units.len(), !units.fits_latin1());
    string.write(0, units);
    string
}

/// A Latin-1 string with each of these bytes changed.
#[inline]
pub fn map_bytes(vm: &mut Vm, bytes: &[u8], change: impl Fn(&u8) -> u8) -> Gc<JsString> {
    let string = uninitialized_string(vm, bytes.len(), false);
    // SAFETY: it has that many characters, and nothing has borrowed them.
    let room = unsafe { std::slice::from_raw_parts_mut(string.data.get() as *mut u8, bytes.len()) };
    room.iter_mut().zip(bytes).for_each(|(to, from)| *to = change(from));
    string
}

/// A string of these units, which number at most `MAX_STRING_LENGTH`.
pub fn string_from_units(vm: &mut Vm, units: Units<'_>) -> Gc<JsString> {
    match units.len() {
        0 => empty_string(vm),
        1 => unit_string(vm, units.at(0)),
        _ => copy_units(vm, units),
    }
}

pub fn new_string(vm: &mut Vm, text: &str) -> Gc<JsString> {
    Units::with_str(text, |units| string_from_units(vm, units))
}

pub fn empty_string(vm: &Vm) -> Gc<JsString> {
    vm.names.empty.as_string().expect("the empty name is a string")
}

/// The string of one code unit. Those of Latin-1 are interned.
#[inline]
pub fn unit_string(vm: &mut Vm, unit: u16) -> Gc<JsString> {
    match vm.latin1_strings.get(usize::from(unit)) {
        Some(&Some(string)) => string,
        _ => copy_units(vm, Units::Utf16(&[unit])),
    }
}

pub fn throw_string_too_long(vm: &mut Vm) -> Thrown {
    vm.throw_range_error("Invalid string length")
}

/// Flattening cannot fail, so a rope must fit the heap. Each time that its length passes a power of two,
/// memory is set aside for it to double, in case the system refuses that later.
#[cold]
fn admit_huge_rope(vm: &mut Vm, length: usize, longer_half: usize, wide: bool) -> Result<()> {
    let (bytes, has_doubled) = (length << u32::from(wide), length.ilog2() != longer_half.ilog2());
    if length > MAX_STRING_LENGTH || (has_doubled && !heap::keep_spare(vm, (2 << bytes.ilog2()) + MIN_HUGE_LENGTH)) {
        return Err(throw_string_too_long(vm));
    }
    if has_doubled || bytes > vm.heap.limit() { vm.reserve(bytes) } else { Ok(()) }
}

#[inline(always)]
pub fn concat(vm: &mut Vm, left: Gc<JsString>, right: Gc<JsString>) -> Result<Gc<JsString>> {
    if left.is_empty() || right.is_empty() {
        return Ok(if left.is_empty() { right } else { left });
    }
    let length = left.len() + right.len();
    let wide = left.is_wide() || right.is_wide();
    if length >= MIN_HUGE_LENGTH {
        admit_huge_rope(vm, length, left.len().max(right.len()), wide)?;
    }
    if length >= MIN_SHARED_LENGTH {
        return Ok(linked_string(vm, length, JsString::ROPE | u32::from(wide), left.address(), right));
    }
    if let (Some(Units::Latin1(first)), Some(Units::Latin1(second))) = (left.flat_units(), right.flat_units()) {
        let string = uninitialized_string(vm, length, false);
        // SAFETY: it has that many characters, and nothing has borrowed them.
        let (head, tail) =
            unsafe { std::slice::from_raw_parts_mut(string.data.get() as *mut u8, length) }.split_at_mut(first.len());
        units::copy_bytes(first, head);
        units::copy_bytes(second, tail);
        return Ok(string);
    }
    Ok(concat_wide(vm, left, right))
}

#[inline(never)]
fn concat_wide(vm: &mut Vm, left: Gc<JsString>, right: Gc<JsString>) -> Gc<JsString> {
    let (first, second) = (left.units(vm), right.units(vm));
    let string = uninitialized_string(vm, first.len() + second.len(), true);
    string.write(0, first);
    string.write(first.len(), second);
    string
}

/// The first `length` bytes of `text`. Copying all `N` takes none of the branches that a length would.
#[inline(always)]
fn short_string<const N: usize>(vm: &mut Vm, text: &[u8; N], length: usize) -> Gc<JsString> {
    assert!(length < N);
    let (string, text) = (string_object(vm, length, 0, N), *text);
    string.data.set(string.address() + size_of::<JsString>());
    // SAFETY: the string was allocated with that many bytes.
    unsafe { (string.data.get() as *mut [u8; N]).write(text) };
    string
}

#[inline]
pub fn substring(vm: &mut Vm, string: Gc<JsString>, range: Range<usize>) -> Gc<JsString> {
    if let Some(Units::Latin1(text)) = string.flat_units() {
        let (rest, length) = (&text[range.start..], range.len());
        match (length, rest.first_chunk::<8>(), rest.first_chunk::<MIN_SHARED_LENGTH>()) {
            (1, ..) => return unit_string(vm, rest[0].into()),
            (2..8, Some(text), _) => return short_string(vm, text, length),
            (8..MIN_SHARED_LENGTH, _, Some(text)) => return short_string(vm, text, length),
            _ => {}
        }
    }
    any_substring(vm, string, range)
}

fn any_substring(vm: &mut Vm, string: Gc<JsString>, range: Range<usize>) -> Gc<JsString> {
    if range == (0..string.len()) {
        return string;
    }
    let units = string.units(vm).slice(range.clone());
    if units.len() < MIN_SHARED_LENGTH {
        return string_from_units(vm, units);
    }
    let owner = if string.has(JsString::HAS_LINK) { string.link().get() } else { string };
    let wide = u32::from(string.is_wide());
    linked_string(vm, units.len(), wide, string.data.get() + (range.start << wide), owner)
}

#[inline]
pub fn strings_equal(vm: &mut Vm, a: Gc<JsString>, b: Gc<JsString>) -> bool {
    a == b || (a.len() == b.len() && !(a.is_interned() && b.is_interned()) && a.units(vm) == b.units(vm))
}
