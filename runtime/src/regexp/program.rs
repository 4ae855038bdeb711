//! The instructions that both matchers run.
//!
//! A matcher has a position, registers and a stack. An instruction that fails pops the stack, undoing what was
//! written to the registers, until it comes to a choice with a branch left. Group `n` is in registers `2n` and
//! `2n + 1`, and the loops and lookarounds have those that follow.

pub use super::case::Folding;
use super::peek::Peek;
use super::scanner::Scanner;
use super::set::Set;

pub const UNBOUNDED: u32 = u32::MAX;

/// An index into `Program::instructions`.
pub type Pc = u32;
/// An index into `Program::classes`.
pub type ClassId = u32;

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// Consumes a code unit of each class in this part of `Program::sequences`, which is in the text's order.
    Units {
        first: u32,
        count: u32,
        is_backward: bool,
    },
    /// Consumes a code point, which may be a surrogate pair.
    CodePoint {
        class: ClassId,
        is_backward: bool,
    },
    Run(Run),
    /// At the start of the text, or after a member.
    Start(ClassId),
    /// At the end of the text, or before a member.
    End(ClassId),
    Boundary {
        word: ClassId,
        is_wanted: bool,
    },
    Reference {
        group: u32,
        folding: Folding,
        is_backward: bool,
    },
    /// Takes `first`, and `second` if that fails. A branch that `Program::peeks` rules out is never tried or pushed.
    Choice {
        first: Pc,
        second: Pc,
    },
    /// Skips the choices that the next unit decides, by one of `Program::dispatches`.
    Dispatch(u32),
    /// Forward.
    Jump(Pc),
    /// The only way backward, so a matcher looks for interrupts and for room on its stack here.
    Repeat(Pc),
    /// Stores the position. That need not be undone if every match passes here, and nothing reads it before.
    Save {
        register: u32,
        is_undone: bool,
    },
    /// Stores a constant, until that is undone.
    Fill {
        first: u32,
        count: u32,
        value: u32,
    },
    /// Fails if the position is the register's: the turn of a loop has consumed nothing.
    Progress(u32),
    /// Goes to `required` below `min` turns, to `exit` at `max`, and otherwise on.
    Count {
        counter: u32,
        min: u32,
        max: u32,
        required: Pc,
        exit: Pc,
    },
    /// Adds one, up to `most`, until that is undone.
    Increment {
        counter: u32,
        most: u32,
    },
    /// Opens a lookaround, which ends before `after`. The position and the stack's depth go into two registers.
    Mark {
        register: u32,
        after: Pc,
    },
    /// Returns to a `Mark`'s position, and drops what was pushed since.
    Cut(u32),
    Fail,
    Match,
}

/// Consumes as many members of a class as it can. One entry on the stack gives them back one by one.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub class: ClassId,
    pub min: u32,
    pub max: u32,
    /// If so, `min` is at most 1 and there is no `max`.
    pub reads_pairs: bool,
    /// False if what follows cannot start with a member.
    pub gives_back: bool,
}

pub struct Class {
    pub set: Set,
    pub peek: Peek,
}

impl Class {
    #[inline(always)]
    pub fn contains(&self, code: u32) -> bool {
        if code < Peek::WIDE { self.peek.has(code) } else { self.set.contains(code) }
    }
}

/// A register that decides what happens later in a loop.
#[derive(Clone, Copy)]
pub(super) enum Live {
    Counter(u32),
    /// All that matters is whether it is the position.
    TurnStart(u32),
}

#[derive(Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// For each instruction, what the next unit has to be for it to lead anywhere.
    pub peeks: Vec<Peek>,
    pub classes: Vec<Class>,
    pub sequences: Vec<ClassId>,
    /// Where to go for each of a `Peek`'s symbols.
    pub dispatches: Vec<[Pc; Peek::SYMBOLS]>,
    pub group_count: usize,
    pub register_count: usize,
    /// The most entries that can be pushed without passing a `Repeat`.
    pub most_pushes: usize,
    pub is_unicode: bool,
    pub has_references: bool,
    /// The run that the pattern starts with, if a match that fails there fails from anywhere inside it too.
    pub leading_run: Option<Run>,
    pub(super) scanner: Scanner,
    /// For each instruction, in a program for remembering.
    pub(super) live: Vec<Vec<Live>>,
}

impl Program {
    /// Whether its machine code goes on to the end of the text. If not, it tries one candidate.
    pub fn finds_own_starts(&self) -> bool {
        !self.scanner.is_selective
    }

    #[inline(always)]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id as usize]
    }

    #[inline(always)]
    pub fn peek(&self, pc: Pc) -> &Peek {
        &self.peeks[pc as usize]
    }

    #[inline(always)]
    pub fn sequence(&self, first: u32, count: u32) -> &[ClassId] {
        &self.sequences[first as usize..][..count as usize]
    }
}
