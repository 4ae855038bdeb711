//! Lays x86-64 code out again, for three things that Cranelift does not do.
//!
//! - A jump that is near its target takes two bytes instead of six.
//! - `seto; test; jnz` becomes `jo`. Nothing else may read that flag's register.
//! - With `pads`, no jump crosses or ends at a 32-byte boundary. Intel's Skylake family keeps such a
//!   jump out of its cache of decoded instructions, and checked code has a jump every few instructions.

mod decode;
#[cfg(test)]
mod tests;

use super::Assembly;
use decode::{Form, Piece};

const WINDOW: usize = 32;
/// Means nothing in 64-bit code, and so pads without adding an instruction.
const PREFIX: u8 = 0x2E;
const MOST_PREFIXES: usize = 3;
const LONGEST_INSTRUCTION: usize = 15;
const CONSTANT_ALIGNMENT: usize = 16;
/// Each round makes some short jumps long. After this many, all are.
const MOST_ROUNDS: usize = 8;

/// Whether this processor gains from padding.
pub fn host_needs_padding() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::__cpuid;
        let (is_intel, version) = (__cpuid(0).ebx == u32::from_le_bytes(*b"Genu"), __cpuid(1).eax);
        let (family, model) = (version >> 8 & 15, version >> 12 & 0xF0 | version >> 4 & 15);
        is_intel && family == 6 && [0x4E, 0x55, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6].contains(&model)
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Where a piece goes.
#[derive(Clone, Copy, Default)]
struct Place {
    /// That of its prefixes. Any gap before it is filled with no-ops.
    start: usize,
    prefixes: usize,
    end: usize,
    is_short: bool,
}

struct Layout {
    pieces: Vec<Piece>,
    places: Vec<Place>,
    /// By old offset, one more than the index of the piece that starts there, or 0.
    indices: Vec<u32>,
    old_constants: usize,
}

/// `None` means that the code holds something unexpected, and has to stay as it is.
pub fn run(old: &Assembly, pads: bool) -> Option<Assembly> {
    let span_end = |offset: usize| {
        let (span, _) = old.origins.get(old.origins.partition_point(|(span, _)| span.end as usize <= offset))?;
        (span.start as usize <= offset).then_some(span.end as usize)
    };
    let (pieces, old_constants) = decode::pieces(&old.bytes, span_end)?;
    let mut indices = vec![0; old.bytes.len() + 1];
    pieces.iter().zip(1..).for_each(|(piece, number)| indices[piece.bytes.start] = number);
    indices[pieces.last()?.bytes.end] = pieces.len() as u32 + 1;
    let is_near =
        |piece: &Piece| matches!(piece.form, Form::Jump { target, .. } if target.abs_diff(piece.bytes.end) < 160);
    let places = pieces.iter().map(|piece| Place { is_short: is_near(piece), ..Place::default() }).collect();
    let mut layout = Layout { pieces, places, indices, old_constants };
    for round in 0.. {
        layout.place(pads);
        if !layout.lengthen_jumps(round == MOST_ROUNDS)? {
            break;
        }
    }
    let start = |offset: u32| Some(layout.start_of(offset as usize)? as u32);
    let end = |offset: u32| Some(layout.places[layout.index_at(offset as usize)?.checked_sub(1)?].end as u32);
    let spans = old.origins.iter().filter(|(span, _)| !span.is_empty());
    Some(Assembly {
        bytes: layout.emit(&old.bytes)?,
        origins: spans
            .map(|(span, origin)| Some((start(span.start)?..end(span.end)?, *origin)))
            .collect::<Option<_>>()?,
        returns: old.returns.iter().map(|&(offset, origin)| Some((end(offset)?, origin))).collect::<Option<_>>()?,
    })
}

impl Layout {
    fn index_at(&self, old: usize) -> Option<usize> {
        (*self.indices.get(old)? as usize).checked_sub(1)
    }

    fn constants(&self) -> usize {
        let end = self.places.last().map_or(0, |place| place.end);
        end + self.old_constants.wrapping_sub(end) % CONSTANT_ALIGNMENT
    }

    /// The new offset of a piece or a constant.
    fn start_of(&self, old: usize) -> Option<usize> {
        match old.checked_sub(self.old_constants) {
            Some(offset) => Some(self.constants() + offset),
            None => Some(self.places.get(self.index_at(old)?)?.start),
        }
    }

    fn length(&self, index: usize) -> usize {
        match self.pieces[index].form {
            Form::Removed => 0,
            Form::Jump { .. } if self.places[index].is_short => 2,
            Form::Jump { condition, .. } => 5 + usize::from(condition.is_some()),
            _ => self.pieces[index].bytes.len(),
        }
    }

