//! Splits Cranelift's x86-64 output into pieces that can be moved.

use std::ops::Range;

use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::long_mode::{InstDecoder, Instruction, Opcode, Operand, RegSpec};

/// The condition codes of `jo` and `jnz`. Flipping the lowest bit gives the opposite.
const OVERFLOW: u8 = 0;
const NOT_ZERO: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// With `fuses`, the processor joins it to a conditional jump that follows.
    Plain {
        fuses: bool,
    },
    /// Its four bytes from `field` on say how far its end is from `target`.
    Relative {
        field: usize,
        target: usize,
    },
    Jump {
        condition: Option<u8>,
        target: usize,
    },
    /// A return, or a call or jump through a register.
    Transfer,
    /// The distances from its start to the cases of a switch.
    Table,
    Removed,
}

pub struct Piece {
    pub bytes: Range<usize>,
    pub form: Form,
}

pub fn distance(bytes: &[u8]) -> Option<isize> {
    match *bytes {
        [byte] => Some((byte as i8).into()),
        _ => Some(i32::from_le_bytes(bytes.try_into().ok()?) as isize),
    }
}

fn form(instruction: &Instruction, bytes: &[u8], end: usize) -> Option<Form> {
    let jump = |condition: Option<u8>, field: &[u8]| {
        Some(Form::Jump { condition, target: end.checked_add_signed(distance(field)?)? })
    };
    match *bytes {
        [0xE9 | 0xEB, ref field @ ..] => return jump(None, field),
        [code @ 0x70..=0x7F, ref field @ ..] | [0x0F, code @ 0x80..=0x8F, ref field @ ..] => {
            return jump(Some(code & 15), field);
        }
        [0xE8, ..] => return None,
        _ => {}
    }
    let relative = (0..instruction.operand_count()).find_map(|index| match instruction.operand(index) {
        Operand::Disp { base: RegSpec::RIP, disp } => Some(disp),
        Operand::MemDeref { base: RegSpec::RIP } => Some(0),
        _ => None,
    });
    if let Some(displacement) = relative {
        let is_field = |at: &[u8]| at[0] & 0xC7 == 5 && at[1..] == displacement.to_le_bytes();
        let field = 1 + bytes.windows(5).position(is_field)?;
        return Some(Form::Relative { field, target: end.checked_add_signed(displacement as isize)? });
    }
    Some(match instruction.opcode() {
        Opcode::CALL | Opcode::JMP | Opcode::RETURN => Form::Transfer,
        opcode => Form::Plain {
            fuses: matches!(opcode, Opcode::CMP | Opcode::TEST | Opcode::ADD | Opcode::SUB | Opcode::AND),
        },
    })
}

/// The pieces of the code, and where the constants after it start. `block_end` gives the end of
/// the block that an offset is in, which is where a switch's table ends.
pub fn pieces(bytes: &[u8], block_end: impl Fn(usize) -> Option<usize>) -> Option<(Vec<Piece>, usize)> {
    let (decoder, mut pieces) = (InstDecoder::default(), Vec::<Piece>::with_capacity(bytes.len() / 4));
    let (mut start, mut constants) = (0, bytes.len());
    // The register of a `seto`, and how many pieces ago that was.
    let mut overflow: Option<(Operand, usize)> = None;
    // Zeros align the constants.
    while bytes.get(start..constants)?.iter().any(|&byte| byte != 0) {
        let instruction = decoder.decode_slice(&bytes[start..constants]).ok()?;
        let (opcode, mut end) = (instruction.opcode(), start + instruction.len().to_const() as usize);
        let mut form = form(&instruction, &bytes[start..end], end)?;
        match (&mut form, &overflow) {
            (&mut Form::Relative { target, .. }, _) if opcode != Opcode::LEA => constants = constants.min(target),
            (Form::Jump { condition: Some(condition), .. }, Some((_, 2))) if *condition | 1 == NOT_ZERO => {
                *condition ^= NOT_ZERO ^ OVERFLOW;
                pieces.iter_mut().rev().take(2).for_each(|piece| piece.form = Form::Removed);
            }
            _ => {}
        }
        overflow = match (opcode, overflow) {
            (Opcode::SETO, _) => Some((instruction.operand(0), 1)),
            (Opcode::TEST, Some((flag, 1))) if (0..2).all(|index| instruction.operand(index) == flag) => {
                Some((flag, 2))
            }
            _ => None,
        };
        pieces.push(Piece { bytes: start..end, form });
        if form == Form::Transfer && opcode == Opcode::JMP {
            let table = end..block_end(start).filter(|&last| last > end && (last - end) % 4 == 0)?;
            end = table.end;
            pieces.push(Piece { bytes: table, form: Form::Table });
        }
        start = end;
    }
    Some((pieces, constants))
}
