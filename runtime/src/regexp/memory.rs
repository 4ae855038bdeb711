//! The states from which a search has failed.
//!
//! Without a backreference, what happens after a choice depends only on the position and on the loops around it.
//! So a choice that has failed once in some state need not be tried in it again, from any start.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Live, Pc, Program};

/// A choice, a block of 64 positions, and what is live in the loops around the choice.
type Key = SmallVec<[u32; 4]>;

#[derive(Default)]
pub struct Memory {
    /// A bit for each position in the block.
    failed: FxHashMap<Key, u64>,
    /// How many blocks the heap limit has made room for.
    pub room: usize,
}

impl Memory {
    /// With the table's slack.
    pub const BLOCK_BYTES: usize = 2 * size_of::<(Key, u64)>();

    pub fn has_failed(&self, program: &Program, pc: Pc, position: usize, registers: &[u32]) -> bool {
        self.failed.get(&key(program, pc, position, registers)).is_some_and(|bits| bits >> (position % 64) & 1 != 0)
    }

    pub fn add(&mut self, program: &Program, pc: Pc, position: usize, registers: &[u32]) {
        *self.failed.entry(key(program, pc, position, registers)).or_default() |= 1 << (position % 64);
    }

    pub fn is_full(&self) -> bool {
        self.failed.len() >= self.room
    }
}

fn key(program: &Program, pc: Pc, position: usize, registers: &[u32]) -> Key {
    let mut key = Key::from_slice(&[pc, (position / 64) as u32]);
    key.extend(program.live[pc as usize].iter().map(|&live| match live {
        Live::Counter(register) => registers[register as usize],
        Live::TurnStart(register) => u32::from(registers[register as usize] == position as u32),
    }));
    key
}
