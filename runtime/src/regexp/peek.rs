//! What the next code unit tells about where a program can go.
//!
//! That is how a matcher picks an alternative without trying the others, and leaves nothing to come back to
//! when no other could match.

use std::ops::{BitAnd, BitOr};

use super::program::{Instruction, Pc, Program};
use super::set::Set;

/// A set of symbols: the Latin-1 units, one for all wider units, and one for the end of the text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Peek([u64; 5]);

impl Peek {
    pub const WIDE: u32 = 256;
    pub const END: u32 = 257;
    pub const SYMBOLS: usize = 258;
    pub const ALL: Peek = Peek([!0, !0, !0, !0, 0b11]);

    pub fn of(set: &Set) -> Peek {
        let mut peek = Peek::default();
        for &(first, last) in set.ranges() {
            for symbol in first.min(Peek::WIDE)..=last.min(Peek::WIDE) {
                peek = peek.with(symbol);
            }
        }
        peek
    }

    pub fn with(mut self, symbol: u32) -> Peek {
        self.0[symbol as usize / 64] |= 1 << (symbol % 64);
        self
    }

    #[inline(always)]
    pub fn has(&self, symbol: u32) -> bool {
        self.0[symbol as usize / 64] >> (symbol % 64) & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Peek::default()
    }

    pub fn symbols(self) -> impl Iterator<Item = u32> {
        (0..).step_by(64).zip(self.0).flat_map(|(base, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros())
        })
    }
}

impl BitOr for Peek {
    type Output = Peek;

    fn bitor(self, other: Peek) -> Peek {
        Peek(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for Peek {
    type Output = Peek;

    fn bitand(self, other: Peek) -> Peek {
        Peek(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

/// Fills in the peeks, and what follows from them: the dispatch tables, and which runs give nothing back.
pub(super) fn analyze(program: &mut Program) {
    let length = program.instructions.len();
    program.peeks = vec![Peek::default(); length];
    // The sets only grow, and only a `Repeat` needs another round.
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for pc in (0..length).rev() {
            let peek = peek_at(program, pc as Pc);
            has_changed |= peek != program.peeks[pc];
            program.peeks[pc] = peek;
        }
    }
    for pc in 0..length {
        match &mut program.instructions[pc] {
            Instruction::Run(run) => {
                run.gives_back &= !(program.classes[run.class as usize].peek & program.peeks[pc + 1]).is_empty();
            }
            &mut Instruction::Dispatch(table) => {
                let targets = std::array::from_fn(|symbol| skip_decided_choices(program, pc as Pc + 1, symbol as u32));
                program.dispatches[table as usize] = targets;
            }
            _ => {}
        }
    }
}

fn peek_at(program: &Program, pc: Pc) -> Peek {
    use Instruction::*;
    let (at, class) = (|pc: Pc| *program.peek(pc), |id| program.class(id).peek);
    match program.instructions[pc as usize] {
        Units { is_backward: true, .. } | CodePoint { is_backward: true, .. } | Reference { .. } => Peek::ALL,
        Cut(_) | Match => Peek::ALL,
        Fail => Peek::default(),
        Units { first, .. } => class(program.sequences[first as usize]),
        CodePoint { class: id, .. } => class(id),
        Run(run) if run.min > 0 => class(run.class),
        Run(run) => class(run.class) | at(pc + 1),
        End(id) => class(id).with(Peek::END) & at(pc + 1),
        Choice { first, second } => at(first) | at(second),
        Jump(target) | Repeat(target) => at(target),
        Mark { after, .. } => at(pc + 1) & at(after),
        // The choice after a `Count` leads to both of its targets.
        Start(_) | Boundary { .. } | Dispatch(_) | Count { .. } => at(pc + 1),
        Save { .. } | Fill { .. } | Progress(_) | Increment { .. } => at(pc + 1),
    }
}

fn skip_decided_choices(program: &Program, mut pc: Pc, symbol: u32) -> Pc {
    while let Instruction::Choice { first, second } = program.instructions[pc as usize] {
        pc = match (program.peek(first).has(symbol), program.peek(second).has(symbol)) {
            (true, true) => break,
            (true, false) => first,
            (false, _) => second,
        };
    }
    pc
}