    /// The length of the jump that starts with this piece, counting a comparison that fuses with it.
    fn jump_length(&self, index: usize) -> Option<usize> {
        match (self.pieces[index].form, self.pieces.get(index + 1).map(|next| next.form)) {
            (Form::Plain { fuses: true }, Some(Form::Jump { condition: Some(_), .. })) => {
                Some(self.length(index) + self.length(index + 1))
            }
            (Form::Jump { .. } | Form::Transfer, _) => Some(self.length(index)),
            _ => None,
        }
    }

    fn place(&mut self, pads: bool) {
        // The pieces from `movable` on are no jumps, so they can grow without disturbing one.
        let (mut offset, mut movable) = (0, 0);
        for index in 0..self.pieces.len() {
            let jump = self.jump_length(index);
            if pads && jump.is_some_and(|length| offset % WINDOW + length >= WINDOW) {
                let gap = WINDOW - offset % WINDOW;
                self.add_prefixes(movable..index, gap);
                offset += gap;
            }
            let end = offset + self.length(index);
            self.places[index] = Place { start: offset, prefixes: 0, end, ..self.places[index] };
            offset = end;
            if jump.is_some() || self.pieces[index].form == Form::Table {
                movable = index + 1;
            }
        }
    }

    /// Makes these pieces longer by `gap` in all, if they can take that much.
    fn add_prefixes(&mut self, pieces: std::ops::Range<usize>, mut gap: usize) {
        let room = |this: &Self, index: usize| match this.length(index) {
            0 => 0,
            length => MOST_PREFIXES.min(LONGEST_INSTRUCTION - length),
        };
        if pieces.clone().map(|index| room(self, index)).sum::<usize>() < gap {
            return;
        }
        for index in pieces.rev() {
            let prefixes = room(self, index).min(gap);
            let place = &mut self.places[index];
            (place.start, place.prefixes, place.end) = (place.start + gap - prefixes, prefixes, place.end + gap);
            gap -= prefixes;
        }
    }

    /// Says whether any short jump had to become long.
    fn lengthen_jumps(&mut self, all: bool) -> Option<bool> {
        let mut changed = false;
        for index in 0..self.pieces.len() {
            if let (Form::Jump { target, .. }, true) = (self.pieces[index].form, self.places[index].is_short) {
                let reaches = i8::try_from(self.start_of(target)? as isize - self.places[index].end as isize).is_ok();
                self.places[index].is_short = reaches && !all;
                changed |= !reaches || all;
            }
        }
        Some(changed)
    }

    fn emit(&self, old: &[u8]) -> Option<Vec<u8>> {
        let mut code = Vec::with_capacity(old.len());
        for (piece, place) in self.pieces.iter().zip(&self.places) {
            fill_with_no_ops(&mut code, place.start);
            code.resize(place.start + place.prefixes, PREFIX);
            let bytes = &old[piece.bytes.clone()];
            let field = |target: usize, from: usize| Some((self.start_of(target)? as i32 - from as i32).to_le_bytes());
            match piece.form {
                Form::Removed => {}
                Form::Plain { .. } | Form::Transfer => code.extend_from_slice(bytes),
                Form::Relative { field: at, target } => {
                    code.extend(bytes[..at].iter().chain(&field(target, place.end)?).chain(&bytes[at + 4..]));
                }
                Form::Jump { condition, target } if place.is_short => {
                    code.extend([condition.map_or(0xEB, |code| 0x70 | code), field(target, place.end)?[0]]);
                }
                Form::Jump { condition, target } => {
                    match condition {
                        Some(condition) => code.extend([0x0F, 0x80 | condition]),
                        None => code.push(0xE9),
                    }
                    code.extend(field(target, place.end)?);
                }
                Form::Table => {
                    for entry in bytes.chunks(4) {
                        code.extend(field(
                            piece.bytes.start.checked_add_signed(decode::distance(entry)?)?,
                            place.start,
                        )?);
                    }
                }
            }
        }
        fill_with_no_ops(&mut code, self.constants());
        code.extend_from_slice(&old[self.old_constants..]);
        Some(code)
    }
}

/// Uses as few instructions as it can.
fn fill_with_no_ops(code: &mut Vec<u8>, end: usize) {
    const LONGEST: usize = 12;
    while code.len() < end {
        let length = (end - code.len()).min(LONGEST);
        let no_op: &[u8] = match length {
            1..3 => &[0x90],
            3..5 => &[0x0F, 0x1F, 0x00],
            5..8 => &[0x0F, 0x1F, 0x44, 0x00, 0x00],
            _ => &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        };
        code.resize(code.len() + length - no_op.len(), 0x66);
        code.extend_from_slice(no_op);
    }
}
